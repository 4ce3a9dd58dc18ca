"""The score that a subset has to reach."""

from dataclasses import dataclass

from ...core.errors import check_range
from ...core.models.metrics import plain_metric
from ...core.sureness.measure import DEFAULT_MARGIN, DEFAULT_THRESHOLD
from ...core.sureness.search import meets
from ...core.workspace.analysis import Analysis


@dataclass(frozen=True)
class Goal:
    score: float
    """On the analysis's own stop set."""
    criterion: dict[str, float]
    """The same goal for other splits, as an argument of `measure_sureness`."""
    note: str | None = None


def settle_goal(analysis: Analysis, typed: float | None, full_score: float) -> Goal:
    """What the user typed or else 95%; where even the whole pool misses 95%, a margin below its score."""
    metric, regression = plain_metric(analysis.cases), analysis.cases.classes is None
    full = f"Trained on the whole pool the model scores {metric.format(full_score)}"
    if typed is not None:
        check_range("The goal", typed, 0, 1 if regression else 100)
        score = typed if regression else typed / 100
        missed = f"{full}, which misses the goal. Clear the goal to aim just below that score."
        return Goal(score, {"threshold": score}, None if meets(full_score, score) else missed)
    if not regression and meets(full_score, DEFAULT_THRESHOLD):
        return Goal(DEFAULT_THRESHOLD, {"threshold": DEFAULT_THRESHOLD})
    margin = f"{DEFAULT_MARGIN:g}" if regression else f"{100 * DEFAULT_MARGIN:g} points"
    return Goal(
        full_score - DEFAULT_MARGIN,
        {"within": DEFAULT_MARGIN},
        f"{full}, so the goal is to come within {margin} of that.",
    )
