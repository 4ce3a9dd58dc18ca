"""Subgroups and the gaps between them, against fairlearn, scikit-learn and statsmodels."""

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import MetricFrame, selection_rate, true_negative_rate, true_positive_rate
from scipy.special import expit
from sklearn.metrics import mean_absolute_error, roc_auc_score
from statsmodels.stats.proportion import confint_proportions_2indep

from surelens.core import Analysis
from surelens.core.analysis.model.subgroup_text import gap_answer, shown_measures, subgroup_rows
from surelens.core.errors import InputError
from surelens.core.evaluation.gaps import gaps_between
from surelens.core.evaluation.scores import Outcomes
from surelens.core.evaluation.subgroups import Scored
from surelens.core.tables.cases import Cases
from surelens.core.tables.display import AS_WRITTEN


def passengers(rows=900):
    """The model finds most women who survive and no man, and is about as accurate for both."""
    rng = np.random.default_rng(0)
    sex = rng.choice(["female", "male"], rows, p=[0.4, 0.6])
    chance = np.where(sex == "female", expit(1.2 + rng.normal(size=rows)), rng.uniform(0.05, 0.4, rows))
    return pd.DataFrame(
        {
            "sex": sex,
            "age": rng.integers(1, 80, rows),
            "port": rng.choice(["C", "Q", "S", "rare"], rows, p=[0.3, 0.3, 0.39, 0.01]),
            "weight": rng.uniform(0.5, 3, rows).round(2),
            "risk": chance.round(4),
            "survived": np.where(rng.random(rows) < chance, "yes", "no"),
        }
    )


def judged(frame, by, bands=None, **options):
    return Analysis(frame, "survived", predictions="risk", **options).evaluate(by=by, bands=bands).models[0]


@pytest.mark.parametrize("weighted", [False, True])
def test_measures_gaps_and_ratios_equal_their_oracles(weighted):
    frame = passengers()
    result = judged(frame, "sex", **({"sample_weight": "weight"} if weighted else {}))
    weights = frame["weight"] if weighted else pd.Series(1.0, frame.index)
    actual = frame["survived"] == "yes"

    def oracle(metric, predicted):
        data = {"y_true": actual, "y_pred": predicted, "sensitive_features": frame["sex"]}
        return MetricFrame(metrics=metric, sample_params={"sample_weight": weights}, **data)

    def mean_residual(truth, risk, sample_weight):
        return np.average(truth - risk, weights=sample_weight)

    called = frame["risk"] >= 0.5
    oracles = {
        "selection_rate": oracle(selection_rate, called),
        "recall": oracle(true_positive_rate, called),
        "specificity": oracle(true_negative_rate, called),
        "roc_auc": oracle(roc_auc_score, frame["risk"]),
        "mean_residual": oracle(mean_residual, frame["risk"]),
    }
    gaps = {gap.metric: gap for gap in result.gaps}
    for name, expected in oracles.items():
        values = {level.level: level.metrics[name].value for level in result.levels["sex"]}
        assert values == pytest.approx(expected.by_group.to_dict())
        assert gaps[name].difference.value == pytest.approx(expected.difference())
        assert gaps[name].ratio.value == (None if name == "mean_residual" else pytest.approx(expected.ratio()))


def test_the_interval_of_a_gap_in_shares_is_newcombes():
    frame = passengers()
    result = judged(frame, "age", {"age": [40]})
    [gap] = (gap for gap in result.gaps if gap.metric == "selection_rate")
    called = (frame["risk"] >= 0.5).groupby(np.where(frame["age"] < 40, "under 40", "40 and over")).agg(["sum", "size"])
    expected = confint_proportions_2indep(*called.loc[gap.higher], *called.loc[gap.lower], method="newcomb")
    assert (gap.difference.low, gap.difference.high) == pytest.approx(expected)
    expected = confint_proportions_2indep(
        *called.loc[gap.lower], *called.loc[gap.higher], compare="ratio", method="score"
    )
    assert (gap.ratio.low, gap.ratio.high) == pytest.approx(expected, abs=0.005)


def test_the_sentence_names_the_gap_in_sensitivity_that_accuracy_hides():
    result = judged(passengers(), ["port", "sex", "age"])
    women, men = result.levels["sex"]
    assert abs(women.metrics["accuracy"].value - men.metrics["accuracy"].value) < 0.05
    found = f"{women.metrics['recall'].value:.0%} where sex is female, and 0% where it is male"
    assert gap_answer(result, AS_WRITTEN).startswith(
        f"The largest real gap between subgroups is in sensitivity: {found}"
    )
    assert {gap.column for gap in result.gaps if gap.real} == {"sex"}


