"""Damaged files, dead processes and small machines: each gets a repair or one true message."""

import os
import signal
import sqlite3
import sys
import tempfile
from collections import namedtuple
from pathlib import Path

import numba
import psutil
import pytest

from surelens.cli import main
from surelens.core import numba_cache, read_table
from surelens.core.analysis.data import library
from surelens.core.analysis.shared.training_set_fit import training_set_fit
from surelens.core.analysis.workspace import Workspace
from surelens.core.errors import InputError
from surelens.core.parallel import map_in_order
from surelens.core.reading import limits
from surelens.core.reading.options import Reading
from surelens.core.storage.state import DamagedError
from surelens.core.tables.choices import Choices
from surelens.core.tables.samples import SAMPLES

PENGUINS = SAMPLES["penguins"].path


def halve(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def open_penguins(workspace):
    return library.open_file(workspace, PENGUINS, "birds.csv", Reading(), Choices())


def test_damaged_cells_are_rebuilt_from_the_copy_of_the_file(workspace):
    analysis = open_penguins(workspace)
    halve(workspace.store.files(analysis.id).folder / analysis.files[0])
    assert Workspace(workspace.folder).analysis(analysis.id).table.frame.equals(analysis.table.frame)


def test_without_a_copy_it_is_named_blocks_no_other_and_returns_with_its_file(workspace):
    sound = library.open_sample(workspace, "iris")
    damaged = open_penguins(workspace)
    workspace.store.change(damaged.id, target="sex")
    halve(workspace.store.files(damaged.id).folder / damaged.files[0])
    workspace.store.source(damaged.id).unlink()
    restarted = Workspace(workspace.folder)
    with pytest.raises(DamagedError, match="birds"):
        restarted.analysis(damaged.id)
    assert library.latest(restarted).id == sound.id
    assert open_penguins(restarted).table.target == "sex"


@pytest.mark.parametrize("harm", [halve, Path.unlink])
def test_a_result_that_cannot_be_read_is_computed_again(workspace, in_this_process, harm):
    analysis = open_penguins(workspace)
    job = training_set_fit(workspace, analysis)
    harm(workspace.store.files(analysis.id).folder / f"{job.id}.parquet")
    again = training_set_fit(Workspace(workspace.folder), analysis)
    assert (again.result.predicted == job.result.predicted).all()


def test_results_can_be_cleared_and_return(workspace, in_this_process):
    analysis = open_penguins(workspace)
    bare = library.sizes(workspace, analysis.id)
    spec = training_set_fit(workspace, analysis).spec
    total, results = library.sizes(workspace, analysis.id)
    assert results > bare[1] == 0
    assert total == bare[0] + results
    library.clear_results(workspace, analysis)
    assert (library.sizes(workspace, analysis.id), workspace.jobs.peek(analysis, spec)) == (bare, None)
    assert training_set_fit(workspace, analysis).done


def test_a_damaged_database_is_named_and_left_untouched(workspace):
    open_penguins(workspace)
    workspace.close()
    path = workspace.folder / "surelens.sqlite"
    path.write_bytes(damaged := path.read_bytes()[:4096] + b"\xff" * 4096 + path.read_bytes()[8192:])
    with pytest.raises(InputError, match=r"surelens\.sqlite is damaged"):
        Workspace(workspace.folder)
    assert path.read_bytes() == damaged


def test_a_database_that_turns_read_only_refuses_the_edit_and_recovers(workspace, monkeypatch):
    analysis = open_penguins(workspace)
    connect = sqlite3.connect
    workspace.close()
    with monkeypatch.context() as patch:  # permissions would not bind root
        patch.setattr(sqlite3, "connect", lambda path, **more: connect(f"file:{path}?mode=ro", uri=True, **more))
        with pytest.raises(InputError, match="is read-only"):
            workspace.store.rename(analysis.id, "lost")
        patch.setattr(os, "access", lambda path, mode: False)
        with pytest.raises(InputError, match="is read-only"):
            Workspace(workspace.folder)
    workspace.store.rename(analysis.id, "kept")
    assert workspace.analysis(analysis.id).name == "kept"


def test_a_closed_workspace_holds_no_file_open(workspace):
    open_penguins(workspace)
    workspace.close()
    assert not [file for file in psutil.Process().open_files() if file.path.startswith(str(workspace.folder))]


def test_an_old_sqlite_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(InputError, match=r"SQLite 3\.35"):
        Workspace(tmp_path)


def test_a_table_past_the_limit_or_the_memory_is_refused_before_its_end_is_read(write, monkeypatch):
    path = write((b"1," * 200 + b"1\n") * 50_000 + b'"a quotation that is never closed')
    monkeypatch.setattr(limits, "MAX_CELLS", 200 * 20_000)
    with pytest.raises(InputError, match="the limit of"):
        read_table(path)
    monkeypatch.setattr(limits, "MAX_CELLS", 201 * 50_000)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: namedtuple("Memory", "available")(2**26))
    with pytest.raises(InputError, match=r"only 0\.1 GB are free"):
        read_table(path)


def test_numba_finds_a_cache_when_the_home_is_read_only(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(numba_cache.platformdirs, "user_cache_path", lambda *_, **__: tmp_path / "file" / "numba")
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setenv("NUMBA_CACHE_DIR", "")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    numba_cache.find_a_place()
    assert Path(numba.config.CACHE_DIR).parent == tmp_path


def test_csv_on_a_windows_console_has_single_line_ends(tmp_path, monkeypatch):
    with (tmp_path / "out").open("w", newline="\r\n") as console:
        monkeypatch.setattr(sys, "stdout", console)
        assert main(["reliability", str(SAMPLES["iris"].path)]) == 0
    assert (tmp_path / "out").read_bytes().count(b"\r\n") > 1
    assert b"\r\r" not in (tmp_path / "out").read_bytes()


@pytest.mark.processes
def test_a_fit_that_is_killed_is_one_sentence():
    own = os.getpid()
    with pytest.raises(InputError, match="lack of memory"):
        list(map_in_order(lambda item: os.getpid() == own or os.kill(os.getpid(), signal.SIGKILL), range(4), 2))
