"""Make a table of cells: guess or take each column's kind, the target and the split."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, check_choice
from ..reading.cells import column_name
from ..reading.frames import with_replaced
from ..reading.options import Offer
from ..reading.values import code_spellings, label, plain_numbers, to_numbers, twin_spellings
from ..words import counted, quoted
from .content_notes import content_notes
from .groups import names_subjects, repeating_ids
from .kinds import KINDS, TASKS, Kind, Task, guess_kind, guess_target, guess_task, may_be_an_id
from .read_like import read_like
from .roles import NO_ROLES, Roles
from .scales import check_order, own_order
from .settle_split import settled_rule
from .split_rule import SplitRule, TestFile
from .table import MODELLED_KINDS, Table, written_cells
from .times import to_quantity, unit_of
from .typed_table import plain_columns, typed, typed_table, with_orders, without_codes


def build_table(
    cells: pd.DataFrame,
    reading_notes: Collection[str] = (),
    *,
    target: str | None = None,
    task: Task | None = None,
    kinds: Mapping[str, Kind] | None = None,
    ignore: Collection[str] = (),
    missing: Collection[str | float] = (),
    merge: Collection[str] = (),
    rule: SplitRule | None = None,
    roles: Roles = NO_ROLES,
    missing_in: Mapping[str, Collection[str | float]] | None = None,
    order: Mapping[str, Sequence[Any]] | None = None,
    as_written: Collection[str] = (),
) -> Table:
    """Interpret cells. Whether a model can be trained on the result is for `Cases` to say.

    The rows of a test file have no part in any guess.
    """
    names = [str(name) for name in cells.columns]
    rule = rule or SplitRule()
    target, kinds = _with_declared(reading_notes, names, target, kinds or {})
    own_codes = _by_column(missing_in)
    given_order = _by_column(order)
    _check_options(names, target, kinds, [*ignore, *merge, *rule.columns, *roles.columns, *own_codes, *given_order])

    notes = list(reading_notes)
    codes = [label(code) for code in ([missing] if isinstance(missing, str) else missing)]
    written = cells
    cells = without_codes(cells, codes, own_codes)
    spelled = [name for name in names if name in as_written and _spells_numbers(cells[name])]
    ordered = [name for name, levels in given_order.items() if levels]
    chosen = dict[str, Kind](dict.fromkeys([*spelled, *ordered], "categorical")) | kinds
    own = cells.iloc[: rule.test.start] if rule.test else cells
    plain = plain_columns(cells, [name for name in names if chosen.get(name, "numeric") == "numeric"])
    kinds = _settled_kinds(own, chosen, plain, target, notes)
    guessed = [name for name in plain if name not in (*chosen, target) and kinds[name] == "numeric"]
    as_levels = [name for name, kind in chosen.items() if kind == "categorical" and _spells_numbers(own[name])]
    notes += _code_offers({name: own[name] for name in (*guessed, *as_levels) if name not in spelled})
    target_is_guessed = target is None
    target = _settled_target(own, target, kinds, [*ignore, *rule.columns], roles, notes)
    task = _settle_task(own[target], kinds[target], task, notes)
    kinds[target] = "categorical" if task == "classification" else "numeric"

    table = typed_table(
        cells,
        target=target,
        task=task,
        kinds=kinds,
        ignore=ignore,
        missing=(),
        merge=merge,
        notes=(),
        rule=rule,
        roles=roles,
        plain=plain,
        spelled=spelled,
        target_is_guessed=target_is_guessed,
    )
    table = _with_subjects_as_ids(table, chosen)
    table = _ordered(table, written, given_order, notes)
    if rule.test:
        _check_test_rows(table, cells, rule.test)
    table = replace(table, rule=settled_rule(table))
    notes += _table_notes(table, cells, plain, decided=[*chosen, target, *ignore])
    table = replace(table, remarks=tuple(notes), _missing=tuple(codes), _missing_in=own_codes)
    _ = table.structure, table.weights  # so that a column which cannot serve is refused at once
    return table


def _with_declared(
    reading_notes: Collection[str], names: list[str], target: str | None, kinds: Mapping[str, Kind]
) -> tuple[str | None, dict[str, Kind]]:
    """The user's target and kinds, completed by those that the file itself declares."""
    declared = next((note.change for note in reading_notes if isinstance(note, Offer) and not note.offer), {})
    declared_kinds = {name: kind for name, kind in declared.get("kinds", {}).items() if name in names}
    return declared.get("target") if target is None else column_name(target), declared_kinds | dict(kinds)


