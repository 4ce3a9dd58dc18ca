"""Scores against scikit-learn's, intervals against a simulation, and weak segments against planted ones."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import binomtest, norm
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from surelens.core import Analysis, evaluate
from surelens.core.errors import InputError
from surelens.core.evaluation.cutoffs import Tradeoff
from surelens.core.evaluation.intervals import Resampling
from surelens.core.evaluation.scores import Outcomes
from surelens.core.tables.cases import Cases
from surelens.core.tables.samples import SAMPLES


def table(seed=0, rows=400, classes=("no", "yes")):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, 3)) * [1, 100, 0.01], columns=list("abc"))
    signal = X["a"] + X["b"] / 100 + rng.normal(size=rows)
    return X, signal if classes is None else pd.Series(
        np.array(classes)[np.digitize(signal, [0.7, -0.7][: len(classes) - 1][::-1])]
    )


def values(result, place=0):
    scores = result.to_dict()["models"][place]["metrics"]
    return {name: score["value"] for name, score in scores.items() if not name.startswith("calibration")}


def of_two_classes(truth, predicted, scores, positive="yes", weights=None, are_probabilities=True):
    truth = truth == positive
    predicted = predicted == positive
    weighted = {"sample_weight": weights}
    losses = {"brier_score": metrics.brier_score_loss, "log_loss": metrics.log_loss} if are_probabilities else {}
    return {
        **{name: loss(truth, scores, **weighted) for name, loss in losses.items()},
        "npv": metrics.precision_score(~truth, ~predicted, **weighted),
        "accuracy": metrics.accuracy_score(truth, predicted, **weighted),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, predicted, **weighted),
        "recall": metrics.recall_score(truth, predicted, **weighted),
        "specificity": metrics.recall_score(~truth, ~predicted, **weighted),
        "precision": metrics.precision_score(truth, predicted, **weighted),
        "f1": metrics.f1_score(truth, predicted, **weighted),
        "roc_auc": metrics.roc_auc_score(truth, scores, **weighted),
        "average_precision": metrics.average_precision_score(truth, scores, **weighted),
    }


@given(st.integers(0, 1000), st.sampled_from([None, 0.3]), st.sampled_from(["yes", "no"]), st.booleans(), st.booleans())
def test_a_fitted_classifiers_figures_are_scikit_learns(seed, cutoff, positive, weighted, with_ties):
    (X, y) = table(seed)
    (test_X, test_y) = table(seed + 1, 300)
    model = (DecisionTreeClassifier(max_depth=3) if with_ties else LogisticRegression(C=0.05)).fit(X, y)
    weights = np.random.default_rng(seed).uniform(0, 5, 700) if weighted else None
    result = evaluate(model, X, y, test=(test_X, test_y), cutoff=cutoff, positive=positive, sample_weight=weights)
    scores = model.predict_proba(test_X)[:, int(positive == "yes")]
    predicted = (
        model.predict(test_X)
        if cutoff is None
        else np.where(scores >= cutoff, positive, {"yes": "no", "no": "yes"}[positive])
    )
    expected = of_two_classes(test_y, predicted, scores, positive, weights[400:] if weighted else None)
    assert values(result) == pytest.approx(expected, abs=1e-12)
    assert (result.models[0].refitted, result.models[0].confusion) == (
        False,
        metrics.confusion_matrix(test_y, predicted).tolist(),
    )
    assert result.to_frame().iloc[:, 2].tolist() == predicted.tolist()
    json.dumps(result.to_dict(), allow_nan=False)


def test_decision_values_rank_and_a_models_own_cutoff_holds():
    (X, y) = table()
    test = table(1)
    steep = SVC(kernel="linear", C=50).fit(X[["a"]] * 40, y)
    far = test[0][["a"]] * 4000  # where a softmax would round to 0 and 1
    found = values(evaluate(FrozenEstimator(steep), far, test[1]))
    assert found == pytest.approx(
        of_two_classes(test[1], steep.predict(far), steep.decision_function(far), are_probabilities=False)
    )
    tuned = FixedThresholdClassifier(LogisticRegression(), threshold=0.2).fit(X, y)
    assert values(evaluate(tuned, X, y, test=test))["recall"] == metrics.recall_score(
        test[1], tuned.predict(test[0]), pos_label="yes"
    )


def test_several_classes_and_a_number():
    (X, y), (test_X, test_y) = (table(seed, classes=("a", "b", "c")) for seed in (0, 1))
    model = LogisticRegression().fit(X, y)
    predicted = model.predict(test_X)
    scores = model.predict_proba(test_X)
    means = metrics.precision_recall_fscore_support(test_y, predicted, average="macro")
    assert values(evaluate(model, X, y, test=(test_X, test_y))) == pytest.approx(
        dict(zip(("precision", "recall", "f1"), means, strict=False))
        | {
            "accuracy": model.score(test_X, test_y),
            "balanced_accuracy": metrics.balanced_accuracy_score(test_y, predicted),
            "roc_auc": metrics.roc_auc_score(test_y, scores, multi_class="ovr"),
            "average_precision": metrics.average_precision_score(test_y, scores),
            "brier_score": metrics.brier_score_loss(test_y, scores),
            "log_loss": metrics.log_loss(test_y, scores),
        }
    )
    (X, y) = table(0, classes=None)
    (test_X, test_y) = table(1, classes=None)
    model = HistGradientBoostingRegressor(max_iter=20).fit(X, y)
    result = evaluate(model, X, y, test=(test_X, test_y))
    predicted = model.predict(test_X)
    names = {
        "mean_absolute_error": "mean_absolute_error",
        "root_mean_squared_error": "root_mean_squared_error",
        "r2": "r2_score",
    }
    assert values(result) == pytest.approx(
        {name: getattr(metrics, call)(test_y, predicted) for name, call in names.items()}
    )
    assert result.baseline["mean_absolute_error"] == pytest.approx(np.abs(test_y - y.mean()).mean())


def test_which_form_of_a_model_answers_and_on_which_rows():
    X, y = table()
    fitted = LogisticRegression().fit(X, y)
    before = fitted.coef_.copy()
    results = [evaluate(model, X, y) for model in (FrozenEstimator(fitted), fitted, LogisticRegression(), "lda")]
    assert [(one.models[0].refitted, len(one.rows)) for one in results] == [(False, 400), *[(True, 400)] * 3]
    assert [one.models[0].title for one in results[:2]] == [
        "Your LogisticRegression (as fitted)",
        "Your LogisticRegression (refitted)",
    ]
    assert "a copy is refitted" in results[1].notes[0]
    assert (fitted.coef_ == before).all()
    mixed = evaluate({"old": FrozenEstimator(fitted), "new": "lda"}, X, y)
    assert ([one.model for one in mixed.models], mixed.rows.tolist()) == (["old", "new"], results[1].rows.tolist())


def test_columns_of_probabilities_classes_and_numbers():
    X, y = table()
    risk = expit(X["a"])
    X = X.assign(
        risk=risk, called=np.where(risk > 0.6, "yes", "no"), coded=(risk > 0.6) * 1, gappy=risk.mask(X.index < 50)
    )
    result = evaluate(None, X, y, predictions=["risk", "called", "coded"])
    assert values(result) == pytest.approx(of_two_classes(y, np.where(risk >= 0.5, "yes", "no"), risk))
    assert values(result, 1) == values(result, 2)
    assert values(result, 1)["accuracy"] == np.mean(X["called"] == y) and "roc_auc" not in values(result, 1)
    assert not {"risk", "called", "coded"} & set(result.cases.schema.names)
    assert "Left out 50 rows with no prediction." in evaluate(None, X, y, predictions="gappy").notes
    assert "backwards" in evaluate(None, X, y, predictions="risk", positive="no").headline
    assert values(evaluate(None, X, X["a"] + 2, predictions="a"))["mean_absolute_error"] == pytest.approx(2)
    for column, cause in {"b": "neither classes nor probabilities", "called": "Spell its predictions"}.items():
        with pytest.raises(InputError, match=cause):
            evaluate(None, X, y.str.upper(), predictions=column)


def test_wilsons_interval_calibration_and_levels():
    X, y = table()
    risk = expit(X["a"])
    site = pd.Series(np.resize(["east", "west", None], 400), name="site")
    [result] = evaluate(None, X, y, predictions={"risk": risk}, by={"site": site, "b": X["b"]}).models
    right = (risk >= 0.5) == (y == "yes")
    for found, rows in [(result.metrics, slice(None)), (result.levels["site"][1].metrics, site == "west")]:
        wilson = binomtest(right[rows].sum(), len(right[rows])).proportion_ci(method="wilson")
        assert (found["accuracy"].low, found["accuracy"].high) == pytest.approx(tuple(wilson))
    assert [(level.level, level.size) for level in result.levels["site"]] == [
        ("east", 134),
        ("west", 133),
        ("(missing)", 133),
    ]
    assert [level.size for level in result.levels["b"]] == pytest.approx([80] * 5, abs=8)  # its limits are round
    observed, stated = calibration_curve(y == "yes", risk, n_bins=10, strategy="quantile")
    assert [one.observed.value for one in result.calibration] == pytest.approx(observed)
    assert [one.stated for one in result.calibration] == pytest.approx(stated)


def test_of_very_many_rows_the_interval_is_about_as_wide_as_the_normal_one():
    truth, noise = np.random.default_rng(0).normal(size=(2, 60_000))
    outcomes = Outcomes(truth, truth + noise, None, 0, None)
    score = Resampling(Cases.from_xy(truth[:, None], truth), np.arange(60_000)).scores(outcomes)["mean_absolute_error"]
    assert score.high - score.low == pytest.approx(2 * 1.96 * outcomes.losses.std() / 60_000**0.5, rel=0.3)


@given(st.integers(0, 1000), st.sampled_from([0.2, 1, 7]), st.sampled_from([0.5, 0.9, 1]))
def test_a_chosen_cutoff_is_the_best_of_all(seed, cost, sensitivity):
    rng = np.random.default_rng(seed)
    scores = rng.random(60).round(seed % 3 + 1)
    weights = rng.uniform(1, 3, 60)
    tradeoff = Tradeoff(scores, actual := rng.random(60) < scores, weights, np.arange(60))

    def paid(cutoff):
        return cost * weights[actual & (scores < cutoff)].sum() + weights[~actual & (scores >= cutoff)].sum()

    def found(cutoff):
        return weights[actual & (scores >= cutoff)].sum() / weights[actual].sum()

    assert paid(tradeoff.for_costs(cost)) == pytest.approx(min(map(paid, [*scores, 1])))
    cutoff = tradeoff.for_sensitivity(sensitivity)
    assert found(cutoff) >= sensitivity - 1e-9 > found(scores[scores >= cutoff].min() + 1e-9)


def test_a_cutoff_that_is_chosen_is_judged_on_other_rows():
    (X, y) = table()
    test = table(1)
    model = LogisticRegression().fit(X, y)
    result = evaluate(model, X, y, test=test, sensitivity=0.9)
    stop = np.setdiff1d(np.arange(400), result.rows - 400)
    scores = model.predict_proba(test[0])[:, 1]
    assert len(stop) == len(result.rows) == 200
    assert 0.9 <= np.mean(scores[stop][test[1][stop] == "yes"] >= result.models[0].cutoff) < 0.92


def with_errors(seed, rate, rows=4000, groups=None):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.uniform(0, 100, (rows, 6)).round(1), columns=list("abcdef")).assign(
        ward=rng.choice(list("NSEW"), rows)
    )
    X = X.mask(rng.random(X.shape) < 0.03)
    chance = rng.random(rows)
    y = rng.integers(2, size=rows)
    if groups is not None:
        X = X.iloc[groups].reset_index(drop=True)
        chance = chance[groups]
    return X, y, evaluate(None, X, y, predictions={"it": y ^ (chance < rate(X))}, group=groups).models[0].segments


POCKETS = {
    "a corner": lambda X: (X["a"] > 70) & (X["d"] < 30),
    "the middle": lambda X: X["b"].between(35, 65) & X["c"].between(40, 70),
    "with a category": lambda X: X["ward"].isin(["N", "E"]) & (X["f"] > 80),
    "the gaps": lambda X: X["e"].isna(),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", POCKETS)
def test_a_planted_pocket_is_found_first_and_alone(name, seed):
    X, y, [segment] = with_errors(seed, lambda X: np.where(POCKETS[name](X), 0.6, 0.05))
    inside = segment.holds(Cases.from_xy(X, y))
    planted = POCKETS[name](X)
    assert (inside & planted).sum() / (inside | planted).sum() > 0.75
    assert (segment.error_rate, segment.rest_error_rate) == pytest.approx((0.58, 0.055), rel=0.3)


def test_two_pockets_and_one_of_a_number():
    rate = lambda X: np.where(POCKETS["a corner"](X) | POCKETS["with a category"](X), 0.6, 0.05)  # noqa: E731
    assert {frozenset([*one.bounds, *one.levels]) for one in with_errors(0, rate)[2]} == {
        frozenset("ad"),
        frozenset(["ward", "f"]),
    }
    X, _, _ = with_errors(0, lambda X: 0)
    noise = np.random.default_rng(0).normal(size=len(X)) * np.where(POCKETS["a corner"](X), 4, 1)
    [segment] = (
        evaluate(None, X, np.arange(len(X)) / 7, predictions={"it": np.arange(len(X)) / 7 + noise}).models[0].segments
    )
    assert (set(segment.bounds), segment.error_rate) == ({"a", "d"}, pytest.approx(3.2, rel=0.15))


@pytest.mark.parametrize("groups", [None, np.arange(1500) // 10], ids=["rows", "groups"])
def test_errors_at_random_give_no_segment(groups):
    assert [seed for seed in range(25) if with_errors(seed, lambda X: 0.2, 1500, groups)[2]] == []


def test_paired_differences_and_disagreements():
    X, y = table()
    first, second = (np.where(X["a"] + share * X["b"] / 100 > 0.7, "yes", "no") for share in (1, -1))
    [compared] = evaluate(None, X, y, predictions={"first": first, "second": second}).to_dict()["comparisons"]
    gap = compared["differences"]["accuracy"]
    assert 0 < gap["low"] < gap["value"] == pytest.approx(np.mean(first == y) - np.mean(second == y))
    assert compared["disagreements"] == np.flatnonzero(first != second).tolist()


@pytest.mark.parametrize(("positives", "apart"), [(1, 1), (2, 1), (5, 2.5), (19, 3.5)])
def test_intervals_from_a_few_positives_cover_too(positives, apart):
    rng = np.random.default_rng(0)
    truth = (np.arange(200) < positives) * 1
    resampling = Resampling(Cases.from_xy(np.arange(200)[:, None], truth), np.arange(200))
    true = {"roc_auc": norm.cdf(apart / 2**0.5), "balanced_accuracy": norm.cdf(apart / 2)}
    covered = []
    for _ in range(200):
        risks = apart * truth + rng.normal(size=(2, 200))
        first, second = (Outcomes(truth, (one > apart / 2) * 1, np.column_stack([-one, one]), 2, 1) for one in risks)
        scores = resampling.scores(first, tuple(true))
        covered.append([score.low <= true[name] <= score.high for name, score in scores.items()])
    assert np.mean(covered, axis=0).min() >= 0.93
    gaps = resampling.differences(first, second)
    assert (gaps["accuracy"].low is not None, gaps["roc_auc"].low is not None) == (True, positives >= 10)


def test_a_class_that_is_hardly_tested_is_named():
    X = np.arange(60.0)[:, None]
    y = np.resize(["a", "b", "c"], 60)
    notes = " ".join(evaluate("logistic", X, y, test=(X[:12] + 0.5, ["a"] * 10 + ["b"] * 2)).notes)
    assert "no case of “c”" in notes
    assert "only 2 of “b”," in notes


def test_balanced_accuracy_is_no_less_sure_than_its_two_parts():
    truth = (np.arange(200) < 1) * 1
    scores = Resampling(Cases.from_xy(truth[:, None], truth), np.arange(200)).scores(
        Outcomes(truth, 0 * truth, None, 2, 1)
    )
    found, passed, mean = (scores[name] for name in ("recall", "specificity", "balanced_accuracy"))
    assert (mean.low, mean.high) == pytest.approx((passed.low / 2, (found.high + 1) / 2))


def test_the_mean_sensitivity_of_three_classes_has_the_interval_of_balanced_accuracy_which_it_equals():
    truth = np.repeat([0, 1, 2], [5, 109, 54])
    rng = np.random.default_rng(0)
    resampling = Resampling(Cases.from_xy(truth[:, None], truth), np.arange(168))
    covered = []
    recalls = np.array([0.2, 0.95, 0.6])
    for _ in range(200):
        predicted = np.where(rng.random(168) < recalls[truth], truth, (truth + 1) % 3)
        scores = resampling.scores(Outcomes(truth, predicted, None, 3, None))
        assert scores["recall"] == scores["balanced_accuracy"]
        covered.append(scores["recall"].low <= recalls.mean() <= scores["recall"].high)
    assert np.mean(covered) >= 0.93


def test_a_threshold_of_zero_is_explained_and_no_note_comes_twice():
    result = Analysis(SAMPLES["penguins"].path, "sex", model="tree").evaluate(sensitivity=0.99)
    assert sum("every case positive" in note for note in result.notes) == 1
    assert sum("11 rows" in note for note in result.notes) == 1
