"""Find a few small changes to a case that alter its prediction, are like real cases, and survive refitting."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ..arrays import Floats, Mask, Rows
from ..errors import check_choice
from ..hyperblocks.blocks import Block
from ..models.learner import Learner
from ..parallel import one_thread
from .change_grids import Shrunk, shrunk
from .change_space import ChangeSpace, distinct
from .change_starts import cut_down, from_cases, from_rules, narrowed, single_changes, strengthened
from .decision import Goal, goal_for
from .domain import Domain, are_same
from .refits import Refits
from .variants import CaseVariants

MOST_CHANGES = 3
MOST_COLUMNS = 10
_MOST_CANDIDATES = 240
_SEEDS = 5
_FURTHER_COLUMNS = 2
"""A further change is offered only if it has at most this many columns more than the smallest."""

NoChange = Literal["already", "all_locked", "no_example", "locked", "too_large", "outside", "unstable"]
"""Why there is no change to offer.

already: the prediction is the wanted one. all_locked: no column is free. no_example: the model gives the wanted
prediction to no training case. locked: no change was found without the locked columns. too_large: none was found of at
most ten columns. outside: each one found is unlike the training data. unstable: none holds in most refits.
"""


@dataclass(frozen=True, eq=False)
class Change:
    """One way to alter the prediction."""

    columns: dict[str, Any]
    """The new value of each column that changes: a number, a category, or None for missing."""
    following: tuple[str, ...]
    """Those of the columns that only follow from the others: a total, or a value that a new category rules out."""
    unneeded: tuple[str, ...]
    """Those that the prediction does not need, and that only keep the case like the training data."""
    for_refits: tuple[str, ...]
    """Those that the model itself does not need, and that only make more of the refits agree."""
    values: Floats
    """The whole changed case, as one row of `Cases.values`."""
    prediction: Any
    """The model's class code or number for it."""
    agreeing: int | None
    """The number of refits whose prediction for it meets the goal. It is None without refits."""


@dataclass(frozen=True, eq=False)
class Changes:
    """The changes that were found for a case, the smallest first, or the reason why there are none."""

    goal: Goal
    found: list[Change]
    refits: int
    """The number of refits that were asked; 0 if the model has none."""
    reason: NoChange | None = None


