"""Cut a column of dates or batches into periods, and hold what was measured in each."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Rows
from ..errors import InputError
from ..reading.values import label, to_numbers
from ..tables.numeric_dates import in_time_order
from ..tables.times import DATE_UNIT, to_quantity, unit_of
from .gaps import Gap
from .intervals import Score
from .subgroups import Measured

MISSING = "(missing)"
_MOST_CALENDAR_PERIODS = 16
_MOST_BATCHES = 24
_MERGED_PERIODS = 12
_ENOUGH_ROWS = 50
"""A coarser unit of the calendar is taken if the usual period would have fewer rows."""
_FEWEST_PERIODS = 3
_UNITS = {"hour": "h", "day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}


@dataclass(frozen=True)
class Shift:
    """The population stability index of the prediction, or of one column, in one period."""

    column: str | None
    """None for the prediction."""
    psi: float
    chance: float
    """The PSI that so few cases can reach by chance alone, given the number of comparisons."""
    moved: bool
    """Whether the PSI is both above `chance` and more than negligible."""


@dataclass(frozen=True)
class Period(Measured):
    """One period's rows. The `metrics` are those of a subgroup, on the rows that have a target."""

    period: str
    size: int
    cases: float
    """How many independent cases all its rows are worth."""
    labelled: int
    error: Score
    """The observed error rate, or mean absolute error."""
    expected_error: float | None
    """An estimate that needs no targets: the mean chance of error of the rows that are like the training data."""
    selection_rate: Score
    """The share of all its rows that is predicted positive."""
    outside: float | None
    """The share of its rows that is unlike the training data."""
    prediction_shift: Shift | None
    """None if the rows are too few."""
    column_shift: Shift | None
    """The column that moved most, if any moved."""


@dataclass(frozen=True)
class OverTime:
    """A model's measures in each period of a column."""

    column: str
    unit: str
    """What a period is, such as `month` or `batch`."""
    is_number: bool
    measures: list[str]
    """The measures of performance in which the periods are compared."""
    reference: str
    """The rows whose predictions those of a period are compared with."""
    periods: list[Period]
    gaps: list[Gap]
    """The gap between the periods in each of the `measures`."""


def period_places(column: "pd.Series[Any]") -> tuple[str, dict[str, Rows]]:
    """Cut a column into periods. Return what a period is, and the positions of each one's rows, the earliest first."""
    column = column.reset_index(drop=True)
    present = column.dropna()
    if present.empty:
        raise InputError(f"{column.name!r} is empty in these rows, so it gives no periods. Choose another column.")
    if unit_of(present) == DATE_UNIT:
        days = to_quantity(present).dropna()
        unit, keys = _calendar(pd.Series((days * 86_400).round().to_numpy().astype("datetime64[s]"), days.index))
        periods = {_calendar_name(unit, key): rows.to_numpy() for key, rows in keys.groupby(keys).groups.items()}
    else:
        unit = "batch"
        ranks = _ranks(present).dropna()
        periods = {label(column[rows[0]]): rows.to_numpy() for rows in ranks.groupby(ranks).groups.values()}
    if len(periods) > _MOST_BATCHES:
        unit = "period"
        periods = _merged(periods)
    missing = np.setdiff1d(np.arange(len(column)), np.concatenate(list(periods.values())))
    return unit, periods | ({MISSING: missing} if len(missing) else {})


def _calendar(moments: "pd.Series[Any]") -> tuple[str, "pd.Series[Any]"]:
    """Choose the finest unit that gives few periods with enough rows, and return it with each row's period.

    Of two units that cut the rows alike it takes the coarser, so that monthly batches are months and not days.
    """
    cuts = [(unit, moments.dt.to_period(code)) for unit, code in _UNITS.items()]
    sizes = [keys.value_counts() for _, keys in cuts]
    for place, (own, coarser) in enumerate(pairwise(sizes)):
        is_alike = len(own) == len(coarser) and (len(own) > 1 or place == 0)
        is_thin = own.median() < _ENOUGH_ROWS and len(coarser) >= _FEWEST_PERIODS
        if len(own) <= _MOST_CALENDAR_PERIODS and not is_alike and not is_thin:
            return cuts[place]
    return cuts[-1]


def _calendar_name(unit: str, period: Any) -> str:
    if unit == "week":
        year, week, _ = period.start_time.isocalendar()
        return f"{year}-W{week:02}"
    return str(period).replace("Q", "-Q")


def _ranks(batches: "pd.Series[Any]") -> "pd.Series[Any]":
    """Put batches in order: by their value, by the numbers in their names, or else as they first appear."""
    if isinstance(batches.dtype, pd.CategoricalDtype) and batches.dtype.ordered:
        return batches.cat.codes
    if unit_of(batches) is not None:
        return to_quantity(batches)
    numbers = to_numbers(batches)
    if numbers.notna().all():
        return in_time_order(numbers, repr(batches.name))
    texts = batches.astype("str")
    names = list(texts.unique())
    if all(re.search(r"[0-9]", name) for name in names):
        names.sort(key=lambda name: re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name))
    return texts.map({name: rank for rank, name in enumerate(names)})


def _merged(periods: dict[str, Rows]) -> dict[str, Rows]:
    """Join many consecutive periods into a few of about equal size."""
    names = np.array(list(periods), dtype=object)
    sizes = np.array([len(rows) for rows in periods.values()])
    count = np.clip(sizes.sum() // _ENOUGH_ROWS, _FEWEST_PERIODS, _MERGED_PERIODS)
    runs = np.floor((np.cumsum(sizes) - sizes / 2) / sizes.sum() * count)
    merged = {}
    for run in np.unique(runs):
        own = names[runs == run]
        merged[" to ".join(dict.fromkeys([own[0], own[-1]]))] = np.concatenate([periods[name] for name in own])
    return merged
