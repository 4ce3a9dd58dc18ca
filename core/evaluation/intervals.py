"""95% intervals: Wilson's for shares of independent rows, and otherwise from a jackknife over groups and times."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import gammaincinv, ndtr, ndtri

from ..arrays import Floats, Mask, Rows
from ..splits.clusters import CROSS_VALIDATION_EFFECT, clusterings, effective_count, is_above_zero
from ..tables.cases import Cases
from .jackknife import Jackknife, Spread
from .scores import IDEALS, LOSSES, Outcomes

_Z = float(ndtri(0.975))
_FEW_CASES = 50
"""A smaller sample of a class may lack the hard cases that the class has."""
_TOO_FEW_TO_COMPARE = 10
_TAIL = 5
_FEW_HITS = 3.001
_MOST_RELATIVE_ERROR = 2.0

Bounds = tuple[float, float]


@dataclass(frozen=True)
class Score:
    """A score with its 95% interval.

    All three fields are None if the score is not defined, and the last two if the rows are too few for an interval.
    """

    value: float | None
    low: float | None = None
    high: float | None = None


def wilson(share: float, count: float, z: float = _Z) -> Bounds:
    """Wilson's interval for a share of `count` independent rows.

    For up to three hits or misses, where it covers too little, Poisson's bound is used (Brown et al., 2001).
    """
    centre = share + z**2 / (2 * count)
    spread = z * np.sqrt(share * (1 - share) / count + z**2 / (4 * count**2))
    low, high = ((centre + sign * spread) / (1 + z**2 / count) for sign in (-1, 1))
    hits = share * count
    misses = count - hits
    if 0 < hits <= _FEW_HITS:
        low = min(low, gammaincinv(hits, 2 * ndtr(-z)) / count)
    if 0 < misses <= _FEW_HITS:
        high = max(high, 1 - gammaincinv(misses, 2 * ndtr(-z)) / count)
    return float(np.clip(low, 0, share)), float(np.clip(high, share, 1))


def widened_share(share: Score, stretch: float) -> Bounds:
    """Widen a share's 95% interval to `stretch` times as many standard errors."""
    if share.value is None or share.low is None or share.high is None:
        return 0.0, 1.0
    value = share.value

    def widened(end: float, side: int) -> float:
        if abs(end - value) < 1e-12:
            return end
        # An end of Wilson's interval tells how many independent rows the share is worth.
        count = _Z**2 * end * (1 - end) / (end - value) ** 2
        return wilson(min(value, 1), count, _Z * stretch)[side] if count > 0 else end

    return widened(share.low, 0), widened(share.high, 1)


