"""Model Sureness as `Analysis.sureness` asks for it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...errors import InputError
from ...jobs.inline import InlineJobs
from ...storage.state import AnalysisState
from ...summary import Summary, with_summary
from ...sureness.goal import DEFAULT_MARGIN, DEFAULT_THRESHOLD, Goal, for_each
from ...sureness.result import SurenessResult
from ..shared.table_notes import LazyTableNotes
from ..workspace import Workspace
from .criteria import criteria_for, goal_arguments
from .run_jobs import plan_of
from .runs import Runs
from .settings import CriterionSetting, SubsetSettings
from .text import runs_answer, sureness_facts
from .workbench import Workbench

_GOAL = ("metric", "threshold", "within")
_LOWERED = (
    f"Even the whole training set misses the default goal of {DEFAULT_THRESHOLD:.0%}, so the goal is to come within "
    f"{100 * DEFAULT_MARGIN:g} points of its score. Give a threshold to aim for a fixed score."
)


def measure_runs(
    workspace: Workspace, analysis: AnalysisState, jobs: InlineJobs, keywords: Mapping[str, Any]
) -> SurenessResult:
    """Measure Model Sureness with the stored settings, changed by the keywords of `Analysis.sureness`."""
    goal = {name: keywords[name] for name in _GOAL if keywords.get(name) is not None}
    changes = {name: value for name, value in keywords.items() if name not in _GOAL}
    if changes.get("preset", "") is None:
        del changes["preset"]
    asked = Workbench(workspace, analysis).settings.without("over").with_keywords(changes)
    if goal:
        asked = asked.but(criteria=_criteria(analysis, asked, **goal))

    runs = Runs(workspace, analysis, asked)
    settings = runs.settings if asked.over == "rows" else runs.feature_settings
    if settings is None:  # the model could not be trained
        raise runs.bench.training_set_fit.error or InputError(runs.bench.training_set_fit.words)
    settings = settings.with_keywords({name: value for name, value in changes.items() if name != "splits"})
    plan_of(settings)  # refuses settings that do not go together
    # The runs that a page stores lack their rows, so these are always computed.
    result = jobs.run(analysis, runs.measuring(settings)).result

    if runs.is_lowered:
        result = replace(result, setup_notes=[*result.setup_notes, _LOWERED])
    notes = LazyTableNotes(analysis, about_split=not runs.by_row)
    facts = [list(fact) for fact in sureness_facts(result)]
    return with_summary(result, Summary(runs_answer(runs, result), (), facts, notes))


def _criteria(
    analysis: AnalysisState, kept: SubsetSettings, metric: Any = None, threshold: Any = None, within: Any = None
) -> list[CriterionSetting]:
    """Turn a goal's keywords into criteria. Without a `metric`, they are for the metrics that the analysis keeps."""
    if metric is None:
        metric = goal_arguments(criteria_for(analysis, kept))["metric"]
    goal = Goal.of(analysis.cases, metric, threshold, within)
    count = len(goal.criteria)
    metrics = list(metric) if isinstance(metric, list | tuple) and metric else [metric or None]
    limits = zip(for_each("threshold", threshold, count), for_each("within", within, count), strict=True)
    criteria = []
    for given, parsed, limit in zip(metrics, goal.criteria, limits, strict=True):
        name = given if callable(given) else parsed.metric.name
        is_open = limit == (None, None)
        criteria.append(CriterionSetting(name) if is_open else CriterionSetting(name, parsed.relative, parsed.value))
    return criteria
