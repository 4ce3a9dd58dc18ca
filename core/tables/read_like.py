"""Type the cells of a second table, such as a test file, as those of the first."""

from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..words import quoted
from .kinds import Kind
from .new_rows import check_columns, level_codes_like
from .table import Table, value_rules
from .typed_table import typed, without_codes


def read_like(table: Table, cells: pd.DataFrame, name: str, *, with_target: bool = False) -> pd.DataFrame:
    """Type a second table's cells as the first one's. Columns are matched by name, in any order."""
    wanted = [c for c in table.columns if c.feature or (with_target and c.name == table.target)]
    check_columns([column.name for column in wanted], cells.columns, name)
    rules = value_rules(table)
    cells = without_codes(cells, rules.missing, rules.missing_in)
    frame = pd.DataFrame({column.name: _typed_like(table, cells[column.name], column.kind) for column in wanted})
    for column in wanted:
        if len(odd := np.flatnonzero(frame[column.name].isna() & cells[column.name].notna())):
            raise InputError(
                f"{column.name!r} holds numbers, but in {name} it has {quoted(cells[column.name].iloc[odd].unique())}, "
                f"first in its case {odd[0] + 1:,} from the top. "
                "Write a number there, or leave the cell empty."
            )
    return frame


def _typed_like(table: Table, cells: "pd.Series[Any]", kind: Kind) -> "pd.Series[Any]":
    """Type cells as the table's column. Each label is matched by itself, so that an odd one changes no other."""
    if kind != "categorical":
        return typed(cells, kind)
    levels = table.frame[cells.name].cat.categories.tolist()
    codes = level_codes_like(cells, levels, merged=cells.name in value_rules(table).merged)
    known = pd.Series(levels, dtype=object).reindex(codes).set_axis(cells.index)
    return known.fillna(cells.astype(object)).rename(str(cells.name))
