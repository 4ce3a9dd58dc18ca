"""The warnings about an analysis, and dismissing them."""

from contextlib import suppress
from functools import cached_property
from typing import Any, ClassVar

from ...checks.target import with_target_question
from ...checks.warning import SERIOUS, DataWarning, Remedy, ranked
from ...errors import InputError
from ...evaluation.answers import Answers
from ...jobs.job import Job
from ...storage.state import AnalysisState, digest
from ...tables.split_rule import SplitRule
from ..edits import Outcome, operation
from ..workspace import Workspace
from .answers import Predict, evaluation_of, judged_for
from .selection import keep
from .split_scores import ScoreOtherSplit, SplitScore, split_score
from .steps import rows_selection

_DISMISSED = "dismissed doubts"
_OUTDATED_THRESHOLD = DataWarning(
    "outdated_threshold",
    None,
    "The threshold is out of date",
    "It was chosen before the model, its features, the weights, the labels or the split changed, so it may not do what "
    "it was chosen for. Choose it again on the Model page.",
    SERIOUS,
)
_CHEAP_CELLS = 100_000
_TIMES_QUICK = 10


class Warnings:
    """An analysis's warnings at one moment, standing or dismissed. Raises `InputError` if it cannot be split."""

    always_fits: ClassVar[bool] = False
    """Whether even a costly model is trained for this alone."""

    def __init__(self, workspace: Workspace, analysis: AnalysisState) -> None:
        self._workspace = workspace
        self.analysis = analysis
        cells = len(analysis.split.pool) * len(analysis.table.features)
        self.model = analysis.model(analysis.model_key)
        self._is_cheap = self.model.is_fixed or cells <= max(_CHEAP_CELLS, _TIMES_QUICK * self.model.quick_cells)

    @cached_property
    def fit(self) -> Job[Answers] | None:
        """The job for the model's predictions. A costly one is not started for the warnings alone, and may be None."""
        jobs = self._workspace.jobs
        spec = Predict(self.analysis.model_key)
        wanted = self._is_cheap or self.always_fits
        return jobs.ensure(self.analysis, spec) if wanted else jobs.peek(self.analysis, spec)

    @property
    def is_fitted(self) -> bool:
        """Whether the model's predictions are ready, so that the warnings about it are included."""
        return self.fit is not None and self.fit.done

    @cached_property
    def _all(self) -> list[DataWarning]:
        analysis = self.analysis
        found = list(self.analysis.warnings())
        if self.fit is not None and self.fit.done:
            with suppress(InputError):  # no row can be scored, which the Model page says
                found += evaluation_of(analysis, analysis.model_key, self.fit.result).models[0].warnings
        if analysis.cutoff_is_outdated(analysis.model_key):
            found.append(_OUTDATED_THRESHOLD)
        return with_target_question(ranked(found), analysis.table)

    def key(self, warning: DataWarning) -> str:
        """Return the key for dismissing a warning.

        A dismissal holds for one target and, as far as the warning is about them, for one model and one split.
        """
        analysis = self.analysis
        about = [warning.column]
        if warning.kind in ("no_skill", "never_predicted", "outdated_threshold"):
            about.append(analysis.model_key)
        if warning.kind == "missing_code":
            about.append(warning.remedies[0].value)
        elif warning.kind not in ("leak", "weight", "row_number", "identifier"):
            about.append(analysis.split_name)
        return digest(analysis.table.target, warning.kind, about)

    @cached_property
    def _reasons(self) -> dict[str, str]:
        return dict(self._workspace.store.state(self.analysis.id, _DISMISSED, {}))

    @property
    def standing(self) -> list[DataWarning]:
        """The warnings that have not been dismissed, the most serious first."""
        return [warning for warning in self._all if self.key(warning) not in self._reasons]

    @property
    def dismissed(self) -> list[tuple[DataWarning, str]]:
        """The dismissed warnings, each with the user's reason."""
        return [
            (warning, self._reasons[self.key(warning)]) for warning in self._all if self.key(warning) in self._reasons
        ]

    def named(self, key: str) -> DataWarning:
        """Return the warning with this key. Raises `InputError` if it no longer applies."""
        found = next((warning for warning in self._all if self.key(warning) == key), None)
        if found is None:
            raise InputError("That warning no longer applies.")
        return found

    @cached_property
    def offered(self) -> Remedy | None:
        """The other split that the most serious warning about this one suggests, if any."""
        return next((one for warning in self.standing for one in warning.remedies if one.changes_split), None)

    @cached_property
    def other(self) -> Job[SplitScore] | None:
        """The job that scores the suggested split, or else a random one. None if the model is costly or fixed."""
        if self.model.is_fixed or not self._is_cheap or not (self.offered or self.analysis.table.rule.kind != "random"):
            return None
        other = self.offered or Remedy("", "split", "random")
        spec = ScoreOtherSplit(self.analysis.model_key, other.option, other.value, other.beside)
        return self._workspace.jobs.ensure(self.analysis, spec)

    @property
    def scores(self) -> list[tuple[SplitRule, SplitScore]]:
        """The score on this split and then on the other, as far as they are known."""
        if self.fit is None or not self.fit.done or self.model.is_fixed:
            return []
        answers = self.fit.result
        rows = judged_for(self.analysis, [self.analysis.model_key]).rows
        own = split_score(self.analysis.cases, answers.decided(self.model.cutoff), rows[answers.answered[rows]])
        found = [(self.analysis.table.rule, own)]
        other = self.other
        if other is not None and other.done and isinstance(other.spec, ScoreOtherSplit):
            found.append((other.spec.rule(self.analysis), other.result))
        return found

    def jobs(self) -> list[Job[Any]]:
        """Return the jobs that the warnings and their scores wait for."""
        return [job for job in (self.fit, self.other) if job is not None]


@operation(redraws=None, any_revision=True)
def select_warned_rows(workspace: Workspace, analysis: AnalysisState, key: str) -> Outcome:
    """Select the rows that a warning is about."""
    warning = Warnings(workspace, analysis).named(key)
    steps = rows_selection(analysis, warning.rows, f"the rows behind the warning “{warning.title}”")
    keep(workspace, analysis, steps)
    return Outcome(open=analysis.id)


@operation(any_revision=True)
def dismiss(workspace: Workspace, analysis: AnalysisState, key: str, value: str) -> None:
    """Dismiss a warning, with the user's reason as `value`."""
    if not value.strip():
        raise InputError("Say why it does not apply. The reason goes into the report.")
    workspace.store.update_state(analysis.id, _DISMISSED, lambda old: (old or {}) | {key: value.strip()})


@operation(any_revision=True)
def raise_again(workspace: Workspace, analysis: AnalysisState, key: str) -> None:
    """Take back the dismissal of a warning."""

    def without(old: dict[str, str] | None) -> dict[str, str] | None:
        return {one: reason for one, reason in (old or {}).items() if one != key} or None

    workspace.store.update_state(analysis.id, _DISMISSED, without)
