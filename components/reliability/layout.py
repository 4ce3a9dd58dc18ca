"""The maps and the chosen case; then many cases; then whether any of it works on this table."""

from typing import Any

from dash import dcc, html

from ...core.workspace.analysis import Analysis
from ...core.workspace.ru_maps import map_features
from ...core.workspace.workspace import Workspace
from ..figures.base import graph
from ..widgets import parts, pickers, views
from ..widgets.jobs import job_panel
from ..widgets.legends import class_legend
from ..widgets.parts import card, columns, inline, number_input, select
from ..wording import QUESTIONS
from .many import many_card
from .maps import LAYERS, PANELS, RIVALS
from .proof import proof_card
from .settings import settings_card

QUESTION = QUESTIONS["reliability"]
_SECTIONS = {"enter": "Enter a case", "many": "Many cases", "proof": "Does it work on my data?", "tuning": "Settings"}


def _maps_card(analysis: Analysis) -> html.Section:
    names, regression = analysis.cases.schema.names, analysis.cases.classes is None
    features = {str(position): name for position, name in enumerate(names)}
    across, up = map(str, map_features(analysis))
    modes = {
        "alone": "These two features alone",
        "slice": "A slice through the case",
        "projection": "All features, flattened",
    }
    layers = {key: title for key, (title, _) in LAYERS.items() if not (regression and key in RIVALS)}
    panels = [
        html.Div(
            [
                parts.hidden_label(f"Map {place + 1}", select(f"ru-layer-{place}", layers, layer)),
                html.P(id=f"ru-meaning-{place}", className="hint meaning"),
                graph(f"ru-map-{place}", 280),
            ]
        )
        for place, layer in enumerate(PANELS)
    ]
    return card(
        columns(*panels, widths="repeat(3, minmax(0, 1fr))"),
        html.Div([class_legend(analysis), html.Span(id="ru-caption", className="hint")], className="view-foot"),
        title="Where to be careful",
        tools=[
            inline("Across", select("ru-x", features, across)),
            inline("Up", select("ru-y", features, up)),
            html.Div(
                inline("Show", select("ru-mode", modes, "alone" if len(names) > 1 else "projection")),
                hidden=len(names) <= 2,
            ),
        ],
    )


def layout(workspace: Workspace, analysis: Analysis) -> list[Any]:
    aside = [pickers.model_picker("ru-model", analysis), pickers.training_picker("ru-training", workspace, analysis)]
    verdict = card(
        html.Div(id="ru-verdict", className="stack tight", role="status"),
        title="One case",
        tools=[inline("Row", number_input("ru-row", None))],
    )
    form = card(
        parts.hint("Change any value, and the verdict follows. An empty field is a missing value."),
        html.Div(id="ru-form", className="case-form"),
        html.Div(id="ru-brief"),
        title="The case's values",
        tools=[parts.action("Start from a typical case", "ru-action", "typical")],
        name="enter",
    )
    return [
        parts.page_head(QUESTION, name="ru", aside=html.Div(aside, className="pickers")),
        parts.jumps(_SECTIONS),
        job_panel("ru"),
        job_panel("flat"),
        *(dcc.Store(id=f"ru-{name}") for name in ("case", "setup", "action", "ready", "selection")),
        views.remote(),
        columns(_maps_card(analysis), verdict, widths="minmax(0, 1fr) 350px"),
        html.Div(id="ru-notes"),
        views.selection_bar(),
        columns(views.parcoords("The case (bold) and its neighbours", height=270), form, widths="minmax(0, 1fr) 350px"),
        card(html.Div(id="ru-neighbours"), title="Its nearest training cases"),
        many_card(analysis),
        proof_card(analysis),
        settings_card(workspace, analysis),
    ]
