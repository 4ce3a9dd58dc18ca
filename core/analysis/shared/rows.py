"""Rows of an analysis for reading: in a chosen order, and as text."""

from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Rows
from ...memo import memoized
from ...reading.frames import with_replaced
from ...storage.state import AnalysisState
from ...tables.display import AS_WRITTEN
from ...tables.typed_table import holds_codes, missing_codes_of

SortKeys = tuple[tuple[str, bool], ...]
"""Column keys, or "row" for the position, each with whether it ascends."""


def cell_texts(
    analysis: AnalysisState, rows: Rows, columns: slice = slice(None), *, named: bool = True
) -> list[list[str]]:
    """Return cells as text, since long ids would lose their last digits as JSON numbers.

    A value that the user has named is given by that name, unless `named` is off.
    """
    cells = with_codes_marked(analysis, analysis.cells.iloc[rows, columns])
    display = analysis.display if named else AS_WRITTEN
    names = list(cells.columns)
    values = cells.astype(object).to_numpy()
    return [
        ["" if blank else display.value(name, cell) for name, cell, blank in zip(names, *pair, strict=True)]
        for pair in zip(values, pd.isna(values), strict=True)
    ]


def with_codes_marked(analysis: AnalysisState, cells: pd.DataFrame) -> pd.DataFrame:
    """Write each cell that is read as missing because it holds a code as `missing (999)`."""
    marked: dict[str, pd.Series[Any]] = {}
    for name in cells.columns:
        for code in missing_codes_of(analysis.table, name):
            is_code = holds_codes(cells[name], [code])
            if is_code.any():
                marked[name] = marked.get(name, cells[name]).astype(object).mask(is_code, f"missing ({code})")
    return with_replaced(cells, marked)


def sorted_rows(analysis: AnalysisState, rows: Rows, keys: SortKeys) -> Rows:
    """Sort rows by some columns. Numbers sort as numbers, and missing values come last in either direction."""
    if not keys:
        return rows
    order = _order(analysis, keys)
    return order[np.isin(order, rows, kind="table")]


@memoized(2)
def _order(analysis: AnalysisState, keys: SortKeys) -> Rows:
    frame = analysis.table.frame
    columns = {key: frame.index if key == "row" else _sortable(frame.iloc[:, int(key[1:])]) for key, _ in keys}
    ascending = [ascends for _, ascends in keys]
    return pd.DataFrame(columns).sort_values(list(columns), ascending=ascending, kind="stable").index.to_numpy()


def _sortable(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Pad ids that are made of digits to one length, so that they sort as numbers although they are text."""
    if column.dtype == "str" and column.dropna().str.isdigit().all() and column.count():
        return column.str.zfill(int(column.str.len().max()))
    return column
