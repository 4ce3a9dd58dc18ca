"""Choose one case, or type it, and judge it."""

from typing import Any

import dash_bootstrap_components as dbc
import numpy as np
from dash import Dash, Input, Output, State, ctx, html, no_update
from dash.exceptions import PreventUpdate

from ...core.arrays import Floats
from ...core.data.cells import typed_number
from ...core.data.encoder import medians
from ...core.data.schema import UNSEEN, Schema, label
from ...core.errors import InputError, check_range
from ...core.reliability.evidence import gather_evidence
from ...core.workspace.analysis import Analysis
from ...core.workspace.axes import column_key, telling_axes
from ...core.workspace.queries import scored_queries
from ...core.workspace.reliability import Reliability
from ...core.workspace.selection import Steps
from ...core.workspace.workspace import Workspace
from ..widgets import parts
from ..widgets.parts import config, hint
from .verdict import brief, neighbour_table, verdict

_FIELDS = 60
_MAPS = [f"ru-map-{place}" for place in range(3)]

Case = dict[str, Any]
"""Its `cells` as text, one a feature; its `title`; and the `row` of the table that it is, if it is one."""


def case_values(schema: Schema, case: Case) -> Floats:
    values = np.full(len(schema.names), np.nan)
    for feature, (name, levels, cell) in enumerate(zip(schema.names, schema.levels, case["cells"], strict=True)):
        if cell and levels is not None:
            values[feature] = next((code for code, level in enumerate(levels) if label(level) == cell), UNSEEN)
        elif cell:
            try:
                values[feature] = typed_number(cell)
            except InputError as error:
                raise InputError(f"{name}: {error}") from None
    return values


def _case(schema: Schema, values: Floats, title: str, row: int | None = None) -> Case:
    cells = [
        "" if np.isnan(v) else label(v if known is None else known[int(v)])
        for v, known in zip(values, schema.levels, strict=True)
    ]
    return {"cells": cells, "title": title, "row": row}


def _row_case(analysis: Analysis, row: int) -> Case:
    return _case(analysis.cases.schema, analysis.cases.values[row], f"Row {row}", row)


def _changed(case: Case, cells: dict[int, str]) -> Case:
    title = case["title"].removesuffix(", changed") + ", changed"
    return {
        "cells": [cells.get(feature, cell) for feature, cell in enumerate(case["cells"])],
        "title": title,
        "row": None,
    }


def _typical(reliability: Reliability) -> Case:
    schema, training = reliability.analysis.cases.schema, reliability.analysis.cases.values[reliability.training.rows]
    values = medians(training)
    for feature in np.flatnonzero(~schema.is_numeric):
        codes, counts = np.unique(training[:, feature], return_counts=True)
        values[feature] = codes[counts.argmax()]
    return _case(schema, values, "A typical case")


def _clicked(analysis: Analysis, case: Case, point: dict[str, Any], features: list[int]) -> Case:
    if "customdata" in point:
        return _row_case(analysis, point["customdata"])
    cells = {}
    for feature, spot in zip(features, (point["x"], point["y"]), strict=True):
        levels, column = analysis.cases.schema.levels[feature], analysis.cases.values[:, feature]
        decimals = 2 - int(np.floor(np.log10(np.ptp(np.nan_to_num(column, nan=spot)) or 1)))
        # The map's margin reaches below zero, where an age or a price cannot be.
        place = max(spot, 0) if np.nanmin(column) >= 0 else spot
        cells[feature] = label(levels[round(place)] if levels else round(place, decimals))
    return _changed(case, cells)


def _queried(workspace: Workspace, reliability: Reliability, row: int) -> Case:
    if (queries := scored_queries(workspace, reliability)) is None or queries.name is None:
        return _row_case(reliability.analysis, row)
    schema, values = reliability.analysis.cases.schema, queries.values[row]
    unseen = np.flatnonzero(~schema.is_numeric & (values == UNSEEN)).tolist()
    case = _case(schema, np.where(np.isin(np.arange(len(values)), unseen), np.nan, values), "")
    typed = {feature: str(queries.cells[schema.names[feature]].iloc[row]) for feature in unseen}
    return _changed(case, typed) | {"title": f"Row {row} of {queries.name}"}


