from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from surelens.core.errors import InputError
from surelens.core.workspace.block_brushes import brushed_block
from surelens.core.workspace.rules import RuleDesk, RuleSettings
from surelens.core.workspace.workspace import Workspace


@pytest.fixture
def stripes(analyse):
    """Ten copies each of 0 to 8: `a` up to 2, `b` from 3 to 5, and `a` again."""
    x = np.arange(90) % 9
    return analyse(pd.DataFrame({"w": 1, "x": x, "y": np.where((x >= 3) & (x <= 5), "b", "a")}), target="y")


@pytest.fixture
def desk(workspace, stripes):
    return lambda: RuleDesk(workspace, stripes)


def positions(desk, label):
    return [position for position, block in enumerate(desk.rules.blocks) if block.label == label]


def test_an_edit_is_scored_undone_and_never_touched_by_other_settings(workspace, stripes, desk):
    [middle] = positions(desk(), "b")
    desk().set_bound(middle, "x", 1, 6)
    rules, x = desk().rules, stripes.table.X["x"].to_numpy()
    assert rules.intruders(middle).tolist() == rules.contested.tolist() == np.flatnonzero(x == 6).tolist()
    assert rules.unseen_counts[middle, 0] == np.isin(x[stripes.split.unseen], [3, 4, 5, 6]).sum()
    with pytest.raises(InputError, match="cannot run from 7 down to 6"):
        desk().set_bound(middle, "x", 0, 7)

    desk().put(middle, replace(desk().block(middle), name="mine"))
    desk().set_up(RuleSettings(min_size=1_000))
    assert desk().rules.blocks == []
    desk().show(edited=True)
    assert str(RuleDesk(Workspace(workspace.store.folder), stripes).block(middle)).startswith("mine: 3 ≤ x ≤ 6 → b")
    desk().undo()
    assert desk().block(middle).name is None


def test_merge_and_delete(desk):
    with pytest.raises(InputError, match="same class"):
        desk().merge([0, 1, 2])
    merged = desk().merge(positions(desk(), "a"))
    assert (desk().block(merged).clauses, desk().block(merged).size) == ([], 54)
    assert desk().rules.unseen_accuracy == 1  # the pure rule wins where they overlap
    desk().delete([merged])
    assert len(desk().rules.uncovered) == 60


def test_rules_can_be_built_from_the_subset_which_leaves_the_held_out_rows_alone(workspace, stripes, desk):
    workspace.store.set_state(stripes.id, "training", "subset")
    assert desk().rules.training.tolist() == workspace.subset(stripes).rows().tolist()
    assert desk().rules.unseen.tolist() == stripes.split.stop.tolist()


@pytest.mark.parametrize(
    ("brushes", "cause"),
    [({"c1": {"ranges": [[0, 1], [4, 5]], "missing": False}}, "exactly one range"), ({"c2": {}}, "only the features")],
)
def test_brushes_that_are_no_block_are_explained(stripes, brushes, cause):
    with pytest.raises(InputError, match=cause):
        brushed_block(stripes, [{"op": "add", "brushes": brushes}])
