"""What the report's sections are made of."""

from dataclasses import dataclass, field
from typing import Any

from dash import html

from ...core.arrays import Rows
from ...core.workspace.analysis import Analysis
from ...core.workspace.axes import telling_axes
from ...core.workspace.rows import cell_texts
from ..figures.base import Figure, graph
from ..widgets import parts
from ..wording import QUESTIONS

# A report is about all predictions, where the page is about one.
TITLES = {"data": "The data", **QUESTIONS, "reliability": "Which predictions can be trusted?"}
FEWEST_CASES = 5
"""A rule or a category with fewer cases than this comes close to naming them."""

_FEATURES_LISTED = 5


@dataclass(frozen=True)
class Section:
    answer: str
    body: list[Any] = field(default_factory=list)
    meaning: str = ""
    """What the answer is good for, for a reader who stops after the first screen."""


def captioned(name: str, height: int, drawn: Figure, caption: str) -> html.Figure:
    return html.Figure([graph(f"report-figure-{name}", height, drawn), html.Figcaption(caption, className="hint")])


def side_by_side(*children: Any) -> html.Div:
    return html.Div(list(children), className="pair")


def row_table(title: str, analysis: Analysis, rows: Rows, limit: int, **more: list[str]) -> list[Any]:
    """Individual cases, in the columns that fit on paper. `more` holds further columns."""
    names = [analysis.table.target, *(axis.name for axis in telling_axes(analysis, _FEATURES_LISTED))]
    places, shown = [analysis.position(name) for name in names], rows[:limit]
    body = [
        [str(row), *(column[line] for column in more.values()), *(cells[place] for place in places)]
        for line, (row, cells) in enumerate(zip(shown, cell_texts(analysis, shown), strict=True))
    ]
    cut = f"{len(shown):,} of {len(rows):,} rows. " * (len(shown) < len(rows))
    cut += f"The {_FEATURES_LISTED} most telling features. " * (len(analysis.table.features) > _FEATURES_LISTED)
    return [html.H3(title), parts.table(["Row", *more, *names], body), parts.hint(f"{cut}Rows count from 0.")]