def _check_options(names: list[str], target: str | None, kinds: Mapping[str, Kind], others: list[str]) -> None:
    """Refuse a table of one column, and any column or kind in the options that does not exist."""
    if len(names) < 2:
        raise InputError(
            f"The table has one column, {names[0]!r}, but needs a target and at least one feature. "
            "If it should have more, name the separator between them."
        )
    for name in (*([] if target is None else [target]), *kinds, *others):
        check_choice("column", name, names)
    for kind in kinds.values():
        check_choice("kind of column", kind, KINDS)


def _settled_target(
    cells: pd.DataFrame, target: str | None, kinds: dict[str, Kind], taken: list[str], roles: Roles, notes: list[str]
) -> str:
    """The target as given, or else as guessed among the columns that have no other use."""
    if target is None:
        free = {name: kind for name, kind in kinds.items() if name not in (*taken, *roles.columns)}
        target = guess_target(cells, free or kinds)
        notes.append(f"The target was guessed to be {target!r}.")
    if target in roles.columns:
        raise InputError(f"{target!r} cannot be both the target and a column of predictions or weights. Change one.")
    return target


def _table_notes(table: Table, cells: pd.DataFrame, plain: Collection[str], decided: Collection[str]) -> Iterator[str]:
    """Yield the notes on a finished table. No other reading is offered for the `decided` columns."""
    kinds = table.kinds
    if set_aside := [name for name, kind in kinds.items() if kind not in MODELLED_KINDS]:
        yield f"Ids, dates and free text are shown, but are not used by models: {quoted(set_aside)}."
    yield from _time_offers(cells, {name: kind for name, kind in kinds.items() if name not in decided})
    others = [name for name in table.features if name not in plain]
    if infinite := [name for name in others if cells[name].dtype.kind == "f" and np.isinf(cells[name]).any()]:
        yield f"Infinite values in {quoted(infinite)} count as missing."
    yield from content_notes(table.frame.iloc[: table.own_rows], table.features, table.target)


def _with_subjects_as_ids(table: Table, chosen: Collection[str]) -> Table:
    """Read a column such as `patient_name` as an id, unless the user has chosen its kind."""
    repeating = repeating_ids(table.frame.iloc[: table.own_rows], table.kinds, table.target)
    subjects = {ids.column for ids in repeating if ids.is_subject}
    subjects.update(filter(names_subjects, table.features))
    names = [name for name in table.features if name in subjects and name not in (*chosen, table.rule.time)]
    if not names:
        return table
    cells = written_cells(table)
    assert cells is not None
    frame = with_replaced(table.frame, {name: typed(cells[name], "id") for name in names})
    columns = tuple(replace(one, kind="id", feature=False) if one.name in names else one for one in table.columns)
    return replace(table, frame=frame, columns=columns)


def _settled_kinds(
    cells: pd.DataFrame, chosen: Mapping[str, Kind], plain: Collection[str], target: str | None, notes: list[str]
) -> dict[str, Kind]:
    """Every column's kind, as chosen or else as guessed."""
    names = [str(name) for name in cells.columns]
    kinds = dict[str, Kind]()
    for name in (name for name, kind in chosen.items() if kind == "numeric" and name != target):
        notes += _as_numbers_notes(name, cells[name])
    for name in names:
        is_number = name in plain and not may_be_an_id(name, names)
        kinds[name] = "numeric" if is_number else chosen.get(name) or guess_kind(name, cells[name], names, notes)
    guessed = [name for name in names if name not in chosen]
    for name in guessed:
        if kinds[name] != "numeric" and unit_of(cells[name]) == "days":
            kinds[name] = "numeric"
            notes += _as_numbers_notes(name, cells[name])
    return kinds


