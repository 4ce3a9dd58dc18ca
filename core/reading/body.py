"""Gather the records below a header into pieces of a table, leaving out empty rows and repeats of the header."""

from collections.abc import Collection, Iterable, Iterator

import numpy as np
import pyarrow
import pyarrow.compute as pc

from ..errors import InputError
from ..words import counted, quoted
from .cells import is_measured
from .header import Header, Record
from .odd_rows import line_words
from .options import KEEP_LINES, Offer, Reading


def filled(cells: list[str]) -> list[str]:
    """Return the cells that hold something, without their padding."""
    return list(filter(None, map(str.strip, cells)))


class Body:
    """The rows of data below a header. The header may come again, as in joined files or in titled blocks."""

    def __init__(self, header: Header, name: str, reading: Reading) -> None:
        self._name = name
        self._reading = reading
        self._width = len(header.names)
        self._header_lines = [filled(row) for row in header.lines]
        if reading.all_lines or not header.lines or all(map(is_measured, self._header_lines[0])):
            self._header_lines = []  # a row of data may equal a header of numbers
        self._first_named = header.lines[0].index(self._header_lines[0][0]) if self._header_lines else 0
        self._header_starts = {row[self._first_named] for row in header.lines if len(row) > self._first_named}

        self._titles = [header.title]
        self.has_title_column = bool(reading.block_titles and header.title)
        self._repeats: list[int] = []
        """The lines on which the header comes again."""
        self._block_starts: list[int] = []
        self._short_lines: list[int] = []
        self._resized = 0
        """How many rows were given more or fewer cells."""
        self.empty_lines: list[int] = []
        """The lines that have separators and nothing else."""

        self._lines: list[int] = []
        self._cells: list[str] = []
        """The cells of the piece that is being gathered, row after row."""
        self._gathered = 0
        self.last_line = 0

    def pieces(self, records: Iterable[Record], rows_at_once: int) -> Iterator[pyarrow.Table]:
        """Yield the rows in pieces, with a column of text for each name and a last one of line numbers."""
        # This loop runs once for each line of a file, so an ordinary row passes it without a call.
        width = self._width
        place = self._first_named
        unusual = {"", *self._header_starts}
        skipped = set(self._reading.skip_lines or ())
        lines = self._lines
        gathered = self._cells
        for line, cells in records:
            if len(cells) != width or cells[place].strip() in unusual or line in skipped:
                if not self._is_data(line, cells, skipped):
                    continue
                cells = self._fitted(line, cells)
            if len(lines) == rows_at_once:
                yield self._piece()
            lines.append(line)
            gathered += cells
        if lines:
            yield self._piece()

    def _is_data(self, line: int, cells: list[str], skipped: Collection[int]) -> bool:
        """Tell whether an unusual record is a row of data, and take note of it if it is not."""
        values = filled(cells)
        if not values:
            if len(cells) > 1:
                self.empty_lines.append(line)
            return False
        if line in skipped:
            return False
        if self._repeats_header(cells, values):
            self._take_title(line)
            self._repeats.append(line)
            return False
        return not (self._follows_repeat and values in self._header_lines)

    def _repeats_header(self, cells: list[str], values: list[str]) -> bool:
        place = self._first_named
        return self._header_lines[:1] == [values] and len(cells) > place and cells[place].strip() == values[0]

    @property
    def _follows_repeat(self) -> bool:
        """Whether no row has been kept since the header last came again."""
        return bool(self._repeats) and not (self._lines and self._lines[-1] > self._repeats[-1])

    def _take_title(self, line: int) -> None:
        """Take the row above a repeated header out again, if it is the title of the block that starts there."""
        if not self._titles[0] or not self._lines or self._follows_repeat:
            return
        above = filled(self._cells[-self._width :])
        if len(above) == 1 < len(self._header_lines[0]):
            self._titles += above
            self._block_starts.append(line)
            del self._cells[-self._width :]
            if self._short_lines[-1:] == [self._lines.pop()]:
                self._short_lines.pop()

    def _fitted(self, line: int, cells: list[str]) -> list[str]:
        """Give a record as many cells as the table has columns, and refuse one that has more values."""
        width = self._width
        if filled(cells[width:]):
            raise InputError(
                f"Line {line:,} of {self._name} has {len(cells)} cells, but the table has {width} columns. "
                "Put quotes around any value that contains the separator, or name the separator and the header row."
            )
        if 1 < len(cells) < width:
            self._short_lines.append(line)
        self._resized += len(cells) != width
        return (cells + [""] * width)[:width]

    def _piece(self) -> pyarrow.Table:
        """Hand over the rows that were gathered."""
        lines = np.array(self._lines)
        text = pc.utf8_trim_whitespace(pyarrow.array(self._cells, pyarrow.large_string()))
        self._gathered += len(lines)
        self.last_line = self._lines[-1]
        self._lines.clear()
        self._cells.clear()
        by_column = text.take(np.arange(len(text)).reshape(-1, self._width).T.ravel())
        columns = [by_column.slice(start, len(lines)) for start in range(0, len(text), len(lines))]
        if self.has_title_column:
            titles = pyarrow.array(self._titles, pyarrow.large_string())
            columns.append(titles.take(np.searchsorted(self._block_starts, lines)))
        return pyarrow.table([*columns, lines], [*map(str, range(len(columns))), "line"])

    def notes(self) -> Iterator[str]:
        """Say what was left out or filled up, once all pieces have been read."""
        if self._block_starts:
            text = f"The table comes in {len(self._titles):,} blocks, which were joined: {quoted(self._titles)}."
            offer = Offer(text, "Add their titles as a column", {"block_titles": True})
            yield text if self._reading.block_titles else offer
        elif self._repeats:
            text = f"The header comes {counted(len(self._repeats), 'more time')} further down, and was skipped there."
            yield Offer(text, *KEEP_LINES)
        has_full_lines = self._resized < self._gathered + len(self._block_starts)
        if self._short_lines and has_full_lines:
            yield f"There are too few cells on {line_words(self._short_lines)}, so the last columns are missing there."
