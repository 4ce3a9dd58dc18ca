"""The DDR curves, and the area under each."""

import dash_bootstrap_components as dbc
import pandas as pd
from dash import html

from ...core.workspace.analysis import Analysis
from ...core.workspace.features.noise.curves import Noise
from ...core.workspace.workspace import Workspace
from ..widgets import parts
from ..widgets.cards import Drawn, View, draws, waiting_words
from ..widgets.charts import graph
from ..widgets.downloads import Download
from .figures import areas_figure, curves_figure
from .text import column_note, noise_answer, noise_floor, noise_ties


def frames(analysis: Analysis) -> tuple[html.Section, html.Section]:
    meaning = (
        "DDR is the share of a feature's variance that is still signal. Bands show how far the draws spread. The "
        "dashed line is a blind guess."
    )
    if analysis.cases.classes is not None:
        meaning += " Under F1 a model falls below it once it stops naming the rarer class."
    chart = parts.card(
        graph("noise-curves", 380),
        parts.hint(meaning),
        html.Div(id="noise-notes"),
        title="Score as noise replaces signal",
        tools=[
            dbc.Checkbox(id="noise-training", label="Also on the training cases", value=False),
            html.Div(id="noise-export"),
            parts.button("Save PNG", data_picture="noise-curves"),
        ],
    )
    areas = parts.card(
        graph("noise-areas", 165),
        html.P(id="noise-ties", className="hint"),
        title="Trustworthiness: the area under each curve",
    )
    return chart, areas


@Download
def curves_table(workspace: Workspace, analysis: Analysis) -> pd.DataFrame:
    return Noise(workspace, analysis).curves.result.to_frame()


@draws(
    *("noise-answer", "noise-ties", "noise-notes", "noise-export", "noise-curves.figure", "noise-areas.figure"),
    training="noise-training.value",
)
def show(view: View, training: bool) -> Drawn:
    noise = Noise(view.workspace, view.analysis)
    if not view.needs(noise.curves, partial=True):
        drawn: Drawn = {"noise-answer": waiting_words(noise.curves)}
        if (rough := noise.rough_curves) is not None:
            drawn["noise-notes"] = parts.notes(["These curves are still rough.", *rough.notes])
            drawn["noise-curves.figure"] = curves_figure(rough, training=training)
        return drawn
    result = noise.curves.result
    return {
        "noise-answer": noise_answer(result, noise.settings.features),
        "noise-ties": noise_ties(result),
        "noise-notes": parts.notes([*column_note(view.analysis), *result.notes]),
        "noise-export": curves_table.button("Export curves", view.analysis, "curves.csv"),
        "noise-curves.figure": curves_figure(result, training=training, floor=noise_floor(result)),
        "noise-areas.figure": areas_figure(result),
    }
