"""DDR curves and their areas."""

import numpy as np
import plotly.graph_objects as go

from ...core.noise.result import NoiseResult
from ..palette import MODELS, NEUTRAL, translucent
from .base import Figure, figure, level_line, plain

_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x")


def curves_figure(result: NoiseResult, *, training: bool = False) -> Figure:
    """Scores from clean data on the left to pure noise on the right."""
    bands, lines = [], []
    for position, curve in enumerate(result.curves):
        colour, name = MODELS[position % len(MODELS)], plain(curve.title)
        noise, test, sd = 1 - np.array(curve.ddr), np.array(curve.test), np.array(curve.test_sd)
        shared = {"legendgroup": name, "name": name}
        bands.append(
            go.Scatter(
                x=[*noise, *noise[::-1]], y=[*np.minimum(test + sd, 1), *(test - sd)[::-1]], mode="none",
                fill="toself", fillcolor=translucent(colour, 0.11), hoverinfo="skip", showlegend=False, **shared,
            )
        )  # fmt: skip
        marker = {"symbol": _SYMBOLS[position % len(_SYMBOLS)], "size": 6}
        line = {"color": colour, "width": 2.25}
        lines.append(
            go.Scatter(x=noise, y=test, mode="lines+markers", line=line, marker=marker, showlegend=True, **shared)
        )
        if training:
            dotted = {"color": colour, "width": 1.5, "dash": "dot"}
            shared["name"] = f"{name}, on its training cases"
            lines.append(go.Scatter(x=noise, y=curve.train, mode="lines", line=dotted, showlegend=False, **shared))
    ticks = np.linspace(0, 1, 6)
    return figure(
        bands + lines,
        xaxis={
            "title": "Share of the features' variance that is noise",
            "range": [-0.02, 1.02],
            "tickvals": ticks,
            "ticktext": [f"{share:.0%}<br>DDR {1 - share:.1f}" for share in ticks],
            "hoverformat": ".0%",
        },
        yaxis={"title": f"{plain(result.metric_title)} on unseen cases", "hoverformat": ".3f"},
        shapes=[level_line(result.baseline_auc, "no skill", NEUTRAL)],
        hovermode="x unified",
        legend={"traceorder": "normal"},
    )


def areas_figure(result: NoiseResult) -> Figure:
    """Each model's area with two standard errors, above the area of having no skill."""
    names = [*(plain(curve.title) for curve in result.curves), "No skill"]
    areas = [*(curve.auc for curve in result.curves), result.baseline_auc]
    bars = go.Bar(
        x=areas,
        y=[f"{name}  <b>{area:.2f}</b>" for name, area in zip(names, areas, strict=True)],
        orientation="h",
        width=0.5,
        marker_color=[*(MODELS[position % len(MODELS)] for position in range(len(result.curves))), NEUTRAL],
        error_x={"array": [2 * (curve.auc_se or 0) for curve in result.curves], "color": NEUTRAL, "thickness": 1.5},
        hovertemplate="%{x:.3f}<extra></extra>",
    )
    return figure([bars], xaxis={"range": [min(0, *areas), 1]}, yaxis={"autorange": "reversed", "ticksuffix": " "})
