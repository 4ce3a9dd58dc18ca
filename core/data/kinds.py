"""Guess what each column is, which one is the target, and whether the target is a class or a quantity."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.compute as pc

from ..arrays import Floats
from ..words import counted, quoted
from .cells import PLAIN_NUMBER
from .reading import Offer

Kind = Literal["numeric", "categorical", "date", "id", "text"]
Task = Literal["classification", "regression"]
KINDS: tuple[Kind, ...] = get_args(Kind)
TASKS: tuple[Task, ...] = get_args(Task)

MAX_LEVELS = 200
"""A column with more distinct words than this is free text unless the user says otherwise."""
_ROWS_TRIED, _ROWS_FOR_TWINS, _MOST_CODES = 200, 2_000, 50

ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)$|^id[\W_])|[a-z](ID|Id)$")
COUNTER_NAME = re.compile(r"(?i)^(index|row_?(name|num|number)?s?|no\.?|nr\.?|#|unnamed: 0|column_1)$")
_DATE = (
    r"(?:[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2,4}"
    r"|[0-9]{1,2}[- ][A-Za-z]{3,9}[- ][0-9]{2,4}|[A-Za-z]{3,9} [0-9]{1,2}, [0-9]{4})(?:[T ].*)?"
    r"|[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?(?: ?[AP]M)?"
)
_LIKE_A_CODE = r"^(?:0[0-9]+\.[0-9]+|[0-9]+E[0-9]+)$"
_CLASS_NAMES = ("class", "label", "diagnosis", "species", "category", "survived", "churn", "digit")
_CLASS_WORD = re.compile(r"(?i)(?<![a-z])(class|label|category|type|code|cluster|topic)(?![a-z])")
_SCORE_WORD = re.compile(r"(?i)(?<![a-z])(grade|score|points|marks?|rating)(?![a-z])")
_TARGET_NAMES = ("target", *_CLASS_NAMES, "outcome", "response", "price")


def to_numbers(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """The column as floats. Whatever is not a finite number becomes missing."""
    if column.dtype.kind == "M":
        # In NumPy, which keeps the column's unit: nanoseconds could not hold the year 9999.
        moments = (column if column.dt.tz is None else column.dt.tz_convert(None)).to_numpy()
        numbers = pd.Series((moments - np.datetime64(0, "s")) / np.timedelta64(1, "D"), column.index, name=column.name)
    elif column.dtype.kind == "m":
        numbers = column.dt.total_seconds() / 86_400
    elif column.dtype.kind in "biuf":
        numbers = column.astype("float64")
    else:
        numbers = pd.Series(
            _parsed(column if column.dtype == "str" else column.astype("str")),
            column.index,
            name=column.name,
            copy=False,
        )
    return numbers.where(np.isfinite(numbers)) if np.isinf(numbers.to_numpy()).any() else numbers


def all_parsed(cells: Any) -> Any:
    """Arrow's text as Arrow's floats, or None. A cast that fails is slow, so the first rows are tried alone."""
    try:
        if len(cells) > 5 * _ROWS_TRIED:
            cells[:_ROWS_TRIED].cast(pyarrow.float64())
        return cells.cast(pyarrow.float64())
    except pyarrow.ArrowInvalid:
        return None


def _parsed(text: "pd.Series[str]") -> Floats:
    cells = pyarrow.array(text.array)
    if (numbers := all_parsed(cells)) is None:
        distinct = pc.unique(cells)
        distinct = distinct.filter(pc.match_substring_regex(distinct, f"^(?:{PLAIN_NUMBER})$"))
        if not len(distinct):
            return np.full(len(text), np.nan)
        numbers = distinct.cast(pyarrow.float64()).take(pc.index_in(cells, distinct))
    return np.asarray(np.require(numbers.to_numpy(zero_copy_only=False), requirements="W"))


def to_levels(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """The column as categories. Numbers and truth values keep their type, but `007` stays text."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.remove_unused_categories()
    present = column.dropna()
    if column.dtype.kind not in "biu":
        numbers = to_numbers(column)
        if column.dtype.kind != "M" and numbers.count() == len(present) and not _has_codes(present):
            column = numbers.astype("Int64") if (numbers.dropna() % 1 == 0).all() else numbers
        elif (words := column.astype("str").str.lower()).dropna().isin(["true", "false"]).all():
            column = (words == "true").astype("boolean").mask(column.isna())
        else:
            column = column.astype("str")
    return column.astype("category")


