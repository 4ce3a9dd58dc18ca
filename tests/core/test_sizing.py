"""Built-in models whose hyperparameters follow from the size of the training set."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.neural_network import MLPClassifier

from surelens.core.models.catalog import FORMAT_3_SETTINGS
from surelens.core.models.given import given_as
from surelens.core.models.learner import Learner
from surelens.core.models.model import model_for
from surelens.core.models.sizing import Shape, boosting_settings
from surelens.core.tables.cases import Cases


@pytest.fixture(scope="module")
def cases():
    return Cases.from_xy(*load_breast_cancer(return_X_y=True))


def learner_of(model, cases):
    return Learner(model_for(model, cases, 0), cases, cases.labelled)


def test_boosting_learns_from_a_dozen_rows(cases):
    dozen = np.concatenate([np.flatnonzero(cases.y == code)[:6] for code in (0, 1)])
    predicted = learner_of("boosting", cases).fit(dozen).predict(cases.labelled)
    assert np.mean(predicted == cases.y) > 0.75


def test_boosting_holds_out_no_rows_of_a_large_table():
    assert boosting_settings(Shape(50_000, 13, 2))["early_stopping"] is False


def test_your_own_boosting_is_not_sized(cases):
    own = HistGradientBoostingClassifier(random_state=0)
    assert learner_of(own, cases).unfitted(cases.labelled).get_params() == own.get_params()


@pytest.mark.parametrize(
    ("name", "released"),
    [
        ("boosting", HistGradientBoostingClassifier(random_state=0)),
        ("forest", RandomForestClassifier(random_state=0)),
        ("mlp", MLPClassifier(max_iter=500, random_state=0)),
    ],
)
def test_a_stored_analysis_keeps_the_released_model(cases, name, released):
    kept = given_as(name, hyperparameters=FORMAT_3_SETTINGS[name])
    assert learner_of(kept, cases).unfitted(cases.labelled).get_params() == released.get_params()
