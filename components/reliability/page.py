"""The maps and the chosen case; then many cases; then whether any of it works on this table."""

from typing import Any

from dash import html

from ...core.workspace.analysis import Analysis
from ..widgets import parts, views
from ..widgets.page import Page
from ..widgets.parts import columns
from ..widgets.questions import QUESTIONS
from . import case, headline, many, maps, proof, settings, verdict
from .recipe import recipe

_SECTIONS = {"enter": "Enter a case", "many": "Many cases", "proof": "Does it work on my data?", "tuning": "Settings"}
_WIDTHS = "minmax(0, 1fr) 350px"


def _layout(analysis: Analysis) -> list[Any]:
    chart = views.parcoords("The case (bold) and its neighbours", height=270, name="ru-parcoords")
    return [
        parts.page_head(PAGE.question, name="ru", aside=html.Div(id="ru-pickers", className="pickers")),
        parts.jumps(_SECTIONS),
        headline.show.status(),
        columns(maps.frame(analysis), verdict.frame(), widths=_WIDTHS),
        html.Div(id="ru-notes"),
        views.selection_bar(),
        columns(chart, case.frame(), widths=_WIDTHS),
        parts.card(html.Div(id="ru-neighbours"), title="Its nearest training cases"),
        many.frame(analysis),
        proof.frame(analysis),
        settings.frame(),
    ]


PAGE = Page(
    "Reliability",
    QUESTIONS["reliability"],
    _layout,
    recipe,
    cards=(headline.show, case.show, verdict.show, maps.show, many.show, proof.show, settings.show, settings.advise),
    downloads=(many.scores_table,),
    clicks={"ru-many.cellClicked": "listedCase"} | {f"{name}.clickData": "mapSpot" for name in maps.MAPS},
)
