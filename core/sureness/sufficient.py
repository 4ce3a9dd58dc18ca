"""The sufficient size: where the mean test score of random subsets reaches the goal, with its 95% interval."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from ..arrays import Floats, Mask
from ..models.metrics import Metric, skill_metric
from ..tables.cases import Cases
from .curve import BLOCKS, RunCurve
from .goal import Goal, meets

Verdict = Literal["sufficient", "out of reach", "baseline", "no skill"]
# The jackknife sees a row only as a test row. That it is also trained on can add as much again to the variance.
_AS_TRAINING_ROWS = 2


@dataclass(frozen=True)
class Sufficiency:
    """The mean learning curve of the runs, and what follows from it. Its lists go from the smallest size up."""

    verdict: Verdict
    """Whether a size suffices, none does, the baseline meets the goal, or the model is not clearly better than it."""
    size: int | None
    low: int | None
    """None if the interval takes in the smallest size that was tried, or if there is no interval."""
    high: int | None
    """None if the interval goes beyond the whole training set, or if there is no interval."""
    sizes: list[int]
    gaps: list[float | None]
    """The mean score minus the goal, in the criterion that does worst."""
    lower_gaps: list[float | None]
    upper_gaps: list[float | None]
    """With `lower_gaps`, the 95% band. Both are empty if the runs are too few for one."""
    counterpart: float | None
    """At the sufficient size, the mean score in the goal's `counterpart`."""
    is_settled: bool = False
    """Whether, around the sufficient size, the luck of the runs adds less to the band than that of the table does."""


def curve_metrics(goal: Goal, cases: Cases) -> list[Metric]:
    """The metrics of a learning curve: the goal's, its counterpart if any, and last the one that shows skill."""
    return [*(one.metric for one in goal.with_counterpart.criteria), skill_metric(cases)]


def sufficiency_of(curves: Sequence[RunCurve], goal: Goal) -> Sufficiency:
    """Average the runs' learning curves, and find where the mean and its 95% band reach the goal."""
    count = min(len(curve.sizes) for curve in curves)
    sizes = np.mean([curve.sizes[:count] for curve in curves], axis=0)[::-1]
    scores = np.array([curve.scores[:count][::-1] for curve in curves])
    baseline = np.array([curve.scores[-1] for curve in curves])
    whole = scores[:, -1]

    criteria = len(goal.criteria)
    wanted = goal.thresholds(whole[:, :criteria].swapaxes(1, 2)).swapaxes(1, 2)
    by_run = scores[:, :, :criteria] - wanted[:, None]
    gaps, margins = _mean_and_margin(by_run)
    worst = gaps.min(axis=1)
    size = _crossing(sizes, worst)
    lead = (whole[:, -1] - baseline[:, -1]).mean(axis=0)
    lead_margin = stdtrit(BLOCKS - 1, 0.975) * np.sqrt(_variance_of_the_table(lead))

    verdict: Verdict = "sufficient"
    if meets(baseline[:, :criteria, 0].mean(axis=0), wanted[:, :, 0].mean(axis=0)):
        verdict = "baseline"
    elif lead[0] <= lead_margin:
        verdict = "no skill"
    elif size is None:
        verdict = "out of reach"

    lower = upper = np.empty(0)
    low = high = None
    if margins is not None:
        lower = (gaps - margins).min(axis=1)
        upper = (gaps + margins).min(axis=1)
    if margins is not None and verdict in ("sufficient", "out of reach"):
        low = None if _reached(upper).all() else _crossing(sizes, upper)
        high = _crossing(sizes, lower)
    if verdict != "sufficient":
        size = None
    counterpart = None
    if size is not None and goal.counterpart is not None:
        counterpart = float(np.interp(np.log(size), np.log(sizes), scores[:, :, criteria, 0].mean(axis=0)))
    shown = sizes.round().astype(int).tolist()
    is_settled = size is not None and _is_settled(by_run, int(np.searchsorted(shown, size)))
    return Sufficiency(
        verdict, size, low, high, shown, _listed(worst), _listed(lower), _listed(upper), counterpart, is_settled
    )


def _is_settled(values: Floats, place: int) -> bool:
    """Whether the runs add less variance than the table does, at the size in this place and the one below."""
    around = values[:, max(place - 1, 0) : place + 1]
    if len(around) < 2:
        return False
    of_the_runs = _variance_of_the_runs(around).sum(axis=0)
    return bool((of_the_runs <= _variance_of_the_table(around.mean(axis=0)).sum(axis=0)).all())


def _mean_and_margin(values: Floats) -> tuple[Floats, Floats | None]:
    """The mean over the runs, and half of its 95% interval. The last axis is that of the jackknife.

    All runs share one table, so more runs remove the error of drawing splits and subsets, but not that of the table.
    """
    runs = len(values)
    means = values.mean(axis=0)
    if runs < 2:
        return means[..., 0], None
    error = np.sqrt(_variance_of_the_table(means) + _variance_of_the_runs(values))
    return means[..., 0], stdtrit(min(runs, BLOCKS) - 1, 0.975) * error


def _variance_of_the_runs(values: Floats) -> Floats:
    """The variance of a mean over the runs that comes from drawing their splits and subsets."""
    return np.asarray(values[..., 0].var(axis=0, ddof=1) / len(values))


def _variance_of_the_table(means: Floats) -> Floats:
    """The jackknife's variance of a mean over the runs: how much it would vary from one table to the next."""
    return np.asarray(_AS_TRAINING_ROWS * (BLOCKS - 1) * means[..., 1:].var(axis=-1))


def _reached(gaps: Floats) -> Mask:
    return np.asarray(meets(gaps[:, None], np.zeros(1)))


def _crossing(sizes: Floats, gaps: Floats) -> int | None:
    """The size from which on the goal is met. Between two sizes, the gap is taken to be linear in 1/√size."""
    missed = np.flatnonzero(~_reached(gaps))
    if not len(missed):
        return round(float(sizes[0]))
    last = missed[-1]
    if last == len(sizes) - 1:
        return None
    if np.isnan(gaps[last]):
        return round(float(sizes[last + 1]))
    around = slice(last, last + 2)
    return round(float(np.interp(0, gaps[around], sizes[around] ** -0.5)) ** -2)


def _listed(values: Floats) -> list[float | None]:
    return [None if np.isnan(value) else value for value in values.tolist()]
