"""Many cases ranked by risk: those of a file, or the table's unseen rows."""

from typing import Any

import dash_ag_grid as dag
import dash_bootstrap_components as dbc
import numpy as np
import pandas as pd
from dash import html

from ...core.arrays import Rows
from ...core.data.schema import label
from ...core.words import counted, number
from ...core.workspace.analysis import Analysis
from ...core.workspace.features.reliability.queries import (
    Queries,
    query_job,
    scored_queries,
    select_warned,
    selected_queries,
)
from ...core.workspace.features.reliability.scores import VERDICTS, Reliability
from ...core.workspace.features.shared.axes import line_of
from ...core.workspace.features.shared.steps import Steps
from ...core.workspace.workspace import Workspace
from ..widgets import parts, pickers, views
from ..widgets.cards import Drawn, View, draws
from ..widgets.controls import edit, press
from ..widgets.downloads import Download
from ..widgets.parts import card, config
from .text import SCORE_TITLES

_LISTED, _DRAWN, _COLUMNS = 300, 100, 25


@Download
def scores_table(workspace: Workspace, analysis: Analysis) -> pd.DataFrame:
    return scored_queries(Reliability(workspace, analysis)).with_scores()


def frame(analysis: Analysis) -> html.Section:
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
        pickers.query_upload(analysis, "Score a file of new cases"),
        html.Div(
            dbc.Checkbox(id="many-drawn", label="Draw them in the chart", value=False), id="many-drawing", hidden=True
        ),
        html.Div(id="many-tools", className="tools"),
    ]
    return card(
        views.remote("many-lines"),
        show.status(),
        html.P(id="many-words", className="lead-in"),
        parts.columns(grid, html.Div(side, className="stack"), widths="minmax(0, 1fr) 240px"),
        html.P(id="many-listing", className="hint"),
        title="Many cases, riskiest first",
        tools=[scores_table.button("Export scores", analysis, "scores.csv")],
        name="many",
    )


@draws(
    *("many-words", "many-listing", "many-tools", "many-drawing.hidden", "many-lines.data-config"),
    *("ru-many.columnDefs", "ru-many.rowData"),
    steps="selection.data", in_chart="many-drawn.value",
)  # fmt: skip
def show(view: View, steps: Steps, in_chart: bool) -> Drawn:
    analysis, reliability = view.analysis, Reliability(view.workspace, view.analysis)
    of_file = query_job(reliability)
    tool = pickers.forget_side_table("query") if of_file else press("Select those with a warning", edit(select_warned))
    drawn: Drawn = {"many-tools": tool, "many-drawing.hidden": not of_file}
    if not all(map(view.follows, reliability.needs())) or (of_file and not view.needs(of_file)):
        return drawn
    queries = scored_queries(reliability)
    ranked, chosen = queries.by_risk, selected_queries(view.workspace, analysis, queries, steps)
    listing = ["Brush the axes above to narrow the list."]
    if chosen is not None:
        ranked = ranked[chosen[ranked]]
        listing = [f"Listed: the {len(ranked):,} within the selection."]
    if len(ranked) > _LISTED:
        listing.append(f"Only the riskiest {_LISTED} are shown; the export has all.")
    if in_chart and of_file:
        lines = [line_of(analysis, queries.values[place]) for place in ranked[:_DRAWN]]
        drawn["many-lines.data-config"] = config(lines=lines)
        if len(ranked) > _DRAWN:
            listing.append(f"The chart has the riskiest {_DRAWN}.")
    drawn["ru-many.columnDefs"], drawn["ru-many.rowData"] = _grid(queries, ranked[:_LISTED])
    listing.append("Click one, or press Enter on it, to see its verdict above.")
    return drawn | {"many-words": _words(queries), "many-listing": " ".join(listing)}


def _words(queries: Queries) -> str:
    _, caution, danger = (int((queries.report["verdict"] == verdict).sum()) for verdict in VERDICTS)
    whose = f"the {len(queries.rows):,} unseen cases"
    if queries.name:
        whose = f"{counted(len(queries.rows), 'case')} in {queries.name}"
    return f"Of {whose}, {danger:,} should not be relied on and {caution:,} need caution."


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
