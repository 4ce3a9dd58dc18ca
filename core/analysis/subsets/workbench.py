"""The workbench: what each move of the subset scored, which rows to move next, and the final check."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...arrays import Floats, Rows
from ...jobs.job import Job
from ...storage.state import AnalysisState
from ...sureness.goal import DEFAULT_MARGIN, Goal, meets
from ...sureness.plan import Plan
from ..shared.history import SubsetMove
from ..shared.kept import kept_settings
from ..shared.steps import unpack_rows
from ..shared.training import subset_of
from ..shared.training_set_fit import TrainingSetFit, ValidationScore, training_set_fit
from ..workspace import Workspace
from .chance import AgainstChance
from .cost import Cost
from .criteria import criteria_for, criteria_of, goal_arguments
from .jobs import (
    CheckCost,
    FitSubset,
    Preview,
    PreviewProposal,
    Proposal,
    Propose,
    ScoreAgainstChance,
    Scored,
    ScoreMoves,
    ScoreSubset,
    SubsetFit,
    SubsetScores,
)
from .settings import CriterionSetting, SubsetSettings

_FEWEST_PROPOSED = 5
_MOVES_SHOWN = 200
_BRANCHES_SHOWN = 30


def settings_key(analysis: AnalysisState) -> str:
    """The key under which the page's settings are stored, one for each target."""
    return f"subsets {analysis.target_key}"


def goal_of(analysis: AnalysisState, criteria: Sequence[CriterionSetting]) -> Goal:
    """The goal that some stored criteria stand for."""
    return Goal.of(analysis.cases, **goal_arguments(criteria)).with_class_names(analysis.cases)


@dataclass(frozen=True, eq=False)
class SettledGoal:
    """The goal in force, with the whole training set's scores on the analysis's validation set."""

    goal: Goal
    full_scores: Floats
    lowered: bool
    """Whether a margin stands in for the default of 95%, which the whole training set misses."""

    @property
    def thresholds(self) -> Floats:
        """The score to reach in each criterion."""
        return self.goal.thresholds(self.full_scores)

    @property
    def missed(self) -> list[str]:
        """The metrics in which even the whole training set falls short."""
        met = meets(self.full_scores[:, None], self.thresholds[:, None])
        return [one.metric.name for one, reached in zip(self.goal.criteria, met, strict=True) if not reached]


