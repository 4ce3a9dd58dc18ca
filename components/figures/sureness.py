"""Scores against the size of the training subset."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from ...core.sureness.result import SurenessResult
from ..palette import ACCENT, NEUTRAL, translucent
from .base import blank, figure, level_line, plain

_RUNS_DRAWN = 100
_SIZE_AXIS = {"title": "Cases in the training subset", "rangemode": "tozero"}


def _score_axis(metric: str, scores: Sequence[float]) -> dict[str, Any]:
    if metric == "accuracy":
        return {"title": "Accuracy on the stop set", "tickformat": ".0%", "hoverformat": ".1%"}
    # A model fitted to a handful of cases can have an R² of minus thousands.
    floor = {"range": [-0.05, 1.02]} if min(scores, default=0) < 0 else {}
    return {"title": "R² on the stop set", "hoverformat": ".3f", **floor}


def history_figure(moves: Sequence[tuple[int, float, str]], metric: str, goal: float | None) -> go.Figure:
    """The size, score and words of each move, the current one last."""
    if not moves:
        return blank("No subset has been trained yet.")
    sizes, scores, words = zip(*moves, strict=True)
    trace = go.Scatter(
        x=sizes,
        y=scores,
        text=[plain(text, 120) for text in words],
        mode="lines+markers",
        line={"color": translucent(ACCENT, 0.5), "width": 1.5},
        marker={"color": ACCENT, "size": [7] * (len(moves) - 1) + [13], "opacity": 1},
        hovertemplate="%{text}<br>%{x} cases: %{y}<extra></extra>",
    )
    shapes = [] if goal is None else [level_line(goal, "goal", NEUTRAL)]
    return figure([trace], xaxis=_SIZE_AXIS, yaxis=_score_axis(metric, scores), shapes=shapes)


def runs_figure(result: SurenessResult) -> go.Figure:
    """Every run as a thin line, with a dot where it met its goal."""
    runs = result.runs[:_RUNS_DRAWN]
    points = [point for run in runs for point in (*run.curve, (None, None))]
    met = [run for run in runs if run.converged]
    lines = go.Scatter(
        x=[size for size, _ in points], y=[score for _, score in points], mode="lines", hoverinfo="skip",
        line={"color": translucent(NEUTRAL, 0.5), "width": 1},
    )  # fmt: skip
    ends = go.Scatter(
        x=[run.size for run in met], y=[run.score for run in met], mode="markers",
        marker={"color": translucent(ACCENT, 0.7), "size": 7}, hovertemplate="%{x} cases: %{y}<extra></extra>",
    )  # fmt: skip
    goal = sum(run.threshold for run in runs) / len(runs)
    # Most runs end early and a few very late; on a linear scale the many would be one smudge.
    sizes = [size for run in runs for size, _ in run.curve]
    wide = {"type": "log", "dtick": "D2"} if max(sizes) > 20 * min(sizes) else {}
    return figure(
        [lines, ends],
        xaxis=_SIZE_AXIS | wide,
        yaxis=_score_axis(result.metric, [score for run in runs for _, score in run.curve]),
        shapes=[level_line(goal, "goal", NEUTRAL)],
        showlegend=False,
    )


def sizes_figure(result: SurenessResult) -> go.Figure:
    sizes = [run.size for run in result.runs if run.converged]
    if not sizes:
        return blank("No run met the goal.")
    width = result.step * (1 + (max(sizes) - min(sizes)) // (25 * result.step))
    bars = go.Histogram(
        x=sizes,
        xbins={"start": min(sizes) - result.step / 2, "size": width},
        marker_color=ACCENT,
        hovertemplate="%{y} runs needed %{x} cases<extra></extra>",
    )
    return figure([bars], xaxis={**_SIZE_AXIS, "title": "Cases needed"}, yaxis={"title": "Runs"}, bargap=0.08)