def spelled_alike(labels: Any) -> Any:
    """Labels, as an Index or a Series, without their differences in case, width and a final full stop."""
    return labels.str.normalize("NFKC").str.lower().str.rstrip(".")


def _has_codes(present: "pd.Series[Any]") -> bool:
    """Whether digits would be lost by reading the cells as numbers: leading zeros, or past 2**53."""
    if present.dtype.kind in "iu":
        return bool((present.astype("float64").abs() >= 2**53).any())
    return present.dtype.kind != "f" and _spells_codes(pyarrow.array(present.astype("str").array))


def _spells_codes(cells: Any) -> bool:
    digits = cells.filter(pc.ascii_is_decimal(cells))
    if not len(digits):
        return False
    padded = pc.binary_length(digits.filter(pc.starts_with(digits, "0")))
    return bool(pc.max(pc.binary_length(digits)).as_py() >= 17 or (pc.max(padded).as_py() or 0) > 1)


def twin_spellings(column: "pd.Series[Any]") -> list[str]:
    """Two of a few cells that only zeros at the end tell apart, as the versions 1.1 and 1.10."""
    if not isinstance(column.dtype, pd.StringDtype):
        return []
    spellings = pc.unique(pyarrow.array(column.array)[:_ROWS_FOR_TWINS].drop_null())
    seen: dict[str, str] = {}
    for cell in spellings.to_pylist() if len(spellings) <= _MOST_CODES else ():
        if "." in cell and (first := seen.setdefault(cell.rstrip("0"), cell)) != cell:
            return [first, cell]
    return []


