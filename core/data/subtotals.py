"""Rows between the cases that add up those above them, as in a report or a pivot table."""

import numpy as np
import pandas as pd

from ..arrays import Floats, Rows
from ..words import counted, quoted
from .kinds import to_numbers
from .margins import KEEP_LINES
from .reading import Offer

_LABEL = r"(?i)\b(?:sub-?)?totals?\b"
_LABELLING_COLUMNS, _ROWS_SNIFFED, _MOST_CHECKED = 3, 20_000, 50
_ROUNDING = 0.005


def without_subtotals(cells: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """The word alone does not make one, since a total hip replacement is a case. The numbers must add up too."""
    for _, column in cells.iloc[:, :_LABELLING_COLUMNS].items():
        if not column[:_ROWS_SNIFFED].str.contains(_LABEL).any():
            continue
        rows = np.flatnonzero(column.str.contains(_LABEL))
        if len(rows) < 2 or len(rows) > len(cells) / 2:
            continue
        checked = rows[:_MOST_CHECKED]
        verdicts = [_adds_up(to_numbers(one).to_numpy(), checked) for _, one in cells[: checked[-1] + 1].items()]
        if verdicts.count(True) > verdicts.count(False) / 2:  # a column may hold a mean, or a rate
            text = f"Skipped {counted(len(rows), 'subtotal')} between the cases: {quoted(column[rows].unique(), 3)}."
            notes.append(Offer(text, *KEEP_LINES))
            return cells.drop(index=rows.tolist()).reset_index(drop=True)
    return cells


def _adds_up(values: Floats, rows: Rows) -> bool | None:
    """Whether each row holds the sum of the cases since the last, or of all so far. None if they say nothing."""
    totals = values[rows]
    if np.count_nonzero(np.nan_to_num(totals)) < 2:
        return None
    cases = np.nan_to_num(values)
    cases[rows] = 0
    so_far = cases.cumsum()[rows]
    since = np.diff(so_far, prepend=0)
    return bool((np.isclose(totals, since, rtol=_ROUNDING) | np.isclose(totals, so_far, rtol=_ROUNDING)).all())
