"""The population stability index (PSI) of some rows' predictions and columns, against the training rows."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from ..arrays import AnyArray, Floats, Rows
from ..evaluation.periods import Shift
from ..evaluation.scores import Outcomes
from ..tables.cases import Cases
from .drift import FALSE_ALARMS, FEWEST, effective_size

NEGLIGIBLE = 0.1
"""The usual rule of thumb calls a PSI below this stable."""
_BINS = 10
_OTHER = _BINS
_MISSING = _BINS + 1
_EMPTY_BIN = 0.5
_MOST_ALLOWANCE = 0.3
_OVERFITTED = 0.8
"""A model whose error on its training rows is at most this share of its validation error has fitted their noise."""


def psi(expected: AnyArray, actual: AnyArray) -> float:
    """The PSI between two sets of counts: the sum of (actual − expected) · ln(actual / expected) over the bins' shares.

    A bin that is empty on one side counts as half a case there.
    """
    used = (expected > 0) | (actual > 0)
    old, new = (np.maximum(counts[used], _EMPTY_BIN) / counts.sum() for counts in (expected, actual))
    return float(np.sum((new - old) * np.log(new / old)))


@dataclass(frozen=True, eq=False)
class Bins:
    """A column's bins: the reference rows' deciles or ten commonest categories, then all others, then the missing."""

    marks: Floats
    """The upper ends of the deciles, or the categories' codes."""
    is_numeric: bool

    @classmethod
    def of(cls, reference: Floats, *, is_numeric: bool) -> "Bins":
        """Find the bins of a column's reference values."""
        known = reference[~np.isnan(reference)]
        if is_numeric and len(known):
            return cls(np.unique(np.quantile(known, np.arange(1, _BINS) / _BINS, method="lower")), True)
        codes, counts = np.unique(known, return_counts=True)
        return cls(np.sort(codes[np.argsort(-counts, kind="stable")[:_BINS]]), False)

    def codes(self, values: Floats) -> AnyArray:
        """Give each value's bin."""
        codes = np.searchsorted(self.marks, values)
        if not self.is_numeric:
            codes = np.where(np.isin(values, self.marks), codes, _OTHER)
        return np.where(np.isnan(values), _MISSING, codes).astype(np.uint8)


def _counts(codes: AnyArray) -> AnyArray:
    return np.bincount(codes, minlength=_MISSING + 1)


def _predicted_values(outcomes: Outcomes) -> tuple[Floats, bool]:
    """The prediction whose PSI is taken, and whether it is a number: the positive class's score, or else the class."""
    if outcomes.positive is not None and outcomes.ranks is not None:
        return outcomes.ranks[:, outcomes.positive], True
    return outcomes.predicted.astype(float), not outcomes.classes


@dataclass(frozen=True, eq=False)
class Predicted:
    """Some rows of the table with a model's outcomes on them."""

    rows: Rows
    outcomes: Outcomes

    def answered(self) -> "Predicted":
        """Keep the rows that have a prediction."""
        predicted = self.outcomes.predicted
        kept = np.flatnonzero(predicted >= 0 if self.outcomes.classes else ~np.isnan(predicted))
        return Predicted(self.rows[kept], self.outcomes.take(kept))


class Stability:
    """The reference for the PSI of a model's predictions and of each feature.

    The features' reference is the training rows. So is the predictions', unless the model predicts those rows much
    better than the validation rows. Its predictions for them are then unlike any that new rows get, even without drift.
    """

    def __init__(self, cases: Cases, training: Predicted, validation: Predicted, left_out: Collection[str]) -> None:
        """`left_out` names features that are not followed, such as the time itself."""
        rows = training.rows
        training = training.answered()
        validation = validation.answered()
        is_own = len(training.rows) >= min(FEWEST, len(validation.rows) + 1)
        if is_own and len(validation.rows) >= FEWEST:
            is_own = training.outcomes.losses.mean() > _OVERFITTED * validation.outcomes.losses.mean()
        reference = training if is_own else validation
        are_cross_validated = np.isin(validation.rows, rows).all()
        others = "cross-validated rows" if are_cross_validated else "validation rows"
        self.reference = "training rows" if is_own else others
        self._features = [place for place, name in enumerate(cases.schema.names) if name not in left_out]
        self._names = [None, *(cases.schema.names[place] for place in self._features)]
        columns = [_predicted_values(reference.outcomes)]
        columns += [(cases.values[rows, place], bool(cases.schema.is_numeric[place])) for place in self._features]
        self._bins = [Bins.of(values, is_numeric=is_numeric) for values, is_numeric in columns]
        self._expected = [_counts(bins.codes(values)) for bins, (values, _) in zip(self._bins, columns, strict=True)]
        groups = cases.structure.groups
        sizes = [len(own) if groups is None else effective_size(groups[own]) for own in (reference.rows, rows)]
        self._sizes = [sizes[0], *[sizes[1]] * len(self._features)]

    def binned(self, values: Floats, outcomes: Outcomes) -> AnyArray:
        """Give the bin of each row's prediction, and then of each of its features."""
        columns = [_predicted_values(outcomes)[0], *(values[:, place] for place in self._features)]
        return np.column_stack([bins.codes(column) for bins, column in zip(self._bins, columns, strict=True)])

    def shifts(self, binned: AnyArray, size: float, periods: int) -> tuple[Shift | None, Shift | None]:
        """Give one period's shift of the prediction, and that of the column that moved most, if any did.

        `size` is its number of independent cases. Without any drift a PSI is about (1/n + 1/m) · χ², with one degree of
        freedom fewer than there are bins (Yurdakul and Naranjo, 2020). So a small period has a large PSI by chance.
        """
        if size < FEWEST:
            return None, None
        found = []
        for name, expected, old_size, codes in zip(self._names, self._expected, self._sizes, binned.T, strict=True):
            actual = _counts(codes)
            freedom = max(int(np.count_nonzero(expected + actual)) - 1, 1)
            noise = 1 / size + 1 / old_size
            comparisons = periods * (1 if name is None else len(self._features))
            # With few cases a bin the tail is heavier than that of χ². The allowance was set by simulation.
            allowance = 1 + min(3 * (freedom + 1) / size, _MOST_ALLOWANCE)
            chance = float(allowance * noise * chdtri(freedom, FALSE_ALARMS / comparisons))
            value = psi(expected, actual)
            excess = value - noise * freedom
            found.append((Shift(name, value, chance, bool(value > chance and excess >= NEGLIGIBLE)), excess))
        moved = [(shift, excess) for shift, excess in found[1:] if shift.moved]
        return found[0][0], max(moved, key=lambda one: one[1])[0] if moved else None
