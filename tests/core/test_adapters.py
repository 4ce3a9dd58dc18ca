"""What a model states about its inputs and outputs is followed, and a table that does not fit it is refused."""

import sys

import lightgbm
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import xgboost
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.multioutput import MultiOutputClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from surelens.core import Analysis, evaluate
from surelens.core.errors import InputError
from surelens.core.models.describe import library_version, used_columns
from surelens.core.models.given import given_as

from ..zoo import COLUMNS, NUMBERS, TEST, TRAIN, ZOO, encoded

QUIET = {"n_estimators": 10, "verbose": -1, "n_jobs": 1}


def judged(model, target="late", change=lambda rows: rows, columns=COLUMNS):
    train, test = (change(rows[[*columns, target]]) for rows in (TRAIN, TEST))
    return evaluate(model, train, target, test=test)


def score(result, name="accuracy"):
    return result.models[0].metrics[name].value


@pytest.mark.parametrize("name", ["lightgbm_classifier", "lightgbm_booster", "xgboost_booster", "catboost_classifier"])
def test_names_that_differ_in_case_are_never_taken_by_position(name):
    specimen = ZOO[name]()

    def capitals(rows):
        return rows.rename(columns={column: column.upper() for column in COLUMNS})

    assert specimen.features == tuple(COLUMNS)
    with pytest.raises(InputError, match="It has 'TOWN'"):
        judged(specimen.model, specimen.target, capitals)


def test_a_model_without_names_says_which_columns_it_gets_and_refuses_another_number():
    specimen = ZOO["forest_on_an_array"]()
    notes = judged(specimen.model, "amount", columns=NUMBERS).notes
    assert any("gets 'visits', 'age' and 'monthly income', in that order" in note for note in notes)
    with pytest.raises(InputError, match="takes 3 columns by position, but the table has 4 features"):
        judged(specimen.model, "amount")


def test_a_pipeline_from_a_file_with_spaces_after_its_commas_gets_its_own_categories(write):
    paths = [
        write(rows[[*COLUMNS, "outcome"]].to_csv(index=False).replace(",", ", "), name)
        for rows, name in ((TRAIN, "train.csv"), (TEST, "test.csv"))
    ]
    train, test = map(pd.read_csv, paths)
    columns = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), [" town"]), remainder=StandardScaler())
    model = make_pipeline(columns, LogisticRegression()).fit(train.iloc[:, :-1], train[" outcome"])
    analysis = Analysis(paths[0], "outcome", test=paths[1], model=model)
    assert score(analysis.evaluate()) == pytest.approx(model.score(test.iloc[:, :-1], test[" outcome"]))
    assert analysis.score(paths[1])["prediction"].tolist() == [one.strip() for one in model.predict(test.iloc[:, :-1])]


@pytest.mark.parametrize("name", ["pipeline", "lightgbm_classifier", "xgboost_classifier", "onnx_with_named_inputs"])
def test_categories_in_another_spelling_are_refused(name):
    specimen = ZOO[name]()
    with pytest.raises(InputError, match=r"knows the categories .*'east'.* in 'town', but the table has .*'East'"):
        judged(specimen.model, specimen.target, lambda rows: rows.assign(town=rows["town"].str.title()))


def test_a_new_category_is_counted_and_treated_as_the_model_treats_it():
    specimen = ZOO["lightgbm_classifier"]()
    test = specimen.test.assign(town=specimen.test["town"].mask(TEST.index < 7, "south"))
    result = evaluate(specimen.model, specimen.train, "outcome", test=test)
    inputs = test[["town", *NUMBERS]].astype({"town": "category"})
    assert score(result) == pytest.approx(specimen.model.score(inputs, test["outcome"]))
    assert any("was not fitted on 'south' in 'town' (7 rows)" in note for note in result.notes)


def test_words_where_a_model_takes_numbers_are_refused():
    with pytest.raises(InputError, match="takes numbers in 'visits', but the table has"):
        judged(ZOO["pipeline"]().model, "outcome", lambda rows: rows.assign(visits=rows["town"]))


def test_catboost_names_the_column_of_categories_that_has_gaps():
    def with_gaps(rows):
        return rows.assign(town=rows["town"].mask(rows.index < 2))

    with pytest.raises(InputError, match="takes no empty cells in 'town', but the table has 4"):
        judged(ZOO["catboost_classifier"]().model, "outcome", with_gaps)


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
def test_numbered_categories_reach_a_booster_from_a_file(library, tmp_path):
    def coded(rows):
        codes = rows["town"].map({"north": 30, "east": 10, "west": 20})
        return rows[["visits", "town", "late"]].assign(town=codes.astype("category"))

    train = coded(TRAIN)
    test = coded(TEST)
    if library == "lightgbm":
        model = lightgbm.LGBMClassifier(**QUIET)
    else:
        model = xgboost.XGBClassifier(n_estimators=5, n_jobs=1, enable_categorical=True)
    model.fit(train.iloc[:, :2], train["late"])
    train.to_csv(tmp_path / "train.csv", index=False)
    test.to_csv(tmp_path / "test.csv", index=False)
    result = evaluate(model, tmp_path / "train.csv", "late", test=tmp_path / "test.csv")
    expected = roc_auc_score(test["late"], model.predict_proba(test.iloc[:, :2])[:, 1])
    assert score(result, "roc_auc") == pytest.approx(expected)


