"""Grow or shrink training subsets along fixed orders, many at once, until a goal is just met."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Rows
from ..data.splits import Split
from ..errors import InputError
from ..models.learner import Learner
from .goal import Goal, meets
from .paths import Path
from .plan import Plan


@dataclass(slots=True, eq=False)
class Trial:
    """What one run starts from."""

    split_number: int
    split: Split
    learner: Learner
    order: Rows


@dataclass(slots=True, eq=False)
class Found:
    converged: bool
    rows: Rows
    """The subset, in the order in which its cases joined."""
    scores: list[float]
    curve: list[tuple[int, float]]
    tipping: Rows
    """The cases whose joining met the goal, or whose leaving missed it."""
    fits: int


def too_few_steps(cause: Exception | None) -> InputError:
    return InputError(f"No subset within max_steps could be trained on. Raise it, or the step. {cause or ''}".strip())


def score_prefixes(trials: Sequence[Trial], orders: Sequence[Rows], tests: Rows, goal: Goal, *, update: bool) -> Floats:
    """Each trial's scores on its row of `tests`, after training on all of its order."""
    sizes = np.array([len(order) for order in orders])
    padded = np.zeros((len(orders), sizes.max()), dtype=np.intp)
    for row, order in zip(padded, orders, strict=True):
        row[: len(order)] = order
    path = Path([trial.learner for trial in trials], padded, tests, update=update)
    return goal.scores(trials[0].learner.cases.y[tests], path.predict(np.arange(len(trials)), sizes))


def search_prefixes(
    trials: Sequence[Trial], plan: Plan, goal: Goal, thresholds: Floats, *, update: bool
) -> list[Found]:
    """The trials' pools must be of one size. The search sees the stop sets alone."""
    orders, stops = np.array([trial.order for trial in trials]), np.array([trial.split.stop for trial in trials])
    path = Path([trial.learner for trial in trials], orders, stops, update=update)
    truth, sizes, growing = trials[0].learner.cases.y[stops], plan.sizes(orders.shape[1]), plan.direction == "grow"
    active = np.arange(len(trials))

    def score(size: int) -> Floats:
        return goal.scores(truth[active], path.predict(active, np.full(len(active), size)))

    # Updates only go forward, but one pass forward costs no more than one fit to the whole pool.
    ahead = {size: score(size) for size in reversed(sizes)} if update and not growing else {}
    tried, best, history = np.zeros(len(trials), dtype=int), np.full(len(trials), -1), []
    for position, size in enumerate(sizes):
        scores = np.full(thresholds.shape, np.nan)
        scores[active] = ahead[size][active] if ahead else score(size)
        history.append(scores)
        met = meets(scores[active], thresholds[active])
        tried[active], best[active[met]] = position + 1, position
        active = active[~met] if growing else active if plan.keep_going else active[met]
        if not len(active):
            break

    table, found = np.stack(history, axis=1), []
    for run, (order, count, position) in enumerate(zip(orders, tried.tolist(), best.tolist(), strict=True)):
        scored = table[run, :count].tolist()
        curve = [(size, first) for size, (first, *_) in zip(sizes, scored, strict=False) if first == first]
        if not curve:
            raise too_few_steps(path.error)
        size = sizes[position] if position >= 0 else max(curve)[0]
        smaller = position - 1 if growing else position + 1
        tipping = order[sizes[smaller] : size] if position >= 0 and 0 <= smaller < count else order[:0]
        found.append(Found(position >= 0, order[:size].copy(), scored[sizes.index(size)], curve, tipping.copy(), count))
    return found
