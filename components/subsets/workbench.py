"""Carry out what the user does on the workbench, and show the outcome, in one round trip."""

import threading
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from dash import Dash, Input, Output, State, ctx, no_update, set_props
from dash.exceptions import PreventUpdate

from ...core.errors import InputError
from ...core.sureness.goal import DEFAULT_MARGIN, meets
from ...core.workspace.selection import Steps, rows_selection
from ...core.workspace.training import training_choice
from ...core.workspace.workbench import PROPOSALS_SHOWN, Workbench
from ...core.workspace.workspace import Workspace
from ..figures.sureness import history_figure
from ..widgets.jobs import register_job_panel
from ..widgets.parts import config, tell
from ..wording.subsets import checks_words
from . import status
from .cost import cost_report
from .divide import kept_by_division

_MOVES_DRAWN = 200


@dataclass
class _Page:
    """What the page holds that is not stored, as it comes in and as it goes back."""

    playing: dict[str, Any] | None
    """The `steps` taken so far, and whether it is `once` only."""
    compared: list[int]
    selection: Steps
    name: str | None
    division: dict[str, Any] | None
    remark: str | None = None
    views: dict[str, Any] = field(default_factory=dict)


def register_workbench(app: Dash, workspace: Workspace) -> None:
    register_job_panel(app, workspace, "subset")
    # Two quick clicks must become two steps, not the same step twice.
    one_at_a_time = threading.Lock()

    @app.callback(
        *(Output(f"subset-{part}", "children") for part in ("tiles", "words", "controls", "proposals", "errors")),
        *(Output(f"subset-{part}", "children") for part in ("snapshots", "checks", "cost")),
        Output("subset-history", "figure"),
        Output("remote", "data-config"),
        Output("subset-playing", "data"),
        Output("subset-compared", "data"),
        Output("subset-move", "data"),
        Output("subset-tick", "max_intervals"),
        Input("subset-action", "data"),
        Input("subset-history", "clickData"),
        Input("subset-tick", "n_intervals"),
        Input("subset-setup", "data"),
        Input("subset-news", "data"),
        Input("pool-news", "data"),
        State("subset-jobs", "data"),
        State("analysis", "data"),
        State("subset-playing", "data"),
        State("subset-compared", "data"),
        State("selection", "data"),
        State("snapshot-name", "value"),
        State("divide-state", "data", allow_optional=True),
    )
    def work(action: Any, click: Any, ticks: int | None, setup: Any, *rest: Any) -> tuple[Any, ...]:
        if not setup:
            raise PreventUpdate
        _, _, watched, reference, playing, compared, *held = rest
        analysis, page = workspace.current(**reference), _Page(playing, compared or [], *held)
        causes = set(ctx.triggered_prop_ids.values())
        with one_at_a_time:
            try:
                if "subset-action" in causes:
                    _act(workspace, Workbench(workspace, analysis), page, *action["what"])
                elif "subset-history" in causes and click:
                    _act(workspace, Workbench(workspace, analysis), page, "go", click["points"][0]["customdata"])
                    set_props("subset-history", {"clickData": None})
                if page.playing and causes & {"subset-tick", "subset-action"}:
                    _play(Workbench(workspace, analysis), page)
            except InputError as error:
                page.playing = None
                tell(str(error))
            bench = Workbench(workspace, analysis)
            jobs = [job for job in (bench.fit, bench.proposal, bench.cost) if job]
        unfinished = [job.id for job in jobs if job.active or job.status in ("cancelled", "interrupted")]
        if unfinished != (watched or []):
            set_props("subset-jobs", {"data": unfinished})
        proposed = workspace.jobs.summary(bench.proposal) if bench.proposal.done else None
        stale = ["correct"] if "subset-setup" in causes else []
        if training_choice(workspace.store, analysis) == "subset":
            stale = ["correct", "weak_ru", "strong_ru"]
        views = {
            "layers": ["subset", *stale],
            "marks": proposed["rows"][:PROPOSALS_SHOWN] if proposed else [],
            "occasion": [bench.history.current.id, analysis.model_key],
        }
        cost = workspace.jobs.summary(bench.cost) if bench.cost and bench.cost.done else None
        return (
            status.tiles(bench),
            status.words(bench, page.remark),
            status.controls(bench, bool(page.playing)),
            status.proposals(bench, proposed),
            status.errors(bench),
            status.snapshots(bench, page.compared),
            checks_words(bench),
            cost_report(bench, cost),
            _history(bench),
            config(**views | page.views | ({"occasion": action["at"]} if page.views else {})),
            page.playing,
            page.compared,
            bench.history.current.id,
            (ticks or 0) + 1 if page.playing else no_update,
        )


