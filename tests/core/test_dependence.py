"""Intervals and tests where rows are rare, alike, or tied by their time."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest, poisson

from surelens.core.evaluation.answers import Answers, Judged, ModelPredictions
from surelens.core.evaluation.intervals import Resampling, wilson
from surelens.core.evaluation.result import Evaluation
from surelens.core.evaluation.scores import Outcomes
from surelens.core.evaluation.segments import weak_segments
from surelens.core.models.describe import model_for
from surelens.core.tables.cases import Cases
from surelens.core.tables.structure import SplitKeys

DAYS = np.repeat(np.arange(100), 40)


def resampling_of(y, structure=None):
    return Resampling(Cases.from_xy(np.arange(len(y))[:, None], y, structure=structure), np.arange(len(y)))


def test_the_auc_of_a_rare_class_is_as_sure_as_its_positives_make_it():
    truth = (np.arange(100_000) < 60) * 1
    risk = truth + np.random.default_rng(0).normal(size=len(truth))
    score = resampling_of(truth).scores(Outcomes(truth, (risk > 3) * 1, np.c_[-risk, risk], 2, 1))["roc_auc"]
    placements = np.searchsorted(np.sort(risk[60:]), risk[:60]) / len(risk[60:])
    delong = placements.std(ddof=1) / 60**0.5
    assert score.high - score.low == pytest.approx(2 * 1.96 * delong, rel=0.25)


@pytest.mark.parametrize("rows", [200, 100_000])
@pytest.mark.parametrize(("won", "lost"), [(0, 0), (1, 0), (4, 0), (5, 4), (7, 2), (9, 0), (30, 10)])
def test_a_few_disagreements_are_clear_only_if_the_sign_test_says_so(rows, won, lost):
    truth = np.arange(rows) % 2
    places = np.arange(rows)
    first = Outcomes(truth, truth ^ (places >= rows - lost), None, 2, 1)
    second = Outcomes(truth, truth ^ (places < won), None, 2, 1)
    gap = resampling_of(truth).differences(first, second)["accuracy"]
    assert gap.low < gap.value == pytest.approx((won - lost) / rows)
    assert (gap.low > 0) == (won > 0 and binomtest(won, won + lost).pvalue < 0.05)


def test_a_single_hit_has_poissons_lower_bound():
    low = wilson(1 / 400, 400)[0]
    assert poisson.sf(0, 400 * low) == pytest.approx(0.05)
    assert wilson(399 / 400, 400)[1] == pytest.approx(1 - low)


def test_an_interval_by_time_is_never_narrower_than_that_of_independent_rows():
    truth = np.arange(len(DAYS)) % 2
    outcomes = Outcomes(truth, truth ^ (np.arange(len(DAYS)) % 10 == 0), None, 2, 1)
    score = resampling_of(truth, SplitKeys(times=DAYS * 1.0)).scores(outcomes)["accuracy"]
    assert (score.low, score.high) == pytest.approx(wilson(0.9, len(DAYS)), abs=1e-3)


def test_lucky_days_are_no_skill():
    rng = np.random.default_rng(0)
    rows = np.arange(len(DAYS))
    cases = Cases.from_xy(rows[:, None], rows % 2, structure=SplitKeys(times=DAYS * 1.0))

    model = model_for("knn", cases, 0)

    def is_doubted(accuracy):
        predicted = cases.y ^ (rng.random(len(rows)) > accuracy + rng.uniform(-0.35, 0.35, 100)[DAYS])
        predictions = ModelPredictions(model, Answers(predicted, None, False))
        [result] = Evaluation(cases, [predictions], Judged(rows, "rows", rows, rows), 1).models
        return "no_skill" in [warning.kind for warning in result.warnings]

    assert np.mean([is_doubted(0.5) for _ in range(200)]) >= 0.94
    assert np.mean([is_doubted(0.65) for _ in range(20)]) <= 0.1


def test_bad_days_are_no_weak_segment_but_a_lasting_weakness_is():
    rows = np.arange(len(DAYS))
    by_chance = []
    planted = []
    for rng in map(np.random.default_rng, range(12)):
        X = np.c_[rng.normal(size=(100, 3))[DAYS], rng.random(len(rows))]
        cases = replace(Cases.from_xy(X, rows % 2), structure=SplitKeys(times=DAYS * 1.0))
        rates = rng.beta(1, 5, 100)[DAYS]
        by_chance += weak_segments(cases, rows, (rng.random(len(rows)) < rates) * 1.0)
        found = weak_segments(cases, rows, (rng.random(len(rows)) < rates + 0.4 * (X[:, 3] > 0.8)) * 1.0)
        planted.append(any(cases.schema.names[3] in segment.bounds for segment in found))
    assert by_chance == []
    assert sum(planted) >= 10
