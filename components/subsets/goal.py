"""The controls for the goal and the step, which the workbench and the measure share."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import ALL, Dash, Input, Output, State, html

from ...core.errors import InputError, check_range
from ...core.models.metrics import Metric, metric_names
from ...core.sureness.goal import DEFAULT_MARGIN
from ...core.sureness.plan import parse_step
from ...core.workspace.workbench import Setup, Workbench
from ...core.workspace.workspace import Workspace
from ..widgets.parts import Reference, hidden_label, number_input, select, text_input

_CRITERIA = 3
_NOTHING = "none"
_MODES = {"threshold": "at least", "within": "below the whole pool's by at most"}


def goal_controls(bench: Workbench) -> html.Div:
    cases, setup = bench.analysis.cases, bench.setup
    regression = cases.classes is None
    names = ["r2"] if regression else [name for name in metric_names(cases) if not name.startswith("f1:")]
    titles = {name: Metric.for_cases(name, cases).title for name in names}
    kept = [*zip(setup.metric, setup.threshold, setup.within, strict=True), *[(_NOTHING, None, None)] * _CRITERIA]

    def criterion(place: int) -> html.Div:
        metric, threshold, within = kept[place]
        value = threshold if within is None else within
        shown = value if value is None or regression else round(100 * value, 6)
        options = {_NOTHING: "nothing else", **titles} if place else titles
        controls = {
            "Score": select({"goal": "metric", "place": place}, options, names[0] if metric is None else metric),
            "Kind of goal": select(
                {"goal": "mode", "place": place},
                _MODES,
                "within" if within is not None or (regression and threshold is None) else "threshold",
            ),
            "Goal": number_input({"goal": "value", "place": place}, shown, "auto"),
        }
        labelled = [hidden_label(f"{words} {place + 1}", control) for words, control in controls.items()]
        return html.Div(["and" if place else html.B("Goal"), *labelled, "" if regression else "%"], className="goal")

    more = html.Details(
        [html.Summary("More criteria"), *map(criterion, range(1, _CRITERIA))],
        className="settings",
        open=len(setup.metric) > 1,
    )
    return html.Div([criterion(0), None if regression else more], className="goals")


def step_input(bench: Workbench) -> dbc.Input:
    step = bench.setup.step
    typed = f"{100 * step:g}%" if step and step < 1 else str(bench.step)
    return text_input("subset-step", typed, "1%")


def register_goal(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("subset-setup", "data"),
        Output("pool-jobs", "data"),
        Input("subset-model", "value"),
        *(Input({"goal": part, "place": ALL}, "value") for part in ("metric", "mode", "value")),
        *(Input(f"subset-{name}", "value") for name in ("step", "direction", "strategy")),
        State("analysis", "data"),
    )
    def set_up(
        model: str, metrics: list[str], modes: list[str], values: list[float | None], step: str, direction: str,
        strategy: str, reference: Reference,
    ) -> tuple[Any, ...]:  # fmt: skip
        analysis = workspace.use_model(workspace.current(**reference), model)
        whole = 1 if analysis.cases.classes is None else 100
        criteria = [parts for parts in zip(metrics, modes, values, strict=True) if parts[0] != _NOTHING]
        for _, mode, value in criteria:
            check_range("The goal", value or 0, 0, whole)
            if mode == "threshold" and 0 < (value or 0) <= 1 < whole:
                raise InputError(f"The goal is in percent: for {value:.0%}, type {100 * (value or 0):g}.")
        setup = Setup(
            [metric for metric, _, _ in criteria],
            [None if value is None or mode == "within" else value / whole for _, mode, value in criteria],
            [
                None if mode != "within" else DEFAULT_MARGIN if value is None else value / whole
                for _, mode, value in criteria
            ],
            parse_step(step) if step else None,
            direction,
            strategy,
        )
        bench = Workbench(workspace, analysis)
        bench.set_up(setup)
        return [model, vars(setup)], [bench.pool_fit.id]
