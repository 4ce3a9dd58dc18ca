"""Cut a column of numbers or dates into bands at limits that the user sets."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..reading.cells import typed_number
from ..reading.values import label
from ..tables.display import date_text, typed_date
from ..tables.times import DATE_UNIT, to_quantity, unit_of

_MOST_LIMITS = 24


def can_be_banded(column: "pd.Series[Any]") -> bool:
    """Whether a column holds numbers, dates or durations, and more than two different ones."""
    return (column.dtype.kind in "iuf" or unit_of(column) is not None) and column.nunique() > 2


def limits_for(column: "pd.Series[Any]", given: str | Iterable[Any]) -> tuple[float, ...]:
    """Read the limits between a column's bands, from a list or from text such as `40, 65`. Dates become days."""
    if isinstance(given, str):
        given = [word for word in re.split(r"[\s,;]+", given) if word]
    texts = [str(one) for one in given] if isinstance(given, Iterable) else [str(given)]
    if texts and not can_be_banded(column):
        raise InputError(f"{column.name!r} has no range of numbers or dates, so it cannot be cut into bands.")
    limits = tuple(map(typed_date if unit_of(column) == DATE_UNIT else typed_number, texts))
    if len(limits) > _MOST_LIMITS:
        raise InputError(f"The bands of {column.name!r} have {len(limits)} limits. Give at most {_MOST_LIMITS}.")
    if any(low >= high for low, high in pairwise(limits)):
        raise InputError(f"The limits of the bands of {column.name!r} must rise, as 40, 65 do, not {', '.join(texts)}.")
    return limits


def limit_texts(column: "pd.Series[Any]", limits: Iterable[float]) -> list[str]:
    """Write the limits as `limits_for` reads them."""
    if unit_of(column) == DATE_UNIT:
        return [date_text(limit).replace(" ", "T") for limit in limits]
    return list(map(label, limits))


def banded(column: "pd.Series[Any]", limits: tuple[float, ...]) -> "pd.Series[Any]":
    """Replace each value by the name of its band, which includes its lower limit. Without limits, nothing changes."""
    if not limits:
        return column
    texts = limit_texts(column, limits)
    between = [f"{low} to under {high}" for low, high in pairwise(texts)]
    names = [f"under {texts[0]}", *between, f"{texts[-1]} and over"]
    if unit_of(column) == DATE_UNIT:
        between = [f"{low} to before {high}" for low, high in pairwise(texts)]
        names = [f"before {texts[0]}", *between, f"from {texts[-1]}"]
    values = to_quantity(column).to_numpy(dtype=float)
    codes = np.where(np.isnan(values), -1, np.searchsorted(limits, values, side="right"))
    return pd.Series(pd.Categorical.from_codes(codes, pd.Index(names), ordered=True), column.index, name=column.name)
