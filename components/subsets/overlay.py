"""The subset's own hyperblocks, drawn over it and rebuilt as it changes."""

from dataclasses import replace
from typing import Any

from dash import Dash, Input, Output, State

from ...core.errors import InputError
from ...core.words import counted
from ...core.workspace.rules import RuleDesk, rules_job
from ...core.workspace.workspace import Workspace
from ..widgets.bands import stored_bands
from ..widgets.jobs import News, jobs_of, register_job_panel
from ..widgets.parts import Reference, config


def register_overlay(app: Dash, workspace: Workspace) -> None:
    register_job_panel(app, workspace, "overlay")

    @app.callback(
        Output("overlay-jobs", "data"),
        Input("subset-overlay", "value"),
        Input("subset-move", "data"),
        State("analysis", "data"),
    )
    def build(wanted: bool, move: int | None, reference: Reference) -> list[str]:
        if not wanted or move is None:
            return []
        desk = RuleDesk(workspace, workspace.current(**reference))
        try:
            return [rules_job(workspace, desk.analysis, replace(desk.settings, minimize=False), move, "overlay").id]
        except InputError:  # the workbench already says that the subset is too small
            return []

    @app.callback(
        Output("parcoords", "data-config", allow_duplicate=True),
        Output("subset-overlay", "label"),
        Input("overlay-news", "data"),
        State("analysis", "data"),
        prevent_initial_call=True,
    )
    def draw(news: News, reference: Reference) -> tuple[Any, ...]:
        if not news or not (job := jobs_of(workspace, news)[0]).done:
            return config(subset=True), "Draw its rules"
        blocks = workspace.jobs.summary(job)["blocks"]
        bands = stored_bands(RuleDesk(workspace, workspace.current(**reference)), blocks)
        part = f"{len(bands)} of " * (len(bands) < len(blocks))
        return config(subset=True, bands=bands), f"Draw {part}its {counted(len(blocks), 'rule')}"
