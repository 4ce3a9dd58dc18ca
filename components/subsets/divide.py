"""Divide and classify: cut one direction into pure and overlap areas, and keep the cases that the cuts need."""

import math
from typing import Any

import numpy as np
from dash import Dash, Input, Output, State, dcc, html
from dash.exceptions import PreventUpdate

from ...core.arrays import Floats, Rows
from ...core.errors import InputError
from ...core.sureness.divide import Area, Division, find_cuts
from ...core.words import counted, number, percent
from ...core.workspace.analysis import Analysis
from ...core.workspace.axes import view_axes
from ...core.workspace.workbench import quick_score
from ...core.workspace.workspace import Workspace
from ..figures.base import blank, graph
from ..figures.division import division_figure
from ..widgets import parts
from ..widgets.jobs import News, job_panel, jobs_of, register_job_panel
from ..widgets.parts import Reference, card, hint
from .status import act

_LDA = "LDA score"


def divide_card(analysis: Analysis) -> html.Section:
    numeric = sorted((a for a in view_axes(analysis).values() if a.levels is None), key=lambda a: -a.separation)
    along = {"lda": _LDA, **{axis.key: axis.name for axis in numeric}}
    slider = dcc.RangeSlider(id="divide-cuts", min=0, max=1, value=[], marks=None, allow_direct_input=False)
    picture = html.Div([graph("divide-figure", 220), parts.named_slider("Cut between areas", slider, "cuts")])
    return card(
        hint(
            "Where one class is alone, the case at the border stands for all the others. Where classes overlap, every "
            "case counts. Move the handles below the chart to shift the cuts. A model that also needs typical cases "
            "will score poorly on these alone: then add a step or two."
        ),
        job_panel("divide"),
        *(dcc.Store(id=f"divide-{name}") for name in ("start", "state")),
        parts.columns(
            picture, html.Div(id="divide-areas", className="stack tight"), widths="minmax(0, 1fr) minmax(0, 1fr)"
        ),
        title="Divide and classify",
        tools=[
            parts.inline("Along", parts.select("divide-axis", along, "lda")),
            act("Select them", "select kept", title="Select the overlap and the border cases"),
            act("Keep overlap and border cases", "divide", primary=True, title="Make them the subset", then="by-hand"),
        ],
        name="divide",
    )


def _values(workspace: Workspace, analysis: Analysis, key: str) -> Floats:
    return workspace.axis_values(analysis, key).astype(float)


def _division(workspace: Workspace, analysis: Analysis, state: dict[str, Any]) -> Division:
    return Division(_values(workspace, analysis, state["axis"]), analysis.cases.y, state["cuts"], state["pure"])


def kept_by_division(workspace: Workspace, analysis: Analysis, state: dict[str, Any] | None) -> Rows:
    if not state:
        raise InputError("The areas have not been found yet.")
    return np.flatnonzero(_division(workspace, analysis, state).kept(analysis.split.pool))


def register_divide(app: Dash, workspace: Workspace) -> None:
    register_job_panel(app, workspace, "divide")

    @app.callback(Output("divide-jobs", "data"), Input("divide-axis", "value"), State("analysis", "data"))
    def score(key: str, reference: Reference) -> list[str]:
        return [workspace.jobs.ensure(workspace.current(**reference), "lda", {}).id] if key == "lda" else []

    @app.callback(
        Output("divide-start", "data"),
        *(Output("divide-cuts", part) for part in ("value", "min", "max", "step", "disabled")),
        Input("divide-axis", "value"),
        Input("divide-news", "data"),
        State("analysis", "data"),
    )
    def find(key: str, news: News, reference: Reference) -> tuple[Any, ...]:
        if key == "lda" and not any(job.done for job in jobs_of(workspace, news)):
            raise PreventUpdate
        analysis = workspace.current(**reference)
        values = _values(workspace, analysis, key)[analysis.split.pool]
        cuts, pure = find_cuts(values, analysis.cases.y[analysis.split.pool])
        known = values[~np.isnan(values)]
        low, high = (float(known.min()), float(known.max())) if len(known) else (0, 0)
        step = 10.0 ** math.floor(math.log10((high - low or 1) / 300))
        ends = [step * (math.floor(low / step) - 5), step * (math.ceil(high / step) + 5)]
        return {"axis": key, "pure": pure, "ends": ends}, cuts or ends[:1], *ends, step, not cuts

    @app.callback(
        Output("divide-state", "data"),
        Output("divide-figure", "figure"),
        Output("divide-areas", "children"),
        Input("divide-start", "data"),
        Input("divide-cuts", "value"),
        Input("subset-setup", "data"),
        State("analysis", "data"),
    )
    def show(start: Any, cuts: list[float], _: Any, reference: Reference) -> tuple[Any, ...]:
        if not start:
            raise PreventUpdate
        analysis, state = workspace.current(**reference), start | {"cuts": sorted(cuts)[: len(start["pure"]) - 1]}
        division, split = _division(workspace, analysis, state), analysis.split
        name = _LDA if state["axis"] == "lda" else view_axes(analysis)[state["axis"]].name
        values, areas = _values(workspace, analysis, state["axis"])[split.pool], division.areas(split.pool, split.stop)
        if np.isnan(values).all():
            return None, blank(f"{name} has no values."), None
        figure = division_figure(values, analysis.cases.y[split.pool], analysis.class_names, name, **_bounds(state))
        kept = np.flatnonzero(division.kept(split.pool))
        answer = f"The overlap and the border cases are {len(kept):,} of the {len(split.pool):,} in the pool."
        if (score := quick_score(analysis, kept)) is not None:
            answer += f" Trained on them alone, the model's accuracy is {percent(score)}."
        if lacking := int(np.isnan(values).sum()):
            answer += f" That includes {counted(lacking, 'case')} with no {name}."
        if not state["cuts"]:
            answer = f"Along {name} the classes overlap everywhere, so there is nothing to cut."
        return state, figure, [html.P(answer, className="lead-in"), _table(analysis, state["cuts"], areas)]


def _bounds(state: dict[str, Any]) -> dict[str, Any]:
    return {"edges": [state["ends"][0], *state["cuts"], state["ends"][1]], "pure": state["pure"]}


def _table(analysis: Analysis, cuts: list[float], areas: list[Area]) -> html.Div:
    def row(place: int, area: Area) -> list[str]:
        ends = [f"over {number(cuts[place - 1])}"] * (place > 0) if cuts else []
        ends += [f"up to {number(cut)}" for cut in cuts[place : place + 1]]
        if not area.pure or area.label is None:
            return [", ".join(ends) or "all", "overlap" if area.size else "empty", f"{area.size:,}", f"{area.tested:,}"]
        training, stop = (
            f"{size:,}, {f'{wrong:,}' if wrong else 'none'} of another class" if size else "0"
            for size, wrong in ((area.size, area.others), (area.tested, area.tested_wrong))
        )
        return [", ".join(ends), analysis.class_names[area.label], training, stop]

    return parts.table(["Area", "Holds", "Pool cases", "Stop cases"], [row(*pair) for pair in enumerate(areas)])
