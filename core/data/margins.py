"""Rows of a text file that are about the table and not cases in it: units, totals and footnotes."""

import pandas as pd

from ..words import counted
from .cells import MISSING_SPELLINGS, looks_like_number

_TOTALS = frozenset({"total", "totals", "grand total", "sum", "average", "mean"})
_ROWS_SNIFFED = 30
_MAX_FOOTER = 10


def drop_margins(cells: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Leave out a row of units below the header, and totals and notes at the end, and say so."""
    if len(cells) < 5:
        return cells
    start, stop = int(_is_units_row(cells.head(_ROWS_SNIFFED))), len(cells)
    if start:
        notes.append("Skipped the line below the header: it holds units or descriptions, not a case.")
    body = cells.iloc[start : max(len(cells) - _MAX_FOOTER, len(cells) // 2)]
    while stop > len(body) + start and _is_footer(cells.iloc[stop - 1].tolist(), body):
        stop -= 1
    if stop < len(cells):
        first = next(cell for cell in cells.iloc[stop] if cell)
        notes.append(f"Skipped {counted(len(cells) - stop, 'line')} of totals or notes at the end, from {first!r} on.")
    return cells.iloc[start:stop].reset_index(drop=True)


def _is_units_row(head: pd.DataFrame) -> bool:
    """Whether the first row has words, and no number, above the columns of numbers."""
    above_numbers = [
        first
        for first, *below in head.to_numpy().T.tolist()
        if first not in MISSING_SPELLINGS and sum(map(looks_like_number, below)) > len(below) / 2
    ]
    return len(above_numbers) > 1 and not any(map(looks_like_number, above_numbers))


def _is_footer(row: list[str], body: pd.DataFrame) -> bool:
    """A total, or a lone text in a wide table, provided that no case above has that same text."""
    filled = [(position, cell) for position, cell in enumerate(row) if cell]
    position, text = filled[0]
    lone = len(filled) == 1 and position == 0 and len(row) > 2 and not looks_like_number(text)
    return (lone or text.lower().rstrip(":") in _TOTALS) and not (body.iloc[:, position] == text).any()
