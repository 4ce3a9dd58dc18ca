import json

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from surelens.core import measure_sureness
from surelens.core.errors import InputError


@pytest.mark.parametrize(
    ("table", "model", "step", "size", "convergence"),
    [
        ("iris", "svm", 10, (30.6, 34.5), (0.875, 0.931)),
        ("iris", "lda", 10, (20.3, 23.2), (0.972, 0.996)),
        ("cancer", "svm", 20, (22.9, 28.3), (0.985, 1)),
    ],
    ids=["table 1", "table 2", "table 4"],
)
def test_the_papers_tables_land_in_their_bands(request, table, model, step, size, convergence):
    table = request.getfixturevalue(table)
    result = measure_sureness(model, table.X, table.y, preset="paper", step=step, splits=1000, random_state=0)
    assert size[0] <= result.mean_size <= size[1]
    assert convergence[0] <= result.convergence_rate <= convergence[1]
    assert result.sureness == pytest.approx(1 - result.mean_size / round(0.7 * len(table.y)))
    assert result.mean_held_out_score is None


@pytest.mark.parametrize("direction", ["grow", "shrink"])
def test_a_reported_subset_gives_its_scores_in_plain_scikit_learn(iris, direction):
    X, y = iris.X.to_numpy(), iris.y.to_numpy()
    for run in measure_sureness(SVC(), X, y, direction=direction, step=4, splits=6, random_state=3).runs:
        pool = np.setdiff1d(np.arange(150), run.stop_rows + run.held_out_rows)
        assert (len(pool), len(run.stop_rows), len(run.held_out_rows)) == (90, 30, 30)
        assert set(run.rows) <= set(pool)
        scaled = MinMaxScaler().fit(X[pool]).transform(X)
        model = SVC().fit(scaled[run.rows], y[run.rows])
        assert model.score(scaled[run.stop_rows], y[run.stop_rows]) == run.score
        assert model.score(scaled[run.held_out_rows], y[run.held_out_rows]) == run.held_out_score
        assert run.converged == (run.score >= 0.95)


class GoodAt(ClassifierMixin, BaseEstimator):
    """Reads the class off the feature, but only when trained on one of the given numbers of cases."""

    def __init__(self, sizes=()):
        self.sizes = sizes

    def fit(self, X, y):
        self.good_ = len(X) in self.sizes
        return self

    def predict(self, X):
        return (X[:, 0] == self.good_).astype(int)


@pytest.mark.parametrize(
    ("good", "options", "size"),
    [
        ((14, 21, 60), {}, 14),
        ((60,), {}, 60),  # the last step adds the remainder
        ((60, 53, 46, 11), {"direction": "shrink"}, 46),
        ((60, 53, 46, 11), {"direction": "shrink", "keep_going": True}, 11),
        ((53,), {"direction": "shrink"}, None),
        ((), {}, None),
    ],
)
def test_where_a_search_stops(good, options, size):
    y = np.arange(100) % 2
    result = measure_sureness(GoodAt(good), y[:, None], y, step=7, splits=1, random_state=0, **options)
    assert (result.mean_size, result.convergence_rate) == (size, size is not None)
    assert result.sureness == (size and 1 - size / 60)


def test_runs_that_miss_stay_out_of_the_means(iris):
    result = measure_sureness("lda", iris.X, iris.y, threshold=1, step=10, splits=20, random_state=0)
    sizes = [run.size for run in result.runs if run.converged]
    assert 0 < len(sizes) < 20
    assert (result.mean_size, result.convergence_rate) == (np.mean(sizes), len(sizes) / 20)
    assert f"{20 - len(sizes)} of 20 runs missed 100%" in result.notes[0]


def test_regression_aims_near_the_whole_pool(penguins):
    y = penguins.frame["body_mass_g"]
    result = measure_sureness("linear", penguins.frame.drop(columns=y.name), y, step=10, splits=4, random_state=0)
    assert (result.metric, result.convergence_rate) == ("r2", 1)
    assert result.notes == ["Left out 2 rows with no target."]
    assert all(0.7 < run.threshold <= run.score and y[run.rows].notna().all() for run in result.runs)


@pytest.mark.parametrize(("preset", "role", "pool"), [("paper", "stop_rows", 100), (None, "held_out_rows", 75)])
def test_a_given_test_set_is_never_trained_on(iris, preset, role, pool):
    test = np.arange(150) % 3 == 0
    given = iris.X[test].iloc[:, ::-1], iris.y[test]
    result = measure_sureness("lda", iris.X[~test], iris.y[~test], preset=preset, test=given, splits=3, random_state=0)
    assert result.pool_size == pool
    assert all(run[role] == list(range(50)) and max(run["rows"]) < 100 for run in result.to_dict()["runs"])
    assert result.convergence_rate > 0


def test_the_seed_alone_settles_the_result(penguins):
    def run(**options):
        return measure_sureness("tree", penguins.X, penguins.y, step=20, splits=3, repeats=2, **options).to_dict()

    first = run(random_state=5)
    assert json.loads(json.dumps(first)) == run(random_state=5, jobs=2) != run(random_state=6)
    assert first["runs"][0]["stop_rows"] == first["runs"][1]["stop_rows"] != first["runs"][2]["stop_rows"]
    assert first["runs"][0]["rows"] != first["runs"][1]["rows"]


def test_a_model_that_raises_is_a_message(iris):
    with pytest.raises(InputError, match=r"SVC could not be trained on 90 cases: .*kernel"):
        measure_sureness(SVC(kernel="none"), iris.X, iris.y)


@pytest.mark.parametrize(
    "options", [{"threshold": 95}, {"threshold": 0.9, "within": 0.1}, {"step": 0}, {"splits": 0}, {"jobs": 0}]
)
def test_a_bad_setting_is_named(iris, options):
    with pytest.raises(InputError, match=next(iter(options))):
        measure_sureness("lda", iris.X, iris.y, **options)