def _spells_numbers(column: "pd.Series[Any]") -> bool:
    return isinstance(column.dtype, pd.StringDtype) and plain_numbers(column) is not None


def _code_offers(numbers: Mapping[str, "pd.Series[Any]"]) -> Iterator[Offer]:
    """Offer to keep as written the columns whose numbers may be codes, such as 1.10 beside 1.1."""
    codes = code_spellings(numbers)
    for name, column in numbers.items():
        if twins := twin_spellings(column):
            lost = f"{quoted(twins)} were read as the same number"
        elif code := codes.get(name):
            lost = f"{code!r} was read as the number {label(float(code))}, but may be a code"
        else:
            continue
        yield Offer(f"In {name!r}, {lost}.", "Keep its cells as written", {"as_written": [name]})


def _by_column(given: Mapping[str, Any] | None) -> dict[str, list[str]]:
    return {
        column_name(name): [label(value) for value in (values if pd.api.types.is_list_like(values) else [values])]
        for name, values in (given or {}).items()
    }


def _ordered(table: Table, cells: pd.DataFrame, given: Mapping[str, list[str]], notes: list[str]) -> Table:
    """Give the categorical columns their orders: the user's, the file's or a known scale's.

    An empty order keeps a column unordered. The order of a column that is not categorical lies dormant.
    """
    order = {}
    for name in (name for name, kind in table.kinds.items() if kind == "categorical"):
        column = table.frame[name]
        written = cells[name]
        if given.get(name):
            check_order(name, column, cells[name], given[name])
        elif name not in given and (found := own_order(written if written.dtype == "category" else column)):
            order[name] = found
            if written.dtype != "category" or not written.cat.ordered:
                notes.append(
                    Offer(
                        f"{name!r} was read as a scale: {quoted(found, 7)}.", "Drop that order", {"order": {name: []}}
                    )
                )
    order |= {name: levels for name, levels in given.items() if table.kinds[name] == "categorical"}
    return replace(table, frame=with_orders(table.frame, order), _order=order)


def _as_numbers_notes(name: str, cells: "pd.Series[Any]") -> list[str]:
    notes = [f"{name!r} is read as a number of {unit}."] if (unit := unit_of(cells)) else []
    odd = cells[to_quantity(cells).isna()].dropna()
    if len(odd) and odd.dtype.kind != "f":
        notes.append(
            f"{name!r} is set to hold numbers, so {counted(len(odd), 'other cell')} ({quoted(odd.unique())}) "
            f"{'counts' if len(odd) == 1 else 'count'} as missing."
        )
    return notes


def _time_offers(cells: pd.DataFrame, kinds: Mapping[str, Kind]) -> list[str]:
    """Offer to use values such as `9:30` as numbers. They may be times of day or durations, so none is guessed."""
    return [
        Offer(
            f"{name!r} holds durations or times of day.", f"Use it as a number of {unit}", {"kinds": {name: "numeric"}}
        )
        for name, kind in kinds.items()
        if kind != "numeric" and (unit := unit_of(cells[name])) == "hours"
    ]


def _check_test_rows(table: Table, cells: pd.DataFrame, test: TestFile) -> None:
    read_like(table, cells.iloc[test.start :].drop(columns=list(test.lacks)), test.name, with_target=True)


def _settle_task(cells: "pd.Series[Any]", kind: Kind, task: Task | None, notes: list[str]) -> Task:
    """The task as given, if the target allows it, or else as guessed."""
    numbers = to_numbers(cells)
    if task is not None:
        check_choice("task", task, TASKS)
        if task == "regression" and numbers.count() < cells.count() / 2:
            raise InputError(
                f"{cells.name!r} cannot be a regression target: it holds "
                f"{quoted(cells[numbers.isna()].dropna().unique(), 3)}, not numbers. Choose classification."
            )
        return task
    if kind == "categorical" or numbers.count() < cells.count() / 2:
        return "classification"
    task = guess_task(numbers)
    distinct = numbers.nunique()
    if 2 < distinct <= 20:
        reading = "classes" if task == "classification" else "a quantity (regression)"
        notes.append(f"{cells.name!r} has {distinct} different numbers, read as {reading}; the task can be changed.")
    return task
