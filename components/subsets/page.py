"""Run Model Sureness over many splits, and put the Subsets page together."""

from typing import Any

from dash import Dash, Input, Output, State
from dash.exceptions import PreventUpdate

from ...core.errors import check_range, counted
from ...core.sureness.result import SurenessResult
from ...core.workspace.workspace import Workspace
from ..figures.base import blank
from ..figures.sureness import runs_figure, sizes_figure
from ..widgets.jobs import News, jobs_of, register_job_panel, waiting_words
from ..widgets.parts import Page, Reference, notes, tiles
from ..wording import sureness_answer, sureness_facts
from .goal import settle_goal
from .layout import QUESTION, layout
from .workbench import register_workbench

_MAX_SPLITS = 2_000


def _register(app: Dash, workspace: Workspace) -> None:
    register_workbench(app, workspace)
    register_job_panel(app, workspace, "pool")
    register_job_panel(app, workspace, "sureness")

    @app.callback(Output("pool-jobs", "data"), Input("subset-model", "value"), State("analysis", "data"))
    def train_on_pool(model: str, reference: Reference) -> list[str]:
        return [workspace.predictions(workspace.use_model(workspace.current(**reference), model)).id]

    @app.callback(
        Output("sureness-jobs", "data"),
        Input("pool-news", "data"),
        Input("subset-goal", "value"),
        Input("subset-step", "value"),
        Input("sureness-splits", "value"),
        Input("sureness-direction", "value"),
        Input("sureness-preset", "value"),
        State("analysis", "data"),
    )
    def start(
        news: News,
        typed: float | None,
        step: int | None,
        splits: int | None,
        direction: str,
        preset: str,
        reference: Reference,
    ) -> list[str]:
        if not news or step is None or splits is None:
            raise PreventUpdate
        analysis, [pool] = workspace.current(**reference), jobs_of(workspace, news)
        if not pool.done:
            return []
        check_range("The step", step, 1, len(analysis.split.pool), whole=True)
        check_range("The number of splits", splits, 1, _MAX_SPLITS, whole=True)
        goal = settle_goal(analysis, typed, workspace.jobs.summary(pool)["stop_score"])
        plan = {"step": step, "splits": splits, "direction": direction, "preset": preset}
        workspace.store.set_state(analysis.id, f"subsets {analysis.split_key}", {**plan, "goal": typed})
        return [workspace.jobs.ensure(analysis, "sureness", {"model": analysis.model_key, **plan, **goal.criterion}).id]

    @app.callback(
        Output("sureness-answer", "children"),
        Output("sureness-tiles", "children"),
        Output("sureness-runs", "figure"),
        Output("sureness-sizes", "figure"),
        Output("sureness-notes", "children"),
        Input("sureness-news", "data"),
        Input("pool-news", "data"),
    )
    def show(news: News, pool_news: News) -> tuple[Any, ...]:
        jobs = jobs_of(workspace, news or pool_news)
        if not jobs or (not news and jobs[0].done):
            raise PreventUpdate
        if not news or (summary := workspace.jobs.summary(jobs[0])) is None:
            return waiting_words(jobs[0]), None, blank(), blank(), None
        result = SurenessResult._from_dict(summary)
        answer = sureness_answer(result)
        return (
            answer if jobs[0].done else f"From the first {counted(len(result.runs), 'run')}: {answer}",
            tiles(sureness_facts(result)),
            runs_figure(result),
            sizes_figure(result),
            notes(result.notes),
        )


PAGE = Page("Subsets", QUESTION, layout, _register)
