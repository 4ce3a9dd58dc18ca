"""What the report's sections are made of."""

from dataclasses import dataclass, field
from typing import Any

from dash import html

from ...core.analysis.shared.axes import most_predictive_axes
from ...core.analysis.shared.rows import cell_texts
from ...core.analysis.shared.training import subset_of, trained_on
from ...core.analysis.workspace import Workspace
from ...core.arrays import Rows
from ...core.storage.state import AnalysisState
from ...core.words import counted, lower
from . import parts
from .charts import Figure, graph
from .questions import QUESTIONS

# A report is about all predictions, where the page is about one.
TITLES = {
    "doubts": "Are there warnings about these results?",
    "data": "The data",
    "model": "How good is the model, and what does it use?",
    "subgroups": "For whom, and when, is the model worse?",
    **{name: question for name, question in QUESTIONS.items() if name not in ("model", "case")},
    "reliability": "Which predictions can be trusted?",
    "case": f"One case: {lower(QUESTIONS['case'])}",
}

_FEATURES_LISTED = 5


@dataclass(frozen=True)
class Section:
    """One feature's part of the report: its answer in a sentence, and the evidence."""

    answer: str
    body: list[Any] = field(default_factory=list)
    meaning: str = ""
    """What the answer is good for, for a reader who stops after the first screen."""
    front: list[Any] = field(default_factory=list)
    """What the first page shows below the answer."""
    over_time: list[Any] = field(default_factory=list)
    """What the first page says of how the answer changes from period to period."""


def captioned(name: str, height: int, drawn: Figure, caption: Any) -> html.Figure:
    """A figure with its caption."""
    return html.Figure([graph(f"report-figure-{name}", height, drawn), html.Figcaption(caption, className="hint")])


def on_subset(workspace: Workspace, analysis: AnalysisState) -> html.P | None:
    """Say that the model was trained on the subset, if it was."""
    if trained_on(workspace, analysis) == "pool":
        return None
    cases = counted(subset_of(workspace, analysis).history().current.size, "case")
    return parts.hint(f"The model was trained on the subset of {cases}, and tested on the validation set.")


def side_by_side(*children: Any) -> html.Div:
    """Set parts beside each other where the width allows."""
    return html.Div(list(children), className="pair")


def row_table(title: str, analysis: AnalysisState, rows: Rows, limit: int, **more: list[str]) -> list[Any]:
    """List individual rows in the columns that fit on paper. `more` holds further columns."""
    names = [analysis.table.target, *(axis.name for axis in most_predictive_axes(analysis, _FEATURES_LISTED))]
    places = [analysis.position(name) for name in names]
    shown = rows[:limit]
    body = [
        [str(row), *(column[line] for column in more.values()), *(cells[place] for place in places)]
        for line, (row, cells) in enumerate(zip(shown, cell_texts(analysis, shown), strict=True))
    ]
    cut = f"{len(shown):,} of {len(rows):,} rows are shown. " if len(shown) < len(rows) else ""
    if len(analysis.table.features) > _FEATURES_LISTED:
        cut += f"The {_FEATURES_LISTED} most predictive features are shown. "
    return [
        html.H3(title),
        parts.table(["Row", *more, *map(analysis.display.column, names)], body, "row-list"),
        parts.hint(f"{cut}Rows count from 0."),
    ]
