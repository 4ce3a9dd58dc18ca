"""Shortcuts, each against the way round."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression

from surelens.core import measure_sureness
from surelens.core.models import candidate_search, neighbors
from surelens.core.models.describe import model_for
from surelens.core.models.learner import Learner
from surelens.core.models.leave_group_out import LeaveGroupOutIndex
from surelens.core.models.logistic import Logistic
from surelens.core.reading.values import plain_numbers
from surelens.core.reliability.ecod import Ecod
from surelens.core.sureness import bare_svm, search
from surelens.core.tables.encoder import CodeEncoder, Encoder
from surelens.core.tables.kinds import guess_kind
from surelens.core.tables.schema import Schema
from surelens.core.tables.typed_table import typed

CELLS = [None, "1", "0", "007", "0.50", "-01", "1e3", "inf", "nan", "12345678901234567", "a", "2020-01-01", "9:30"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(CELLS), min_size=1, max_size=3))
def test_plain_numbers_are_read_as_any_others(cells):
    column = pd.Series(cells, dtype="str")
    notes = []
    if (values := plain_numbers(column)) is None:
        assert not set(cells) <= {None, "1", "0", "0.50", "-01", "1e3"}
    else:
        assert (guess_kind("dose", column, ["first", "dose"], notes), notes) == ("numeric", [])
        np.testing.assert_array_equal(values, typed(column, "numeric"))
        assert not {"007", "12345678901234567"} & set(cells)


@pytest.mark.parametrize("metric", neighbors.DISTANCES)
@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(
    ("numbers", "levels"), [(2, [3]), (12, []), (3, [4, 2, 9]), (0, [5] * 6), (2, [9000]), (70, [3])]
)
def test_every_search_finds_what_all_one_hot_distances_show(monkeypatch, metric, compiled, numbers, levels):
    """On a lattice, so with many ties; some queries have a level that is new, and one lies far out."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(3, size=(1500, 4))[:, rng.integers(4, size=numbers)] / 7).add_prefix("x")
    frame += rng.random(frame.shape) < 0.03
    for at, count in enumerate(levels):
        frame[f"c{at}"] = pd.Categorical([*rng.integers(count, size=1490), *[-1] * 10])
    frame.iloc[-1, :numbers] = 5e4
    schema = Schema.infer(frame)
    values = schema.to_values(frame)
    asked = np.r_[0:100, 1400:1500]
    plain, coded = (kind(schema, values[:1400]).transform(values) for kind in (Encoder, CodeEncoder))
    every = neighbors.rounded(cdist(plain[asked], plain[:1400], metric.replace("manhattan", "cityblock")))
    every[np.arange(100), np.arange(100)] = np.inf
    expected = np.argsort(every, axis=1, kind="stable")[:, :5]

    monkeypatch.setattr(candidate_search, "_WORK_WORTH_COMPILED_CODE", 0 if compiled else np.inf)
    index = neighbors.NeighborIndex(coded[:1400], 5, metric, len(levels))
    distances, found = index.query(coded[asked], np.where(asked < 1400, asked, -1))
    np.testing.assert_array_equal(found, expected)
    np.testing.assert_allclose(distances, np.take_along_axis(every, expected, axis=1), rtol=1e-10)


def test_a_level_that_only_the_own_group_has_is_as_far_as_any_other():
    points = np.array([[0.0, 0]] * 150 + [[0.0, 1]] * 150)
    groups = points[:, 1].astype(int)
    distances = LeaveGroupOutIndex(points, 3, "euclidean", groups, categories=1).query(points, groups)[0]
    np.testing.assert_allclose(distances, 2**0.5)


@pytest.mark.parametrize(("offset", "unit"), [(1e7, 1), (0, 1e-25), (0, 1e25)])
def test_single_precision_loses_no_neighbour(monkeypatch, offset, unit):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(400, 80)) * unit + rng.choice([-offset, offset], (400, 1))
    monkeypatch.setattr(candidate_search, "_WORK_WORTH_COMPILED_CODE", 0)
    found = neighbors.NeighborIndex(points, 3).query(points)[1]
    np.testing.assert_array_equal(found, cdist(points, points).argsort(axis=1)[:, :3])


@pytest.mark.parametrize("model", ["svm", "linear-svm"])
def test_bare_libsvm_gives_what_svc_gives_and_gives_way_once_it_is_gone(penguins, monkeypatch, model):
    def runs():
        bare_svm.agrees_with_svc.cache_clear()
        found = measure_sureness(model, penguins.X, penguins.y, splits=8, step=2, threshold=0.99, random_state=0)
        return found.to_dict()["runs"], bare_svm.agrees_with_svc()

    quick, agreed = runs()
    monkeypatch.setattr(bare_svm, "_binding", object)
    plain = runs()
    bare_svm.agrees_with_svc.cache_clear()
    assert agreed
    assert plain == (quick, False)