def test_without_a_real_gap_it_says_so_and_a_small_subgroup_is_not_judged():
    result = judged(passengers(), ["port", "age"])
    assert gap_answer(result, AS_WRITTEN) == "No gap in performance by port or age is larger than chance explains."
    assert [level.level for level in result.levels["port"] if level.too_small] == ["rare"]
    assert "rare" not in {name for gap in result.gaps for name in (gap.higher, gap.lower)}
    assert subgroup_rows(result, AS_WRITTEN, "port")[4][::2][:2] == ["rare", "too small to judge"]


def test_copies_of_a_few_subjects_prove_no_gap():
    frame = passengers(30).loc[np.repeat(np.arange(30), 30)].rename_axis("patient").reset_index()
    assert judged(frame, "sex", split="random").largest_gap is not None
    result = judged(frame, "sex", group="patient")
    assert gap_answer(result, AS_WRITTEN) == "By sex, no two subgroups have enough cases to be compared."


def test_random_subgroups_almost_never_show_a_real_gap():
    rng = np.random.default_rng(0)
    alarms = 0
    for _ in range(40):
        chance = expit(rng.normal(-0.5, 1.5, 300))
        truth = (rng.random(300) < chance) * 1
        outcomes = Outcomes(truth, (chance > 0.5) * 1, np.c_[1 - chance, chance], 2, 1)
        scored = Scored(Cases.from_xy(chance[:, None], truth, "classification"), np.arange(300), outcomes)
        levels = {str(count): scored.by(pd.Series(rng.integers(count, size=300))) for count in (2, 5)}
        gaps = gaps_between(levels, ["recall", "specificity", "roc_auc"])
        assert len(gaps) == 6
        alarms += any(gap.real for gap in gaps)
    assert alarms <= 1


def test_bands_of_numbers_and_of_dates():
    frame = passengers().assign(seen=pd.date_range("2020-01-01", periods=900).strftime("%Y-%m-%d"))
    frame.loc[:4, "age"] = None
    levels = judged(frame, None, {"age": [9, 65], "seen": "2021-01-01"}).levels
    sizes = pd.cut(frame["age"], [0, 9, 65, 99], right=False).value_counts(sort=False)
    names = ["under 9", "9 to under 65", "65 and over", "(missing)"]
    assert [(level.level, level.size) for level in levels["age"]] == list(zip(names, [*sizes, 5], strict=True))
    assert {level.level: level.size for level in levels["seen"]} == {"before 2021-01-01": 366, "from 2021-01-01": 534}
    for bands, cause in [({"age": [65, 9]}, "must rise"), ({"sex": [1]}, "cannot be cut"), ([9], "maps a column")]:
        with pytest.raises(InputError, match=cause):
            judged(frame, None, bands)


def test_the_share_in_manual_review_is_that_of_the_policy():
    frame = passengers(400).drop(columns="risk")
    analysis = Analysis(frame, "survived", model="logistic")
    verdicts = analysis.reliability().to_frame()
    expected = verdicts["refer"].groupby(frame["sex"].to_numpy()[verdicts["row"]]).mean().to_dict()
    levels = analysis.evaluate(by="sex").models[0].levels["sex"]
    assert {level.level: level.metrics["review_rate"].value for level in levels} == pytest.approx(expected)


def test_numbers_many_classes_and_bare_classes_get_the_measures_that_apply():
    frame = passengers(400)
    rng = np.random.default_rng(1)
    noise = rng.normal(size=400) * np.where(frame["sex"] == "male", 9, 3)
    numbers = frame.assign(guess=(frame["age"] + noise).round(2))
    result = Analysis(numbers, "age", predictions="guess").evaluate(by="sex").models[0]
    men = numbers[numbers["sex"] == "male"]
    assert result.levels["sex"][1].metrics["mean_residual"].value == pytest.approx((men["age"] - men["guess"]).mean())
    error = mean_absolute_error(men["age"], men["guess"])
    assert f"in mean absolute error: {error:.1f} where sex is male" in gap_answer(result, AS_WRITTEN)

    classes = frame.assign(risk=np.where(frame["risk"] > 0.5, "yes", "no"))
    assert set(shown_measures(judged(classes, "sex"))) - {"review_rate"} == {"selection_rate", "recall", "specificity"}
    ports = Analysis(frame[frame["port"] != "rare"], "port", model="lda").evaluate(by="sex").models[0]
    assert shown_measures(ports) == ["review_rate", "accuracy", "roc_auc", "mean_residual"]
