"""The values that a changed case may have: each column's real values, and the pairs of them that never occur."""

import numpy as np

from ..arrays import Floats, Mask, Rows
from ..randomness import stream
from ..tables.cases import Cases
from .formulas import find_formulas

_MOST_CELLS = 1_000_000
_FEWEST_ROWS = 500
_FEW_VALUES = 24
"""A number with no more values than this keeps each as it is. Any other is rounded, and cut into as many bins."""
_ROWS_A_PAIR_OF_BINS = 15
_DIGITS = 3
_MOST_DECIMALS = 7
_EXPECTED_FOR_A_TIE = 10
"""Two columns are tied if a pair of their values is absent, where independence would give this many rows."""
_STRAY_SHARE = 0.005
"""A pair with less than this share of its expected rows counts as absent, since a table has its typing errors."""
_MOST_BINS = 200


class Domain:
    """What the training rows show to be possible. A long table is sampled."""

    def __init__(self, cases: Cases, training: Rows) -> None:
        most = max(_MOST_CELLS // len(cases.schema.names), _FEWEST_ROWS)
        if len(training) > most:
            training = np.sort(stream("domain of changes").choice(training, most, replace=False))
        self.rows = training
        self.values = cases.values[training]
        self.is_numeric = cases.schema.is_numeric
        self.formulas = find_formulas(cases.schema, self.values)
        self._sorted = np.sort(self.values, axis=0)
        self._known = np.count_nonzero(~np.isnan(self.values), axis=0)
        self._edges = [self._bin_edges(feature) for feature in range(self.values.shape[1])]
        self._width = max(map(len, self._edges)) + 3
        self._binned = self._bins(self.values, np.arange(self.values.shape[1]))
        self._choices: dict[int, Floats] = {}
        self._absent: dict[int, tuple[Rows, Mask]] = {}

    def _column(self, feature: int) -> Floats:
        """A feature's known values, sorted."""
        return self._sorted[: self._known[feature], feature]

    def choices(self, feature: int) -> Floats:
        """A feature's real values, sorted. Numbers lose the decimals that lie beyond three digits of their spread."""
        if feature not in self._choices:
            found = np.unique(self._column(feature))
            if self.is_numeric[feature] and len(found) > _FEW_VALUES:
                spread = np.ptp(np.quantile(found, [0.25, 0.75]))
                rounded = np.unique(found.round(max(_DIGITS - 1 - int(np.floor(np.log10(spread))), 0)))
                found = rounded[(rounded >= found[0]) & (rounded <= found[-1])] + 0.0
            self._choices[feature] = found
        return self._choices[feature]

    def snapped(self, feature: int, values: Floats) -> Floats:
        """Move values to the nearest of a feature's choices. A missing value stays missing."""
        choices = self.choices(feature)
        if not len(choices):
            return np.full(len(values), np.nan)
        nearest = choices[np.searchsorted(choices[:-1] / 2 + choices[1:] / 2, values)]
        return np.where(np.isnan(values), np.nan, nearest)

    def rounded(self, feature: int, values: Floats) -> Floats:
        """Round numbers to as many decimals as a feature has, and keep them within its range."""
        if len(self.choices(feature)) <= _FEW_VALUES:
            return self.snapped(feature, values)
        column = self._column(feature)
        decimals = next((count for count in range(_MOST_DECIMALS) if (column.round(count) == column).all()), None)
        return np.asarray((values if decimals is None else values.round(decimals)).clip(column[0], column[-1]))

    def quantiles(self, feature: int, shares: Floats) -> Floats:
        """A feature's choices at some quantiles."""
        column = self._column(feature)
        return self.snapped(feature, column[(shares * (len(column) - 1)).astype(np.intp)]) if len(column) else column

    def distances(self, feature: int, own: float, values: Floats) -> Floats:
        """Measure how far values are from the case's own, from 0 to 1.

        A number goes by the mean of its shift in percentile and in the range. Any other change counts as a half.
        """
        column = self._column(feature)
        is_same = are_same(values, own)
        if not self.is_numeric[feature] or not len(column) or np.isnan(own):
            return np.where(is_same, 0, 0.5)
        both = np.append(values, own)
        ranks = (np.searchsorted(column, both) + np.searchsorted(column, both, "right")) / (2 * len(column))
        gaps = np.abs(values - own)
        in_range = gaps / np.fmax(np.ptp(np.append(column[[0, -1]], own)), np.finfo(float).tiny)
        in_rank = np.abs(ranks[:-1] - ranks[-1])
        return np.asarray(np.nan_to_num((in_rank + in_range) / 2, nan=0.5))

    def conflicts(self, own: Floats, features: Rows, changed: Floats, following: Rows) -> Mask:
        """Find the pairs of values that never occur together, in copies of a case that differ in some features.

        The result is by copy, changed feature, and the feature that it conflicts with. The last place on that axis
        stands for all features that are not among `features`, except those `following` by a formula.
        """
        own_bins = self._bins(own[None], np.arange(len(own)))[0]
        bins = self._bins(changed, features)
        is_changed = bins != own_bins[features]
        places = np.full(len(own), len(features))
        places[features] = np.arange(len(features))
        is_following = np.isin(np.arange(len(own)), following)
        found = np.zeros((len(changed), len(features), len(features) + 1), dtype=bool)
        for place in np.flatnonzero(is_changed.any(axis=0)):
            others, absent = self._absent_pairs(int(features[place]))
            is_free = places[others] < len(features)
            free = np.flatnonzero(is_free)
            fixed = np.flatnonzero(~is_free & ~is_following[others])
            here = bins[:, place]
            found[:, place, places[others[free]]] = absent[free, here[:, None], bins[:, places[others[free]]]]
            found[:, place, -1] = absent[fixed, here[:, None], own_bins[others[fixed]]].any(axis=1)
        return np.asarray(found & is_changed[:, :, None])

    def _bin_edges(self, feature: int) -> Floats:
        """The lowest value of each bin. A feature with too many categories is one bin, and so tied to none."""
        column = self._column(feature)
        found = np.unique(column)
        if not self.is_numeric[feature]:
            return found if len(found) <= _MOST_BINS else found[:0]
        if len(found) <= _FEW_VALUES:
            return found
        count = int(np.clip(np.sqrt(len(column) / _ROWS_A_PAIR_OF_BINS), 2, _FEW_VALUES))
        by_rows = column[np.arange(count) * len(column) // count]
        # Where most rows have one value, such as 0, the others must not share its bin.
        is_heap = by_rows[1:] == by_rows[:-1]
        after_heaps = found[np.searchsorted(found, by_rows[1:][is_heap], "right").clip(max=len(found) - 1)]
        return np.union1d(by_rows, after_heaps)

    def _bins(self, values: Floats, features: Rows) -> Rows:
        """Each value's bin. Missing is 0, a category that the training rows lack is 1, and the others follow."""
        bins = np.empty(values.shape, dtype=np.intp)
        for place, feature in enumerate(features.tolist()):
            edges = self._edges[feature]
            column = values[:, place]
            found = np.maximum(np.searchsorted(edges, column, "right"), 1) + 1
            if not self.is_numeric[feature] and len(edges):
                found[edges[found - 2] != column] = 1
            bins[:, place] = np.where(np.isnan(column), 0, found)
        return bins

    def _absent_pairs(self, feature: int) -> tuple[Rows, Mask]:
        """The features that are tied to one, and for each a table of the pairs of bins that never occur."""
        if feature not in self._absent:
            binned = self._binned
            tied = []
            tables = []
            own = binned[:, feature] * self._width
            for other in range(binned.shape[1]):
                counts = np.bincount(own + binned[:, other], minlength=self._width**2).reshape(self._width, -1)
                expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(binned)
                absent = counts < _STRAY_SHARE * expected
                if other != feature and (expected[absent] >= _EXPECTED_FOR_A_TIE).any():
                    tied.append(other)
                    tables.append(absent)
            shape = len(tied), self._width, self._width
            self._absent[feature] = np.array(tied, dtype=np.intp), np.array(tables, dtype=bool).reshape(shape)
        return self._absent[feature]


def are_same(values: Floats, others: Floats | float) -> Mask:
    """Compare values, with two missing ones as equal."""
    return np.asarray((values == others) | (np.isnan(values) & np.isnan(others)))
