"""Find the table in delimited text: its separator, its header, and the lines that are not part of it."""

import csv
import io
import itertools
from collections import Counter
from typing import TYPE_CHECKING

import pandas as pd

from ..errors import InputError
from ..words import counted, listed
from .cells import MISSING_SPELLINGS, looks_like_number, tidy_text, unique_names
from .limits import check_shape
from .margins import drop_margins
from .reading import Reading

if TYPE_CHECKING:
    from _csv import Reader

SEPARATORS = ("\t", ";", "|", ",", " ")  # of two that fit, the earlier is less likely to be part of a value
SNIFFED_LINES = 60


def _records(text: str, separator: str) -> "Reader":
    return csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)


def _filled(record: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in record)


def guess_separator(head: str) -> str:
    """The separator that cuts the most lines into the same number of cells."""

    def agreement(separator: str) -> float:
        records = itertools.islice(_records(head, separator), SNIFFED_LINES)
        widths = Counter(len(record) for record in records if _filled(record))
        lines = max((count for width, count in widths.items() if width > 1), default=0)
        share = lines / max(widths.total(), 1)
        return share / 2 if separator == " " else share

    best = max(SEPARATORS, key=agreement)
    return best if agreement(best) > 0.3 else ","


def _is_header(first: list[str], body: list[list[str]]) -> bool:
    """Whether the first line holds names, and is not a case like the lines below it."""
    if first[:3] == ["0", "1", "2"] and all(cell == str(i) for i, cell in enumerate(first[:-1])):
        return all(record[:-1] != first[:-1] for record in body)
    numbers_above_numbers = False
    for position, cell in enumerate(cell.strip() for cell in first):
        below = [record[position].strip() for record in body if position < len(record)]
        below = [value for value in below if value not in MISSING_SPELLINGS]
        if cell in MISSING_SPELLINGS or not below:
            continue
        if sum(map(looks_like_number, below)) > len(below) / 2:
            if not looks_like_number(cell):
                return True
            numbers_above_numbers = True
        elif len(set(below)) <= len(below) / 10 and cell not in below:
            return True
    return not numbers_above_numbers


def parse_text(
    text: str, name: str, reading: Reading, *, typed_numbers: bool = False
) -> tuple[pd.DataFrame, list[str]]:
    """With `typed_numbers`, as from a workbook, a number with a decimal point is one whatever other cells say."""
    head = text[:4_000_000]
    separator = reading.delimiter or guess_separator(head)
    reader = _records(head, separator)
    sniffed = [
        (reader.line_num, record) for record in itertools.islice(reader, SNIFFED_LINES + (reading.header_row or 0))
    ]
    lines = [(end, record) for end, record in sniffed if _filled(record)]
    if not lines:
        raise InputError(f"{name} is empty.")

    typical = sorted(_filled(record) for _, record in lines)[len(lines) // 2]
    start = next(
        i
        for i, (_, record) in enumerate(lines)
        if _filled(record) > typical / 2 and not (record[0].startswith("#") and _filled(record) < typical)
    )
    if reading.header_row:
        start = next((i for i, (end, _) in enumerate(lines) if end >= reading.header_row), -1)
        if start < 0:
            raise InputError(f"{name} has nothing on or after line {reading.header_row}, so that cannot be its header.")
    check_shape(0, _filled(lines[start][1]), name)
    notes = [f"Skipped {counted(start, 'line')} above the table."] if start else []
    first, body = lines[start][1], [record for _, record in lines[start + 1 :]]
    if has_header := _is_header(first, body) if reading.header_row is None else reading.header_row > 0:
        skipped = lines[start][0]
    else:
        skipped = lines[start - 1][0] if start else 0
        notes.append("The first line is a case, not a header, so the columns are named column_1 and so on.")
    names = [cell.strip() for cell in first] if has_header else [""] * len(first)
    if (
        has_header
        and body
        and all(len(record) == len(first) + 1 for record in body)
        and any(record[-1].strip() for record in body)
    ):
        names.insert(0, "")
        notes.append("Every line has one cell more than the header, so the first is read as a row name.")

    rest = io.StringIO(text, newline=None)
    for _ in range(skipped):
        rest.readline()
    cells = _parse_body(rest.read(), separator, len(names), skipped, name, notes)
    used = [bool(names[i]) or bool((cells[i] != "").any()) for i in range(len(names))]
    cells = cells.loc[:, used]
    cells.columns = pd.Index(unique_names(list(itertools.compress(names, used)), notes))
    return tidy_text(
        cells, notes, decimal=reading.decimal, decimal_comma_likely=separator == ";", plain_stay=typed_numbers
    ), notes


def too_many_cells(line: int, name: str, cells: int, width: int, separator: str) -> InputError:
    return InputError(
        f"Line {line:,} of {name} has {cells} cells, but the table has {width} columns. "
        f"Put quotes around any value that contains {separator!r}, or name the separator and the header row."
    )


def _parse_body(body: str, separator: str, width: int, skipped: int, name: str, notes: list[str]) -> pd.DataFrame:
    """The lines below the header as text, `width` cells each, without the empty ones."""
    reader = _records(body, separator)
    short, widest = [], width
    for record in reader:
        if len(record) == width:
            continue
        line = skipped + reader.line_num
        if _filled(record[width:]):
            raise too_many_cells(line, name, len(record), width, separator)
        widest = max(widest, len(record))
        if len(record) < width and _filled(record) > 1:
            short.append(line)
    try:
        read = pd.read_csv(
            io.StringIO(body), sep=separator, header=None, names=range(widest), dtype="str",
            na_filter=False, skipinitialspace=True, index_col=False,
        )  # fmt: skip
    except pd.errors.ParserError as error:
        raise InputError(f"{name} has a quotation mark that is never closed ({error}).") from None
    cells = pd.DataFrame({position: read[position].fillna("").str.strip() for position in range(width)})
    cells = cells[(cells != "").any(axis=1)].reset_index(drop=True)
    cells = drop_margins(cells, notes)
    if 0 < len(short) < len(cells):
        notes.append(
            f"Too few cells on {'line' if len(short) == 1 else 'lines'} {listed(short, limit=5)}: "
            "the last columns count as missing there."
        )
    return cells
