"""Which cases the strategies choose, and what divide-and-classify keeps, on a line where it can be seen."""

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from surelens.core import measure_sureness, read_table
from surelens.core.models.describe import resolve_model
from surelens.core.models.learner import Learner
from surelens.core.sureness.divide import Division, find_cuts
from surelens.core.sureness.whole_groups import chooser
from surelens.core.tables.cases import Cases
from surelens.core.tables.samples import SAMPLES

PLACES = [0, 1, 1.2, 4, 6.5, 9, 15, 20]
ALL = np.arange(8)


def on_the_line(strategy, model="logistic"):
    cases = Cases.from_xy(np.array(PLACES)[:, None], list("aaaabbbb"))
    return chooser(strategy, Learner(resolve_model(model, cases.task, 0), cases, ALL), ALL)


@pytest.mark.parametrize(
    ("strategy", "added", "reason"),
    [("margin", [5, 6], "“a” (53%)"), ("k-center", [5, 6], "row 0"), ("border", [3, 4], "row 4")],
)
def test_what_is_added(strategy, added, reason):
    choice = on_the_line(strategy).to_add(np.array([0, 7]), ALL[1:-1], 2)
    assert choice.rows.tolist() == added
    assert reason in choice.reason(added[0])


@pytest.mark.parametrize(("strategy", "removed"), [("margin", {0, 1}), ("k-center", {2, 0}), ("border", {0, 7})])
def test_what_is_removed(strategy, removed):
    candidates = ALL[:6] if strategy == "margin" else ALL
    assert set(on_the_line(strategy).to_remove(ALL, candidates, 2).rows.tolist()) == removed


@pytest.mark.parametrize("strategy", ["random", "margin", "k-center", "border", "cover"])
def test_an_absent_class_comes_first_and_the_last_of_a_class_stays(strategy):
    choose = on_the_line(strategy)
    assert choose.to_add(ALL[:2], ALL[2:], 1).rows.tolist() == [4]
    assert 7 not in choose.to_remove(np.array([0, 1, 2, 7]), np.array([0, 1, 2, 7]), 2).rows


def test_the_overlap_and_some_of_each_pure_area_are_kept_and_pure_areas_decide_by_rule():
    values = np.array([*range(-20, 0), 1, 2, 3, 4, 20, 21, np.nan])
    y = np.array([0] * 20 + [1, 0, 1, 1, 2, 2, 0])
    rows = np.arange(27)
    cuts, pure = find_cuts(values, y)
    assert (cuts, pure) == ([0, 2.5, 12], [True, False, True, True])
    found = Division(values, y, cuts, pure)
    assert np.flatnonzero(found.kept(rows)).tolist() == [0, 10, 19, 20, 21, 22, 23, 24, 25, 26]
    assert found.decided(rows, np.array([3, 20, 23, 25, 26]), np.full(5, 9)).tolist() == [0, 9, 1, 2, 9]
    assert np.flatnonzero(found.in_overlap(rows)).tolist() == [20, 21]
    moved = Division(values, y, [1.5, 2.5, 12], pure)
    assert (moved.areas(rows, rows[:2])[0].size, moved.areas(rows, rows[:2])[0].others) == (21, 1)
    assert not moved.kept(rows)[20]


@pytest.mark.parametrize("model", [KNeighborsClassifier(1), "logistic", "linear"])
def test_the_cover_adds_the_case_that_mends_most_of_the_pool(model):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(36, 2))
    cases = Cases.from_xy(X, X @ [1, 2.5] + X[:, 0] ** 2 if model == "linear" else X @ [1, 2] > 0)
    pool = np.arange(36)
    learner = Learner(resolve_model(model, cases.task, 0), cases, pool)
    members = np.argsort(cases.y, kind="stable")[[0, 1, 2, 3, 4, -1, -2, -3]]

    def losses(rows):
        return np.abs(learner.fit(np.sort(rows)).predict(pool) - cases.y)

    others = np.setdiff1d(pool, members)[:20]
    before = losses(members)
    choice = chooser("cover", learner, pool).to_add(members, others, 1)
    after = losses(np.r_[members, choice.rows]).sum()
    assert after == pytest.approx(min(losses(np.r_[members, row]).sum() for row in others))
    assert after < before.sum()
    assert model == "linear" or f"makes {before.sum() - after} errors fewer" in choice.reason(choice.rows[0])
    assert len(set(chooser("cover", learner, pool).to_add(members, others, 18).rows) & set(others)) == 18


def test_on_digits_the_cover_needs_half_the_cases_of_chance_and_loses_nothing():
    table = read_table(SAMPLES["digits"].path)
    chance, cover = (
        measure_sureness(KNeighborsClassifier(1), table.X, table.y, strategy=strategy, step=2, splits=5, random_state=0)
        for strategy in ("random", "cover")
    )
    assert 2 * cover.mean_size < chance.mean_size
    assert cover.mean_held_out_score > chance.mean_held_out_score - 0.005


def test_a_proposal_gives_the_models_own_certainty():
    X = np.array([[0], [1], [2], [100], [101], [102.0]])
    cases = Cases.from_xy(X, [0, 0, 0, 1, 1, 1])
    learner = Learner(resolve_model("tree", cases.task, 0), cases, np.arange(6))
    choice = chooser("margin", learner, np.arange(6)).to_add(np.array([0, 5]), np.arange(1, 5), 1)
    assert "(100%)" in choice.reason(choice.rows[0])
