"""Say which values the user has had read as missing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...memo import memoized
from ...storage.state import AnalysisState
from ...tables.typed_table import holds_codes
from ...words import counted, listed, quoted


@dataclass(frozen=True)
class Recoding:
    """The missing codes that some columns share."""

    columns: list[str] | None
    """None stands for every column."""
    cells: dict[str, int]
    """How many cells hold each code."""

    def words(self, may_quote: Callable[[str, str | None], bool] | None = None, most_columns: int = 5) -> str:
        """Describe it in a sentence. A code is named only if `may_quote(code, column)` allows it in some column."""
        where = "every column" if self.columns is None else quoted(self.columns, most_columns)
        columns: Sequence[str | None] = self.columns or [None]
        codes = []
        for code, count in self.cells.items():
            is_named = may_quote is None or any(may_quote(code, column) for column in columns)
            codes.append(f"{repr(code) if is_named else 'a missing-value code'} ({counted(count, 'cell')})")
        return f"In {where}, {listed(codes)} {'counts' if len(codes) == 1 else 'count'} as missing."


@memoized(1)
def recodings(analysis: AnalysisState) -> list[Recoding]:
    """List the missing codes in force. Columns that have the same codes are listed together."""
    by_codes: dict[tuple[str, ...], list[str]] = {}
    for name, codes in analysis.choices.missing_in.items():
        by_codes.setdefault(tuple(codes), []).append(name)
    found = [_recoding(analysis, names, list(codes)) for codes, names in by_codes.items() if codes]
    if analysis.choices.missing:
        found.insert(0, _recoding(analysis, None, analysis.choices.missing))
    return found


def _recoding(analysis: AnalysisState, columns: list[str] | None, codes: list[str]) -> Recoding:
    cells = analysis.cells
    names = list(cells.columns) if columns is None else columns
    return Recoding(
        columns, {code: sum(int(holds_codes(cells[name], [code]).sum()) for name in names) for code in codes}
    )