@pytest.mark.parametrize(("threshold", "fits"), [(0.95, range(15, 22)), (0.8, range(1, 112))])
def test_only_hopeless_runs_stride_and_they_end_as_they_would_have(monkeypatch, threshold, fits):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3_500, 8))

    def runs(y):
        return measure_sureness("linear", X, y, threshold=threshold, splits=4, jobs=1).runs

    quick = runs(y := X[:, 0] + rng.normal(size=3_500) * 0.75 > 0)
    monkeypatch.setattr(search, "_ROWS_WORTH_STRIDING", 10_000)
    for one, plain in zip(quick, runs(y), strict=True):
        assert (one.converged, one.size, one.scores) == (plain.converged, plain.size, plain.scores)
        assert set(one.curve) <= set(plain.curve)
        assert one.fits in fits
        assert (one.curve == plain.curve) == (threshold == 0.8)


@pytest.mark.parametrize(
    ("goal", "runs"), [({"within": 0.03}, 20), ({"threshold": 0.99}, 20), ({"within": 0.03, "step": 30}, 50)]
)
def test_splits_left_open_stop_once_settled_and_are_the_first_of_all(goal, runs):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3_000, 3))
    y = X[:, 0] + rng.normal(size=3_000) / 2 > 0
    quick, plain = (measure_sureness("linear", X, y, splits=splits, random_state=0, **goal) for splits in (None, 50))
    assert (len(quick.runs), len(plain.runs)) == (runs, 50)
    assert quick.to_dict()["runs"] == plain.to_dict()["runs"][:runs]
    assert any("stopped after 20 of 50" in note for note in quick.notes) == (runs == 20)
    assert quick.sureness == pytest.approx(plain.sureness, abs=quick.margin_of_error)


def test_splits_go_on_while_only_some_meet_the_goal():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3_000, 3))
    y = (X[:, 0] > 0) ^ (np.arange(3_000) % 20 == 0)
    found = measure_sureness("linear", X, y, threshold=0.935, max_steps=10, splits=None, random_state=0)
    assert (len(found.runs), 0 < found.convergence_rate < 1) == (50, True)


@pytest.mark.parametrize("classes", [2, 3])
def test_logistic_regression_on_a_wide_table_reaches_the_same_optimum(classes):
    rng = np.random.default_rng(0)
    X = rng.random((600, 210)) + np.arange(210) / 100
    weights = rng.integers(1, 3, 600)
    y = (X[:, :classes] + rng.random((600, classes))).argmax(axis=1)
    exact = LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(X, y, weights).predict_proba(X)
    np.testing.assert_allclose(Logistic(max_iter=1000).fit(X, y, weights).predict_proba(X), exact, atol=0.01)


def test_the_fits_to_the_pool_and_to_the_latest_subset_are_kept(iris):
    cases = iris.cases()
    pool = np.arange(0, 150, 2)
    learner = Learner(model_for("tree", cases, 0), cases, pool)
    whole = learner.fit(pool).estimator
    rows = pool + 1
    subset = learner.fit(rows).estimator
    assert subset is not whole
    assert learner.fit(pool.copy()).estimator is whole
    assert learner.fit(rows.copy()).estimator is subset
    rows[0] = 0
    assert learner.fit(rows).estimator is not subset
    assert learner.keeping(np.array([0])).fit(pool).estimator.n_features_in_ == 1


@pytest.mark.parametrize("is_own", [False, True])
def test_ecod_on_codes_is_ecod_on_their_one_hot_columns(is_own):
    rng = np.random.default_rng(0)
    levels = {"many": rng.integers(30, size=110), "lopsided": rng.random(110) < 0.8, "one": np.arange(110) // 105}
    frame = pd.DataFrame(levels).astype("category").assign(number=rng.exponential(size=110))
    schema = Schema.infer(frame)
    values = schema.to_values(frame)
    plain, coded = (kind(schema, values[:100]).transform(values) for kind in (Encoder, CodeEncoder))
    rows = slice(100 if is_own else None)
    expected = Ecod(plain[:100]).scores(plain[rows], is_own=is_own)
    np.testing.assert_allclose(Ecod(coded[:100], 3).scores(coded[rows], is_own=is_own), expected)


def test_splits_stop_once_the_table_is_what_limits_the_sufficient_size():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3_000, 30))
    y = X.sum(axis=1) + 5 * rng.normal(size=3_000) > 0
    quick, plain = (measure_sureness("linear", X, y, within=0.02, splits=splits) for splits in (None, 50))
    assert 20 <= len(quick.runs) < 50
    assert quick.margin_of_error > 0.01
    assert any("hardly narrow" in note for note in quick.notes)
    assert quick.sufficient_size_low < plain.sufficient_size < quick.sufficient_size_high
    assert quick.sureness == pytest.approx(plain.sureness, abs=quick.margin_of_error)
