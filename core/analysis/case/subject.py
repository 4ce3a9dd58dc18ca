"""The case that is explained, in one form wherever it came from."""

from dataclasses import dataclass

import msgspec
import numpy as np

from ...arrays import Floats
from ...memo import memoized
from ...reading.values import label
from ...storage.state import AnalysisState
from ...tables.new_rows import NewRows
from ...tables.schema import UNSEEN
from ...words import capital
from ..reliability.cases import case_rows
from ..shared.case import Case
from ..shared.row_words import row_words

MISSING = "missing"
_GROUPED_FROM = 10_000
"""Smaller numbers, which may be years, are written without a thousands separator."""
_GROUPED_BELOW = 1e15


@dataclass(frozen=True, eq=False)
class Subject:
    """A row of the table, a typed case or a new row, with its values and its name."""

    analysis: AnalysisState
    title: str
    written: NewRows
    """The case as one new row."""
    row: int | None = None
    """Its position, if it is a row of the table as that stands."""
    start: int | None = None
    """The row that it is, or that it is a changed copy of."""

    @staticmethod
    def of(analysis: AnalysisState, case: Case) -> "Subject":
        """Read a stored case. All cards get the same object, and so share what is worked out for it."""
        return _subject_of(analysis, msgspec.json.encode(case))

    @property
    def values(self) -> Floats:
        """Its features, in the form of `Cases.values`."""
        return np.asarray(self.written.values[0])

    def value_words(self, feature: int) -> str:
        """Write one of its values as it is shown. One that the table cannot hold stays as it was written."""
        schema = self.analysis.cases.schema
        is_new = not schema.is_numeric[feature] and self.values[feature] == UNSEEN
        if is_new or self.written.unreadable[0, feature]:
            return label(self.written.cells[schema.names[feature]].iloc[0])
        return value_words(self.analysis, feature, self.values[feature])


@memoized(2)
def _subject_of(analysis: AnalysisState, encoded: bytes) -> Subject:
    case = msgspec.json.decode(encoded, type=Case)
    title = case.title if case.row is None else capital(row_words(analysis, case.row))
    return Subject(analysis, title, case_rows(analysis, case), case.row, case.start)


def value_words(analysis: AnalysisState, feature: int, value: float) -> str:
    """Write a feature's value in the table's units and the user's names."""
    name = analysis.cases.schema.names[feature]
    levels = analysis.cases.schema.levels[feature]
    display = analysis.display
    if np.isnan(value):
        return MISSING
    if levels is not None:
        return display.value(name, levels[int(value)])
    if name in display.dates:
        return display.exact(name, value)
    if _GROUPED_FROM <= abs(value) < _GROUPED_BELOW:
        return f"{value:,.2f}".removesuffix(".00")
    return display.value(name, float(f"{value:.7g}") if value % 1 else value)


def feature_title(analysis: AnalysisState, feature: int) -> str:
    """Name a feature as it is shown."""
    return analysis.display.column(analysis.cases.schema.names[feature])
