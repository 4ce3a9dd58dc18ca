"""Drop the bounds and the blocks that the rules can do without."""

from dataclasses import replace
from decimal import ROUND_CEILING, Context, Decimal

import numpy as np

from ..arrays import Rows
from .boxes import Box, Points, Space


def drop_bounds(box: Box, others: Points, space: Space) -> Box:
    """Open every bound whose loss admits none of the `others`: whole features first, then single ends."""
    broken = ~box.sides(others)
    broken = broken[:, broken.any(axis=0)]
    count = len(box.low)
    features = [[i, count + i] for i in range(count)] + [[side] for side in range(2 * count, len(broken))]
    kept = np.ones(len(broken), dtype=bool)
    breaches = broken.sum(axis=0)
    for groups in (features, [[side] for side in range(2 * count)]):
        # The bounds that keep out the fewest cases go first, so that the telling ones remain.
        for group in sorted(groups, key=lambda sides: int(broken[sides].sum())):
            remaining = breaches - broken[[side for side in group if kept[side]]].sum(axis=0)
            if remaining.all():
                breaches, kept[group] = remaining, False
    allowed = box.allowed.copy()
    for category in np.flatnonzero(~kept[2 * count :]):
        allowed[space.slots_of(int(category))] = True
    low, high = np.where(kept[:count], box.low, -np.inf), np.where(kept[count : 2 * count], box.high, np.inf)
    return Box(box.label, low, high, allowed)


def drop_blocks(boxes: list[Box], points: Points, y: Rows, min_size: int) -> list[Box]:
    """Remove the blocks that have fewer than `min_size` cases which no other block has, smallest first."""
    members = [np.flatnonzero(box.holds(points) & (y == box.label)) for box in boxes]
    cover = np.bincount(np.concatenate([np.array([], dtype=np.intp), *members]), minlength=len(y))
    kept = []
    for position in np.argsort([len(rows) for rows in members], kind="stable"):
        if np.count_nonzero(cover[members[position]] == 1) < min_size:
            cover[members[position]] -= 1
        else:
            kept.append(boxes[position])
    return kept


def round_bounds(box: Box, points: Points) -> Box:
    """Widen each bound to the fewest significant digits with which the box still holds the same points."""
    broken, count = ~box.sides(points), len(box.low)
    breaches, ends = broken.sum(axis=0), np.concatenate([-box.low, box.high])
    for side in np.flatnonzero(np.isfinite(ends) & np.tile(box.low != box.high, 2)):
        values = points.numbers[side % count] * (-1 if side < count else 1)
        ends[side] = _shortest(ends[side], values[broken[side] & (breaches == 1)].min(initial=np.inf))
        breaches -= broken[side] & (values <= ends[side])
    return replace(box, low=0.0 - ends[:count], high=ends[count:])


def _shortest(value: float, limit: float) -> float:
    """The number with the fewest significant digits from `value` up to, but without, `limit`."""
    exact = Decimal(repr(float(value)))
    rounded = (float(Context(digits, ROUND_CEILING).plus(exact)) for digits in range(1, 17))
    return next((number for number in rounded if number < limit), value)
