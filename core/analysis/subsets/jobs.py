"""The jobs of the workbench: fitting a subset, proposing rows, and the final check."""

from dataclasses import dataclass, field
from functools import partial
from itertools import chain, pairwise

import numpy as np

from ...arrays import AnyArray
from ...errors import InputError
from ...evaluation.intervals import Score
from ...jobs.spec import JobContext, Spec
from ...memo import memoized
from ...models.learner import FitError, Learner
from ...models.metrics import Metric
from ...splits.structured import splitter_of
from ...storage.state import AnalysisState
from ...storage.store import Store
from ...sureness.choosers import Chooser
from ...sureness.goal import Goal
from ...sureness.whole_groups import by_group, chooser_of
from ..shared.history import Standing, Subset, members_of
from ..shared.steps import pack_rows
from ..shared.training import fit_is_quick
from ..shared.training_set_fit import ValidationScore, validation_score
from .chance import AgainstChance, against_chance, draws_for, fits_are_quick
from .cost import Cost, shrinking_cost
from .criteria import goal_arguments
from .intervals import Scoring
from .settings import CriterionSetting

_REASONS = 10
_QUICK_MOVES = 25
_COVER_FITS = 20
_CHANCE_STREAM = 7
PROPOSALS_SHOWN = 4


def _size(context: JobContext, move: int) -> int:
    return len(Subset(context.store, context.analysis).rows(move))


@memoized(2)
def subset_learner(analysis: AnalysisState, model: str, dropped: tuple[str, ...]) -> Learner:
    """The model's learner without the dropped features."""
    if not dropped:
        return analysis.learner(model)
    kept = np.flatnonzero(~np.isin(analysis.table.features, dropped))
    if not len(kept):
        raise InputError("Every feature is dropped. Restore one.")
    return analysis.learner(model).keeping(kept)


@dataclass(frozen=True, eq=False)
class SubsetFit(ValidationScore):
    """How a subset's model does on the validation set."""

    right: str
    """Which rows of the validation set it predicts rightly, or for a number within the `tolerance`, packed."""


def tolerance(analysis: AnalysisState) -> float:
    """How far the prediction of a number may be off and count as right: half the target's standard deviation."""
    return float(np.std(analysis.cases.y[analysis.split.stop])) / 2


@memoized(2)
def _predictions(analysis: AnalysisState, store: Store, model: str, move: int) -> AnyArray:
    """The validation predictions of the model that is trained on one move's subset. Two jobs share them."""
    subset = Subset(store, analysis)
    return subset_learner(analysis, model, subset.dropped(move)).fit(subset.rows(move)).predict(analysis.split.stop)


class FitSubset(Spec[SubsetFit], frozen=True):
    """The job that trains a model on the subset of one move, and scores it on the validation set."""

    title = "Retraining on the subset"
    version = 2
    model: str
    move: int

    def run(self, context: JobContext) -> SubsetFit:
        analysis = context.analysis
        predicted = _predictions(analysis, context.store, self.model, self.move)
        truth = analysis.cases.y[analysis.split.stop]
        right = predicted == truth
        if analysis.cases.classes is None:
            right = np.abs(predicted - truth) <= tolerance(analysis)
        return SubsetFit(**vars(validation_score(analysis, predicted)), right=pack_rows(right))

    def is_quick(self, context: JobContext) -> bool:
        return fit_is_quick(context.analysis, self.model, _size(context, self.move))


@dataclass(frozen=True)
class SubsetScores:
    """A subset's validation score in each criterion, and then in the goal's counterpart."""

    scores: list[Score]


