"""Contributions against brute force, closed forms and shap."""

import tracemalloc
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from surelens.core import Analysis
from surelens.core.errors import InputError
from surelens.core.explanation.contributions import Explainer
from surelens.core.models.describe import model_for
from surelens.core.models.learner import Learner
from surelens.core.tables.cases import Cases

TRAINING = np.arange(300)
OTHERS = np.arange(300, 305)


def table(numbers, rows=400):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(rows, numbers))).add_prefix("x")
    X = X.assign(colour=rng.choice(["red", "green", "blue"], rows))
    return X, X["x0"] * X["x1"] * X["x2"] + X["x0"] + (X["colour"] == "red")


def explained(model, X, y, training=TRAINING):
    cases = Cases.from_xy(X, y)
    learner = Learner(model_for(model, cases, 0), cases, training)
    fitted = learner.fit(training)
    return Explainer(learner, fitted.estimator, training), fitted, cases


def explainer_of(analysis):
    referral = analysis.reliability()
    return Explainer.of(referral.assessor, 0), referral


def test_few_columns_are_exact():
    X, y = table(3)
    explainer, fitted, cases = explained("svm", X, y)
    found = explainer.of_rows(OTHERS[:1])
    expected = np.zeros(4)
    for order in permutations(range(4)):
        hybrids = cases.values[explainer.background]
        for column in order:
            before = fitted.predict(hybrids)
            hybrids[:, column] = cases.values[OTHERS[0], column]
            expected[column] += explainer.weights @ (fitted.predict(hybrids) - before) / 24
    assert (found.is_exact, found.scale, found.columns) == (True, "number", tuple(X.columns))
    np.testing.assert_allclose(found.values[0], expected, atol=1e-12)


def test_sampled_values_agree_with_shaps_exact_ones():
    shap = pytest.importorskip("shap")
    X, y = table(8)
    explainer, fitted, cases = explained("logistic", X, y > 0.5)
    found = explainer.of_rows(OTHERS)
    background = cases.values[np.repeat(explainer.background, np.rint(100 * explainer.weights).astype(int))]
    peer = shap.KernelExplainer(lambda values: fitted.ranks(values)[:, 1], background)
    expected = peer.shap_values(cases.values[OTHERS], nsamples=2**9, l1_reg=False, silent=True)
    assert not found.is_exact
    np.testing.assert_allclose(found.values, expected, atol=0.004)
    np.testing.assert_allclose(found.base, peer.expected_value)


@pytest.mark.parametrize("numbers", [3, 30])
def test_a_linear_regression_matches_the_closed_form(numbers):
    X, y = table(numbers)
    X = X.drop(columns="colour")
    explainer, _, _ = explained("linear", X, y)
    slopes = LinearRegression().fit(X.iloc[TRAINING], y[TRAINING]).coef_
    usual = explainer.weights @ X.to_numpy()[explainer.background]
    np.testing.assert_allclose(explainer.of_rows(OTHERS).values, slopes * (X.to_numpy()[OTHERS] - usual), atol=1e-10)


@pytest.mark.parametrize("numbers", [3, 12])
@pytest.mark.parametrize("model", ["logistic", "boosting", "svm"])
def test_they_add_up_whatever_else_is_asked(model, numbers):
    X, y = table(numbers)
    X.loc[[5, 301], "x1"] = np.nan
    explainer, fitted, _ = explained(model, X, np.where(y > 0.5, "yes", "no"))
    found = explainer.of_rows(OTHERS)
    np.testing.assert_allclose(found.base + found.values.sum(axis=1), fitted.ranks(OTHERS)[:, 1], atol=1e-12)
    np.testing.assert_array_equal(explainer.of_rows(OTHERS[[3, 1]]).values, found.values[[3, 1]])
    assert found.scale == ("decision score" if model == "svm" else "probability")
    assert bool(found.notes) == (model == "svm")


def test_many_classes_explain_the_predicted_one():
    X, y = table(9)
    explainer, fitted, _ = explained("logistic", X, pd.qcut(y, 3, labels=list("abc")))
    found = explainer.of_rows(OTHERS)
    np.testing.assert_array_equal(found.explained, fitted.predict(OTHERS))
    np.testing.assert_allclose(found.base + found.values.sum(axis=1), fitted.ranks(OTHERS).max(axis=1))


