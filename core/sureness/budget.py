"""Keep the runs of a slow built-in model to about half a minute, where the user has not set their number.

Only runs are cut, which widens the interval. Longer steps would be cheaper, but
would make Model Sureness 2 to 7 points too low.
"""

from collections.abc import Sequence
from dataclasses import replace

from .curve import curve_sizes
from .plan import Plan
from .run import Run
from .search import RunSetup

_SECONDS = 30
_FEWEST_RUNS = 4


def has_budget(plan: Plan, first: RunSetup) -> bool:
    """Whether these are the default runs of a model whose cost is known."""
    is_default = plan.until_settled and plan.is_usual(first.pool_size) and plan.runs == plan.splits
    return is_default and plan.over == "rows" and first.learner.model.cost is not None


def affordable_plan(plan: Plan, first: RunSetup) -> Plan:
    """Cut the number of splits by time, since those cannot stop early."""
    if first.learner.cases.structure.times is None:
        return plan
    to_half = [size for size in plan.sizes(first.pool_size) if size <= first.pool_size / 2]
    splits = max(int(_SECONDS / _seconds_of_run(first, to_half)), _FEWEST_RUNS)
    return replace(plan, splits=min(splits, plan.splits))


def budget_notes(asked: Plan, plan: Plan) -> list[str]:
    """The note on what `affordable_plan` has changed, if anything."""
    if plan.splits == asked.splits:
        return []
    return [f"This model is slow to train, so it got {plan.splits} splits. For more, set their number."]


def share_spent(first: RunSetup, runs: Sequence[Run]) -> float:
    """How far these runs have come towards the end that the budget sets, which is at 1. Splits by time have none."""
    if first.learner.cases.structure.times is not None:
        return 0
    seconds = sum(_seconds_of_run(first, [size for size, _ in run.curve]) for run in runs)
    return min(seconds / _SECONDS, len(runs) / _FEWEST_RUNS)


def spent_note(plan: Plan, runs: Sequence[Run]) -> str:
    """The note on why no more runs are made."""
    return (
        f"It stopped after {len(runs)} of {plan.splits} splits, since this model is slow to train. "
        "For more, set the number of splits."
    )


def _seconds(first: RunSetup, sizes: Sequence[int]) -> list[float]:
    """The estimated seconds of a fit at each size, which may count groups."""
    rows_each = len(first.order) / first.pool_size
    return [first.learner.seconds(round(size * rows_each)) for size in sizes]


def _seconds_of_run(first: RunSetup, tried: Sequence[int]) -> float:
    """The estimated seconds of a run that tries these sizes, with its whole training set and its learning curve."""
    return sum(_seconds(first, [*tried, first.pool_size, *curve_sizes(first.pool_size, 2)]))
