"""The layout of the Rules page: its tabs, and below them the chart and the chosen rule."""

from typing import Any

from dash import html

from ...core.analysis.rules.sets import RuleSets
from ...core.analysis.rules.text import sets_answer
from ...core.storage.state import AnalysisState
from ..widgets import parts, views
from ..widgets.page import Page
from ..widgets.questions import QUESTIONS
from . import details, exports, grower, listing, merging, meter, settings, sizes
from .recipe import recipe


def _layout(analysis: AnalysisState) -> list[Any]:
    _ = analysis.split  # refuses a table that cannot be split
    beside = parts.card(
        *sizes.frame(),
        settings.show.status(),
        parts.settings("rules-settings"),
        title=sizes.TITLE,
        manual="methods.md#compact-rules",
    )
    chart = views.parcoords("The chosen rules among the cases", height=330, name="rules-parcoords")
    tabs = {
        "list": ("Rules", [parts.columns(listing.frame(analysis), beside, widths="minmax(0, 1fr) 330px")]),
        "growth": ("Growth", [grower.frame()]),
    }
    return [
        parts.page_head(PAGE.question, name="rules", aside=html.Div(id="rules-pickers", className="pickers")),
        listing.show.status(),
        parts.tabbed("rules-tab", tabs),
        views.selection_bar(),
        parts.columns(
            html.Div([chart, meter.frame()], className="stack"),
            details.frame(analysis),
            widths="minmax(0, 1fr) 390px",
        ),
        html.Div(id="rules-notes"),
    ]


PAGE = Page(
    "Rules",
    QUESTIONS["rules"],
    _layout,
    recipe,
    cards=(settings.show, listing.show, merging.show, meter.show, sizes.show, details.show, grower.show),
    answer=lambda workspace, analysis: sets_answer(RuleSets(workspace, analysis)),
    downloads=(exports.rules_text,),
    clicks={"rules-sizes.clickData": "ruleCount"},
)
