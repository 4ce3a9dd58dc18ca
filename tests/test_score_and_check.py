import io
import json
import subprocess
import sys
import tracemalloc

import pandas as pd
import pytest

from surelens.cli import main
from surelens.core import calibrate_risk, read_table
from surelens.core.reading import delimited, grid
from surelens.core.tables.samples import SAMPLES

PENGUINS = SAMPLES["penguins"].path
ADDED = ["prediction", "risk", "refer", "outside", "reason"]


@pytest.fixture
def run(capsys):
    def command(name, new, *words):
        status = main([name, str(PENGUINS), str(new), "--target", "sex", "--model", "lda", *map(str, words)])
        return status, *capsys.readouterr()

    return command


@pytest.fixture
def new(write):
    frame = pd.read_csv(PENGUINS, dtype=str, keep_default_na=False)[:60].iloc[:, ::-1]
    frame = frame.assign(ticket=["007", "=1+1", "-1,5", *range(57)])
    return write(frame.to_csv(index=False), "new.csv")


def test_score_gives_every_row_back_as_python_does(run, new, tmp_path):
    status, out, _ = run("score", new, "--refer", 0.2, "--seed", 4, "--out", tmp_path / "out.csv", "--json")
    written, given = (pd.read_csv(path, dtype=str, keep_default_na=False) for path in (tmp_path / "out.csv", new))
    assert (status, list(written.columns)) == (0, [*given.columns, *ADDED, "row", "probability"])
    pd.testing.assert_frame_equal(written[given.columns], given.replace("=1+1", "'=1+1"))
    referral = calibrate_risk("lda", read_table(PENGUINS, "sex"), refer=0.2, random_state=4)
    expected = referral.score(new)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out.csv")[ADDED].fillna(""), expected[ADDED])
    summary = json.loads(out)
    assert (summary["rows"], summary["referred"]) == (60, expected["refer"].sum())
    assert summary["held_out"] == referral.to_dict()["held_out"]
    _, printed, said = run("score", new, "--refer", 0.2, "--seed", 4)
    assert pd.read_csv(io.StringIO(printed)).equals(pd.read_csv(tmp_path / "out.csv"))
    assert "Of 60 rows in new.csv" in said


def test_a_column_that_takes_a_verdicts_name_is_kept_and_noted(run, new, write):
    _, printed, said = run("score", write(new.read_text().replace("ticket", "risk"), "clash.csv"))
    assert "risk,prediction,risk.1,refer" in printed
    assert "the added ones are 'risk.1'" in said


@pytest.mark.parametrize("command", ["score", "check"])
def test_a_note_on_reading_names_its_file(new, write, tmp_path, capsys, command):
    old = write(f"Penguins\n{PENGUINS.read_text()}", "old.csv")
    with pd.ExcelWriter(tmp_path / "new.xlsx") as book:
        pd.read_csv(new).drop(columns="ticket").to_excel(book, index=False)
        book.sheets["Sheet1"].merge_cells("A2:A3")
    assert main([command, str(old), str(tmp_path / "new.xlsx"), "--target", "sex", "--model", "lda"]) == 0
    said = capsys.readouterr().err
    assert "Note: old.csv: Skipped 1 line above the table." in said
    assert "Note: new.xlsx: A merged cell" in said
    assert "Note: Skipped" not in said


def test_memory_does_not_grow_with_the_file(run, new, write, tmp_path, monkeypatch):
    monkeypatch.setattr(grid, "_ROWS_AT_ONCE", 1000)
    monkeypatch.setattr(grid, "MOST_ROWS", 1000)  # up to that many are held, to find totals
    monkeypatch.setattr(delimited, "_BLOCK", 2**14)
    header, *lines = new.read_text().splitlines(keepends=True)
    peaks = []
    for repeats in (1, 40, 200):
        path = write(header + "".join(lines) * repeats, "long.csv")
        tracemalloc.start()
        assert run("score", path, "--out", tmp_path / "out.csv")[0] == 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert len(pd.read_csv(tmp_path / "out.csv")) == 12_000
    assert peaks[2] < 1.3 * peaks[1]


def test_a_fault_late_in_the_file_leaves_an_older_result_as_it_was(run, new, write, tmp_path, monkeypatch):
    monkeypatch.setattr(grid, "_ROWS_AT_ONCE", 10)
    broken = write(new.read_text() + "1," * 20 + "\n", "broken.csv")
    out = write("older", "out.csv")
    status, _, said = run("score", broken, "--out", out)
    assert (status, out.read_text(), len(list(tmp_path.iterdir()))) == (2, "older", 3)
    assert "Line 62 of broken.csv" in said


def test_check_exits_with_1_and_says_which_bound_failed(run, new):
    assert run("check", new, "--min", "accuracy=0.6", "--max", "outside=20%")[0] == 0
    status, out, _ = run("check", new, "--min", "accuracy=0.6", "--max", "referred=0")
    assert (status, "Passed: accuracy is" in out, "FAILED: referred is" in out) == (1, True, True)
    assert "species: “Adelie”" in out
    status, out, said = run("check", new, "--min", "roc_auc=1", "--json")
    found = json.loads(out)
    assert (status, found["passed"], found["bounds"][0]["value"]) == (1, False, found["metrics"]["roc_auc"]["value"])
    assert said.startswith("FAILED: roc_auc")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["check", "--min", "accuracy"], "takes METRIC=X"),
        (["check", "--min", "r2=0.5"], "There is no metric 'r2'"),
        (["check", "--max", "outside=x"], "is not a number"),
        (["score", "--refer", "10"], "--refer must be a number from 0 to 1"),
        (["score", "--refer", "0.1", "--max-error", "0.1"], "only one of them"),
        (["score", "--json"], "--out"),
        (["score", "--out", "o.parquet"], "name it o.csv"),
    ],
)
def test_bad_options_exit_with_2(run, new, words, cause):
    status, out, said = run(words[0], new, *words[1:])
    assert (status, out, cause in said) == (2, "", True)


def test_neither_input_is_overwritten_and_a_missing_one_is_named(run, new):
    assert "would overwrite an input" in run("score", new, "--out", new)[2]
    assert "There is no file" in run("check", new.with_name("absent.csv"))[2]


@pytest.mark.processes
def test_a_failed_check_fails_even_if_nobody_reads_its_output():
    words = [sys.executable, "-m", "surelens.cli", "check", PENGUINS, PENGUINS, "--model", "lda", "--max", "referred=0"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (b"Traceback" in process.stderr.read(), process.wait()) == (False, 1)
