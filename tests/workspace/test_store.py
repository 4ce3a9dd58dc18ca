import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from surelens.core.errors import InputError
from surelens.core.workspace.database import UPGRADES
from surelens.core.workspace.noise import noise_settings
from surelens.core.workspace.rows import cell_texts, sorted_rows
from surelens.core.workspace.sureness import sureness_settings
from surelens.core.workspace.workspace import Workspace

SHORT_PETALS = [{"op": "add", "brushes": {"c2": {"ranges": [[0, 2]], "missing": False}}}]


def test_everything_is_there_after_a_restart(workspace):
    analysis = workspace.store.change(workspace.open_sample("iris").id, ignore=["sepal width (cm)"], model="lda")
    workspace.keep_selection(analysis, SHORT_PETALS)
    workspace.subset(analysis).apply("pin", analysis.split.pool[:5])
    later = Workspace(workspace.store.folder)
    again = later.open_sample("iris")
    assert (again.id, again.model_key, again.table.to_dict()) == (analysis.id, "lda", analysis.table.to_dict())
    assert later.kept_selection(again) == SHORT_PETALS
    assert later.subset(again).rows().tolist() == workspace.subset(analysis).rows().tolist()


@pytest.mark.parametrize("version", range(1, len(UPGRADES) + 1))
def test_a_stored_workspace_of_every_format_opens(tmp_path, version):
    shutil.copytree(Path(__file__).parents[1] / "fixtures" / f"workspace-{version}", tmp_path / "old")
    workspace = Workspace(tmp_path / "old")
    [(analysis_id, name, _)] = workspace.store.recent()
    analysis = workspace.store.get(analysis_id)
    assert (name, analysis.table.X.shape, analysis.model_key) == ("Iris", (150, 3), "lda")
    assert workspace.selected(analysis, workspace.kept_selection(analysis, "short petals")).sum() == 50
    assert [(move.size, move.name) for move in workspace.subset(analysis).history().done] == [(6, None), (11, "pinned")]
    assert set(workspace.subset(analysis).rows()) <= set(analysis.split.pool)


def test_a_newer_workspace_is_refused_untouched(workspace):
    path = workspace.store.folder / "surelens.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(f"PRAGMA user_version = {len(UPGRADES) + 1}")
    before = path.read_bytes()
    with pytest.raises(InputError, match="newer Surelens"):
        Workspace(workspace.store.folder)
    assert path.read_bytes() == before


def test_a_refused_change_changes_nothing(workspace):
    analysis = workspace.open_sample("iris")
    with pytest.raises(InputError, match="cannot be a regression target"):
        workspace.store.change(analysis.id, task="regression")
    assert workspace.store.get(analysis.id).basis == analysis.basis


def test_old_results_never_pass_for_current_ones(workspace):
    before = workspace.open_sample("iris")
    old = workspace.predictions(before)
    after = workspace.store.change(before.id, ignore=["petal width (cm)", "petal length (cm)"])
    new = workspace.predictions(after)
    assert workspace.jobs.summary(new)["stop_score"] < workspace.jobs.summary(old)["stop_score"]
    with pytest.raises(InputError, match="changed in another tab"):
        workspace.current(before.id, before.basis)


def test_a_selection_keeps_its_rows_when_its_column_is_read_differently(workspace):
    before = workspace.open_sample("iris")
    workspace.keep_selection(before, SHORT_PETALS)
    after = workspace.store.change(before.id, kinds={"petal length (cm)": "categorical"})
    assert np.flatnonzero(workspace.selected(after, workspace.kept_selection(after))).tolist() == list(range(50))


def test_rows_sort_by_value_and_show_as_written(analyse):
    frame = pd.DataFrame({"user id": ["1108034252451565568", "9", "10"], "x": [10, None, 9], "y": list("aba")})
    analysis, rows = analyse(frame), np.arange(3)
    assert sorted_rows(analysis, rows, (("c0", True),)).tolist() == [1, 2, 0]
    assert sorted_rows(analysis, rows, (("c1", False),)).tolist() == [0, 2, 1]
    assert sorted_rows(analysis, rows[:2], (("row", False),)).tolist() == [1, 0]
    assert cell_texts(analysis, rows[:2]) == [["1108034252451565568", "10", "a"], ["9", "", "b"]]


def test_a_large_table_starts_with_fewer_repeats(workspace, analyse):
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 9, (5_000, 251), dtype=np.uint8))
    analyses = workspace.open_sample("iris"), analyse(frame, target="250")
    assert [noise_settings(workspace.store, one)["draws"] for one in analyses] == [10, 3]
    assert [sureness_settings(workspace.store, one)["splits"] for one in analyses] == [50, 40]
