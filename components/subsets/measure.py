"""Model Sureness over many splits: its settings, and the jobs that they start."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, ctx, dcc, html
from dash.exceptions import PreventUpdate

from ...core.sureness.result import SurenessResult
from ...core.words import counted
from ...core.workspace.analysis import Analysis
from ...core.workspace.side_tables import drop_side_table, side_table
from ...core.workspace.sureness import DEFAULTS, keep_sureness_settings, sureness_question, sureness_settings
from ...core.workspace.workbench import Workbench
from ...core.workspace.workspace import Workspace
from ..figures.base import graph
from ..widgets import parts, pickers
from ..widgets.jobs import News, job_panel, jobs_of, register_job_panel, waiting_words
from ..widgets.parts import Reference, card, columns, field, hint, inline, number_input, select, text_input
from ..wording.subsets import sureness_answer
from . import findings
from .status import strategies

_PRESETS = {"default": "With held-out cases", "paper": "As in the paper, without"}
_SHOWN = ("tiles", "table", "notes", "tipping", "settling")


def measure_cards(workspace: Workspace, analysis: Analysis) -> list[Any]:
    kept = sureness_settings(workspace.store, analysis)
    guided = strategies(analysis)
    ways = {"random": "chance"} | {k: f"{w}: a search" for k, w in guided.items() if k != "random"}
    options = parts.settings(
        field("Protocol", select("sureness-preset", _PRESETS, kept["preset"])),
        field("Runs a split", number_input("sureness-repeats", kept["repeats"]), "Each in another order."),
        field(
            "Pool sizes, %",
            text_input("sureness-ratios", kept["ratios"], "60"),
            "Of all rows. Several, such as 50 60 80, are each tried.",
        ),
        field("Steps at most", number_input("sureness-max_steps", kept["max_steps"], "no cap")),
        html.Div(
            [
                dbc.Checkbox(id="sureness-prune", label="Prune each subset afterwards", value=kept["prune"]),
                dbc.Checkbox(id="sureness-keep_going", label="Shrink on past a miss", value=kept["keep_going"]),
            ]
        ),
        html.Div(
            [pickers.side_upload(analysis, "test", "sureness-test", "Use a test file"), html.Div(id="sureness-file")]
        ),
    )
    overview = card(
        hint("The same search many times over, each on a new split of the table, with the goal and step above."),
        html.Div(id="sureness-tiles"),
        columns(graph("sureness-runs", 270), graph("sureness-sizes", 270), widths="minmax(0, 3fr) minmax(0, 2fr)"),
        columns(
            html.Div(id="sureness-table"),
            html.Div([graph("sureness-mean", 210), html.P(id="sureness-settling", className="hint")]),
            widths="minmax(0, 3fr) minmax(0, 2fr)",
        ),
        html.Div(id="sureness-notes"),
        options,
        title="Model Sureness over many runs",
        tools=[
            inline("Splits", number_input("sureness-splits", kept["splits"])),
            parts.hidden_label(
                "Direction of the runs",
                select("sureness-direction", {"grow": "Grow", "shrink": "Shrink"}, kept["direction"]),
            ),
            inline("by", select("sureness-strategy", ways, kept["strategy"])),
        ],
        name="runs",
    )
    runs = card(
        html.Div(id="sureness-subsets", className="stack"),
        title="Inside the runs",
        tools=[inline("Run", select("sureness-run", {}, "")), html.Div(id="sureness-run-tools", className="tools")],
    )
    models = [{"value": key, "label": title} for key, title in analysis.models.items()]
    compared = card(
        dbc.Checklist(
            id="sureness-others",
            options=models,
            value=[key for key in kept["others"] if key in analysis.models],
            inline=True,
        ),
        job_panel("comparison"),
        html.Div(id="comparison-table", className="stack tight"),
        title="Other models, on the same splits",
    )
    tipping = card(html.Div(id="sureness-tipping", className="stack tight"), title="Cases that tip a run")
    return [
        dcc.Store(id="sureness-test"),
        overview,
        runs,
        columns(compared, tipping, widths="minmax(0, 3fr) minmax(0, 2fr)"),
    ]


def register_measure(app: Dash, workspace: Workspace) -> None:
    register_job_panel(app, workspace, "sureness")
    register_job_panel(app, workspace, "comparison")

    @app.callback(
        Output("sureness-jobs", "data"),
        Output("comparison-jobs", "data"),
        Output("sureness-file", "children"),
        Input("pool-news", "data"),
        Input("subset-setup", "data"),
        Input("sureness-test", "data"),
        *(Input(f"sureness-{name}", "value") for name in DEFAULTS),
        State("analysis", "data"),
    )
    def start(news: News, setup: Any, upload: Any, *rest: Any) -> tuple[Any, ...]:
        if not news or not setup:
            raise PreventUpdate
        analysis, typed = workspace.current(**rest[-1]), dict(zip(DEFAULTS, rest[:-1], strict=True))
        if ctx.triggered_id == "sureness-test" and upload["what"] == ["drop"]:
            drop_side_table(workspace.store, analysis, "test")
        bench, test = Workbench(workspace, analysis), side_table(workspace.store, analysis, "test")
        file = test and [hint(f"Testing on {test['name']}."), parts.action("Forget the file", "sureness-test", "drop")]
        if (asked := sureness_question(workspace.store, bench, typed)) is None:
            return [], [], file
        keep_sureness_settings(workspace.store, analysis, typed)
        own = workspace.jobs.ensure(analysis, "sureness", {"model": analysis.model_key, **asked})
        others = [key for key in typed["others"] if key != analysis.model_key]
        return (
            [own.id],
            [workspace.jobs.ensure(analysis, "comparison", {"models": others, **asked}).id] if others else [],
            file,
        )

    @app.callback(
        Output("sureness-answer", "children"),
        *(Output(f"sureness-{name}", "children") for name in _SHOWN),
        *(Output(f"sureness-{name}", "figure") for name in ("runs", "sizes", "mean")),
        Output("sureness-run", "options"),
        Output("sureness-run", "value"),
        Input("sureness-news", "data"),
        Input("pool-news", "data"),
        State("analysis", "data"),
    )
    def show(news: News, pool_news: News, reference: Reference) -> tuple[Any, ...]:
        jobs = jobs_of(workspace, news or pool_news)
        if not jobs or (not news and jobs[0].done):
            raise PreventUpdate
        if not news or (summary := workspace.jobs.summary(jobs[0])) is None:
            return waiting_words(jobs[0]), *[None] * len(_SHOWN), *findings.figures(None), [], ""
        result = SurenessResult._restored(summary)
        answer, runs = sureness_answer(result), findings.run_options(result) if jobs[0].done else []
        return (
            answer if jobs[0].done else f"After {counted(len(result.runs), 'run')}: {answer}",
            *findings.summary(workspace.current(**reference), result),
            *findings.figures(result),
            runs,
            runs[len(runs) // 2]["value"] if runs else "",
        )

    @app.callback(
        Output("sureness-subsets", "children"),
        Output("sureness-run-tools", "children"),
        Input("sureness-run", "value"),
        State("sureness-news", "data"),
        State("analysis", "data"),
    )
    def show_run(run: str, news: News, reference: Reference) -> tuple[Any, ...]:
        if not run or not news or not (job := jobs_of(workspace, news)[0]).done:
            return hint("The subsets appear here once the runs have ended, if any met the goal."), None
        analysis, result = workspace.current(**reference), SurenessResult._restored(workspace.jobs.summary(job))
        return (
            findings.subsets(analysis, result, int(run), lambda number: workspace.run_rows(analysis, job.id, number)),
            findings.run_tools(analysis, job.id, int(run)),
        )

    @app.callback(
        Output("comparison-table", "children"),
        Input("comparison-news", "data"),
        Input("sureness-news", "data"),
        State("analysis", "data"),
    )
    def compare(news: News, own_news: News, reference: Reference) -> Any:
        analysis = workspace.current(**reference)
        if not news or not own_news:
            return hint("Tick models to see how many cases each of them needs for the same goal.")
        [own], [others] = jobs_of(workspace, own_news), jobs_of(workspace, news)
        found = {analysis.model_key: workspace.jobs.summary(own)} if own.done else {}
        return findings.comparison(analysis, found | (workspace.jobs.summary(others) or {}))
