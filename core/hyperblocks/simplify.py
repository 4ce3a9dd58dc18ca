"""Drop the bounds and the blocks that the rules can do without."""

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


def drop_blocks(boxes: list[Box], points: Points, y: Rows) -> list[Box]:
    """Remove blocks whose cases all lie in other blocks of their class, smallest first."""
    members = [np.flatnonzero(box.holds(points) & (y == box.label)) for box in boxes]
    cover = np.bincount(np.concatenate([np.array([], dtype=np.intp), *members]), minlength=len(y))
    kept = []
    for position in np.argsort([len(rows) for rows in members], kind="stable"):
        if (cover[members[position]] > 1).all():
            cover[members[position]] -= 1
        else:
            kept.append(boxes[position])
    return kept
