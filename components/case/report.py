"""The chosen case's sheet, for a report that holds individual rows."""

from collections.abc import Callable
from typing import Any

from dash import html

from ...core.analysis.case import text
from ...core.analysis.case.view import CaseView, Explaining
from ...core.analysis.workspace import Workspace
from ...core.storage.state import AnalysisState
from ..widgets.sections import Section
from . import answers
from .answers import or_why_not

_PARTS: dict[str, list[Callable[[CaseView], list[Any]]]] = {
    "says": [answers.says],
    "why": [answers.why, answers.rule],
    "changes": [answers.changes],
    "support": [answers.support],
    "retraining": [answers.retraining],
    "measurement": [answers.measurement],
}


def section(workspace: Workspace, analysis: AnalysisState, rows: bool) -> Section:
    """Build the section, which is about one individual, and so is empty without `rows`."""
    case = Explaining(workspace, analysis).chosen() if rows else None
    if case is None:
        return Section("")
    cards = [
        html.Div(
            [html.H3(text.QUESTIONS[name]), *(one for draw in parts for one in or_why_not(draw, case))],
            className="card",
        )
        for name, parts in _PARTS.items()
    ]
    body = [html.Div(cards, className="case-sheet"), html.Div(answers.values(case), className="case-values")]
    return Section(text.case_answer(case.subject, case.verdict), body)
