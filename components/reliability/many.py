"""Many cases ranked by risk: those of a file, or the table's unseen rows."""

from typing import Any

import dash_ag_grid as dag
import dash_bootstrap_components as dbc
import numpy as np
import pandas as pd
from dash import Dash, Input, Output, State, ctx, dcc, html, no_update
from dash.exceptions import PreventUpdate

from ...core.arrays import Rows
from ...core.data.schema import label
from ...core.words import counted, number
from ...core.workspace.analysis import Analysis
from ...core.workspace.queries import Queries, query_job, scored_queries, selected_queries
from ...core.workspace.reliability import VERDICTS, Reliability
from ...core.workspace.selection import Steps, rows_selection
from ...core.workspace.side_tables import drop_side_table
from ...core.workspace.workspace import Workspace
from ..widgets import parts, pickers, views
from ..widgets.jobs import News, job_panel, register_job_panel
from ..widgets.parts import Reference, card, config
from ..wording.reliability import SCORE_TITLES
from .case import axis_values

_LISTED, _DRAWN, _COLUMNS = 300, 100, 25


def many_card(analysis: Analysis) -> html.Section:
    options = {**views.GRID_OPTIONS, "suppressNoRowsOverlay": True, "animateRows": False}
    grid = dag.AgGrid(
        id="ru-many",
        columnDefs=[],
        rowData=[],
        getRowId="'' + params.data.row",
        dashGridOptions=options,
        style={"height": 280},
    )
    side = [
        pickers.side_upload(analysis, "query", "many-action", "Score a file of new cases"),
        html.Div(
            dbc.Checkbox(id="many-drawn", label="Draw them in the chart", value=False), id="many-drawing", hidden=True
        ),
        html.Div(id="many-tools", className="tools"),
    ]
    return card(
        dcc.Store(id="many-action"),
        job_panel("many"),
        html.P(id="many-words", className="lead-in"),
        parts.columns(grid, html.Div(side, className="stack"), widths="minmax(0, 1fr) 240px"),
        html.P(id="many-listing", className="hint"),
        title="Many cases, riskiest first",
        tools=[pickers.download_link("Export scores", analysis, "scores.csv", "scores")],
        name="many",
    )


def register_many(app: Dash, workspace: Workspace) -> None:
    register_job_panel(app, workspace, "many")

    @app.callback(
        Output("many-jobs", "data"),
        Output("remote", "data-config", allow_duplicate=True),
        Input("ru-ready", "data"),
        Input("many-action", "data"),
        State("analysis", "data"),
        prevent_initial_call=True,
    )
    def act(ready: Any, action: Any, reference: Reference) -> tuple[Any, ...]:
        reliability, what = (
            Reliability(workspace, workspace.current(**reference)),
            action["what"] if ctx.triggered_id == "many-action" else [],
        )
        changes: Any = no_update
        if what == ["drop"]:
            drop_side_table(workspace.store, reliability.analysis, "query")
        elif what == ["select"] and (queries := scored_queries(workspace, reliability)):
            warned = queries.rows[queries.report["verdict"] != VERDICTS[0]]
            changes = config(
                select=rows_selection(reliability.analysis, warned, "the unseen cases with a warning"), occasion=action
            )
        job = query_job(workspace, reliability) if ready else None
        return [job.id] if job else [], changes

    @app.callback(
        *(Output(f"many-{name}", "children") for name in ("words", "listing", "tools")),
        Output("many-drawing", "hidden"),
        Output("ru-many", "columnDefs"),
        Output("ru-many", "rowData"),
        Output("remote", "data-config", allow_duplicate=True),
        Input("ru-ready", "data"),
        Input("many-news", "data"),
        Input("ru-selection", "data"),
        Input("many-drawn", "value"),
        State("analysis", "data"),
        prevent_initial_call=True,
    )
    def show(ready: Any, news: News, steps: Steps, drawn: bool, reference: Reference) -> tuple[Any, ...]:
        if not ready:
            raise PreventUpdate
        analysis = workspace.current(**reference)
        drop = parts.action("Forget the file", "many-action", "drop")
        if (queries := scored_queries(workspace, Reliability(workspace, analysis))) is None:
            return "", "", drop if news else None, True, [], [], no_update
        ranked, chosen = queries.by_risk, selected_queries(workspace, analysis, queries, steps)
        ranked = ranked if chosen is None else ranked[chosen[ranked]]
        counts = [int((queries.report["verdict"] == verdict).sum()) for verdict in VERDICTS]
        whose = (
            f"{counted(len(queries.rows), 'case')} in {queries.name}"
            if queries.name
            else f"the {len(queries.rows):,} unseen cases"
        )
        words = f"Of {whose}, {counts[2]:,} should not be relied on and {counts[1]:,} need caution."
        listing = [
            f"Listed: the {len(ranked):,} within the selection."
            if chosen is not None
            else "Brush the axes above to narrow the list.",
            f"Only the riskiest {_LISTED} are shown; the export has all." * (len(ranked) > _LISTED),
            f"The chart has the riskiest {_DRAWN}." * bool(drawn and queries.name and len(ranked) > _DRAWN),
            "Click one, or press Enter on it, to see its verdict above.",
        ]
        lines = (
            [axis_values(analysis, queries.values[place]) for place in ranked[:_DRAWN]]
            if drawn and queries.name
            else []
        )
        tool = drop if queries.name else parts.action("Select those with a warning", "many-action", "select")
        return (
            words,
            " ".join(filter(None, listing)),
            tool,
            not queries.name,
            *_grid(queries, ranked[:_LISTED]),
            config(lines=lines),
        )


def _grid(queries: Queries, places: Rows) -> tuple[list[Any], list[Any]]:
    report, cells = queries.report.iloc[places], queries.cells.iloc[places, :_COLUMNS]
    certainty = str(report.columns[-1])
    said = report["prediction"].map(label if certainty == "confidence" else number)
    columns = {
        "row": ("Row", queries.rows[places]),
        "verdict": ("Verdict", report["verdict"]),
        **{name: (title, report[name].round(2)) for name, title in SCORE_TITLES.items()},
        "prediction": ("Model says", said),
        "sure": (certainty.title(), report[certainty].map(lambda value: float(f"{value:.3g}"))),
        **{
            f"c{i}": (str(name), column.astype(object).map(lambda cell: "" if pd.isna(cell) else label(cell)))
            for i, (name, column) in enumerate(cells.items())
        },
    }
    definitions = [
        {"field": key, "headerName": title, "width": min(200, 62 + 6 * len(title))}
        for key, (title, _) in columns.items()
    ]
    definitions[1] |= {
        "width": 112,
        "cellClassRules": {"caution-text": "params.value == 'caution'", "danger-text": "params.value == 'do not rely'"},
    }
    return definitions, pd.DataFrame({key: np.asarray(values) for key, (_, values) in columns.items()}).to_dict(
        "records"
    )