class Formula:
    """A model whose `predict` gives probabilities, and that does not say so."""

    def predict(self, X):
        return 1 / (1 + np.exp((45 - X["age"]) / 12))


def test_a_plain_object_may_predict_probabilities():
    result = judged(Formula())
    assert score(result, "roc_auc") == pytest.approx(roc_auc_score(TEST["late"], Formula().predict(TEST)))
    assert any("taken as the probability of '1'" in note for note in result.notes)


def test_a_regression_of_shares_is_not_read_as_probabilities():
    def shares(rows):
        return rows.assign(amount=1 / (1 + np.exp(-rows["amount"])))

    result = judged(Formula(), "amount", shares)
    assert score(result, "r2") == pytest.approx(r2_score(shares(TEST)["amount"], Formula().predict(TEST)))


class Gappy(LogisticRegression):
    def predict_proba(self, X):
        probabilities = super().predict_proba(X)
        probabilities[::2] = np.nan
        return probabilities


class Leaving(LogisticRegression):
    def predict(self, X):
        sys.exit(0)


@pytest.mark.parametrize("is_fitted", [True, False])
@pytest.mark.parametrize(
    ("kind", "message"), [(Gappy, r"its probabilities are NaN for \d+ rows"), (Leaving, r"it called sys\.exit\(0\)")]
)
def test_a_model_that_gives_no_answer_is_an_error(kind, message, is_fitted):
    model = kind().fit(TRAIN[NUMBERS], TRAIN["late"]) if is_fitted else kind()
    with pytest.raises(InputError, match=message):
        score(judged(model), "roc_auc")
    with pytest.raises(InputError, match=message):
        Analysis(TRAIN[[*COLUMNS, "late"]], "late", test=TEST, model=model).check(TEST)


@pytest.mark.parametrize(
    ("model", "target"),
    [
        (RandomForestRegressor(3), "amount"),
        (LinearRegression(), "amount"),
        (RandomForestClassifier(3), "late"),
        (MultiOutputClassifier(LogisticRegression()), "late"),
        (xgboost.XGBRegressor(n_estimators=2, n_jobs=1), "amount"),
        (xgboost.XGBClassifier(n_estimators=2, n_jobs=1), "late"),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_a_model_of_two_targets_is_refused(model, target):
    model.fit(TRAIN[NUMBERS], np.column_stack([TRAIN[target], 1 - TRAIN[target]]))
    with pytest.raises(InputError, match="gives several numbers a row"):
        judged(model, target).to_dict()


def test_a_model_of_other_classes_is_refused():
    with pytest.raises(InputError, match="predicts 'late' and 'paid', but the target's classes are"):
        judged(ZOO["pipeline"]().model, "grade")


def test_statsmodels_with_an_offset_is_refused():
    design = sm.add_constant(TRAIN[["age"]])
    result = sm.GLM(TRAIN["visits"], design, sm.families.Poisson(), exposure=TRAIN["monthly income"]).fit()
    with pytest.raises(InputError, match="was fitted with an exposure"):
        evaluate(FrozenEstimator(result), TRAIN[["age"]], TRAIN["visits"], task="regression")


def test_statsmodels_without_its_data_needs_the_names_of_its_columns():
    kept = ZOO["statsmodels_with_a_constant"]()
    lost = sm.Logit(TRAIN["late"], sm.add_constant(TRAIN[NUMBERS])).fit(disp=False)
    lost.remove_data()
    with pytest.raises(InputError, match="Save it without remove_data"):
        judged(lost)
    kept.model.summary()
    kept.model.remove_data()
    assert score(judged(kept.model)) == pytest.approx(np.mean(kept.predicted == TEST["late"]))


def test_the_columns_that_a_model_uses():
    table = ["id", *COLUMNS, "sex"]
    some = make_pipeline(make_column_transformer((StandardScaler(), ["visits", "age"])), LogisticRegression())
    assert used_columns(given_as(some), table) == ["age", "visits"]
    assert used_columns(given_as(some.fit(TRAIN[COLUMNS], TRAIN["late"])), table) == ["age", "visits"]
    for name in ("stack", "lightgbm_booster", "xgboost_booster", "catboost_classifier", "onnx_with_named_inputs"):
        assert used_columns(given_as(ZOO[name]().model), table) == COLUMNS
    assert used_columns(given_as(ZOO["statsmodels_formula"]().model), table) == ["age", "monthly income", "town"]
    for silent in ("svm", LogisticRegression(), ZOO["forest_on_an_array"]().model, ZOO["lightgbm_on_an_array"]().model):
        assert used_columns(given_as(silent), table) is None


def test_the_versions_are_those_of_all_its_parts():
    model = encoded(lightgbm.LGBMClassifier())
    versions = f"lightgbm {lightgbm.__version__}, scikit-learn {sys.modules['sklearn'].__version__}"
    assert library_version(given_as(model)) == versions
    assert library_version(given_as(ZOO["onnx_regressor"]().model)).startswith("onnxruntime 1.")
    assert library_version(given_as(Formula())) == ""
