"""A model over time: its periods, their scores, and the population stability index."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

from surelens.cli import main
from surelens.core import Analysis
from surelens.core.analysis.shared.period_text import over_time_answer, period_rows
from surelens.core.errors import InputError
from surelens.core.evaluation.periods import period_places
from surelens.core.risk.stability import psi
from surelens.core.tables.display import AS_WRITTEN


def loans(rows, seed, start="2024-01-01", days=120):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"debt": rng.normal(size=rows), "income": rng.normal(size=rows)}).round(4)
    frame["opened"] = (pd.Timestamp(start) + pd.to_timedelta(rng.integers(days, size=rows), "D")).strftime("%Y-%m-%d")
    return frame.assign(default=np.where(rng.random(rows) < expit(2 * frame["debt"] - frame["income"]), "yes", "no"))


@pytest.fixture(scope="module")
def analysis():
    return Analysis(loans(800, 0, "2023-01-01"), "default", model="logistic", split="random")


@pytest.fixture(scope="module")
def new():
    """Debts rise in April, for which there are no targets yet."""
    frame = loans(1_000, 1)
    april = frame["opened"] >= "2024-04"
    return frame.assign(debt=frame["debt"] + april, default=frame["default"].mask(april))


def by_definition(reference, values):
    edges = [-np.inf, *np.quantile(reference, np.arange(1, 10) / 10, method="lower"), np.inf]
    old, now = (pd.cut(pd.Series(one), edges).value_counts(normalize=True, sort=False) for one in (reference, values))
    return ((now - old) * np.log(now / old)).sum()


def test_the_psi_of_counts():
    assert psi(np.array([50, 50, 0]), np.array([8, 2, 0])) == pytest.approx(0.3 * np.log(4))
    assert psi(np.array([50, 50]), np.array([10, 0])) == pytest.approx(0.5 * np.log(2) + 0.45 * np.log(10))


def test_each_period_of_new_rows_equals_its_oracles(analysis, new):
    found = analysis.check(new, period="opened").over_time
    assert (found.unit, found.reference) == ("month", "training rows")
    table = loans(800, 0, "2023-01-01")
    referral = analysis.reliability()
    [(_, scored)], [(_, training)] = (list(referral.assessed(referral.source(rows))) for rows in (new, table))
    positive = referral.policy.positive
    chance = scored.predictions.ranks[:, positive]
    months = new.groupby(new["opened"].str[:7]).indices
    assert [period.period for period in found.periods] == list(months)
    for period, rows in zip(found.periods, months.values(), strict=True):
        expected = by_definition(training.predictions.ranks[:, positive], chance[rows])
        assert period.prediction_shift.psi == pytest.approx(expected)
        assert period.selection_rate.value == pytest.approx((chance[rows] > 0.5).mean())
        assert period.outside == pytest.approx(scored.outside[rows].mean())
        assert period.expected_error == pytest.approx(scored.risk[rows][~scored.outside[rows]].mean())
        if period.labelled:
            actual = new["default"].iloc[rows] == analysis.evaluate().positive
            assert period.metrics["roc_auc"].value == pytest.approx(roc_auc_score(actual, chance[rows]))
            assert period.error.value == pytest.approx((actual != (chance[rows] > 0.5)).mean())
    *earlier, april = found.periods
    assert not any(period.prediction_shift.moved or period.column_shift for period in earlier)
    assert (april.labelled, april.metrics, april.column_shift.column) == (0, {}, "debt")
    assert april.column_shift.psi == pytest.approx(by_definition(table["debt"], new["debt"].iloc[months["2024-04"]]))
    answer = over_time_answer(found, AS_WRITTEN)
    for words in ("no more than chance", "in 1 of 4 months, most in 2024-04", "moved most is debt", "as an estimate"):
        assert words in answer


def test_small_periods_have_a_large_psi_but_no_shift(analysis):
    batches = loans(430, 2).assign(batch=[f"run {1 + row // 35}" for row in range(430)])
    found = analysis.check(batches, period="batch").over_time
    *periods, last = found.periods
    assert [period.period for period in periods] == [f"run {number}" for number in range(1, 13)]
    assert np.median([period.prediction_shift.psi for period in periods]) > 0.2
    assert not any(period.prediction_shift.moved or period.column_shift for period in periods)
    assert last.prediction_shift is None
    assert period_rows(found, AS_WRITTEN)[-1][:3] == ["run 13", "10", "too small to judge"]


def test_a_model_that_memorises_its_training_rows_shows_no_shift_without_drift():
    train = loans(600, 0, "2023-01-01")
    forest = RandomForestClassifier(20, random_state=0).fit(train[["debt", "income"]], train["default"])
    analysis = Analysis(train, "default", model=forest, test=loans(900, 1))
    for result in (analysis.evaluate(period="opened"), analysis.check(loans(900, 2), period="opened")):
        assert result.over_time.reference == "validation rows"
        assert not any(period.prediction_shift.moved for period in result.over_time.periods)
    small = Analysis(train, "default", model=RandomForestClassifier(20, random_state=0), split="random")
    found = small.check(loans(900, 2), period="opened").over_time
    assert found.reference == "cross-validated rows"
    assert not any(period.prediction_shift.moved for period in found.periods)


def test_a_model_that_decays_is_named_with_its_weighted_scores():
    frame = loans(1_200, 3).assign(weight=np.resize([1, 2, 3], 1_200))
    frame["risk"] = expit(np.where(frame["opened"] >= "2024-04", frame["income"], 2 * frame["debt"])).round(4)
    analysis = Analysis(frame, "default", predictions="risk", positive="yes", sample_weight="weight", split="random")
    found = analysis.evaluate(period="opened").over_time
    april = frame[frame["opened"] >= "2024-04"]
    expected = roc_auc_score(april["default"], april["risk"], sample_weight=april["weight"])
    assert found.periods[-1].metrics["roc_auc"].value == pytest.approx(expected)
    assert over_time_answer(found, AS_WRITTEN).startswith("Performance changes over the 4 months, most in AUC: ")
    assert f"and {expected:.2f} in 2024-04." in over_time_answer(found, AS_WRITTEN)


@pytest.mark.parametrize(
    ("start", "step", "rows", "unit", "first", "count"),
    [
        ("2024-03-01", "5min", 1_440, "day", "2024-03-01", 5),
        ("2024-01-01", "h", 1_344, "week", "2024-W01", 8),
        ("2024-01-01", "6h", 1_464, "month", "2024-01", 12),
        ("2024-01-01", "D", 366, "quarter", "2024-Q1", 4),
        ("2010-01-01", "3D", 1_200, "year", "2010", 10),
        ("1960-01-01", "10D", 2_190, "period", "1960 to 1964", 12),
    ],
)
def test_dates_are_cut_into_calendar_periods(start, step, rows, unit, first, count):
    found, periods = period_places(pd.Series(pd.date_range(start, periods=rows, freq=step)).astype("str"))
    assert (found, next(iter(periods)), len(periods)) == (unit, first, count)
    assert np.concatenate(list(periods.values())).tolist() == list(range(rows))


def test_batches_keep_their_order_and_a_missing_one_comes_last():
    assert list(period_places(pd.Series(["b10", "b2", None, "b1"]))[1]) == ["b1", "b2", "b10", "(missing)"]
    assert list(period_places(pd.Series(["spring", "autumn", "spring"]))[1]) == ["spring", "autumn"]
    assert list(period_places(pd.Series(["2024-02-29", "2024-01-31"] * 60))[1]) == ["2024-01", "2024-02"]


def test_the_command_gives_the_same_and_an_unknown_column_is_refused(analysis, new, tmp_path, capsys):
    loans(800, 0, "2023-01-01").to_csv(tmp_path / "old.csv", index=False)
    new.to_csv(tmp_path / "new.csv", index=False)
    files = [str(tmp_path / name) for name in ("old.csv", "new.csv")]
    command = ["check", *files, "--target", "default", "--split", "random", "--period", "opened"]
    assert main([*command, "--json"]) == 0
    expected = analysis.check(new, period="opened").to_dict()["over_time"]
    assert json.loads(capsys.readouterr().out)["over_time"] == json.loads(json.dumps(expected))
    assert main(command) == 0
    assert "Expected error (estimate)" in capsys.readouterr().out
    with pytest.raises(InputError, match="Did you mean 'opened'"):
        analysis.check(new, period="open")
