"""Open a file as a frame of cells: the right rows under the right names, nothing yet interpreted."""

import csv
import datetime
import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import IO, Any

import arff
import charset_normalizer
import pandas as pd
import pyarrow

from ..errors import InputError, check_choice
from ..hush import hushed
from ..words import quoted
from . import limits
from .cells import frame_cells, unique_names
from .delimited import parse_text
from .reading import Offer, Reading

_UNSUPPORTED = {
    ".xls": "an old Excel workbook",
    ".ods": "an OpenDocument spreadsheet",
    ".zip": "a zip archive",
    ".json": "a JSON file",
}
_WORKBOOKS = (".xlsx", ".xlsm")
_ROWS_PEEKED = 200


def file_format(name: str) -> str:
    """One of text, workbook, parquet and arff."""
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    if suffix in _UNSUPPORTED:
        raise InputError(f"{name} is {_UNSUPPORTED[suffix]}. Save it as CSV, .xlsx or Parquet, and open that.")
    return "workbook" if suffix in _WORKBOOKS else suffix[1:] if suffix in (".parquet", ".arff") else "text"


def read_cells(
    path: Path, *, name: str | None = None, reading: Reading | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """Return the file's cells and notes on how it was read. `name` is what the user calls the file."""
    name, reading = name or path.name, reading or Reading()
    with refused_if_unreadable(path, name):
        limits.check_bytes(path.stat().st_size, name)
        kind = file_format(name)
        if reading.sheet is not None and kind != "workbook":
            raise InputError(f"{name} is no workbook, so it has no sheet {reading.sheet!r}.")
        if kind == "parquet":
            limits.check_parquet(path, name)
            cells, notes = frame_cells(pd.read_parquet(path))
        elif kind == "workbook":
            cells, notes = _read_workbook(path, name, reading)
        else:
            text = _read_text(path, name, reading.encoding)
            cells, notes = _parse_arff(text, name) if kind == "arff" else parse_text(text, name, reading)
    check_size(cells, name)
    return cells, notes


@contextmanager
def refused_if_unreadable(path: Path, name: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"There is no file {str(path)!r}. Check its name and folder.") from None
    except (
        OSError,
        UnicodeError,
        EOFError,
        zlib.error,
        csv.Error,
        zipfile.BadZipFile,
        pyarrow.ArrowException,
    ) as error:
        raise InputError(f"{name} could not be read: {getattr(error, 'strerror', None) or error}.") from None


def check_size(cells: pd.DataFrame, name: str) -> None:
    """Refuse a table that is empty or past a limit."""
    if not len(cells):
        raise InputError(f"{name} has no rows of data.")
    limits.check_shape(*cells.shape, name)


def unpacked(file: IO[bytes], name: str) -> Any:
    return gzip.open(file) if name.lower().endswith(".gz") else file


def _read_text(path: Path, name: str, encoding: str | None) -> str:
    with path.open("rb") as packed, unpacked(packed, name) as file:
        limits.check_text(file, name)
        file.seek(0)
        content: bytes = file.read()
    encoding = encoding or encoding_of(content, name)
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise InputError(f"{name} could not be read with the encoding {encoding!r}: {error}.") from None


def encoding_of(content: bytes, name: str) -> str:
    match = charset_normalizer.from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None:
        raise InputError(
            f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Name its encoding, or save it as UTF-8."
        )
    return match.encoding


def _parse_arff(text: str, name: str) -> tuple[pd.DataFrame, list[str]]:
    try:
        found = arff.loads(text)
    except (arff.ArffException, ValueError) as error:
        raise InputError(f"{name} could not be read as ARFF: {error}") from None
    notes: list[str] = []
    names = unique_names([title for title, _ in found["attributes"]], notes)
    types = [
        "category" if isinstance(kind, list) else "str" if kind == "STRING" else float
        for _, kind in found["attributes"]
    ]
    return pd.DataFrame(found["data"], columns=names, dtype=object).astype(dict(zip(names, types, strict=True))), notes


def _open_workbook(file: io.BufferedReader, name: str) -> Any:
    import openpyxl  # here, because importing it takes a noticeable moment

    with zipfile.ZipFile(file) as archive:
        limits.check_zip(archive, name)
    try:
        with hushed():  # about styles and extensions that it does not keep
            return closing(openpyxl.load_workbook(file, read_only=True, data_only=True))
    except (KeyError, ValueError, SyntaxError) as error:
        raise InputError(f"{name} could not be read as a workbook: {error}.") from None


def sheet_names(path: Path, name: str) -> list[str]:
    with path.open("rb") as file, _open_workbook(file, name) as book:
        return [sheet.title for sheet in book.worksheets]


def first_sheet(path: Path, name: str, reading: Reading) -> tuple[str, str, list[str]]:
    """The one that is named, or else the first with a table: as CSV text, its title, and those of the other tables."""
    with path.open("rb") as file, _open_workbook(file, name) as book:
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        if reading.sheet is not None:
            check_choice("sheet", reading.sheet, sheets)
        tables = [reading.sheet] if reading.sheet else [title for title in sheets if _has_columns(sheets[title])]
        title, *others = tables or list(sheets)[:1]
        return _sheet_text(sheets[title], name), title, others


def _read_workbook(path: Path, name: str, reading: Reading) -> tuple[pd.DataFrame, list[str]]:
    """A sheet goes through the same steps as a text file, so that titles, totals and typed numbers fare alike."""
    text, title, others = first_sheet(path, name, reading)
    cells, notes = parse_text(text, name, replace(reading, separator=","), typed_numbers=True)
    if others:
        notes.insert(
            0,
            Offer(
                f"Read the sheet {title!r}; there is also {quoted(others)}.",
                f"Read {others[0]!r}",
                {"sheet": others[0]},
            ),
        )
    return cells, notes


def _has_columns(sheet: Any) -> bool:
    """A cover sheet or an empty one has no row of two cells near its top."""
    sheet.reset_dimensions()
    rows = islice(sheet.iter_rows(values_only=True), _ROWS_PEEKED)
    return any(sum(value is not None for value in row) > 1 for row in rows)


def _sheet_text(sheet: Any, name: str) -> str:
    sheet.reset_dimensions()  # the size that a sheet declares is often wrong
    rows: list[list[str]] = []
    width = filled = 0
    for values in sheet.iter_rows(values_only=True):
        row = list(map(_cell_text, values))
        while row and not row[-1]:
            row.pop()
        rows.append(row)
        width, filled = max(width, len(row)), filled + bool(row)
        limits.check_shape(filled - 1, width, name)
    text = io.StringIO()
    csv.writer(text).writerows(row and row + [""] * (width - len(row)) for row in rows)
    return text.getvalue()


def _cell_text(value: object) -> str:
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    return "" if value is None else str(value)
