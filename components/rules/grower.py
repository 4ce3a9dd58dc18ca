"""The Additive Hyperblock Grower: a live table of its steps, and a slider that replays them on the chart."""

from typing import Any

import numpy as np
from dash import Dash, Input, Output, State, ctx, dcc, html, no_update
from dash.exceptions import PreventUpdate

from ...core.words import counted
from ...core.workspace.rules import RuleDesk
from ...core.workspace.selection import rows_selection
from ...core.workspace.workspace import Workspace
from ..widgets import parts
from ..widgets.bands import BANDS_DRAWN, stored_bands
from ..widgets.jobs import News, job_panel, jobs_of, register_job_panel
from ..widgets.parts import Reference, card, config, inline, number_input


def grower_card() -> html.Section:
    slider = dcc.Slider(
        id="grower-stage", min=0, max=1, step=1, value=0, marks=None, allow_direct_input=False, updatemode="drag"
    )
    return card(
        html.P(id="grower-words", className="hint", role="status"),
        html.Label([html.Span("Replay"), parts.named_slider("Step to replay", slider)], className="replay"),
        job_panel("grower"),
        html.Div(id="grower-table", className="scrolling"),
        title="How the rules grow as cases arrive",
        tools=[inline("Cases a step", number_input("grower-step", None, "auto"))],
    )


def register_grower(app: Dash, workspace: Workspace) -> None:
    register_job_panel(app, workspace, "grower")

    @app.callback(
        Output("grower-jobs", "data"),
        Input("rules-news", "data"),
        Input("grower-step", "value"),
        State("analysis", "data"),
    )
    def start(news: News, step: int | None, reference: Reference) -> list[str]:
        if not news or (desk := RuleDesk(workspace, workspace.current(**reference))).found is None:
            return []
        asked = {"settings": desk.found["settings"], "bands": desk.settings.bands, "move": desk.move, "step": step}
        return [workspace.jobs.ensure(desk.analysis, "grower", asked).id]

    @app.callback(
        Output("grower-table", "children"),
        Output("grower-words", "children"),
        Output("grower-stage", "max"),
        Output("grower-stage", "value"),
        Output("parcoords", "data-config", allow_duplicate=True),
        Output("remote", "data-config", allow_duplicate=True),
        Input("grower-news", "data"),
        Input("grower-stage", "value"),
        Input("rules-drawn", "data"),
        State("analysis", "data"),
        prevent_initial_call=True,
    )
    def show(news: News, shown: int, drawn: Any, reference: Reference) -> tuple[Any, ...]:
        summary = workspace.jobs.summary(jobs_of(workspace, news)[0]) or {} if news else {}
        stages = summary.get("stages", [])
        # Choosing a rule takes the chart back from the replay.
        shown = 0 if "rules-drawn" in ctx.triggered_prop_ids.values() else min(shown or 0, len(stages))
        if not stages and drawn is None:
            raise PreventUpdate
        table = _table(stages, shown) if stages else None
        frame = (max(len(stages), 1), shown if ctx.triggered_id != "grower-stage" else no_update)
        if not shown:
            words = " ".join([_summary(stages), *summary["notes"]]) if stages else ""
            return (
                table,
                words,
                *frame,
                config(**drawn or {}),
                config(marks=[]) if ctx.triggered_id == "grower-stage" else no_update,
            )
        desk, stage = RuleDesk(workspace, workspace.current(**reference)), stages[shown - 1]
        [rows] = rows_selection(desk.analysis, np.array(summary["order"][: stage["size"]]), "")
        words = f"In the chart: {counted(len(stage['blocks']), 'rule')} on {counted(stage['size'], 'case')}."
        words += f" The {BANDS_DRAWN} largest are drawn." * (len(stage["blocks"]) > BANDS_DRAWN)
        if stage["newcomers"]:
            words += (
                f" Of the next {stage['newcomers']:,} they get {len(stage['misclassified']):,} wrong, which are dashed."
            )
        return (
            table,
            words,
            *frame,
            config(bands=stored_bands(desk, stage["blocks"]), rows=rows["rows"]),
            config(marks=stage["misclassified"]),
        )


def _summary(stages: list[dict[str, Any]]) -> str:
    wrong, tried = sum(len(stage["misclassified"]) for stage in stages), sum(stage["newcomers"] for stage in stages)
    return (
        f"Each step builds the rules anew, and tries them on the next cases: {wrong:,} of {tried:,} were wrong. "
        "Move the slider to see each step in the chart."
    )


def _table(stages: list[dict[str, Any]], shown: int) -> Any:
    def row(step: int, stage: dict[str, Any]) -> list[Any]:
        missed = f"{len(stage['misclassified']):,} of {stage['newcomers']:,}" if stage["newcomers"] else "–"
        cells = [str(step), f"{stage['size']:,}", f"{len(stage['blocks']):,}", f"{stage['mean_size']:,.1f}", missed]
        return [html.Mark(cell) for cell in cells] if step == shown else cells

    header = ["Step", "Cases", "Rules", "Mean size of a rule", "Next cases misclassified"]
    return parts.table(header, [row(step, stage) for step, stage in enumerate(stages, start=1)])
