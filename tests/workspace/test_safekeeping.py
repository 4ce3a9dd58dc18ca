"""Nothing is lost: to a kill, another tab or a full disk; and an analysis travels whole."""

import errno
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from surelens.core.analysis.data import library
from surelens.core.analysis.data.library import latest, open_file, open_sample
from surelens.core.analysis.rules import operations as rule_edits
from surelens.core.analysis.rules.sets import RuleSets
from surelens.core.analysis.shared import selection
from surelens.core.analysis.shared.selection import kept_selection
from surelens.core.analysis.shared.side_tables import add_side_table, side_cells, side_table
from surelens.core.analysis.shared.training import subset_of
from surelens.core.analysis.shared.training_set_fit import training_set_fit
from surelens.core.analysis.workspace import Workspace
from surelens.core.errors import InputError
from surelens.core.jobs.spec import JobContext
from surelens.core.reading.options import Reading
from surelens.core.storage import archive, migrations
from surelens.core.tables.choices import Choices


@pytest.fixture
def worked(workspace):
    analysis = workspace.store.change(open_sample(workspace, "penguins").id, ignore=["year"], model="lda")
    subset = subset_of(workspace, analysis)
    subset.apply("pin", analysis.training_order[20:25])
    subset.name(subset.history().current.id, "five pinned")
    subset.apply("ban", analysis.training_order[:2])
    subset.undo()
    selection.save(workspace, analysis, "all", [{"op": "invert"}])
    rule_edits.delete(workspace, analysis, RuleSets(workspace, analysis).version.ids[:1])
    add_side_table(workspace, analysis, "query", "new.csv", analysis.cells[:3])
    return analysis


def contents(workspace, analysis):
    query = side_cells(JobContext(analysis, store=workspace.store), side_table(workspace, analysis, "query"))
    subset = subset_of(workspace, analysis)
    return (
        analysis.cells.to_csv(),
        analysis.table.columns,
        analysis.model_key,
        subset.history(),
        subset.standings().tolist(),
        kept_selection(workspace, analysis, "all"),
        RuleSets(workspace, analysis).rules.blocks,
        query.to_csv(),
    )


def exported(workspace, analysis, path):
    with path.open("wb") as file:
        archive.export_analysis(workspace.store, analysis, file, archive.Attachments())
    return path


def imported(workspace, path):
    return open_file(workspace, path, path.name, Reading(), Choices())


def rewritten(path, **changes):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(new := path.with_name("changed.surelens"), "w") as packed:
        for name in old.namelist():
            packed.writestr(
                name, json.dumps(json.loads(old.read(name)) | changes) if name.endswith("json") else old.read(name)
            )
        packed.writestr("../outside.parquet", "x")
    return new


def test_an_analysis_exports_imports_and_duplicates_whole(workspace, worked, tmp_path):
    path = exported(workspace, worked, tmp_path / "a.surelens")
    elsewhere = Workspace(tmp_path / "elsewhere")
    assert {Path(name).suffix for name in zipfile.ZipFile(path).namelist()} == {".json", ".parquet"}
    copy = archive.duplicate_analysis(workspace.store, worked)
    expected = contents(workspace, worked)
    assert contents(elsewhere, imported(elsewhere, rewritten(path))) == contents(workspace, copy) == expected
    assert not list(tmp_path.rglob("outside.parquet"))

    subset_of(workspace, copy).reset(copy.split.pool, "Everything.")
    assert contents(workspace, worked) == expected
    library.delete(workspace, copy, worked.id)
    workspace.store.rename(copy.id, "mine")
    assert [name for _, name, *_ in workspace.store.recent()] == ["mine"]
    assert not workspace.store.files(worked.id).names()


@pytest.mark.parametrize(
    ("changes", "cause"), [({"format": 99}, "newer Surelens"), ({"moves": [{}]}, "not a complete Surelens")]
)
def test_a_newer_or_damaged_file_is_refused_and_leaves_nothing(workspace, tmp_path, changes, cause):
    path = rewritten(exported(workspace, latest(workspace), tmp_path / "a.surelens"), **changes)
    before = set(workspace.folder.iterdir())
    with pytest.raises(InputError, match=cause):
        imported(workspace, path)
    assert (set(workspace.folder.iterdir()), len(workspace.store.recent())) == (before, 1)


def test_a_later_format_upgrades_what_is_stored(workspace, tmp_path, monkeypatch):
    path = exported(workspace, latest(workspace), tmp_path / "a.surelens")
    later = [*migrations.UPGRADES, lambda record, folder: record | {"name": record["name"] + "!"}]
    monkeypatch.setattr(migrations, "UPGRADES", later)
    for _ in range(2):
        assert latest(Workspace(workspace.folder)).name == "Breast cancer!"
    assert imported(workspace, path).name == "Breast cancer!"


def test_after_a_kill_every_acknowledged_move_is_there(tmp_path):
    script = f"""
from surelens.core.analysis.data.library import latest
from surelens.core.analysis.shared.training import subset_of
from surelens.core.analysis.workspace import Workspace
workspace = Workspace({str(tmp_path)!r})
analysis = latest(workspace)
for move in range(10**6):
    subset_of(workspace, analysis).reset(analysis.split.pool[: move % 400], str(move))
    print(move, flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as server:
        acknowledged = [server.stdout.readline().strip() for _ in range(50)]
        server.kill()
        acknowledged += [line.strip() for line in server.stdout if line.endswith("\n")]
    workspace = Workspace(tmp_path)
    moves = subset_of(workspace, latest(workspace)).history().done[1:]
    assert [move.words for move in moves[: len(acknowledged)]] == acknowledged
    assert len(subset_of(workspace, latest(workspace)).rows()) == int(moves[-1].words) % 400


def test_a_full_disk_is_a_message_and_damages_nothing(workspace, worked, monkeypatch):
    def half_written(frame, path, **options):
        path.write_bytes(b"PAR1")
        raise OSError(errno.ENOSPC, "No space left on device")

    expected = contents(workspace, worked)
    files = set(workspace.folder.rglob("*"))
    with monkeypatch.context() as patch:
        patch.setattr(pd.DataFrame, "to_parquet", half_written)
        with pytest.raises(InputError, match="No space left"):
            open_sample(workspace, "iris")
        assert "Free some space" in training_set_fit(workspace, worked).words
    workspace.store.database.run("PRAGMA max_page_count = 1")
    with pytest.raises(InputError, match="disk is full"):
        subset_of(workspace, worked).reset(worked.split.pool, "A long story. " * 10_000)
    assert (contents(workspace, worked), set(workspace.folder.rglob("*"))) == (expected, files)
    workspace.store.database.run("PRAGMA max_page_count = 1000000")
    workspace.queue.retry(training_set_fit(workspace, worked).id)
    assert training_set_fit(workspace, worked).done


def test_another_split_or_missing_code_hides_the_old_results(workspace, analyse):
    frame = pd.DataFrame({"x": [-9, *range(5, 34)], "y": np.resize(list("ab"), 30)})
    before = analyse(frame)
    for change in ({"missing": ["-9"]}, {"seed": 1}):
        after = workspace.store.change(before.id, **change)
        assert training_set_fit(workspace, after).id != training_set_fit(workspace, before).id
        before = after
