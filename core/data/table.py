"""A table as Surelens understands it: typed columns, a target, a task and the features."""

import os
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError, check_choice, counted, quoted
from .cells import column_name, frame_cells
from .files import check_size, read_cells
from .kinds import KINDS, TASKS, Kind, Task, guess_kind, guess_target, guess_task, to_levels, to_numbers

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

    @property
    def features(self) -> list[str]:
        return [column.name for column in self.columns if column.feature]

    @property
    def X(self) -> pd.DataFrame:
        return self.frame[self.features]

    @property
    def y(self) -> "pd.Series[Any]":
        return self.frame[self.target]

    def to_dict(self) -> dict[str, Any]:
        """The JSON of `surelens inspect`."""
        return {
            "rows": len(self.frame),
            "target": self.target,
            "task": self.task,
            "notes": list(self.notes),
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
    encoding: str | None = None,
) -> Table:
    """Read a CSV (also gzipped), a Parquet file or a DataFrame, and guess whatever is not given.

    `kinds` overrides the guessed kind of some columns, such as `{"ward": "id"}`. Columns in `ignore` stay in
    the table but are not features. Every guess that could surprise is listed in the result's `notes`.
    """
    cells, notes = source_cells(source, encoding=encoding)
    return build_table(cells, notes, target=target, task=task, kinds=kinds, ignore=ignore)


def source_cells(
    source: str | os.PathLike[str] | pd.DataFrame, *, encoding: str | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """The cells of a file or a DataFrame, with notes on how they were read."""
    if isinstance(source, pd.DataFrame):
        check_size(source, "The DataFrame")
        return frame_cells(source)
    return read_cells(Path(source), encoding=encoding)


def build_table(
    cells: pd.DataFrame,
    reading_notes: Collection[str] = (),
    *,
    target: str | None = None,
    task: Task | None = None,
    kinds: Mapping[str, Kind] | None = None,
    ignore: Collection[str] = (),
) -> Table:
    """Interpret cells. Whether a model can be trained on the result is for `Cases` to say."""
    names = [str(name) for name in cells.columns]
    if len(names) < 2:
        raise InputError(
            f"The table has one column, {names[0]!r}, but needs a target and at least one feature. "
            "If it should have more, separate them with commas, semicolons or tabs."
        )
    target = None if target is None else column_name(target)
    kinds = dict(kinds or {})
    for name in (*([] if target is None else [target]), *kinds, *ignore):
        check_choice("column", name, names)
    for kind in kinds.values():
        check_choice("kind of column", kind, KINDS)

    notes = list(reading_notes)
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

    frame = pd.DataFrame({name: typed(cells[name], kinds[name]) for name in names})
    if task == "classification":  # so that a class has the same code in the table, the models and the views
        frame[target] = frame[target].cat.set_categories(sorted(frame[target].cat.categories), ordered=False)
    missing = frame.isna().sum()
    columns = tuple(
        Column(n, kinds[n], int(missing[n]), kinds[n] in MODELLED_KINDS and n != target and n not in ignore)
        for n in names
    )
    notes += _content_notes(frame, cells, columns, target)
    return Table(frame, columns, target, task, tuple(notes))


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


def _content_notes(frame: pd.DataFrame, cells: pd.DataFrame, columns: tuple[Column, ...], target: str) -> list[str]:
    notes = []
    if set_aside := [c.name for c in columns if c.kind not in MODELLED_KINDS]:
        notes.append(f"Shown but not used by models, as ids, dates or free text: {quoted(set_aside)}.")
    features = [c.name for c in columns if c.feature]
    if blank := [name for name in features if _is_constant(frame[name])]:
        notes.append(f"No information in {quoted(blank)}: the value is the same, or missing, in every row.")
    if gaps := [c.name for c in columns if c.feature and c.missing and c.name not in blank]:
        notes.append(
            f"Values are missing in {quoted(gaps)}. Models take the training median for a missing number, "
            "and treat a missing category as a category of its own."
        )
    if infinite := [n for n in features if cells[n].dtype.kind == "f" and cells[n].count() > frame[n].count()]:
        notes.append(f"Infinite values in {quoted(infinite)} count as missing.")
    if unlabelled := int(frame[target].isna().sum()):
        notes.append(f"Models leave out {counted(unlabelled, 'row')} with no value for {target!r}.")
    for name in (c.name for c in columns if c.kind == "categorical"):
        labels = frame[name].cat.categories.astype("str")
        if name in features and 20 < len(labels) > frame[name].count() / 3:
            notes.append(
                f"{name!r} has {len(labels):,} categories in {frame[name].count():,} filled cells. "
                "A model can learn little from so few cases each; consider leaving it out."
            )
        if len(twins := labels[labels.str.normalize("NFKC").str.lower().str.rstrip(".").duplicated(keep=False)]):
            notes.append(f"In {name!r}, {quoted(twins)} are spelled almost alike, but count as different values.")
    if isinstance(frame[target].dtype, pd.CategoricalDtype):
        notes += _class_notes(frame[target])
    return notes


def _is_constant(column: "pd.Series[Any]") -> bool:
    if column.dtype.kind == "f":
        return not column.min() < column.max()
    return column.nunique(dropna=False) <= 1


def _class_notes(target: "pd.Series[Any]") -> list[str]:
    notes = []
    sizes = target.value_counts()
    if len(sizes) == 1:
        notes.append(f"{target.name!r} has only one class, {str(sizes.index[0])!r}, so no model can be trained.")
    elif len(rare := sizes[sizes < 5]):
        notes.append(f"Classes with fewer than 5 rows cannot be learned or tested well: {quoted(rare.index)}.")
    return notes
