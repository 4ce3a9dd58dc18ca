"""Nothing is lost: to a kill, another tab or a full disk; and an analysis travels whole."""

import errno
import json
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from surelens.core.data.reading import Reading
from surelens.core.data.table import source_cells
from surelens.core.errors import InputError
from surelens.core.workspace import archive, database
from surelens.core.workspace.analysis import Choices
from surelens.core.workspace.rules import RuleDesk
from surelens.core.workspace.side_tables import add_side_table, side_cells, side_table
from surelens.core.workspace.store import page_loaded
from surelens.core.workspace.sureness import sureness_settings
from surelens.core.workspace.workspace import Workspace


@pytest.fixture
def worked(workspace):
    analysis = workspace.store.change(workspace.open_sample("penguins").id, ignore=["year"], model="lda")
    subset = workspace.subset(analysis)
    subset.apply("pin", analysis.pool_order[20:25])
    subset.name(subset.history().current.id, "five pinned")
    subset.apply("ban", analysis.pool_order[:2])
    subset.undo()
    workspace.keep_selection(analysis, [{"op": "invert"}], "all")
    RuleDesk(workspace, analysis).delete([0])
    add_side_table(workspace.store, analysis, "query", "new.csv", analysis.cells[:3])
    return analysis


def contents(workspace, analysis):
    query = side_cells(workspace.store, analysis, side_table(workspace.store, analysis, "query"))
    subset = workspace.subset(analysis)
    return (
        analysis.cells.to_csv(), analysis.table.to_dict(), analysis.model_key, subset.history(),
        subset.standings().tolist(), workspace.kept_selection(analysis, "all"),
        RuleDesk(workspace, analysis).rules.blocks, query.to_csv(),
    )  # fmt: skip


def exported(workspace, analysis, path):
    with path.open("wb") as file:
        archive.export_analysis(workspace.store, analysis, file)
    return path


def imported(workspace, path):
    return workspace.open_file(path, path.name, Reading(), Choices())


def rewritten(path, **changes):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(new := path.with_name("changed.surelens"), "w") as packed:
        for name in old.namelist():
            packed.writestr(
                name, json.dumps(json.loads(old.read(name)) | changes) if name.endswith("json") else old.read(name)
            )
        packed.writestr("../outside.parquet", "x")
    return new


def test_an_analysis_exports_imports_and_duplicates_whole(workspace, worked, tmp_path):
    path, elsewhere = exported(workspace, worked, tmp_path / "a.surelens"), Workspace(tmp_path / "elsewhere")
    assert {Path(name).suffix for name in zipfile.ZipFile(path).namelist()} == {".json", ".parquet"}
    copy, expected = archive.duplicate_analysis(workspace.store, worked), contents(workspace, worked)
    assert contents(elsewhere, imported(elsewhere, rewritten(path))) == contents(workspace, copy) == expected
    assert not list(tmp_path.rglob("outside.parquet"))

    workspace.subset(copy).reset(copy.split.pool, "Everything.")
    assert contents(workspace, worked) == expected
    workspace.delete(worked.id)
    workspace.store.rename(copy.id, "mine")
    assert [name for _, name, _ in workspace.store.recent()] == ["mine"]
    assert not workspace.store.files(worked.id).exists()


@pytest.mark.parametrize(
    ("changes", "cause"), [({"format": 99}, "newer Surelens"), ({"moves": [{}]}, "no whole Surelens")]
)
def test_a_newer_or_damaged_file_is_refused_and_leaves_nothing(workspace, tmp_path, changes, cause):
    path = rewritten(exported(workspace, workspace.latest(), tmp_path / "a.surelens"), **changes)
    before = set(workspace.store.folder.iterdir())
    with pytest.raises(InputError, match=cause):
        imported(workspace, path)
    assert (set(workspace.store.folder.iterdir()), len(workspace.store.recent())) == (before, 1)


@pytest.mark.parametrize("version", range(1, len(archive.UPGRADES) + 2))
def test_an_exported_analysis_of_every_format_opens(workspace, version):
    analysis = imported(workspace, Path(__file__).parents[1] / "fixtures" / f"analysis-{version}.surelens")
    assert [(move.size, move.name) for move in workspace.subset(analysis).history().done] == [(6, None), (11, "pinned")]
    assert workspace.selected(analysis, workspace.kept_selection(analysis, "short petals")).sum() == 50
    assert RuleDesk(workspace, analysis).block(0).name == "mine"


def test_format_1_keeps_its_split_where_work_was_done_on_it_and_gets_a_fair_one_elsewhere(tmp_path):
    fixtures = Path(__file__).parents[1] / "fixtures"
    workspace = Workspace(shutil.copytree(fixtures / "ratings-1", tmp_path / "old"))
    stored = {name: workspace.store.get(key) for key, name, _ in workspace.store.recent()}
    fair = stored["worked"].cases.splitter.split(stored["worked"].cases.labelled, 0).pool.tolist()
    assert not workspace.store.database.run("SELECT * FROM jobs")
    for analysis in (stored["worked"], imported(workspace, fixtures / "ratings-1.surelens")):
        assert analysis.is_skewed
        assert workspace.subset(analysis).rows().tolist() == analysis.split.pool.tolist() != fair
    assert imported(workspace, exported(workspace, stored["worked"], tmp_path / "again.surelens")).is_skewed

    for analysis in (stored["untouched"], workspace.store.change(stored["worked"].id, first_split=False)):
        assert analysis.split.pool.tolist() == fair
        assert set(workspace.subset(analysis).rows()) < set(fair)
        assert sureness_settings(workspace.store, analysis)["splits"] == 7
    again = workspace.store.add("worked", stored["worked"].cells, [], Choices("stars", "regression", model="linear"))
    assert again.id == stored["worked"].id


