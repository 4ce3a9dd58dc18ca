"""Divide and classify: along one direction, the areas where one class is alone, and those where classes overlap."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask, Rows


@dataclass(frozen=True)
class Area:
    pure: bool
    label: int | None
    """The commonest class among its training cases; None if it has none."""
    size: int
    others: int
    """The training cases of other classes than `label`."""
    tested: int
    tested_wrong: int


def find_cuts(values: Floats, y: Rows) -> tuple[list[float], list[bool]]:
    """Cuts between areas, in rising order, and whether each area is pure.

    Each class spans the values from its lowest case to its highest. A value in one span alone is pure.
    """
    known = ~np.isnan(values)
    values, y = values[known], y[known]
    distinct = np.unique(values)
    if not len(distinct):
        return [], [False]
    spans = np.array(
        [(distinct >= own.min()) & (distinct <= own.max()) for own in (values[y == c] for c in np.unique(y))]
    )
    kinds = np.where(spans.sum(axis=0) == 1, spans.argmax(axis=0), -1)
    changes = np.flatnonzero(np.diff(kinds))
    cuts = (distinct[changes] + distinct[changes + 1]) / 2
    return cuts.tolist(), (kinds[[*changes, -1]] >= 0).tolist()


class Division:
    """Areas between cuts that the user may have moved. A value on a cut belongs to the area below it."""

    def __init__(self, values: Floats, y: Rows, cuts: Sequence[float], pure: Sequence[bool]) -> None:
        self._values, self._y, self._pure = values, y, list(pure)
        self._area = np.where(np.isnan(values), -1, np.searchsorted(cuts, values))

    def areas(self, training: Rows, test: Rows) -> list[Area]:
        found = []
        for area, pure in enumerate(self._pure):
            inside, tested = (self._y[rows[self._area[rows] == area]] for rows in (training, test))
            code = int(np.bincount(inside).argmax()) if len(inside) else None
            wrong = (int(np.sum(part != code)) for part in (inside, tested))
            found.append(Area(pure, code, len(inside), next(wrong), len(tested), next(wrong)))
        return found

    def kept(self, training: Rows) -> Mask:
        """The cases in overlap areas or without a value, and from each pure area the case next to each of its cuts."""
        keep = np.zeros(len(self._y), dtype=bool)
        keep[training[self._area[training] < 0]] = True
        for area, pure in enumerate(self._pure):
            inside = training[self._area[training] == area]
            if pure and len(inside):
                own = inside[self._y[inside] == np.bincount(self._y[inside]).argmax()]
                ends = own[[self._values[own].argmin(), self._values[own].argmax()]]
                inside = ends[[area > 0, area < len(self._pure) - 1]]
            keep[inside] = True
        return keep