class ScoreSubset(Spec[SubsetScores], frozen=True):
    """The job that gives a subset's validation scores their intervals."""

    title = "Scoring the subset"
    model: str
    move: int
    metrics: tuple[str, ...]

    def run(self, context: JobContext) -> SubsetScores:
        analysis = context.analysis
        predicted = _predictions(analysis, context.store, self.model, self.move)
        scoring = Scoring(analysis.cases, analysis.split.stop)
        goal = Goal.of(analysis.cases, list(self.metrics))
        return SubsetScores([scoring.score(one.metric, predicted) for one in goal.with_counterpart.criteria])

    def is_quick(self, context: JobContext) -> bool:
        return fit_is_quick(context.analysis, self.model, _size(context, self.move))


class ScoreAgainstChance(Spec[AgainstChance], frozen=True):
    """The job that scores random subsets of one size on the validation set."""

    title = "Scoring random subsets of this size"
    version = 2
    model: str
    size: int
    """In rows or, with `whole_groups`, in groups."""
    dropped: tuple[str, ...]
    metric: str
    whole_groups: bool

    def run(self, context: JobContext) -> AgainstChance:
        analysis = context.analysis
        learner = subset_learner(analysis, self.model, self.dropped)
        metric = Metric.for_cases(self.metric, analysis.cases)
        draws = draws_for(learner, self._rows(analysis))
        rng = np.random.default_rng([analysis.choices.seed, _CHANCE_STREAM, self.size])
        return against_chance(learner, analysis.split, metric, self.size, draws, rng, whole_groups=self.whole_groups)

    def _rows(self, analysis: AnalysisState) -> int:
        """About how many rows a subset of this size has."""
        pool = analysis.split.pool
        return self.size * len(pool) // analysis.cases.structure.count(pool) if self.whole_groups else self.size

    def is_quick(self, context: JobContext) -> bool:
        rows = self._rows(context.analysis)
        learner = context.analysis.learner(self.model)
        return fit_is_quick(context.analysis, self.model, rows) and fits_are_quick(
            learner, rows, draws_for(learner, rows)
        )


@dataclass(frozen=True)
class Scored:
    """How many moves `ScoreMoves` has scored so far."""

    moves: int


class ScoreMoves(Spec[Scored], frozen=True):
    """The job that scores moves which were made with another model. Each score is stored as its own `FitSubset`."""

    title = "Scoring your moves with this model"
    model: str
    moves: tuple[int, ...]

    def run(self, context: JobContext) -> Scored:
        for done, move in enumerate(self.moves, start=1):
            context.also(FitSubset(self.model, move))
            context.report(done / len(self.moves), partial(Scored, done))
        return Scored(len(self.moves))

    def is_quick(self, context: JobContext) -> bool:
        if len(self.moves) > _QUICK_MOVES:
            return False
        return fit_is_quick(context.analysis, self.model, sum(_size(context, move) for move in self.moves))


@memoized(2)
def _chooser(
    analysis: AnalysisState, model: str, strategy: str, whole_groups: bool, dropped: tuple[str, ...]
) -> Chooser:
    """The chooser for a strategy, kept so that its distances are computed once."""
    order = analysis.training_order
    if whole_groups:
        rng = np.random.default_rng([analysis.choices.seed, 1])
        order, _ = splitter_of(analysis.cases).group_order(analysis.split.pool, rng)
    return chooser_of(strategy, subset_learner(analysis, model, dropped), order, whole_groups=whole_groups)


@dataclass(frozen=True)
class Proposal:
    """The rows that a strategy proposes to add or remove next, with its reasons."""

    rows: list[int]
    """The cases to move next, best first."""
    reasons: list[str]
    """Why each of the first few was chosen."""
    sizes: list[int] = field(default_factory=list)
    """If whole groups are proposed, how many of the rows each has."""

    def units(self, count: int) -> list[list[int]]:
        """The first `count` proposed rows, or groups, each as a list of rows."""
        ends = np.cumsum(self.sizes or [1] * len(self.rows))[:count].tolist()
        return [self.rows[start:end] for start, end in pairwise([0, *ends])]


