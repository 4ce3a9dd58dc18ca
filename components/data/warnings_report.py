"""The report's first section: the warnings."""

from typing import Any

from dash import html

from ...core.analysis.data.text import checked_words
from ...core.analysis.report.findings import ReportedWarnings
from ...core.analysis.workspace import Workspace
from ...core.checks.warning import DataWarning
from ...core.storage.state import AnalysisState
from ..widgets.discretion import Discretion, as_written
from ..widgets.parts import hint
from ..widgets.sections import Section, row_table
from ..widgets.warning_words import split_scores, warnings_answer

_ROWS_LISTED = 5


def section(workspace: Workspace, analysis: AnalysisState, rows: bool) -> Section:
    """Build the section. With `rows`, each warning also lists some of its rows."""
    warnings = ReportedWarnings(workspace, analysis)
    discretion = Discretion(analysis, rows)

    def entry(warning: DataWarning, *more: Any) -> html.Li:
        looks = "warning-card serious" if warning.is_serious and not more else "warning-card"
        return html.Li([html.B(warning.title), html.P(discretion.evidence(warning)), *more], className=looks)

    body: list[Any] = []
    if warnings.standing:
        body.append(html.Div(html.Ol(list(map(entry, warnings.standing))), className="warnings"))
    if warnings.dismissed:
        entries = [
            entry(warning, html.P([html.B("Dismissed: "), as_written(reason)]))
            for warning, reason in warnings.dismissed
        ]
        body += [html.H3("Dismissed, with the reasons given"), html.Div(html.Ol(entries), className="warnings")]
    body.append(hint(" ".join(filter(None, [checked_words(warnings), split_scores(warnings)]))))
    for warning in warnings.standing:
        if rows and len(warning.rows):
            body += row_table(warning.title, analysis, warning.rows, _ROWS_LISTED)
    titles = [f"{warning.title}." for warning in warnings.standing]
    titles += [f"Dismissed: {warning.title}." for warning, _ in warnings.dismissed]
    return Section(warnings_answer(warnings), body, front=[hint(" ".join(titles))] if len(titles) > 1 else [])
