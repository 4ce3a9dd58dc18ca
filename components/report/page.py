"""The Report page: the report as it will be, with a box to write in below each part."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import html

from ...core.analysis.report import writing
from ...core.analysis.report.findings import start_jobs
from ...core.analysis.report.settings import FIELDS, QUESTIONS
from ...core.analysis.workspace import Workspace
from ...core.errors import InputError
from ...core.storage.state import AnalysisState
from ...core.words import counted
from ..widgets import controls, parts
from ..widgets.cards import Drawn, View, draws
from ..widgets.controls import edit
from ..widgets.downloads import Download
from ..widgets.forms import Form
from ..widgets.page import Page
from ..widgets.parts import hint
from ..widgets.sections import TITLES
from .document import Report, default_title

_NOTES = {"summary": "Your summary, for the first page"} | {
    name: f"Your note on “{title}”" for name, title in TITLES.items()
}
_PARTS = ("overview", "holds", *TITLES, "guidelines", "origin")
_ROWS = "report-rows.value"


def _tab_title(section: str) -> str:
    return "Warnings" if section == "doubts" else section.title()


def _layout(analysis: AnalysisState) -> list[Any]:
    """Lay out a tab for each part of the report, beside its settings."""
    _ = analysis.split  # raises, if the table cannot be split

    def part(name: str) -> html.Div:
        return html.Div(id=f"report-{name}-body", className="stack")

    def sheet(*children: Any) -> list[Any]:
        return [html.Div(html.Div(list(children), className="stack"), className="card report")]

    fields = html.Div(id="report-fields", className="purpose-fields")
    first = sheet(fields, part("overview"), html.Div(id="report-summary-note"), part("holds"))
    tabs = {
        "report-first": ("First page", first),
        **{
            f"report-{name}": (_tab_title(name), sheet(part(name), html.Div(id=f"report-{name}-note")))
            for name in TITLES
        },
        "report-guidelines": ("Checklist", sheet(part("guidelines"))),
        "report-origin": ("Appendix", sheet(part("origin"))),
    }
    choices = parts.card(
        report_file.button("Download the report", analysis, "report.html", kind="tool primary", live={"rows": _ROWS}),
        hint("It is one HTML file that opens without Surelens or a network. For a PDF, open it and print."),
        show_writing.status(),
        html.Div(id="report-settings", className="stack tight"),
        dbc.Checkbox(id="report-rows", label="Include individual rows", value=False),
        hint("Each section uses the settings of its page, and your snapshots, selections and edited rules."),
        title="Export",
    )
    return [
        parts.page_head(PAGE.question, name="report"),
        show_report.status(),
        html.Div([html.Div(choices, className="beside"), parts.tabbed("report-tab", tabs)], className="report-page"),
    ]


@Download
def report_file(workspace: Workspace, analysis: AnalysisState, rows: bool) -> str:
    """Make the report's file, once all its sections are computed."""
    settings = writing.report_settings(workspace, analysis)
    if any(job.active for job in start_jobs(workspace, analysis, settings.computed(rows=rows))):
        raise InputError("Some sections are still being computed. Wait for them, or untick them.")
    return Report(workspace, analysis, settings, rows=rows).file()


@draws(
    "report-settings",
    "report-fields",
    *(f"report-{name}-note" for name in _NOTES),
    on=("writing",),
)
def show_writing(view: View) -> Drawn:
    """Draw the report's settings, the first page's fields, and the boxes for notes."""
    settings = writing.report_settings(view.workspace, view.analysis)
    form = Form(settings, writing.change, placeholders={"title": default_title(view.analysis)})
    ticks = controls.checks(
        "Sections", edit(writing.include), {name: name.title() for name in QUESTIONS}, settings.questions
    )
    sections = html.Fieldset([html.Legend("Sections"), html.Div(ticks, className="two-columns")])
    drawn: Drawn = {
        "report-settings": [*form.fields(but=["skipped", *FIELDS]), sections],
        "report-fields": form.fields(but=settings.described().keys() - FIELDS),
    }
    for name, label in _NOTES.items():
        box = controls.note(label, edit(writing.write_note, section=name), settings.notes.get(name, ""))
        drawn[f"report-{name}-note"] = parts.field(label, box)
    return drawn


@draws("report-answer", *(f"report-{name}-body" for name in _PARTS), rows=_ROWS)
def show_report(view: View, rows: bool) -> Drawn:
    """Start the jobs that the report needs, and draw the parts that are ready."""
    settings = writing.report_settings(view.workspace, view.analysis)
    unfinished = [
        job for job in start_jobs(view.workspace, view.analysis, settings.computed(rows=rows)) if not view.needs(job)
    ]
    report = Report(view.workspace, view.analysis, settings, rows=rows)
    return {
        "report-answer": "Computing…" if any(job.active for job in unfinished) else _answer(report, rows),
        "report-overview-body": report.overview(),
        "report-holds-body": report.privacy_notice(),
        "report-guidelines-body": report.guidelines(),
        "report-origin-body": [*report.origin(), *report.glossary()],
        **{
            f"report-{name}-body": hint("This section is left out. Tick it to bring it back.")
            for name in settings.skipped
        },
        "report-subgroups-body": hint("This section is part of the report when the one on the model is."),
        "report-case-body": hint("The sheet of the Case page is about one row. To add it, include individual rows."),
        **{f"report-{name}-body": report.section(name) for name in report.sections},
    }


def _answer(report: Report, rows: bool) -> str:
    """Say what the report holds, and which sections have no answer."""
    missing = [name for name, section in report.sections.items() if not section.body]
    sections = counted(len(report.sections) - len(missing), "section")
    answer = f"The report has {sections}, your notes, and {'some' if rows else 'no'} individual rows."
    return f"{answer} There is no answer on {' and '.join(missing)}." if missing else answer


PAGE = Page(
    "Report",
    "What do I hand to someone else?",
    _layout,
    lambda writer: writer.with_saved("report", [], {"out": "report.html"}, ['analysis.report("report.html")']),
    cards=(show_writing, show_report),
    downloads=(report_file,),
)
