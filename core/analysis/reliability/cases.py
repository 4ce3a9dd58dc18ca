"""Choose the case that the Case page and the RU maps show, and edit its values."""

from typing import Any

import msgspec
import numpy as np
import pandas as pd

from ...arrays import Floats
from ...errors import InputError, check_choice, check_range
from ...explanation.domain import Domain
from ...reading.cells import looks_like_number, typed_number
from ...reading.values import label
from ...risk.predictions import further_columns
from ...storage.state import AnalysisState
from ...tables.display import typed_date
from ...tables.encoder import medians
from ...tables.new_rows import NewRows
from ...tables.schema import UNSEEN
from ..edits import operation
from ..shared.case import Case, keep_case, kept_case
from ..shared.side_tables import row_reader
from ..workspace import Workspace
from .queries import NewData
from .scores import Reliability


def current_case(reliability: Reliability) -> Case | None:
    """Give the case that the user chose or else, by default, an ambiguous row that is not unusual.

    The default is a row that the model is evaluated on. It is None until the neighbours have been found.
    """
    if case := kept_case(reliability.workspace, reliability.analysis):
        return case
    if not reliability.search_job.done:
        return None
    scores = reliability.scores
    unseen = reliability.unseen
    return Case(int(unseen[(scores["p_uncertain"] - scores["p_outlier"]).to_numpy()[unseen].argmax()]))


def case_cells(analysis: AnalysisState, case: Case) -> dict[str, str]:
    """Give each of the case's feature values as text."""
    names = analysis.cases.schema.names
    start = dict.fromkeys(names, "") if case.start is None else _as_text(analysis, analysis.cases.values[case.start])
    return {name: case.cells.get(name, start[name]) for name in names}


def case_rows(analysis: AnalysisState, case: Case) -> NewRows:
    """Turn the case into one new row. Its further columns are those of the row that it came from."""
    schema = analysis.cases.schema
    own = case_cells(analysis, case)
    values = np.full(len(schema.names), np.nan) if case.start is None else analysis.cases.values[case.start].copy()
    unreadable = np.zeros(len(values), dtype=bool)
    for feature, (name, levels) in enumerate(zip(schema.names, schema.levels, strict=True)):
        if (cell := case.cells.get(name)) is None:
            continue
        if cell == "":
            values[feature] = np.nan
        elif levels is not None:
            [values[feature]] = row_reader(analysis).codes(pd.Series([cell], name=name), levels)
        else:
            try:
                values[feature] = _stored_number(analysis, name, cell)
            except InputError:  # from a file, or typed before its column came to hold numbers
                values[feature] = np.nan
                unreadable[feature] = True
    further = {} if case.start is None else analysis.cells.iloc[case.start].to_dict()
    cells = further | case.cells | own
    if case.changed:
        cells = {name: cell for name, cell in cells.items() if name not in analysis.table.roles.of_models}
    return NewRows(pd.DataFrame([cells]), values[None], unreadable[None])


def case_values(analysis: AnalysisState, case: Case) -> Floats:
    """Give the case's features in the form of `Cases.values`."""
    return np.asarray(case_rows(analysis, case).values[0])


def _number(analysis: AnalysisState, name: str, cell: str) -> float:
    try:
        return typed_date(cell) if name in analysis.display.dates else typed_number(cell)
    except InputError as error:
        raise InputError(f"{analysis.display.column(name)}: {error}") from None


def _stored_number(analysis: AnalysisState, name: str, cell: str) -> float:
    """Read a stored cell as a number. A case that was stored with format 3 has its dates as numbers of days."""
    return typed_number(cell) if looks_like_number(cell) else _number(analysis, name, cell)


def _as_text(analysis: AnalysisState, values: Floats) -> dict[str, str]:
    schema = analysis.cases.schema
    return {
        name: "" if np.isnan(value) else _cell(analysis, name, levels, value)
        for name, levels, value in zip(schema.names, schema.levels, values, strict=True)
    }


def _cell(analysis: AnalysisState, name: str, levels: tuple[Any, ...] | None, value: float) -> str:
    return analysis.display.exact(name, value) if levels is None else label(levels[int(value)])


