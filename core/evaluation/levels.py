"""Cut a column into subgroups, and bin probabilities for their calibration."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .. import words
from ..arrays import AnyArray, Rows
from ..reading.cells import unique_names
from ..reading.values import label
from ..tables.cases import Cases
from ..tables.times import to_quantity, unit_of
from .intervals import Resampling, Score
from .scores import Outcomes

_MOST_LEVELS = 25
_FEW_NUMBERS = 12
_BANDS = 5
_CALIBRATION_BINS = 10
_ROWS_A_BIN = 25


def level_places(column: "pd.Series[Any]") -> dict[str, Rows]:
    """Cut a column into subgroups, and return the positions of each one's rows by its name."""
    column = column.reset_index(drop=True)
    present = column.dropna()
    if present.nunique() > _FEW_NUMBERS and not _is_ordered(present) and _is_quantity(present):
        subgroups = _fifths(present)
    else:
        subgroups = _categories(present)
    missing = np.setdiff1d(np.arange(len(column)), np.concatenate([[], *subgroups.values()]))
    if len(missing):
        subgroups["(missing)"] = missing
    return subgroups


def _is_quantity(values: "pd.Series[Any]") -> bool:
    return values.dtype.kind in "iufm" or unit_of(values) is not None


def _is_ordered(values: "pd.Series[Any]") -> bool:
    return isinstance(values.dtype, pd.CategoricalDtype) and bool(values.dtype.ordered)


def _fifths(values: "pd.Series[Any]") -> dict[str, Rows]:
    """Cut numbers or dates into five ranges of about equal size."""
    numbers = to_quantity(values, order_only=True).dropna()
    bands = [band for _, band in numbers.groupby(pd.qcut(numbers, _BANDS, duplicates="drop"), observed=True)]
    ends = _short([values.loc[int(place)] for band in bands for place in band.sort_values().index[[0, -1]]])
    subgroups = dict[str, Rows]()
    for band, low, high in zip(bands, ends[::2], ends[1::2], strict=True):
        name = unique_names([*subgroups, low if low == high else f"{low} to {high}"], [])[-1]
        subgroups[name] = band.index.to_numpy()
    return subgroups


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


def _short(values: list[Any]) -> list[str]:
    """Write the ends of some ranges with few digits."""
    if all(isinstance(value, float) for value in values) and any(value % 1 for value in values):
        return words.numbers(*values)
    return list(map(_written, values))


def _written(value: Any) -> str:
    """Write a category, a number or a date, without a time of day that is midnight."""
    return label(value).removesuffix(" 00:00:00") if isinstance(value, pd.Timestamp) else label(value)


@dataclass(frozen=True)
class CalibrationBin:
    """Rows with a similar predicted probability, and the rate that was observed among them."""

    stated: float
    """The mean probability that the model gave."""
    observed: Score
    size: int


def calibration(
    cases: Cases, rows: Rows, outcomes: Outcomes, probabilities: AnyArray, *, cross_validated: bool = False
) -> list[CalibrationBin]:
    """Bin the rows by the probability of the positive class or, with more than two classes, of the likeliest."""
    called = probabilities.argmax(axis=1) if outcomes.positive is None else np.full(len(rows), outcomes.positive)
    stated = probabilities[np.arange(len(rows)), called]
    count = int(np.clip(len(rows) // _ROWS_A_BIN, 2, _CALIBRATION_BINS))
    bins = np.searchsorted(np.quantile(stated, np.arange(1, count) / count), stated, side="left")
    came_true = replace(outcomes, predicted=called, ranks=None)
    calibration_bins = []
    for places in (np.flatnonzero(bins == one) for one in np.unique(bins)):
        resampling = Resampling(cases, rows[places], cross_validated=cross_validated)
        if resampling.weights.any():
            observed = resampling.scores(came_true.take(places), ("accuracy",))["accuracy"]
            mean_probability = float(np.average(stated[places], weights=resampling.weights))
            calibration_bins.append(CalibrationBin(mean_probability, observed, len(places)))
    return calibration_bins
