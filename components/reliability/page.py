"""Callbacks of the Reliability page."""

from dataclasses import asdict
from typing import Any

import numpy as np
from dash import Dash, Input, Output, State, ctx
from dash.exceptions import PreventUpdate

from ...core.arrays import AnyArray, Rows
from ...core.data.splits import sample_rows
from ...core.errors import check_range, counted
from ...core.workspace.analysis import Analysis
from ...core.workspace.reliability import Reliability, RUSettings
from ...core.workspace.selection import Steps
from ...core.workspace.workspace import Workspace
from ..figures.base import blank
from ..figures.reliability import map_figure
from ..palette import class_colours
from ..widgets.jobs import News, jobs_of, register_job_panel, waiting_words
from ..widgets.parts import Page, Reference, config, notes
from ..wording import reliability_answer
from .layout import QUESTION, layout
from .verdict import neighbour_table, point_words, row_words, verdict

_MAX_DOTS = 1_200
_MAX_NEIGHBORS = 200
_AXES = [Input("ru-x", "value"), Input("ru-y", "value"), Input("ru-mode", "value")]
_RESULTS = [Input("ru-news", "data"), Input("ru-settings", "data")]

Case = dict[str, Any]
"""The chosen `row` and, if the map was clicked since, the `point` on it."""


