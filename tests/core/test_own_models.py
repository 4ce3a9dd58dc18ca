"""A user's model gets the inputs that it was written for."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from surelens.core import HyperblockClassifier, RUScorer, ddr_curve, evaluate, measure_sureness, read_table
from surelens.core.errors import InputError
from surelens.core.tables.schema import Schema

QUICK = {"levels": [0, 0.5, 0.95, 1], "draws": 1, "random_state": 0}


def wards(seed=0, rows=400):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "code": rng.choice([10, 20, 30, 40, 50, 60], rows),
            "income": rng.lognormal(1, 1.5, rows),
            "visits": rng.poisson(30, rows),
            "town": rng.choice(["east", "west"], rows),
        }
    )
    return X, pd.Series(np.where(X["code"].isin([10, 30, 60]), "ill", "well"))


def accuracy(result):
    return result.models[0].metrics["accuracy"].value


@pytest.mark.parametrize("codes", [["code", "town"], [0, 3]], ids=["by name", "by position"])
def test_noise_keeps_levels_signs_and_types(codes):
    def check(X):
        assert (X["code"].dtype, X["visits"].dtype) == (np.int64, np.int64)
        assert (X["income"] > 0).all()
        return X

    logged = make_pipeline(FunctionTransformer(np.log), StandardScaler())
    columns = make_column_transformer((OneHotEncoder(), codes), (logged, ["income"]))
    model = make_pipeline(columns, LogisticRegression())
    result = ddr_curve(model, *wards(), metric="accuracy", **QUICK)
    pure_noise, *_, nearly_clean, clean = result.curves[0].test
    assert (pure_noise, nearly_clean, clean) == pytest.approx([0.5, 0.95, 1], abs=0.12)
    assert "noisy values stay valid" in result.notes[0]
    # Behind a step of the user's own, a code is not known for one, but still stays among its levels.
    ddr_curve(make_pipeline(FunctionTransformer(check), columns, LogisticRegression()), *wards(), **QUICK)


def test_gaps_reach_the_model_and_fade_with_the_signal():
    (X, y) = wards()
    (test_X, test_y) = wards(1)
    X, test_X = (one[["income"]].mask(labels == "ill") for one, labels in ((X, y), (test_X, test_y)))
    model = make_pipeline(HistGradientBoostingClassifier(max_iter=10))
    [curve] = ddr_curve(model, X, y, test=(test_X, test_y), metric="accuracy", **QUICK).curves
    assert curve.test[-1] == clone(model).fit(X, y).score(test_X, test_y) == 1
    assert curve.test[0] < 0.6


def test_a_bare_estimator_says_that_it_is_rescaled_and_can_have_raw_columns():
    X = wards()[0][["visits", "code"]] * 100
    y = X["visits"] / 1000 + np.random.default_rng(0).normal(size=400) / 10

    def r2(model, **options):
        return evaluate(model, X, y, **options).models[0].metrics["r2"].value

    assert r2(Lasso()) < 0.05 and "ask for raw columns" in " ".join(evaluate(Lasso(), X, y).notes)
    assert r2(Lasso(), raw=True) == r2(Lasso().fit(X[:50], y[:50])) > 0.9
    assert ddr_curve(Lasso(), X, y, raw=True, **QUICK).curves[0].test[-1] > 0.9
    assert measure_sureness(Lasso(), X, y, raw=True, splits=1, random_state=0).mean_held_out_score > 0.9


def test_a_fitted_model_gets_its_own_columns_in_its_own_form():
    X, y = wards()
    by_name = LogisticRegression().fit(X[["visits", "code"]], y)
    assert accuracy(evaluate(FrozenEstimator(by_name), X, y)) == by_name.score(X[["visits", "code"]], y)
    numbers = X.drop(columns="town")
    on_arrays = make_pipeline(FunctionTransformer(lambda X: X[:, :1] % 30), LogisticRegression()).fit(
        numbers.to_numpy(), y
    )
    assert accuracy(evaluate(FrozenEstimator(on_arrays), numbers, y)) == on_arrays.score(numbers.to_numpy(), y)
    with pytest.raises(InputError, match="fitted on 1 column that the table lacks: 'visits'"):
        evaluate(FrozenEstimator(by_name), X.drop(columns="visits"), y)
    on_dummies = LogisticRegression().fit(pd.get_dummies(X), y)
    assert "A copy is refitted on this table's features" in " ".join(evaluate(on_dummies, X, y).notes)


def test_a_frozen_model_meets_noise_in_use_as_it_is_and_says_when_it_is_copied():
    (X, y) = wards()
    test = wards(1)
    columns = make_column_transformer((OneHotEncoder(), ["code"]))
    contrary = make_pipeline(columns, LogisticRegression()).fit(X, y.map({"ill": "well", "well": "ill"}))
    for model, options in ((FrozenEstimator(contrary), {}), (contrary, {"test": test})):
        as_it_is, copied = (ddr_curve(model, X, y, when=when, **QUICK, **options) for when in ("in-use", "always"))
        assert (as_it_is.curves[0].test[-1], as_it_is.curves[0].title[-11:]) == (0, "(as fitted)")
        assert (copied.curves[0].test[-1], copied.curves[0].title[-10:]) == (1, "(refitted)")
    runs = measure_sureness(FrozenEstimator(contrary), X, y, splits=2, step=20, random_state=0)
    assert runs.mean_held_out_score == 1 and "refitted copies" in runs.notes[0]


def test_a_level_that_a_subset_or_a_pool_lacks_is_a_miss_and_no_abort():
    X, y = wards(rows=200)
    X.loc[:2, "town"] = "far"
    model = make_pipeline(make_column_transformer((OneHotEncoder(), ["code", "town"])), LogisticRegression())
    result = measure_sureness(model, X, y, splits=20, step=10, random_state=0)
    assert result.convergence_rate == 1 and None in [run.held_out_score for run in result.runs]
    assert f"Left out {20 - len(result.runs)} run" in result.notes[0] and "unknown categories" in result.notes[0]


def test_an_error_is_one_line_with_the_rest_beside_it():
    def fail(X):
        raise ValueError(f"Found odd values {list(range(900))} in column 0\nsecond line")

    for method in (evaluate, ddr_curve, measure_sureness):
        with pytest.raises(InputError, match=r"Found odd values .* in column 0$") as raised:
            method(make_pipeline(FunctionTransformer(fail), LogisticRegression()), *wards())
        assert len(str(raised.value)) < 300 and raised.value.details.endswith("second line")


BOOSTERS = {
    "xgboost": lambda: XGBClassifier(n_estimators=10, n_jobs=1, enable_categorical=True),
    "lightgbm": lambda: make_pipeline(LGBMClassifier(n_estimators=15, n_jobs=1, min_child_samples=3)),
    "bare lightgbm": lambda: LGBMClassifier(n_estimators=15, n_jobs=1, min_child_samples=3),
    "catboost": lambda: CatBoostClassifier(
        15, cat_features=["code", "town"], thread_count=1, allow_writing_files=False
    ),
}


@pytest.mark.parametrize("name", BOOSTERS)
def test_the_boosting_libraries(name, capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (X, y), (test_X, test_y) = (
        (X.astype({"town": "category"}), y.mask(X["code"] == 20, "odd")) for X, y in map(wards, (0, 1))
    )
    assert accuracy(evaluate(BOOSTERS[name](), X, y)) > 0.9
    assert ddr_curve(BOOSTERS[name](), X, y, **QUICK).curves[0].test[-1] > 0.9
    assert (
        measure_sureness(BOOSTERS[name](), X, y, splits=1, step=80, threshold=0.9, random_state=0).convergence_rate == 1
    )
    assert (capfd.readouterr().out, list(tmp_path.iterdir())) == ("", [])
    # XGBoost itself takes only codes.
    truth, test_truth = (one.astype("category").cat.codes if name == "xgboost" else one for one in (y, test_y))
    fitted = BOOSTERS[name]().fit(X[:60], truth[:60])
    expected = np.mean(np.ravel(fitted.predict(test_X)) == test_truth)
    assert accuracy(evaluate(fitted, X, y, test=(test_X, test_y))) == expected
    options = {"test": (test_X, test_y), "when": "in-use", "metric": "accuracy"}
    assert ddr_curve(fitted, X, y, **options, **QUICK).curves[0].test[-1] == expected


def test_polars_frames_keep_their_names_and_reach_a_pipeline_as_they_are():
    X, y = wards()
    frame = pl.from_pandas(X)
    labels = pl.Series("y", y.tolist())
    assert evaluate("tree", frame, labels).to_dict() == evaluate("tree", X, y).to_dict()
    assert (
        ddr_curve("lda", frame, labels, features=["code"], **QUICK).to_dict()
        == ddr_curve("lda", X, y, features=["code"], **QUICK).to_dict()
    )
    assert measure_sureness("tree", frame.lazy(), labels, splits=1, random_state=0).convergence_rate == 1
    assert (
        RUScorer()
        .fit(frame, labels)
        .score_cases(frame[::-1, ::-1])
        .equals(RUScorer().fit(X, y).score_cases(X[::-1]).reset_index(drop=True))
    )
    assert "code" in HyperblockClassifier().fit(frame, labels).blocks_[0].bounds
    assert read_table(frame.with_columns(labels), "y").features == list(X)
    in_polars = make_pipeline(
        FunctionTransformer(lambda X: X.select(pl.col("code").is_in([10, 30, 60]))), LogisticRegression()
    )
    assert accuracy(evaluate(in_polars, frame, labels)) == 1
    assert ddr_curve(in_polars, frame, labels, **QUICK).curves[0].test[-1] == 1


def test_durations_and_decimals_are_numbers_and_a_duration_stays_one_under_noise():
    X, _ = wards()
    X = pd.DataFrame(
        {"stay": pd.to_timedelta(X["visits"], "h"), "paid": [Decimal(f"{value:.2f}") for value in X["income"]]}
    )
    y = X["stay"].dt.total_seconds() + X["paid"].astype(float)
    assert Schema.infer(X).is_numeric.all()
    assert read_table(X.assign(y=y), "y").X.to_numpy() == pytest.approx(Schema.infer(X).to_values(X))
    model = make_pipeline(FunctionTransformer(lambda X: X["stay"].dt.total_seconds().to_frame()), LinearRegression())
    assert ddr_curve(model, X, y, **QUICK).curves[0].test[-1] == pytest.approx(1, abs=1e-3)


def test_weights_reach_the_fit_and_are_no_feature():
    (X, y) = wards()
    (test_X, test_y) = wards(1)
    X, test_X = (one.assign(w=np.where(labels == "ill", 9.0, 1)) for one, labels in ((X, y), (test_X, test_y)))
    model = make_pipeline(make_column_transformer((StandardScaler(), ["income"])), LogisticRegression())
    result = evaluate(model, X, y, test=(test_X, test_y), sample_weight="w")
    fitted = clone(model).fit(X, y, logisticregression__sample_weight=X["w"])
    assert accuracy(result) == pytest.approx(fitted.score(test_X, test_y, sample_weight=test_X["w"]))
    assert "w" not in result.cases.schema.names
    assert "cannot be given weights" in " ".join(evaluate("knn", X, y, sample_weight="w").notes)
    with pytest.raises(InputError, match="'w' cannot be the weight: 1 row has no number of 0 or more"):
        evaluate("lda", X.assign(w=[-1] + [1] * 399), y, sample_weight="w")


def test_a_cutoff_holds_in_noise_and_in_sureness():
    X, y = wards()
    share = pytest.approx(np.mean(y == "ill"), abs=0.02)
    options = {"cutoff": 0, "positive": "ill", "metric": "accuracy", "random_state": 0}
    assert ddr_curve("lda", X, y, levels=2, draws=1, **options).curves[0].test[-1] == share
    assert measure_sureness("lda", X, y, splits=1, step=100, **options).runs[0].score == share


def blurred(rows=400):
    """Column "p" gives away a target that the others tell only roughly."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"my a": rng.normal(size=rows), "my b": rng.normal(size=rows)})
    y = X["my a"] + rng.normal(size=rows) > 0.3
    return X.assign(p=0.1 + 0.8 * y), y


