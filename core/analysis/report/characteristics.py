"""The characteristics of one or two sets of rows, column by column: the "Table 1" of a clinical paper."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd

from ...arrays import Floats, Mask, Rows
from ...storage.state import AnalysisState
from ...words import counted, numbers, percent
from ..shared.axes import view_axes

MOST_LINES = 50
"""The table's length, which fills one sheet of paper."""
_MOST_LEVELS = 5
"""A column of numbers with no more values than this is described as a category is."""
_MOST_CLASSES = 12
_TOO_FEW = "too few to describe"


class Permission(Protocol):
    """What may be printed about the table. `Discretion` is one."""

    def has_enough(self, rows: Rows) -> bool:
        """Whether some rows come from enough subjects to be described."""

    def conceals(self, column: str | None) -> bool:
        """Whether no value of a column may be printed."""

    def may_name(self, column: str, value: object) -> bool:
        """Whether a value of a column may be printed."""


@dataclass(frozen=True)
class Line:
    """One statistic of a column, for each set of rows."""

    statistic: str
    """A category's name, "median (IQR)" or "missing"."""
    cells: list[str]
    difference: float | None = None
    """The standardised difference of the second set from the first."""


def standardised_difference(first: Floats, second: Floats, *, are_flags: bool = False) -> float | None:
    """The second mean minus the first, over the root of the two sets' mean variance. None if that is undefined.

    The variance of flags is p(1 − p), and that of other numbers is the sample variance.
    """
    if min(len(first), len(second)) < 2:
        return None
    scale = max(np.abs(first).max(), np.abs(second).max()) or 1  # huge numbers would overflow when squared
    variance = np.mean([np.var(values / scale, ddof=0 if are_flags else 1) for values in (first, second)])
    if all(np.ptp(values / scale) == 0 for values in (first, second)):
        return 0.0 if first[0] == second[0] else None
    return float((np.mean(second / scale) - np.mean(first / scale)) / np.sqrt(variance))


@dataclass(frozen=True, eq=False)
class Characteristics:
    """Describes the outcome and the features in one or two sets of rows, as far as that may be printed."""

    analysis: AnalysisState
    sets: Sequence[Rows]
    permission: Permission

    def table(self, *, with_outcome: bool) -> dict[str, list[Line]]:
        """The lines of the outcome, and of as many of the most predictive features as fit, in the table's order."""
        table = self.analysis.table
        outcome = {table.target: self.lines(table.target)} if with_outcome else {}
        room = MOST_LINES - sum(map(len, outcome.values()))
        found = {}
        for axis in sorted(list(view_axes(self.analysis).values())[:-1], key=lambda axis: -axis.separation):
            lines = self.lines(axis.name)
            room -= len(lines)
            if room < 0:
                break
            found[axis.name] = lines
        return outcome | {name: found[name] for name in table.features if name in found}

    def lines(self, name: str) -> list[Line]:
        """Describe one column, and count its missing values if it has any."""
        values = self.analysis.table.frame[name]
        is_known = values.notna().to_numpy()
        known = [rows[is_known[rows]] for rows in self.sets]
        if self.permission.conceals(name):
            lines = [Line("distinct values", [f"{values.iloc[rows].nunique():,}" for rows in known])]
        elif self._is_quantity(name):
            lines = [self._quartiles(name, known)]
        else:
            lines = self._categories(name, known)
        if sum(map(len, known)) < sum(map(len, self.sets)):
            lines.append(self._share("missing", ~is_known, self.sets))
        return lines

    def _is_quantity(self, name: str) -> bool:
        """Whether a column is described by its quartiles, and not by the share of each value."""
        table = self.analysis.table
        values = table.frame[name]
        if values.dtype == "category" or name in self.analysis.display.values:
            return False
        return name in table.dates or name == table.target or values.nunique() > _MOST_LEVELS

    def _quartiles(self, name: str, known: Sequence[Rows]) -> Line:
        """The median and the quartiles of a number. A date is given to the month."""
        display = self.analysis.display
        values = self.analysis.table.frame[name].to_numpy(dtype=float)

        def cell(rows: Rows) -> str:
            quartiles = np.quantile(values[rows], [0.25, 0.5, 0.75]).tolist()
            if name in display.dates:
                low, middle, high = (display.rounded(name, day)[: len("2024-03")] for day in quartiles)
            else:
                low, middle, high = numbers(*quartiles)
            return f"{middle} ({low} to {high})"

        return self._line("median (IQR)", values, known, cell)

    def _categories(self, name: str, known: Sequence[Rows]) -> list[Line]:
        """The count and the share of each of the commonest values. Of two values, one says it all."""
        analysis = self.analysis
        codes, levels = pd.factorize(analysis.table.frame[name], sort=True)
        rows = np.concatenate(known)
        sizes = np.bincount(codes[rows], minlength=len(levels))
        named = self._named(name, list(levels), sizes, rows, codes)
        if not named:
            return [Line("", [_TOO_FEW] * len(known))]
        rest = int(np.count_nonzero(sizes)) - len(named)
        if len(named) == 2 and not rest:
            positive = analysis.cases.positive if name == analysis.table.target else None
            named = [named[-1] if positive is None or positive not in named else positive]
        lines = [self._share(analysis.display.value(name, levels[code]), codes == code, known) for code in named]
        if rest:
            lines.append(self._share(counted(rest, "other"), ~np.isin(codes, named), known))
        return lines

    def _named(self, name: str, levels: list[Any], sizes: Rows, rows: Rows, codes: Rows) -> list[int]:
        """The codes of the values that get a line of their own, in the column's order."""
        permission = self.permission
        is_outcome = name == self.analysis.table.target
        commonest = np.argsort(-sizes, kind="stable")[: _MOST_CLASSES if is_outcome else _MOST_LEVELS].tolist()
        named = [code for code in commonest if sizes[code] and permission.may_name(name, levels[code])]
        rest = rows[~np.isin(codes[rows], named)]
        if len(rest) and not is_outcome and not permission.has_enough(rest):
            named = named[:-1]  # or else a subtraction would describe the few subjects with the rare values
        return sorted(named)

    def _share(self, statistic: str, is_counted: Mask, sets: Sequence[Rows]) -> Line:
        """How many rows of each set are counted, and their share."""

        def cell(rows: Rows) -> str:
            return f"{np.count_nonzero(is_counted[rows]):,} ({_whole_percent(is_counted[rows].mean())})"

        return self._line(statistic, is_counted.astype(float), sets, cell, are_flags=True)

    def _line(
        self, statistic: str, values: Floats, sets: Sequence[Rows], cell: Callable[[Rows], str], are_flags: bool = False
    ) -> Line:
        """Fill a line for the sets that have enough subjects, and compare them if both have."""
        has_enough = [len(rows) > 0 and self.permission.has_enough(rows) for rows in sets]
        cells = [cell(rows) if enough else _TOO_FEW for rows, enough in zip(sets, has_enough, strict=True)]
        if has_enough != [True, True]:
            return Line(statistic, cells)
        return Line(statistic, cells, standardised_difference(values[sets[0]], values[sets[1]], are_flags=are_flags))


def _whole_percent(share: float) -> str:
    """A percentage without decimals, unless it would then read as none or all."""
    return f"{share:.0%}" if 0.01 <= share <= 0.99 else percent(share)
