"""The layout of the Noise page, with its tabs Curves, Real errors and The noise itself."""

from typing import Any

from dash import html

from ...core.storage.state import AnalysisState
from ..widgets import parts
from ..widgets.cards import on_tabs
from ..widgets.page import Page
from ..widgets.parts import columns
from ..widgets.questions import QUESTIONS
from . import curves, own, preview, real_errors, settings
from .recipe import recipe

_TAB = "noise-tab.value"


def _layout(analysis: AnalysisState) -> list[Any]:
    chart, areas = curves.frames(analysis)
    tabs = {
        "curves": (
            "Curves",
            [columns(chart, html.Div([areas, settings.frame()], className="stack"), widths="minmax(0, 1fr) 430px")],
        ),
        "errors": ("Real errors", [real_errors.frame(analysis)]),
        "see": ("The noise itself", [*preview.frames(analysis), own.frame()]),
    }
    pickers = [html.Div(id=name, className="tools") for name in ("noise-kinds", "noise-source")]
    return [
        parts.page_head(PAGE.question, name="noise", aside=html.Div(pickers, className="pickers"), refined=True),
        curves.show.status(),
        settings.show.status(),
        parts.tabbed("noise-tab", tabs),
    ]


PAGE = Page(
    "Noise",
    QUESTIONS["noise"],
    _layout,
    recipe,
    cards=(
        *(settings.show, curves.show),
        *on_tabs(_TAB, "errors", real_errors.show),
        *on_tabs(_TAB, "see", preview.show, own.show),
    ),
    downloads=(curves.curves_table,),
    answer=curves.answer,
)
