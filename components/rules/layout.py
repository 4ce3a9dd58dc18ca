"""The list of rules, the chosen one with its band, and below them the grower."""

from typing import Any

import dash_ag_grid as dag
import dash_bootstrap_components as dbc
from dash import dcc, html

from ...core.workspace.analysis import Analysis
from ...core.workspace.axes import view_axes
from ...core.workspace.rules import RuleDesk
from ...core.workspace.workspace import Workspace
from ..widgets import parts, pickers, views
from ..widgets.jobs import job_panel
from ..widgets.parts import card, columns, field, hint, inline, number_input
from ..wording import QUESTIONS
from .details import act
from .grower import grower_card

QUESTION = QUESTIONS["rules"]
_AXES_THAT_FIT = 12
_PERCENT = {"function": "params.value == null ? '–' : d3.format('.1~%')(params.value)"}
_SIZE = {"function": "(params.data.few ? 'too few: ' : '') + d3.format(',')(params.value)"}
_EXPORTS = {"Text": "txt", "JSON": "json", "SQL": "sql", "pandas": "py"}


def _grid() -> dag.AgGrid:
    def figure(name: str, title: str, meaning: str, width: int, **more: Any) -> dict[str, Any]:
        return {
            "field": name,
            "headerName": title,
            "headerTooltip": meaning,
            "width": width,
            "type": "rightAligned",
        } | more

    colour = {"function": "({borderLeft: '4px solid ' + params.data.colour})"}
    definitions = [
        figure("number", "#", "The rule's number", 56),
        {
            "field": "text",
            "headerName": "If",
            "flex": 1,
            "minWidth": 340,
            "wrapText": True,
            "autoHeight": True,
            "cellClass": "wrapped",
        },
        {
            "field": "label",
            "headerName": "Then",
            "width": 190,
            "wrapText": True,
            "autoHeight": True,
            "cellClass": "wrapped",
            "cellStyle": colour,
        },
        figure(
            "size",
            "Cases",
            "Training cases in the rule",
            104,
            valueFormatter=_SIZE,
            cellClassRules={"caution-text": "params.data.few"},
        ),
        figure("purity", "Purity", "The share of them that it gets right", 80, valueFormatter=_PERCENT),
        figure("clauses", "Conditions", "How many features it uses", 106),
        figure("precision", "Unseen: right", "Of the unseen cases in it", 118, valueFormatter=_PERCENT),
        figure(
            "coverage",
            "Unseen: of its class",
            "The share of its class's unseen cases that it holds",
            148,
            valueFormatter=_PERCENT,
        ),
    ]
    options = {
        **views.GRID_OPTIONS,
        "rowSelection": {"mode": "multiRow", "enableClickSelection": True},
        "tooltipShowDelay": 400,
        "animateRows": False,
        "suppressNoRowsOverlay": True,
    }
    return dag.AgGrid(
        id="rules-grid", columnDefs=definitions, rowData=[], getRowId="params.data.id", dashGridOptions=options,
        style={"height": 212},
    )  # fmt: skip


def layout(workspace: Workspace, analysis: Analysis) -> list[Any]:
    kept = RuleDesk(workspace, analysis).settings
    impurity = None if kept.max_impurity is None else round(100 * kept.max_impurity, 6)
    bands = inline("Bands to cut the target into", number_input("rules-bands", kept.bands))
    settings = parts.settings(
        field("Wrong cases allowed, %", number_input("rules-impurity", impurity, "auto"), "0 gives pure rules."),
        field(
            "Smallest rule, in cases",
            number_input("rules-size", kept.min_size, "auto"),
            "Not counting those in other rules.",
        ),
        dbc.Checkbox(id="rules-minimize", label="Search for fewer rules (up to 10 s)", value=kept.minimize),
    )
    exports = [pickers.download_link(text, analysis, f"rules.{suffix}", "rules") for text, suffix in _EXPORTS.items()]
    listing = card(
        _grid(),
        html.P(id="rules-gaps", className="hint"),
        settings,
        title="Rules",
        tools=[
            html.Div(id="rules-versions", className="choice"),
            act("Merge", "merge", title="Replace the ticked rules with the smallest one that holds them all"),
            act("Delete", "delete"),
            act("Undo edit", "undo"),
            html.Span(className="divider"),
            html.Span("Export", className="hint"),
            *exports,
        ],
    )
    chosen = card(
        html.Div(id="rules-detail", className="stack tight"),
        title="The chosen rule",
        tools=[dbc.Checkbox(id="rules-only", label="Only its axes", value=len(view_axes(analysis)) > _AXES_THAT_FIT)],
    )
    brushed = html.Div(
        [
            html.Span(id="rule-meter", className="hint", role="status", **parts.attributes(data_view="meter")),
            html.Div(
                [act("Save to the chosen rule", "rebrush"), act("Save as a new rule", "new")], className="tools nowrap"
            ),
        ],
        className="card",
    )
    case = card(
        html.Div(
            hint("Type a row's number, or select one case in the chart."), id="rules-case", className="stack tight"
        ),
        title="Which rule holds this case?",
        tools=[inline("Row", number_input("rules-row", None))],
    )
    aside = [
        html.Div(bands, hidden=analysis.cases.classes is not None),
        pickers.training_picker("rules-training", workspace, analysis),
    ]
    return [
        parts.page_head(QUESTION, name="rules", aside=html.Div(aside, className="tools")),
        job_panel("rules"),
        *(dcc.Store(id=f"rules-{name}") for name in ("setup", "action", "chosen", "drawn", "version")),
        views.remote(),
        listing,
        views.selection_bar(),
        columns(
            html.Div([views.parcoords("As a band", height=290), grower_card()], className="stack"),
            html.Div([brushed, chosen, case], className="stack"),
            widths="minmax(0, 1fr) 390px",
        ),
        html.Div(id="rules-notes"),
    ]
