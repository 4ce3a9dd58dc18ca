"""Say why a case is unlike the training data, in the table's own names and units."""

import unicodedata
from collections.abc import Callable

import numpy as np

from ..arrays import AnyArray, Floats, Mask, Rows
from ..reading.values import label
from ..tables.new_rows import NewRows, RowReader
from ..tables.schema import UNSEEN
from ..words import counted, listed
from .outside import USUAL, TrainingRange

_NAMED = 3
_LONGEST_CELL = 40


class OutsideReasons:
    """Writes the reason why each of some cases is unlike the training data.

    `written` has new rows' cells as they were written. It is None for rows of the table.
    """

    def __init__(
        self, training_range: TrainingRange, reader: RowReader, values: Floats, written: NewRows | None
    ) -> None:
        self._training_range = training_range
        self._reader = reader
        self._values = values
        self._names = reader.cases.schema.names
        self._unreadable = np.zeros(values.shape, dtype=bool) if written is None else written.unreadable
        self._violations = training_range.violations(values)
        self._spellings = dict[int, dict[str, str]]()
        self._cells = dict[int, AnyArray]()
        for feature in np.flatnonzero((self._unreadable | (values == UNSEEN)).any(axis=0)).tolist():
            if written is not None:
                self._cells[feature] = written.cells[self._names[feature]].to_numpy(dtype=object)

    def describe(self, remote: Mask, unusual_features: Callable[[int], Rows]) -> AnyArray:
        """Give each case's reason, or empty text for a case that is like the training data.

        `remote` marks the cases that are far from their neighbours, and `unusual_features` finds the features that put
        one of them there.
        """
        reasons = np.full(len(remote), "", dtype=object)
        is_odd = self._violations.any_of_case | self._unreadable.any(axis=1)
        for row in np.flatnonzero(is_odd).tolist():
            reasons[row] = self._describe_violations(row)
        for row in np.flatnonzero(remote & ~is_odd).tolist():
            where = listed(self._names[feature] for feature in unusual_features(row))
            what = f"unusual {where}" if where else "a rare mix of values"
            reasons[row] = f"{what}, which puts it farther from its neighbours than {USUAL:.0%} of the training rows"
        return reasons

    def _describe_violations(self, row: int) -> str:
        found = self._violations
        unreadable = self._unreadable[row]
        out = sorted(found.out_of_range[row].nonzero()[0].tolist(), key=lambda at: -self._overshoot(row, at))
        faults = [(self._no_number, feature) for feature in unreadable.nonzero()[0].tolist()]
        faults += [(self._new_category, feature) for feature in found.new_category[row].nonzero()[0].tolist()]
        faults += [(self._out_of_range, feature) for feature in out]
        clauses = self._missing_clauses((found.missing[row] & ~unreadable).nonzero()[0].tolist())
        clauses += [words(row, feature) for words, feature in faults[:_NAMED]]
        if len(faults) > _NAMED:
            clauses.append(f"and {counted(len(faults) - _NAMED, 'more feature')}")
        return "; ".join(clauses)

    def _missing_clauses(self, features: list[int]) -> list[str]:
        if len(features) == len(self._names) > 1:
            return ["every value is missing"]
        which = listed((self._names[feature] for feature in features), limit=_NAMED + 1)
        return [f"{which} {'is' if len(features) == 1 else 'are'} missing"] if features else []

    def _no_number(self, row: int, feature: int) -> str:
        return f"{self._names[feature]} is “{self._cell(row, feature)}”, which is not a number"

    def _new_category(self, row: int, feature: int) -> str:
        if feature not in self._spellings:
            known = (self._reader.words(feature, code) for code in self._training_range.levels[feature])
            self._spellings[feature] = {_normalized(level): level for level in known}
        cell = self._cell(row, feature)
        meant = self._spellings[feature].get(_normalized(cell))
        hint = "" if meant is None else f" (but some have “{meant}”)"
        return f"no training case has {self._names[feature]} “{cell}”{hint}"

    def _out_of_range(self, row: int, feature: int) -> str:
        value = self._values[row, feature]
        training_range = self._training_range
        is_above = value > training_range.most[feature]
        side = "above the training maximum" if is_above else "below the training minimum"
        limits = training_range.most if is_above else training_range.least
        own = self._reader.words(feature, value)
        limit = self._reader.words(feature, limits[feature])
        return f"{self._names[feature]} is {own}, {side} of {limit}"

    def _overshoot(self, row: int, feature: int) -> float:
        """Measure how far a value lies beyond the training range, in multiples of that range."""
        value = self._values[row, feature]
        least = self._training_range.least[feature]
        most = self._training_range.most[feature]
        return float(max(least - value, value - most)) / (float(most - least) or np.inf)

    def _cell(self, row: int, feature: int) -> str:
        if feature not in self._cells:
            return self._reader.words(feature, self._values[row, feature])
        text = label(self._cells[feature][row])
        return text if len(text) <= _LONGEST_CELL else f"{text[: _LONGEST_CELL - 1]}…"


def _normalized(text: str) -> str:
    """Drop case, spaces and punctuation, so that two spellings of a category compare equal."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).lower())) or text
