"""Change how a table is understood, one choice at a time."""

from dataclasses import replace

from ...errors import InputError, check_choice
from ...models.column import ColumnOfAnswers
from ...models.describe import model_for
from ...models.given import ModelSpec
from ...storage.state import COLUMN, AnalysisState
from ...tables.kinds import Kind, Task
from ...tables.missing_codes import typed_codes
from ...tables.table import MODELLED_KINDS
from ...tables.times import unit_of
from ..edits import operation
from ..shared.kept import Tick
from ..workspace import Workspace


def _ticked(analysis: AnalysisState, listed: list[str], column: str, *, on: bool) -> list[str]:
    """Add a column to a list of columns, or remove it."""
    check_choice("column", column, analysis.cells.columns)
    return list(Tick(column, on).applied(tuple(listed)))


def whole_number(text: str) -> int:
    """Parse a typed whole number that is not negative."""
    if not text.strip().isdecimal():
        raise InputError(f"That takes a whole number, not {text!r}.")
    return int(text)


@operation(any_revision=True)
def set_target(workspace: Workspace, analysis: AnalysisState, value: str) -> None:
    """Choose the target. Choosing the guessed one confirms it."""
    if value != analysis.table.target:
        workspace.store.change(analysis.id, target=value, task=None)
    elif analysis.table.target_is_guessed:
        workspace.store.change(analysis.id, target=value)


@operation(any_revision=True)
def set_task(workspace: Workspace, analysis: AnalysisState, value: Task) -> None:
    """Choose between classification and regression."""
    workspace.store.change(analysis.id, task=value)


@operation(any_revision=True)
def set_kind(workspace: Workspace, analysis: AnalysisState, column: str, value: Kind) -> None:
    """Set a column's kind."""
    workspace.store.change(analysis.id, kinds=analysis.choices.kinds | {column: value})


@operation(any_revision=True)
def set_feature(workspace: Workspace, analysis: AnalysisState, column: str, value: bool) -> None:
    """Use a column as a feature, or stop using it. A date or a duration that is used becomes a number."""
    record = workspace.store.model_records(analysis.id).get(analysis.model_key)
    if value and record is not None and record.inputs is not None and column not in record.inputs:
        raise InputError(
            f"{record.title} does not use {column!r}, so it cannot be a feature. Choose another model first."
        )
    ignore = _ticked(analysis, analysis.choices.ignore, column, on=not value)
    kinds = analysis.choices.kinds
    if value and analysis.table.kinds[column] not in MODELLED_KINDS and unit_of(analysis.cells[column]):
        kinds = kinds | {column: "numeric"}
    workspace.store.change(analysis.id, ignore=ignore, kinds=kinds)


@operation(any_revision=True)
def set_merged(workspace: Workspace, analysis: AnalysisState, column: str, value: bool) -> None:
    """Choose whether a column's values that are spelled almost alike count as one."""
    workspace.store.change(analysis.id, merge=_ticked(analysis, analysis.choices.merge, column, on=value))


@operation(any_revision=True)
def set_missing(workspace: Workspace, analysis: AnalysisState, value: str) -> None:
    """Set the codes that mean missing in every column."""
    workspace.store.change(analysis.id, missing=typed_codes(value))


@operation(any_revision=True)
def set_missing_in(workspace: Workspace, analysis: AnalysisState, column: str, value: str) -> None:
    """Set the codes that mean missing in one column."""
    codes = analysis.choices.missing_in | {column: typed_codes(value)}
    workspace.store.change(analysis.id, missing_in={name: own for name, own in codes.items() if own})


@operation(any_revision=True)
def set_order(workspace: Workspace, analysis: AnalysisState, column: str, value: str | list[str]) -> None:
    """Set the order of a column's categories. An empty value means that it has none."""
    if isinstance(value, str):
        value = [level.strip() for level in value.split(";" if ";" in value else ",") if level.strip()]
    workspace.store.change(analysis.id, order=analysis.choices.order | {column: value})


@operation(any_revision=True)
def add_missing(workspace: Workspace, analysis: AnalysisState, codes: dict[str, list[str]]) -> None:
    """Add missing codes to several columns in one step, so that one undo takes them back."""
    before = analysis.choices.missing_in
    added = {name: list(dict.fromkeys([*before.get(name, ()), *own])) for name, own in codes.items()}
    workspace.store.change(analysis.id, missing_in=before | added)


@operation(any_revision=True)
def drop_missing(workspace: Workspace, analysis: AnalysisState, columns: list[str]) -> None:
    """Read the missing codes of some columns as values again."""
    kept = {name: codes for name, codes in analysis.choices.missing_in.items() if name not in columns}
    workspace.store.change(analysis.id, missing_in=kept)


@operation(any_revision=True)
def set_seed(workspace: Workspace, analysis: AnalysisState, value: str | int) -> None:
    """Set the seed of the split."""
    seed = whole_number(value.strip() or "0") if isinstance(value, str) else value
    workspace.store.change(analysis.id, seed=seed)


@operation(any_revision=True)
def set_predictions(workspace: Workspace, analysis: AnalysisState, value: Tick) -> None:
    """Add or remove a column of predictions. One that is added becomes the model."""
    check_choice("column", value.item, analysis.cells.columns)
    roles = replace(analysis.table.roles, predictions=value.applied(analysis.table.roles.predictions))
    if value.on:
        model_for(ModelSpec(ColumnOfAnswers.of(analysis.table, value.item), value.item), analysis.cases, seed=0)
    key = COLUMN + value.item
    compared = analysis.choices.compared
    workspace.store.change(analysis.id, roles=roles, compared=compared and [*compared, key])
    if value.on:
        workspace.store.change(analysis.id, model=key)


@operation(any_revision=True)
def set_weight(workspace: Workspace, analysis: AnalysisState, value: str) -> None:
    """Choose the column of sample weights. An empty value means no weights."""
    workspace.store.change(analysis.id, roles=replace(analysis.table.roles, sample_weight=value or None))
