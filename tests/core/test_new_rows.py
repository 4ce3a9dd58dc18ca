"""New cases are read by the table's schema, each row by itself, and none is left out."""

import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surelens.core import read_table
from surelens.core.errors import InputError
from surelens.core.reading import delimited, limits
from surelens.core.tables.new_rows import RowReader
from surelens.core.tables.new_sources import NewSource
from surelens.core.tables.read_like import read_like

NAN = np.nan
TRAINING = "weight,dose,smoker,ward,y\n" + "".join(
    f"{900 + 40 * i} g,{i / 8},{'TRUE' if i % 2 else 'FALSE'},{'é' if i % 3 else 'B'},{i % 2}\n" for i in range(40)
)
CLEAN = "weight,dose,smoker,ward\n1200,1.5,TRUE,é\n950,0.25,FALSE,B\n"
VALUES = [[1200, 1.5, 1, 1], [950, 0.25, 0, 0]]


def reader_of(table):
    return RowReader(table.cases(), table)


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    (path := tmp_path_factory.mktemp("new") / "training.csv").write_text(TRAINING)
    return reader_of(read_table(path, "y", missing=["-9"]))


def values(reader, new):
    return np.vstack([rows.values for rows in NewSource(new, reader).pieces()])


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.rstrip(),
        CLEAN + "\n\n",
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "\t"),
        "Exported today\n\n" + CLEAN,
        "ward;smoker;dose;weight\né;true;1,5;1.200\nB;False;0,25;950 g\n",
        'weight,dose,smoker,ward\n"1,200 g","1.5",TRUE,"é"\n950.0,2.5e-1,FALSE,B\n',
        'weight dose smoker ward\n"1" 1200 1.5 TRUE é\n"2" 950 0.25 FALSE B\n',
    ],
)
def test_a_file_as_people_save_it_gives_the_same_values(reader, write, content):
    assert values(reader, write(content)).tolist() == VALUES


def test_other_formats_give_the_same_values(reader, write, tmp_path):
    frame = pd.read_csv(write(CLEAN))
    frame.to_parquet(tmp_path / "new.parquet")
    frame.to_excel(tmp_path / "new.xlsx", index=False)
    packed = write(gzip.compress(CLEAN.encode()), "new.csv.gz")
    for new in (frame, frame.astype("category"), tmp_path / "new.parquet", tmp_path / "new.xlsx", packed):
        assert values(reader, new).tolist() == VALUES


