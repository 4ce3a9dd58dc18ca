"""IHyper: blocks from long runs of one class along a single feature."""

from collections.abc import Iterator

import numpy as np

from ..arrays import AnyArray, Mask, Rows
from .boxes import Box, Points, Space, within_limit

# Short runs are mostly chance, and merging describes their cases better. The share bounds the number of rounds.
_MIN_RUN = 2
_MIN_RUN_SHARE = 0.01


def interval_blocks(points: Points, y: Rows, space: Space, max_impurity: float) -> tuple[list[Box], Mask]:
    """Return the blocks, and the cases that none of their own class holds."""
    ranks = [np.unique(feature, return_inverse=True)[1] for feature in (*points.numbers, *points.slots)]
    ordered = np.arange(len(ranks)) < len(points.numbers)
    shortest = max(_MIN_RUN, _MIN_RUN_SHARE * len(y))
    uncovered, boxes = np.ones(len(y), dtype=bool), []
    while uncovered.any():
        rest = np.flatnonzero(uncovered)
        runs = [
            (label, rest[members])
            for rank, is_ordered in zip(ranks, ordered, strict=True)
            for label, members in _longest_runs(rank[rest], y[rest], bool(is_ordered), max_impurity, shortest)
        ]
        for label, members in sorted(runs, key=lambda run: -len(run[1])):
            box = Box.around(label, points.take(members), space)
            held = box.holds(points)
            if within_limit(int((held & (y != label)).sum()), int(held.sum()), max_impurity):
                boxes.append(box)
                uncovered &= ~(held & (y == label))
                break
        else:
            break
    return boxes, uncovered


def _longest_runs(
    rank: Rows, y: Rows, ordered: bool, max_impurity: float, shortest: float
) -> Iterator[tuple[int, Mask]]:
    """For each class, its cases in the longest pure-enough run of values. Equal values stay together."""
    total = np.bincount(rank)
    values = np.flatnonzero(total)
    for label in np.flatnonzero(np.bincount(y) >= shortest):
        own = np.bincount(rank[y == label], minlength=len(total))
        # Levels have no order, so any set of them is a run: put the purest side by side.
        order = values if ordered else values[np.argsort(-own[values] / total[values], kind="stable")]
        start, stop = longest_run(own[order], total[order], max_impurity)
        if own[order[start:stop]].sum() >= shortest:
            yield int(label), np.isin(rank, order[start:stop]) & (y == label)


def longest_run(own: AnyArray, total: AnyArray, max_impurity: float) -> tuple[int, int]:
    """The slice of groups with the most `own` cases among those slices that are pure enough."""
    excess = np.concatenate([[0], np.cumsum(total - own - max_impurity * total)])
    gained = np.concatenate([[0], np.cumsum(own)])
    # A slice is pure enough if the excess is no higher at its end than at its start.
    starts = np.searchsorted(np.maximum.accumulate(excess), excess - 1e-9)
    stop = int(np.argmax(gained - gained[starts]))
    return int(starts[stop]), stop
