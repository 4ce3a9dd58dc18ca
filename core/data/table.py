"""A table as Surelens understands it: typed columns, a target, a task and the features."""

import os
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, check_choice, check_seed
from ..words import counted, quoted
from .cases import Cases
from .cells import column_name, frame_cells
from .files import check_size, read_cells
from .kinds import KINDS, TASKS, Kind, Task, guess_kind, guess_target, guess_task, spelled_alike, to_levels, to_numbers
from .reading import Reading
from .schema import label
from .splits import Split
from .warnings import content_notes

MODELLED_KINDS = ("numeric", "categorical")


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    missing: int
    feature: bool


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """What `read_table` returns. `X` and `y` hold every row, so positions match the table as read."""

    frame: pd.DataFrame
    columns: tuple[Column, ...]
    target: str
    task: Task
    notes: tuple[str, ...]
    _missing: tuple[str, ...] = ()
    _merged: tuple[str, ...] = ()

    @property
    def features(self) -> list[str]:
        return [column.name for column in self.columns if column.feature]

    @property
    def X(self) -> pd.DataFrame:
        return self.frame[self.features]

    @property
    def y(self) -> "pd.Series[Any]":
        return self.frame[self.target]

    def split(self, *, random_state: int = 0) -> Split:
        """The app's split for a seed: the positions of the `pool`, `stop` and `held_out` rows, and of the `unseen`."""
        check_seed(random_state)
        cases = Cases.from_xy(self.X, self.y, self.task)
        return cases.splitter.split(cases.labelled, random_state)

    def to_dict(self) -> dict[str, Any]:
        """The JSON of `surelens inspect`."""
        return {
            "rows": len(self.frame),
            "target": self.target,
            "task": self.task,
            "notes": list(map(str, self.notes)),
            "columns": [asdict(column) for column in self.columns],
        }

    def __repr__(self) -> str:
        shape = f"{counted(len(self.frame), 'row')}, {counted(len(self.features), 'feature')}"
        return f"<Table: {shape}, {self.task} of {self.target!r}>"


