"""Two maps, the chosen case, and its neighbours."""

from typing import Any

from dash import dcc, html

from ...core.workspace.analysis import Analysis
from ...core.workspace.axes import view_axes
from ...core.workspace.reliability import WARNING_LEVEL
from ...core.workspace.workspace import Workspace
from ..figures.base import graph
from ..palette import class_colours
from ..widgets import parts, views
from ..widgets.jobs import job_panel
from ..widgets.parts import card, field, hint, inline, number_input, select

QUESTION = "Can I trust this one prediction?"


def _map(name: str, title: str, meaning: str) -> html.Div:
    return html.Div([html.P([html.B(title), " ", html.Small(meaning)]), graph(name, 330)])


def layout(workspace: Workspace, analysis: Analysis) -> list[Any]:
    names, settings = analysis.cases.schema.names, workspace.ru_settings(analysis)
    # Numbers first: a category makes a map of a few stripes.
    ranked = sorted(list(view_axes(analysis).values())[:-1], key=lambda a: (a.levels is not None, -a.separation))
    features = {str(position): name for position, name in enumerate(names)}
    across, up = (str(names.index(axis.name)) for axis in (ranked * 2)[:2])
    modes = {"alone": "These two features alone", "slice": "A slice through the case"}
    keys = [parts.swatch(colour, name) for name, colour in list(class_colours(analysis).items())[:12]]
    maps = card(
        parts.columns(
            _map("ru-weak", "weakRU", "shaded where a case would be unusual or ambiguous"),
            _map("ru-strong", "strongRU", "shaded where it would be both"),
            widths="minmax(0, 1fr) minmax(0, 1fr)",
        ),
        html.Div(
            [html.Div(keys, className="legend"), html.Span(id="ru-caption", className="hint")], className="view-foot"
        ),
        title="Where to be careful",
        tools=[
            inline("Across", select("ru-x", features, across)),
            inline("Up", select("ru-y", features, up)),
            html.Div(inline("Show", select("ru-mode", modes, "alone")), hidden=len(names) <= 2),
        ],
    )
    case = card(
        html.Div(id="ru-verdict", className="stack tight"),
        hint(f"Scores run from 0 (good) to 1. A warning starts at a weakRU of {WARNING_LEVEL}."),
        title="One case",
        tools=[inline("Row", number_input("ru-row", None))],
    )
    options = parts.settings(
        field("Neighbours (k)", number_input("ru-k", settings.k), "How many similar cases to look at."),
        field(
            "Outliers expected, %",
            number_input("ru-outliers", round(100 * settings.outlier_ratio, 6)),
            "More makes a case count as unusual sooner.",
        ),
    )
    return [
        parts.page_head(QUESTION, name="ru", aside=parts.model_picker("ru-model", analysis)),
        job_panel("ru"),
        dcc.Store(id="ru-case"),
        dcc.Store(id="ru-settings"),
        views.remote(),
        parts.columns(maps, case, widths="minmax(0, 1fr) 360px"),
        html.Div(id="ru-notes"),
        views.selection_bar(),
        views.parcoords("The case (bold) and its neighbours", height=260),
        card(html.Div(id="ru-neighbours"), options, title="Its nearest training cases"),
    ]
