"""The charts of the DDR curves and of their areas."""

import numpy as np
import plotly.graph_objects as go

from ...core.analysis.noise.text import rounded_score
from ...core.models.metrics import is_share
from ...core.noise.result import Curve, NoiseResult
from ...core.words import capital
from ..widgets.charts import Figure, figure, level_line, plain
from ..widgets.palette import MODELS, NEUTRAL, translucent

CURVES_CAPTION = (
    "The bands are one standard deviation. Other results use their own splits, so their scores may differ a little."
)
AREAS_CAPTION = "The whiskers are 95% confidence intervals."
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x")


def curves_figure(result: NoiseResult, *, training: bool = False, floor: float | None = None) -> Figure:
    """Each model's score, from the data as measured on the left to pure noise on the right."""
    bands = []
    lines = []
    for position, curve in enumerate(result.curves):
        colour = MODELS[position % len(MODELS)]
        bands.append(_band(curve, colour, result.metric))
        lines.append(_test_line(curve, colour, _SYMBOLS[position % len(_SYMBOLS)]))
        if training:
            lines.append(_training_line(curve, colour))
    levels = [level_line(result.baseline_auc, "baseline", NEUTRAL)]
    if floor is not None:
        levels.append(level_line(floor, rounded_score(result.metric, floor), NEUTRAL, "dot", "end"))
    ticks = np.linspace(0, 1, 6)
    noisy_part = "training labels" if result.noise == "labels" else "features"
    return figure(
        bands + lines,
        xaxis={
            "title": f"Share of the {noisy_part}' variance that is noise (1 − DDR)",
            "range": [-0.02, 1.02],
            "tickvals": ticks,
            "ticktext": [f"{share:.0%}" for share in ticks],
            "hoverformat": ".0%",
        },
        yaxis={"title": plain(capital(result.metric_title)), **_axis_format(result.metric)},
        shapes=levels,
        hovermode="x unified",
        legend={"traceorder": "normal"},
    )


def _band(curve: Curve, colour: str, metric: str) -> go.Scatter:
    """One standard deviation on each side of the curve, within the scores that are possible."""
    noise = _noise_shares(curve)
    upper = np.add(curve.test, curve.test_sd)
    lower = np.subtract(curve.test, curve.test_sd)
    lowest = 0 if is_share(metric) else -np.inf
    return go.Scatter(
        x=[*noise, *noise[::-1]],
        y=np.clip([*upper, *lower[::-1]], lowest, 1).tolist(),
        mode="none",
        fill="toself",
        fillcolor=translucent(colour, 0.11),
        hoverinfo="skip",
        showlegend=False,
        legendgroup=plain(curve.title),
        name=plain(curve.title),
    )


def _test_line(curve: Curve, colour: str, symbol: str) -> go.Scatter:
    return go.Scatter(
        x=_noise_shares(curve),
        y=curve.test,
        mode="lines+markers",
        line={"color": colour, "width": 2.25},
        marker={"symbol": symbol, "size": 6},
        showlegend=True,
        legendgroup=plain(curve.title),
        name=plain(curve.title),
    )


def _training_line(curve: Curve, colour: str) -> go.Scatter:
    return go.Scatter(
        x=_noise_shares(curve),
        y=curve.train,
        mode="lines",
        line={"color": colour, "width": 1.5, "dash": "dot"},
        showlegend=False,
        legendgroup=plain(curve.title),
        name=f"{plain(curve.title)}, on its training set",
    )


def _noise_shares(curve: Curve) -> list[float]:
    return [1 - level for level in curve.ddr]


def areas_figure(result: NoiseResult) -> Figure:
    """Each model's area with its 95% interval, above the area of the baseline."""
    titles = [*(plain(curve.title, 40) for curve in result.curves), "Baseline"]
    areas = [*(curve.auc for curve in result.curves), result.baseline_auc]
    colours = [MODELS[position % len(MODELS)] for position in range(len(result.curves))]
    bars = go.Bar(
        x=areas,
        y=[f"{title}  <b>{rounded_score(result.metric, area)}</b>" for title, area in zip(titles, areas, strict=True)],
        orientation="h",
        width=0.5,
        marker_color=[*colours, NEUTRAL],
        error_x={"array": [curve.auc_margin or 0 for curve in result.curves], "color": NEUTRAL, "thickness": 1.5},
        hovertext=[*map(_room_words, result.curves), ""],
        hovertemplate="%{x}%{hovertext}<extra></extra>",
    )
    return figure(
        [bars],
        xaxis={"range": [min(0, *areas), 1], **_axis_format(result.metric)},
        yaxis={"autorange": "reversed", "ticksuffix": " "},
        margin={"t": 4},
    )


def _room_words(curve: Curve) -> str:
    """The hover text on how far the area is above the baseline."""
    if curve.share_of_room is None:
        return ""
    return f"<br>{curve.share_of_room:z.0%} of the way from the baseline to a perfect score"


def _axis_format(metric: str) -> dict[str, str]:
    return {"tickformat": ".1~%", "hoverformat": ".1%"} if is_share(metric) else {"hoverformat": ".3f"}
