"""Bin probabilities for their calibration, and find the bins that are clearly off."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from ..arrays import AnyArray, Rows
from ..tables.cases import Cases
from .intervals import Resampling, Score, widened_share
from .scores import Outcomes

_CALIBRATION_BINS = 10
_ROWS_A_BIN = 25
_FALSE_ALARMS = 0.05
_MOST_SLACK = 0.03
_RELATIVE_SLACK = 0.25
_LEAST_SLACK = 0.001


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


def bins_off(bins: Sequence[CalibrationBin]) -> list[CalibrationBin]:
    """The bins that are off by enough to matter, with intervals that hold for all bins at once (Bonferroni).

    Three points matter. Where the outcome is rare, so does a quarter of the bin's probability or of the mean
    probability, whichever is larger.
    """
    if not bins:
        return []
    stretch = float(ndtri(_FALSE_ALARMS / 2 / len(bins)) / ndtri(_FALSE_ALARMS / 2))
    mean = float(np.average([one.stated for one in bins], weights=[one.size for one in bins]))

    def is_off(one: CalibrationBin) -> bool:
        scale = max(min(probability, 1 - probability) for probability in (one.stated, mean))
        slack = np.clip(_RELATIVE_SLACK * scale, _LEAST_SLACK, _MOST_SLACK)
        low, high = widened_share(one.observed, stretch)
        return not low - slack <= one.stated <= high + slack

    return list(filter(is_off, bins))
