"""The learning curves at several levels of noise, and what a smaller error is worth in training rows."""

import importlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from surelens.core import Analysis, review_labels
from surelens.core.analysis.subsets.worth_text import worth_answer, worth_rows
from surelens.core.errors import InputError
from surelens.core.evaluation.intervals import Score
from surelens.core.labels.growth import LearningCurve, NoisyCurve, measure_growth, trace_growth
from surelens.core.labels.growth_design import GrowthDesign
from surelens.core.labels.worth import worth_in_rows
from surelens.core.models.describe import model_for
from surelens.core.noise.real_errors import add_errors
from surelens.core.splits.structured import splitter_of
from surelens.core.tables.cases import Cases
from surelens.core.tables.display import AS_WRITTEN
from surelens.core.tables.structure import SplitKeys

SIZES = [50, 100, 200, 400, 800]


def linear_cases(rows=240, **structure):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(rows, 3)), columns=list("abc"))
    return Cases.from_xy(X, X["a"] + rng.normal(size=rows), structure=SplitKeys(**structure))


def design_of(cases, errors=None, model="linear"):
    split = splitter_of(cases).split(cases.labelled, 0)
    return GrowthDesign.prepare(model_for(model, cases, 0), cases, split, 0, errors)


def worth_of(gain, margin):
    """The worth where the error is 10 / size plus a constant, which the smaller noise lowers by `gain`."""
    excesses = [10 / size - 10 / SIZES[-1] - gain for size in SIZES]
    return worth_in_rows(1, 0.5, SIZES, [Score(one, one - margin, one + margin) for one in excesses])


