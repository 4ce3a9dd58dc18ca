"""Find the values that lie outside what the training rows span."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import AnyArray, Floats, Mask, Rows
from ..tables.cases import Cases

USUAL = 0.99
"""A case is out of distribution if it goes beyond what this share of the training rows do."""
_NEAR = 0.05
"""The least and the most tolerance beyond a feature's range, as shares of it. A longer tail gets more."""
_FAR = 0.25
"""Of a number's range. How far beyond it is too far lies between these, and follows how its tail thins out."""
_TAIL_VALUES = 10
_TAIL_LENGTHS = 3
_RARE = 0.02


@dataclass(frozen=True, eq=False)
class RangeViolations:
    """Masks, by case and feature, of the values that make a case unlike the training data."""

    out_of_range: Mask
    """A number beyond the training range, in a case where one is far beyond it or unusually many are."""
    new_category: Mask
    missing: Mask
    """A missing value in a column that has none in training, or in a case with unusually many."""

    @property
    def any_of_case(self) -> Mask:
        """Whether each case has any such value."""
        return np.asarray((self.out_of_range | self.new_category | self.missing).any(axis=1))


class TrainingRange:
    """The ranges, categories and missing values of the training rows.

    To set the tolerances, each training row is compared with the rows of other groups, as a new case would be.
    """

    def __init__(self, cases: Cases, training: Rows, ranged: Rows) -> None:
        """Measure the training rows. Only the `ranged` features can be out of range."""
        values = cases.values[training]
        is_numeric = cases.schema.is_numeric
        self._numeric = is_numeric & np.isin(np.arange(len(is_numeric)), ranged)
        groups = np.arange(len(training)) if cases.structure.groups is None else cases.structure.groups[training]
        self.least = np.fmin.reduce(values)
        self.most = np.fmax.reduce(values)
        span = self.most - self.least
        self._below, self._above = (
            np.clip(_TAIL_LENGTHS * _tail_lengths(sign * values, groups), _NEAR * span, _FAR * span) for sign in (-1, 1)
        )
        alone = np.zeros(len(values), dtype=int)
        for column in values.T[self._numeric]:
            for signed in (np.nan_to_num(sign * column, nan=-np.inf) for sign in (1, -1)):
                alone += signed > signed[groups != groups[signed.argmax()]].max(initial=-np.inf)
        self._most_out = max(usual_limit(alone), 1)
        gaps = np.isnan(values)
        self._most_gaps = min(usual_limit(gaps.sum(axis=1)), values.shape[1] - 1)
        self._never_missing = ~gaps.any(axis=0)
        self.levels = {
            feature: np.unique(values[~gaps[:, feature], feature])
            for feature in np.flatnonzero(~is_numeric).tolist()
            if _are_rarely_new(values[:, feature], groups)
        }

    def violations(self, values: Floats) -> RangeViolations:
        """Mark the values that make these cases unlike the training data."""
        span = self.most - self.least
        with np.errstate(over="ignore"):
            beyond = np.where(self._numeric, np.fmax(self.least - values, values - self.most), 0)
        out_of_range = beyond > 0
        # Below zero, where no training row is, a number is most likely a code for missing.
        far = (
            out_of_range
            & ((beyond > np.where(values < self.least, self._below, self._above)) | ((values < 0) & (self.least >= 0)))
            & (span > 0)
        )
        counts = far.any(axis=1) | (out_of_range.sum(axis=1) > self._most_out)
        new_category = np.zeros(values.shape, dtype=bool)
        gaps = np.isnan(values)
        for feature, levels in self.levels.items():
            new_category[:, feature] = ~np.isin(values[:, feature], levels) & ~gaps[:, feature]
        missing = gaps & (self._never_missing | (gaps.sum(axis=1) > self._most_gaps)[:, None])
        return RangeViolations(out_of_range & counts[:, None], new_category, missing)


def _tail_lengths(values: Floats, groups: Rows) -> Floats:
    """Measure each column's mean excess of its ten highest groups over the next. It is infinite with too few."""
    highest = np.where(np.isnan(values), -np.inf, values)
    if len(np.unique(groups)) < len(groups):
        highest = pd.DataFrame(highest).groupby(groups).max().to_numpy()
    if len(highest) <= 2 * _TAIL_VALUES:
        return np.full(values.shape[1], np.inf)
    top = np.sort(np.partition(highest, -_TAIL_VALUES - 1, axis=0)[-_TAIL_VALUES - 1 :], axis=0)
    with np.errstate(over="ignore", invalid="ignore"):
        return np.asarray(np.nan_to_num((top[1:] - top[0]).mean(axis=0), nan=np.inf, posinf=np.inf))


def usual_limit(measures: AnyArray, share: float = USUAL) -> float:
    """Find the value that this share of the measures does not exceed."""
    return float(np.quantile(measures, share, method="higher"))


def _are_rarely_new(codes: Floats, groups: Rows) -> bool:
    """Decide whether a new category would be a surprise in this column.

    A new case has a new category about as often as a training row has one that no other group has.
    """
    known = ~np.isnan(codes)
    levels, holders = np.unique(np.unique(np.c_[codes[known], groups[known]], axis=0)[:, 0], return_counts=True)
    own = levels[holders == 1]
    return len(own) <= 1 or bool(np.isin(codes, own).mean() <= _RARE)
