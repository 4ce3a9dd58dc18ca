"""Convert between the criteria that the settings store and the goal that the methods take."""

from collections.abc import Sequence
from typing import Any

from ...storage.state import AnalysisState
from ...sureness.goal import DEFAULT_MARGIN, Goal
from .settings import CriterionSetting, SubsetSettings


def goal_arguments(criteria: Sequence[CriterionSetting]) -> dict[str, list[Any]]:
    """The criteria in use as the `metric`, `threshold` and `within` lists that `measure_sureness` takes."""
    used = [one for place, one in enumerate(criteria) if place == 0 or one.metric is not None]
    margins = [DEFAULT_MARGIN if one.value is None else one.value for one in used]
    return {
        "metric": [one.metric for one in used],
        "threshold": [None if one.relative else one.value for one in used],
        "within": [margin if one.relative else None for one, margin in zip(used, margins, strict=True)],
    }


def criteria_of(goal: Goal) -> tuple[CriterionSetting, ...]:
    """A goal as criteria that can be stored, with nothing left to a default."""
    return tuple(CriterionSetting(one.metric.name, one.relative, one.value) for one in goal.criteria)


def criteria_for(analysis: AnalysisState, settings: SubsetSettings) -> tuple[CriterionSetting, ...]:
    """The settings' criteria. If the model has a threshold, a goal that is left open is on balanced accuracy.

    A threshold trades accuracy away on purpose, so that the baseline could meet a goal on accuracy.
    """
    first, *more = settings.criteria
    is_open = first.metric is None and first.value is None and settings.preset != "paper"
    if is_open and analysis.cutoff(analysis.model_key) is not None:
        return (CriterionSetting("balanced_accuracy", first.relative), *more)
    return tuple(settings.criteria)
