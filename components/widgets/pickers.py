"""Controls that several pages have: the model, its training rows, the case, and further tables."""

from collections.abc import Iterable
from typing import Any

from dash import html

from ...core.analysis.shared.case import Case, choose_row, open_row
from ...core.analysis.shared.selection import select_rows
from ...core.analysis.shared.side_tables import Role, drop_side_table
from ...core.analysis.shared.training import choose_model, choose_training, subset_of, trained_on
from ...core.storage.state import AnalysisState
from . import controls
from .cards import View
from .controls import edit
from .parts import attributes, inline

SELECTION = {"steps": "selection.data"}
"""The selection as it is on the screen, as a live argument or a card's input."""


def query_upload(analysis: AnalysisState, title: str) -> html.Div:
    """An upload for a table of cases to score."""
    route = f"{analysis.id}/{analysis.revision}/side/query"
    return html.Div(**attributes(data_view="upload", data_route=route, data_title=title))


def forget_side_table(role: Role) -> html.Button:
    """A button that drops an uploaded table."""
    return controls.press("Forget the file", edit(drop_side_table, role=role))


def model_select(label: str, analysis: AnalysisState) -> html.Slot:
    """A drop-down list of the analysis's models."""
    return controls.select(label, edit(choose_model), analysis.models, analysis.model_key)


def model_picker(analysis: AnalysisState) -> html.Label:
    """The list of models with its label."""
    return inline("Model", model_select("Model", analysis))


def training_picker(view: View, everything: str = "the whole training set") -> html.Label:
    """A choice between the training set and the workbench's subset."""
    size = subset_of(view.workspace, view.analysis).history().current.size
    options = {"pool": everything, "subset": f"the subset by hand ({size:,})"}
    chosen = "pool" if trained_on(view.workspace, view.analysis) == "pool" else "subset"
    return inline("Trained on", controls.select("Trained on", edit(choose_training), options, chosen))


def row_picker(case: Case | None) -> html.Label:
    """A field for the number of the row to look at."""
    row = "" if case is None or case.row is None else str(case.row)
    return inline("Row", controls.text("Row", edit(choose_row), row))


def explains(text: str, row: int) -> html.Button:
    """A link that opens a row on the Case page."""
    return controls.link(text, edit(open_row, row=row, path="/case"))


def selects(text: str, rows: Iterable[int], words: str, *, kind: str = "link", **looks: Any) -> html.Button:
    """A button that selects some rows, with `words` for where they came from."""
    return controls.press(text, edit(select_rows, rows=list(map(int, rows)), words=words), kind=kind, **looks)
