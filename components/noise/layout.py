"""The curves; the data under noise; what matters and how noisy it already is; and the paper's lab."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import dcc, html

from ...core.models.metrics import Metric
from ...core.noise.experiment import METRICS
from ...core.workspace.analysis import Analysis
from ...core.workspace.noise import noise_settings
from ...core.workspace.workspace import Workspace
from ..figures.base import graph
from ..widgets import parts, pickers
from ..widgets.jobs import job_panel
from ..widgets.parts import card, columns, field, hint, inline, number_input, select
from ..wording import QUESTIONS
from .features import features_cards
from .lab import lab_card
from .preview import preview_cards

QUESTION = QUESTIONS["noise"]
_SECTIONS = {
    "see": "See the noise",
    "matter": "Which measurements matter?",
    "own": "How noisy is my table?",
    "lab": "The paper's lab",
}
_NOISES = {
    "gaussian": "Bell-shaped (Gaussian)",
    "uniform": "Even (uniform)",
    "heteroscedastic": "Growing with the value",
    "labels": "Wrong training labels",
}
_TIMES = {"always": "in training and in use", "in-use": "in use only"}
_CONSTRAINTS = {"mean": "Mean of the ratios", "squares": "Mean of their squares"}


def layout(workspace: Workspace, analysis: Analysis) -> list[Any]:
    cases, kept = analysis.cases, noise_settings(workspace.store, analysis)
    metrics = {name: Metric.for_cases(name, cases).title for name in METRICS[cases.task]}
    names, noisy = list(cases.schema.names), kept["features"] or []
    curves = card(
        graph("noise-curves", 380),
        hint(
            "DDR is the share of a feature's variance that is still signal. Bands show how far the draws spread. The "
            "dashed line is a blind guess."
            + " Under F1 a model falls below it once it stops naming the rarer class."
            * (cases.classes is not None)
        ),
        html.Div(id="noise-notes"),
        title="Score as noise replaces signal",
        tools=[
            dbc.Checkbox(id="noise-training", label="Also on the training cases", value=False),
            html.Div(id="noise-export"),
            html.Button("Save PNG", className="tool", **parts.attributes(data_picture="noise-curves")),
        ],
    )
    areas = card(
        graph("noise-areas", 165),
        html.P(id="noise-ties", className="hint"),
        title="Trustworthiness: the area under each curve",
    )
    models = [{"value": key, "label": title} for key, title in analysis.models.items()]
    choices = card(
        dbc.Checklist(id="noise-models", options=models, value=kept["models"], className="two-columns"),
        html.Label(
            [
                html.Span("Features that get noise"),
                dcc.Dropdown(id="noise-features", options=names, value=noisy, multi=True, placeholder="All"),
            ],
            className="field",
        ),
        parts.settings(
            field("Score", select("noise-metric", metrics, kept["metric"])),
            field(
                "The table's DDR",
                select("noise-constraint", _CONSTRAINTS, kept["constraint"]),
                "Made from each feature's own.",
            ),
            field("Draws", number_input("noise-draws", kept["draws"]), "Repeats, each with a new split and new noise."),
            field(
                "Rows at most", number_input("noise-max_rows", kept["max_rows"], "all"), "A larger table is sampled."
            ),
        ),
        title="Models to compare",
    )
    kinds = [
        inline("Noise", select("noise-noise", _NOISES, kept["noise"])),
        parts.hidden_label("When", select("noise-when", _TIMES, kept["when"])),
    ]
    training = pickers.training_picker("noise-source", workspace, analysis, "the whole table")
    return [
        parts.page_head(QUESTION, name="noise", aside=html.Div(training, className="tools")),
        html.Div([html.Div(kinds, className="tools"), parts.jumps(_SECTIONS)], className="goal-row"),
        job_panel("noise"),
        dcc.Store(id="noise-asked"),
        columns(curves, html.Div([areas, choices], className="stack"), widths="minmax(0, 1fr) 430px"),
        *preview_cards(analysis),
        features_cards(),
        lab_card(),
    ]
