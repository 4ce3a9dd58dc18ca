"""Repeat the search for a sufficient subset over many splits."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, Literal

import numpy as np

from ..arrays import Rows
from ..data.cases import Cases
from ..data.kinds import Task
from ..data.splits import Split, cut, default_split, stratified_order
from ..errors import InputError, check_choice, check_range
from ..models.catalog import Model, resolve_model, task_of
from ..models.learner import Learner
from ..models.metrics import Metric, plain_metric
from ..parallel import map_in_order, resolve_seed
from .result import Run, SurenessResult
from .search import Searcher

DEFAULT_THRESHOLD = 0.95
DEFAULT_MARGIN = 0.02


def default_step(pool_size: int) -> int:
    """About 1% of the pool, as the paper advises."""
    return max(round(pool_size / 100), 1)


def measure_sureness(
    model: Any,
    X: Any,
    y: Any,
    *,
    preset: Literal["default", "paper"] | None = None,
    direction: Literal["grow", "shrink"] = "grow",
    strategy: Literal["random"] = "random",
    threshold: float | None = None,
    within: float | None = None,
    step: int | None = None,
    splits: int = 100,
    repeats: int = 1,
    keep_going: bool = False,
    test: tuple[Any, Any] | None = None,
    task: Task | None = None,
    jobs: int = 1,
    random_state: int | None = None,
) -> SurenessResult:
    """Measure what share of its training pool a model can do without.

    Parameters
    ----------
    preset : by default the rows are split 60:20:20, stratified, into a pool, a stop set that ends the search,
        and held-out rows that judge its result. "paper" splits 70:30 at random, scales on all rows, and has no
        held-out rows.
    direction : "grow" adds cases until the score is met; "shrink" removes them until it is first missed.
    threshold, within : the accuracy (R² for regression) to reach, or how far below the whole pool's it may be.
        Without either, classification aims for 0.95, and regression for within 0.02.
    step : cases added or removed at a time; 1% of the pool by default.
    splits, repeats : how many splits, and how many random orders within each.
    keep_going : when shrinking, go on past a miss, and keep the smallest subset that passed.
    test : `(X, y)` of a given test set. It is the held-out set, and `X` is split 75:25; under "paper" it is the
        stop set, and all of `X` is the pool. Its rows are reported by their position in it.
    jobs : the number of processes, or -1 for one a core. It does not change the result.
    """
    plan = Plan(preset or "default", direction, strategy, threshold, within, step, splits, repeats, keep_going)
    cases = Cases.from_xy(X, y, task or task_of(model))
    steps = trace_runs(model, cases, plan, test=test, jobs=jobs, seed=resolve_seed(random_state))
    return deque(steps, maxlen=1)[0][1]


@dataclass(frozen=True)
class Plan:
    """The settings of `measure_sureness`, checked."""

    preset: str = "default"
    direction: str = "grow"
    strategy: str = "random"
    threshold: float | None = None
    within: float | None = None
    step: int | None = None
    splits: int = 100
    repeats: int = 1
    keep_going: bool = False

    def __post_init__(self) -> None:
        check_choice("preset", self.preset, ("default", "paper"))
        check_choice("direction", self.direction, ("grow", "shrink"))
        check_choice("strategy", self.strategy, ("random",))
        if self.threshold is not None and self.within is not None:
            raise InputError("Give either threshold or within, not both.")
        for name, share in (("threshold", self.threshold), ("within", self.within)):
            if share is not None:
                check_range(name, share, 0, 1)
        if self.step is not None:
            check_range("step", self.step, 1, np.inf, whole=True)
        check_range("splits", self.splits, 1, 100_000, whole=True)
        check_range("repeats", self.repeats, 1, 100_000, whole=True)


def trace_runs(
    model: Any, cases: Cases, plan: Plan, *, seed: int, test: tuple[Any, Any] | None = None, jobs: int = 1
) -> Iterator[tuple[float, SurenessResult]]:
    """After each split, yield the share of the work done and the result so far."""
    both = cases if test is None else cases.followed_by(*test)
    if test is not None and len(both.labelled) == len(cases.labelled):
        raise InputError("The test set has no rows with a target.")
    study = _Study(resolve_model(model, cases.task, seed), both, len(cases.y), plain_metric(both), plan, seed)
    pool_size = len(study.split(np.random.default_rng(seed)).pool)
    step = plan.step or default_step(pool_size)
    notes = both.notes
    if step > pool_size:
        notes.append(f"The step of {step:,} is larger than the pool, so only all {pool_size:,} cases were tried.")
    runs: list[Run] = []
    for done, batch in enumerate(map_in_order(study, range(plan.splits), jobs), start=1):
        runs = runs + batch
        all_notes = notes + _convergence_notes(runs, study.metric)
        yield (
            done / plan.splits,
            SurenessResult(study.model.name, study.metric.name, pool_size, step, runs, all_notes),
        )


@dataclass(frozen=True, eq=False)
class _Study:
    """Everything that a worker needs to do the runs of one split."""

    model: Model
    cases: Cases
    own_rows: int
    """Rows from here on belong to the given test set."""
    metric: Metric
    plan: Plan
    seed: int

    def split(self, rng: np.random.Generator) -> Split:
        labelled, nothing = self.cases.labelled, np.array([], dtype=np.intp)
        own, given = labelled[labelled < self.own_rows], labelled[labelled >= self.own_rows]
        if self.plan.preset == "paper":
            pool, stop = (own, given) if len(given) else cut(rng.permutation(own), (0.7, 0.3))
            return Split(pool, stop, nothing)
        if len(given):
            pool, stop = cut(stratified_order(self.cases, own, rng), (0.75, 0.25))
            return Split(pool, stop, given)
        return default_split(self.cases, rng)

    def __call__(self, number: int) -> list[Run]:
        plan, rng = self.plan, np.random.default_rng([self.seed, number])
        split, paper = self.split(rng), plan.preset == "paper"
        learner = Learner(self.model, self.cases, self.cases.labelled if paper else split.pool)
        searcher = Searcher(learner, self.cases, split, self.metric)
        threshold = self._threshold(searcher)
        step = plan.step or default_step(len(split.pool))
        runs = []
        for _ in range(plan.repeats):
            order = rng.permutation(split.pool) if paper else stratified_order(self.cases, split.pool, rng)
            run = searcher.run(order, step, threshold, plan.direction, plan.keep_going)
            runs.append(
                replace(run, stop_rows=self._numbered(split.stop), held_out_rows=self._numbered(split.held_out))
            )
        return runs

    def _threshold(self, searcher: Searcher) -> float:
        if self.plan.threshold is not None:
            return self.plan.threshold
        if self.plan.within is None and self.cases.classes is not None:
            return DEFAULT_THRESHOLD
        return searcher.full_score - (DEFAULT_MARGIN if self.plan.within is None else self.plan.within)

    def _numbered(self, rows: Rows) -> list[int]:
        """Rows by their position in the table that they came from."""
        return list(np.where(rows < self.own_rows, rows, rows - self.own_rows).tolist())


def _convergence_notes(runs: list[Run], metric: Metric) -> list[str]:
    missed = [run for run in runs if not run.converged]
    if not missed:
        return []
    note = (
        f"{len(missed):,} of {len(runs):,} runs missed {metric.format(missed[0].threshold)} even with the whole "
        f"pool, which scored {metric.format(fmean(run.score for run in missed))} there on average. "
        "They are left out of the means."
    )
    advice = " Lower the threshold, or aim for a margin within the whole pool's score."
    return [note + advice if len(missed) > len(runs) / 2 else note]
