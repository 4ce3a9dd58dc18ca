"""Cut a column of numbers or dates into bands at limits that the user sets, or into fifths."""

import re
from collections.abc import Iterable, Sequence
from decimal import ROUND_FLOOR, Decimal
from itertools import count, pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import InputError
from ..reading.cells import typed_number
from ..reading.values import label
from ..tables.display import date_text, typed_date
from ..tables.times import DATE_UNIT, to_quantity, unit_of

_MOST_LIMITS = 24
_FIFTHS = (0.2, 0.4, 0.6, 0.8)
_LEEWAY = 0.01
"""The share of the rows by which a limit may move to be a round number."""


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


def in_fifths(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Replace each value by the name of one of five bands of about equal size, or of fewer where values repeat."""
    values = to_quantity(column, order_only=True).to_numpy(dtype=float)
    limits = _round_limits(values)
    try:
        by_text = dict(zip(limit_texts(column, limits), limits, strict=True))
        return banded(column, tuple(by_text.values()))
    except InputError:  # the dates could have the day or the month first, so the limits are written as the cells are
        firsts = sorted({float(values[values >= limit].min()) for limit in limits})
        texts = [str(column.iloc[int(np.argmax(values == first))]) for first in firsts]
        return _named(column, values, firsts, texts)


def _round_limits(values: Floats) -> list[float]:
    """Find round numbers near the quintiles."""
    values = values[np.isfinite(values)]
    distinct = np.unique(values)
    if len(distinct) < 2:
        return []
    limits = set()
    for share in _FIFTHS:
        ends = np.quantile(values, [share - _LEEWAY, share + _LEEWAY], method="lower")
        first, last = np.minimum(np.searchsorted(distinct, ends), len(distinct) - 2)
        limits.add(_roundest(float(distinct[first]), float(distinct[last + 1])))
    return sorted(limits)


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits that is above `low`, and at most `high`."""
    top = Decimal(repr(high))
    coarsest = Decimal(max(abs(low), abs(high))).adjusted() + 1
    rounded = (top.scaleb(-power).to_integral_value(ROUND_FLOOR).scaleb(power) for power in count(coarsest, -1))
    return next(limit for limit in map(float, rounded) if limit > low)


def limit_texts(column: "pd.Series[Any]", limits: Iterable[float]) -> list[str]:
    """Write the limits as `limits_for` reads them."""
    if unit_of(column) == DATE_UNIT:
        return [date_text(limit).replace(" ", "T") for limit in limits]
    return list(map(label, limits))


def banded(column: "pd.Series[Any]", limits: tuple[float, ...]) -> "pd.Series[Any]":
    """Replace each value by the name of its band, which includes its lower limit. Without limits, nothing changes."""
    if not limits:
        return column
    return _named(column, to_quantity(column).to_numpy(dtype=float), limits, limit_texts(column, limits))


def _named(column: "pd.Series[Any]", values: Floats, limits: Sequence[float], texts: list[str]) -> "pd.Series[Any]":
    """Name the band of each of a column's values. `texts` are the limits as they are written."""
    between = [f"{low} to under {high}" for low, high in pairwise(texts)]
    names = [f"under {texts[0]}", *between, f"{texts[-1]} and over"]
    if unit_of(column) == DATE_UNIT:
        between = [f"{low} to before {high}" for low, high in pairwise(texts)]
        names = [f"before {texts[0]}", *between, f"from {texts[-1]}"]
    codes = np.where(np.isnan(values), -1, np.searchsorted(limits, values, side="right"))
    return pd.Series(pd.Categorical.from_codes(codes, pd.Index(names), ordered=True), column.index, name=column.name)
