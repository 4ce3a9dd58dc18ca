"""DDR curves for the chosen models."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, html
from dash.exceptions import PreventUpdate

from ...core.models.metrics import Metric
from ...core.noise.curve import METRICS
from ...core.noise.result import NoiseResult
from ...core.workspace.analysis import Analysis
from ...core.workspace.workspace import Workspace
from ..figures.base import blank, graph
from ..figures.noise import areas_figure, curves_figure
from ..widgets import parts
from ..widgets.jobs import News, job_panel, jobs_of, register_job_panel, waiting_words
from ..widgets.parts import Page, Reference, card, field, hint, number_input
from ..wording import noise_answer

_DEFAULTS = {"draws": 10, "max_rows": 2_000}


def _layout(workspace: Workspace, analysis: Analysis) -> list[Any]:
    cases, kept = analysis.cases, _DEFAULTS | workspace.store.state(analysis.id, "noise", {})
    usual = [analysis.model_key, "linear" if cases.classes is None else "logistic", "tree"]
    chosen = [key for key in kept.get("models", []) if key in analysis.models] or list(dict.fromkeys(usual))
    metrics = {name: Metric.for_cases(name, cases).title for name in METRICS[cases.task]}
    metric = kept.get("metric") if kept.get("metric") in metrics else next(iter(metrics))
    options = [{"value": key, "label": title} for key, title in analysis.models.items()]
    curves = card(
        graph("noise-curves", 400),
        hint(
            "Each feature is blended with random noise, in training and in testing. DDR is the share that is still "
            "signal. Bands show how far the repeats spread; a model at the dashed line does no better than guessing."
        ),
        html.Div(id="noise-notes"),
        title="Score as noise replaces signal",
        tools=[dbc.Checkbox(id="noise-training", label="Also on the training cases", value=False)],
    )
    areas = card(
        graph("noise-areas", 190),
        hint("The mean score over all levels of noise. Where the whiskers overlap, the data cannot rank the models."),
        title="Area under each curve",
    )
    models = card(
        dbc.Checklist(id="noise-models", options=options, value=chosen, className="two-columns"),
        parts.settings(
            field("Score", parts.select("noise-metric", metrics, str(metric))),
            field("Repeats", number_input("noise-draws", kept["draws"]), "Each with a new split and new noise."),
            field("Rows at most", number_input("noise-rows", kept["max_rows"], "all"), "A larger table is sampled."),
        ),
        title="Models to compare",
    )
    return [
        parts.page_head(PAGE.question, name="noise"),
        job_panel("noise"),
        parts.columns(curves, html.Div([areas, models], className="stack"), widths="minmax(0, 1fr) 410px"),
    ]


def _register(app: Dash, workspace: Workspace) -> None:
    register_job_panel(app, workspace, "noise")

    @app.callback(
        Output("noise-jobs", "data"),
        Input("noise-models", "value"),
        Input("noise-metric", "value"),
        Input("noise-draws", "value"),
        Input("noise-rows", "value"),
        State("analysis", "data"),
    )
    def start(models: list[str], metric: str, draws: int | None, rows: int | None, reference: Reference) -> list[str]:
        analysis = workspace.current(**reference)
        params = {"models": models, "metric": metric, "draws": draws or _DEFAULTS["draws"], "max_rows": rows}
        workspace.store.set_state(analysis.id, "noise", params)
        return [workspace.jobs.ensure(analysis, "noise", params).id]

    @app.callback(
        Output("noise-answer", "children"),
        Output("noise-curves", "figure"),
        Output("noise-areas", "figure"),
        Output("noise-notes", "children"),
        Input("noise-news", "data"),
        Input("noise-training", "value"),
    )
    def show(news: News, training: bool) -> tuple[Any, ...]:
        if not news:
            raise PreventUpdate
        [job] = jobs_of(workspace, news)
        if (summary := workspace.jobs.summary(job)) is None:
            return waiting_words(job), blank(), blank(), None
        result = NoiseResult._from_dict(summary)
        curves = curves_figure(result, training=training)
        if not job.done:
            return waiting_words(job), curves, blank(), parts.notes(["These curves are incomplete.", *result.notes])
        return noise_answer(result), curves, areas_figure(result), parts.notes(result.notes)


PAGE = Page("Noise", "How much noise can the model take?", _layout, _register)
