"""Shortcuts, each against the way round."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surelens.core import measure_sureness
from surelens.core.data.interpret import typed
from surelens.core.data.kinds import guess_kind, plain_numbers
from surelens.core.models import neighbors
from surelens.core.sureness import bare_svm, search

CELLS = [None, "1", "0", "007", "0.50", "-01", "1e3", "inf", "nan", "12345678901234567", "a", "2020-01-01", "9:30"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(CELLS), min_size=1, max_size=3))
def test_plain_numbers_are_read_as_any_others(cells):
    column, notes = pd.Series(cells, dtype="str"), []
    if (values := plain_numbers(column)) is None:
        assert not set(cells) <= {None, "1", "0", "0.50", "-01", "1e3"}
    else:
        assert (guess_kind("dose", column, ["first", "dose"], notes), notes) == ("numeric", [])
        np.testing.assert_array_equal(values, typed(column, "numeric"))
        assert not {"007", "12345678901234567"} & set(cells)


@pytest.mark.parametrize("metric", neighbors.DISTANCES)
def test_whichever_search_wins_the_race_gives_the_same_neighbours(monkeypatch, metric):
    points, found = np.random.default_rng(0).integers(3, size=(600, 12)) / 7, []
    monkeypatch.setattr(neighbors, "_PAIRS_WORTH_A_RACE", 0)
    for tree_takes in (0, 9):
        monkeypatch.setattr(neighbors, "process_time", iter([0, 1, *[1 + tree_takes] * 8]).__next__)
        index = neighbors.NeighborIndex(points, 5, metric)
        found.append(index.query(points, np.arange(600)))
        assert (index._tree is None) == bool(tree_takes)
    np.testing.assert_array_equal(*found)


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
        return measure_sureness("linear", X, y, threshold=threshold, splits=4, random_state=0).runs

    quick = runs(y := X[:, 0] + rng.normal(size=3_500) * 0.75 > 0)
    monkeypatch.setattr(search, "_ROWS_WORTH_STRIDING", 10_000)
    for one, plain in zip(quick, runs(y), strict=True):
        assert (one.converged, one.size, one.scores) == (plain.converged, plain.size, plain.scores)
        assert set(one.curve) <= set(plain.curve)
        assert one.fits in fits
        assert (one.curve == plain.curve) == (threshold == 0.8)
