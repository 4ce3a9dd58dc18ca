"""Every benchmark runs at its tiny size, so that none breaks unnoticed. Nothing here is timed."""

import importlib
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from surelens._commands.arguments import parse
from surelens.core import read_table

FOLDER = Path(__file__).parents[1] / "benchmarks"


def scripts():
    """The files that can be run, unlike the modules that they share."""
    for path in sorted(FOLDER.rglob("*.py")):
        source = path.read_text(encoding="utf-8")
        if '__name__ == "__main__"' in source:
            module = path.relative_to(FOLDER).parts[0].removesuffix(".py")
            yield pytest.param(module, marks=[pytest.mark.browser] if "from chromium import" in source else [])


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    return importlib.import_module


@pytest.mark.processes
@pytest.mark.parametrize("script", list(scripts()))
def test_a_benchmark_runs_and_prints_figures(script, request, load, find_program):
    if request.node.get_closest_marker("browser"):
        find_program("Chromium or Chrome", *load("chromium").PROGRAMS)
    ended = subprocess.run(
        [sys.executable, "-m", script],
        cwd=FOLDER,
        env=os.environ | {"SURELENS_BENCHMARKS": "tiny", "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        timeout=900,
    )
    assert ended.returncode == 0, ended.stdout + ended.stderr
    assert re.search(r"\d\.\d|\d(%| ms| MB)", ended.stdout)


def test_the_command_lines_that_a_tiny_run_leaves_out_are_valid(load):
    growth = load("growth")
    for command in growth.COMMANDS.values():
        run, args = parse(growth.words_of(command, "table.csv", "folder"))
        assert callable(run)
        assert str(args.file) == "table.csv"


@pytest.mark.parametrize(("classes", "task"), [(2, "classification"), (50, "classification"), (0, "regression")])
def test_a_generated_table_is_read_with_the_target_that_it_is_meant_to_have(load, classes, task):
    table = read_table(load("data").make_table(1_000, classes))
    assert (table.target, table.task) == ("outcome", task)
    assert len(table.cases().classes or ()) == classes
