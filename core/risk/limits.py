"""Choose the risk above which a case goes to a person: for a budget, or so that a promised error holds."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv, stdtrit

from ..arrays import Floats, Mask, Rows

CONFIDENCE = 0.95
"""One-sided, so the bound is the upper end of a 90% interval."""
_STEPS = 100
_FEWEST_FOR_A_MEAN = 20


def budget_limit(urgency: Floats, share: float) -> float:
    """It refers that share of these cases, those of endless urgency included; fewer where risks tie."""
    ranked, count = np.sort(urgency)[::-1], round(share * len(urgency))
    if share == 1 or count == len(ranked):
        return -np.inf
    return np.inf if count == 0 else float(ranked[count] / 2 + ranked[count - 1] / 2)


@dataclass(frozen=True, eq=False)
class Promises:
    """Learn-then-test on cases that are not outside, and that had no part in the order of the risks."""

    limits: Floats
    """The candidates, from strict to lenient."""
    bounds: Floats
    """On the error among the cases that each keeps."""
    foreseen: Floats
    """What those bounds would be if the errors came as the risk foretold."""

    @classmethod
    def on(cls, risk: Floats, foreseen: Floats, errors: Floats, groups: Rows | None, is_number: bool) -> "Promises":
        order = np.argsort(risk, kind="stable")
        risk, foreseen, errors = risk[order], foreseen[order], errors[order]
        limits = np.unique(np.quantile(risk, np.arange(1, _STEPS + 1) / _STEPS, method="higher")) if len(risk) else risk
        sizes = np.searchsorted(risk, limits, side="right")
        worth = sizes / _design_effects(errors, None if groups is None else groups[order], sizes)
        seen, hoped = (np.cumsum(values)[sizes - 1] / sizes for values in (errors, foreseen))
        if not is_number:
            return cls(limits, _share_bound(seen, worth), _share_bound(hoped, worth))
        spread = np.sqrt(np.fmax(np.cumsum(errors**2)[sizes - 1] / sizes - seen**2, 0))
        return cls(limits, _mean_bound(seen, spread, worth), _mean_bound(hoped, hoped, worth))

    @property
    def _start(self) -> int:
        """Where a test is likeliest to pass. A stricter limit keeps too few cases to prove anything."""
        return int(self.foreseen.argmin())

    @property
    def lowest(self) -> float | None:
        """The least error that can be promised."""
        return float(self.bounds[self._start]) if len(self.limits) and np.isfinite(self.bounds[self._start]) else None

    def limit_for(self, max_error: float) -> float | None:
        """The last before the first that fails; None if there is none."""
        if not len(self.limits):
            return None
        passes: Mask = np.logical_and.accumulate(self.bounds[self._start :] <= max_error)
        if passes.all():
            return np.inf
        return float(self.limits[self._start + passes.sum() - 1]) if passes.any() else None


def _share_bound(share: Floats, count: Floats) -> Floats:
    """Clopper and Pearson's."""
    return np.where(share < 1, betaincinv(share * count + 1, np.fmax((1 - share) * count, 1e-9), CONFIDENCE), 1)


def _mean_bound(mean: Floats, spread: Floats, count: Floats) -> Floats:
    """Student's, on the logarithm, since errors have a long tail that few cases understate."""
    relative = np.fmax(spread / np.where(mean > 0, mean, 1), 1) / np.sqrt(count)
    return np.where(
        count >= _FEWEST_FOR_A_MEAN, mean * np.exp(stdtrit(np.fmax(count - 1, 1), CONFIDENCE) * relative), np.inf
    )


def _design_effects(errors: Floats, groups: Rows | None, sizes: Rows) -> Floats:
    """How many rows are worth one independent case, among the first so many. Rows of a group err together."""
    if groups is None or not len(groups):
        return np.ones(len(sizes))
    members = np.unique(groups, return_inverse=True)[1]
    counts, centred = np.bincount(members), errors - errors.mean()
    pairs, squares = counts @ (counts - 1), centred @ centred
    together = 1.0
    if pairs and squares and len(counts) >= _FEWEST_FOR_A_MEAN:
        together = np.clip((np.sum(np.bincount(members, centred) ** 2) - squares) / pairs / centred.var(), 0, 1)
    return np.array([1 + together * (np.sum(np.bincount(members[:size]) ** 2) / size - 1) for size in sizes])
