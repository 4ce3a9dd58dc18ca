"""The verdict on calibration bins, the automatic bands, and a subgroup without skill."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from surelens.core import Analysis
from surelens.core.analysis.model.subgroup_text import gap_answer
from surelens.core.evaluation.calibration import CalibrationBin, bins_off
from surelens.core.evaluation.intervals import Score, wilson
from surelens.core.evaluation.levels import level_places


def bins(stated, hits, size):
    shares = np.asarray(hits) / size
    return [
        CalibrationBin(one, Score(share, *wilson(share, size)), size) for one, share in zip(stated, shares, strict=True)
    ]


@pytest.mark.parametrize("size", [25, 140, 1000])
@pytest.mark.parametrize("centre", [0, -2, -5])
def test_a_calibrated_model_seldom_has_a_bin_that_is_off(centre, size):
    rng = np.random.default_rng(0)
    stated = expit(centre + np.linspace(-2.5, 2.5, 10))
    assert np.mean([bool(bins_off(bins(stated, rng.binomial(size, stated), size))) for _ in range(200)]) <= 0.05


def test_a_small_miss_matters_only_where_the_outcome_is_rare():
    common = np.linspace(0.005, 0.7, 10)
    assert bins_off(bins(common, [5, *np.round(140 * common[1:])], 140)) == []
    assert [one.stated for one in bins_off(bins(common, [20, *np.round(140 * common[1:])], 140))] == [0.005]
    rare = np.linspace(0.005, 0.02, 10)
    assert [one.stated for one in bins_off(bins(rare, [35, *np.round(1000 * rare[1:])], 1000))] == [0.005]


def test_automatic_bands_name_nobodys_value():
    ages = pd.Series(np.random.default_rng(0).uniform(26, 79, 400))
    places = level_places(ages)
    names = list(places)
    limits = [float(name.split()[0]) for name in names[1:]]
    assert (names[0], names[-1]) == (f"under {limits[0]:g}", f"{limits[-1]:g} and over")
    assert limits == [round(limit, 1) for limit in limits]
    assert list(map(len, places.values())) == np.histogram(ages, [0, *limits, 100])[0].tolist()
    assert all(70 <= len(rows) <= 90 for rows in places.values())


@pytest.mark.parametrize(
    ("values", "count"),
    [
        ([0] * 180 + list(range(1, 21)), 2),
        (list(range(20)) + [20] * 180, 2),
        (np.linspace(-1e-9, 1e-9, 200), 5),
        ([np.inf, *range(199)], 5),
        (pd.date_range("2024-01-01", periods=200), 5),
        (pd.date_range("2024-01-01", periods=200, freq="min", tz="Europe/Paris"), 5),
        (pd.date_range("2005-01-01", periods=200, freq="MS").strftime("%d/%m/%Y"), 5),
        (pd.to_timedelta(range(200), "h"), 5),
    ],
)
def test_every_kind_of_quantity_is_cut_into_bands_that_hold_all_rows(values, count):
    places = level_places(pd.Series(values))
    assert len(places) == count + ("(missing)" in places)
    assert sorted(np.concatenate(list(places.values()))) == list(range(200))


def test_a_subgroup_in_which_the_model_has_no_skill_is_named():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=600), "region": rng.choice(["east", "north", "west"], 600)})
    frame["y"] = (frame["x"].where(frame["region"] != "west", rng.normal(size=600)) > 0).astype(int)
    evaluation = Analysis(frame, "y", model="lda").evaluate(by="region")
    answer = gap_answer(evaluation.models[0], evaluation.cases.display)
    assert "Where region is west, the model shows no skill: its AUC is 0." in answer
