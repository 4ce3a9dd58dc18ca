"""Choose the case to judge, or make one up."""

import msgspec
import numpy as np

from ....arrays import Floats
from ....data.cells import typed_number
from ....data.encoder import medians
from ....data.schema import UNSEEN, label
from ....errors import InputError, check_choice
from ...analysis import Analysis
from ...edits import operation
from ...workspace import Workspace
from ..shared.case import Case, keep_case, kept_case
from .queries import scored_queries
from .scores import Reliability


def current_case(reliability: Reliability) -> Case | None:
    """Until the user chooses one it is the riskiest unseen row, and None while that is being searched for."""
    if case := kept_case(reliability.workspace, reliability.analysis):
        return case
    if not reliability.search_job.done:
        return None
    unseen = reliability.training.unseen
    return Case(int(unseen[np.argmax(reliability.scores[["weak_ru", "strong_ru"]].sum(axis=1).to_numpy()[unseen])]))


def case_cells(analysis: Analysis, case: Case) -> dict[str, str]:
    """Each feature's value as text."""
    names = analysis.cases.schema.names
    start = dict.fromkeys(names, "") if case.start is None else _as_text(analysis, analysis.cases.values[case.start])
    return {name: case.cells.get(name, start[name]) for name in names}


def case_values(analysis: Analysis, case: Case) -> Floats:
    """Raises `InputError` if a column that it has a word in has since come to hold numbers."""
    schema = analysis.cases.schema
    values = np.full(len(schema.names), np.nan) if case.start is None else analysis.cases.values[case.start].copy()
    for feature, (name, levels) in enumerate(zip(schema.names, schema.levels, strict=True)):
        if (cell := case.cells.get(name)) is None:
            continue
        if cell == "":
            values[feature] = np.nan
        elif levels is None:
            values[feature] = _number(name, cell)
        else:
            values[feature] = next((code for code, level in enumerate(levels) if label(level) == cell), UNSEEN)
    return values


def _number(name: str, cell: str) -> float:
    try:
        return typed_number(cell)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _as_text(analysis: Analysis, values: Floats) -> dict[str, str]:
    schema = analysis.cases.schema
    return {
        name: "" if np.isnan(value) else label(value if levels is None else levels[int(value)])
        for name, levels, value in zip(schema.names, schema.levels, values, strict=True)
    }


def _change(workspace: Workspace, analysis: Analysis, shown: int | None, cells: dict[str, str]) -> None:
    """`shown` is the row that the page has while nobody has chosen one."""
    case = kept_case(workspace, analysis) or Case(shown)
    keep_case(workspace, analysis, msgspec.structs.replace(case, cells=case.cells | cells, changed=True))


@operation(redraws="case", any_revision=True)
def set_case_value(workspace: Workspace, analysis: Analysis, feature: str, shown: int | None, value: str) -> None:
    schema = analysis.cases.schema
    check_choice("feature", feature, schema.names)
    if value.strip() and schema.is_numeric[schema.names.index(feature)]:
        _number(feature, value)
    _change(workspace, analysis, shown, {feature: value.strip()})


@operation(redraws="case")
def move_case(workspace: Workspace, analysis: Analysis, shown: int | None, spot: list[tuple[int, float]]) -> None:
    """To a spot on a map: the position of each of its features, with a value."""
    schema, cells = analysis.cases.schema, {}
    for feature, value in spot:
        levels, column = schema.levels[feature], analysis.cases.values[:, feature]
        decimals = 2 - int(np.floor(np.log10(np.ptp(np.nan_to_num(column, nan=value)) or 1)))
        # The map's margin reaches below zero, where an age or a price cannot be.
        place = max(value, 0) if np.nanmin(column) >= 0 else value
        cells[schema.names[feature]] = label(levels[round(place)] if levels else round(place, decimals))
    _change(workspace, analysis, shown, cells)


@operation(redraws="case")
def choose_typical(workspace: Workspace, analysis: Analysis) -> None:
    training = analysis.cases.values[Reliability(workspace, analysis).training.rows]
    values = medians(training)
    for feature in np.flatnonzero(~analysis.cases.schema.is_numeric):
        codes, counts = np.unique(training[:, feature], return_counts=True)
        values[feature] = codes[counts.argmax()]
    keep_case(workspace, analysis, Case(cells=_as_text(analysis, values), origin="A typical case"))


@operation(redraws="case")
def choose_listed(workspace: Workspace, analysis: Analysis, row: int) -> None:
    """One of the many cases: a row of the uploaded file or, without one, of the table."""
    if (queries := scored_queries(Reliability(workspace, analysis))).name is None:
        return keep_case(workspace, analysis, Case(row))
    schema, values = analysis.cases.schema, queries.values[row]
    unknown = ~schema.is_numeric & (values == UNSEEN)
    cells = _as_text(analysis, np.where(unknown, np.nan, values))
    cells |= {name: str(queries.cells[name].iloc[row]) for name in np.array(schema.names)[unknown].tolist()}
    return keep_case(workspace, analysis, Case(cells=cells, origin=f"Row {row} of {queries.name}"))
