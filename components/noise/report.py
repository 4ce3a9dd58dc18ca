"""The report's section on noise."""

from typing import Any

from dash import html

from ...core.analysis.noise.curves import Noise
from ...core.analysis.noise.text import (
    DDR_MEANING,
    ERRORS_METHOD,
    errors_answer,
    marked_score,
    metric_meaning,
    noise_answer,
    noise_method,
    noise_rows,
    noise_ties,
    rounded_score,
)
from ...core.analysis.workspace import Workspace
from ...core.storage.state import AnalysisState
from ..widgets import parts
from ..widgets.sections import Section, captioned, on_subset
from .figures import AREAS_CAPTION, CURVES_CAPTION, areas_figure, curves_figure
from .real_errors import costs_table


def section(workspace: Workspace, analysis: AnalysisState, rows: bool) -> Section:
    """Build the section from the curves, and from the real errors if any are given."""
    noise = Noise(workspace, analysis)
    result = noise.named(noise.curves.result)
    curves = curves_figure(result, floor=marked_score(result))
    areas_caption = f"Each bar is the mean score over all noise levels. {AREAS_CAPTION} {noise_ties(result)}"
    body: list[Any] = [
        html.P(f"{noise_method(result)} {DDR_MEANING} The longer a curve stays high, the less such noise matters."),
        on_subset(workspace, analysis),
        captioned("curves", 260, curves, f"{noise_rows(result)} {CURVES_CAPTION}"),
        captioned("areas", 60 + 26 * len(result.curves), areas_figure(result), areas_caption.strip()),
        parts.notes(result.notes),
    ]
    costs = noise.error_costs
    if costs is not None and costs.done:
        answer = f"{errors_answer(noise.named(costs.result), analysis.display)} {ERRORS_METHOD[result.when]}"
        body += [html.H3("With the real measurement errors"), html.P(answer), costs_table(costs.result)]
    recorded = "labelled" if result.noise == "labels" else "measured"
    meaning = [
        metric_meaning(result.metric),
        f"The baseline scores {rounded_score(result.metric, result.baseline_auc)}.",
        f"The more noise a model takes, the less it matters how carefully the data is {recorded}.",
    ]
    return Section(noise_answer(result, analysis, noise.settings.features), body, " ".join(meaning))
