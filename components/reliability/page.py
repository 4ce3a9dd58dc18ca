"""Lay out the Reliability page: the tabs RU maps, Manual review, Scope and New data, and the chosen case below them."""

from typing import Any

from dash import html

from ...core.analysis.reliability.referral_text import referral_answer
from ...core.analysis.reliability.scores import Reliability
from ...core.storage.state import AnalysisState
from ..widgets import parts, views
from ..widgets.page import Page
from ..widgets.questions import QUESTIONS
from . import error_detection, headline, maps, new_data, over_time, ranked_rows, referral, scope, settings, verdict
from .recipe import recipe


def _layout(analysis: AnalysisState) -> list[Any]:
    chart = views.parcoords("Choose a case to see it and its neighbours in bold", height=330, name="ru-parcoords")
    tabs = {
        "case": ("RU maps", [maps.frame(analysis)]),
        "referral": ("Manual review", referral.frame()),
        "scope": ("Scope", scope.frame(analysis)),
        "many": ("New data", [new_data.frame(analysis), over_time.frame(), ranked_rows.frame(analysis)]),
    }
    return [
        parts.page_head(PAGE.question, name="ru", aside=html.Div(id="ru-pickers", className="pickers")),
        headline.show.status(),
        parts.tabbed("ru-tab", tabs),
        html.Div(verdict.frame(analysis), className="chosen-case"),
        parts.with_tab(1, _checks(analysis)),
        html.Div(id="ru-notes", className="stack tight"),
        views.selection_bar(with_errors=False),  # the page has its own error rate for the rest
        html.Div(chart, className="chosen-case"),
    ]


def _checks(analysis: AnalysisState) -> html.Details:
    title = html.Summary("Checks and settings of the maps", id="ru-checks", n_clicks=0)
    cards = html.Div([error_detection.frame(analysis), settings.frame()], className="stack")
    return html.Details([title, cards], className="settings map-checks")


PAGE = Page(
    "Reliability",
    QUESTIONS["reliability"],
    _layout,
    recipe,
    cards=(
        *(headline.show, verdict.show, maps.show, referral.show, new_data.show, ranked_rows.show),
        *(error_detection.show, settings.show, settings.advise, scope.show, scope.show_guarantee),
        ranked_rows.show_reasons,
        over_time.show,
    ),
    answer=lambda workspace, analysis: referral_answer(Reliability(workspace, analysis).referral),
    downloads=(ranked_rows.scores_table, scope.scope_file),
    clicks={"ru-many.cellClicked": "listedCase"} | {f"{name}.clickData": "mapSpot" for name in maps.MAPS},
)
