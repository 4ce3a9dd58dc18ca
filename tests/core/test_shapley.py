from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

from surelens.core import Analysis
from surelens.core.analysis.public import session_of
from surelens.core.analysis.subsets.values import GRADES, grades
from surelens.core.models.describe import resolve_model
from surelens.core.models.learner import Learner
from surelens.core.sureness.shapley import NEIGHBOURS, row_values
from surelens.core.tables.cases import Cases


def learner_of(x, y, task, training):
    return Learner(resolve_model("knn", task, 0), Cases.from_xy(pd.DataFrame({"x": x}), y, task), training)


def by_every_subset(x, y, training, query, task):
    """Shapley's own formula, for one query."""
    others = [row for row in training if row != query]
    errors = np.abs(y - y[query])
    agreements = errors == 0 if task == "classification" else 1 - errors / errors[training].mean()

    def worth(rows):
        nearest = sorted(rows, key=lambda row: (abs(x[row] - x[query]), row))[:NEIGHBOURS]
        return sum(agreements[row] for row in nearest) / NEIGHBOURS

    values = np.zeros(len(training))
    for row in others:
        rest = [other for other in others if other != row]
        for size in range(len(others)):
            gains = [worth([*some, row]) - worth(some) for some in combinations(rest, size)]
            values[row] += sum(gains) / comb(len(rest), size) / len(others)
    return values


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("size", [3, 8])
def test_the_values_are_those_of_trying_every_subset(task, size):
    x = np.array([0, 4, 4, 1, 7, 2, 9, 6, 3, 5])
    y = np.array([0, 1, 0, 2, 1, 0, 1, 2, 0, 1]) * (1 if task == "classification" else 1.5)
    training = np.arange(size)
    queries = np.array([1, 8, 9])
    expected = np.mean([by_every_subset(x, y, training, query, task) for query in queries], axis=0)
    assert row_values(learner_of(x, y, task, training), training, queries) == pytest.approx(expected)


def test_a_wrong_label_harms_most():
    x = np.r_[np.arange(40), np.arange(40) + 0.4]
    y = (x > 19.5).astype(int)
    y[8] = 1
    training = np.arange(40)
    values = row_values(learner_of(x, y, "classification", training), training, np.arange(40, 80))
    graded = grades(np.r_[values, np.nan])
    assert np.flatnonzero(graded == GRADES.index("harms most")).tolist() == [8]
    assert np.flatnonzero(graded == GRADES.index("helps most")).tolist() == sorted(np.argsort(values)[-2:])
    assert np.isnan(graded[-1])


def test_the_values_add_up_to_the_neighbours_vote_on_the_validation_set():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=80)}, index=range(100, 180))
    table["y"] = np.where(table["x"] + rng.normal(size=80) > 0, "ill", "well")
    analysis = Analysis(table, "y")
    split = session_of(analysis).asking()[1].split
    training = table.iloc[split.pool]
    validation = table.iloc[split.stop]
    model = KNeighborsClassifier(NEIGHBOURS).fit(training[["x"]], training["y"])
    votes = model.predict_proba(validation[["x"]])[validation["y"].to_numpy()[:, None] == model.classes_]
    values = analysis.row_values().dropna()
    assert values.index.equals(training.index)
    assert values.sum() == pytest.approx(votes.mean())