class Workbench:
    """The subset, its settings and its jobs, as they are stored at one moment. Make a new one after a move."""

    def __init__(self, workspace: Workspace, analysis: AnalysisState) -> None:
        self.workspace = workspace
        self.analysis = analysis
        self.subset = subset_of(workspace, analysis)
        self.history = self.subset.history()
        self.settings = kept_settings(workspace, analysis, SubsetSettings, settings_key(analysis))
        if analysis.cases.structure.groups is None:
            self.settings = self.settings.without("unit")
        self.whole_groups = self.settings.unit == "groups"
        self.growing = self.settings.hand_direction == "grow"

    def size_of(self, rows: Rows) -> int:
        """The size of a subset in the unit that it grows by: rows or groups."""
        return self.analysis.cases.structure.count(rows) if self.whole_groups else len(rows)

    def in_whole_units(self, rows: Rows) -> Rows:
        """The rows themselves or, if the subset grows by groups, all the rows of their groups."""
        groups = self.analysis.cases.structure.groups
        return np.flatnonzero(np.isin(groups, groups[rows])) if self.whole_groups and groups is not None else rows

    @property
    def step(self) -> int:
        """The number of rows, or groups, in one step."""
        return Plan(step=self.settings.step).step_for(self.size_of(self.analysis.split.pool))

    @property
    def criteria(self) -> tuple[CriterionSetting, ...]:
        """The stored criteria, with the metric that suits the model if the goal is left open."""
        return criteria_for(self.analysis, self.settings)

    @cached_property
    def goal(self) -> Goal:
        """The goal as it is stored, before a default that is out of reach becomes a margin."""
        return goal_of(self.analysis, self.criteria)

    @cached_property
    def training_set_fit(self) -> Job[TrainingSetFit]:
        """The job that trains the model on the whole training set."""
        return training_set_fit(self.workspace, self.analysis)

    @cached_property
    def settled(self) -> SettledGoal | None:
        """The goal in force, or None until the model has been trained on the whole training set.

        A default threshold that is out of reach gives way to a margin, except under the published protocol.
        """
        if not self.training_set_fit.done:
            return None
        asked = SettledGoal(self.goal, self._scores(self.training_set_fit.result), lowered=False)
        if self.settings.preset == "paper":
            return asked
        given = goal_arguments(self.criteria)
        margins = list(given["within"])
        for place, criterion in enumerate(self.goal.criteria):
            if criterion.metric.name in asked.missed and given["threshold"][place] is None:
                margins[place] = DEFAULT_MARGIN
        goal = Goal.of(self.analysis.cases, **given | {"within": margins}).with_class_names(self.analysis.cases)
        return SettledGoal(goal, asked.full_scores, lowered=margins != given["within"])

    @property
    def criteria_in_force(self) -> list[CriterionSetting]:
        """The stored criteria in their places, with each default replaced by what it stands for."""
        goal = self.goal if self.settled is None else self.settled.goal
        in_force = iter(criteria_of(goal))
        return [
            next(in_force) if place == 0 or stored.metric is not None else stored
            for place, stored in enumerate(self.criteria)
        ]

    @cached_property
    def fit(self) -> Job[SubsetFit]:
        """The job that trains the model on the current subset."""
        return self.workspace.jobs.ensure(self.analysis, FitSubset(self.analysis.model_key, self.history.current.id))

    @cached_property
    def scoring(self) -> Job[SubsetScores]:
        """The job that gives the current subset's validation scores their intervals."""
        metrics = tuple(one.metric.name for one in self.goal.criteria)
        spec = ScoreSubset(self.analysis.model_key, self.history.current.id, metrics)
        return self.workspace.jobs.ensure(self.analysis, spec)

    @property
    def is_whole(self) -> bool:
        """Whether the subset has every row of the training set."""
        return self.history.current.size >= len(self.analysis.split.pool)

    @cached_property
    def against_chance(self) -> Job[AgainstChance] | None:
        """The job that scores random subsets of this size; None while it has no model, or has every row."""
        if self.is_whole or not self.fit.done:
            return None
        size = self.size_of(self.subset.rows())
        dropped = self.subset.dropped()
        spec = ScoreAgainstChance(self.analysis.model_key, size, dropped, self.goal.metric.name, self.whole_groups)
        return self.workspace.jobs.ensure(self.analysis, spec)

    @property
    def share_left_out(self) -> float:
        """The unused share of the training set's cells. It is Model Sureness if the test set confirms the goal."""
        kept_features = 1 - len(self.subset.dropped()) / len(self.analysis.table.features)
        return 1 - kept_features * self.size_of(self.subset.rows()) / self.size_of(self.analysis.split.pool)

    @property
    def line(self) -> list[SubsetMove]:
        """The moves around the current one, as far as they are shown."""
        return [*self.history.done[-_MOVES_SHOWN:], *self.history.undone[:_MOVES_SHOWN]]

    @property
    def branches(self) -> list[SubsetMove]:
        """The ends of the latest other branches, which get a score. Older ones are only listed."""
        return self.history.branches[:_BRANCHES_SHOWN]

    @cached_property
    def rescoring(self) -> Job[Scored] | None:
        """The job that scores the moves which were made with another model, or None if all have their score."""
        shown = [*self.history.snapshots, *self.line[::-1], *self.branches]
        moves = [move for move in dict.fromkeys(shown) if move != self.history.current]
        if all(job and job.status in ("done", "failed") for job in self._fits(moves)):
            return None
        spec = ScoreMoves(self.analysis.model_key, tuple(move.id for move in moves))
        return self.workspace.jobs.ensure(self.analysis, spec)

    def _fits(self, moves: list[SubsetMove]) -> list[Job[SubsetFit] | None]:
        specs = [FitSubset(self.analysis.model_key, move.id) for move in moves]
        return self.workspace.jobs.peek_all(self.analysis, specs)

    def results(self, moves: list[SubsetMove]) -> list[SubsetFit | None]:
        """Each move's validation result, or None where the model has not been, or could not be, trained."""
        return [job.result if job and job.done else None for job in self._fits(moves)]

    def scores(self, moves: list[SubsetMove]) -> list[Floats | None]:
        """Each move's validation score in every criterion, or None where it has no model."""
        return [None if result is None else self._scores(result) for result in self.results(moves)]

    def score_words(self, moves: list[SubsetMove]) -> list[str]:
        """Each move's validation score in the goal's first metric, with its counterpart if it has one."""
        counterpart = self.goal.counterpart
        words = []
        for result in self.results(moves):
            score = "–" if result is None else self.goal.metric.format(self._scores(result)[0])
            if result is not None and counterpart is not None:
                beside = float(counterpart.of_confusion(np.array(result.confusion)))
                score += f" ({counterpart.title} {counterpart.format(beside)})"
            words.append(score)
        return words

    def _scores(self, result: ValidationScore) -> Floats:
        if result.confusion is None:
            return np.array([result.validation_score])
        counts = np.array(result.confusion)
        return np.array([criterion.metric.of_confusion(counts) for criterion in self.goal.criteria])

    @cached_property
    def met(self) -> bool:
        """Whether the subset meets the goal on the validation set, which guides the moves and so proves nothing."""
        if not self.fit.done or self.settled is None:
            return False
        return bool(meets(self._scores(self.fit.result), self.settled.thresholds))

    def flips(self) -> tuple[Rows, Rows] | None:
        """The validation rows whose prediction the last move turned right, and those that it turned wrong."""
        stop = self.analysis.split.stop
        fits = [fit for fit in self.results(self.history.done[-2:]) if fit]
        if len(fits) < 2:
            return None
        before, after = (unpack_rows(fit.right, len(stop)) for fit in fits)
        return stop[after & ~before], stop[before & ~after]

    @cached_property
    def proposal(self) -> Job[Proposal]:
        """The job that chooses the next rows to add or remove."""
        return self.workspace.jobs.ensure(self.analysis, self._proposing)

    @property
    def _proposing(self) -> Propose:
        return Propose(
            model=self.analysis.model_key,
            move=self.history.current.id,
            strategy=self.settings.hand_strategy,
            direction=self.settings.hand_direction,
            count=max(self.step, _FEWEST_PROPOSED),
            whole_groups=self.whole_groups,
        )

    @cached_property
    def preview(self) -> Job[Preview] | None:
        """The job that tries the proposed rows, or None until there are some."""
        if not self.proposal.done or not self.proposal.result.rows:
            return None
        return self.workspace.jobs.ensure(self.analysis, PreviewProposal(self._proposing, self.step))

    def gain(self, after: ValidationScore | None) -> float | None:
        """How far another result lies above the current subset's, in the goal's first metric."""
        if after is None or not self.fit.done:
            return None
        return float(self._scores(after)[0] - self._scores(self.fit.result)[0])

    @property
    def checks(self) -> list[list[Any]]:
        """A record of each final check that has used this split's test set."""
        return list(self.workspace.store.state(self.analysis.id, self._checks_key, []))

    @property
    def _checks_key(self) -> str:
        return f"checks {self.analysis.split_name}"

    @property
    def _check(self) -> list[Any]:
        """The record of a final check of the current move, model, threshold and labels."""
        analysis = self.analysis
        cutoff = self.analysis.cutoff(self.analysis.model_key)
        check: list[Any] = [self.history.current.id, analysis.model_key, analysis.revision]
        if cutoff:
            check.append(cutoff.value)
        if analysis.labels_key:
            check.append(analysis.labels_key)
        return check

    def count_check(self) -> None:
        """Record that the current subset is checked on the test set, unless that is recorded already."""
        checks = self.checks
        if self._check not in checks:
            self.workspace.store.set_state(self.analysis.id, self._checks_key, [*checks, self._check])

    @cached_property
    def cost(self) -> Job[Cost] | None:
        """The job of the final check, or None unless the user has asked for it with this subset and model."""
        if self._check not in self.checks or self.settled is None:
            return None
        spec = CheckCost(self.analysis.model_key, self.history.current.id, criteria_of(self.settled.goal))
        return self.workspace.jobs.ensure(self.analysis, spec)
