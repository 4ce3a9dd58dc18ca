"""The one case that is being looked at: a row of the table, or one that the user has made up."""

import msgspec

from ...errors import InputError, check_range
from ...reading.cells import typed_number
from ...settings import as_json
from ...storage.state import AnalysisState
from ..edits import Outcome, operation
from ..workspace import Workspace


class Case(msgspec.Struct, frozen=True):
    """A row of the table, a changed copy of one, or a case that was entered by hand."""

    start: int | None = None
    """The row that it was taken from."""
    cells: dict[str, str] = {}
    """By feature, the values that are not that row's. Empty text is a missing value."""
    origin: str = ""
    """What it is, if it was taken from no row."""
    changed: bool = False

    @property
    def row(self) -> int | None:
        """The position of its row; None if it was changed, or is not from the table."""
        return None if self.changed else self.start

    @property
    def title(self) -> str:
        """Its name in a heading, such as `Row 12, changed`."""
        name = self.origin or f"Row {self.start}"
        return f"{name}, changed" if self.changed else name


def kept_case(workspace: Workspace, analysis: AnalysisState) -> Case | None:
    """Return the chosen case; None if there is none, or while the table lacks the row that it was taken from."""
    kept = workspace.store.state(analysis.id, "case")
    if kept is None:
        return None
    case = msgspec.convert(kept, Case)
    if case.start is None:
        return case
    row = analysis.row_ids.row_of(case.start)
    return None if row is None else msgspec.structs.replace(case, start=row)


def keep_case(workspace: Workspace, analysis: AnalysisState, case: Case | None) -> None:
    """Store the chosen case, with its row by id. None clears it."""
    if case is not None and case.start is not None:
        case = msgspec.structs.replace(case, start=analysis.row_ids.id_of(case.start))
    workspace.store.set_state(analysis.id, "case", case and as_json(case))


@operation(redraws="case", any_revision=True)
def choose_row(workspace: Workspace, analysis: AnalysisState, value: int | str) -> None:
    """Choose the case by the row number that the user has typed."""
    last = len(analysis.cells) - 1
    if isinstance(value, str) and not value.strip():
        case = kept_case(workspace, analysis)
        if case is None or case.row is None:
            return
        raise InputError(f"“Row” needs a number from 0 to {last:,}.")
    number = typed_number(str(value))
    check_range("“Row”", int(number) if number.is_integer() else number, 0, last, whole=True)
    keep_case(workspace, analysis, Case(int(number)))


@operation(redraws="case", any_revision=True)
def open_row(workspace: Workspace, analysis: AnalysisState, row: int) -> Outcome:
    """Choose a row as the case, and go to the page that the edit names."""
    choose_row(workspace, analysis, row)
    return Outcome(open=analysis.id)
