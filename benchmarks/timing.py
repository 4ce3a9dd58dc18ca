"""Time a call, and wait for a job."""

import statistics
import time
from collections.abc import Callable
from typing import Any

from sizes import sized

from surelens.core.analysis.workspace import Workspace
from surelens.core.jobs.spec import Spec
from surelens.core.storage.state import AnalysisState


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    """Return the seconds and the result of a call."""
    start = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - start, result


def median_seconds(work: Callable[[], Any], repeats: int) -> float:
    """Return the median time of a call."""
    return statistics.median(timed(work)[0] for _ in range(sized(repeats, 1)))


def finish_job(workspace: Workspace, analysis: AnalysisState, spec: Spec[Any]) -> None:
    """Start a job if need be, and wait until it is done."""
    while (job := workspace.jobs.ensure(analysis, spec)).active:
        time.sleep(0.02)
    job.check()
