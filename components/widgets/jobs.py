"""A progress bar with Cancel, for a page's jobs.

The page writes job ids to `<name>-jobs`, and redraws when `<name>-news` changes.
"""

from typing import Any

from dash import Dash, Input, Output, State, ctx, dcc, html, no_update

from ...core.workspace.jobs import Job
from ...core.workspace.workspace import Workspace
from .parts import attributes, button

News = list[list[Any]] | None
"""Each job's id and version."""

_POLL_MS = 500


def job_panel(name: str) -> html.Div:
    bar = html.Div(
        [
            html.Span(id=f"{name}-job-words", role="status"),
            html.Progress(id=f"{name}-job-bar", max="1", **attributes(aria_label="Progress")),
            button("Cancel", f"{name}-cancel"),
            button("Run again", f"{name}-retry"),
        ],
        id=f"{name}-job",
        className="job",
        hidden=True,
    )
    poll = dcc.Interval(id=f"{name}-poll", interval=_POLL_MS, disabled=True)
    return html.Div([dcc.Store(id=f"{name}-jobs"), dcc.Store(id=f"{name}-news"), poll, bar], className="job-panel")


def jobs_of(workspace: Workspace, news: News) -> list[Job]:
    return [workspace.jobs.get(job_id) for job_id, _ in news or []]


def register_job_panel(app: Dash, workspace: Workspace, name: str) -> None:
    @app.callback(
        Output(f"{name}-news", "data"),
        Output(f"{name}-poll", "disabled"),
        Output(f"{name}-job", "hidden"),
        Output(f"{name}-job", "className"),
        Output(f"{name}-job-words", "children"),
        Output(f"{name}-job-bar", "value"),
        Input(f"{name}-jobs", "data"),
        Input(f"{name}-poll", "n_intervals"),
        State(f"{name}-news", "data"),
    )
    def watch(job_ids: list[str] | None, _: int, before: News) -> tuple[Any, ...]:
        jobs = [workspace.jobs.get(job_id) for job_id in job_ids or []]
        news = [[job.id, job.version] for job in jobs]
        shown = min((job for job in jobs if not job.done), key=lambda job: not job.active, default=None)
        changed = news if news != (before or []) else no_update
        if shown is None:
            return changed, True, True, "job", "", None
        progress = None if shown.progress is None else str(shown.progress)
        return changed, not shown.active, False, "job" if shown.active else "job stopped", shown.words, progress

    # Apart from `watch`, whose answers Dash drops when the next poll overtakes them.
    @app.callback(
        Output(f"{name}-jobs", "data", allow_duplicate=True),
        Input(f"{name}-cancel", "n_clicks"),
        Input(f"{name}-retry", "n_clicks"),
        State(f"{name}-jobs", "data"),
        prevent_initial_call=True,
    )
    def cancel_or_retry(_cancel: int, _retry: int, job_ids: list[str]) -> list[str]:
        for job_id in job_ids:
            if ctx.triggered_id == f"{name}-cancel":
                workspace.jobs.cancel(job_id)
            else:
                workspace.jobs.retry(job_id)
        return job_ids


def waiting_words(job: Job) -> str:
    """The headline of a page whose answer is not there, or not yet."""
    return "Working it out…" if job.active else "No answer yet: the computation did not finish."
