"""Grow and shrink an analysis's subset: what each move scored, what to do next, and the held-out check."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Floats, Rows
from ..errors import InputError
from ..sureness.goal import DEFAULT_MARGIN, Goal, meets
from ..sureness.plan import Plan, default_step
from .analysis import Analysis
from .jobs import Job
from .selection import unpack_rows
from .subsets import Move
from .tasks.base import fit_is_quick, learner_for, stop_summary
from .workspace import Workspace

PROPOSALS_SHOWN = 5


@dataclass(frozen=True)
class Setup:
    """The page's settings. The first three are as for `measure_sureness`."""

    metric: list[str | None] = field(default_factory=lambda: [None])
    threshold: list[float | None] = field(default_factory=lambda: [None])
    within: list[float | None] = field(default_factory=lambda: [None])
    step: float | None = None
    direction: str = "grow"
    strategy: str = "margin"


@dataclass(frozen=True, eq=False)
class Aim:
    """The goal, and what it comes to on the analysis's own stop set."""

    goal: Goal
    full_scores: Floats
    lowered: bool
    """Whether a margin stands in for the default of 95%, which the whole pool misses."""

    @property
    def thresholds(self) -> Floats:
        return self.goal.thresholds(self.full_scores)

    @property
    def arguments(self) -> dict[str, Any]:
        """The same goal for a `Plan`."""
        criteria = self.goal.criteria
        return {
            "metric": [criterion.metric.name for criterion in criteria],
            "threshold": [None if criterion.relative else criterion.value for criterion in criteria],
            "within": [criterion.value if criterion.relative else None for criterion in criteria],
        }


def quick_score(analysis: Analysis, rows: Rows) -> float | None:
    """The plain score on the stop set of a subset that has not been made; None if that would take long, or fails."""
    if not fit_is_quick(analysis, {"model": analysis.model_key, "size": len(rows)}):
        return None
    try:
        predicted = learner_for(analysis, analysis.model_key).fit(rows).predict(analysis.split.stop)
    except InputError:
        return None
    return float(stop_summary(analysis, predicted)["stop_score"])