def test_a_column_that_is_no_feature_reaches_no_copy_and_is_named_otherwise():
    X, y = blurred()
    fitted = DecisionTreeClassifier(random_state=0).fit(X, y)
    for how in ({"predictions": "p"}, {"predictions": X["p"]}, {"sample_weight": X["p"]}):
        assert accuracy(evaluate(fitted, X, y, **how)) < 0.85
    assert accuracy(evaluate("tree", X, y, sample_weight=X["p"] * 2)) == 1  # other values under the same name
    frozen = evaluate(FrozenEstimator(fitted), X, y, predictions="p")
    assert accuracy(frozen) == 1
    assert "also gets 'p'" in " ".join(frozen.notes)


def test_false_can_be_the_positive_class():
    X, y = blurred()
    assert (
        evaluate("logistic", X, y, positive=False).to_dict() == evaluate("logistic", X, y, positive="False").to_dict()
    )
    with pytest.raises(InputError, match="nope"):
        ddr_curve("logistic", X, y, positive="nope", **QUICK)


def test_lightgbm_finds_columns_with_spaces_in_any_order():
    X, y = blurred()
    fitted = LGBMClassifier(n_estimators=5, verbose=-1, n_jobs=1).fit(X[["my b", "my a"]], y)
    assert accuracy(evaluate(FrozenEstimator(fitted), X, y)) == fitted.score(X[["my b", "my a"]], y)