class Resampling:
    """Computes scores and their intervals on some rows of a table. Models that share one can be compared."""

    def __init__(self, cases: Cases, rows: Rows, *, cross_validated: bool = False) -> None:
        self._design_effect = CROSS_VALIDATION_EFFECT if cross_validated else 1.0
        self.weights = np.ones(len(rows)) if cases.weights is None else cases.weights[rows]
        self._classes = len(cases.classes or ())
        self._clusterings = clusterings(cases.structure, rows)
        self._groups = self._clusterings[0]
        are_independent = len(self._clusterings) == 1 and self._groups.max() + 1 == len(rows)
        self._is_plain = are_independent and cases.weights is None

    @cached_property
    def _jackknives(self) -> list[Jackknife]:
        return [Jackknife(clusters, self.weights, self._classes) for clusters in self._clusterings]

    def values(self, outcomes: Outcomes) -> dict[str, float]:
        """Each score's value, without an interval. It is NaN where the score is not defined."""
        return {name: float(found[0]) for name, found in outcomes.scores(self.weights[None]).items()}

    def scores(self, outcomes: Outcomes, names: tuple[str, ...] | None = None) -> dict[str, Score]:
        """Each score with its interval, or only those in `names`."""
        values = self.values(outcomes)
        bases = outcomes.bases()
        if names is not None:
            values = {name: values[name] for name in names}
        by_wilson = self._is_plain and values.keys() <= bases.keys()
        left_out = [] if by_wilson else [jackknife.left_out(outcomes) for jackknife in self._jackknives]
        scores = {}
        for name, value in values.items():
            if np.isnan(value):
                scores[name] = Score(None)
            elif name in bases and self._is_plain:
                scores[name] = Score(value, *wilson(value, int(bases[name].sum()) / self._design_effect))
            elif name in IDEALS and any(np.isnan(one[name]).any() for one in left_out):
                scores[name] = Score(value)  # without one part of the rows it would be infinite
            else:
                spreads = self._spreads([one[name] for one in left_out], self._base(name, outcomes))
                scores[name] = _spanning(value, (self._bounds(name, value, one, outcomes) for one in spreads))
        return scores

    def differences(self, first: Outcomes, second: Outcomes) -> dict[str, Score]:
        """The first model's scores minus the second's, on the same rows."""
        one = self.values(first)
        other = self.values(second)
        gaps = {name: one[name] - other[name] for name in one if name in other}
        pairs = [(jackknife.left_out(first), jackknife.left_out(second)) for jackknife in self._jackknives]
        too_few = bool(first.classes) and self._class_sizes(first).min() < _TOO_FEW_TO_COMPARE
        differences = {}
        for name, gap in gaps.items():
            if np.isnan(gap):
                differences[name] = Score(None)
            elif too_few and name != "accuracy":
                differences[name] = Score(gap)
            else:
                base = min(self._base(name, first), self._base(name, second), key=np.count_nonzero)
                spreads = self._spreads([own[name] - others[name] for own, others in pairs], base)
                differences[name] = _spanning(
                    gap, (self._difference_bounds(name, gap, spread, first, base) for spread in spreads)
                )
        return differences

    def is_above_zero(self, gains: Floats) -> bool:
        """Whether the 95% interval of the mean of each row's gain lies above 0."""
        terms = gains * self.weights
        return all(is_above_zero(terms, clusters, 0.025, self._design_effect) for clusters in self._clusterings)

    def _spreads(self, left_out: list[Floats], base: Mask) -> list[Spread]:
        """One spread for each way in which rows depend on each other, or none if any cannot be estimated."""
        spreads = [jackknife.spread(one, base) for jackknife, one in zip(self._jackknives, left_out, strict=True)]
        if None in spreads:
            return []
        return [Spread(one.influences * self._design_effect**0.5, one.count) for one in spreads if one is not None]

    def _base(self, name: str, outcomes: Outcomes) -> Mask:
        """The rows that limit a score's precision: those that it is a share of, or else the rarer class."""
        bases = outcomes.bases()
        if name in bases:
            return bases[name]
        if outcomes.positive is None:
            return np.ones(len(outcomes.truth), dtype=bool)
        return min(bases["recall"], bases["specificity"], key=lambda rows: np.count_nonzero(rows) or np.inf)

    def _bounds(self, name: str, value: float, spread: Spread, outcomes: Outcomes) -> Bounds:
        """A score's interval, by the method that suits its kind."""
        if name in IDEALS:
            # A number's errors may have a heavy tail, so there is room for one more of the most influential rows.
            step = 0 if outcomes.classes else float(np.abs(spread.influences).max())
            arm = spread.quantile * (spread.variance + step**2) ** 0.5
            return value - arm, value + arm
        if name == "brier_score":
            return self._brier_bounds(value, spread, outcomes)
        if name == "r2":
            low, high = _error_bounds(1 - value, Spread(-spread.influences, spread.count), is_ratio=True)
            return 1 - high, 1 - low
        if name == "root_mean_squared_error":
            squares = (value - spread.influences) ** 2
            low, high = _error_bounds(value**2, Spread(squares.mean() - squares, spread.count))
            return low**0.5, high**0.5
        if not outcomes.classes or name == "log_loss":
            return _error_bounds(value, spread)
        if name in outcomes.bases():
            return self._share_bounds(min(value, 1), spread, outcomes.bases()[name])
        return self._mixed_score_bounds(name, min(value, 1), spread, outcomes)

    def _share_bounds(self, value: float, spread: Spread, base: Mask) -> Bounds:
        """Wilson's interval for as many independent rows as would vary as much (Korn and Graubard, 1998)."""
        if spread.variance < 1e-18:
            return wilson(value, max(self._count(base), 1))
        rows = effective_count(np.arange(base.sum()), self.weights[base]) / self._design_effect
        return wilson(value, max(min(_equivalent_rows(value, spread), rows), 1))

    def _brier_bounds(self, value: float, spread: Spread, outcomes: Outcomes) -> Bounds:
        """The interval of a mean error whose size is bounded: a gamma interval with room for one more confident error.

        See Fay and Feuer (1997).
        """
        worst = 1 if outcomes.classes == 2 else 2
        step = worst / self._count(np.ones(len(outcomes.truth), dtype=bool))
        variance = spread.variance * (spread.quantile / _Z) ** 2

        def quantile(mean: float, variance: float, level: float) -> float:
            return float(gammaincinv(mean**2 / variance, level) * variance / mean) if mean * variance > 0 else mean

        return quantile(value, variance, 0.025), min(quantile(value + step, variance + step**2, 0.975), worst)

    def _mixed_score_bounds(self, name: str, value: float, spread: Spread, outcomes: Outcomes) -> Bounds:
        """The interval of a score from 0 to 1 that rests on several classes, such as F1 or the AUC."""
        sizes = self._class_sizes(outcomes)
        # Of several classes, the two are one number, unless the model names a class that is not there.
        is_mean_recall = name == "balanced_accuracy" or (
            name == "recall" and np.isin(outcomes.predicted, outcomes.truth).all()
        )
        if is_mean_recall and sizes.min() < _FEW_CASES and len(self._clusterings) == 1:
            return self._mean_recall_bounds(value, outcomes, sizes)
        if spread.variance < 1e-18:  # these cases all agree, but others need not
            return wilson(value, sizes.min())
        # The effective size of a mean over classes, less a quarter so that the interval of the AUC covers too.
        effective_rows = 0.75 * len(sizes) ** 2 / (1 / sizes).sum()
        count = _equivalent_rows(value, spread)
        low, high = wilson(value, max(min(count, effective_rows) if sizes.min() < _FEW_CASES else count, 1))
        # A kind of case that the sample lacks may still make up this share of a class, and be a toss-up.
        unseen_share = wilson(0, sizes.min())[1] / len(sizes)
        return min(low, value * (1 - unseen_share)), max(high, value + (1 - value) * unseen_share)

    def _mean_recall_bounds(self, value: float, outcomes: Outcomes, sizes: Floats) -> Bounds:
        """Combine the classes' Wilson intervals by adding their half-widths in quadrature (Newcombe's method)."""
        arms = []
        for code, size in zip(self._present(outcomes), sizes, strict=True):
            recall = float(np.average(outcomes.predicted == code, weights=self.weights * (outcomes.truth == code)))
            arms.append(np.array(wilson(recall, size / self._design_effect)) - recall)
        below, above = np.linalg.norm(arms, axis=0) / len(arms)
        return max(value - float(below), 0), min(value + float(above), 1)

    def _difference_bounds(
        self, name: str, difference: float, spread: Spread, outcomes: Outcomes, base: Mask
    ) -> Bounds:
        """The interval of a difference between two models.

        It allows for one more disagreement in each direction (Bonett and Price, 2012), so that a few prove nothing.
        """
        is_share = bool(outcomes.classes) and name not in (*LOSSES, *IDEALS)
        if not is_share:
            step = float(np.abs(spread.influences).max())
        elif name in outcomes.bases():
            step = 1 / max(self._count(base), 1)
        else:
            sizes = self._class_sizes(outcomes)
            step = 1 / (sizes.min() * len(sizes))
        arm = spread.quantile * float(np.sqrt(spread.variance + 2 * step**2))
        if is_share:
            return max(difference - arm, -1), min(difference + arm, 1)
        return difference - arm, difference + arm

    def _count(self, rows: Mask) -> float:
        """The effective number of independent groups among some rows."""
        return effective_count(self._groups[rows], self.weights[rows])

    def _present(self, outcomes: Outcomes) -> Rows:
        """The codes of the classes that have any weight among the rows."""
        return np.flatnonzero(np.bincount(outcomes.truth, self.weights))

    def _class_sizes(self, outcomes: Outcomes) -> Floats:
        """The effective size of each class that is present, in groups."""
        return np.array([self._count(outcomes.truth == code) for code in self._present(outcomes)])


