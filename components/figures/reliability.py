"""A map of one RU score, under the training cases."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from ...core.arrays import Floats, Mask, Rows
from ...core.data.cases import Cases
from ...core.data.schema import label
from ...core.reliability.maps import RUMap
from ..palette import NEUTRAL, RAMP, translucent
from .base import Figure, figure, plain

_RISK = "#a13f9c"
_SCALE = [[0, translucent(_RISK, 0.0)], [1, translucent(_RISK, 0.66)]]
_FEW_VALUES = 30


def map_figure(
    ru: RUMap,
    score: str,
    cases: Cases,
    rows: Rows,
    colours: dict[str, str],
    *,
    selected: Mask | None = None,
    marked: tuple[float, float] | None = None,
) -> Figure:
    """`score` is "weak_ru" or "strong_ru". Each dot carries its row as `customdata`."""
    smooth = all(cases.schema.is_numeric[feature] for feature in ru.features)
    traces = [
        go.Heatmap(
            x=ru.x, y=ru.y, z=getattr(ru, score).astype(np.float32), zmin=0, zmax=1, colorscale=_SCALE,
            zsmooth="best" if smooth else False, hovertemplate="%{z:.2f}<extra></extra>",
            colorbar={"thickness": 8, "outlinewidth": 0, "xpad": 4, "tickvals": [0, 0.5, 1]},
        )
    ]  # fmt: skip
    x, y = (_spread_out(cases.values[:, feature], feature)[rows] for feature in ru.features)
    marker: dict[str, Any] = {"size": 6 if len(rows) <= 500 else 4.5, "line": {"width": 0.5, "color": "#ffffff"}}
    if cases.classes is None:
        marker |= {"color": cases.y[rows], "colorscale": RAMP}
        marker |= {"cmin": np.nanmin(cases.y), "cmax": np.nanmax(cases.y)}
        targets = [label(value) for value in cases.y[rows]]
    else:
        targets = [label(cases.classes[code]) for code in cases.y[rows]]
        marker["color"] = [colours[name] for name in targets]
    marker["opacity"] = 0.9 if selected is None else np.where(selected[rows], 1, 0.12)
    texts = [f"Row {row}: {plain(name)}" for row, name in zip(rows, targets, strict=True)]
    traces.append(
        go.Scatter(x=x, y=y, mode="markers", marker=marker, customdata=rows.tolist(), text=texts, hoverinfo="text")
    )
    if marked is not None:
        ring = {"symbol": "circle-open", "size": 18, "color": NEUTRAL, "line": {"width": 3}}
        traces.append(go.Scatter(x=marked[:1], y=marked[1:], mode="markers", marker=ring, hoverinfo="skip", uid="ring"))
    axes = [_axis(cases, feature, grid) for feature, grid in zip(ru.features, (ru.x, ru.y), strict=True)]
    return figure(
        traces, xaxis=axes[0], yaxis=axes[1], showlegend=False, hoverdistance=5, uirevision=str(ru.features),
        margin={"t": 6},
    )  # fmt: skip


def _axis(cases: Cases, feature: int, grid: Floats) -> dict[str, Any]:
    axis: dict[str, Any] = {"title": plain(cases.schema.names[feature], 40), "showgrid": False, "showline": True}
    if (levels := cases.schema.levels[feature]) is None:
        return axis | {"range": [grid[0], grid[-1]]}
    names = [plain(label(level), 14) for level in levels]
    every = 1 + len(names) // 15
    return axis | {"range": [-0.5, len(grid) - 0.5], "tickvals": grid[::every], "ticktext": names[::every]}


def _spread_out(column: Floats, seed: int) -> Floats:
    """Where a feature has few values, dots would hide each other, so they are nudged apart."""
    distinct = np.unique(column[~np.isnan(column)])
    if not 1 < len(distinct) <= _FEW_VALUES:
        return column
    return column + np.random.default_rng(seed).uniform(-0.28, 0.28, len(column)) * float(np.diff(distinct).min())
