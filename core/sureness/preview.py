"""A first estimate of the sufficient size, for a user who waits for the runs.

It needs only the first run's learning curve, which costs about two fits. That run's search may take a hundred.
"""

from dataclasses import replace

from ..errors import InputError
from .measure import trace_runs
from .result import SurenessResult
from .study import Study


def preview_of(study: Study) -> SurenessResult | None:
    """The first run without its search, or None if that would save no time or the run fails."""
    plan = study.plan
    if study.update or plan.over != "rows":
        return None
    whole_at_once = replace(
        plan,
        direction="grow",
        strategy="random",
        prune=False,
        step=len(study.cases.y),
        splits=1,
        repeats=1,
        ratios=plan.ratios and [max(plan.ratios)],
    )
    try:
        [(_, result)] = trace_runs(replace(study, plan=whole_at_once))
    except InputError:  # the runs themselves may succeed, and otherwise say why not
        return None
    return replace(result, is_preview=True)