def read_table(
    source: str | os.PathLike[str] | pd.DataFrame,
    target: str | None = None,
    *,
    task: Task | None = None,
    kinds: Mapping[str, Kind] | None = None,
    ignore: Collection[str] = (),
    missing: Collection[str | float] = (),
    merge: Collection[str] = (),
    separator: str | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> Table:
    """Read a CSV or TSV (also gzipped), Excel, Parquet or ARFF file, or a DataFrame, and guess whatever is not given.

    Every guess that could surprise is listed in the result's `notes`.

    Parameters
    ----------
    kinds : overrides the guessed kind of some columns, such as `{"ward": "id"}`.
    ignore : columns that stay in the table, but are not features.
    missing : further values that mean missing in any column, such as -999.
    merge : columns in which labels that differ only in case count as one.
    header_row : the line of the names, from 1; 0 if there is none.
    decimal : "." or ",".
    """
    cells, notes = source_cells(source, Reading(separator, header_row, encoding, decimal, sheet))
    return build_table(cells, notes, target=target, task=task, kinds=kinds, ignore=ignore, missing=missing, merge=merge)


def source_cells(
    source: str | os.PathLike[str] | pd.DataFrame, reading: Reading | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """The cells of a file or a DataFrame, with notes on how they were read."""
    if isinstance(source, pd.DataFrame):
        check_size(source, "The DataFrame")
        return frame_cells(source)
    return read_cells(Path(source), reading=reading)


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
) -> Table:
    """Interpret cells. Whether a model can be trained on the result is for `Cases` to say."""
    names = [str(name) for name in cells.columns]
    if len(names) < 2:
        raise InputError(
            f"The table has one column, {names[0]!r}, but needs a target and at least one feature. "
            "If it should have more, name the separator between them."
        )
    target = None if target is None else column_name(target)
    kinds = dict(kinds or {})
    for name in (*([] if target is None else [target]), *kinds, *ignore, *merge):
        check_choice("column", name, names)
    for kind in kinds.values():
        check_choice("kind of column", kind, KINDS)

    notes, codes = list(reading_notes), [label(code) for code in ([missing] if isinstance(missing, str) else missing)]
    cells = _without(cells, codes)
    for name in (name for name, kind in kinds.items() if kind == "numeric" and name != target):
        if len(odd := cells[name][to_numbers(cells[name]).isna()].dropna()) and odd.dtype.kind != "f":
            notes.append(
                f"{name!r} is set to hold numbers, so {counted(len(odd), 'other cell')} ({quoted(odd.unique())}) "
                "count as missing."
            )
    kinds = {n: kinds.get(n) or guess_kind(n, cells[n], n == names[0], notes) for n in names}
    if target is None:
        target = guess_target({n: kind for n, kind in kinds.items() if n not in ignore} or kinds)
        notes.append(f"The target was guessed to be {target!r}.")
    task = _settle_task(cells[target], kinds[target], task, notes)
    kinds[target] = "categorical" if task == "classification" else "numeric"

    table = typed_table(cells, target=target, task=task, kinds=kinds, ignore=ignore, missing=(), merge=merge, notes=())
    if set_aside := [name for name in names if kinds[name] not in MODELLED_KINDS]:
        notes.append(f"Shown but not used by models, as ids, dates or free text: {quoted(set_aside)}.")
    if infinite := [name for name in table.features if cells[name].dtype.kind == "f" and np.isinf(cells[name]).any()]:
        notes.append(f"Infinite values in {quoted(infinite)} count as missing.")
    return replace(table, notes=(*notes, *content_notes(table.frame, table.features, target)), _missing=tuple(codes))


def typed_table(
    cells: pd.DataFrame, *, target: str, task: Task, kinds: Mapping[str, Kind], ignore: Collection[str],
    missing: Collection[str], merge: Collection[str], notes: Collection[str],
) -> Table:  # fmt: skip
    """The table once nothing is left to guess."""
    cells = _without(cells, missing)
    typed_columns = {
        name: typed(_merged(cells[name]) if name in merge else cells[name], kind) for name, kind in kinds.items()
    }
    if task == "classification":  # so that a class has the same code in the table, the models and the views
        levels = sorted(typed_columns[target].cat.categories)
        typed_columns[target] = typed_columns[target].cat.set_categories(levels, ordered=False)
    frame = pd.DataFrame(typed_columns)
    gaps = frame.isna().sum().tolist()
    columns = tuple(
        Column(name, kind, count, kind in MODELLED_KINDS and name != target and name not in ignore)
        for (name, kind), count in zip(kinds.items(), gaps, strict=True)
    )
    return Table(frame, columns, target, task, tuple(notes), tuple(missing), tuple(merge))


def _without(cells: pd.DataFrame, codes: Collection[str]) -> pd.DataFrame:
    """Codes match as text and as numbers, so -200 also takes -200.0."""
    if not codes:
        return cells
    numbers = to_numbers(pd.Series(list(codes), dtype="str").str.replace("−", "-")).dropna()
    masked = {
        name: column.mask(column.astype("str").isin(codes) | to_numbers(column).isin(numbers))
        for name, column in cells.items()
    }
    return pd.DataFrame(masked)


def _merged(column: "pd.Series[Any]", known: Collection[Any] = ()) -> "pd.Series[Any]":
    """Each label in its `known` spelling, or else its commonest."""
    text = column.astype("str")
    spellings = pd.Index([*map(str, known), *text.value_counts().index], dtype="str")
    chosen = dict(zip(spelled_alike(spellings)[::-1], spellings[::-1], strict=True))
    return text.map(dict(zip(spellings, spelled_alike(spellings).map(chosen), strict=True))).astype("str")


def typed(cells: "pd.Series[Any]", kind: Kind) -> "pd.Series[Any]":
    """A column's values under a kind. Ids, dates and text stay as they were written."""
    if kind == "numeric":
        return to_numbers(cells)
    return to_levels(cells) if kind == "categorical" else cells.astype("str")


def read_like(table: Table, cells: pd.DataFrame, name: str, *, with_target: bool = False) -> pd.DataFrame:
    """Type a second table's cells as the first one's. Columns are matched by name, in any order."""
    wanted = [c for c in table.columns if c.feature or (with_target and c.name == table.target)]
    if absent := [column.name for column in wanted if column.name not in cells]:
        raise InputError(f"{name} lacks {counted(len(absent), 'column')} of the table: {quoted(absent)}.")
    cells = _without(cells, table._missing)
    merged = [column.name for column in wanted if column.name in table._merged and column.kind == "categorical"]
    cells = cells.assign(**{name: _merged(cells[name], table.frame[name].cat.categories) for name in merged})
    frame = pd.DataFrame({column.name: typed(cells[column.name], column.kind) for column in wanted})
    for column in wanted:
        odd = cells[column.name][frame[column.name].isna()].dropna()
        if len(odd):
            raise InputError(
                f"{column.name!r} holds numbers, but in {name} it has {quoted(odd.unique())}. "
                "Write a number there, or leave the cell empty."
            )
    return frame


def _settle_task(cells: "pd.Series[Any]", kind: Kind, task: Task | None, notes: list[str]) -> Task:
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
    if 2 < (distinct := numbers.nunique()) <= 20:
        reading = "classes" if task == "classification" else "a quantity (regression)"
        notes.append(f"{cells.name!r} has {distinct} different numbers, read as {reading}; the task can be changed.")
    return task
