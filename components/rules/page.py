"""The list of rules, the chosen one with its band, and below them the grower."""

from typing import Any

from dash import html

from ...core.workspace.analysis import Analysis
from ..widgets import parts, views
from ..widgets.page import Page
from ..widgets.questions import QUESTIONS
from . import case, details, grower, listing, settings
from .recipe import recipe


def _layout(analysis: Analysis) -> list[Any]:
    _ = analysis.split
    chart = views.parcoords("As a band", height=290, name="rules-parcoords")
    return [
        parts.page_head(PAGE.question, name="rules", aside=html.Div(id="rules-pickers", className="tools")),
        listing.show.status(),
        listing.frame(analysis, settings.show.status(), parts.settings("rules-settings")),
        views.selection_bar(),
        parts.columns(
            html.Div([chart, grower.frame()], className="stack"),
            html.Div([*details.frames(analysis), case.frame()], className="stack"),
            widths="minmax(0, 1fr) 390px",
        ),
        html.Div(id="rules-notes"),
    ]


PAGE = Page(
    "Rules",
    QUESTIONS["rules"],
    _layout,
    recipe,
    cards=(settings.show, listing.show, details.show, case.show, grower.show),
    downloads=(listing.rules_text,),
)
