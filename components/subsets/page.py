"""The Subsets page: its headline, its goal, and the tabs Workbench, Sureness, Overlap and More data."""

from typing import Any

from dash import html

from ...core.storage.state import AnalysisState
from ..widgets import parts, views
from ..widgets.cards import on_tabs
from ..widgets.page import Page
from ..widgets.parts import columns
from ..widgets.questions import QUESTIONS
from . import (
    comparison,
    divide,
    exports,
    growth,
    inside,
    measure,
    screen,
    settings,
)
from .recipe import recipe
from .tabs import TAB

_THREE_TO_TWO = "minmax(0, 3fr) minmax(0, 2fr)"


def _layout(analysis: AnalysisState) -> list[Any]:
    _ = analysis.split  # refuses a table that cannot be split
    tabs = {
        "hand": ("Workbench", [screen.frame()]),
        "runs": ("Sureness", [measure.frame(), _inside_the_runs()]),
    }
    if analysis.cases.classes is not None:
        tabs["divide"] = ("Overlap", [divide.frame(analysis)])
    tabs["next"] = ("More data", [growth.frame()])
    model = html.Div(id="subset-model", className="tools")
    first_screen = [
        parts.page_head(PAGE.question, name="sureness", aside=model, refined=True),
        *(card.status() for card in (settings.show, measure.show)),
        parts.tabbed("subset-tab", tabs, beside=settings.goal_frame(analysis)),
        html.Div(
            [views.selection_bar(with_errors=False, compact=True), screen.moves_of_the_selection()],
            className="selection-row",
        ),
    ]
    return [html.Div(first_screen, className="subsets"), screen.below(analysis)]


def _inside_the_runs() -> html.Details:
    """The folded cards of the Sureness tab."""
    cards = [
        inside.frame(),
        columns(comparison.frame(), measure.tipping_frame(), widths=_THREE_TO_TWO),
        measure.details_frame(),
    ]
    summary = html.Summary("Inside the runs: single subsets, other models and further figures")
    return html.Details([summary, html.Div(cards, className="stack")], id="sureness-inside", className="settings")


PAGE = Page(
    "Subsets",
    QUESTIONS["subsets"],
    _layout,
    recipe,
    cards=(
        *(part.show for part in (settings, measure, divide, growth)),
        *on_tabs(TAB, "hand", *screen.CARDS),
        *on_tabs(TAB, "runs", inside.show, comparison.show),
    ),
    answer=measure.answer,
    downloads=(
        *exports.DOWNLOADS,
        inside.run_table,
    ),
    clicks={"subset-history.clickData": "historyPoint"},
)
