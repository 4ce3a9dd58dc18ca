"""Every supported format, the options for reading, the doubts that are raised, and the limits."""

import gzip
import io
import tracemalloc

import numpy as np
import openpyxl
import pandas as pd
import pytest

from surelens.core import read_table
from surelens.core.errors import InputError
from surelens.core.reading import limits
from surelens.core.reading.options import Offer
from surelens.core.tables.opening import source_cells
from surelens.core.tables.read_like import read_like


def offered(table):
    return [note.change for note in table.notes if isinstance(note, Offer)]


def test_a_workbook_with_a_merged_title_dates_and_a_second_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Empty"
    data = book.create_sheet("Data")
    other = book.create_sheet("2020")
    book.create_sheet("Cover", 0).append(["Exported, by hand"])
    data.append(["Results of the survey"])
    data.merge_cells("A1:D1")
    for row in [
        ["day", "dose", "dose", "class"],
        *([pd.Timestamp(2020, 1, n), n + 0.125, f"{n},5", "ab"[n % 2]] for n in range(1, 9)),
    ]:
        data.append(row)
    for row in [["x", "y"], [1.5, "a"], [2.5, "b"]]:
        other.append(row)
    book.save(path := tmp_path / "book.xlsx")
    table = read_table(path)
    assert table.frame.iloc[0].tolist() == ["2020-01-01", 1.125, 1.5, "b"]
    assert ([column.kind for column in table.columns][:3], offered(table)) == (
        ["date", "numeric", "numeric"],
        [{"sheet": "2020"}],
    )
    assert read_table(path, sheet="2020").frame["x"].tolist() == [1.5, 2.5]
    with pytest.raises(InputError, match="no sheet 'Dta'"):
        read_table(path, sheet="Dta")


def test_the_options_overrule_what_is_detected(write):
    path = write("a,b,c\nn:m:class\n1:2,5:č\n3:4,5:d\n".encode("cp1250"))
    table = read_table(path, separator=":", header_row=2, encoding="cp1250")
    assert table.frame.to_numpy().tolist() == [[1, 2.5, "č"], [3, 4.5, "d"]]
    assert len(read_table(write("x,y\np,q\nr,s\n"), header_row=0).frame) == 3
    for options, cause in [
        ({"separator": "ab"}, "one character"),
        ({"encoding": "x"}, "no encoding"),
        ({"header_row": 9}, "line 9"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_table(path, **options)


@pytest.mark.parametrize(
    ("cells", "first_as_read", "first_as_offered"),
    [
        (['"1,234"', '"5,678"'], 1234, 1.234),
        (["RED", "Red", "Red", "blue"], "RED", "Red"),
        (["high", *map(str, range(5, 14))], np.nan, "high"),
    ],
)
def test_what_is_ambiguous_comes_with_the_other_reading(write, cells, first_as_read, first_as_offered):
    path = write("x,class\n" + "".join(f"{cell},{'ab'[row % 2]}\n" for row, cell in enumerate(cells)))
    [change] = offered(table := read_table(path))
    other = read_table(path, **change)
    np.testing.assert_equal([table.frame["x"][0], other.frame["x"][0]], [first_as_read, first_as_offered])
    assert not offered(other)


def test_new_cases_are_read_with_the_tables_codes_and_spellings():
    table = read_table(
        pd.DataFrame({"n": [1.5, 2, 3], "c": ["Red", "Red", "red"], "y": list("aba")}), missing=[-9], merge=["c"]
    )
    new = read_like(table, source_cells(pd.DataFrame({"n": ["-9.0"], "c": ["RED"]}))[0], "new")
    np.testing.assert_equal(new.iloc[0].tolist(), [np.nan, "Red"])


def leaking(table):
    return [warning.column for warning in table.doubts if warning.kind == "leak"]


def test_giveaways_repeats_and_conflicts_are_named():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=400)
    frame = pd.DataFrame(
        {
            "fair": y + rng.normal(size=400) / 2,
            "bill": y * rng.uniform(5, 9, 400),
            "ward": np.array(["e", "w"])[y],
            "y": y,
        }
    )
    assert leaking(read_table(frame)) == ["bill", "ward"]
    priced = read_table(frame.assign(cents=frame["fair"] * 100), "fair")
    assert leaking(priced) == ["cents"]
    notes = " ".join(read_table(pd.concat([frame, frame[:3], frame[5:6].assign(y=1 - y[5])])).notes)
    assert "3 rows repeat" in notes
    assert "2 rows share their features" in notes


def zipped_workbook(rows):
    file = io.BytesIO()
    pd.DataFrame({"a": range(rows), "b": 1}).to_excel(file, index=False)
    return file.getvalue()


@pytest.mark.parametrize(
    ("limit", "name", "content"),
    [
        ({"MAX_ROWS": 1_000}, "t.csv.gz", lambda: gzip.compress(b"1,2\n" * 20_000_000, 1)),
        ({"MAX_BYTES": 2**23}, "t.csv.gz", lambda: gzip.compress(b"0" * 80_000_000, 1)),
        ({"MAX_CELLS": 100_000}, "t.csv.gz", lambda: gzip.compress((b"1;" * 399 + b"1\n") * 100_000, 1)),
        ({}, "t.csv.gz", lambda: gzip.compress(b"1," * 40_000_000, 1)),
        ({}, "t.csv", lambda: (b"1," * 10_000 + b"1\n") * 2),
        ({"MAX_ROWS": 1_000}, "t.parquet", lambda: pd.DataFrame({"a": np.zeros(5_000_000), "b": 0.0}).to_parquet()),
        ({"MAX_ROWS": 5}, "t.xlsx", lambda: zipped_workbook(7)),
        ({"MAX_BYTES": 60_000}, "t.xlsx", lambda: zipped_workbook(2_000)),
    ],
)
def test_input_past_a_limit_is_refused_without_being_loaded(write, monkeypatch, limit, name, content):
    path = write(content(), name)
    for setting, value in limit.items():
        monkeypatch.setattr(limits, setting, value)
    tracemalloc.start()
    with pytest.raises(InputError, match="the limit of"):
        read_table(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40_000_000


def test_line_breaks_in_quotes_and_empty_lines_do_not_count_as_rows(write, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 4)
    assert len(read_table(write("x,class\r\n" + ('1.5,"' + "a\n" * 200 + 'a"' + "\r\n" * 200) * 4)).frame) == 4