def code_spellings(columns: Mapping[str, Any]) -> dict[str, str]:
    """By column, a number that is written as codes are: the diagnosis 038.9, or the well 1E5."""
    names = [name for name, column in columns.items() if isinstance(column.dtype, pd.StringDtype)]
    heads = [pyarrow.array(columns[name].array)[:_ROWS_FOR_TWINS] for name in names]
    if not heads:
        return {}
    # As one column, since there may be thousands.
    cells = pyarrow.concat_arrays(
        [head.combine_chunks() if isinstance(head, pyarrow.ChunkedArray) else head for head in heads]
    )
    places = pc.indices_nonzero(pc.match_substring_regex(cells, _LIKE_A_CODE)).to_numpy().astype(int)
    owners, firsts = np.unique(places // len(heads[0]), return_index=True)
    return {names[owner]: cells[place].as_py() for owner, place in zip(owners, places[firsts], strict=True)}


def plain_numbers(column: "pd.Series[Any]") -> Floats | None:
    """The values of a column that has finite numbers and gaps only, and loses no digit so. Most columns are such."""
    if column.dtype == np.float64:
        values, gaps = column.to_numpy(), None
    elif isinstance(column.dtype, pd.StringDtype):
        cells = pyarrow.array(column.array)
        if (numbers := all_parsed(cells)) is None or _spells_codes(cells):
            return None
        values, gaps = numbers.to_numpy(zero_copy_only=False), cells.null_count
    else:
        return None
    odd = np.isinf(values).any() or gaps not in (None, np.count_nonzero(np.isnan(values)))
    return None if odd else np.asarray(np.require(values, requirements="W"))


def may_be_an_id(name: str, names: Sequence[str]) -> bool:
    """Of a column of `plain_numbers`."""
    return name == names[0] or bool(ID_NAME.search(name) or COUNTER_NAME.match(name))


def guess_kind(name: str, column: "pd.Series[Any]", names: Sequence[str], notes: list[str]) -> Kind:
    """What a column holds, among those of a table."""
    if column.dtype.kind == "M":
        return "date"
    if column.dtype.kind == "b" or isinstance(column.dtype, pd.CategoricalDtype):
        return "categorical"
    present = column.dropna()
    if present.empty:
        return "numeric"
    numbers = to_numbers(present)
    share = numbers.count() / len(present)
    whole = share == 1 and bool((numbers % 1 == 0).all())
    if ID_NAME.search(name) and (whole or share < 1) and present.nunique() > min(len(present) / 2, 20):
        return "id"
    if share == 1 and not _has_codes(present):
        return "id" if whole and _is_counter(name, numbers, names) else "numeric"

    distinct = present.nunique()
    odd = present[numbers.isna()]
    if share >= 0.5 and len(odd) and odd.nunique() <= 20 and distinct > 2:
        as_numbers = share >= 0.8 or distinct > 20
        mixed = f"{name!r} mixes numbers with {counted(len(odd), 'other cell')} ({quoted(odd.unique())})."
        if as_numbers:
            notes.append(
                Offer(f"{mixed} They count as missing.", "Read it as categories", {"kinds": {name: "categorical"}})
            )
        else:
            notes.append(
                Offer(f"{mixed} It was read as categories.", "Read it as numbers", {"kinds": {name: "numeric"}})
            )
        return "numeric" if as_numbers else "categorical"
    text = present.astype("str")
    named_date = name.lower() in ("date", "time", "timestamp") and text.str.contains("[0-9]").all()
    if named_date or text.str.fullmatch(_DATE).mean() >= 0.9:
        return "date"
    if distinct > MAX_LEVELS or (distinct > 10 and distinct > len(column) / 2):
        return "text" if text.str.count(" ").mean() >= 4 else "id"
    return "categorical"


def _is_counter(name: str, numbers: "pd.Series[Any]", names: Sequence[str]) -> bool:
    """Whether whole numbers number the rows instead of measuring them."""
    if len(numbers) < 5 or not (name == names[0] or COUNTER_NAME.match(name)):
        return False
    if numbers.iloc[0] in (0, 1) and (numbers.diff().iloc[1:] == 1).all():
        return len(numbers) > 20 or bool(COUNTER_NAME.match(name))
    if name == "column_1" and names[1] == "column_2":  # else it alone has no name, as a saved index
        return numbers.nunique() > 0.9 * len(numbers) > 20 and bool(numbers.median() >= 100_000)
    return bool(COUNTER_NAME.match(name)) and numbers.is_unique


def guess_target(kinds: dict[str, Kind]) -> str:
    """A column with a telling name, or else the last one that a model could predict."""
    usable = [name for name, kind in kinds.items() if kind in ("numeric", "categorical")] or list(kinds)
    by_lower_case = {name.lower(): name for name in usable}
    return next((by_lower_case[name] for name in _TARGET_NAMES if name in by_lower_case), usable[-1])


def guess_task(target: "pd.Series[Any]") -> Task:
    """Words and a few whole numbers are classes; a scale such as 3 to 8, a grade, or over ten values is a quantity."""
    if target.dtype.kind not in "iuf":
        return "classification"
    present = target.dropna()
    values = np.unique(present.to_numpy(dtype=float))
    if len(values) <= 2:
        return "classification"
    if (values % 1 != 0).any() or len(values) > len(present) / 2:
        return "regression"
    if str(target.name).lower() in _CLASS_NAMES or (len(values) <= 20 and _CLASS_WORD.search(str(target.name))):
        return "classification" if len(values) <= MAX_LEVELS else "regression"
    is_scale = values[0] > 1 and bool((np.diff(values) == 1).all())
    is_score = len(values) >= 5 and (is_scale or bool(_SCORE_WORD.search(str(target.name))))
    return "regression" if is_score or len(values) > 10 else "classification"
