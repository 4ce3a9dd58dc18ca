"""Feature by feature: which ones the model leans on, and how noisy each already is."""

from typing import Any

from dash import Dash, Input, Output, State, html
from dash.exceptions import PreventUpdate

from ...core.noise.estimate import ColumnDDR
from ...core.noise.ranking import Loss
from ...core.workspace.noise import ranking_question
from ...core.workspace.workspace import Workspace
from ..figures.base import graph
from ..figures.noise import losses_figure
from ..widgets import parts
from ..widgets.jobs import News, job_panel, jobs_of, register_job_panel
from ..widgets.parts import Reference, card, hint
from ..wording.noise import losses_answer

_LISTED = 200


def features_cards() -> html.Div:
    matter = card(
        job_panel("ranking"),
        html.Div(id="noise-ranking", className="stack tight"),
        title="Which measurements matter?",
        name="matter",
    )
    own = card(
        job_panel("own"),
        html.Div(id="noise-own", className="stack tight"),
        title="How noisy is my table already?",
        name="own",
    )
    return parts.columns(matter, own, widths="1fr 1fr")


def register_features(app: Dash, workspace: Workspace) -> None:
    register_job_panel(app, workspace, "ranking")
    register_job_panel(app, workspace, "own")

    @app.callback(
        Output("ranking-jobs", "data"),
        Output("own-jobs", "data"),
        Input("noise-news", "data"),
        State("noise-asked", "data"),
        State("analysis", "data"),
    )
    def start(news: News, asked: Any, reference: Reference) -> tuple[list[str], list[str]]:
        """After the curves, which should have the cores to themselves."""
        if not news or not jobs_of(workspace, news)[0].done:
            return [], []
        analysis, question = workspace.current(**reference), ranking_question(asked)
        ranking = [workspace.jobs.ensure(analysis, "ranking", question).id] if question else []
        return ranking, [workspace.jobs.ensure(analysis, "own noise", {}).id]

    @app.callback(Output("noise-ranking", "children"), Input("ranking-news", "data"), State("analysis", "data"))
    def rank(news: News, reference: Reference) -> Any:
        if not news or not (job := jobs_of(workspace, news)[0]).done:
            return hint("Once the curves for a noise on the features are done, each feature is spoiled in turn.")
        found, asked = workspace.jobs.summary(job), workspace.jobs.params(job)
        losses, model = (
            [Loss(**loss) for loss in found["losses"]],
            workspace.current(**reference).models[asked["models"][0]],
        )
        how = (
            "The model is trained with the spoiled feature, so one that others can stand in for costs nothing; "
            "“in use only” shows what a failing sensor would cost."
            if asked["design"]["when"] == "always"
            else "The model is trained on the data as measured, and then meets the spoiled feature."
        )
        tried = f" The {len(losses)} most telling of {found['of']:,} features were tried." * (len(losses) < found["of"])
        return [
            html.P(losses_answer(losses, model, found["metric"]), className="lead-in"),
            graph("noise-losses", 60 + 22 * min(len(losses), 12), losses_figure(losses[:12], found["metric"])),
            hint(how + tried),
        ]

    @app.callback(Output("noise-own", "children"), Input("own-news", "data"))
    def own(news: News) -> Any:
        if not news or not (job := jobs_of(workspace, news)[0]).done:
            raise PreventUpdate
        found = [ColumnDDR(**column) for column in workspace.jobs.summary(job)["columns"]]
        known = sorted(
            (column for column in found if column.estimate is not None), key=lambda column: column.estimate or 0
        )
        answer = "No column's noise can be estimated from the others."
        if known:
            answer = (
                f"{known[0].feature} shares the least with the other columns. "
                f"If the rest of it is noise, its DDR is about {known[0].estimate:.2f}."
            )
        rows = [
            [
                column.feature,
                "–" if column.lower_bound is None else f"{column.lower_bound:.2f}",
                html.Small(f"not identifiable: {column.why_not}")
                if column.estimate is None
                else html.B(f"{column.estimate:.2f}"),
            ]
            for column in [*known, *(column for column in found if column.estimate is None)][:_LISTED]
        ]
        return [
            html.P(answer, className="lead-in"),
            html.Div(
                parts.table(["Feature", "DDR at least", "Estimated DDR"], rows, "wrapping"), className="scrolling"
            ),
            hint(
                "Signal is taken to be what a column shares with the other numbers. That assumes their errors are "
                "independent, and it counts anything real that only this column measures as noise."
            ),
        ]
