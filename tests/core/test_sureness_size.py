import importlib
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.metrics import recall_score

from surelens.core import measure_sureness
from surelens.core.analysis.subsets.confirmation import confirm
from surelens.core.analysis.subsets.text import interval_words, size_words, sureness_facts, sureness_table
from surelens.core.models.metrics import Metric
from surelens.core.splits.splitter import Split
from surelens.core.sureness.goal import Goal
from surelens.core.sureness.measure import prepare_study, trace_runs
from surelens.core.sureness.plan import Plan
from surelens.core.sureness.preview import preview_of
from surelens.core.sureness.stored import from_stored, to_stored
from surelens.core.tables.cases import Cases
from surelens.core.words import percent


@pytest.fixture
def simulation(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return importlib.import_module("sufficient_size")


class Improving(RegressorMixin, BaseEstimator):
    """Its R² after n cases is 1 − 1/√n, if the target is the feature and has a mean of 0."""

    def fit(self, X, y):
        self.line_ = np.polyfit(X[:, 0], y, 1) * (1 - len(X) ** -0.25)
        return self

    def predict(self, X):
        return np.polyval(self.line_, X[:, 0])


@pytest.mark.parametrize(("goal", "size"), [({"threshold": 0.9}, 100), ({"within": 0.05}, (0.05 + 600**-0.5) ** -2)])
def test_the_sufficient_size_is_that_of_a_known_learning_curve(goal, size):
    x = np.linspace(-1, 1, 1000)
    result = measure_sureness(Improving(), x[:, None], x, splits=3, step=300, **goal)
    assert result.sufficient_size == pytest.approx(size, abs=1)
    assert result.sufficient_size_low <= result.sufficient_size <= result.sufficient_size_high


def test_it_leads_the_headline_and_lies_above_where_the_runs_stop(cancer):
    result = measure_sureness("lda", cancer.X, cancer.y, within=0.02)
    found = json.loads(json.dumps(result.to_dict()))
    size, low, high = (found[f"sufficient_size{end}"] for end in ("", "_low", "_high"))
    assert result.mean_size < size == result.sufficient_size
    assert f"about {size} random rows (95% CI {low}–{size_words(high, result.pool_size)})" in result.headline
    assert f"or {result.sufficient_size / result.pool_size:.0%} of the training set" in result.headline
    assert "are enough for accuracy within 2 points" in result.headline
    restored = from_stored(json.loads(json.dumps(to_stored(result))))
    assert sureness_facts(restored) == sureness_facts(result)


def test_it_is_about_random_subsets_however_the_runs_search(iris):
    ways = [{}, {"strategy": "k-center"}, {"direction": "shrink"}, {"over": "features"}]
    sizes = {measure_sureness("lda", iris.X, iris.y, splits=4, step=9, **way).sufficient_size for way in ways}
    assert len(sizes) == 1
    assert None not in sizes


def test_no_size_is_sufficient_for_a_goal_that_only_lucky_runs_meet(iris):
    result = measure_sureness("lda", iris.X, iris.y, threshold=1, splits=20)
    assert result.convergence_rate > 0
    assert (result.sufficient_size, result.verdict) == (None, "out of reach")
    assert "no size is sufficient" in result.headline


@pytest.mark.parametrize("goal", [{"within": 0.02}, {"threshold": 0.55}, {"metric": "recall:1", "within": 0.02}])
def test_random_labels_get_no_claim(goal):
    rng = np.random.default_rng(0)
    result = measure_sureness("lda", rng.normal(size=(300, 5)), rng.random(300) // 0.54, splits=20, **goal)
    assert result.sureness > 0.5
    assert result.verdict in ("baseline", "no skill")
    assert (result.sufficient_size, result.sufficient_size_low, result.sufficient_size_high) == (None, None, None)
    assert "enough" not in result.headline
    assert not any("%" in value for _, value, _ in sureness_facts(result) + sureness_table(result))


@pytest.mark.parametrize(("metric", "beside"), [("recall", "specificity"), ("precision", "recall")])
def test_a_one_sided_goal_shows_its_counterpart(cancer, metric, beside):
    result = measure_sureness("lda", cancer.X, cancer.y, metric=f"{metric}:malignant", within=0.02, splits=8)
    assert f"The {beside} for “malignant” is then {percent(result.counterpart_score)}" in result.headline
    assert beside in sureness_facts(result)[-1][2]


def test_specificity_is_the_recall_of_all_other_classes():
    truth, predicted = np.random.default_rng(0).integers(3, size=(2, 200))
    metric = Metric.for_cases("recall:2", Cases.from_xy(truth[:, None], truth)).counterpart
    assert metric(truth, predicted) == pytest.approx(recall_score(truth != 2, predicted != 2))


def test_a_typical_set_has_what_most_runs_keep_and_no_stand_in_twice(iris):
    result = measure_sureness("lda", iris.X, iris.y, over="features", splits=1)
    kept = [["a", "b"], ["a", "b"], ["a", "d"], ["a", "c"], ["e", "f"], ["a", "c", "d"], ["a", "b", "c"]]
    result = replace(result, runs=[replace(result.runs[0], features=names) for names in kept], stand_ins=[])
    assert result.typical_features == ["a", "b"]
    assert replace(result, stand_ins=[["a", "b"]]).typical_features == ["a", "c"]


@pytest.mark.parametrize(
    ("rows", "wrong", "verdict"), [(60, 0, "undecided"), (1000, 0, "confirmed"), (1000, 100, "missed")]
)
def test_the_test_set_confirms_a_subset_only_beyond_chance(rows, wrong, verdict):
    y = np.arange(2 * rows) % 2
    cases = Cases.from_xy(y[:, None], y)
    split = Split(np.arange(rows), np.arange(0), np.arange(rows, 2 * rows))
    whole = y[split.held_out]
    own = np.where(np.arange(rows) < wrong, 1 - whole, whole)
    assert confirm(cases, split, Goal.of(cases, within=0.02), own, whole).verdict == verdict


@pytest.mark.parametrize("name", ["300 rows, within 2 points", "100 groups of 5"])
def test_the_intervals_cover_a_known_truth(simulation, name):
    population = simulation.POPULATIONS[name]
    truth, median, covered = simulation.size_coverage(population, tables=20, splits=15, draws=40)
    assert covered >= 0.9
    assert truth / 1.5 < median < truth * 1.5
    score, difference, falsely_confirmed = simulation.workbench_coverage(population, tables=60)
    assert min(score, difference) >= 0.9
    assert falsely_confirmed <= 0.05


@pytest.mark.parametrize(
    "settings",
    [{}, {"direction": "shrink", "max_steps": 2}, {"strategy": "k-center", "repeats": 2}, {"ratios": [0.7]}],
    ids=str,
)
def test_the_preview_has_the_first_runs_learning_curve_after_one_step(cancer, settings):
    plan = Plan(within=0.02, splits=2, step=100, **settings)
    study = prepare_study("logistic", Cases.from_xy(cancer.X, cancer.y), plan, seed=0)
    _, first = next(trace_runs(study))
    preview = from_stored(json.loads(json.dumps(to_stored(preview_of(study)))))
    assert preview.is_preview
    assert not first.is_preview
    assert preview.sufficient_size is not None
    assert preview.sufficiency == first.sufficiency
    assert preview.fits == 1


@pytest.mark.parametrize(
    ("low", "high", "words"),
    [
        (40, 123, "95% CI 40–120"),
        (None, 123, "95% CI 120 or fewer"),
        (40, None, "95% CI 40 or more"),
        (None, None, "too uncertain for an interval"),
    ],
)
def test_an_interval_names_only_the_ends_that_were_found(cancer, low, high, words):
    result = measure_sureness("lda", cancer.X, cancer.y, within=0.02, splits=3)
    assert interval_words(replace(result, sufficiency=replace(result.sufficiency, low=low, high=high))) == words


def test_a_preview_that_fails_is_left_out():
    class Refusing(Improving):
        def fit(self, X, y):
            raise ValueError("not today")

    x = np.linspace(-1, 1, 100)
    assert preview_of(prepare_study(Refusing(), Cases.from_xy(x[:, None], x), Plan(), seed=0)) is None
