"""The workbench, where a subset is grown by hand, and below it the measure over many splits."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import dcc, html

from ...core.workspace.analysis import Analysis
from ...core.workspace.workbench import Workbench
from ...core.workspace.workspace import Workspace
from ..figures.base import graph
from ..widgets import parts, pickers, views
from ..widgets.jobs import job_panel
from ..widgets.parts import card, columns, hint, inline, select
from ..wording import QUESTIONS
from .divide import divide_card
from .goal import goal_controls, step_input
from .measure import measure_cards
from .status import act, strategies

QUESTION = QUESTIONS["subsets"]
_TICK_MS = 350
_SECTIONS = {
    "by-hand": "By hand",
    "cost": "What does the subset cost?",
    "divide": "Divide and classify",
    "runs": "Many runs",
}


def _bench_card(bench: Workbench) -> html.Section:
    analysis = bench.analysis
    moves = [
        act("Add selected", "add"),
        act("Remove selected", "remove"),
        act("Pin", "pin", title="Put the selected cases in the subset, and keep them there"),
        act("Ban", "ban", title="Take the selected cases out of the subset, and keep them out"),
        act("Release", "release", title="Lift the pins and bans of the selected cases"),
        html.Span(className="divider"),
        act("Empty", "empty", title="Start again with no cases"),
        act("Everything", "all", title="Start again with the whole pool"),
        html.Span(className="divider"),
        act("Undo move", "undo"),
        act("Redo move", "redo"),
        pickers.download_link("Export subset", analysis, "subset.csv", "subset"),
    ]
    return card(
        html.Div(id="subset-tiles"),
        html.Div(
            [
                html.P(id="subset-words", className="hint", role="status"),
                dbc.Checkbox(id="subset-overlay", label="Draw its rules", value=False),
            ],
            className="goal-row",
        ),
        title="Try it by hand",
        tools=moves,
        name="by-hand",
    )


def _next_card(bench: Workbench) -> html.Section:
    setup = bench.setup
    choices = [
        parts.hidden_label(
            "Direction", select("subset-direction", {"grow": "Grow", "shrink": "Shrink"}, setup.direction)
        ),
        inline("by", select("subset-strategy", strategies(bench.analysis), setup.strategy)),
        inline("Step", step_input(bench)),
    ]
    return card(
        html.Div(choices, className="tools compact"),
        html.Div(id="subset-proposals", className="proposals"),
        title="What next?",
        tools=[html.Div(id="subset-controls", className="tools")],
    )


def _history_card() -> html.Section:
    naming = [
        parts.hidden_label("Snapshot name", dbc.Input(id="snapshot-name", size="sm", placeholder="Name this subset")),
        act("Keep as snapshot", "name"),
    ]
    return card(
        graph("subset-history", 230),
        hint("Click a point to go back to it. Hollow points are moves that Redo brings back."),
        html.Div(id="subset-snapshots", className="stack tight"),
        title="Your moves",
        tools=naming,
    )


def layout(workspace: Workspace, analysis: Analysis) -> list[Any]:
    bench, regression = Workbench(workspace, analysis), analysis.cases.classes is None
    sections = {name: words for name, words in _SECTIONS.items() if not (regression and name == "divide")}
    errors = card(html.Div(id="subset-errors", className="stack tight"), title="On the stop set")
    cost = card(
        html.Div(id="subset-cost", className="stack"),
        title=_SECTIONS["cost"],
        tools=[html.Span(id="subset-checks", className="hint"), act("Check on held-out cases", "check")],
        name="cost",
    )
    return [
        parts.page_head(QUESTION, name="sureness", aside=pickers.model_picker("subset-model", analysis)),
        html.Div([goal_controls(bench), parts.jumps(sections)], className="goal-row"),
        *(job_panel(name) for name in ("sureness", "pool", "subset", "overlay")),
        *(dcc.Store(id=f"subset-{name}") for name in ("setup", "action", "playing", "compared", "move")),
        dcc.Interval(id="subset-tick", interval=_TICK_MS, max_intervals=0),
        views.remote(),
        _bench_card(bench),
        views.selection_bar(),
        columns(
            views.parcoords("The subset (in colour) among all cases", height=240, subset=True),
            _next_card(bench),
            widths="minmax(0, 1fr) 380px",
        ),
        columns(_history_card(), errors, widths="minmax(0, 3fr) minmax(0, 2fr)"),
        columns(
            views.heatmap("Heatmap", height=300, subset=True),
            views.scatter("Map", height=300, subset=True),
            widths="minmax(0, 2fr) minmax(0, 3fr)",
        ),
        cost,
        None if regression else divide_card(analysis),
        *measure_cards(workspace, analysis),
    ]
