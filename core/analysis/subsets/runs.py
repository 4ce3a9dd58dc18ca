"""The many runs of Model Sureness that an analysis asks for."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from ...arrays import Rows
from ...errors import InputError
from ...jobs.job import Job
from ...storage.state import AnalysisState
from ...sureness.measure import ROWS_WORTH_SETTLING
from ...sureness.result import SurenessResult
from ..workspace import Workspace
from .criteria import criteria_of, goal_arguments
from .growth_jobs import growth_job_if_asked
from .run_jobs import CompareModels, Comparison, MeasureSureness, goes_by_row
from .settings import CriterionSetting, SubsetSettings
from .workbench import Workbench

USUAL_SPLITS = 50
_FEATURE_SPLITS = 20
_MAX_RUNS = 5_000
_CELLS_IN_ALL = 50_000_000
_FEWEST_SPLITS = 4


def usual_splits(analysis: AnalysisState) -> int:
    """The default number of splits. A large table gets fewer, since each split may fit its whole training set."""
    return min(USUAL_SPLITS, max(_FEWEST_SPLITS, _CELLS_IN_ALL // max(1, analysis.size)))


def check_runs(analysis: AnalysisState, settings: SubsetSettings) -> None:
    """Refuse settings that make more runs than the app does."""
    runs = (settings.splits or usual_splits(analysis)) * settings.repeats * max(len(settings.ratios), 1)
    if runs > _MAX_RUNS:
        raise InputError(f"That makes {runs:,} runs; the app does at most {_MAX_RUNS:,}. Ask for fewer splits.")


class Runs:
    """The settings and jobs of an analysis's runs, as they are stored at one moment."""

    def __init__(self, workspace: Workspace, analysis: AnalysisState, asked: SubsetSettings | None = None) -> None:
        """Read the stored settings, unless `asked` replaces them."""
        self._workspace = workspace
        self.analysis = analysis
        self.bench = Workbench(workspace, analysis)
        self._is_of_the_page = asked is None
        if asked is not None:
            self.bench.settings = asked
        self.by_row = goes_by_row(analysis, self.bench.settings)

    @cached_property
    def settings(self) -> SubsetSettings | None:
        """The settings with every default filled in, or None until the goal is settled."""
        if self._is_of_the_page:
            check_runs(self.analysis, self.bench.settings)
        criteria = self._criteria
        return None if criteria is None else self._with_splits.but(criteria=criteria)

    @property
    def _criteria(self) -> tuple[CriterionSetting, ...] | None:
        """The criteria in force. A default threshold that is out of reach becomes a margin, except as published."""
        kept = self.bench.settings
        goal = self.bench.goal
        given = goal_arguments(kept.criteria)["threshold"]
        may_give_way = any(
            threshold is None and not one.relative for one, threshold in zip(goal.criteria, given, strict=True)
        )
        if any(one.metric.function for one in goal.criteria):
            return kept.criteria
        if kept.preset == "paper" or not may_give_way:
            return criteria_of(goal)
        settled = self.bench.settled
        return None if settled is None else criteria_of(settled.goal)

    @property
    def is_lowered(self) -> bool:
        """Whether the default threshold has given way to a margin."""
        criteria = self._criteria or ()
        return any(
            now.relative and not asked.relative for now, asked in zip(criteria, self.bench.goal.criteria, strict=False)
        )

    def measuring(self, settings: SubsetSettings) -> MeasureSureness:
        """The spec of the job that measures the model with these settings."""
        return MeasureSureness(self.model_key, settings, self.by_row)

    @property
    def model_key(self) -> str:
        """The model of the runs. The published protocol has its own SVM, unless the user has chosen a model."""
        analysis = self.analysis
        is_default = analysis.choices.model is None and not analysis.given_models
        return "svm" if is_default and self.bench.settings.preset == "paper" else analysis.model_key

    @property
    def _with_splits(self) -> SubsetSettings:
        """The runs' settings with a number of splits.

        A small table stops early only with a slow model. Otherwise its job is the one with that number of splits named.
        """
        kept = self.bench.settings
        is_large = len(self.analysis.cases.labelled) >= ROWS_WORTH_SETTLING
        is_always_slow = self.analysis.model(self.model_key).sizing is not None
        settles = kept.splits is None and (is_large or is_always_slow)
        return kept.for_runs().but(splits=kept.splits or usual_splits(self.analysis), until_settled=settles)

    @property
    def for_any_model(self) -> SubsetSettings:
        """The settings for comparing models: a goal that is left open is a margin, which every model can meet."""
        first, *more = self.bench.criteria
        criteria = [first if first.value is not None else CriterionSetting(first.metric, relative=True), *more]
        return self._with_splits.but(criteria=criteria)

    @cached_property
    def job(self) -> Job[SurenessResult] | None:
        """The job of the runs over rows, started if need be, or None until the goal is settled."""
        if self.settings is None:
            return None
        return self._workspace.jobs.ensure(self.analysis, self.measuring(self.settings))

    @property
    def result(self) -> SurenessResult:
        """The result of the finished runs, with the user's names for the classes."""
        if self.job is None:
            raise InputError(self.bench.training_set_fit.words)
        result = self.job.result
        named = self.analysis.cases.with_class_names
        metrics = {name: named(title) for name, title in result.metrics.items()}
        counterpart = result.counterpart_title and named(result.counterpart_title)
        return replace(result, metrics=metrics, counterpart_title=counterpart)

    @property
    def over(self) -> str:
        """What the search for features goes over."""
        return "both" if self.bench.settings.over == "both" else "features"

    @property
    def feature_settings(self) -> SubsetSettings | None:
        """The settings of the search for the fewest features, or None until the goal is settled."""
        if self.settings is None:
            return None
        splits = self.bench.settings.splits or min(self.settings.splits or _FEATURE_SPLITS, _FEATURE_SPLITS)
        plain = self.settings.without("strategy", "prune", "direction", "keep_going", "until_settled")
        return plain.but(over=self.over, splits=splits)

    def over_features(self, *, start: bool = True) -> Job[SurenessResult] | None:
        """The job that searches for the fewest features.

        It is None until the goal is settled and, without `start`, unless it has been asked for before.
        """
        if (settings := self.feature_settings) is None:
            return None
        spec = self.measuring(settings)
        asked = start or self._workspace.jobs.peek(self.analysis, spec)
        return self._workspace.jobs.ensure(self.analysis, spec) if asked else None

    @property
    def comparison(self) -> Job[Comparison] | None:
        """The job that measures the other ticked models, or None if there are none or the goal is not settled."""
        analysis = self.analysis
        others = tuple(key for key in self.bench.settings.others if key in analysis.models and key != self.model_key)
        if self.settings is None or not others:
            return None
        return self._workspace.jobs.ensure(analysis, CompareModels(others, self.settings, self.by_row))

    def subset(self, job_id: str, run: int) -> Rows:
        """The subset that a run found, in the order in which its rows joined. `job_id` guards against a stale page."""
        if self.job is None or self.job.id != job_id or not 0 <= run < len(self.result.runs):
            raise InputError("Those runs have been replaced. Choose one of the new ones.")
        return self.result.runs[run].order

    def needs(self) -> list[Job[Any]]:
        """The jobs that the page's headline waits for."""
        return [self.job or self.bench.training_set_fit]

    def extras(self) -> list[Job[Any] | None]:
        """The further jobs that the report waits for, since the user has looked at them or made moves."""
        history = self.bench.history
        jobs: list[Job[Any] | None] = [
            growth_job_if_asked(self._workspace, self.analysis),
        ]
        if len(history.done) == 1 and not history.snapshots:
            return jobs
        return [
            *jobs,
            self.bench.fit,
            self.bench.training_set_fit,
            self.bench.against_chance,
            self.bench.against_chance and self.bench.scoring,
            self.bench.cost,
            self.bench.rescoring,
        ]
