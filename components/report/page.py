"""The Report page: the report as it will be, with a box to write in below each part."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update, set_props

from ...core.errors import InputError
from ...core.words import counted
from ...core.workspace.analysis import Analysis
from ...core.workspace.findings import QUESTIONS, Findings
from ...core.workspace.workspace import Workspace
from ..widgets import parts
from ..widgets.jobs import News, job_panel, register_job_panel
from ..widgets.parts import Page, Reference, card, field, hint
from .document import Report
from .draft import Draft, default_title
from .pieces import TITLES

_NOTED = ("summary", *TITLES)


def _layout(workspace: Workspace, analysis: Analysis) -> list[Any]:
    draft, _ = Draft.kept(workspace.store, analysis), analysis.split

    def box(name: str, label: str) -> html.Label:
        text = draft.notes.get(name, "")
        return field(label, dbc.Textarea(id={"report": name}, value=text, rows=2, className="note-box"))

    def line(name: str, value: str, placeholder: str) -> dbc.Input:
        return dbc.Input(id=f"report-{name}", value=value, size="sm", placeholder=placeholder)

    def part(name: str) -> html.Div:
        return html.Div(id=f"report-{name}-body", className="stack")

    first = [
        part("overview"),
        box("summary", "Your summary, for the first screen"),
        part("holds"),
    ]
    sections = [
        html.Section([part(name), box(name, f"Your note on “{title}”")], id=f"report-{name}")
        for name, title in TITLES.items()
    ]
    choices = card(
        parts.button("Download the report", "report-download", primary=True),
        hint("One HTML file that opens without Surelens or a network. For a PDF, open it and print."),
        field("Title", line("title", draft.title, default_title(analysis))),
        field("Written by", line("author", draft.author, "")),
        html.Fieldset(
            [
                html.Legend("Sections"),
                dbc.Checklist(
                    id="report-questions",
                    options=[{"value": name, "label": name.title()} for name in QUESTIONS],
                    value=draft.questions,
                    className="two-columns",
                ),
            ]
        ),
        dbc.Checkbox(id="report-rows", label="Include individual rows", value=False),
        hint("Each section has the settings of its page. Snapshots, saved selections and edited rules go along."),
        title="Hand it over",
    )
    sheet = html.Div(
        [html.Div(first, className="stack"), *sections, html.Section(part("origin"))], className="card report"
    )
    return [
        parts.page_head(PAGE.question, name="report"),
        job_panel("report"),
        dcc.Download(id="report-file"),
        dcc.Store(id="report-typed"),
        html.Div(
            [html.Div(choices, className="beside"), sheet],
            className="report-page",
            **parts.attributes(data_typing="report-typed"),
        ),
    ]


def _answer(report: Report, rows: bool) -> str:
    missing = [name for name, section in report.sections.items() if not section.body]
    sections = counted(len(report.sections) - len(missing), "section")
    answer = f"One file with {sections}, your notes, and {'some' if rows else 'no'} individual rows."
    return answer + f" There is no answer on {' and '.join(missing)}." * bool(missing)


def _register(app: Dash, workspace: Workspace) -> None:
    register_job_panel(app, workspace, "report")

    @app.callback(
        Output("report-answer", "children"),
        *(Output(f"report-{name}-body", "children") for name in ("overview", "holds", *TITLES, "origin")),
        *(Output(f"report-{name}", "hidden") for name in QUESTIONS),
        Output("report-download", "disabled"),
        Input("report-questions", "value"),
        Input("report-rows", "value"),
        Input("report-news", "data"),
        State("report-jobs", "data"),
        State("analysis", "data"),
    )
    def show(ticked: list[str], rows: bool, _: News, watched: Any, reference: Reference) -> tuple[Any, ...]:
        findings = Findings(workspace, workspace.current(**reference))
        jobs = findings.jobs(questions := [name for name in QUESTIONS if name in ticked])
        unfinished = [job.id for job in jobs if not job.done]
        if ctx.triggered_id == "report-news" and unfinished == watched and any(job.active for job in jobs):
            return (no_update,) * len(ctx.outputs_list)  # a job has got further, but none has ended
        set_props("report-jobs", {"data": unfinished})
        report, busy = Report(findings, questions, rows=rows), any(job.active for job in jobs)
        return (
            "Working it out…" if busy else _answer(report, rows),
            report.overview(),
            report.holds(),
            *(report.section(name) if name in report.sections else None for name in TITLES),
            report.origin(),
            *(name not in questions for name in QUESTIONS),
            busy,
        )

    written: list[tuple[Any, str]] = [
        ("report-title", "value"),
        ("report-author", "value"),
        ({"report": ALL}, "value"),
        ("report-questions", "value"),
    ]

    def drafted(title: str, author: str, notes: list[str], ticked: list[str]) -> Draft:
        kept = {name: text for name, text in zip(_NOTED, notes, strict=True) if text}
        return Draft(title or "", author or "", kept, [name for name in QUESTIONS if name not in ticked])

    # Not at each key, since those saves could land out of order. Nor by the boxes' own `debounce`, which would hold
    # the last words back from a download.
    @app.callback(
        Input("report-typed", "data"),
        Input("report-questions", "value"),
        State("analysis", "data"),
        *(State(*control) for control in written),
        prevent_initial_call=True,
    )
    def keep(*given: Any) -> None:
        reference, *texts = given[-len(written) - 1 :]
        drafted(*texts).keep(workspace.store, workspace.current(**reference))

    @app.callback(
        Output("report-file", "data"),
        Input("report-download", "n_clicks"),
        State("report-rows", "value"),
        State("analysis", "data"),
        *(State(*control) for control in written),
        prevent_initial_call=True,
    )
    def download(_: int, rows: bool, reference: Reference, *given: Any) -> dict[str, Any]:
        findings, draft = Findings(workspace, workspace.current(**reference)), drafted(*given)
        if any(job.active for job in findings.jobs(draft.questions)):
            raise InputError("Some sections are still being worked out. Wait for them, or untick them.")
        content = Report(findings, draft.questions, rows=rows).file(draft)
        return {"content": content, "filename": f"{findings.analysis.name} - report.html", "type": "text/html"}


PAGE = Page("Report", "What do I hand to someone else?", _layout, _register)