def _spanning(value: float, intervals: Iterable[Bounds]) -> Score:
    """A score whose interval spans all the given intervals."""
    ends = [end for interval in intervals for end in interval]
    return Score(value, float(min(value, *ends)), float(max(value, *ends))) if ends else Score(value)


def _equivalent_rows(share: float, spread: Spread) -> float:
    """The number of independent rows whose share would vary as much, reduced if the clusters are few."""
    return share * (1 - share) / spread.variance * (_Z / spread.quantile) ** 2


def _error_bounds(value: float, spread: Spread, *, is_ratio: bool = False) -> Bounds:
    """The interval of a mean error, on a log scale.

    Large errors are rare, so the upper end allows for one more of the largest (Fay and Feuer, 1997). A ratio can also
    fall by a large value that the sample lacks.
    """
    if value <= 0 or spread.variance == 0:
        return value, value
    rise = float(spread.influences.max())
    # The more one part dominates, the heavier the tail, and the farther the next error may lie beyond it.
    rise *= max(1, _TAIL * rise / np.sqrt(spread.variance))
    fall = float(-spread.influences.min()) if is_ratio else 0.0

    def factor(step: float) -> float:
        relative = min(np.sqrt(spread.variance + step**2) / value, _MOST_RELATIVE_ERROR)
        return float(1 + step / value + np.expm1(_Z * relative) * spread.quantile / _Z)

    return value / factor(fall), value * factor(rise)
