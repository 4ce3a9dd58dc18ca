"""Blocks learned from rows of a table, and the class that they give any case."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..arrays import Floats, Mask, Rows
from ..data.cases import Cases
from ..data.schema import label
from ..errors import InputError, check_range, counted, quoted
from ..parallel import Progress, no_progress
from .blocks import Block
from .boxes import Space
from .imhyper import imhyper, twin_impurity


class RuleSet:
    """The hyperblocks of some training rows, largest first."""

    def __init__(
        self,
        cases: Cases,
        training: Rows,
        *,
        max_impurity: float = 0.0,
        min_size: int = 1,
        simplify: bool = True,
        progress: Progress = no_progress,
    ) -> None:
        check_range("max_impurity", max_impurity, 0, 0.5)
        check_range("min_size", min_size, 1, np.inf, whole=True)
        assert cases.classes is not None
        self._space = space = Space(cases.schema, cases.values[training])
        points, y = space.points(cases.values[training]), cases.y[training]
        found = [(box, y[box.holds(points)]) for box in imhyper(points, y, space, max_impurity, simplify, progress)]
        found = sorted((pair for pair in found if len(pair[1]) >= min_size), key=lambda pair: -len(pair[1]))
        self._boxes = [box for box, _ in found]
        self._commonest = int(np.bincount(y).argmax())
        self.blocks = [
            Block._from_box(box, space, cases.classes[box.label], len(held), float(np.mean(held == box.label)))
            for box, held in found
        ]
        self.conflicts: Rows = training[twin_impurity(points, y) > 0]
        """Rows that are identical to a row with another label."""
        gaps = np.isnan(cases.values[:, space.numeric]).any(axis=0)
        self.medians = {
            cases.schema.names[feature]: float(median)
            for feature, median in zip(space.numeric[gaps], space.medians[gaps], strict=True)
        }
        """What a missing value counts as, for each feature that has one."""

    @property
    def notes(self) -> list[str]:
        notes = []
        if len(self.conflicts):
            notes.append(
                f"{counted(len(self.conflicts), 'case')} have the same features as a case of another class, "
                f"so no pure rule can hold them: rows {quoted(self.conflicts)}.".replace("'", "")
            )
        if self.medians:
            stand_ins = [f"{name} = {label(median)}" for name, median in self.medians.items()]
            notes.append(f"A missing number counts as the training median: {quoted(stand_ins)}.")
        return notes

    def members(self, values: Floats) -> list[Rows]:
        """For each block, the cases that lie in it."""
        points = self._space.points(values)
        return [np.flatnonzero(box.holds(points)) for box in self._boxes]

    def classify(self, values: Floats) -> tuple[Rows, Mask]:
        """Each case's class code, and whether a block holds it; if none does, the nearest decides.

        Where blocks overlap, the purest wins, and of equally pure ones the largest.
        """
        points = self._space.points(values)
        codes, nearest = np.full(len(points), self._commonest), np.full(len(points), np.inf)
        for position in np.argsort([-block.purity for block in self.blocks], kind="stable"):
            box = self._boxes[position]
            distance = box.distance(points, self._space)
            codes[distance < nearest] = box.label
            nearest = np.minimum(nearest, distance)
        return codes, nearest == 0


def cut_into_bands(cases: Cases, training: Rows, bands: int) -> Cases:
    """Make classes of a regression target: bands that hold about equally many training rows."""
    check_range("bands", bands, 2, 10, whole=True)
    target = cases.y[training]
    cuts = np.unique(np.quantile(target, np.arange(1, bands) / bands, method="lower"))
    cuts = cuts[cuts < target.max()] if cuts[0] < target.max() else np.unique(target)[-2:-1]
    if not len(cuts):
        raise InputError("The target has one value in all training rows, so it cannot be cut into bands.")
    ends = [label(cut) for cut in cuts]
    names = [
        f"up to {ends[0]}",
        *(f"over {low}, up to {high}" for low, high in pairwise(ends)),
        f"over {ends[-1]}",
    ]
    codes = np.where(np.isnan(cases.y), -1, np.searchsorted(cuts, cases.y, side="left"))
    return replace(cases, y=codes, classes=tuple(names))