def test_the_curves_and_the_worth_of_least_squares_match_their_closed_form(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    world = importlib.import_module("intervals.worth").ErrorsInVariables(rows=1_500, features=30, error=0.4)
    rng = np.random.default_rng(0)
    found = [world.measure(rng, seed) for seed in range(8)]
    sizes = found[0].sizes
    assert sizes == [75, 150, 300, 600, 1_200]
    measured = np.mean([[[one.value for one in curve.errors] for curve in (g, *g.noisy)] for g in found], axis=0)
    expected = np.array([[world.expected_error(size, multiple) for size in sizes] for multiple in (0, 0.5, 1, 2)])
    np.testing.assert_allclose(measured, expected, rtol=0.025)
    np.testing.assert_allclose(measured[1:, -1] - measured[0, -1], expected[1:, -1] - expected[0, -1], atol=0.008)

    true = world.worth(sizes, 1, 0.5)
    assert {growth.halving.verdict for growth in found} == {"measured"}
    assert np.mean([growth.halving.rows.value for growth in found]) == pytest.approx(true, rel=0.04)
    assert sum(growth.halving.rows.low <= true <= growth.halving.rows.high for growth in found) >= 7


def test_the_worth_is_exact_for_an_error_that_falls_with_one_over_the_size():
    def rows(gain):
        return 800 - 10 / (gain + 10 / 800)

    worth = worth_of(0.02, 0.005)
    assert worth.verdict == "measured"
    assert vars(worth.rows) == pytest.approx({"value": rows(0.02), "low": rows(0.015), "high": rows(0.025)})
    assert vars(worth.gain) == pytest.approx({"value": 0.02, "low": 0.015, "high": 0.025})


@pytest.mark.parametrize(
    ("gain", "margin", "verdict", "rows", "words", "cell"),
    [
        (
            0.02,
            0.005,
            "measured",
            (492, 436, 533),
            "800 training rows, which is about 490 more (95% CI 440–530)",
            "490 (95%",
        ),
        (0.02, 0.001, "measured", (492, 483, 501), "as well on about 310 rows as before on 800", "492 (95%"),
        (0.15, 0.05, "measured", (738, 711, 750), "(95% CI: at least 710)", "740 (95% CI: at least 710)"),
        (0.185, 0.1, "measured", (749, 697, 750), "going from 51 to 800 training rows", "at least 700"),
        (0.2, 0.1, "beyond the range", (750, 711, 750), "at least 710 more training rows", "at least 710"),
        (0.01, 0.02, "unclear", (356, 0, 565), "cannot tell", "at most 560"),
        (0.01, 0.3, "unclear", (356, 0, 750), "more than the 750 training rows", "cannot tell"),
        (0.001, 0.002, "unclear", (59, 0, 155), "hardly helps", "at most 150"),
        (-0.02, 0.01, "harmful", (0, 0, 0), "does not help", "none"),
    ],
)
def test_the_answer_stays_within_the_measured_range(gain, margin, verdict, rows, words, cell):
    worth = worth_of(gain, margin)
    assert worth.verdict == verdict
    assert tuple(round(one) for one in vars(worth.rows).values()) == rows
    errors = [Score(0.3)] * len(SIZES)
    noisy = [NoisyCurve(1, errors)]
    growth = LearningCurve("Tree", 200, False, SIZES, errors, Score(0), {"glucose": 0.4}, True, noisy, [worth])
    answer = worth_answer(growth, AS_WRITTEN, is_number=False)
    assert words in answer and "glucose (from ± 0.4 to ± 0.2)" in answer
    assert worth_rows(growth, is_number=False)[0][2].startswith(cell)


def test_the_interval_spans_every_crossing_of_a_curve_that_is_not_monotone():
    excesses = [Score(one, one - 0.01, one + 0.01) for one in (0.1, -0.05, 0.05, -0.05, -0.1)]
    rows = worth_in_rows(1, 0.5, SIZES, excesses).rows
    assert 400 < rows.low < rows.value < 600 and 700 < rows.high < 750


def test_levels_share_their_splits_orders_and_noise():
    cases = linear_cases()
    growth = measure_growth(design_of(cases, {"a": 0.5}))
    doubled = measure_growth(design_of(cases, {"a": 1.0}))
    assert doubled.errors == growth.errors
    assert [curve.errors for curve in doubled.noisy[:2]] == [curve.errors for curve in growth.noisy[1:]]
    assert measure_growth(design_of(cases, {"a": 1e-6})).halving.gain.value == pytest.approx(0, abs=1e-6)


def test_an_error_has_its_size_and_leaves_gaps_and_other_columns_alone():
    cases = linear_cases(5_000)
    cases.values[::10, :2] = np.nan
    noisy = add_errors(cases, np.array([0.3, 0, 0]), cases.labelled, np.random.default_rng(1), "gaussian")
    np.testing.assert_array_equal(noisy[:, 1:], cases.values[:, 1:])
    np.testing.assert_array_equal(np.isnan(noisy), np.isnan(cases.values))
    assert np.nanstd(noisy[:, 0] - cases.values[:, 0]) == pytest.approx(0.3, rel=0.03)


def test_groups_stay_whole_at_every_size():
    groups = np.repeat(np.arange(80), np.resize([1, 3, 5], 80))
    design = design_of(linear_cases(len(groups), groups=groups))
    assert design.is_cross_validated
    for draw in design.draws:
        assert not np.intersect1d(groups[draw.order], groups[draw.test]).size
        for size in draw.sizes:
            assert np.isin(groups, groups[draw.order[:size]]).sum() == size


@pytest.mark.parametrize("structure", [{"times": np.arange(240.0)}, {"given": (np.arange(240) >= 144) * 1.0}])
def test_a_time_or_a_test_set_fixes_the_tested_rows(structure):
    design = design_of(linear_cases(**structure))
    assert not design.is_cross_validated
    for draw in design.draws:
        assert (sorted(draw.order), draw.test.tolist()) == (list(range(144)), list(range(144, 240)))


def test_rows_without_weight_change_nothing():
    cases = replace(linear_cases(times=np.arange(240.0)), weights=(np.arange(240) % 4 > 0) * 1.0)
    spoiled = replace(cases, y=np.where((cases.weights == 0) & (np.arange(240) >= 144), 1e3, cases.y))
    plain, other = (measure_growth(design_of(one, {"a": 0.5})) for one in (cases, spoiled))
    assert vars(other.halving.rows) == pytest.approx(vars(plain.halving.rows))
    assert other.errors[-1].value == pytest.approx(plain.errors[-1].value)


def test_partial_results_have_curves_but_no_answer():
    steps = [(share, so_far()) for share, so_far in trace_growth(design_of(linear_cases()))]
    shares = [share for share, _ in steps]
    assert shares == sorted(shares) and shares[0] < 0.05 and shares[-1] == 1
    nearly, finished = (growth for _, growth in steps[-2:])
    assert (nearly.worth, nearly.errors[-1].low, len(finished.worth)) == ([], None, 3)
    assert nearly.noisy[-1].errors[-1].value == pytest.approx(finished.noisy[-1].errors[-1].value, rel=0.03)


def test_a_pipeline_that_reads_raw_columns_gets_the_same_noise():
    cases = linear_cases()
    named = measure_growth(design_of(cases, {"a": 0.5}))
    own = measure_growth(design_of(cases, {"a": 0.5}, make_pipeline(StandardScaler(), LinearRegression())))
    assert own.halving.gain.value == pytest.approx(named.halving.gain.value)


def test_without_real_errors_each_measurement_gets_half_its_spread_and_the_last_point_is_the_models_score():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=200), "flag": np.arange(200) % 2, "ward": list("abcde") * 40})
    table["y"] = table["x"] + table["flag"] + rng.normal(size=200)
    analysis = Analysis(table, "y", model="linear")
    growth = analysis.labels(growth=True).growth
    assert (growth.added, growth.added_are_real) == ({"x": pytest.approx(table["x"].std(ddof=0) / 2)}, False)
    score = analysis.evaluate().to_dict()["models"][0]["metrics"]["mean_absolute_error"]["value"]
    assert growth.errors[-1].value == pytest.approx(score, rel=0.01)

    growth = review_labels(table[["flag", "ward"]], table["y"], model="linear").growth
    assert (growth.noisy, growth.halving, len(growth.errors)) == ([], None, 5)


@pytest.mark.parametrize(
    ("rows", "errors", "words"), [(30, None, "too small"), (240, {"z": 1}, "'z'"), (240, {"a": -1}, "-1")]
)
def test_what_cannot_be_measured_is_refused(rows, errors, words):
    with pytest.raises(InputError, match=words):
        measure_growth(design_of(linear_cases(rows), errors))
