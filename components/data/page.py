"""Open a table, see how it was read, and correct that."""

from typing import Any

from dash import html

from ...core.workspace.analysis import Analysis
from ..tour import invitation
from ..widgets.page import Page
from ..widgets.parts import attributes, columns, page_head
from . import contents, doubts, library, roles, setup, split
from .recipe import recipe


def _layout(analysis: Analysis) -> list[Any]:
    reading = [
        doubts.frame(),
        invitation(),
        html.Nav(id="data-questions", className="questions", **attributes(aria_label="The questions")),
        setup.frame(analysis),
        *contents.frames(),
    ]
    return [
        page_head(PAGE.question, name="data", marked=False),
        columns(html.Div(reading, className="stack"), library.frames(), widths="minmax(0, 1fr) 350px"),
    ]


PAGE = Page(
    "Data",
    "What is in my table, and how was it read?",
    _layout,
    recipe,
    cards=(setup.show, roles.show, split.show, split.show_upload, doubts.show, contents.show, library.show),
    downloads=(library.whole_analysis,),
    any_revision=True,
)
