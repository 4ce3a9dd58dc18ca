"""Move cases in and out of the subset, and show what the retrained model does."""

from typing import Any

import numpy as np
from dash import Dash, Input, Output, State, ctx, html
from dash.exceptions import PreventUpdate

from ...core.data.schema import label
from ...core.models.metrics import percent, plain_metric
from ...core.sureness.search import meets
from ...core.workspace.analysis import Analysis
from ...core.workspace.selection import Steps
from ...core.workspace.subsets import Move
from ...core.workspace.workspace import Workspace
from ..figures.sureness import history_figure
from ..palette import class_colours
from ..widgets import parts
from ..widgets.jobs import News, jobs_of, register_job_panel
from ..widgets.parts import Reference, config
from .goal import Goal, settle_goal

_BUTTONS = ("add", "remove", "add-selected", "remove-selected", "empty", "all", "undo")
_MOVES_DRAWN = 200
_CLASSES_LISTED = 12


def register_workbench(app: Dash, workspace: Workspace) -> None:
    register_job_panel(app, workspace, "subset")

    @app.callback(
        Output("subset-jobs", "data"),
        Output("remote", "data-config"),
        Input("subset-model", "value"),
        *(Input(f"subset-{name}", "n_clicks") for name in _BUTTONS),
        State("subset-step", "value"),
        State("selection", "data"),
        State("analysis", "data"),
    )
    def move(model: str, *rest: Any) -> tuple[list[str], str]:
        *_, step, steps, reference = rest
        analysis = workspace.use_model(workspace.current(**reference), model)
        _apply(workspace, analysis, str(ctx.triggered_id).removeprefix("subset-"), step, steps)
        current = workspace.subset(analysis).path()[-1]
        job = workspace.retrained(analysis, current, start=True)
        stale = ["subset", "correct"] if ctx.triggered_id == "subset-model" else ["subset"]
        return [job.id] if job else [], config(layers=stale, occasion=[current.id, model])

    @app.callback(
        Output("subset-tiles", "children"),
        Output("subset-words", "children"),
        Output("subset-history", "figure"),
        Output("subset-confusion", "children"),
        Input("subset-news", "data"),
        Input("pool-news", "data"),
        Input("subset-goal", "value"),
        State("analysis", "data"),
    )
    def show(news: News, pool_news: News, typed: float | None, reference: Reference) -> tuple[Any, ...]:
        if not news:
            raise PreventUpdate
        analysis = workspace.current(**reference)
        full = [workspace.jobs.summary(job)["stop_score"] for job in jobs_of(workspace, pool_news) if job.done]
        goal = settle_goal(analysis, typed, full[0]) if full else None
        path = workspace.subset(analysis).path()[-_MOVES_DRAWN:]
        jobs = [workspace.retrained(analysis, earlier, start=False) for earlier in path]
        results = [workspace.jobs.summary(job) if job and job.done else None for job in jobs]
        history = [(m.size, r["score"], m.words) for m, r in zip(path, results, strict=True) if r]
        return (
            _tiles(workspace, analysis, path[-1], results[-1], goal),
            " ".join(filter(None, [path[-1].words, goal.note if goal else None])),
            history_figure(history, plain_metric(analysis.cases).name, goal.score if goal else None),
            _confusion(analysis, results[-1]),
        )


def _apply(workspace: Workspace, analysis: Analysis, action: str, step: int, steps: Steps) -> None:
    subset, pool = workspace.subset(analysis), analysis.split.pool
    if action in ("add", "remove"):
        subset.step(step, add=action == "add")
    elif action in ("add-selected", "remove-selected"):
        subset.apply(workspace.selected(analysis, steps), add=action == "add-selected")
    elif action == "empty":
        subset.reset(pool[:0], "Emptied the subset.")
    elif action == "all":
        subset.reset(pool, "Took the whole pool.")
    elif action == "undo":
        subset.undo()


def _tiles(workspace: Workspace, analysis: Analysis, move: Move, result: Any, goal: Goal | None) -> html.Div:
    cases, pool, metric = analysis.cases, len(analysis.split.pool), plain_metric(analysis.cases)
    met = bool(result and goal and meets(result["score"], goal.score))
    against = "" if goal is None else f"{'meets' if met else 'below'} the goal of {metric.format(goal.score)}"
    size = html.Span(f"{move.size:,}", **parts.attributes(data_testid="subset-size"))
    facts: list[tuple[str, Any, Any]] = [
        ("In the subset", size, f"of {pool:,} cases in the training pool"),
        (
            f"{metric.title[0].upper()}{metric.title[1:]} on {len(analysis.split.stop):,} other cases",
            html.Span(metric.format(result["score"]), className="met" if met else "") if result else "–",
            against if result else "no model yet",
        ),
        ("Left out", percent(1 - move.size / pool), "were not needed" if met else "counts once the goal is met"),
    ]
    if cases.classes is not None:
        counts = np.bincount(cases.y[workspace.subset(analysis).rows(move.id)], minlength=len(cases.classes))
        names, colours = [label(name) for name in cases.classes], class_colours(analysis)
        keys = [parts.swatch(colours[name], f"{name}: {count:,}") for name, count in zip(names, counts, strict=True)]
        absent = int((counts == 0).sum())
        lack = f"{absent} of {len(names)} classes absent, and so never predicted" if absent and move.size else ""
        facts.append(("By class", html.Span(keys[:_CLASSES_LISTED], className="legend"), lack))
    return parts.tiles(facts)


def _confusion(analysis: Analysis, result: Any) -> Any:
    classes = analysis.cases.classes
    if not result or classes is None or len(classes) > _CLASSES_LISTED:
        return None
    names = [label(name) for name in classes]
    rows = [
        [
            name,
            *(
                html.Span(f"{n:,}", className="right" if i == j else "wrong" if n else "none")
                for j, n in enumerate(row)
            ),
        ]
        for i, (name, row) in enumerate(zip(names, result["confusion"], strict=True))
    ]
    return parts.table(["Is ↓  Predicted →", *names], rows, "confusion")
