"""Find the table in a grid of text cells. Tables, test files and new rows all take this route.

A row is left out only on proof: it is empty, it repeats or continues the header, or it adds up the rows above it.
"""

import itertools
import re
from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.compute as pc

from ..errors import InputError
from ..words import counted
from . import limits
from .body import Body, filled
from .cells import unique_names
from .header import Record, find_header, is_comment
from .odd_rows import line_words, odd_rows
from .options import KEEP_LINES, Offer, Reading
from .tidy import tidy_text
from .totals import MOST_CELLS, MOST_ROWS, total_rows

_HEAD_ROWS = 60
_MOST_COMMENTS = 1_000
_CELLS_AT_ONCE = 100_000
_ROWS_AT_ONCE = 20_000
_LIKE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
_COMMA_IN_A_NUMBER = re.compile("[0-9],[0-9]")


class StoredNumber(str):
    """The text of a cell that a sheet stores as a number. Its point is a decimal point, whatever other cells say."""


class Grid:
    """The header and the rows of data among a file's records. For a file of new rows, `columns` are the table's."""

    def __init__(self, records: Iterable[Record], name: str, reading: Reading, columns: Collection[str] = ()) -> None:
        self._reading = reading
        self.notes: list[str] = []
        """How the file was read. The list is complete after the last piece."""
        skipped = set(reading.skip_lines or ())
        self._empty_lines: list[int] = []
        records = iter(records)
        head = []
        wanted = _HEAD_ROWS + (reading.header_row or 0)
        for line, cells in itertools.islice(self._with_values(records, skipped), wanted + _MOST_COMMENTS):
            limits.check_shape(0, len(cells) - cells.count(""), name)
            head.append((line, [cell.strip() for cell in cells]))
            wanted += is_comment(cells[0])
            if len(head) == wanted:
                break
        if not head:
            raise InputError(f"{name} is empty.")
        if skipped:
            self.notes.append(
                Offer(f"Left out {line_words(sorted(skipped))}, as asked.", "Put back", {"skip_lines": []})
            )
        header = find_header(head, name, reading, columns, self.notes)
        self._records = itertools.chain(head[header.end :], records)
        self._first_line = head[min(header.end, len(head) - 1)][0]
        self._body = Body(header, name, reading)
        self._rows_at_once = rows_at_once(len(header.names))
        self.names = [*header.names, "block"] if self._body.has_title_column else header.names

    def _with_values(self, records: Iterable[Record], skipped: set[int]) -> Iterator[Record]:
        """Drop the empty and the skipped records, and remember the rows of empty cells."""
        for line, cells in records:
            if filled(cells):
                if line not in skipped:
                    yield line, cells
            elif len(cells) > 1:
                self._empty_lines.append(line)

    def pieces(self) -> Iterator[pyarrow.Table]:
        """Yield the rows of data in pieces, with a column of text for each name and a last one of line numbers."""
        pieces = self._rows()
        held = []
        rows = 0
        for piece in pieces:
            held.append(piece)
            rows += len(piece)
            if rows > min(MOST_ROWS, MOST_CELLS / len(self.names)):
                break
        else:
            if held and not self._reading.all_lines:
                held = self._without_totals(held)
        while held:
            yield held.pop(0)
        yield from pieces
        empty = [*self._empty_lines, *self._body.empty_lines]
        if among_rows := [line for line in empty if self._first_line < line < self._body.last_line]:
            self.notes.append(f"Skipped {counted(len(among_rows), 'empty row')}, on {line_words(among_rows)}.")

    def _rows(self) -> Iterator[pyarrow.Table]:
        yield from self._body.pieces(self._records, self._rows_at_once)
        self.notes += self._body.notes()

    def _without_totals(self, pieces: list[pyarrow.Table]) -> list[pyarrow.Table]:
        cells = pyarrow.concat_tables(pieces)
        lines = cells["line"].to_numpy()[total_rows(cells.drop_columns("line"))]
        if not len(lines):
            return pieces
        adds = "adds" if len(lines) == 1 else "add"
        text = f"Skipped {line_words(lines.tolist())}, which only {adds} up the rows above."
        self.notes.append(Offer(text, *KEEP_LINES))
        kept = (piece.filter(~np.isin(piece["line"].to_numpy(), lines)) for piece in pieces)
        return [piece for piece in kept if len(piece)]


def rows_at_once(width: int) -> int:
    """Return how many rows of this width make one piece."""
    return max(min(_ROWS_AT_ONCE, _CELLS_AT_ONCE // max(width, 1)), min(_ROWS_AT_ONCE, 200))


def table_in(
    records: Iterable[Record], name: str, reading: Reading, separator: str | None
) -> tuple[pd.DataFrame, list[str]]:
    """Return the cells of the whole table in one spelling, and notes on how it was read."""
    grid = Grid(records, name, reading)
    pieces = []
    rows = 0
    for piece in grid.pieces():
        pieces.append(piece)
        rows += len(piece)
        limits.check_table(rows, len(list(filter(None, grid.names))) or len(grid.names), name)
    if not pieces:
        raise InputError(f"{name} has no rows of data.")
    cells = pyarrow.concat_tables(pieces)
    used = [place for place, own in enumerate(grid.names) if own or pc.any(pc.not_equal(cells[place], "")).as_py()]
    names = unique_names([grid.names[place] for place in used], grid.notes)
    frame = tidy_text(cells.select(used).rename_columns(names), grid.notes, reading, separator)
    return frame, [*grid.notes, *odd_rows(frame, cells["line"].to_numpy(), reading.skip_lines or [])]


def sheet_records(rows: Sequence[Sequence[str]], reading: Reading) -> Iterator[Record]:
    """Number the rows of a sheet.

    Where points may set off thousands, a stored 1.125 is written as 1.1250, which can be read in one way only.
    """
    marks = [reading.decimal, *(reading.decimal_in or {}).values(), *(f.decimal for f in (reading.like or {}).values())]
    has_commas = "," in marks or any(_COMMA_IN_A_NUMBER.search(" ".join(row)) for row in rows)
    for line, row in enumerate(rows, start=1):
        yield line, list(map(_unmistakable, row)) if has_commas else list(row)


def _unmistakable(cell: str) -> str:
    return f"{cell}0" if isinstance(cell, StoredNumber) and _LIKE_THOUSANDS.fullmatch(cell) else cell


def table_in_sheet(rows: Sequence[Sequence[str]], name: str, reading: Reading) -> tuple[pd.DataFrame, list[str]]:
    """Return the table in a sheet's rows, where an empty cell is "" and a stored number is a `StoredNumber`."""
    return table_in(sheet_records(rows, reading), name, reading, None)