def _act(workspace: Workspace, bench: Workbench, page: _Page, action: str, *given: Any) -> None:
    analysis, subset, pool = bench.analysis, bench.subset, bench.analysis.split.pool
    if action != "select":
        page.playing = {"steps": 0, "once": action == "step"} if action in ("step", "play") else None
    match action, given:
        case (("add" | "remove" | "pin" | "ban" | "release"), ()):
            subset.apply(action, np.flatnonzero(workspace.selected(analysis, page.selection)), "from the selection")
        case (("add" | "remove" | "pin" | "ban"), (row,)):
            subset.apply(action, np.array([row]))
        case "empty", ():
            subset.reset(pool[:0], "Emptied the subset.")
        case "all", ():
            subset.reset(pool, "Took the whole pool.")
        case "run", (job, run):
            subset.reset(workspace.run_rows(analysis, job, run), f"Started from the subset of run {run + 1}.")
        case "divide", ():
            subset.reset(kept_by_division(workspace, analysis, page.division), "Kept the overlap and the border cases.")
        case (("undo" | "redo"), ()):
            (subset.undo if action == "undo" else subset.redo)()
            page.remark = f"{'Undid' if action == 'undo' else 'Redid'} a move."
        case "go", (move,):
            subset.go_to(move)
            page.remark = f"Went to where things stood after: {subset.history().current.words}"
        case "name", ():
            subset.name(bench.history.current.id, page.name or "")
            set_props("snapshot-name", {"value": ""})
        case "forget", (move,):
            subset.name(move, None)
        case "compare", (move,):
            others = [other for other in page.compared if other != move]
            page.compared = others if move in page.compared else [*others[-1:], move]
        case "check", ():
            bench.check()
        case "lower", ():
            _lower_goal(bench)
        case "select", (rows, words):
            page.views["select"] = rows_selection(analysis, np.array(rows), words)
        case "select kept", ():
            rows = kept_by_division(workspace, analysis, page.division)
            page.views["select"] = rows_selection(analysis, rows, "the overlap and the border cases")


def _play(bench: Workbench, page: _Page) -> None:
    assert page.playing
    if page.playing["once"]:
        page.playing = None if bench.take_step() else page.playing
    elif (steps := bench.play(page.playing["steps"])) is not None:
        page.playing = {"steps": steps, "once": False}
    else:
        growing = bench.setup.direction == "grow"
        page.playing = None
        page.remark = "The goal is met." if growing else "The next step missed the goal, so it was undone."


def _lower_goal(bench: Workbench) -> None:
    """Turn each criterion that the whole pool misses into a margin, by way of the controls."""
    if (aim := bench.aim) is None:
        return
    margin = DEFAULT_MARGIN * (1 if bench.analysis.cases.classes is None else 100)
    for place in np.flatnonzero(~meets(aim.full_scores[:, None], aim.thresholds[:, None])).tolist():
        set_props({"goal": "mode", "place": place}, {"value": "within"})
        set_props({"goal": "value", "place": place}, {"value": margin})


def _history(bench: Workbench) -> Any:
    done, undone = bench.history.done[-_MOVES_DRAWN:], bench.history.undone[:_MOVES_DRAWN]
    moves = [*done, *undone]
    scored = [
        (move, float(score[0])) for move, score in zip(moves, bench.scores(moves), strict=True) if score is not None
    ]
    goal = None if bench.aim is None else float(bench.aim.thresholds[0])
    return history_figure(scored, bench.history.current.id, bench.goal.metric, goal)
