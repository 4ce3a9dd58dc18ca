"""Built-in models whose hyperparameters, and whose number of fits, follow from the size of the training set."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.neural_network import MLPClassifier

from surelens.core.explanation.contributions import Explainer
from surelens.core.explanation.overall import mean_contributions
from surelens.core.labels.growth import measure_growth
from surelens.core.labels.growth_design import GrowthDesign
from surelens.core.models.catalog import FORMAT_3_SETTINGS
from surelens.core.models.cost import Cost, Timing
from surelens.core.models.describe import model_for
from surelens.core.models.given import given_as
from surelens.core.models.learner import Learner
from surelens.core.models.sizing import Shape, boosting_settings
from surelens.core.models.svm import is_built_in_svr
from surelens.core.noise.curve import trace_curves
from surelens.core.noise.experiment import Design, Experiment
from surelens.core.noise.ranking import rank_features
from surelens.core.splits.structured import splitter_of
from surelens.core.sureness.measure import prepare_study, trace_runs
from surelens.core.sureness.plan import Plan
from surelens.core.tables.cases import Cases


@pytest.fixture(scope="module")
def cases():
    return Cases.from_xy(*load_breast_cancer(return_X_y=True))


def learner_of(model, cases):
    return Learner(model_for(model, cases, 0), cases, cases.labelled)


def test_boosting_learns_from_a_dozen_rows(cases):
    dozen = np.concatenate([np.flatnonzero(cases.y == code)[:6] for code in (0, 1)])
    predicted = learner_of("boosting", cases).fit(dozen).predict(cases.labelled)
    assert np.mean(predicted == cases.y) > 0.75


def test_boosting_holds_out_no_rows_of_a_large_table():
    assert boosting_settings(Shape(50_000, 13, 2))["early_stopping"] is False


def test_your_own_boosting_is_not_sized(cases):
    own = HistGradientBoostingClassifier(random_state=0)
    assert learner_of(own, cases).unfitted(cases.labelled).get_params() == own.get_params()


@pytest.mark.parametrize(
    ("name", "released"),
    [
        ("boosting", HistGradientBoostingClassifier(random_state=0)),
        ("forest", RandomForestClassifier(random_state=0)),
        ("mlp", MLPClassifier(max_iter=500, random_state=0)),
    ],
)
def test_a_stored_analysis_keeps_the_released_model(cases, name, released):
    kept = given_as(name, hyperparameters=FORMAT_3_SETTINGS[name])
    assert learner_of(kept, cases).unfitted(cases.labelled).get_params() == released.get_params()


def costly(name, cases):
    """A quick model that claims to be very slow."""
    return replace(model_for(name, cases, 0), cost=Cost(Timing(1_000, 1_000), Timing(1_000, 1_000)))


def sureness_of(model, cases, **settings):
    plan = Plan(splits=6, **({"threshold": 0.93} | settings))
    *_, (share, result) = trace_runs(prepare_study(model, cases, plan, 0))
    assert share == 1
    return result


def test_a_slow_model_gets_the_first_runs_and_says_so(cases):
    exact = sureness_of("tree", cases, until_settled=True)
    cut = sureness_of(costly("tree", cases), cases, until_settled=True)
    assert (len(exact.runs), len(cut.runs)) == (6, 4)
    assert not any("slow" in note for note in exact.notes)
    assert "It stopped after 4 of 6 splits, since this model is slow to train." in " ".join(cut.notes)
    assert [run.curve for run in cut.runs] == [run.curve for run in exact.runs[:4]]


def test_the_progress_of_a_slow_model_counts_the_runs_that_it_will_get(cases):
    study = prepare_study(costly("tree", cases), cases, Plan(splits=50, threshold=0.93, until_settled=True), 0)
    assert [share for share, _ in trace_runs(study)] == [0.25, 0.5, 0.75, 1]


@pytest.mark.parametrize(
    "settings", [{}, {"preset": "paper", "until_settled": True}, {"step": 20, "until_settled": True}]
)
def test_your_own_settings_and_the_paper_stay_exact_for_a_slow_model(cases, settings):
    sizes = [
        [run.size for run in sureness_of(model, cases, **settings).runs] for model in ("tree", costly("tree", cases))
    ]
    assert sizes[0] == sizes[1]


@pytest.mark.parametrize(("asked", "made"), [(None, 3), (4, 4)])
def test_a_slow_model_gets_fewer_draws_unless_they_are_set(cases, asked, made):
    experiment = Experiment.prepare([costly("lda", cases)], cases, Design(levels=2, draws=asked), 0)
    *_, (_, result) = trace_curves(experiment)
    assert result().curves[0].draws == made
    assert any("only 3 draws" in note for note in result().notes) == (asked is None)


@pytest.mark.parametrize(("asked", "made"), [(None, 3), (4, 4)])
def test_a_slow_model_ranks_its_features_in_fewer_draws_unless_they_are_set(cases, asked, made):
    experiment = Experiment.prepare([costly("lda", cases)], cases, Design(draws=asked), 0)
    assert {loss.draws for loss in rank_features(experiment, [0, 1])} == {made}


def test_a_slow_model_gets_the_first_repeats_of_the_learning_curves_and_says_so(cases):
    split = splitter_of(cases).split(cases.labelled, 0)
    whole = GrowthDesign.prepare(model_for("lda", cases, 0), cases, split, 0)
    cut = GrowthDesign.prepare(costly("lda", cases), cases, split, 0)
    assert (whole.repeats, cut.repeats) == (4, 2)
    assert [draw.order.tolist() for draw in cut.draws] == [draw.order.tolist() for draw in whole.draws[:10]]
    assert any("only 2 repeats" in note for note in measure_growth(cut).notes)


def test_a_model_that_is_slow_to_predict_has_fewer_cases_explained(cases):
    learner = learner_of(costly("lda", cases), cases)
    explainer = Explainer(learner, learner.fit(cases.labelled).estimator, cases.labelled)
    found = mean_contributions(explainer, cases.labelled, 0)
    assert (found.explained, found.of) == (20, 569)
    assert found.columns[0].margin > 0


def test_the_quick_prediction_of_the_svm_regressor_is_scikit_learns():
    cases = Cases.from_xy(*load_diabetes(return_X_y=True))
    learner = learner_of("svm", cases)
    fitted = learner.fit(cases.labelled[:300])
    assert is_built_in_svr(fitted.estimator)
    assert fitted.predict(cases.labelled) == pytest.approx(fitted.estimator.predict(learner.encoded), abs=1e-9)