def test_a_later_format_upgrades_what_is_stored(workspace, tmp_path, monkeypatch):
    path = exported(workspace, workspace.latest(), tmp_path / "a.surelens")
    monkeypatch.setattr(database, "UPGRADES", [*database.UPGRADES, "UPDATE analyses SET name = name || '!';"])
    monkeypatch.setattr(archive, "UPGRADES", [*archive.UPGRADES, lambda old: old | {"name": "upgraded"}])
    for _ in range(2):
        assert Workspace(workspace.store.folder).latest().name == "Breast cancer!"
    assert imported(workspace, path).name == "upgraded"


def test_after_a_kill_every_acknowledged_move_is_there(tmp_path):
    script = f"""
from surelens.core.workspace.workspace import Workspace
workspace = Workspace({str(tmp_path)!r})
analysis = workspace.latest()
for move in range(10**6):
    workspace.subset(analysis).reset(analysis.split.pool[: move % 400], str(move))
    print(move, flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as server:
        acknowledged = [server.stdout.readline().strip() for _ in range(50)]
        server.kill()
        acknowledged += [line.strip() for line in server.stdout if line.endswith("\n")]
    workspace = Workspace(tmp_path)
    moves = workspace.subset(workspace.latest()).history().done[1:]
    assert [move.words for move in moves[: len(acknowledged)]] == acknowledged
    assert len(workspace.subset(workspace.latest()).rows()) == int(moves[-1].words) % 400


def test_a_tab_cannot_overwrite_what_another_has_changed(workspace):
    analysis = workspace.open_sample("iris")
    first, second = (
        {"analysis_id": analysis.id, "basis": analysis.basis, "loaded": time.time() - age} for age in (2, 1)
    )
    for _ in range(2):
        RuleDesk(workspace, workspace.current(**first)).delete([0])
    workspace.use_model(workspace.current(**first), "tree")
    with pytest.raises(InputError, match="another tab"):
        RuleDesk(workspace, workspace.current(**second)).delete([0])
    with pytest.raises(InputError, match="another tab"):
        workspace.use_model(workspace.current(**second), "svm")
    assert workspace.use_model(workspace.current(**second | {"loaded": time.time()}), "lda").model_key == "lda"
    page_loaded.set(None)


def test_a_full_disk_is_a_message_and_damages_nothing(workspace, worked, monkeypatch):
    def half_written(frame, path, **options):
        path.write_bytes(b"PAR1")
        raise OSError(errno.ENOSPC, "No space left on device")

    expected, files = contents(workspace, worked), set(workspace.store.folder.rglob("*"))
    with monkeypatch.context() as patch:
        patch.setattr(pd.DataFrame, "to_parquet", half_written)
        with pytest.raises(InputError, match="No space left"):
            workspace.open_sample("iris")
        assert "Free some space" in workspace.predictions(worked).words
    workspace.store.database.run("PRAGMA max_page_count = 1")
    with pytest.raises(InputError, match="disk is full"):
        workspace.subset(worked).reset(worked.split.pool, "A long story. " * 10_000)
    assert (contents(workspace, worked), set(workspace.store.folder.rglob("*"))) == (expected, files)
    workspace.store.database.run("PRAGMA max_page_count = 1000000")
    assert workspace.jobs.retry(workspace.predictions(worked).id).done


def test_reading_a_file_again_keeps_an_analysis_that_was_worked_on(workspace, write):
    path = write("x,class\n" + "".join(f'"1,{200 + n}",{"ab"[n % 2]}\n' for n in range(20)))
    first = workspace.open_file(path, "t.csv", Reading(), Choices())
    path.unlink()
    second = workspace.read_again(first, decimal=",")
    assert (second.table.X["x"][1], len(workspace.store.recent())) == (1.201, 1)
    workspace.subset(second).reset(np.arange(20), "Everything.")
    assert workspace.read_again(second, decimal=None).table.X["x"][1] == 1201
    assert workspace.subset(workspace.store.get(second.id)).history().current.words.startswith("Everything")


def test_another_split_or_missing_code_hides_the_old_results(workspace):
    frame = pd.DataFrame({"x": [-9, *range(5, 34)], "y": np.resize(list("ab"), 30)})
    before = workspace.store.add("t", *source_cells(frame), Choices())
    for change in ({"missing": ["-9"]}, {"seed": 1}):
        after = workspace.store.change(before.id, **change)
        assert workspace.predictions(after).id != workspace.predictions(before).id
        before = after
