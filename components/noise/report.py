"""The report's section on noise."""

from typing import Any

from dash import html

from ...core.words import counted
from ...core.workspace.analysis import Analysis
from ...core.workspace.features.noise.curves import Noise
from ...core.workspace.workspace import Workspace
from ..widgets import parts
from ..widgets.sections import Section, captioned, on_subset
from .figures import areas_figure, curves_figure, losses_figure
from .text import column_note, losses_answer, metric_meaning, noise_answer, noise_floor, noise_method, noise_ties

_LOSSES = 10


def section(workspace: Workspace, analysis: Analysis, rows: bool) -> Section:
    noise = Noise(workspace, analysis)
    result = noise.curves.result
    body: list[Any] = [
        html.P(
            f"{noise_method(result)} DDR is the share of the variance that is still signal. A curve that stays high "
            "belongs to a model that such noise hardly harms."
        ),
        on_subset(workspace, analysis),
        captioned(
            "curves", 310, curves_figure(result, floor=noise_floor(result)),
            f"The mean and the spread of {counted(result.draws, 'draw')}, which differ from the other sections. "
            "The dashed line is a blind guess.",
        ),
        captioned(
            "areas", 60 + 26 * len(result.curves), areas_figure(result),
            f"The area under each curve. {noise_ties(result)}",
        ),
        parts.notes([*column_note(analysis), *result.notes]),
    ]  # fmt: skip
    if noise.ranking and noise.ranking.done:
        found = noise.ranking.result
        answer, drawn = losses_answer(found.losses, result.curves[0].title, found.metric), found.losses[:_LOSSES]
        body += [
            html.H3("Which measurements matter?"),
            captioned("losses", 60 + 19 * len(drawn), losses_figure(drawn, found.metric), answer),
        ]
    meaning = (
        f"{metric_meaning(result.metric)} A perfect score is 1, and a blind guess gets {result.baseline_auc:z.2f}. "
        "The more noise a model takes, the less it matters how carefully things are "
        f"{'labelled' if result.noise == 'labels' else 'measured'}."
    )
    return Section(noise_answer(result, noise.settings.features), body, " ".join([*column_note(analysis), meaning]))
