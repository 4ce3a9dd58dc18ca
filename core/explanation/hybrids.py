"""Rows that take some columns from one case and the rest from background rows, in the form that the model reads."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import AnyArray, Mask, Rows

_MOST_KEPT_APART = 4


@dataclass(frozen=True, eq=False)
class RawHybrids:
    """Mixes raw columns, so that a pipeline sees the case's own cells, such as a category that is new."""

    case: pd.DataFrame
    """One row."""
    background: pd.DataFrame

    @cached_property
    def differs(self) -> Mask:
        """For each background row, the columns in which the case differs from it."""
        return np.asarray(_cells(self.background) != _cells(self.case))

    @cached_property
    def _retyped(self) -> Rows:
        """The columns of whole numbers or booleans whose type cannot hold the case's value, such as a gap."""
        pairs = zip(self.background.dtypes, self.case.dtypes, strict=True)
        return np.flatnonzero([usual.kind in "biu" and own != usual for usual, own in pairs])[:_MOST_KEPT_APART]

    @cached_property
    def _stacked(self) -> tuple[list[tuple[Rows, AnyArray]], dict[int, Any]]:
        """The background with the case below it: a block for each of NumPy's numeric types, and the other columns."""
        places = pd.RangeIndex(self.case.shape[1])
        parts = [self.background.set_axis(places, axis=1), self.case.set_axis(places, axis=1)]
        for place, dtype in enumerate(self.case.dtypes):
            if isinstance(dtype, pd.CategoricalDtype):  # the case's may have a category more
                parts[0].isetitem(place, parts[0][place].astype(dtype).array)
        both = pd.concat(parts, ignore_index=True)
        by_type: dict[Any, list[int]] = {}
        others = {}
        for place, dtype in enumerate(both.dtypes):
            if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
                by_type.setdefault(dtype, []).append(place)
            else:
                others[place] = both[place].array
        return [(np.array(alike), both[alike].to_numpy()) for alike in by_type.values()], others

    def batches(self, owners: Rows, from_case: Mask) -> list[tuple[Rows, pd.DataFrame]]:
        """Build the hybrids, as batches with their positions.

        One gap turns a column of whole numbers into fractions, which a pipeline may spell otherwise in every row. So
        the hybrids that have the gap are a batch of their own.
        """
        kinds = from_case[:, self._retyped] @ (1 << np.arange(len(self._retyped)))
        batches = [np.flatnonzero(kinds == kind) for kind in np.unique(kinds)]
        return [(places, self._frame(owners[places], from_case[places])) for places in batches]

    def _frame(self, owners: Rows, from_case: Mask) -> pd.DataFrame:
        blocks, others = self._stacked
        parts = [
            pd.DataFrame(np.where(from_case[:, places], block[-1], block[owners]), columns=places, copy=False)
            for places, block in blocks
        ]
        for place, cells in others.items():
            taken = cells.take(np.where(from_case[:, place], len(self.background), owners))
            parts.append(pd.Series(taken, dtype=object if taken.dtype == "object" else taken.dtype).to_frame(place))
        frame = pd.concat(parts, axis=1).sort_index(axis=1)
        for place in self._retyped.tolist():
            source = self.case.iloc[np.zeros_like(owners)] if from_case[0, place] else self.background.iloc[owners]
            frame.isetitem(place, source.iloc[:, place].array)
        return frame.set_axis(self.background.columns, axis=1)


def _cells(frame: pd.DataFrame) -> AnyArray:
    """A frame's cells as objects, with None for every kind of gap, so that gaps are equal."""
    cells = frame.to_numpy(dtype=object, copy=True)
    cells[pd.isna(cells)] = None
    return cells
