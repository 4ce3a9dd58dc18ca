"""Type the cells of a table whose kinds, target and missing codes are settled."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from ..arrays import Floats
from ..reading.frames import with_replaced
from ..reading.values import plain_numbers, spelled_alike, to_levels, to_numbers
from .kinds import Kind, Task
from .new_rows import as_numbers
from .roles import NO_ROLES, Roles
from .scales import in_order
from .split_rule import AT_RANDOM, SplitRule
from .table import MODELLED_KINDS, Column, Table, value_rules
from .times import to_quantity


def typed_table(
    cells: pd.DataFrame,
    *,
    target: str,
    task: Task,
    kinds: Mapping[str, Kind],
    ignore: Collection[str],
    missing: Collection[str],
    merge: Collection[str],
    notes: Collection[str],
    rule: SplitRule = AT_RANDOM,
    roles: Roles = NO_ROLES,
    missing_in: dict[str, list[str]] | None = None,
    order: dict[str, list[str]] | None = None,
    plain: Mapping[str, Floats] | None = None,
    spelled: Collection[str] = (),
    target_is_guessed: bool = False,
) -> Table:
    """The table once nothing is left to guess.

    `plain` has the columns of plain numbers, if those are known. Categories in `spelled` stay text: 1.10 is not 1.1.
    """
    cells = without_codes(cells, missing, missing_in or {})
    if plain is None:
        plain = plain_columns(cells, [name for name, kind in kinds.items() if kind == "numeric"])
    typed_columns: dict[str, Any] = {}
    for name, kind in kinds.items():
        if kind == "numeric" and name in plain:
            typed_columns[name] = plain[name]
        elif name in merge:
            typed_columns[name] = typed(_merged(cells[name]), kind)
        else:
            typed_columns[name] = typed(cells[name], kind)
    typed_columns |= {name: cells[name].astype("category") for name in spelled if kinds[name] == "categorical"}
    if task == "classification":  # so that a class has the same code in the table, the models and the views
        levels = sorted(typed_columns[target].cat.categories)
        typed_columns[target] = typed_columns[target].cat.set_categories(levels, ordered=False)
    frame = with_orders(pd.DataFrame(typed_columns, cells.index, copy=False), order or {})
    gaps = frame.isna().sum().tolist()
    unused = {target, *ignore, *rule.no_features, *roles.columns}
    columns = tuple(
        Column(name, kind, count, kind in MODELLED_KINDS and name not in unused)
        for (name, kind), count in zip(kinds.items(), gaps, strict=True)
    )
    table = Table(frame, columns, target, task, tuple(notes), rule, tuple(missing), tuple(merge), roles, cells)
    return replace(
        table,
        _missing_in=missing_in or {},
        _order=order or {},
        _spelled=tuple(spelled),
        target_is_guessed=target_is_guessed,
    )


def typed(cells: "pd.Series[Any]", kind: Kind) -> "pd.Series[Any]":
    """A column's values under a kind. Ids, dates and text stay as they were written."""
    if kind == "numeric":
        return to_quantity(cells)
    return to_levels(cells) if kind == "categorical" else cells.astype("str")


def plain_columns(cells: pd.DataFrame, names: Iterable[str]) -> dict[str, Floats]:
    """The values of those of the named columns that hold only plain numbers."""
    return {name: values for name in names if (values := plain_numbers(cells[name])) is not None}


def with_orders(frame: pd.DataFrame, order: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """Order the categories of some columns. An empty order makes a column unordered."""
    changed = {
        name: in_order(frame[name], levels) if levels else frame[name].cat.as_unordered()
        for name, levels in order.items()
        if frame[name].dtype == "category"
    }
    return with_replaced(frame, changed)


def _merged(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Replace each label by the commonest of the spellings that are almost alike."""
    text = column.astype("str")
    spellings = pd.Index(text.value_counts().index, dtype="str")
    chosen = dict(zip(spelled_alike(spellings)[::-1], spellings[::-1], strict=True))
    return text.map(dict(zip(spellings, spelled_alike(spellings).map(chosen), strict=True))).astype("str")


def missing_codes_of(table: Table, column: str) -> list[str]:
    """The codes that count as missing in a column."""
    rules = value_rules(table)
    return [*rules.missing, *rules.missing_in.get(column, ())]


def holds_codes(column: "pd.Series[Any]", codes: list[str]) -> "pd.Series[bool]":
    """Mark the cells that hold one of the codes. Codes match as text and as numbers, so -200 matches -200.0."""
    return column.astype("str").isin(codes) | to_numbers(column).isin(as_numbers(codes))


def without_codes(cells: pd.DataFrame, everywhere: Collection[str], by_column: Mapping[str, list[str]]) -> pd.DataFrame:
    """Blank the cells that hold a missing code."""
    masked = {}
    for name in cells.columns if everywhere else cells.columns.intersection(list(by_column)):
        column = cells[name]
        codes = [*everywhere, *by_column.get(name, ())]
        masked[name] = column.mask(holds_codes(column, codes))
    return with_replaced(cells, masked)
