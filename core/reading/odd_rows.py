"""Find rows that may not be data, though nothing proves it. They stay, and a warning offers to leave them out."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask, Rows
from ..words import counted, listed
from .options import OddRows
from .totals import rounding_error, significant_digits
from .values import to_numbers

_COLUMNS_CHECKED = 30
_LONGEST_RUN = 500
_MOST_WITH_GAPS = 100
_ROWS_SAMPLED = 200
_NEIGHBOURS = 6
_TELLING_DIGITS = 6
_SHARE_BY_CHANCE = 0.1
"""Of the rows with gaps, fewer than this share may match their neighbours by chance."""


def odd_rows(cells: pd.DataFrame, lines: Rows, skipped: list[int]) -> Iterator[OddRows]:
    """Yield one note on the suspect rows, if there are any.

    `lines` has each row's line in the file, and `skipped` has the lines that are left out already.
    """
    checked = cells.iloc[:, :_COLUMNS_CHECKED]
    filled = checked.notna().to_numpy()
    is_numeric = np.array([_holds_numbers(column) for _, column in checked.items()])
    if not is_numeric.any():
        return
    numbers = np.stack([to_numbers(column) for _, column in checked.loc[:, is_numeric].items()]).T
    has_value = np.isfinite(numbers).any(axis=1)
    has_words = (filled[:, is_numeric] & np.isnan(numbers)).any(axis=1)
    has_gap = has_words | (~filled[:, filled.mean(axis=0) > 0.5]).any(axis=1)

    is_lone = ~has_value & (filled.sum(axis=1) == 1) & filled[:, 0] & (filled.shape[1] > 2)
    describes = np.logical_and.accumulate(~has_value & has_words) & ~is_lone
    for row in np.flatnonzero(describes[:_ROWS_SAMPLED]).tolist():
        labels = checked.iloc[row : row + _ROWS_SAMPLED, ~is_numeric]
        describes[row] = not labels.iloc[1:].eq(labels.iloc[0]).any(axis=None)  # a label that recurs belongs to data
    signs = {
        "text and nothing else, like a title or a footnote": is_lone,
        "words above the numbers, like a further line of the header": describes,
        "the sum, mean or count of neighbouring rows": _summaries(numbers, has_gap, has_value),
        "the sum of the rows below it, like a group in a pivot table": _pivot_groups(numbers),
    }
    rows = np.flatnonzero(np.any(list(signs.values()), axis=0))
    if not 0 < len(rows) <= len(cells) / 2:
        return
    own = lines[rows].tolist()
    evidence = ", or ".join(sign for sign, where in signs.items() if where.any())
    headline = counted(len(rows), "row may not be data", "rows may not be data")
    offer = "Leave the row out" if len(rows) == 1 else "Leave the rows out"
    change = {"skip_lines": sorted([*skipped, *own])}
    yield OddRows.of(headline, f"On {line_words(own)}, the file has {evidence}.", rows.tolist(), offer, change)


def line_words(numbers: list[int]) -> str:
    """Name lines of a file: "line 4", or "lines 4 and 9"."""
    noun = "line" if len(numbers) == 1 else "lines"
    return f"{noun} {listed(numbers, limit=5)}"


def _holds_numbers(column: "pd.Series[str]") -> bool:
    head = column.head(_ROWS_SAMPLED)
    return bool(to_numbers(head).count() > head.count() / 2)


@np.errstate(all="ignore")
def _summaries(numbers: Floats, has_gap: Mask, has_value: Mask) -> Mask:
    """Mark the rows that summarise a run of rows beside them.

    Only the first row, the last, and those with gaps are tried. A run ends at another row with a gap.
    """
    found = np.zeros(len(numbers), dtype=bool)
    first, last = np.flatnonzero(has_value)[[0, -1]]
    found[first] = _sums_up(numbers[first], numbers[first + 1 :])
    found[last] = _sums_up(numbers[last], numbers[:last])
    marked = np.flatnonzero(has_gap & has_value)
    if len(marked) > min(_MOST_WITH_GAPS, len(numbers) / 2):
        return found
    among_marked = np.zeros_like(found)
    ends = np.unique([0, *marked, len(numbers)])
    for row in marked.tolist():
        at = int(np.searchsorted(ends, row))
        for end in {0, len(numbers), *ends[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS].tolist()}:
            run = slice(end, row) if end < row else slice(row + 1, end)
            if run.stop - run.start <= _LONGEST_RUN:
                among_marked[row] |= _sums_up(numbers[row], numbers[run][~has_gap[run]])
    if among_marked.sum() < _SHARE_BY_CHANCE * len(marked):
        return found
    return found | among_marked


def _pivot_groups(numbers: Floats) -> Mask:
    """Mark the first row of each group, if the table is made of groups that start with their sum."""
    found = np.zeros(len(numbers), dtype=bool)
    row = 0
    while row < len(numbers) - 1:  # the last row may be the grand total
        run = np.nan_to_num(numbers[row : row + _LONGEST_RUN])
        fits = np.isclose(np.cumsum(run[1:], axis=0), run[0]).all(axis=1)
        if not fits.any():
            return np.zeros_like(found)
        found[row] = True
        row += int(np.flatnonzero(fits)[-1]) + 2
    return found if 1 < found.sum() <= len(numbers) / 3 else np.zeros_like(found)


def _sums_up(row: Floats, run: Floats) -> bool:
    """Tell whether most of a row holds a run's counts, sums or means, so exactly that chance is unlikely."""
    if len(run) < 2:
        return False
    is_present = np.isfinite(run)
    counts = np.count_nonzero(is_present, axis=0)
    sums = run.sum(axis=0, where=is_present)
    highest = np.fmax.reduce(run)
    varies = np.fmin.reduce(run) < highest
    present = np.count_nonzero(np.isfinite(row))
    if present > 1 and len(run) > 3 and np.count_nonzero(row == counts) == present and varies.all():
        return True
    is_sum = varies & (np.abs(sums - row) <= rounding_error(row))
    if is_sum.sum() > present / 2:
        stands_out = len(run) > 4 and (row[is_sum] > 2 * highest[is_sum]).all()
        return bool(stands_out or _is_telling(row[is_sum]))
    is_mean = np.abs(sums / counts - row) <= rounding_error(row)
    return bool(is_mean.sum() == present and _is_telling(row[is_mean & varies]))


def _is_telling(matches: Floats) -> bool:
    """Tell whether enough digits match. Each further column counts as two."""
    return bool(significant_digits(matches).sum() + 2 * (len(matches) - 1) >= _TELLING_DIGITS)
