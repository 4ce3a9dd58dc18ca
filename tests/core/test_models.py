import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC

from surelens.core.errors import InputError
from surelens.core.models.catalog import named_models
from surelens.core.models.describe import resolve_model
from surelens.core.models.learner import Learner
from surelens.core.models.metrics import Metric, plain_metric
from surelens.core.models.svm import svc_decisions, svc_predict, write_out_gamma
from surelens.core.splits.structured import splitter_of
from surelens.core.tables.cases import Cases
from surelens.core.tables.encoder import Encoder
from surelens.core.tables.schema import Schema


def test_the_encoding_is_learned_from_the_training_rows_alone():
    training = pd.DataFrame({"n": [10, 20, np.nan, 50], "c": ["a", "b", None, "a"], "flat": 3.0})
    query = pd.DataFrame({"flat": [3, 4, 3], "c": [None, "new", "b"], "n": [90, np.nan, 10]})
    schema = Schema.infer(training)
    encoded = Encoder(schema, schema.to_values(training)).transform(schema.to_values(query))
    #                  n    flat  missing a  b
    assert encoded.tolist() == [[2.0, 0, 1, 0, 0], [0.25, 1, 0, 0, 0], [0.0, 0, 0, 0, 1]]


def test_a_missing_feature_is_named():
    with pytest.raises(InputError, match="lack 1 feature: 'b'"):
        Schema.infer(pd.DataFrame({"a": [1], "b": [2]})).to_values(pd.DataFrame({"a": [1]}))


def test_the_default_split_is_60_20_20_in_every_class(iris):
    cases = Cases.from_xy(iris.X, iris.y)
    split = splitter_of(cases).split(cases.labelled, 1)
    parts = [split.pool, split.stop, split.held_out]
    assert [np.bincount(cases.y[part]).tolist() for part in parts] == [[30] * 3, [10] * 3, [10] * 3]
    assert sorted(np.concatenate(parts)) == list(range(150))


@given(st.lists(st.integers(1, 40), min_size=2, max_size=5), st.integers(0, 1000))
def test_every_prefix_of_a_stratified_order_is_in_proportion(sizes, seed):
    y = np.repeat(np.arange(len(sizes)), sizes)
    cases = Cases.from_xy(np.zeros((len(y), 1)), y, "classification")
    order = y[splitter_of(cases).order(cases.labelled, np.random.default_rng(seed))]
    assert len(set(order[: len(sizes)])) == len(sizes)
    for code, size in enumerate(sizes):
        fair = np.arange(1, len(y) + 1) * size / len(y)
        assert np.abs(np.cumsum(order == code) - fair).max() <= len(sizes)


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_every_named_model_learns(penguins, task):
    target = "species" if task == "classification" else "body_mass_g"
    cases = Cases.from_xy(penguins.frame.drop(columns=target), penguins.frame[target], task)
    split = splitter_of(cases).split(cases.labelled, 0)
    for name in named_models(task):
        learner = Learner(resolve_model(name, task, 0), cases, split.pool)
        predicted = learner.fit(split.pool).predict(split.unseen)
        assert plain_metric(cases)(cases.y[split.unseen], predicted) > (0.9 if cases.classes else 0.65), name


def test_a_pipeline_gets_the_raw_columns_and_labels(penguins):
    columns = make_column_transformer((OneHotEncoder(), ["island"]))
    model = make_pipeline(columns, LogisticRegression(class_weight={"Chinstrap": 5}))
    cases = Cases.from_xy(penguins.X, penguins.y)
    codes = (
        Learner(resolve_model(model, cases.task, 0), cases, cases.labelled).fit(cases.labelled).predict(cases.labelled)
    )
    assert np.array(cases.classes)[codes].tolist() == model.fit(penguins.X, penguins.y).predict(penguins.X).tolist()


@pytest.mark.parametrize(
    ("model", "cause"), [("svn", "Did you mean 'svm'"), ("lda", "predicts classes"), (LogisticRegression, "must be")]
)
def test_an_unfit_model_is_explained(model, cause):
    with pytest.raises(InputError, match=cause):
        resolve_model(model, "regression", 0)


@given(st.integers(0, 1000), st.integers(2, 5))
def test_scores_agree_with_scikit_learn(seed, classes):
    rng = np.random.default_rng(seed)
    truth = rng.permutation(np.arange(41) % classes)
    predicted = rng.integers(classes, size=41)
    cases = Cases.from_xy(np.zeros((41, 1)), truth, "classification")
    expected = metrics.f1_score(truth, predicted, average="binary" if classes == 2 else "macro")
    assert Metric.for_cases("f1", cases)(truth, predicted) == pytest.approx(expected)
    assert Metric("r2", "")(truth, predicted) == pytest.approx(metrics.r2_score(truth, predicted))
    recalls = metrics.recall_score(truth, predicted, average=None)
    assert Metric.for_cases("balanced_accuracy", cases)(truth, predicted) == pytest.approx(recalls.mean())
    assert Metric.for_cases("recall:1", cases)(truth, predicted) == pytest.approx(recalls[1])
    precision = metrics.precision_score(truth, predicted, average=None, zero_division=0)[1]
    assert Metric.for_cases("precision:1", cases)(truth, predicted) == pytest.approx(precision)


@given(st.integers(0, 1000), st.integers(2, 5), st.sampled_from([{}, {"kernel": "linear"}, {"gamma": "auto", "C": 9}]))
def test_the_quick_svm_prediction_is_scikit_learns(seed, classes, options):
    rng = np.random.default_rng(seed)
    X, queries = rng.integers(4, size=(2, 30, 3)) / 3
    svc = SVC(**options).fit(X, rng.permutation(np.arange(30) % classes))
    write_out_gamma(svc, X)
    assert svc_predict(svc, queries).tolist() == svc.predict(queries).tolist()
    assert svc_decisions(svc, queries) == pytest.approx(svc.decision_function(queries), abs=1e-9)


def test_class_scores_stay_aligned_when_the_training_rows_lack_a_class(iris):
    cases = Cases.from_xy(iris.X, iris.y)
    for model in ("svm", "knn", LogisticRegression()):
        fitted = Learner(resolve_model(model, cases.task, 0), cases, cases.labelled).fit(np.arange(50, 150))
        scores = fitted.class_scores(cases.labelled)
        assert not scores[:, 0].any()
        assert scores.argmax(axis=1).tolist() == fitted.predict(cases.values).tolist()


@pytest.mark.parametrize("shares", [[0.01, 0.03, 0.43, 0.4, 0.12, 0.01], [0.7, 0.1, 0.1, 0.1]])
def test_a_regression_target_with_ties_has_the_same_mean_in_every_part(shares):
    y = np.random.default_rng(0).choice(len(shares), 5_000, p=shares)
    cases = Cases.from_xy(y[:, None], y, "regression")
    split = splitter_of(cases).split(cases.labelled, 0)
    assert [y[part].mean() for part in (split.pool, split.stop, split.held_out)] == pytest.approx(
        [y.mean()] * 3, abs=0.04
    )


def test_folds_share_out_the_rows(iris):
    cases = Cases.from_xy(iris.X, iris.y)
    rows = np.arange(20, 123)
    folds = splitter_of(cases).folds(rows, 4, np.random.default_rng(0))
    assert [len(fold) for fold in folds] == [26, 26, 26, 25]
    assert sorted(np.concatenate(folds)) == rows.tolist()
    assert len(set(np.concatenate(splitter_of(cases).folds(rows, 4, np.random.default_rng(0), limit=10)))) == 10