class Propose(Spec[Proposal], frozen=True):
    """The job that chooses the next rows to add to, or remove from, the subset of one move."""

    title = "Choosing the next rows"
    version = 3
    model: str
    move: int
    strategy: str
    direction: str
    count: int
    whole_groups: bool = False

    def run(self, context: JobContext) -> Proposal:
        analysis = context.analysis
        growing = self.direction == "grow"
        subset = Subset(context.store, analysis)
        standings = subset.standings(self.move)
        pool = analysis.split.pool
        chooser = _chooser(analysis, self.model, self.strategy, self.whole_groups, subset.dropped(self.move))
        candidates = pool[standings[pool] == (Standing.OUT if growing else Standing.IN)]
        choose = chooser.to_add if growing else chooser.to_remove
        choice = choose(members_of(standings), candidates, self.count)
        rows = choice.rows.tolist()
        groups = analysis.cases.structure.groups
        if self.whole_groups and groups is not None:
            units = by_group(choice.rows, groups)
            return Proposal(rows, [choice.reason(int(unit[0])) for unit in units[:_REASONS]], list(map(len, units)))
        return Proposal(rows, list(map(choice.reason, rows[:_REASONS])))

    def is_quick(self, context: JobContext) -> bool:
        analysis = context.analysis
        size = _size(context, self.move)
        if self.strategy == "margin":
            return fit_is_quick(analysis, self.model, size)
        if self.strategy == "cover":
            return analysis.size <= 50_000 and fit_is_quick(analysis, self.model, _COVER_FITS * size)
        compared = len(analysis.split.pool) if self.strategy == "border" else size + self.count
        return self.strategy == "random" or compared * analysis.size <= 3e8


@dataclass(frozen=True)
class Preview:
    """How the validation score would stand after a proposal. None where no model could be trained."""

    step: ValidationScore | None
    singles: list[ValidationScore | None]
    """After each of the proposed rows, or groups, alone."""


class PreviewProposal(Spec[Preview], frozen=True):
    """The job that trains the model as it would be after the next step, and after each proposal that is shown."""

    title = "Trying the proposed rows"
    proposal: Propose
    step: int

    @property
    def model_keys(self) -> list[str]:
        return [self.proposal.model]

    def run(self, context: JobContext) -> Preview:
        analysis = context.analysis
        subset = Subset(context.store, analysis)
        members = subset.rows(self.proposal.move)
        learner = subset_learner(analysis, self.proposal.model, subset.dropped(self.proposal.move))

        def score_after(moved: list[int]) -> ValidationScore | None:
            rows = np.setxor1d(members, np.array(moved, dtype=np.intp))
            try:
                return validation_score(analysis, learner.fit(rows).predict(analysis.split.stop))
            except FitError:
                return None

        proposed = context.result_of(self.proposal)
        step = list(chain.from_iterable(proposed.units(self.step)))
        return Preview(score_after(step), list(map(score_after, proposed.units(PROPOSALS_SHOWN))))

    def is_quick(self, context: JobContext) -> bool:
        size = _size(context, self.proposal.move) + self.step
        return fit_is_quick(context.analysis, self.proposal.model, (1 + PROPOSALS_SHOWN) * size)


class CheckCost(Spec[Cost], frozen=True):
    """The job of the final check, which compares a subset with the whole training set on the test set."""

    title = "Checking on the test set"
    version = 2
    model: str
    move: int
    criteria: tuple[CriterionSetting, ...]

    def run(self, context: JobContext) -> Cost:
        analysis = context.analysis
        subset = Subset(context.store, context.analysis)
        own = subset_learner(analysis, self.model, subset.dropped(self.move))
        whole = analysis.learner(self.model)
        goal = Goal.of(analysis.cases, **goal_arguments(self.criteria))
        return shrinking_cost(own, whole, analysis.split, subset.rows(self.move), goal, context.report)

    def is_quick(self, context: JobContext) -> bool:
        return context.analysis.size <= 10_000 and fit_is_quick(
            context.analysis, self.model, len(context.analysis.split.pool)
        )
