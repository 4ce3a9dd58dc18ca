"""Which cases are so unlike the training rows that even their risk cannot be trusted, and why."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import AnyArray, Floats, Mask, Rows
from ..data.cases import Cases
from ..data.new_rows import NewRows, RowReader
from ..data.schema import UNSEEN, label
from ..words import counted, listed

USUAL = 0.99
"""A case is outside if it goes beyond what this share of the training rows do."""
_FAR = 0.25
"""Of a number's range."""
_RARE = 0.02
_NAMED = 3
_LONGEST_CELL = 40


@dataclass(frozen=True, eq=False)
class Oddities:
    """For each case and feature."""

    out: Mask
    """A number beyond the range, in a case where that counts."""
    new: Mask
    lacking: Mask
    """A missing value, in a case where that counts."""


class Familiar:
    """What the training rows span. Each is held against those of the other groups, as a new case would be."""

    def __init__(self, cases: Cases, training: Rows) -> None:
        values, self._numeric = cases.values[training], cases.schema.is_numeric
        groups = np.arange(len(training)) if cases.structure.groups is None else cases.structure.groups[training]
        self._least, self._most = np.fmin.reduce(values), np.fmax.reduce(values)
        alone = np.zeros(len(values), dtype=int)
        for column in values.T[self._numeric]:
            for signed in (np.nan_to_num(sign * column, nan=-np.inf) for sign in (1, -1)):
                alone += signed > signed[groups != groups[signed.argmax()]].max(initial=-np.inf)
        self._most_out, gaps = max(usual_limit(alone), 1), np.isnan(values)
        self._most_gaps = min(usual_limit(gaps.sum(axis=1)), values.shape[1] - 1)
        self._never_missing = ~gaps.any(axis=0)
        self._levels = {
            feature: np.unique(values[:, feature])
            for feature in np.flatnonzero(~self._numeric).tolist()
            if _are_rarely_new(values[:, feature], groups)
        }

    def oddities(self, values: Floats) -> Oddities:
        span = self._most - self._least
        with np.errstate(over="ignore"):
            beyond = np.where(self._numeric, np.fmax(self._least - values, values - self._most), 0)
        out = beyond > 0
        counts = (out & (beyond > _FAR * span) & (span > 0)).any(axis=1) | (out.sum(axis=1) > self._most_out)
        new, gaps = np.zeros(values.shape, dtype=bool), np.isnan(values)
        for feature, levels in self._levels.items():
            new[:, feature] = ~np.isin(values[:, feature], levels) & ~gaps[:, feature]
        lacking = gaps & (self._never_missing | (gaps.sum(axis=1) > self._most_gaps)[:, None])
        return Oddities(out & counts[:, None], new, lacking)

    def reasons(
        self, reader: RowReader, values: Floats, written: NewRows | None, remote: Mask, apart: Callable[[int], Rows]
    ) -> AnyArray:
        """Empty text for a case that is inside. `apart` gives the features that make a `remote` one so."""
        found, names = self.oddities(values), reader.cases.schema.names
        unreadable = np.zeros(values.shape, dtype=bool) if written is None else written.unreadable
        cells = {} if written is None else _columns_with(written, names, unreadable | (values == UNSEEN))

        def cell(row: int, feature: int) -> str:
            text = label(cells[feature][row]) if feature in cells else reader.words(feature, values[row, feature])
            return f"“{text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 1] + '…'}”"

        def beyond(row: int, feature: int) -> str:
            value = values[row, feature]
            end, limit = ("ends", self._most) if value > self._most[feature] else ("starts", self._least)
            value, bound = reader.words(feature, value), reader.words(feature, limit[feature])
            return f"{names[feature]} {value}, where training {end} at {bound}"

        reasons = np.full(len(values), "", dtype=object)
        lacking = found.lacking & ~unreadable
        is_odd = (found.out | found.new | lacking | unreadable).any(axis=1)
        for row in np.flatnonzero(remote & ~is_odd).tolist():
            where = listed(names[feature] for feature in apart(row))
            reasons[row] = f"it lies farther from the training cases than {USUAL:.0%} of them do"
            reasons[row] += f", most of all in {where}" if where else ", by a rare mix of values"
        for row in np.flatnonzero(is_odd).tolist():
            odd, new, out, gaps = (
                one[row].nonzero()[0].tolist() for one in (unreadable, found.new, found.out, lacking)
            )
            out.sort(key=lambda feature: -self._overshoot(feature, values[row, feature]))
            said = [f"{names[feature]} is {cell(row, feature)}, which is no number" for feature in odd[:_NAMED]]
            said += [f"no training case has {names[feature]} {cell(row, feature)}" for feature in new[:_NAMED]]
            said = [*said, *(beyond(row, feature) for feature in out[:_NAMED])][:_NAMED]
            if rest := len(odd) + len(new) + len(out) - len(said):
                said.append(f"and {counted(rest, 'more feature')}")
            reasons[row] = "; ".join([*_gap_words(gaps, names), *said])
        return reasons

    def _overshoot(self, feature: int, value: float) -> float:
        least, most = self._least[feature], self._most[feature]
        return float(max(least - value, value - most)) / (float(most - least) or np.inf)


def usual_limit(measures: AnyArray, share: float = USUAL) -> float:
    return float(np.quantile(measures, share, method="higher"))


def _are_rarely_new(codes: Floats, groups: Rows) -> bool:
    """A new case has a new category about as often as a training row has one that no other group has."""
    known = ~np.isnan(codes)
    levels, holders = np.unique(np.unique(np.c_[codes[known], groups[known]], axis=0)[:, 0], return_counts=True)
    own = levels[holders == 1]
    return len(own) <= 1 or bool(np.isin(codes, own).mean() <= _RARE)


def _columns_with(written: NewRows, names: tuple[str, ...], wanted: Mask) -> dict[int, AnyArray]:
    return {at: written.cells[names[at]].to_numpy(dtype=object) for at in np.flatnonzero(wanted.any(axis=0)).tolist()}


def _gap_words(gaps: list[int], names: tuple[str, ...]) -> list[str]:
    if len(gaps) == len(names) > 1:
        return ["every value is missing"]
    which = listed((names[feature] for feature in gaps), limit=_NAMED + 1)
    return [f"{which} {'is' if len(gaps) == 1 else 'are'} missing"] if gaps else []