def axis_values(analysis: Analysis, values: Floats) -> dict[str, float | None]:
    """A case that is no row of the table, for the parallel coordinates."""
    pairs = zip(analysis.table.features, values.tolist(), strict=True)
    return {column_key(analysis, name): None if np.isnan(value) else value for name, value in pairs}


def _form(analysis: Analysis, case: Case, fresh: Any) -> html.Div:
    schema, fields = analysis.cases.schema, []
    for axis in telling_axes(analysis, _FIELDS):
        feature = schema.names.index(axis.name)
        options = [html.Option(value=label(level)) for level in schema.levels[feature] or ()]
        box = dbc.Input(
            value=case["cells"][feature],
            size="sm",
            placeholder="missing",
            list=f"ru-levels-{feature}",
            autocomplete="off",
        )
        labelled = html.Label(
            [
                html.Span(axis.name, className="name", title=axis.name),
                box,
                html.Datalist(options, id=f"ru-levels-{feature}"),
            ],
            className="field",
        )
        fields.append(parts.sends_change(labelled, "ru-action", "set", feature))
    rest = len(schema.names) - len(fields)
    more = hint(f"The other {rest:,} features keep this case's values.") if rest else None
    # A new key, or else the fields would keep what was typed into them.
    return html.Div([*fields, more], key=str(fresh))


def register_case(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("ru-case", "data"),
        Output("ru-row", "value"),
        *(Output(f"ru-{part}", "children") for part in ("form", "verdict", "brief", "neighbours")),
        Output("parcoords", "data-config", allow_duplicate=True),
        Input("ru-ready", "data"),
        Input("ru-action", "data"),
        Input("ru-row", "value"),
        Input("ru-selection", "data"),
        Input("ru-many", "cellClicked"),
        *(Input(name, "clickData") for name in _MAPS),
        *(State(f"ru-{name}", "value") for name in ("x", "y", "mode")),
        State("ru-case", "data"),
        State("analysis", "data"),
        prevent_initial_call=True,
    )
    def choose(ready: Any, action: Any, typed: int | None, steps: Steps, listed: Any, *rest: Any) -> tuple[Any, ...]:
        *clicks, x, y, mode, before, reference = rest
        if not ready:
            raise PreventUpdate
        reliability, cause, case = Reliability(workspace, workspace.current(**reference)), ctx.triggered_id, before
        analysis, editing = reliability.analysis, cause == "ru-action" and action["what"][0] == "set"
        if not before or cause == "ru-selection":
            unseen, selected = reliability.training.unseen, np.flatnonzero(workspace.selected(analysis, steps))
            if before and len(selected) != 1:
                raise PreventUpdate
            riskiest = unseen[np.argmax(reliability.scores[["weak_ru", "strong_ru"]].sum(axis=1).to_numpy()[unseen])]
            case = _row_case(analysis, int(selected[0] if len(selected) == 1 else riskiest))
        elif editing:
            case = _changed(before, {action["what"][1]: action["what"][2].strip()})
        elif cause == "ru-action":
            case = _typical(reliability)
        elif cause == "ru-row":
            if typed is None:
                raise PreventUpdate
            check_range("The row", typed, 0, len(analysis.cells) - 1, whole=True)
            case = _row_case(analysis, typed)
        elif cause == "ru-many":
            case = _queried(workspace, reliability, int(listed["rowId"]))
        elif cause in _MAPS:
            point = clicks[_MAPS.index(cause)]["points"][0]
            if mode == "projection" and "customdata" not in point:
                raise PreventUpdate
            case = _clicked(analysis, before, point, [int(x), int(y)])

        try:
            values = case_values(analysis.cases.schema, case)
        except InputError as error:
            # The last verdict must not stand beside a value that it is not about.
            refusal = parts.notes([str(error)])
            return no_update, None, no_update, refusal, refusal, None, no_update
        evidence = gather_evidence(reliability.vicinities, values, case["row"])
        highlight = {
            "values": axis_values(analysis, values),
            "row": case["row"],
            "neighbours": evidence.neighbors.tolist(),
        }
        judged = verdict(reliability, evidence, case, values)
        return (
            case,
            case["row"],
            no_update if editing or case == before else _form(analysis, case, [case, action]),
            judged,
            brief(judged),
            neighbour_table(analysis, evidence, case),
            config(highlight=highlight),
        )
