"""The column of dates or batches by which the table's rows, and those of a new file, are followed over time."""

import re
from collections.abc import Collection
from typing import Literal

from ...settings import Settings
from ...storage.state import AnalysisState
from ..edits import operation
from ..workspace import Workspace
from .kept import change_settings, kept_settings

_KEY = "periods"
_BATCH_NAME = re.compile(r"(?<![a-z])(?:batch|vintage|wave|cohort)(?![a-z])", re.IGNORECASE)


class PeriodSettings(Settings, frozen=True):
    """The chosen columns of periods. None leaves the choice open, and empty text chooses none."""

    table: str | None = None
    new: str | None = None


def kept_periods(workspace: Workspace, analysis: AnalysisState) -> PeriodSettings:
    """Load the chosen columns of periods."""
    return kept_settings(workspace, analysis, PeriodSettings, _KEY)


def period_column(analysis: AnalysisState, columns: Collection[str], *chosen: str | None) -> str | None:
    """The first of the `chosen` that is among some columns, or else the split's time, a date, or a batch."""
    table = analysis.table
    dates = [name for name, kind in table.kinds.items() if kind == "date" or name in table.dates]
    batches = filter(_BATCH_NAME.search, columns)
    usual = [name for name in (table.rule.time, *dates, *batches) if name != table.target]
    for name in (*chosen, *usual):
        if name == "":
            return None
        if name in columns:
            return name
    return None


@operation(any_revision=True)
def set_period(workspace: Workspace, analysis: AnalysisState, rows: Literal["table", "new"], value: str) -> None:
    """Choose the column of periods for the table or for new data. An empty value chooses none."""
    change_settings(workspace, analysis, PeriodSettings, _KEY, **{rows: value})
