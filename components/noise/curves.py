"""The cards of the DDR curves and of the area under each."""

import dash_bootstrap_components as dbc
import pandas as pd
from dash import html

from ...core.analysis.noise.curves import Noise
from ...core.analysis.noise.jobs import design_of
from ...core.analysis.noise.text import (
    DDR_MEANING,
    baseline_words,
    marked_score,
    noise_answer,
    noise_rows,
    noise_ties,
)
from ...core.analysis.workspace import Workspace
from ...core.noise.result import NoiseResult
from ...core.storage.state import AnalysisState
from ..widgets import parts
from ..widgets.cards import Drawn, View, draws, waiting_words
from ..widgets.charts import graph
from ..widgets.downloads import Download
from .figures import AREAS_CAPTION, CURVES_CAPTION, areas_figure, curves_figure


def frames(analysis: AnalysisState) -> tuple[html.Section, html.Section]:
    """Lay out the card of the curves and the card of their areas."""
    chart = parts.card(
        parts.hint(f"{DDR_MEANING} It is 1 on the left and 0 on the right."),
        graph("noise-curves", 370),
        html.P(id="noise-metric", className="hint"),
        html.Div(id="noise-notes"),
        title="DDR curves: the score as noise replaces the signal",
        manual="guide.md#noise",
        tools=[
            dbc.Checkbox(id="noise-training", label="Show training scores", value=False),
            parts.menu(
                "Export",
                curves_table.button("The curves as CSV", analysis, "curves.csv"),
                parts.button("Save PNG", data_picture="noise-curves"),
            ),
        ],
    )
    areas = parts.card(
        graph("noise-areas", 165),
        html.P(id="noise-ties", className="hint"),
        title="Mean score over all noise levels",
    )
    return chart, areas


@Download
def curves_table(workspace: Workspace, analysis: AnalysisState) -> pd.DataFrame:
    """The curves as a table, with a row for each model and level."""
    return Noise(workspace, analysis).curves.result.to_frame()


def answer(workspace: Workspace, analysis: AnalysisState) -> str:
    """The page's headline."""
    noise = Noise(workspace, analysis)
    return _headline(noise, noise.named(noise.curves.result))


def _headline(noise: Noise, result: NoiseResult) -> str:
    return noise_answer(result, noise.analysis, noise.settings.features)


@draws(
    *("noise-answer", "noise-ties", "noise-metric", "noise-notes", "noise-curves.figure", "noise-areas.figure"),
    training="noise-training.value",
)
def show(view: View, training: bool) -> Drawn:
    """Draw the headline, the curves and their areas."""
    noise = Noise(view.workspace, view.analysis)
    if not view.needs(noise.curves, partial=True):
        return _preliminary(noise, training)
    result = noise.named(noise.curves.result)
    return {
        "noise-answer": _headline(noise, result),
        "noise-ties": f"{noise_ties(result)} {AREAS_CAPTION if result.draws > 1 else ''}".strip(),
        "noise-metric": f"{noise_rows(result)} {CURVES_CAPTION} {baseline_words(result.metric)}".strip(),
        "noise-notes": parts.notes(result.notes),
        "noise-curves.figure": curves_figure(result, training=training, floor=marked_score(result)),
        "noise-areas.figure": areas_figure(result),
    }


def _preliminary(noise: Noise, training: bool) -> Drawn:
    """Draw what there is while the curves are being computed."""
    drawn: Drawn = {"noise-answer": waiting_words(noise.curves)}
    rough = noise.curves.so_far
    if rough is None:
        return drawn
    is_whole = rough.curves[0].ddr[0] == design_of(noise.settings).ddr[0]
    if is_whole and noise.curves.active:
        drawn["noise-answer"] = f"Preliminary: {_headline(noise, rough)}"
    drawn["noise-notes"] = parts.notes(["These curves are preliminary.", *rough.notes])
    drawn["noise-curves.figure"] = curves_figure(rough, training=training)
    return drawn
