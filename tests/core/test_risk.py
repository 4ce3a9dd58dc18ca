import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import binom
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, recall_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, PowerTransformer

from surelens.app import plot
from surelens.core import calibrate_risk, evaluate, read_table
from surelens.core.errors import InputError
from surelens.core.reading import grid
from surelens.core.risk.check import Bound
from surelens.core.risk.errors import Errors
from surelens.core.risk.limits import CONFIDENCE, RiskControl, budget_limit
from surelens.core.risk.performance import SHARES, remaining_error
from surelens.core.risk.words import risk_words
from surelens.core.tables.samples import SAMPLES

ADDED = ["prediction", "risk", "refer", "outside", "reason"]


def loans(count, seed=0, shift=0.0):
    """With the true chance of a default."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"debt": rng.normal(shift, size=count), "age": rng.uniform(20, 70, count)})
    X["region"] = rng.choice(["north", "south", "west"], count)
    chance = expit(2.5 * X["debt"] + (X["region"] == "west"))
    return X, pd.Series(np.where(rng.random(count) < chance, "yes", "no"), name="default"), chance


@pytest.fixture(scope="module")
def referral():
    return calibrate_risk("logistic", *loans(4000)[:2])


@pytest.fixture(scope="module")
def diamonds():
    return pd.read_csv(SAMPLES["diamonds"].path)


def test_the_risk_is_the_true_chance_of_an_error_and_about_a_tenth_is_referred(referral):
    X, _, chance = loans(3000, 1)
    scored = referral.score(X)
    assert list(scored.columns) == [*X.columns, *ADDED, "probability"]
    assert np.abs(scored["risk"] - np.where(scored["prediction"] == "yes", 1 - chance, chance)).mean() < 0.025
    assert scored["refer"].mean() == pytest.approx(0.1, abs=0.025)
    assert 0 < scored["outside"].mean() < 0.03
    assert ((scored["reason"] != "") == scored["refer"]).all()
    assert (scored["refer"] == (scored["outside"] | (scored["risk"] > referral.limit))).all()


class Bare(ClassifierMixin, BaseEstimator):
    """It gives classes and nothing else."""

    def fit(self, X, y):
        self.inner_ = LogisticRegression().fit(X, y)
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return self.inner_.predict(X)


@pytest.mark.parametrize("model", [Bare(), "svm", "tree"])
def test_a_model_without_probabilities_gets_a_calibrated_risk(model):
    X, y, _ = loans(3000, 1)
    scored = calibrate_risk(model, *loans(2000)[:2]).score(X)
    wrong = scored["prediction"] != y
    assert scored["risk"].mean() == pytest.approx(wrong.mean(), abs=0.025)
    assert roc_auc_score(wrong, scored["risk"]) > 0.72


def test_the_held_out_figures_are_those_of_the_verdicts(one_split):
    referral = calibrate_risk("logistic", *loans(4000)[:2])
    rows = referral.to_frame().query("held_out")
    found = referral.held_out
    wrong = rows["prediction"] != rows["target"]
    kept = ~rows["refer"]
    assert (found.cases, found.referred, found.outside) == (800, rows["refer"].sum(), rows["outside"].sum())
    assert (found.kept_error.value, found.referred_error) == pytest.approx((wrong[kept].mean(), wrong[~kept].mean()))
    assert found.kept_error.low < found.kept_error.value < found.kept_error.high
    assert found.auroc["risk"] == pytest.approx(roc_auc_score(wrong, rows["risk"]))
    assert found.by_class[1].wrong_and_kept == np.sum(wrong & kept & (rows["target"] == "yes"))
    pd.testing.assert_frame_equal(
        referral.score(loans(4000)[0].iloc[rows["row"]])[ADDED], rows.set_index("row")[ADDED], check_names=False
    )
    assert json.loads(json.dumps(referral.to_dict(), allow_nan=False))["policy"]["refer"] == 0.1
    *curves, at_random, at_policy = plot(referral).data
    assert [list(curve.y) for curve in curves] == [found.curves[name] for name in ("risk", "confidence", "ru")]
    assert set(at_random.y) == {found.error}
    assert (*at_policy.x, *at_policy.y) == (found.referred / found.cases, found.kept_error.value)


def plain(errors, groups=None):
    return Errors(np.array(errors, dtype=float), np.ones(len(errors)), groups)


def test_ties_share_their_errors_along_a_curve():
    curve = remaining_error(np.array([0, 0, 0, 0, 5, 5, 9, 10]), plain([0, 0, 0, 0, 1, 0, 1, 1]))
    assert curve[np.searchsorted(SHARES, [0, 0.259, 0.399, 0.499])].tolist() == [3 / 8, 1 / 6, 0.5 / 5, 0]


@pytest.mark.parametrize(("share", "referred"), [(0, 2), (0.01, 2), (0.02, 2), (0.1, 10), (0.999, 100), (1, 100)])
def test_a_budget_counts_the_cases_that_are_outside(share, referred):
    priority = np.r_[np.inf, np.inf, np.random.default_rng(0).random(98)]
    assert np.sum(np.isinf(priority) | (priority > budget_limit(priority, share))) == referred


def test_a_guarantees_bound_is_the_exact_binomial_one():
    rng = np.random.default_rng(0)
    risk = np.sort(rng.random(500)) / 3
    errors = (rng.random(500) < risk).astype(float)
    control = RiskControl.on(risk, risk, plain(errors), tail=None)
    for limit, bound in zip(control.limits, control.bounds, strict=True):
        kept = errors[risk <= limit]
        assert binom.cdf(kept.sum(), len(kept), bound) == pytest.approx(1 - CONFIDENCE)
    assert (control.limit_for(control.lowest * 0.99), control.limit_for(0.5)) == (None, np.inf)


@pytest.mark.parametrize(("size", "is_number"), [(1, False), (10, False), (1, True)])
def test_a_guarantee_holds_nine_times_in_ten_also_when_rows_err_together(size, is_number):
    rng = np.random.default_rng(0)
    held = []
    groups = np.repeat(np.arange(400), size)
    for _ in range(150):
        risk = rng.random(400) * 0.4
        errors = rng.exponential(risk) if is_number else rng.random(400) < risk
        risk = risk[groups]
        errors = errors[groups].astype(float)
        limit = RiskControl.on(
            risk, risk, plain(errors, groups if size > 1 else None), tail=6 if is_number else None
        ).limit_for(0.12)
        if limit is not None:
            held.append(limit / 2 <= 0.12)  # the true error among those kept
    assert len(held) > 120
    assert np.mean(held) >= 0.9


def test_too_few_cases_for_a_guarantee_send_all_to_review_and_name_the_lowest_possible():
    X, y, _ = loans(1000)
    strict = calibrate_risk("logistic", X, y, max_error=0.001)
    assert strict.score(X[:9])["refer"].all()
    assert not strict.to_dict()["policy"]["possible"]
    least = float(strict.notes[0].split()[-1].rstrip("%.")) / 100
    assert not calibrate_risk("logistic", X, y, max_error=least).score(X)["refer"].all()


def test_the_cases_that_most_need_a_warning_are_outside(diamonds):
    small = diamonds[diamonds["carat"] <= 1]
    referral = calibrate_risk("boosting", small.drop(columns="price"), small["price"], refer=0)
    usual = small[:1].assign(carat=0.5, cut="Ideal", depth=62, table=57, x=5.1, y=5.1, z=3.15)
    just_out = {name: small[name].max() + 0.01 for name in ("carat", "table")}
    faults = {
        "every value is missing": dict.fromkeys(small.columns),
        "x, y and z are missing": dict.fromkeys("xyz"),
        "no training case has cut “Rose”": {"cut": "Rose"},
        "cut “very-good” (but some have “Very Good”)": {"cut": "very-good"},
        "carat is -0.01, below the training minimum of": {"carat": -0.01},
        "carat is 3, above the training maximum of 1": {"carat": 3.0},
        "carat is 1.01, above the training maximum of 1": just_out,
        "depth is 1 × 10³⁰⁰, above": {"depth": 1e300},
        "table is “wide”, which is not a number": {"table": "wide"},
        "farther from its neighbours than 99%": {
            "carat": 0.95,
            "x": 4,
            "y": 6.5,
            "z": 2.5,
            "table": 65,
            "depth": 55,
        },
    }
    scored = referral.score(pd.concat([usual, *(usual.assign(**change) for change in faults.values())]))
    assert scored["outside"].tolist() == scored["refer"].tolist() == [False] + [True] * len(faults)
    assert [words for words, reason in zip(faults, scored["reason"][1:], strict=True) if words not in reason] == []
    assert scored["low"].notna().tolist() == [True] + [False] * len(faults)


def test_what_is_common_in_the_table_is_not_outside():
    X, y, _ = loans(1500)
    X = X.assign(age=X["age"].mask(X.index % 3 == 0), cabin=np.where(X.index % 10, "none", X.index.astype(str)))
    referral = calibrate_risk("logistic", X, y)
    new = pd.DataFrame({"debt": [0.1, np.nan], "age": [np.nan, 40], "region": "north", "cabin": "none"})
    assert referral.score(new)["outside"].tolist() == [False, True]
    assert "no training case has" not in referral.score(new[:1].assign(cabin="C7"))["reason"][0]


def test_a_wide_table_calls_few_of_its_own_rows_outside():
    X = np.random.default_rng(0).normal(size=(700, 150))
    assert calibrate_risk("logistic", X[:300], X[:300, 0] > 0).score(X[300:])["outside"].mean() < 0.08


def test_a_numbers_intervals_cover_and_widen_with_its_noise():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.uniform(1, 10, 6000), "other": rng.random(6000)})
    y = 3 * X["x"] + X["x"] * rng.normal(size=6000) / 4
    scored = calibrate_risk("linear", X[:3000], y[:3000]).score(X[3000:]).query("not outside")
    assert np.median(np.abs(scored["risk"] / (scored["x"] / 4 * np.sqrt(2 / np.pi)) - 1)) < 0.12
    covered = y[scored.index].between(scored["low"], scored["high"])
    assert covered.groupby(scored["x"] > 5.5).mean().tolist() == pytest.approx([0.9, 0.9], abs=0.04)


def test_with_groups_the_risk_is_that_for_a_new_subject(coin_toss):
    X = coin_toss.drop(columns="y")
    y = coin_toss["y"]
    assert calibrate_risk("knn", X, y, group="subject_id").held_out.mean_risk > 0.4
    assert calibrate_risk("knn", X.drop(columns="subject_id"), y).held_out.mean_risk < 0.1


def test_by_time_the_risk_is_that_of_the_later_rows():
    X, y, _ = loans(4000)
    y = y.mask((X.index >= 2400) & (np.random.default_rng(0).random(4000) < 0.5), "no")
    found = calibrate_risk("logistic", X, y, time=np.arange(4000)).held_out
    assert found.error > 0.3
    assert found.mean_risk == pytest.approx(found.error, abs=0.04)


def test_a_later_time_alone_does_not_make_a_case_outside():
    X, y, _ = loans(1000)
    assert calibrate_risk("logistic", X.assign(day=X.index), y, time="day").held_out.outside < 10


def test_a_budget_that_ties_leave_unused_says_so():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"ward": rng.choice(["a", "b"], 1000)})
    referral = calibrate_risk("logistic", X, (X["ward"] == "a") ^ (rng.random(1000) < 0.2))
    assert referral.held_out.referred == 0
    assert "The next possible share is" in referral.notes[0]


def test_a_gap_or_a_failure_in_one_row_changes_no_other_for_a_pipeline():
    X, y, _ = loans(400)
    X = X.assign(kids=X.index % 3, owner=X.index % 2 == 0, income=1.0 + X.index % 9)
    columns = make_column_transformer(
        (
            make_pipeline(FunctionTransformer(lambda part: part.astype(str)), OneHotEncoder(handle_unknown="ignore")),
            ["kids", "owner"],
        ),
        (SimpleImputer(), ["debt"]),
        (PowerTransformer("box-cox"), ["income"]),
    )
    model = make_pipeline(columns, LogisticRegression()).fit(X, y)
    referral = calibrate_risk(FrozenEstimator(model), X, y)
    new = X[:200].astype(object)
    clean = referral.score(new)[ADDED]
    new.loc[0, "kids"] = None
    new.loc[1, "owner"] = "maybe"
    new.loc[2:9, "debt"] = None
    new.loc[[2, *range(140, 200)], "income"] = 0
    scored = referral.score(new)
    pd.testing.assert_frame_equal(scored[ADDED][10:140], clean[10:140])
    assert scored["prediction"].isna().equals(new["income"] == 0)
    assert "strictly positive" in scored["reason"][150]


def test_a_fitted_pipeline_answers_as_it_is_and_a_row_that_it_fails_on_spoils_no_other():
    (X, y, _) = loans(600)
    (test, truth, _) = loans(600, 1)
    (other, known, _) = loans(80, 2)
    X, test, other = (one.assign(weight=np.arange(len(one)) % 7) for one in (X, test, other))
    columns = make_column_transformer((OneHotEncoder(), ["region"]), remainder="passthrough")
    model = make_pipeline(columns, LogisticRegression(max_iter=500)).fit(other, known)
    new = test[:300].assign(
        region=test["region"].mask(test.index % 50 == 3, "east"), age=test["age"].mask(test.index == 9)
    )
    fails = (new["region"] == "east") | new["age"].isna()
    for referral in (
        calibrate_risk(model, X, y, test=(test, truth), sample_weight="weight"),
        calibrate_risk(FrozenEstimator(model), X, y),
    ):
        scored = referral.score(new)
        assert not referral.refitted
        assert scored["prediction"][~fails].tolist() == model.predict(new[~fails]).tolist()
        assert scored["prediction"].isna().equals(fails) and scored["refer"][fails].all()
        assert "cannot predict with such a value in region" in scored["reason"][53]
        with pytest.raises(InputError, match="lacks 1 column of the table: 'weight'"):
            referral.score(new.drop(columns="weight"))
    assert "a copy is refitted" in calibrate_risk(model, X, y).notes[0]


def test_a_column_of_predictions_is_read_in_new_rows_cell_by_cell():
    X, y, chance = loans(2000)
    referral = calibrate_risk(None, X.assign(vendor=chance), y, predictions="vendor", cutoff=0.3)
    scored = referral.score(X[:5].assign(vendor=["1", "0", "0,35", "", "7"]))
    assert scored["prediction"].fillna("").tolist() == ["yes", "no", "yes", "", ""]
    assert scored["refer"].tolist() == [False, False, True, True, True]
    assert "far too optimistic" in referral.notes[-1]
    for gaps, passes in ((5, True), (50, False)):
        new = X[:200].assign(vendor=chance.mask(X.index < gaps))
        assert referral.check(new, y[:200], min={"accuracy": 0.5}).passed == passes


def test_pieces_change_nothing_and_the_callers_index_and_columns_stay(referral, monkeypatch):
    X = loans(50, 3)[0].assign(risk="mine").set_axis(range(149, 99, -1))
    whole = referral.score(X)
    monkeypatch.setattr(grid, "_ROWS_AT_ONCE", 7)
    pd.testing.assert_frame_equal(referral.score(X), whole)
    pd.testing.assert_frame_equal(whole[X.columns], X)
    assert "risk.1" in whole


def test_drift_names_what_moved_and_foretells_the_error(referral):
    same = referral.check(loans(2000, 1)[0])
    assert (same.drift.moved, same.drift.differs, same.metrics) == ([], False, {})
    X, y, _ = loans(4000, 1, shift=1.0)
    moved = referral.check(X)
    [move] = moved.drift.moved
    assert (move.column, moved.drift.leans_on) == ("debt", ["debt"])
    assert move.size == pytest.approx(0.383, abs=0.04)  # 2Φ(½) − 1
    assert moved.drift.auc == pytest.approx(0.76, abs=0.04)  # Φ(1 / √2)
    scored = referral.score(X).query("not outside")
    assert moved.expected_error == pytest.approx(np.mean(scored["prediction"] != y[scored.index]), abs=0.02)
    [move] = referral.check(loans(900, 2)[0].replace({"region": {"west": "east"}})).drift.moved
    assert (move.column, move.what, move.old) == ("region", "a new or rare category", 0)


def test_a_column_of_many_rare_categories_is_no_drift_and_training_rows_are_named():
    X, y, _ = loans(1400)
    X = X.assign(cabin=np.where(X.index % 3, "none", X.index.astype(str)))
    referral = calibrate_risk("logistic", X[:1000], y[:1000])
    found = referral.check(X[1000:], y[1000:].str.upper())
    assert (found.drift.differs, found.drift.moved, found.own_notes, found.labelled) == (False, [], [], 400)
    assert referral.check(X[:1000]).own_notes[0].startswith("1,000 of these 1,000 rows equal a training row")
    assert referral.check(X[1000:], y[1000:] == "yes").metrics == {}


def test_new_subjects_are_no_drift(coin_toss):
    is_old = coin_toss["subject_id"] <= 100
    referral = calibrate_risk("lda", read_table(coin_toss[is_old], "y", group="subject_id"))
    new = coin_toss[~is_old].sort_values("subject_id")
    for found in (referral.check(new), referral.check(new.drop(columns="subject_id"))):
        assert (found.drift.moved, found.drift.differs) == ([], False)
    assert "subjects are not known" in found.notes[-1]
    referral = calibrate_risk("lda", coin_toss[is_old].drop(columns="y"), coin_toss["y"][is_old], group="subject_id")
    assert not referral.check(coin_toss[~is_old]).drift.differs


def test_a_check_scores_as_scikit_learn_does_and_names_the_bounds_that_fail(referral):
    X, y, _ = loans(700, 1)
    scored = referral.score(X)
    found = referral.check(X, y, min={"recall": 0.99, "accuracy": 0.5}, max={"outside": 0.1, "referred": 0.01})
    assert found.metrics["recall"].value == pytest.approx(recall_score(y, scored["prediction"], pos_label="yes"))
    assert found.metrics["balanced_accuracy"].value == pytest.approx(balanced_accuracy_score(y, scored["prediction"]))
    assert found.metrics["kept_error"].value == pytest.approx((scored["prediction"] != y)[~scored["refer"]].mean())
    assert ([one.metric for one in found.bounds if not one.passed], found.passed) == (["recall", "referred"], False)
    assert referral.check(X.assign(default=y)).metrics == found.metrics
    odd = referral.check(X, y.mask(y.index < 70, "maybe").mask(y.index >= 600))
    assert (odd.labelled, odd.metrics["accuracy"].value) == (600, np.sum((scored["prediction"] == y)[70:600]) / 600)
    assert "counts as an error: 'maybe'" in odd.notes[-1]
    assert odd.metrics["roc_auc"] == referral.check(X[70:600], y[70:600]).metrics["roc_auc"]
    assert not referral.check(X, y.replace("yes", "no"), min={"recall": 0}).passed  # it cannot be measured


def test_the_predictions_are_those_that_evaluate_judges():
    X, y, _ = loans(500)
    judged = evaluate("forest", X, y, cutoff=0.2, random_state=3).to_frame()
    found = calibrate_risk("forest", X, y, cutoff=0.2, random_state=3).to_frame()
    assert found["prediction"].tolist() == judged.filter(like="prediction").iloc[:, 0].tolist()


@pytest.mark.parametrize("count", [5, 8, 20])
@pytest.mark.parametrize("is_number", [False, True])
def test_a_tiny_table_still_gives_verdicts_and_says_that_they_are_rough(count, is_number):
    X = pd.DataFrame({"x": np.arange(count) / 2})
    y = X["x"] * 1.1 if is_number else np.arange(count) % 2
    for policy in ({}, {"max_error": 0.1}):
        referral = calibrate_risk("tree", X, y, **policy)
        assert referral.check(X, y).rows == referral.score(X)["risk"].count() == count
        assert any("a rough guide" in note for note in referral.notes)
        json.dumps(referral.to_dict(), allow_nan=False)


def test_bad_arguments_are_refused(referral):
    X, y, _ = loans(60)
    for cause, call in {
        "only one of them": lambda: calibrate_risk("lda", X, y, refer=0.1, max_error=0.1),
        "from 0 to 1, not 10": lambda: calibrate_risk("lda", X, y, refer=10),
        "from 0 to 1, not 3": lambda: calibrate_risk("lda", X, y, max_error=3),
        "Give one model": lambda: calibrate_risk(["lda", "svm"], X, y),
        "Give the targets": lambda: calibrate_risk("lda", X),
        "Leave out y": lambda: calibrate_risk("lda", read_table(X.assign(y=y)), y),
        "Did you mean 'accuracy'": lambda: referral.check(X, y, min={"acuracy": 0.5}),
        "accuracy cannot be measured: The new table has no targets": lambda: referral.check(X, min={"accuracy": 0.5}),
        "from 0 to 1, not 5": lambda: referral.check(X, max={"outside": 5}),
    }.items():
        with pytest.raises(InputError, match=cause):
            call()


@pytest.mark.parametrize(
    ("risk", "interval", "words"),
    [
        (0.001, None, "below 1%"),
        (0.001, (0.0001, 0.02), "below 1% (95% CI up to 2%)"),
        (0.012, None, "1%"),
        (0.083, (0.05, 0.12), "8% (95% CI 5–12)"),
        (0.999, None, "above 99%"),
    ],
)
def test_a_chance_of_error_in_words(risk, interval, words):
    assert risk_words(risk, is_number=False, interval=interval).endswith(f" is {words}.")


def test_an_expected_error_has_two_digits():
    assert risk_words(1234.5, is_number=True).endswith(" 1200.")


@pytest.mark.parametrize(
    ("value", "bound", "written"), [(123456.7, 100_000.0, ["123,457", "100,000"]), (0.05001, 0.05, ["0.05001", "0.05"])]
)
def test_a_broken_bound_is_written_in_plain_digits_that_differ_from_it(value, bound, written):
    words = str(Bound("kept_error", "max", bound, value)).split()
    assert [words[2].removesuffix(","), words[-1]] == written
