"""The caller's own DataFrame, from which their pipeline gets its columns untouched."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import pandas as pd

from ..tables.cases import Cases
from ..tables.table import MODELLED_KINDS, Table
from ..tables.user_frames import UserFrames, with_test_rows
from .adapters import adapter_for
from .adapters.routes import named_picks
from .describe import resolve_model, used_columns
from .given import ModelSpec
from .matching import columns_by_name, columns_by_position
from .model import Model
from .unfitted import asks_for, selects_plain_words
from .written import as_written


@dataclass(frozen=True, eq=False)
class Originals:
    """The table's columns as the user's own models get them."""

    frame: pd.DataFrame
    """The rows and columns of the table, in the same order."""
    with_set_aside: bool
    """Whether ids, dates and free text go along, although they are not features."""
    needed: frozenset[str] = frozenset()
    """The columns that a fitted model was fitted on. They go along whatever else they are."""
    library: str | None = None
    named: bool = True
    """False if the columns came as an array."""
    files: tuple[str, ...] = ()
    """The stored tables whose rows `frame` holds. It is empty until the analysis's setup first changes."""
    is_typed: bool = False
    """Whether `frame` is the table as Surelens typed it, and not as it was written."""

    def following(self, table: Table, files: tuple[str, ...]) -> "Originals":
        """Update the columns after the analysis's test file has changed, or its file was read in another way."""
        if not self.files or files == self.files:
            return self
        if files[0] != self.files[0]:
            return replace(self, frame=table.frame if self.is_typed else as_written(table), files=files)
        frame = self.frame.iloc[:, : len(table.columns)]  # without predictions that came with a test file
        return replace(self, frame=with_test_rows(frame, table), files=files)

    def attached(self, cases: Cases, table: Table, ignore: Collection[str]) -> Cases:
        """Give the cases these columns as their raw ones."""
        withheld = (table.target, table.rule.split_by, *ignore, *table.roles.columns)
        given = [
            position
            for position, column in enumerate(table.columns)
            if column.feature or column.name in self.needed or (self.with_set_aside and column.name not in withheld)
        ]
        features = [place for place, position in enumerate(given) if table.columns[position].feature]
        cases = cases.with_raw(self.frame.iloc[:, given], features)
        return replace(cases, library=self.library, schema=replace(cases.schema, named=self.named))


def with_inputs(
    models: list[ModelSpec], table: Table, frames: UserFrames | None = None
) -> tuple[list[ModelSpec], Originals | None]:
    """Settle which columns each of the user's models gets. Returns the models, and those columns if needed."""
    described = [resolve_model(one, table.task, seed=0) for one in models]
    originals = _source(described, table, frames)
    found = []
    needed: set[str] = set()
    for given, model in zip(models, described, strict=True):
        if model.was_fitted:
            given = _with_settled_columns(given, table, is_named=originals.named)
            needed.update(given.columns or _named_columns(given, table))
        elif model.encodes_itself:
            given = replace(given, with_set_aside=_asks_for_set_aside(model, table, originals.frame))
            needed.update(_named_only_to_drop(given, table))
        found.append(given)
    if originals.named and not any(model.was_fitted or model.encodes_itself for model in described):
        return found, None
    with_set_aside = any(given.with_set_aside for given in found)
    if originals.is_typed and not with_set_aside and not needed:
        return found, None
    return found, replace(originals, with_set_aside=with_set_aside, needed=frozenset(needed - {table.target}))


def _source(models: list[Model], table: Table, frames: UserFrames | None) -> Originals:
    """Choose the raw columns: the caller's DataFrame, the cells as written, or the typed table."""
    if frames is not None:
        return Originals(frames.for_table(table), False, library=frames.library, named=frames.named)
    if any(model.was_fitted or selects_plain_words(model.estimator) for model in models):
        return Originals(as_written(table), False)
    return Originals(table.frame, False, is_typed=True)


def _named_columns(given: ModelSpec, table: Table) -> list[str]:
    """The table's columns that a fitted model needs by name."""
    found = columns_by_name(adapter_for(given.model), list(table.frame.columns)) or {}
    picks = named_picks(given.model)
    return [column for name, column in found.items() if column is not None and (picks is None or name in picks)]


def _with_settled_columns(given: ModelSpec, table: Table, *, is_named: bool) -> ModelSpec:
    """Fix the columns of a model that goes by position, so that it keeps them when the features change."""
    adapter = adapter_for(given.model)
    names = list(table.frame.columns)
    if is_named and columns_by_name(adapter, names) is not None:
        return replace(given, columns=None)
    if given.columns is not None and set(given.columns) <= set(names):
        return given
    withheld = (table.target, table.rule.split_by, *table.roles.columns)
    set_aside = _set_aside(table).difference(withheld)
    with_set_aside = [column.name for column in table.columns if column.feature or column.name in set_aside]
    return replace(given, columns=columns_by_position(adapter, table.features, with_set_aside))


def _set_aside(table: Table) -> set[str]:
    """The ids, dates and free text, and the columns that give the split its groups and times."""
    kinds = table.kinds
    return {name for name in kinds if kinds[name] not in MODELLED_KINDS} | set(table.rule.columns)


def _asks_for_set_aside(model: Model, table: Table, frame: pd.DataFrame) -> bool:
    """Tell whether a pipeline asks for a set-aside column. Unasked, it would take an id for a feature."""
    others = [place for place, name in enumerate(table.frame.columns) if name != table.target]
    return asks_for(model.estimator, _set_aside(table), frame.iloc[:1, others])


def _named_only_to_drop(given: ModelSpec, table: Table) -> set[str]:
    """The columns that a pipeline does not use, but names and so fails without."""
    names = list(table.frame.columns)
    return set(named_picks(given.model) or ()).intersection(names).difference(used_columns(given, names) or ())
