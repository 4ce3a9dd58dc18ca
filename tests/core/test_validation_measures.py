"""NPV, the scores of probabilities and net benefit, each against its oracle."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn import metrics

from surelens.cli import main
from surelens.core import Analysis
from surelens.core.evaluation.curves import roc_points
from surelens.core.evaluation.cutoffs import Tradeoff
from surelens.core.evaluation.intervals import Resampling, Score
from surelens.core.evaluation.net_benefit import decision_curve, useful_thresholds
from surelens.core.evaluation.scores import Outcomes
from surelens.core.tables.cases import Cases

ROWS = 400
RNG = np.random.default_rng(0)
LOG_ODDS = RNG.normal(-1, 1.5, ROWS)
Y = (RNG.random(ROWS) < expit(LOG_ODDS)) * 1
P = expit(1.6 * LOG_ODDS + 0.9)
WEIGHTS = RNG.lognormal(0, 0.5, ROWS)


def outcomes_of(y, p, are_probabilities=True):
    return Outcomes(y, (p >= 0.5) * 1, np.c_[1 - p, p], 2, 1, are_probabilities)


def scores_of(y, p, **options):
    return Resampling(Cases.from_xy(p[:, None], y, **options), np.arange(len(y))).scores(outcomes_of(y, p))


def by_statsmodels(y, log_odds, weights):
    options = {"family": sm.families.Binomial(), "var_weights": weights}
    slope = sm.GLM(y, sm.add_constant(log_odds), **options).fit().params[1]
    return slope, sm.GLM(y, np.ones(len(y)), offset=log_odds, **options).fit().params[0]


@pytest.mark.parametrize("weights", [np.ones(ROWS), WEIGHTS])
def test_two_classes_equal_their_oracles(weights):
    found = {name: values[0] for name, values in outcomes_of(Y, P).scores(weights[None]).items()}
    assert found["npv"] == pytest.approx(metrics.precision_score(Y, P >= 0.5, pos_label=0, sample_weight=weights))
    assert found["brier_score"] == pytest.approx(metrics.brier_score_loss(Y, P, sample_weight=weights))
    assert found["log_loss"] == pytest.approx(metrics.log_loss(Y, P, sample_weight=weights))
    calibration = found["calibration_slope"], found["calibration_intercept"]
    assert calibration == pytest.approx(by_statsmodels(Y, logit(P), weights))


def test_many_weightings_at_once_equal_each_alone():
    weights = np.array([WEIGHTS * (np.arange(ROWS) % 5 != part) for part in range(5)] + [1.0 * (P > 0.4)])
    found = outcomes_of(Y, P).scores(weights)
    expected = [by_statsmodels(Y[one > 0], logit(P[one > 0]), one[one > 0]) for one in weights]
    np.testing.assert_allclose(np.c_[found["calibration_slope"], found["calibration_intercept"]], expected, atol=1e-4)


def test_many_classes_have_a_brier_score_and_a_log_loss():
    rng = np.random.default_rng(1)
    y = rng.integers(4, size=ROWS)
    p = rng.dirichlet(np.ones(4), ROWS)
    found = Outcomes(y, p.argmax(axis=1), p, 4, None, True).scores(WEIGHTS[None])
    assert found["brier_score"] == pytest.approx(metrics.brier_score_loss(y, p, sample_weight=WEIGHTS))
    assert found["log_loss"] == pytest.approx(metrics.log_loss(y, p, sample_weight=WEIGHTS))
    assert not found.keys() & {"npv", "calibration_slope", "calibration_intercept"}


def test_a_number_has_a_calibration_slope_and_intercept():
    y = 1e6 + LOG_ODDS + Y
    predicted = 1e6 + 2 * LOG_ODDS
    found = Outcomes(y, predicted, None, 0, None).scores(WEIGHTS[None])
    assert found["calibration_slope"] == pytest.approx(
        sm.WLS(y, sm.add_constant(2 * LOG_ODDS), WEIGHTS).fit().params[1]
    )
    assert found["calibration_intercept"] == pytest.approx(np.average(y - predicted, weights=WEIGHTS))
    assert np.isnan(Outcomes(y, np.full(ROWS, 0.1), None, 0, None).scores(WEIGHTS[None])["calibration_slope"])


def test_probabilities_of_0_and_1_count_as_one_in_a_million():
    votes = np.round(P * 5) / 5
    found = scores_of(Y, votes)
    assert found["log_loss"].value == pytest.approx(metrics.log_loss(Y, votes))
    calibration = found["calibration_slope"].value, found["calibration_intercept"].value
    assert calibration == pytest.approx(by_statsmodels(Y, logit(votes.clip(1e-6, 1 - 1e-6)), np.ones(ROWS)))


def test_what_has_no_calibration_gets_none():
    only_certain = scores_of(Y, P.round())
    assert only_certain["calibration_slope"] == only_certain["calibration_intercept"] == Score(None)
    separated = scores_of((P > 0.3) * 1, P)
    assert separated["calibration_slope"] == Score(None)
    assert separated["calibration_intercept"].low > 0
    assert scores_of(Y, np.full(ROWS, 0.3))["calibration_slope"] == Score(None)
    margins = outcomes_of(Y, P, are_probabilities=False).scores(WEIGHTS[None])
    assert not margins.keys() & {"brier_score", "log_loss", "calibration_slope", "calibration_intercept"}


def test_net_benefit_equals_its_definition():
    p = P.round(2)
    curve = decision_curve(Tradeoff(p, Y == 1, WEIGHTS, np.arange(ROWS)))
    assert [point.threshold for point in curve] == [step / 100 for step in range(1, 100)]
    for point in curve:
        gains = WEIGHTS * np.where(Y, 1, -point.threshold / (1 - point.threshold)) / WEIGHTS.sum()
        assert (point.model, point.treat_all) == pytest.approx((gains[p >= point.threshold].sum(), gains.sum()))


@pytest.fixture
def loans():
    """One loan in eight defaults, so that a threshold for a high sensitivity is less accurate than the baseline."""
    rng = np.random.default_rng(2)
    debt = rng.normal(size=1500)
    risk = expit(1.5 * debt - 2.6)
    return pd.DataFrame({"debt": debt, "age": rng.normal(size=1500), "default": (rng.random(1500) < risk) * 1})


@pytest.mark.parametrize("cutoff", [0.002, 0.04, 0.5, 0.95])
def test_no_threshold_takes_a_models_skill_away(loans, cutoff):
    result = Analysis(loans, "default", model="logistic", cutoff=cutoff).evaluate()
    assert "no_skill" not in [warning.kind for warning in result.models[0].warnings]
    assert "baseline" not in " ".join([result.headline, *result.notes])


def test_the_goal_of_a_model_with_a_threshold_is_not_one_that_the_baseline_meets(loans):
    analysis = Analysis(loans, "default", model="logistic", cutoff=0.04, jobs=1)
    scores = analysis.evaluate()
    assert scores.models[0].metrics["accuracy"].high < scores.baseline["accuracy"]
    runs = analysis.sureness(splits=4, step=0.1)
    assert (runs.metric, runs.verdict) == ("balanced_accuracy", "sufficient")


def test_evaluate_warns_of_no_skill_in_python_and_in_the_command(loans, tmp_path, capsys):
    loans.drop(columns="debt").to_csv(tmp_path / "loans.csv", index=False)
    result = Analysis(tmp_path / "loans.csv", "default", model="logistic").evaluate()
    assert result.notes[0].startswith("Logistic regression is no better than the baseline")
    assert result.models[0].useful_thresholds is None
    assert main(["evaluate", str(tmp_path / "loans.csv"), "--target", "default", "--model", "logistic"]) == 0
    assert f"Warning: {result.notes[0]}" in capsys.readouterr().err


def test_cross_validation_widens_every_interval(loans):
    result = Analysis(loans[:500], "default", model="logistic").evaluate()
    [model] = result.models
    plain = Resampling(result.cases, result.rows).scores(model.outcomes)
    assert result.is_cross_validated
    for name in ("npv", "brier_score", "log_loss", "calibration_slope", "calibration_intercept"):
        assert model.metrics[name].high - model.metrics[name].low > 1.1 * (plain[name].high - plain[name].low)


@pytest.mark.parametrize(
    ("slope", "shift", "verdict"),
    [
        (1, 0, "well calibrated"),
        (2, 0, "too extreme"),
        (0.5, 0, "too cautious"),
        (1, 1, "too high"),
        (1, -1, "too low"),
    ],
)
def test_the_headline_names_the_kind_of_miscalibration(slope, shift, verdict):
    rng = np.random.default_rng(0)
    log_odds = rng.normal(0, 1.5, 3000)
    frame = pd.DataFrame({"x": log_odds, "p": expit(slope * log_odds + shift), "y": rng.random(3000) < expit(log_odds)})
    assert f"its probabilities are {verdict}." in Analysis(frame, "y", predictions="p").evaluate().headline


def test_check_bounds_the_new_scores(loans, tmp_path, capsys):
    risks = loans.assign(risk=expit(3 * loans["debt"] - 3))
    old = risks[:900]
    new = risks[900:]
    old.to_csv(tmp_path / "old.csv", index=False)
    new.to_csv(tmp_path / "new.csv", index=False)
    bounds = "--min calibration_slope=0.8 --min calibration_intercept=-2 --max log_loss=1.5 --max brier_score=0.2"
    options = f"--target default --predictions risk {bounds} --min npv=0.8 --json".split()
    assert main(["check", str(tmp_path / "old.csv"), str(tmp_path / "new.csv"), *options]) == 1
    found = {bound["metric"]: bound for bound in json.loads(capsys.readouterr().out)["bounds"]}
    assert [name for name, bound in found.items() if not bound["passed"]] == ["calibration_slope"]
    assert found["brier_score"]["value"] == pytest.approx(metrics.brier_score_loss(new["default"], new["risk"]))
    slope, _ = by_statsmodels(new["default"].to_numpy(), logit(new["risk"].to_numpy()), np.ones(len(new)))
    assert found["calibration_slope"]["value"] == pytest.approx(slope)


def test_the_roc_curve_has_the_auc_under_it_also_when_thinned():
    rng = np.random.default_rng(0)
    actual = rng.random(20_000) < 0.3
    ranks = actual + rng.normal(size=20_000)
    weights = rng.lognormal(size=20_000)
    x, y = roc_points(actual, ranks, weights)
    assert len(x) <= 400
    assert metrics.auc(x, y) == pytest.approx(metrics.roc_auc_score(actual, ranks, sample_weight=weights), abs=1e-4)


def test_a_rare_class_is_given_thresholds_at_which_its_model_can_be_useful():
    rng = np.random.default_rng(0)
    p = rng.choice([0.0005, 0.008], 50_000, p=[0.8, 0.2])
    y = rng.random(len(p)) < p
    resampling = Resampling(Cases.from_xy(p[:, None], y), np.arange(len(y)))
    low, high = useful_thresholds(Tradeoff(p, y, resampling.weights, np.arange(len(y))), resampling)
    assert 0.0005 < low < 0.002 < high <= 0.008
