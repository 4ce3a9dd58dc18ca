"""The charts of a model's calibration, residuals, and thresholds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ...core.evaluation.cutoffs import Tradeoff
from ...core.evaluation.intervals import Score
from ...core.evaluation.model_result import ModelResult
from ...core.evaluation.result import Evaluation
from ...core.evaluation.scores import IDEALS, LOSSES, TITLES
from ..widgets.charts import Figure, figure, level_line, named_bars, plain
from ..widgets.palette import ACCENT, MODELS, NEUTRAL, translucent

_DOTS = 2_000
_BANDS = 10
_PERCENT = {"tickformat": ".0%", "hoverformat": ".1%"}


def _whiskers(scores: Sequence[Score]) -> dict[str, Any]:
    """Plotly's error bars for some scores' intervals."""
    values = [score.value or 0 for score in scores]
    above = [0 if score.high is None else score.high - value for score, value in zip(scores, values, strict=True)]
    below = [0 if score.low is None else value - score.low for score, value in zip(scores, values, strict=True)]
    return {"array": above, "arrayminus": below, "color": translucent(ACCENT, 0.6), "thickness": 1.5, "width": 0}


def dashed_line(x0: float, x1: float, y0: float, y1: float, **more: Any) -> dict[str, Any]:
    """A dashed reference line, as a Plotly shape."""
    return {
        "type": "line",
        "x0": x0,
        "x1": x1,
        "y0": y0,
        "y1": y1,
        "line": {"color": NEUTRAL, "width": 1.25, "dash": "dash"},
        **more,
    }


def calibration_figure(evaluation: Evaluation, result: ModelResult) -> Figure:
    """Plot the observed rate against the predicted probability."""
    bins = result.calibration
    dots = go.Scatter(
        x=[one.stated for one in bins],
        y=[one.observed.value for one in bins],
        text=[f"{one.size:,}" for one in bins],
        mode="lines+markers",
        line={"color": ACCENT},
        error_y=_whiskers([one.observed for one in bins]),
        hovertemplate="Predicted %{x}, observed %{y} of %{text} rows<extra></extra>",
    )
    class_name = (
        "the likeliest class" if evaluation.positive is None else evaluation.cases.class_words(evaluation.positive)
    )
    top = max(max(one.stated, one.observed.high or 0) for one in bins)
    top = 1 if top > 0.5 else 1.1 * top
    span = {**_PERCENT, "range": [-0.02 * top, 1.02 * top], "tickformat": ".1~%"}
    return figure(
        [dots],
        xaxis={"title": plain(f"Predicted probability of {class_name}"), **span},
        yaxis={"title": "Observed rate", **span},
        shapes=[dashed_line(0, 1, 0, 1)],
        margin={"t": 8},
    )


def residuals_figure(result: ModelResult, *, dots: bool = True) -> Figure:
    """Plot the residuals' median and middle 80% by tenth of the prediction. `dots` adds a sample of the rows."""
    predicted = result.outcomes.predicted
    residuals = result.outcomes.truth - result.outcomes.predicted
    order = np.argsort(predicted, kind="stable")
    bands = np.array_split(order, int(np.clip(len(order) // 20, 1, _BANDS)))
    middles = [float(np.median(predicted[band])) for band in bands]
    low, median, high = np.array([np.quantile(residuals[band], [0.1, 0.5, 0.9]) for band in bands]).T
    some = np.random.default_rng(0).permutation(len(order))[: _DOTS if dots else 0]
    traces = [
        go.Scatter(
            x=predicted[some],
            y=residuals[some],
            mode="markers",
            hoverinfo="x+y",
            showlegend=False,
            marker={"color": translucent(NEUTRAL, 0.45), "size": 4},
        ),
        go.Scatter(
            x=[*middles, *middles[::-1]],
            y=[*high, *low[::-1]],
            mode="none",
            fill="toself",
            name="middle 80%",
            fillcolor=translucent(ACCENT, 0.18),
            hoverinfo="skip",
        ),
        go.Scatter(x=middles, y=median, mode="lines+markers", name="median", line={"color": ACCENT}, hoverinfo="x+y"),
    ]
    return figure(
        traces,
        xaxis={"title": "Predicted"},
        yaxis={"title": "Actual minus predicted"},
        shapes=[level_line(0, "", NEUTRAL)],
    )


def tradeoff_figure(tradeoff: Tradeoff, cutoff: float) -> Figure:
    """Plot the missed positives and the false alarms at each threshold, and mark the one in force."""
    cutoffs = np.linspace(0, 1, 101)
    traces = [
        go.Scatter(
            x=cutoffs, y=1000 * shares, mode="lines", name=name, line={"color": colour}, hovertemplate="%{y:,.0f}"
        )
        for name, shares, colour in zip(
            ("missed positives", "false alarms"), tradeoff.errors(cutoffs), MODELS[3::-2], strict=True
        )
    ]
    mark = dashed_line(cutoff, cutoff, 0, 1, yref="paper")
    return figure(
        traces,
        xaxis={"title": "Threshold", "range": [0, 1]},
        yaxis={"title": "Per 1,000 rows", "rangemode": "tozero"},
        shapes=[mark],
        hovermode="x unified",
        margin={"l": 56, "r": 12},
    )


def evaluation_figure(evaluation: Evaluation) -> tuple[str, Figure]:
    """A title and a chart of each model's scores or, for a numeric target, of the first model's residuals."""
    if evaluation.cases.classes is None:
        return f"{evaluation.models[0].title}: residuals", residuals_figure(evaluation.models[0])
    scaled_alike = [name for name in TITLES if name not in (*LOSSES, *IDEALS)]
    names = [name for name in scaled_alike if any(name in one.metrics for one in evaluation.models)]
    traces = []
    for place, one in enumerate(evaluation.models):
        scores = [one.metrics.get(name, Score(None)) for name in names]
        colour = MODELS[place % len(MODELS)]
        heights = np.arange(len(names)) + 0.5 * ((place + 0.5) / len(evaluation.models) - 0.5)
        traces.append(
            go.Scatter(
                x=[score.value for score in scores],
                y=heights,
                mode="markers",
                name=plain(one.title),
                marker={"color": colour, "size": 8},
                error_x=_whiskers(scores) | {"color": colour},
                hoverinfo="x+name",
            )
        )
    drawn = figure(traces, yaxis=named_bars([TITLES[name] for name in names]), showlegend=True)
    return f"Scores on {len(evaluation.rows):,} {evaluation.judged.words}, with 95% CIs", drawn
