"""How well a risk score finds errors, and the curves behind the advice on its settings."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from ...core.reliability.evaluation import SET_ASIDE, Evaluation
from ...core.reliability.tuning import Tuning
from ...core.words import capital
from ..widgets.charts import Figure, figure, plain
from ..widgets.palette import ACCENT, MODELS, NEUTRAL

PERFORMANCES = {
    "accuracy": "accuracy",
    "f1": "F1",
    "fpr": "false alarms (FPR)",
    "fnr": "misses (FNR)",
    "mse": "squared error (MSE)",
}


def buckets_figure(evaluation: Evaluation, kind: str, title: str, colour: int) -> Figure:
    buckets = evaluation.buckets
    bars = go.Bar(
        x=[(bucket.low + bucket.high) / 2 for bucket in buckets],
        y=[bucket.performance[kind] for bucket in buckets],
        text=[f"n={bucket.count:,}" for bucket in buckets],
        textposition="outside",
        textfont={"size": 10, "color": NEUTRAL},
        cliponaxis=False,
        width=0.085,
        marker_color=MODELS[colour],
        hovertemplate="%{y}, %{text}<extra></extra>",
    )
    shares = {} if kind == "mse" else {"range": [0, 1], "tickformat": ".0%"}
    return figure(
        [bars],
        xaxis={"title": plain(title), "range": [0, 1], "showgrid": False},
        yaxis={"title": capital(PERFORMANCES[kind]), **shares},
    )


def set_aside_figure(evaluations: Mapping[str, Evaluation], *, regression: bool) -> Figure:
    lines = [
        go.Scatter(
            x=SET_ASIDE,
            y=one.remaining_error,
            name=name,
            mode="lines",
            line={"color": colour, "width": 2.25, "dash": dash},
        )
        for (name, one), colour, dash in zip(evaluations.items(), MODELS, ("solid", "dash"), strict=False)
    ]
    error = (
        {"title": "Mean error on the rest"} if regression else {"title": "Wrong among the rest", "tickformat": ".1~%"}
    )
    return figure(
        lines, xaxis={"title": "Riskiest cases set aside", "tickformat": ".0%"}, yaxis={"rangemode": "tozero", **error},
        hovermode="x unified",
    )  # fmt: skip


def separation_figure(tuning: Tuning) -> Figure:
    lines = [
        go.Scatter(
            x=tuning.neighbor_grid, y=row, name=f"{ratio:.0%}", mode="lines+markers",
            line={"width": 3.5 if ratio == tuning.outlier_ratio else 1.25},
        )
        for ratio, row in zip(tuning.ratio_grid, tuning.separation, strict=True)
    ]  # fmt: skip
    axis = {"title": "Neighbours (k)", "type": "log", "tickvals": tuning.neighbor_grid}
    return figure(
        lines, xaxis=axis, yaxis={"title": "Outliers stand out by (t)"}, legend={"title": "Outliers expected"}
    )


def knee_figure(tuning: Tuning) -> Figure:
    curve = tuning.uncertainty_curve
    line = go.Scatter(x=np.linspace(0, 1, len(curve)), y=curve, mode="lines", line={"color": ACCENT}, hoverinfo="x+y")
    at = {"x0": tuning.uncertain_ratio, "x1": tuning.uncertain_ratio, "yref": "paper", "y0": 0, "y1": 1}
    return figure(
        [line],
        xaxis={"title": "Training cases, the most ambiguous first", "tickformat": ".0%"},
        yaxis={"title": "Neighbours' disagreement"},
        shapes=[{"type": "line", "line": {"color": NEUTRAL, "dash": "dash", "width": 1.25}, **at}],
    )