def _change(workspace: Workspace, analysis: AnalysisState, shown: int | None, cells: dict[str, str]) -> None:
    """Store changed cells of the case. `shown` is the row that the page shows while the user has chosen none."""
    case = kept_case(workspace, analysis) or Case(shown)
    keep_case(workspace, analysis, msgspec.structs.replace(case, cells=case.cells | cells, changed=True))


@operation(redraws="case", any_revision=True)
def set_case_value(workspace: Workspace, analysis: AnalysisState, feature: str, shown: int | None, value: str) -> None:
    """Set one feature of the case to a typed value. Empty text is a missing value."""
    schema = analysis.cases.schema
    check_choice("feature", feature, schema.names)
    if value.strip() and schema.is_numeric[schema.names.index(feature)]:
        number = _number(analysis, feature, value)
        if feature in analysis.display.dates:
            value = analysis.display.exact(feature, number)
    _change(workspace, analysis, shown, {feature: value.strip()})


@operation(redraws="case")
def move_case(workspace: Workspace, analysis: AnalysisState, shown: int | None, spot: list[tuple[int, float]]) -> None:
    """Move the case to a spot on a map, which is given as each feature's position and value."""
    schema = analysis.cases.schema
    cells = {}
    for feature, value in spot:
        levels = schema.levels[feature]
        column = analysis.cases.values[:, feature]
        decimals = 2 - int(np.floor(np.log10(np.ptp(np.nan_to_num(column, nan=value)) or 1)))
        # The map's margin reaches below zero, where an age or a price cannot be.
        place = max(value, 0) if np.nanmin(column) >= 0 else value
        name = schema.names[feature]
        if name in analysis.display.dates:
            cells[name] = analysis.display.rounded(name, value)
        else:
            cells[name] = label(levels[round(place)] if levels else round(place, decimals))
    _change(workspace, analysis, shown, cells)


@operation(redraws="case")
def try_change(
    workspace: Workspace, analysis: AnalysisState, shown: int | None, values: dict[str, float | None]
) -> None:
    """Give the case some new values, which are in the form of `Cases.values`. None is a missing value."""
    schema = analysis.cases.schema
    cells = {}
    for name, value in values.items():
        check_choice("feature", name, schema.names)
        levels = schema.levels[schema.names.index(name)]
        if value is not None and levels is not None:
            check_range(f"The category of {name!r}", value, 0, len(levels) - 1)
        cells[name] = "" if value is None else _cell(analysis, name, levels, value)
    _change(workspace, analysis, shown, cells)


@operation(redraws="case")
def choose_typical(workspace: Workspace, analysis: AnalysisState) -> None:
    """Make the case a typical one, with the training rows' medians and commonest categories.

    A total or a ratio follows from those, since the median of a product is not the product of the medians.
    """
    rows = Reliability(workspace, analysis).training.rows
    training = analysis.cases.values[rows]
    values = medians(training)
    for feature in np.flatnonzero(~analysis.cases.schema.is_numeric):
        codes, counts = np.unique(training[:, feature], return_counts=True)
        values[feature] = codes[counts.argmax()]
    domain = Domain(analysis.cases, rows)
    for formula in domain.formulas:
        [values[formula.feature]] = domain.rounded(formula.feature, formula.solved(values[None]))
    keep_case(workspace, analysis, Case(cells=_as_text(analysis, values), origin="A typical case"))


@operation(redraws="case")
def choose_listed(workspace: Workspace, analysis: AnalysisState, row: int) -> None:
    """Make a listed row the case: one of the uploaded file or, without a file, one of the table."""
    if (new := NewData.of(Reliability(workspace, analysis))) is None:
        return keep_case(workspace, analysis, Case(row))
    check_range("The row", row, 0, new.table.rows - 1, whole=True)
    schema = analysis.cases.schema
    read = new.rows.take(np.array([row]))
    odd = read.unreadable[0] | (~schema.is_numeric & (read.values[0] == UNSEEN))
    as_written = [
        *np.array(schema.names)[odd].tolist(),
        *further_columns(analysis.model(analysis.model_key), analysis.cases),
    ]
    written = read.cells.astype(object).fillna("").iloc[0]
    cells = _as_text(analysis, np.where(odd, np.nan, read.values[0]))
    cells |= {name: label(written[name]) for name in as_written if name in written}
    return keep_case(workspace, analysis, Case(cells=cells, origin=f"Row {row} of {new.table.title}"))
