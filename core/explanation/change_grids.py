"""Make changes as small as they can be, by trying grids of values between each and the case."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from ..arrays import Floats, Mask, Rows
from .change_space import ChangeSpace, distinct
from .refits import Refits

_GRIDS = 2
_GRID_POINTS = 120
_MOST_STEPS = 16
_MOST_GRID_POINTS = 1_200
"""A grid may grow to this size so that each number has a step between its two ends."""
_JUDGED_AT_ONCE = 12


@dataclass(frozen=True, eq=False)
class Shrunk:
    """Changes that are as small as they can be."""

    points: Floats
    agreeing: Rows
    """The number of refits that agree with each."""
    unneeded: Mask
    """The changed values that the prediction does not need, but without which the case is unlike the training data."""

    def take(self, places: Sequence[int] | Mask) -> "Shrunk":
        """Select some of the changes."""
        return Shrunk(self.points[places], self.agreeing[places], self.unneeded[places])


def shrunk(
    space: ChangeSpace,
    seeds: Floats,
    counts: Rows,
    refits: Refits | None,
    needed: int,
    is_outside: Callable[[Floats], Mask],
) -> Shrunk:
    """Replace each seed, and its count of agreeing refits, by the smallest change towards it that `needed` agree with.

    A coarse grid is followed by a fine one. Each has the case's own value on every axis, so no column is left idle.
    """
    seeds = seeds.copy()
    counts = counts.copy()
    floors = np.tile(space.own, (len(seeds), 1))
    for _ in range(_GRIDS):
        axes = [_axes(space, floor, seed) for floor, seed in zip(floors, seeds, strict=True)]
        grids = [np.array(list(product(*of_seed))) for of_seed in axes]
        points = space.meeting_goal(space.possible(distinct(np.vstack(grids))))
        agreeing = space.agreement(points, refits, needed)
        holding = np.flatnonzero(agreeing >= needed)
        holding = holding[np.argsort(space.costs(points[holding]), kind="stable")]
        for place, grid in enumerate(grids):
            best = _first_inside(space, points, _among(points, holding, grid), is_outside)
            if best is not None:
                seeds[place] = points[best]
                counts[place] = agreeing[best]
            floors[place] = _step_back(axes[place], seeds[place])
        if not _have_room(space, floors, seeds):
            break
    return Shrunk(seeds, counts, _unneeded(space, seeds, points[holding]))


def _unneeded(space: ChangeSpace, points: Floats, holding: Floats) -> Mask:
    """Mark the changed values without which a point is still among those that hold."""
    known = {point.tobytes() for point in holding}
    unneeded = space.changed(points)
    for owner, place in np.argwhere(unneeded):
        without = points[owner].copy()
        without[place] = space.own[place]
        unneeded[owner, place] = without.tobytes() in known
    return unneeded


def _first_inside(space: ChangeSpace, points: Floats, places: Rows, is_outside: Callable[[Floats], Mask]) -> int | None:
    """Find the first of some points that is like the training data."""
    for start in range(0, len(places), _JUDGED_AT_ONCE):
        some = places[start : start + _JUDGED_AT_ONCE]
        inside = some[~is_outside(space.whole(points[some]))]
        if len(inside):
            return int(inside[0])
    return None


def _between(space: ChangeSpace, place: int, floor: float, end: float) -> Floats:
    """A number's real values after `floor` and before `end`, in that order. A category has none."""
    feature = int(space.features[place])
    choices = space.domain.choices(feature)
    if not space.domain.is_numeric[feature]:
        return choices[:0]
    if floor < end:
        return choices[(choices > floor) & (choices < end)]
    return choices[(choices < floor) & (choices > end)][::-1]


def _have_room(space: ChangeSpace, floors: Floats, seeds: Floats) -> bool:
    """Whether a finer grid would have any new value."""
    changed = np.argwhere(space.changed(seeds))
    return any(len(_between(space, place, floors[seed, place], seeds[seed, place])) for seed, place in changed)


def _axes(space: ChangeSpace, floor: Floats, seed: Floats) -> list[Floats]:
    """List each feature's values for a grid: the case's own, some steps on from `floor`, and last the seed's."""
    changed = np.flatnonzero(space.changed(seed)).tolist()
    between = {place: _between(space, place, floor[place], seed[place]) for place in changed}
    numbers = sum(len(values) > 0 for values in between.values())
    room = _GRID_POINTS / 2 ** (len(changed) - numbers)
    fewest = int(3**numbers * 2 ** (len(changed) - numbers) <= _MOST_GRID_POINTS)
    steps = int(np.clip(room ** (1 / max(numbers, 1)) - 2, fewest, _MOST_STEPS))
    axes = [np.array([value]) for value in space.own]
    for place, values in between.items():
        if len(values) > steps:
            values = values[np.arange(1, steps + 1) * len(values) // (steps + 1)]
        axes[place] = np.r_[space.own[place], values, seed[place]]
    return axes


def _step_back(axes: Sequence[Floats], point: Floats) -> Floats:
    """The point of a grid that is one step nearer to the case on every axis."""
    return np.array([axis[max(int(np.argmax(axis == value)) - 1, 0)] for axis, value in zip(axes, point, strict=True)])


def _among(points: Floats, places: Rows, grid: Floats) -> Rows:
    """Keep the positions of those points that are in a grid."""
    members = {point.tobytes() for point in grid}
    return np.array([place for place in places if points[place].tobytes() in members], dtype=np.intp)