def test_decision_values_for_pairs_of_classes_give_no_area():
    X = blurred()[0]
    y = np.arange(400) % 3
    by_pairs, by_class = (SVC(decision_function_shape=shape).fit(X, y) for shape in ("ovo", "ovr"))
    assert "roc_auc" not in evaluate(FrozenEstimator(by_pairs), X, y).models[0].metrics
    area = evaluate(FrozenEstimator(by_class), X, y).models[0].metrics["roc_auc"].value
    assert area == pytest.approx(roc_auc_score(np.eye(3)[y], by_class.decision_function(X)))


def test_a_fitted_model_that_cannot_take_the_table_is_still_copied():
    X, y = blurred()
    gappy = X.assign(p=X["p"].mask(X.index == 3))
    assert accuracy(evaluate(LogisticRegression().fit(X, y), gappy, y)) > 0.95
    other = LogisticRegression().fit(X.assign(absent=1), y)
    assert measure_sureness(other, X, y, splits=1).convergence_rate == 1
    with pytest.raises(InputError, match="lacks: 'absent'"):  # with test rows, it is to answer as it is
        measure_sureness(other, X, y, test=(X[:50], y[:50]), splits=1)


def test_xgboost_that_knows_codes_for_classes_numbered_from_one():
    X, y = blurred()
    assert accuracy(evaluate(FrozenEstimator(XGBClassifier(n_estimators=5, n_jobs=1).fit(X, y * 1)), X, y + 1)) == 1


