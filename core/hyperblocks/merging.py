"""MHyper: merge blocks of one class, first while they stay pure and then by lowest impurity."""

from collections.abc import Iterator

import numpy as np

from ..arrays import AnyArray, Mask
from .boxes import Box, Points, Space, within_limit

_WORDS_AT_ONCE = 2_000_000


def merge_pure(boxes: list[Box], others: Points, space: Space) -> Iterator[tuple[Box, int]]:
    """Let each box in turn absorb the rest, nearest first, unless that takes in one of the `others`.

    Yields each finished box with the number of boxes it used up.
    """
    low, high = np.array([box.low for box in boxes]), np.array([box.high for box in boxes])
    allowed = np.array([box.allowed for box in boxes])
    free = np.ones(len(boxes), dtype=bool)
    for seed, box in enumerate(boxes):
        if not free[seed]:
            continue
        before, free[seed] = int(free.sum()), False
        # A box that starts impure keeps the intruders it has, and takes in no more.
        outside = others.take(~box.holds(others))
        queue = np.flatnonzero(free)
        growth = (box.low - low[queue]).clip(min=0) + (high[queue] - box.high).clip(min=0)
        cost = ((growth / space.span) ** 2).sum(axis=1) + (allowed[queue] & ~box.allowed).sum(axis=1)
        queue = queue[np.argsort(cost, kind="stable")]
        while len(queue):
            joint = box.join(boxes[queue[0]])
            intruders = np.flatnonzero(joint.holds(outside))
            if not len(intruders):
                box = joint
                inside = (low[queue] >= box.low).all(axis=1) & (high[queue] <= box.high).all(axis=1)
                inside &= (allowed[queue] <= box.allowed).all(axis=1)
                free[queue[inside]] = False
                queue = queue[~inside]
                continue
            # The box only grows, so one intruder rules out every candidate that would also reach it.
            found = outside.take(intruders)
            nearest = int(np.argmin(box.distance(found, space)))
            numbers, slots = found.numbers[:, nearest], found.slots[:, nearest]
            below, above = numbers < box.low, numbers > box.high
            reaches = (low[np.ix_(queue, below)] <= numbers[below]).all(axis=1)
            reaches &= (high[np.ix_(queue, above)] >= numbers[above]).all(axis=1)
            reaches &= allowed[np.ix_(queue, slots[~box.allowed[slots]])].all(axis=1)
            queue = queue[~reaches]
        yield box, before - int(free.sum())


def merge_impure(boxes: list[Box], points: Points, other: Mask, max_impurity: float) -> Iterator[tuple[Box, int]]:
    """Let each box in turn, largest first, absorb the one that leaves it purest, while within the limit.

    `other` marks the points of other classes. Yields as `merge_pure` does.
    """
    # A joint box keeps a bound wherever either part does, so as bits a merge is an OR, and membership an AND.
    sides = np.array([_pack(box.sides(points)) for box in boxes])
    other_bits = _pack(other)
    sizes = _count(np.bitwise_and.reduce(sides, axis=1))
    free = np.ones(len(boxes), dtype=bool)
    for seed in np.argsort(-sizes, kind="stable"):
        if not free[seed]:
            continue
        box, own, used, free[seed] = boxes[seed], sides[seed], 1, False
        queue = np.flatnonzero(free)
        while len(queue):
            chunks = np.array_split(queue, -(-len(queue) * own.size // _WORDS_AT_ONCE))
            members = np.vstack([np.bitwise_and.reduce(sides[chunk] | own, axis=1) for chunk in chunks])
            wrong, held = _count(members & other_bits), _count(members)
            best = int(np.argmin(wrong / held))
            if not within_limit(wrong[best], held[best], max_impurity):
                break
            box, own = box.join(boxes[queue[best]]), own | sides[queue[best]]
            # Intruders only ever increase: past this many, not even the whole class could make up for them.
            hopeful = within_limit(wrong, wrong + int((~other).sum()), max_impurity)
            absorbed = (wrong == wrong[best]) & (held == held[best]) & (members == members[best]).all(axis=1)
            free[queue[absorbed]] = False
            used += int(absorbed.sum())
            queue = queue[hopeful & ~absorbed]
        yield box, used


def _pack(mask: Mask) -> AnyArray:
    padded = np.pad(mask, [(0, 0)] * (mask.ndim - 1) + [(0, -mask.shape[-1] % 64)])
    return np.packbits(padded, axis=-1).view(np.uint64)


def _count(bits: AnyArray) -> AnyArray:
    return np.asarray(np.bitwise_count(bits).sum(axis=-1, dtype=np.intp))
