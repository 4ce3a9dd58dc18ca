import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from surelens.core import HyperblockClassifier
from surelens.core.data.cases import Cases
from surelens.core.hyperblocks.boxes import Box, Space
from surelens.core.hyperblocks.intervals import longest_run
from surelens.core.hyperblocks.merging import merge_pure
from surelens.core.hyperblocks.report import find_rules


def inside(block, X):
    """What the block says, applied with pandas."""
    held = pd.Series(True, X.index)
    for name, (low, high) in block.bounds.items():
        values = X[name].fillna(X[name].median())
        held &= values.between(-np.inf if low is None else low, np.inf if high is None else high)
    for name, levels in block.levels.items():
        held &= X[name].isin(levels) | (X[name].isna() & (None in levels))
    return held


def random_table(seed, rows=60):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {"a": rng.integers(5, size=rows), "b": rng.normal(size=rows).round(), "c": rng.choice(list("xyz"), rows)}
    )
    X = X.mask(rng.random(X.shape) < 0.05)
    return X, pd.Series(np.where(rng.random(rows) < 0.25, rng.integers(3, size=rows), X["a"] > 2))


@given(st.integers(0, 10_000), st.sampled_from([0, 0.1, 0.3]), st.booleans())
def test_blocks_are_what_they_claim_and_cover_all_but_conflicts(seed, max_impurity, simplify):
    X, y = random_table(seed)
    model = HyperblockClassifier(max_impurity, simplify=simplify).fit(X, y)
    covered = pd.Series(False, X.index)
    for block in model.blocks_:
        held = inside(block, X)
        assert (block.size, block.purity) == (held.sum(), (y[held] == block.label).mean())
        assert block.purity >= 1 - max_impurity - 1e-9
        covered |= held & (y == block.label)
    filled = X.fillna({"a": X["a"].median(), "b": X["b"].median(), "c": "-"})
    conflicts = y.groupby([filled[name] for name in X]).transform("nunique") > 1
    assert model.conflicts_.tolist() == np.flatnonzero(conflicts).tolist()
    assert (covered | conflicts).all()
    if not max_impurity:
        assert (model.predict(X) == y)[~conflicts].all()


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 2)), min_size=1, max_size=12), st.sampled_from([0, 0.25]))
def test_the_longest_run_is_the_best_of_all_slices(groups, limit):
    own, wrong = np.array(groups).T
    total = own + wrong
    slices = [slice(a, b) for a in range(len(own) + 1) for b in range(a, len(own) + 1)]
    pure = [part for part in slices if wrong[part].sum() <= limit * total[part].sum()]
    found = slice(*longest_run(own, total, limit))
    assert found in pure
    assert own[found].sum() == max(own[part].sum() for part in pure)


@given(st.integers(0, 10_000))
def test_merging_leaves_no_two_boxes_that_could_still_merge(seed):
    cases = Cases.from_xy(*random_table(seed, 40), "classification")
    space = Space(cases.schema, cases.values)
    points = space.points(cases.values)
    others = points.take(cases.y != 0)
    singles = [Box.around(0, points.take(np.array([row])), space) for row in np.flatnonzero(cases.y == 0)]
    merged = [box for box, _ in merge_pure([box for box in singles if not box.holds(others).any()], others, space)]
    for position, box in enumerate(merged):
        assert not box.holds(others).any()
        assert all(box.join(other).holds(others).any() for other in merged[:position])


@pytest.mark.parametrize(("table", "blocks", "clauses", "accuracy"), [("iris", 9, 20, 0.94), ("cancer", 20, 65, 0.96)])
def test_few_rules_classify_well(request, table, blocks, clauses, accuracy):
    table = request.getfixturevalue(table)
    model = HyperblockClassifier().fit(table.X, table.y)
    assert model.score(table.X, table.y) == 1
    assert len(model.blocks_) <= blocks
    assert sum(len(block.clauses) for block in model.blocks_) <= clauses
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    assert cross_val_score(model, table.X, table.y, cv=folds).mean() >= accuracy


def test_a_case_in_no_block_takes_the_nearest():
    model = HyperblockClassifier().fit(pd.DataFrame({"x": [1, 2, 8, 9]}), list("aabb"))
    queries = pd.DataFrame({"x": [-50, 4.9, 5.1, 8]})
    assert model.predict(queries).tolist() == list("aabb")
    assert model.covers(queries).tolist() == [True, False, False, True]


def test_a_regression_target_is_cut_into_bands():
    cases = Cases.from_xy(pd.DataFrame({"x": range(90)}), np.arange(90) * 10.0)
    result = find_rules(cases, cases.labelled, cases.labelled[:0])
    assert sorted(map(str, result.blocks)) == [
        "30 ≤ x ≤ 59 → over 290, up to 590: 30 cases, none wrong",
        "x ≤ 29 → up to 290: 30 cases, none wrong",
        "x ≥ 60 → over 590: 30 cases, none wrong",
    ]


@parametrize_with_checks([HyperblockClassifier()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)