class Workbench:
    """A view of the stored state at one moment: make a new one after a move."""

    def __init__(self, workspace: Workspace, analysis: Analysis) -> None:
        self._workspace, self.analysis = workspace, analysis
        self.subset = workspace.subset(analysis)
        self.history = self.subset.history()
        usual = {"step": default_step(len(analysis.split.pool))}
        self.setup = Setup(**workspace.store.state(analysis.id, f"workbench {analysis.goal_key}", usual))

    def set_up(self, setup: Setup) -> None:
        Goal.of(self.analysis.cases, setup.metric, setup.threshold, setup.within)
        Plan(direction=setup.direction, strategy=setup.strategy, step=setup.step)
        self._workspace.store.set_state(self.analysis.id, f"workbench {self.analysis.goal_key}", asdict(setup))

    @property
    def step(self) -> int:
        return Plan(step=self.setup.step).step_for(len(self.analysis.split.pool))

    @cached_property
    def goal(self) -> Goal:
        return Goal.of(self.analysis.cases, self.setup.metric, self.setup.threshold, self.setup.within)

    @cached_property
    def pool_fit(self) -> Job:
        return self._workspace.predictions(self.analysis)

    @cached_property
    def aim(self) -> Aim | None:
        """None until the model has been trained on the whole pool."""
        if not self.pool_fit.done:
            return None
        cases, setup, goal = self.analysis.cases, self.setup, self.goal
        full = self._scores(self._workspace.jobs.summary(self.pool_fit))
        missed = ~meets(full[:, None], goal.thresholds(full)[:, None])
        within = [
            DEFAULT_MARGIN if miss and threshold is None else margin
            for miss, threshold, margin in zip(missed, setup.threshold, setup.within, strict=True)
        ]
        return Aim(Goal.of(cases, setup.metric, setup.threshold, within), full, within != setup.within)

    def _about(self, move: Move) -> dict[str, Any]:
        return {"model": self.analysis.model_key, "move": move.id, "size": move.size}

    @cached_property
    def fit(self) -> Job:
        return self._workspace.jobs.ensure(self.analysis, "subset", self._about(self.history.current))

    def score_snapshots(self) -> None:
        """After a change of model. A slow model waits until the user goes to the snapshot."""
        for move in self.history.snapshots:
            if not self.fit.active and fit_is_quick(self.analysis, self._about(move)):
                self._workspace.jobs.ensure(self.analysis, "subset", self._about(move))

    def results(self, moves: list[Move]) -> list[Any]:
        """The summary of each move's model; None where it has not been, or could not be, trained."""
        return self._workspace.jobs.finished(self.analysis, "subset", [self._about(move) for move in moves])

    def scores(self, moves: list[Move]) -> list[Floats | None]:
        return [result and self._scores(result) for result in self.results(moves)]

    def _scores(self, result: dict[str, Any]) -> Floats:
        if result["confusion"] is None:
            return np.array([result["stop_score"]])
        counts = np.array(result["confusion"])
        return np.array([criterion.metric.of_confusion(counts) for criterion in self.goal.criteria])

    @cached_property
    def met(self) -> bool:
        scores = self.scores([self.history.current])[0] if self.fit.done else None
        return scores is not None and self.aim is not None and bool(meets(scores, self.aim.thresholds))

    def flips(self) -> tuple[Rows, Rows] | None:
        """The stop-set rows that the last move put right, and those that it put wrong."""
        cases, stop, fits = self.analysis.cases, self.analysis.split.stop, self.results(self.history.done[-2:])
        if len(fits) < 2 or None in fits or cases.classes is None:
            return None
        before, after = (unpack_rows(fit["right"], len(stop)) for fit in fits)
        return stop[after & ~before], stop[before & ~after]

    @cached_property
    def proposal(self) -> Job:
        """Its summary has the `rows` to move next, best first, and `reasons` for the first few."""
        setup, count = self.setup, max(self.step, PROPOSALS_SHOWN)
        asked = {"strategy": setup.strategy, "direction": setup.direction, "count": count}
        return self._workspace.jobs.ensure(self.analysis, "proposal", self._about(self.history.current) | asked)

    def take_step(self) -> bool:
        """Accept a step's worth of the proposed cases. False if they are still being worked out."""
        if self.proposal.active:
            return False
        if not self.proposal.done:
            raise InputError(self.proposal.words)
        growing, rows = self.setup.direction == "grow", self._workspace.jobs.summary(self.proposal)["rows"]
        if not rows:
            raise InputError(f"There are no more cases to {'add' if growing else 'remove'}.")
        self.subset.apply("add" if growing else "remove", np.array(rows[: self.step]), "as proposed")
        return True

    def play(self, steps_taken: int) -> int | None:
        """Go on towards the goal. Returns the steps taken so far, or None once there is no more to do."""
        if self.fit.active or self.pool_fit.active:
            return steps_taken
        if self.aim is None or self.fit.status in ("cancelled", "interrupted"):
            raise InputError((self.pool_fit if self.aim is None else self.fit).words)
        growing = self.setup.direction == "grow"
        if self.met != growing:
            return steps_taken + self.take_step()
        if not steps_taken and growing:
            raise InputError("The subset already meets the goal. Raise the goal, or shrink the subset.")
        if not steps_taken:
            raise InputError("Shrinking starts from a subset that meets the goal. Grow it, or start from everything.")
        if not growing:
            self.subset.undo()
        return None

    @property
    def checks(self) -> list[list[Any]]:
        """The moves and models for which the held-out rows were looked at."""
        return list(self._workspace.store.state(self.analysis.id, f"checks {self.analysis.split_key}", []))

    @property
    def _check(self) -> list[Any]:
        return [self.history.current.id, self.analysis.model_key, self.analysis.basis]

    def check(self) -> None:
        if not self.fit.done:
            raise InputError(f"There is no model to check yet. {self.fit.words}")
        if self._check not in (checks := self.checks):
            key = f"checks {self.analysis.split_key}"
            self._workspace.store.set_state(self.analysis.id, key, [*checks, self._check])

    @cached_property
    def cost(self) -> Job | None:
        """The subset against the whole pool on the held-out rows, if the user has asked to see that."""
        if self._check not in self.checks:
            return None
        return self._workspace.jobs.ensure(self.analysis, "cost", self._about(self.history.current))
