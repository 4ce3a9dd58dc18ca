"""The flips under refits and measurement errors match slow simulations, and closed forms where there are any."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from surelens.core.errors import InputError
from surelens.core.explanation import refits as refits_module
from surelens.core.explanation.measurement import measurement_flips
from surelens.core.explanation.refits import bootstrap_samples, fit_refits, retraining_flips
from surelens.core.explanation.variants import CaseVariants
from surelens.core.models.describe import model_for
from surelens.core.models.given import Cutoff
from surelens.core.models.learner import Learner
from surelens.core.tables.cases import Cases
from surelens.core.tables.corrections import Corrections
from surelens.core.tables.new_rows import RowReader
from surelens.core.tables.structure import SplitKeys

POOL = np.arange(200)


def table(size=260, task=None, **structure):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"a": rng.normal(size=size), "b": rng.normal(size=size), "c": rng.choice(["u", "v"], size)})
    score = 2 * X.a + 0.5 * X.b + rng.logistic(size=size)
    return Cases.from_xy(X, score if task else (score > 0).astype(int), task, SplitKeys(**structure))


def learner_of(cases, model, pool=POOL):
    return Learner(model_for(model, cases, 0), cases, pool)


def case_of(learner, row, pool=POOL):
    return CaseVariants.of_row(learner, learner.fit(pool).estimator, row)


def test_samples_take_whole_groups_and_leave_each_out_eleven_times():
    groups = np.arange(260) // 4
    samples = bootstrap_samples(table(groups=groups), POOL, None, 0)
    counts = np.array([np.bincount(sample, minlength=200) for sample in samples]).reshape(30, 50, 4)
    assert (counts == counts[:, :, :1]).all()
    assert ((counts == 0).sum(axis=0) == 11).all()
    assert (counts.sum(axis=0) == 30).all()


def test_flips_match_an_ordinary_bootstrap():
    learner = learner_of(table(), "lda")
    refits = fit_refits(learner, POOL)
    rows = np.arange(200, 260)
    rng = np.random.default_rng(1)
    own = learner.fit(POOL).predict(rows)
    fresh = np.mean([learner.fit(rng.choice(POOL, 200)).predict(rows) != own for _ in range(200)], axis=0)
    found = [retraining_flips(refits, case_of(learner, row), row) for row in rows]
    assert {(flips.refits, flips.out_of_bag) for flips in found} == {(30, False)}
    assert fresh.max() > 0.3
    assert np.abs([flips.share for flips in found] - fresh).max() < 0.2


def test_a_training_row_is_judged_only_by_refits_without_its_group():
    x = np.arange(200.0)
    y = (x >= 100).astype(int)
    y[40:42] = 1
    cases = Cases.from_xy(x[:, None], y, structure=SplitKeys(np.arange(200) // 2))
    learner = learner_of(cases, "tree")
    refits = fit_refits(learner, POOL)
    flips = retraining_flips(refits, case_of(learner, 40), 40)
    assert (flips.changed, flips.refits, flips.out_of_bag) == (11, 11, True)
    assert retraining_flips(refits, case_of(learner, 40)).changed == 11  # the other 19 only repeat the label


def test_refits_follow_the_threshold_the_weights_and_the_label_decisions():
    cases = table()
    middle = 200 + np.abs(2 * cases.values[200:, 0] + 0.5 * cases.values[200:, 1] + 1).argmin()

    def votes(learner):
        return retraining_flips(fit_refits(learner, POOL), case_of(learner, middle)).predictions.mean()

    plain = learner_of(cases, "logistic")
    assert votes(plain) < 0.1
    assert votes(Learner(replace(plain.model, cutoff=Cutoff(0.05, 1)), cases, POOL)) > 0.9
    assert votes(learner_of(replace(cases, weights=1 + 19.0 * cases.y), "logistic")) > 0.9
    reversed_labels = Corrections(1 - cases.y, np.arange(260) < 20)
    corrected = learner_of(replace(cases, corrections=reversed_labels), "logistic")
    assert votes(corrected) > 0.9
    assert len(fit_refits(corrected, POOL).not_trained_on(5)) == 30


def test_refits_keep_their_own_encoding_when_a_folds_model_decides_the_case():
    cases = table()
    cases.values[0] = [50, 0, np.nan]  # a range and a category that the fold lacks
    final = learner_of(cases, "lda")
    refits = fit_refits(final, POOL)
    fold = learner_of(cases, "lda", POOL[1:])
    for row in range(200, 220):
        by_fold = retraining_flips(refits, case_of(fold, row, POOL[1:]))
        assert by_fold.predictions.tolist() == retraining_flips(refits, case_of(final, row)).predictions.tolist()


def test_a_large_model_gets_fewer_rows_and_says_so(monkeypatch):
    monkeypatch.setattr(refits_module, "_FEWEST_ROWS", 50)
    monkeypatch.setattr(refits_module, "_MOST_BYTES", 8_000)
    pool = np.arange(2000)
    refits = fit_refits(learner_of(table(2000), "tree", pool), pool)
    assert refits.sampled_rows < 1000
    assert {tree.tree_.n_node_samples[0] for tree in refits.estimators} == {refits.sampled_rows}
    assert fit_refits(learner_of(table(2000), "lda", pool), pool).sampled_rows is None


def test_a_model_that_most_samples_defeat_is_refused():
    cases = Cases.from_xy(np.arange(200.0)[:, None], (np.arange(200) == 0).astype(int))
    with pytest.raises(InputError, match=r"Only 19 of 30 refits succeeded.*two classes"):
        fit_refits(learner_of(cases, "tree"), POOL)


def test_a_number_changes_when_it_moves_by_a_fifth_of_the_targets_spread():
    cases = table(task="regression")
    learner = learner_of(cases, "tree")
    case = case_of(learner, 230)
    flips = retraining_flips(fit_refits(learner, POOL), case, 230)
    assert flips.tolerance == pytest.approx(0.2 * cases.y[POOL].std(), rel=0.02)
    assert 0 < flips.changed == np.sum(np.abs(flips.predictions - case.prediction) > flips.tolerance)
    assert flips.predictions.min() <= flips.spread[0] < flips.spread[1] <= flips.predictions.max()


@pytest.mark.parametrize("row", [201, 205, 211])
def test_measurement_flips_of_a_linear_model_match_the_normal_tail(row):
    learner = learner_of(table(), "logistic")
    case = case_of(learner, row)
    errors = {"b": 1.0, "a": 0.7}
    flips = measurement_flips(case, POOL, errors)
    slopes = case.estimator.coef_[0, :2] / (learner.encoder.most - learner.encoder.least)
    margin = abs(case.estimator.decision_function(learner.encoded[[row]])[0])
    spreads = np.abs(slopes) * [0.7, 1.0]
    assert flips.share == pytest.approx(norm.sf(margin / np.hypot(*spreads)), abs=0.04)
    assert flips.by_column == pytest.approx(dict(zip("ab", norm.sf(margin / spreads), strict=True)), abs=0.04)
    assert flips.worth_measuring == "a"
    assert flips == measurement_flips(case, POOL, dict(reversed(errors.items())))


def test_measurement_errors_have_the_chosen_shape_and_spare_a_missing_value():
    cases = table(task="regression")
    cases.values[230, 1] = np.nan
    learner = learner_of(cases, "linear")
    case = case_of(learner, 230)
    flips = measurement_flips(case, POOL, {"a": 1.0, "b": 5.0}, "uniform")
    slope = case.estimator.coef_[0] / (learner.encoder.most - learner.encoder.least)[0]
    assert np.ptp(flips.spread) == pytest.approx(0.9 * 2 * np.sqrt(3) * slope, rel=0.04)
    assert flips.share == pytest.approx(1 - flips.tolerance / (np.sqrt(3) * slope), abs=0.04)
    assert (flips.missing, list(flips.by_column)) == (("b",), ["a"])
    assert measurement_flips(case, POOL, {"b": 5.0}).share == 0
    assert measurement_flips(case, POOL, {"a": 0.0}) is None


class WholeNumbersOnly(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        assert X.dtypes.iloc[0].kind == "i"
        return (X.iloc[:, 0] >= 50).astype(int).to_numpy()


def test_a_pipeline_gets_whole_numbers_under_measurement_errors():
    X = pd.DataFrame({"age": np.arange(200) % 100})
    learner = learner_of(Cases.from_xy(X, (X.age >= 50).astype(int)), make_pipeline(WholeNumbersOnly()))
    flips = measurement_flips(case_of(learner, 48), POOL, {"age": 2.0})
    assert flips.share == pytest.approx(norm.sf(1.5 / 2), abs=0.04)


def test_copies_keep_a_new_category_as_it_was_written():
    cases = table()
    encoder = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["c"]), remainder="passthrough")
    learner = learner_of(cases, make_pipeline(encoder, LogisticRegression()))
    rows = RowReader(cases).read(pd.DataFrame({"a": [0.1], "b": [0.2], "c": ["w"]}))
    case = CaseVariants.of_new(learner, learner.fit(POOL).estimator, rows)
    copies = np.array([case.values, [0.5, 0.2, 1]])
    assert case.learner_for(copies).cases.raw.to_numpy().tolist() == [[0.1, 0.2, "w"], [0.5, 0.2, "v"]]
