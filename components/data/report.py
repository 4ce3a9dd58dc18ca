"""The report's section on the table itself."""

from contextlib import suppress
from typing import Any

import numpy as np
from dash import html

from ...core.analysis.data.column_words import column_use
from ...core.analysis.data.headline import data_answer
from ...core.analysis.data.recoding import recodings
from ...core.analysis.model.facts import model_fingerprint
from ...core.analysis.report.flow import RowFlow, flow_answer, row_flow
from ...core.analysis.shared.selection import kept_selection, saved_names, selected
from ...core.analysis.workspace import Workspace
from ...core.errors import InputError
from ...core.storage.state import AnalysisState
from ...core.tables.table import MODELLED_KINDS
from ...core.words import counted, listed
from ..widgets import parts
from ..widgets.discretion import Discretion, as_written
from ..widgets.legends import class_legend
from ..widgets.parts import hint
from ..widgets.sections import Section, captioned, row_table
from .figures import target_figure
from .rows_report import characteristics_part, flow_part

_COLUMNS_LISTED = 40
_FIRST_ROWS = 10


def section(workspace: Workspace, analysis: AnalysisState, rows: bool) -> Section:
    """Build the section. With `rows`, it also lists the first rows."""
    discretion = Discretion(analysis, rows)
    try:
        flow = row_flow(workspace, analysis)
    except InputError:  # this answer or the model's says why nothing was evaluated
        flow = None
    is_number = analysis.table.task == "regression"
    body = [
        *(flow_part(discretion, flow) if flow else []),
        *characteristics_part(discretion, flow),
        captioned("target", 170, target_figure(analysis), "The distribution of the outcome.") if is_number else None,
        parts.notes(_notes(discretion)),
        *_selections(workspace, discretion),
        *(row_table("The first rows", analysis, np.arange(len(analysis.cells)), _FIRST_ROWS) if rows else []),
    ]
    return Section(data_answer(analysis), body, front=_front(workspace, discretion, flow) if flow else [])


def _front(workspace: Workspace, discretion: Discretion, flow: RowFlow) -> list[Any]:
    """For the first page: which model was evaluated, and on which rows."""
    analysis = discretion.analysis
    model: list[Any] = ["Model: ", html.B(analysis.model(analysis.model_key).words())]
    with suppress(InputError):  # until the model has answered
        model += [", with the fingerprint ", html.Code(model_fingerprint(workspace, analysis))]
    sentences = [flow_answer(analysis, flow), analysis.split_note]
    if flow.is_trained_elsewhere:
        sentences.insert(1, "If it was trained on any of the tested rows, its scores are optimistic.")
    if flow.uses_split:
        sentences.insert(1, discretion.split_reason())
    return [html.P([*model, "."]), hint(" ".join(filter(None, sentences)))]


def _notes(discretion: Discretion) -> list[str]:
    """Say which columns are not features, and how the cells were read and recoded.

    The table's own remarks name its ids, dates and free text.
    """
    analysis = discretion.analysis
    table = analysis.table
    others = [
        f"{analysis.display.with_own_name(column.name)} ({column_use(table, column)})"
        for column in table.columns
        if column.kind in MODELLED_KINDS and not column.feature and column.name != table.target
    ]
    notes = [f"Not among the features: {listed(others, limit=_COLUMNS_LISTED)}."] if others else []
    remarks = [str(note) for note in table.remarks if discretion.may_print_note(note)]
    notes += remarks
    if withheld := len(table.remarks) - len(remarks):
        notes.append(f"{counted(withheld, 'more note is', 'more notes are')} left out, for quoting the table's cells.")
    notes += [one.words(discretion.may_quote, _COLUMNS_LISTED) for one in recodings(analysis)]
    notes += [f"In {name!r}, values that are spelled almost alike count as one." for name in analysis.choices.merge]
    return notes


def _selections(workspace: Workspace, discretion: Discretion) -> list[Any]:
    """A table of the saved selections, if there are any."""
    analysis = discretion.analysis
    lines = []
    for name in saved_names(workspace, analysis):
        rows = np.flatnonzero(selected(workspace, analysis, kept_selection(workspace, analysis, name)))
        classes = class_legend(analysis, rows) if discretion.has_enough(rows) else ""
        lines.append([as_written(name), f"{len(rows):,}", classes])
    return [html.H3("Saved selections"), parts.table(["Name", "Rows", ""], lines, "wrapping")] if lines else []
