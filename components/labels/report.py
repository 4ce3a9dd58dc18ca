"""The part of the report's section on the data that tells of the labels."""

from dataclasses import replace
from typing import Any

import numpy as np
from dash import html

from ...core.analysis.labels import text
from ...core.analysis.labels.view import LabelAudit
from ...core.analysis.workspace import Workspace
from ...core.errors import InputError
from ...core.storage.state import AnalysisState
from ..widgets.sections import Section, row_table

_ROWS_LISTED = 100


def with_labels(section: Section, workspace: Workspace, analysis: AnalysisState, rows: bool) -> Section:
    """Add what was found and decided about the labels to a section. The count of changes goes on the first page."""
    try:
        audit = LabelAudit(workspace, analysis)
    except InputError:  # the section's answer says why nothing can be learned
        return section
    words = []
    if audit.was_asked and audit.job.done:
        words.append(text.suspects_answer(analysis, audit.job.result))
    if audit.log:
        words.append(f"Decisions: {text.decisions_words(audit)}.")
    if audit.effect_jobs and all(job.done for job in audit.effect_jobs):
        words.append(text.effect_words(audit))
    body: list[Any] = [html.H3("Are the labels right?", id="report-labels"), html.P(" ".join(words))] if words else []
    if rows and audit.log:
        outcomes, new_labels = (column.tolist() for _, column in audit.log_table().iloc[:, -2:].items())
        added_columns = {"Decision": outcomes, "New label": new_labels}
        body += row_table("The decisions", analysis, np.array(list(audit.decided)), _ROWS_LISTED, **added_columns)
    changes = analysis.cases.label_changes
    front = [] if changes is None else [html.P(html.B(str(changes)))]
    return replace(section, body=[*section.body, *body], front=[*section.front, *front])
