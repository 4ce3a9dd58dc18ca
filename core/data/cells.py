"""Bring cells into one spelling: unique names, one kind of missing, numbers as Python writes them."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..errors import InputError
from ..words import quoted
from .reading import Offer

MISSING_SPELLINGS = frozenset(
    {"", "?", "NA", "N/A", "n/a", "NaN", "nan", "NAN", "NULL", "null", "<NA>", "#N/A", "#NV", "\\N"}
)
# Among words these are often real answers, so they mean "missing" only among numbers.
MISSING_AMONG_NUMBERS = frozenset(
    {"-", "--", "–", "—", ".", "na", "n.a.", "none", "missing", "unknown", "#div/0!", "#value!", "#num!"}
)
PLAIN_NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_UNIT_SIGNS = "[$€£¥%]"
_SPACING = "[ '’\u00a0\u202f]"
_POINT_NUMBER = rf"{PLAIN_NUMBER}|[+-]?[1-9][0-9]{{0,2}}(?:,[0-9]{{3}})+(?:\.[0-9]*)?"
_COMMA_NUMBER = r"[+-]?(?:[0-9]+,?[0-9]*|,[0-9]+)(?:[eE][+-]?[0-9]+)?|[+-]?[1-9][0-9]{0,2}(?:\.[0-9]{3})+(?:,[0-9]*)?"
COMMA_NOTE = "Commas in numbers were read as decimal marks, so 1,5 would be 1.5."
"""Stored with an analysis, as is `unit_note`. By these very texts, new rows are read as its table was."""
_WITH_UNIT = r"([-+0-9.,]*[0-9]) ?([^\W\d_][^\d]{0,7}|°.?)"
_ANY_NUMBER = re.compile(f"{_POINT_NUMBER}|{_COMMA_NUMBER}")


def looks_like_number(cell: str) -> bool:
    """Whether a cell is a number in any of the spellings that `tidy_text` understands."""
    return bool(_ANY_NUMBER.fullmatch(re.sub(f"{_UNIT_SIGNS}|{_SPACING}", "", cell).replace("−", "-")))


def typed_number(text: str) -> float:
    """One number as a person types it, also with a decimal comma. `1,234` could be either, and is refused."""
    bare = re.sub(f"{_UNIT_SIGNS}|{_SPACING}", "", text.strip()).replace("−", "-")
    readings = {float(bare.replace(",", ""))} if re.fullmatch(_POINT_NUMBER, bare) else set()
    if "," in bare and re.fullmatch(_COMMA_NUMBER, bare):
        readings.add(float(bare.replace(".", "").replace(",", ".")))
    if len(readings) > 1:
        raise InputError(f"{text!r} could be {min(readings):g} or {max(readings):g}. Type it without a comma.")
    if not readings or not np.isfinite(number := readings.pop()):
        raise InputError(f"{text!r} is not a number.")
    return number


def unique_names(names: Sequence[str], notes: list[str]) -> list[str]:
    """Name the unnamed columns by position, and number the repeats: `age`, `age.1`."""
    taken, seen, result, renamed = set(names), set(), [], []
    for position, given in enumerate(names, start=1):
        name = base = given or f"column_{position}"
        repeat = 0
        while name in seen or (name != given and name in taken):
            repeat += 1
            name = f"{base}.{repeat}"
        if given and repeat:
            renamed.append(name)
        seen.add(name)
        result.append(name)
    if renamed:
        notes.append(f"Some column names occur twice; the later columns are called {quoted(renamed)}.")
    return result


def column_name(label: object) -> str:
    """A DataFrame's column label as text; the levels of a MultiIndex are joined by a slash."""
    return " / ".join(str(part) for part in label if part != "") if isinstance(label, tuple) else str(label)


