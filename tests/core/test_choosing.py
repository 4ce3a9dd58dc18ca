"""Which cases the strategies choose, and what divide-and-classify keeps, on a line where it can be seen."""

import numpy as np
import pytest

from surelens.core.data.cases import Cases
from surelens.core.models.learner import Learner
from surelens.core.models.model import resolve_model
from surelens.core.sureness.choosers import chooser
from surelens.core.sureness.divide import Division, find_cuts

PLACES = [0, 1, 1.2, 4, 6.5, 9, 15, 20]
ALL = np.arange(8)


def on_the_line(strategy, model="logistic"):
    cases = Cases.from_xy(np.array(PLACES)[:, None], list("aaaabbbb"))
    return chooser(strategy, Learner(resolve_model(model, cases.task, 0), cases, ALL), ALL)


@pytest.mark.parametrize(
    ("strategy", "added", "reason"),
    [("margin", [5, 6], "narrowly takes it for “a”"), ("k-center", [5, 6], "row 0"), ("border", [3, 4], "row 4")],
)
def test_what_is_added(strategy, added, reason):
    choice = on_the_line(strategy).to_add(np.array([0, 7]), ALL[1:-1], 2)
    assert choice.rows.tolist() == added
    assert reason in choice.reason(added[0])


@pytest.mark.parametrize(("strategy", "removed"), [("margin", {0, 1}), ("k-center", {2, 0}), ("border", {0, 7})])
def test_what_is_removed(strategy, removed):
    candidates = ALL[:6] if strategy == "margin" else ALL
    assert set(on_the_line(strategy).to_remove(ALL, candidates, 2).rows.tolist()) == removed


@pytest.mark.parametrize("strategy", ["random", "margin", "k-center", "border"])
def test_an_absent_class_comes_first_and_the_last_of_a_class_stays(strategy):
    choose = on_the_line(strategy)
    assert choose.to_add(ALL[:2], ALL[2:], 1).rows.tolist() == [4]
    assert 7 not in choose.to_remove(np.array([0, 1, 2, 7]), np.array([0, 1, 2, 7]), 2).rows


def test_the_overlap_and_the_border_cases_are_kept():
    values = np.array([1, 2, 3, 4, 5, 6, 7, 8, 20, 21, np.nan])
    y, rows = np.array([0, 0, 0, 1, 0, 1, 1, 1, 2, 2, 0]), np.arange(11)
    cuts, pure = find_cuts(values, y)
    assert (cuts, pure) == ([3.5, 5.5, 14], [True, False, True, True])
    assert np.flatnonzero(Division(values, y, cuts, pure).kept(rows)).tolist() == [2, 3, 4, 5, 7, 8, 10]
    moved = Division(values, y, [4.5, 5.5, 14], pure)
    assert (moved.areas(rows, rows[:2])[0].size, moved.areas(rows, rows[:2])[0].others) == (4, 1)
    assert np.flatnonzero(moved.kept(rows)).tolist() == [2, 4, 5, 7, 8, 10]