def _register(app: Dash, workspace: Workspace) -> None:
    register_job_panel(app, workspace, "ru")

    def scored(news: News, settings: dict[str, Any], reference: Reference) -> tuple[Analysis, Reliability]:
        if not news or not (vicinity := jobs_of(workspace, news)[0]).done:
            raise PreventUpdate
        analysis = workspace.current(**reference)
        return analysis, workspace.reliability(analysis, RUSettings(**settings), vicinity)

    def predictions(news: News) -> AnyArray | None:
        job = jobs_of(workspace, news)[1]
        return workspace.jobs.columns(job)["predicted"].to_numpy() if job.done else None

    @app.callback(
        Output("ru-jobs", "data"),
        Output("ru-settings", "data"),
        Input("ru-model", "value"),
        Input("ru-k", "value"),
        Input("ru-outliers", "value"),
        State("analysis", "data"),
    )
    def start(model: str, k: int | None, percent: float | None, reference: Reference) -> tuple[Any, ...]:
        if k is None or percent is None:
            raise PreventUpdate
        check_range("The number of neighbours", k, 1, _MAX_NEIGHBORS, whole=True)
        check_range("The share of outliers, in percent,", percent, 0, 100)
        analysis, settings = workspace.use_model(workspace.current(**reference), model), RUSettings(k, percent / 100)
        workspace.store.set_state(analysis.id, "reliability", asdict(settings))
        return [workspace.vicinity(analysis, settings).id, workspace.predictions(analysis).id], asdict(settings)

    @app.callback(
        Output("ru-answer", "children"),
        Output("ru-notes", "children"),
        Output("remote", "data-config", allow_duplicate=True),
        *_RESULTS,
        State("analysis", "data"),
        prevent_initial_call=True,
    )
    def answer(news: News, settings: dict[str, Any], reference: Reference) -> tuple[Any, ...]:
        if not news:
            raise PreventUpdate
        jobs = jobs_of(workspace, news)
        stale = config(layers=["weak_ru", "strong_ru", "correct"], occasion=[[job.id for job in jobs], settings])
        if (predicted := predictions(news)) is None or not jobs[0].done:
            return waiting_words(next(job for job in jobs if not job.done)), None, stale
        analysis, reliability = scored(news, settings, reference)
        sentence = reliability_answer(reliability.warnings(predicted), regression=analysis.cases.classes is None)
        return sentence, notes(workspace.jobs.summary(jobs[0])["notes"]), stale

    @app.callback(
        Output("ru-case", "data"),
        Output("ru-row", "value"),
        Input("ru-weak", "clickData"),
        Input("ru-strong", "clickData"),
        Input("ru-row", "value"),
        Input("selection", "data"),
        *_AXES,
        *_RESULTS,
        State("ru-case", "data"),
        State("analysis", "data"),
    )
    def choose(weak: Any, strong: Any, typed: int | None, steps: Steps, *rest: Any) -> tuple[Case, int]:
        *_, news, settings, before, reference = rest
        analysis, reliability = scored(news, settings, reference)
        case: Case = {"row": before["row"] if before else reliability.riskiest_unseen(), "point": None}
        if ctx.triggered_id in ("ru-weak", "ru-strong"):
            clicked = (weak if ctx.triggered_id == "ru-weak" else strong)["points"][0]
            case |= (
                {"row": clicked["customdata"]} if "customdata" in clicked else {"point": [clicked["x"], clicked["y"]]}
            )
        elif ctx.triggered_id == "ru-row":
            if typed is None:
                raise PreventUpdate
            check_range("The row", typed, 0, len(analysis.cells) - 1, whole=True)
            case["row"] = typed
        elif ctx.triggered_id == "selection" or not before:
            selected = np.flatnonzero(workspace.selected(analysis, steps))
            if len(selected) == 1:
                case["row"] = int(selected[0])
        return case, case["row"]

    @app.callback(
        Output("ru-weak", "figure"),
        Output("ru-strong", "figure"),
        Output("ru-caption", "children"),
        Input("ru-case", "data"),
        *_states(),
        State("selection", "data"),
        State("analysis", "data"),
        prevent_initial_call=True,
    )
    def draw_maps(
        case: Case, x: str, y: str, mode: str, news: News, settings: Any, steps: Steps, reference: Reference
    ) -> tuple[Any, ...]:
        analysis, reliability = scored(news, settings, reference)
        cases, pool, features = analysis.cases, analysis.split.pool, (int(x), int(y))
        if x == y:
            lack = "Choose two different features." if len(cases.schema.names) > 1 else "A map needs two features."
            return blank(lack), blank(lack), ""
        ru = reliability.map(features, case["row"] if mode == "slice" else None)
        dots = sample_rows(cases, pool, _MAX_DOTS, seed=0)
        marks: dict[str, Any] = {
            "selected": workspace.selected(analysis, steps) if steps else None,
            "marked": tuple(case["point"] or cases.values[case["row"], list(features)]),
        }
        maps = [
            map_figure(ru, score, cases, dots, class_colours(analysis), **marks) for score in ("weak_ru", "strong_ru")
        ]
        return *maps, _caption(analysis, features, dots, case["row"] if mode == "slice" else None)

    @app.callback(
        Output("ru-verdict", "children"),
        Output("ru-neighbours", "children"),
        Output("parcoords", "data-config", allow_duplicate=True),
        Input("ru-case", "data"),
        *_states(),
        State("analysis", "data"),
        prevent_initial_call=True,
    )
    def explain(
        case: Case, x: str, y: str, mode: str, news: News, settings: Any, reference: Reference
    ) -> tuple[Any, ...]:
        analysis, reliability = scored(news, settings, reference)
        row, features, through = case["row"], (int(x), int(y)), case["row"] if mode == "slice" else None
        if case["point"] is None:
            evidence, about = reliability.of_row(row), row_words(analysis, row, predictions(news))
        else:
            evidence, row = reliability.of_point(features, case["point"], through), None
            about = point_words(analysis, features, case["point"], through)
        highlight = {"row": row, "neighbours": evidence.neighbors.tolist()}
        return verdict(analysis, evidence, about), neighbour_table(analysis, evidence, row), config(highlight=highlight)


def _states() -> list[State]:
    """What `choose` already listens to, and passes on by writing the case anew."""
    return [State(given.component_id, given.component_property) for given in (*_AXES, *_RESULTS)]


def _caption(analysis: Analysis, features: tuple[int, int], dots: Rows, through: int | None) -> str:
    cases, pool = analysis.cases, analysis.split.pool
    shown = "the training cases" if len(dots) == len(pool) else f"{len(dots):,} of {len(pool):,} training cases"
    words = [f"Dots are {shown}, nudged apart where they would coincide. Click a dot or any spot."]
    if cases.classes is None:
        words.append(f"They run from violet (low {analysis.table.target}) to amber (high).")
    if lacking := int(np.isnan(cases.values[dots][:, list(features)]).any(axis=1).sum()):
        words.append(f"Not drawn: {counted(lacking, 'case')} with a missing value.")
    if through is not None:
        words.append(f"The other features keep the values of row {through}.")
    elif len(cases.schema.names) > 2:
        words.append(
            f"The shading knows only these two features; a row's own scores use all {len(cases.schema.names):,}."
        )
    return " ".join(words)


PAGE = Page("Reliability", QUESTION, layout, _register)