def frame_cells(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Cells from a DataFrame. Its types are trusted; only what Parquet cannot hold becomes text."""
    notes: list[str] = []
    names = unique_names([column_name(label) for label in frame.columns], notes)
    columns = {}
    for position, name in enumerate(names):
        column = frame.iloc[:, position].reset_index(drop=True).infer_objects()
        if isinstance(column.dtype, pd.SparseDtype):
            column = pd.Series(np.asarray(column))
        if isinstance(column.dtype, pd.CategoricalDtype):
            if column.cat.categories.dtype.kind not in "iuf":
                column = column.cat.rename_categories(unique_names(list(map(str, column.cat.categories)), []))
        elif column.dtype.kind not in "biufM":
            column = column.astype("str")
        columns[name] = column
    return pd.DataFrame(columns), notes


def tidy_text(
    cells: pd.DataFrame, notes: list[str], *, decimal: str | None, decimal_comma_likely: bool, plain_stay: bool
) -> pd.DataFrame:
    """Turn the spellings of missing into missing, and numbers such as `1.234,5 €` into `1234.5`."""
    spellings: set[str] = set()
    columns, dressed = {}, {}
    for name, column in cells.items():
        missing = column.isin(MISSING_SPELLINGS)
        plain = column.str.fullmatch(PLAIN_NUMBER)
        if not (plain | missing).all():
            blank = missing | column.str.lower().isin(MISSING_AMONG_NUMBERS)
            bare, unit = _split_unit(_undress(column[~blank]))
            if len(bare) and bare.str.fullmatch(_ANY_NUMBER.pattern).mean() >= 0.9:
                missing, dressed[name] = blank, bare
                if unit:
                    notes.append(unit_note(str(name), unit))
        spellings.update(column[missing].unique())
        columns[name] = column.mask(missing)

    # A column that can be read one way only settles the doubtful ones: a file has one decimal mark.
    votes = {name: decimal or _decimal_mark(bare) for name, bare in dressed.items()}
    marks = set(votes.values()) - {None}
    usual = decimal or (marks.pop() if len(marks) == 1 else "," if decimal_comma_likely else ".")
    for name, column in columns.items():
        if (
            name not in dressed
            and "," in (decimal, *votes.values())
            and not plain_stay
            and _decimal_mark(column.dropna()) is None
        ):
            dressed[name] = column.dropna()
    for name, bare in dressed.items():
        mark = votes.get(name) or usual
        valid = bare[bare.str.fullmatch(_COMMA_NUMBER if mark == "," else _POINT_NUMBER)]
        numbers = valid.str.replace("." if mark == "," else ",", "").str.replace(",", ".")
        doubtful = valid[valid != numbers]
        if not (decimal or votes.get(name)) and len(doubtful):
            example = doubtful.iloc[0]
            other = example.replace("," if mark == "," else ".", "").replace(",", ".")
            text = f"In {name!r}, {example!r} could be read two ways; it was read as {numbers[doubtful.index[0]]}."
            notes.append(Offer(text, f"Read it as {other}", {"decimal": "." if mark == "," else ","}))
        columns[name] = numbers.reindex(cells.index).fillna(columns[name])
    if "," in votes.values():
        notes.append(COMMA_NOTE)
    if spellings - {""}:
        notes.append(f"Cells that say {quoted(sorted(spellings - {''}))} were read as missing.")
    return pd.DataFrame(columns)


def unit_note(name: str, unit: str) -> str:
    return f"{name!r} was read as numbers, without the unit {unit!r} that its cells carry."


def split_units(column: "pd.Series[str]") -> tuple["pd.Series[str]", "pd.Series[str]"]:
    """Each cell's number and its unit; both are missing where it has no unit."""
    parts = _undress(column).str.extract(f"^{_WITH_UNIT}$")
    return parts[0], parts[1]


def both_readings(column: "pd.Series[str]") -> tuple["pd.Series[str]", "pd.Series[str]"]:
    """Each cell as a plain number if its decimal mark is a point, and if it is a comma; missing where it cannot be."""
    bare = _undress(column)
    point = bare.where(bare.str.fullmatch(_POINT_NUMBER)).str.replace(",", "")
    return point, bare.where(bare.str.fullmatch(_COMMA_NUMBER)).str.replace(".", "").str.replace(",", ".")


def _split_unit(column: "pd.Series[str]") -> tuple["pd.Series[str]", str]:
    """Take off a unit, as in `39.1 mm`, if every cell has the same one."""
    found = re.fullmatch(_WITH_UNIT, column.iloc[0]) if len(column) else None
    if not found or not column.str.endswith(found[2]).all():
        return column, ""
    return column.str.removesuffix(found[2]).str.strip(), found[2]


def _undress(column: "pd.Series[str]") -> "pd.Series[str]":
    """Strip currency and percent signs and digit spacing, and spell minus with a hyphen."""
    wide = column.str.contains("[０-９]")
    bare = column.mask(wide, column[wide].str.normalize("NFKC"))
    bare = bare.str.replace(f"{_SPACING}?{_UNIT_SIGNS}{_SPACING}?", "", regex=True).str.replace("−", "-")
    spaced = bare.str.fullmatch(rf"[+-]?[0-9]{{1,3}}(?:{_SPACING}[0-9]{{3}})+(?:[.,][0-9]*)?")
    bare = bare.mask(spaced, bare.str.replace(_SPACING, "", regex=True))
    return bare.str.replace(r"^\(([0-9.,]+)\)$", r"-\1", regex=True)


def _decimal_mark(column: "pd.Series[str]") -> str | None:
    """The decimal mark that a column's numbers force, or None if both readings fit equally."""
    lead = int(np.sum(column.str.fullmatch(_COMMA_NUMBER)) - np.sum(column.str.fullmatch(_POINT_NUMBER)))
    return None if lead == 0 else "," if lead > 0 else "."