def test_a_grid_search_gets_the_weights():
    X, y = blurred()
    X = X.drop(columns="p")
    weights = np.where(y, 10, 1)
    searched = GridSearchCV(make_pipeline(LogisticRegression()), {"logisticregression__C": [1]}, cv=2)
    found, plain = (evaluate(one, X, y, sample_weight=weights, raw=True) for one in (searched, LogisticRegression()))
    assert found.models[0].confusion == plain.models[0].confusion


def test_columns_picked_by_a_function_of_an_array():
    X, y = blurred()
    columns = make_column_transformer((StandardScaler(), lambda values: ~np.isnan(values[:, :]).any(axis=0)))
    assert ddr_curve(make_pipeline(columns, LogisticRegression()), X.to_numpy(), y, **QUICK).curves[0].test[-1] == 1


def test_rows_in_another_order_are_refused_and_repeated_or_backward_ones_named():
    X, y = blurred()
    with pytest.raises(InputError, match="another order"):
        evaluate(None, X, y, predictions=X["p"].sort_values())
    with pytest.raises(InputError, match="another order"):
        evaluate("lda", X, y, test=(X, y.sort_values()))
    assert "400 of the 400 test rows repeat" in " ".join(evaluate("tree", X, y, test=(X, y)).notes)
    assert "backwards" in " ".join(evaluate(None, X, y, predictions=1 - X["p"]).notes)
