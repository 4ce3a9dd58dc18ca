"""The jobs that measure Model Sureness over many splits."""

from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError
from ...jobs.spec import JobContext, Spec
from ...storage.state import AnalysisState
from ...sureness.measure import prepare_study, trace_runs
from ...sureness.plan import Plan
from ...sureness.preview import preview_of
from ...sureness.result import SurenessResult
from ...sureness.stored import from_stored, to_stored
from ...sureness.study import Study
from .criteria import goal_arguments
from .settings import SubsetSettings


def plan_of(settings: SubsetSettings) -> Plan:
    """The method's plan for some settings. It refuses settings that do not go together."""
    given: dict[str, Any] = {**goal_arguments(settings.criteria), "ratios": list(settings.ratios) or None}
    return Plan(**{part.name: getattr(settings, part.name) for part in fields(Plan) if part.name not in given}, **given)


def study_of(context: JobContext, model: str, settings: SubsetSettings, by_row: bool = False) -> Study:
    """Prepare a model's runs on the analysis's table. With `by_row`, the table's groups are ignored."""
    analysis = context.analysis
    cases = context.analysis.cases
    notes = []
    if by_row:
        notes.append(
            f"The published protocol of Model Sureness splits row by row, so "
            f"the same {cases.structure.nouns} are in training and in "
            "testing, and these figures can be optimistic."
        )
        cases = replace(cases, structure=replace(cases.structure, groups=None))
    return prepare_study(analysis.estimator(model), cases, plan_of(settings), analysis.choices.seed, notes)


def goes_by_row(analysis: AnalysisState, settings: SubsetSettings) -> bool:
    """Whether the runs ignore groups: the published protocol does, unless the user has asked for them."""
    return settings.preset == "paper" and settings.unit == "cases" and analysis.table.rule.guessed


class MeasureSureness(Spec[SurenessResult], frozen=True):
    """The job that measures one model's sufficient size and Model Sureness, over rows or over features."""

    title = "Training on many subsets"
    version = 3
    model: str
    settings: SubsetSettings
    by_row: bool = False

    @property
    def slot(self) -> str:
        return "MeasureSureness" if self.settings.over == "rows" else "MeasureFeatures"

    def run(self, context: JobContext) -> SurenessResult:
        study = study_of(context, self.model, self.settings, self.by_row)
        if context.shows_partial_results and (preview := preview_of(study)):
            context.report(0, lambda: preview)
        for share, result in trace_runs(study, context.workers):
            context.report(share, lambda: result)  # noqa: B023 (called at once, if at all)
        return result

    def summary(self, result: SurenessResult) -> Any:
        return to_stored(result)

    def columns(self, result: SurenessResult) -> pd.DataFrame:
        """The subset of each run that met the goal, in the order in which its cases joined."""
        orders = [run.order if run.converged else run.order[:0] for run in result.runs]
        return pd.DataFrame(
            {"run": np.repeat(range(len(orders)), list(map(len, orders))), "row": np.concatenate(orders)}
        )

    def restore(self, summary: Any, columns: pd.DataFrame | None) -> SurenessResult:
        result = from_stored(summary)
        if columns is not None:
            starts = np.searchsorted(columns["run"].to_numpy(), np.arange(1, len(result.runs)))
            for run, order in zip(result.runs, np.split(columns["row"].to_numpy(), starts), strict=True):
                run.order = order
        return result


Comparison = dict[str, SurenessResult | str]
"""For each model, its result or why it has none."""


class CompareModels(Spec[Comparison], frozen=True):
    """The job that measures other models on the same splits and orders. One that fails does not stop the rest."""

    title = "Measuring the other models"
    version = 3
    models: tuple[str, ...]
    settings: SubsetSettings
    by_row: bool = False

    @property
    def model_keys(self) -> tuple[str, ...]:
        return self.models

    def run(self, context: JobContext) -> Comparison:
        found: Comparison = {}
        for done, model in enumerate(self.models):
            try:
                study = study_of(context, model, self.settings, self.by_row)
                for share, result in trace_runs(study, context.workers):
                    context.report((done + share) / len(self.models), lambda: found)
                    latest = result
                found[model] = latest
            except InputError as error:
                found[model] = str(error)
        return found

    def summary(self, result: Comparison) -> Any:
        return {model: one if isinstance(one, str) else to_stored(one) for model, one in result.items()}

    def columns(self, result: Comparison) -> None:
        return None

    def restore(self, summary: Any, columns: pd.DataFrame | None) -> Comparison:
        return {model: one if isinstance(one, str) else from_stored(one) for model, one in summary.items()}
