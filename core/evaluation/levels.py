"""Cut a column into subgroups."""

from typing import Any

import numpy as np
import pandas as pd

from .. import words
from ..arrays import Rows
from ..reading.values import label
from ..tables.times import unit_of
from .bands import in_fifths

_MOST_LEVELS = 25
_FEW_NUMBERS = 12


def level_places(column: "pd.Series[Any]") -> dict[str, Rows]:
    """Cut a column into subgroups, and return the positions of each one's rows by its name."""
    column = column.reset_index(drop=True)
    present = column.dropna()
    if present.nunique() > _FEW_NUMBERS and not _is_ordered(present) and _is_quantity(present):
        present = in_fifths(present).dropna()
    subgroups = _categories(present)
    missing = np.setdiff1d(np.arange(len(column)), np.concatenate([[], *subgroups.values()]))
    if len(missing):
        subgroups["(missing)"] = missing
    return subgroups


def _is_quantity(values: "pd.Series[Any]") -> bool:
    return values.dtype.kind in "iufm" or unit_of(values) is not None


def _is_ordered(values: "pd.Series[Any]") -> bool:
    return isinstance(values.dtype, pd.CategoricalDtype) and bool(values.dtype.ordered)


def _categories(values: "pd.Series[Any]") -> dict[str, Rows]:
    """Make a subgroup of each common category, and one of all the rare ones."""
    sizes = values.value_counts()
    common = sizes[sizes > 0].index[:_MOST_LEVELS]
    subgroups = dict[str, Rows]()
    in_order = sorted(common, key=lambda value: (isinstance(value, str), value))
    for category in common.sort_values() if _is_ordered(values) else in_order:
        subgroups[_written(category)] = values.index[values == category].to_numpy()
    rare = values[~values.isin(common)]
    if len(rare):
        subgroups[f"({words.counted(rare.nunique(), 'other')})"] = rare.index.to_numpy()
    return subgroups


def _written(value: Any) -> str:
    """Write a category, a number or a date, without a time of day that is midnight."""
    return label(value).removesuffix(" 00:00:00") if isinstance(value, pd.Timestamp) else label(value)