class ChangeFinder:
    """Finds changes for any case of one model. Making one takes a pass over the training rows, so keep it."""

    def __init__(self, learner: Learner, estimator: Any, training: Rows, is_outside: Callable[[Floats], Mask]) -> None:
        """`is_outside` marks the cases that are unlike the training data, as `Assessor.is_outside` does."""
        self._cases = learner.cases
        self._training = training
        self._is_outside = is_outside
        self._domain = Domain(learner.cases, training)
        with one_thread():
            self._predicted = learner.restored(estimator).predict(self._domain.rows)

    def find(
        self,
        case: CaseVariants,
        refits: Refits | None = None,
        *,
        locked: Collection[str] = (),
        wanted: object = None,
        rules: Sequence[Block] = (),
    ) -> Changes:
        """Find up to three changes that leave the `locked` columns alone. `wanted` is as in `goal_for`."""
        names = self._cases.schema.names
        for name in locked:
            check_choice("feature", name, names)
        is_locked = np.array([name in locked for name in names])
        with one_thread():
            goal = goal_for(case, self._training, wanted)
            found = self._search(ChangeSpace.of(case, goal, self._domain, is_locked), refits, rules)
        if isinstance(found, str):
            return Changes(goal, [], _count(refits), found)
        return Changes(goal, found, _count(refits))

    def _search(self, space: ChangeSpace, refits: Refits | None, rules: Sequence[Block]) -> list[Change] | NoChange:
        if space.goal.is_met(np.asarray(space.case.prediction)):
            return "already"
        if not len(space.features):
            return "all_locked"
        examples = self._domain.values[space.goal.is_met(self._predicted)]
        if not len(examples):
            return "no_example"
        space = narrowed(space, examples)
        points = _candidates(space, examples, rules)
        if not len(points):
            return "locked" if space.is_locked.any() else "too_large"
        points = points[~self._is_outside(space.whole(points))]
        if not len(points):
            return "outside"
        counts = space.agreement(points, refits, _count(refits) // 2 + 1)
        # Usually this is all of them. The search picks what these refits happen to allow, so fresh ones agree less.
        needed = int(counts.max())
        if refits and needed <= _count(refits) / 2:
            return "unstable"
        holding = np.flatnonzero(counts >= needed)
        seeds = holding[_different(space, points[holding], _SEEDS)]
        found = shrunk(space, points[seeds], counts[seeds], refits, needed, self._is_outside)
        # A column that only keeps the case like the training data would be misread as one of the model's reasons.
        is_plain = np.asarray(~found.unneeded.any(axis=1))
        if is_plain.any():
            found = found.take(is_plain)
        found = found.take(_different(space, found.points, MOST_CHANGES))
        return _unrepeated(self._described(space, found, bool(refits)))

    def _described(self, space: ChangeSpace, found: Shrunk, has_refits: bool) -> list[Change]:
        """Put points into the table's own names and categories."""
        schema = self._cases.schema

        def named(features: Rows) -> tuple[str, ...]:
            return tuple(schema.names[feature] for feature in features.tolist())

        values = space.whole(found.points)
        predictions = space.case.predict(values).tolist()
        changes = []
        for place, is_changed in enumerate(~are_same(values, space.case.values)):
            columns = {
                schema.names[feature]: _cell(values[place, feature], schema.levels[feature])
                for feature in np.flatnonzero(is_changed).tolist()
            }
            point = found.points[place]
            is_tied = space.tied(point)
            is_spare = space.spare(point, is_tied | found.unneeded[place]) if has_refits else np.zeros_like(is_tied)
            following = named(np.append(space.features[is_tied], space.following[is_changed[space.following]]))
            unneeded = named(space.features[found.unneeded[place] & ~is_tied])
            for_refits = named(space.features[is_spare])
            agreeing = int(found.agreeing[place]) if has_refits else None
            changes.append(
                Change(columns, following, unneeded, for_refits, values[place], predictions[place], agreeing)
            )
        return changes


def _unrepeated(changes: list[Change]) -> list[Change]:
    """Drop each change that rests on the same columns as an earlier one, and differs only in those for the refits."""
    by_columns: dict[frozenset[str], Change] = {}
    for change in changes:
        by_columns.setdefault(frozenset(change.columns.keys() - {*change.following, *change.for_refits}), change)
    return list(by_columns.values())


def _count(refits: Refits | None) -> int:
    """The number of refits."""
    return 0 if refits is None else len(refits.estimators)


def _cell(value: float, levels: Sequence[Any] | None) -> Any:
    """A value as the table has it: a category, a whole number, another number, or None."""
    if np.isnan(value):
        return None
    if levels is not None:
        return levels[int(value)]
    return int(value) if value % 1 == 0 else float(value)


def _candidates(space: ChangeSpace, examples: Floats, rules: Sequence[Block]) -> Floats:
    """Gather possible changes that meet the goal: of each size, those that the model favours most."""
    singles = single_changes(space)
    starts = np.vstack([from_cases(space, examples), from_rules(space, rules, examples)])
    starts = np.vstack([starts, strengthened(space, starts, singles)])
    points = distinct(np.vstack([singles, cut_down(space, starts)]))
    points = points[space.changed(points).sum(axis=1) <= MOST_COLUMNS]
    points = space.meeting_goal(space.possible(points))
    if len(points) <= _MOST_CANDIDATES:
        return points
    sizes = space.changed(points).sum(axis=1)
    order = np.lexsort((-space.leads(points), sizes))
    ranks = np.arange(len(order)) - np.searchsorted(sizes[order], sizes[order])
    return points[order[np.argsort(ranks * sizes[order], kind="stable")[:_MOST_CANDIDATES]]]


def _different(space: ChangeSpace, points: Floats, count: int) -> list[int]:
    """Choose small changes, none of which has all the columns of another. A column that is used again costs more."""
    changed = space.changed(points)
    sizes = changed.sum(axis=1)
    costs = space.costs(points)
    scores = np.where(sizes <= sizes.min() + _FURTHER_COLUMNS, costs, np.inf)
    chosen: list[int] = []
    while len(chosen) < count and np.isfinite(scores).any():
        chosen.append(int(scores.argmin()))
        shared = (changed & changed[chosen[-1]]).sum(axis=1)
        scores = np.where(shared == np.minimum(sizes, sizes[chosen[-1]]), np.inf, scores + shared / 2)
    return sorted(chosen, key=lambda place: costs[place])