def test_the_encoding_is_told_from_beyond_a_long_plain_start(reader, write, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK", 64)
    lines = "weight,dose,smoker,ward\n" + "950,0.25,FALSE,B\n" * 20 + "1200,1.5,TRUE,é\n" * 9
    for shift in range(17):
        for encoding in ("utf-8", "cp1252"):
            assert values(reader, write((" " * shift + lines).encode(encoding)))[-1].tolist() == VALUES[0]


def test_only_empty_lines_are_left_out(reader, write):
    content = "weight,dose,smoker,ward\n\n1200,1.5,TRUE,é\n,,,\n\n950\nTotal,1.75,,\n,,,\n\n"
    expected = [VALUES[0], [950, NAN, NAN, NAN], [NAN, 1.75, NAN, NAN]]
    np.testing.assert_array_equal(values(reader, write(content)), expected)


def test_gaps_odd_cells_and_another_unit_are_told_apart(reader, write):
    [rows] = NewSource(write("weight,dose,smoker,ward\nNA,-9,?,-9\n1.2 kg,high,maybe,b\n"), reader).pieces()
    np.testing.assert_array_equal(rows.values, [[NAN] * 4, [NAN, NAN, -1, -1]])
    assert rows.unreadable.tolist() == [[False] * 4, [True, True, False, False]]


CELLS = st.sampled_from(
    ["", "NA", "1", "1.0", "1,5", "1,200", "1.200", "900 g", "TRUE", "true", "maybe", "é", "007", "-"]
)


@given(st.lists(st.lists(CELLS, min_size=4, max_size=4), min_size=2, max_size=6), st.sampled_from([",", ";"]))
def test_under_its_files_decimal_marks_a_row_depends_on_no_other(reader, rows, separator):
    cells = pd.DataFrame(rows, columns=["weight", "dose", "smoker", "ward"], dtype="str")
    whole = reader.read(cells, separator)
    alone = [reader.read(cells[row : row + 1], separator, whole.marks).values[0] for row in range(len(cells))]
    np.testing.assert_array_equal(whole.values, alone)


def test_one_slip_does_not_change_the_decimal_mark_of_other_columns(write):
    reader = reader_of(read_table(write("a,b,c,y\n" + '"1,200",1.5,2,n\n950,2.5,3,m\n' * 5)))
    assert values(reader, write('a,b,c\n"1,200",1.5,"2,5"\n', "new.csv")).tolist() == [[1200, 1.5, 2.5]]


def test_parquet_that_unpacks_past_the_limit_is_refused(reader, write, tmp_path, monkeypatch):
    rows = pd.read_csv(write(CLEAN)).iloc[[0] * 200].assign(remark="x" * 10_000)
    rows.to_parquet(tmp_path / "large.parquet", index=False)
    rows.to_parquet(tmp_path / "in groups.parquet", index=False, row_group_size=50)
    monkeypatch.setattr(limits, "MAX_BYTES", 1_000_000)
    assert values(reader, tmp_path / "in groups.parquet").tolist() == VALUES[:1] * 200
    with pytest.raises(InputError, match="when unpacked"):
        values(reader, tmp_path / "large.parquet")


def test_one_odd_word_among_truth_values_changes_no_other_query(reader, write):
    table = read_table(write(TRAINING), "y")
    cells = pd.DataFrame({"weight": "950", "dose": "1", "smoker": ["TRUE", "FALSE", "maybe"], "ward": "B"})
    assert table.cases().schema.to_values(read_like(table, cells, "new"))[:, 2].tolist() == [1, 0, -1]


@pytest.mark.parametrize(("form", "month"), [("%d/%m/%Y", 4), ("%m/%d/%Y", 3), ("%d.%m.%y", 4)])
def test_a_date_is_read_in_the_order_that_the_table_has(write, form, month):
    days = pd.date_range("2020-01-01", periods=40)
    frame = pd.DataFrame({"seen": days.strftime(form), "y": np.arange(40) % 2})
    reader = reader_of(read_table(write(frame.to_csv(index=False)), "y", kinds={"seen": "numeric"}))
    first = "03.04.21" if "." in form else "03/04/2021"
    found = values(reader, write(f"seen,note\n{first},\n2021-03-04,\n25/12/2021,\nsoon,\n", "new.csv"))[:, 0]
    expected = [f"2021-0{month}-0{7 - month}", "2021-03-04", "2021-12-25"]
    assert [reader.words(0, day) for day in found[:3]] == expected
    assert np.isnan(found[3])


def test_merged_spellings_and_a_table_without_a_header_carry_over(write):
    lines = "".join(f"{i / 2},{'Red' if i % 3 else 'red' if i % 2 else 'blue'},{i % 2}\n" for i in range(30))
    reader = reader_of(read_table(write(lines), merge=["column_2"]))
    for new in ("4.5,RED\n", "4.5,red,1\n"):
        assert values(reader, write(new, "new.csv")).tolist() == [[4.5, 0]]


def test_long_ids_in_parquet_keep_their_digits_beside_a_gap(reader, write, tmp_path):
    pd.read_csv(write(CLEAN)).assign(id=pd.array([2**60 + 1, None], "Int64")).to_parquet(tmp_path / "new.parquet")
    [rows] = NewSource(tmp_path / "new.parquet", reader).pieces()
    assert str(rows.cells["id"][0]) == str(2**60 + 1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("weight,dose,smoker,ward\n\n", "has no rows"),
        (CLEAN.replace("dose", "Dose"), "lacks 1 column of the table: 'dose'. It has 'Dose'"),
        (CLEAN + "1,2,TRUE,B\n" * 200 + "1,2,5,TRUE,B\n", "Line 204 of table.csv has 5 cells"),
        (CLEAN + '1,2,TRUE,"B\n1,2,TRUE,B\n', "never closed"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(reader, write, content, cause):
    with pytest.raises(InputError, match=cause):
        values(reader, write(content))


@pytest.mark.parametrize(
    ("separator", "cells"),
    [(";", ["3", "2,5", "6.533", "1,043"]), ("\t", ["3", "2,5", "1,043", "9000"]), ("~", ["1", "2.5"])],
)
def test_a_tables_own_file_gives_its_own_values(write, separator, cells):
    path = write(f"x{separator}y\n" + "".join(f"{cell}{separator}{i % 3}\n" for i, cell in enumerate(cells * 9)))
    table = read_table(path, "y", separator=separator)
    np.testing.assert_array_equal(values(reader_of(table), path), table.X)


def test_the_sheet_with_the_tables_name_is_read_and_named(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "two.xlsx") as book:
        for name, start in (("old", 100), ("data", 0)):
            pd.DataFrame({"x": start + np.arange(9) / 2, "y": np.arange(9) % 2}).to_excel(
                book, sheet_name=name, index=False
            )
    source = NewSource(path, reader_of(read_table(path, "y", sheet="data")))
    assert (next(source.pieces()).values.max(), source.name) == (4, "two.xlsx (sheet 'data')")


def test_one_and_zero_are_truth_values(reader, write):
    assert values(reader, write(CLEAN.replace("TRUE", "1").replace("FALSE", "0"))).tolist() == VALUES
