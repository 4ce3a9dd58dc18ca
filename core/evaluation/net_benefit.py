"""Decision curve analysis (Vickers and Elkin, 2006): what acting on a model gains over acting on all rows or none."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ..arrays import Floats, Mask
from .cutoffs import Tradeoff
from .intervals import Resampling
from .scores import Outcomes

_FINEST_DIGITS = 5


@dataclass(frozen=True)
class NetBenefit:
    """The net benefit at one threshold t: (true positives − false positives × t / (1 − t)) / rows."""

    threshold: float
    model: float
    """Of acting on the rows whose probability is at least the threshold."""
    treat_all: float
    """Of acting on every row. Acting on none has 0."""


@dataclass(frozen=True)
class Counts:
    """The four cells of a confusion matrix, as weighted shares of all rows."""

    detected: float
    missed: float
    false_alarms: float
    cleared: float

    @classmethod
    def of(cls, outcomes: Outcomes, weights: Floats) -> "Counts":
        """Count a model's decisions between two classes."""
        actual = outcomes.truth == outcomes.positive
        acted = outcomes.predicted == outcomes.positive
        cells = (actual & acted, actual & ~acted, ~actual & acted, ~actual & ~acted)
        return cls(*(float(weights[cell].sum() / weights.sum()) for cell in cells))

    def acting_on_all(self) -> "Counts":
        """The counts if every row were predicted positive."""
        return Counts(self.detected + self.missed, 0, self.false_alarms + self.cleared, 0)

    def acting_on_none(self) -> "Counts":
        """The counts if no row were predicted positive."""
        return Counts(0, self.detected + self.missed, 0, self.false_alarms + self.cleared)

    def net_benefit(self, threshold: float) -> float:
        """The detected positives less the false alarms, each of which counts as the odds of the threshold."""
        return self.detected - self.false_alarms * threshold / (1 - threshold)


def thresholds_for(tradeoff: Tradeoff) -> Floats:
    """The thresholds from 0.01 to 0.99 and, for a rare class, finer ones down to a fifth of its share or less."""
    prevalence = np.average(tradeoff.actual, weights=tradeoff.weights)
    thresholds = np.arange(1, 100) / 100
    for digits in range(3, _FINEST_DIGITS + 1):
        if 0 < prevalence < 5 * thresholds[0]:
            thresholds = np.r_[np.arange(1, 10) / 10**digits, thresholds]
    return thresholds


def decision_curve(tradeoff: Tradeoff) -> list[NetBenefit]:
    """The net benefit at each threshold."""
    thresholds = thresholds_for(tradeoff)
    prevalence = np.average(tradeoff.actual, weights=tradeoff.weights)
    missed, false_alarms = tradeoff.errors(thresholds)
    odds = thresholds / (1 - thresholds)
    model = prevalence - missed - false_alarms * odds
    treat_all = prevalence - (1 - prevalence) * odds
    return [NetBenefit(*point) for point in np.column_stack([thresholds, model, treat_all]).tolist()]


def useful_thresholds(tradeoff: Tradeoff, resampling: Resampling) -> tuple[float, float] | None:
    """The ends of the longest run of thresholds at which the model clearly beats acting on all rows and on none."""

    def is_useful(threshold: float) -> bool:
        gains = np.where(tradeoff.actual, 1, -threshold / (1 - threshold))
        acted: Mask = tradeoff.scores >= threshold
        return resampling.is_above_zero(gains * acted) and resampling.is_above_zero(-gains * ~acted)

    runs = [list(run) for useful, run in groupby(thresholds_for(tradeoff).tolist(), is_useful) if useful]
    if not runs:
        return None
    longest = max(runs, key=len)
    return longest[0], longest[-1]
