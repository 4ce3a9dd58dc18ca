"""Decision curve analysis (Vickers and Elkin, 2006): what acting on a model gains over acting on all rows or none."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ..arrays import Floats, Mask
from .cutoffs import Tradeoff
from .intervals import Resampling

THRESHOLDS = np.arange(1, 100) / 100


@dataclass(frozen=True)
class NetBenefit:
    """The net benefit at one threshold t: (true positives − false positives × t / (1 − t)) / rows."""

    threshold: float
    model: float
    """Of acting on the rows whose probability is at least the threshold."""
    treat_all: float
    """Of acting on every row. Acting on none has 0."""


def decision_curve(tradeoff: Tradeoff, thresholds: Floats = THRESHOLDS) -> list[NetBenefit]:
    """The net benefit at each threshold, which must be below 1."""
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

    runs = [list(run) for useful, run in groupby(THRESHOLDS.tolist(), is_useful) if useful]
    if not runs:
        return None
    longest = max(runs, key=len)
    return longest[0], longest[-1]
