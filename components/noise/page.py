"""The curves; the data under noise; what matters and how noisy it already is; and the paper's lab."""

from typing import Any

from dash import html

from ...core.workspace.analysis import Analysis
from ..widgets import parts
from ..widgets.page import Page
from ..widgets.parts import columns
from ..widgets.questions import QUESTIONS
from . import curves, lab, own, preview, ranking, settings
from .recipe import recipe

_SECTIONS = {
    "see": "See the noise",
    "matter": "Which measurements matter?",
    "own": "How noisy is my table?",
    "lab": "The paper's lab",
}


def _layout(analysis: Analysis) -> list[Any]:
    chart, areas = curves.frames(analysis)
    return [
        parts.page_head(PAGE.question, name="noise", aside=html.Div(id="noise-source", className="tools")),
        html.Div([html.Div(id="noise-kinds", className="tools"), parts.jumps(_SECTIONS)], className="goal-row"),
        curves.show.status(),
        columns(chart, html.Div([areas, settings.frame()], className="stack"), widths="minmax(0, 1fr) 430px"),
        *preview.frames(analysis),
        columns(ranking.frame(), own.frame(), widths="1fr 1fr"),
        lab.frame(),
    ]


PAGE = Page(
    "Noise",
    QUESTIONS["noise"],
    _layout,
    recipe,
    cards=(settings.show, curves.show, preview.show, ranking.show, own.show, lab.show),
    downloads=(curves.curves_table,),
)