class Decides(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return self.classes_[(np.asarray(X)[:, 0] > 0.5).astype(int)]


def test_a_model_without_scores_explains_its_decision():
    X, y = table(9)
    explainer, fitted, _ = explained(Decides(), X, y > 0.5)
    found = explainer.of_rows(OTHERS)
    assert found.scale == "decision"
    np.testing.assert_allclose(found.values[:, 0], fitted.predict(OTHERS) - found.base)
    assert not found.values[:, 1:].any()


def test_the_background_follows_the_weights_and_holds_no_group_of_the_test_rows():
    X, y = table(3, 12_000)
    frame = X.assign(y=y, w=np.where(X["x0"] > 0, 9.0, 1.0), patient=np.arange(12_000) // 2)
    analysis = Analysis(frame, "y", model="linear", sample_weight="w", group="patient")
    explainer, _ = explainer_of(analysis)
    training = frame.iloc[analysis.split.pool]
    background = frame.iloc[explainer.background]
    assert set(background["patient"]) <= set(training["patient"])
    columns = ["x0", "x1", "x2"]
    expected = np.average(training[columns], axis=0, weights=training["w"])
    np.testing.assert_allclose(explainer.weights @ background[columns], expected, atol=0.04)


def as_text(frame):
    return frame.astype(str)


@pytest.mark.parametrize("numbers", [3, 9])
def test_a_pipeline_sees_the_cases_own_cells_and_an_ignored_column_gets_zero(numbers):
    X, y = table(numbers)
    X["rooms"] = np.arange(400) % 4
    X.loc[::50, "colour"] = None
    y = (y + X["rooms"] > 2).astype(int)
    one_hot = OneHotEncoder(handle_unknown="ignore")
    steps = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="most_frequent"), one_hot), ["colour"]),
        (make_pipeline(FunctionTransformer(as_text), one_hot), ["rooms"]),
        ("passthrough", [name for name in X if name.startswith("x") and name != "x1"]),
    )
    model = make_pipeline(steps, LogisticRegression()).fit(X, y)
    explainer, referral = explainer_of(Analysis(X.assign(y=y), "y", model=model, as_fitted=True))
    new = X[1:5].assign(colour=["pink", "red", "red", "red"], rooms=[1, None, 2, 3], x0=[0, 1, np.nan, 1])
    found = explainer.of_new(next(referral.source(new).pieces()))
    answered = [0, 1, 3]
    totals = found.base + found.values.sum(axis=1)
    np.testing.assert_allclose(totals, referral.score(new)["probability"])
    assert [bool(why) for why in found.failures] == [False, False, True, False]
    if "x1" in found.columns:
        assert not found.values[answered, found.columns.index("x1")].any()
    # Were a gap to turn every hybrid's 2 into 2.0, the loss of all rooms would be charged to the first column moved.
    same = found.columns.index("x2")
    model[-1].coef_[0, list(model[0].transformers_[2][2]).index("x2") - numbers + 1] = 0
    explainer, referral = explainer_of(Analysis(X.assign(y=y), "y", model=model, as_fitted=True))
    assert not explainer.of_new(next(referral.source(new).pieces())).values[answered, same].any()


def test_a_booster_and_an_onnx_file_are_asked_themselves(tmp_path):
    lightgbm = pytest.importorskip("lightgbm")
    skl2onnx = pytest.importorskip("skl2onnx")
    X, y = table(9)
    y = (y > 0.5).astype(int)
    typed = X.astype({"colour": "category"})
    booster = lightgbm.train({"objective": "binary", "verbose": -1}, lightgbm.Dataset(typed, y), 10)
    numbers = X.drop(columns="colour")
    linear = LogisticRegression().fit(numbers.to_numpy(), y)
    path = tmp_path / "model.onnx"
    path.write_bytes(skl2onnx.to_onnx(linear, numbers.to_numpy("float32")[:1]).SerializeToString())
    for model, frame, expected in (
        (booster, X, booster.predict(typed)),
        (path, numbers, linear.predict_proba(numbers.to_numpy())[:, 1]),
    ):
        found = explainer_of(Analysis(frame.assign(y=y), "y", model=model, as_fitted=True))[0].of_rows(OTHERS)
        np.testing.assert_allclose(found.base + found.values.sum(axis=1), expected[OTHERS], atol=1e-6)


def test_a_column_of_predictions_is_refused_in_one_line():
    X, y = table(3)
    with pytest.raises(InputError, match=r"^The column “guess” holds only predictions.*itself\.$"):
        explainer_of(Analysis(X.assign(y=y, guess=y + X["x1"]), "y", predictions="guess"))


class FirstColumn(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.is_fitted_ = True
        return self

    def predict(self, X):
        return np.asarray(X)[:, 0].copy()


def test_a_wide_table_stays_within_bounds_and_says_so():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3000)))
    explainer, _, _ = explained(FirstColumn(), X, X[0], np.arange(50))
    tracemalloc.start()
    found = explainer.of_rows(np.array([55]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
    assert found.values[0, 0] == pytest.approx(found.output[0] - found.base[0])
    assert not found.values[0, 1:].any()
    assert "3,000 columns the contributions are rough" in found.notes[0]
