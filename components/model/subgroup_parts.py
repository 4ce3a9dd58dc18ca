"""The tables and the chart of the subgroups, which the page and the report share."""

from collections.abc import Callable, Sequence
from typing import Any

import plotly.graph_objects as go
from dash import html

from ...core.analysis.model.subgroup_text import (
    difference_parts,
    level_cells,
    ratio_parts,
    shown_measures,
)
from ...core.analysis.shared.measure_words import MEASURE_TITLES, is_in_percent
from ...core.evaluation.gaps import TREATMENT, Gap
from ...core.evaluation.model_result import ModelResult
from ...core.evaluation.subgroups import Level
from ...core.tables.display import Display
from ..widgets import parts
from ..widgets.charts import Figure, figure, named_bars, plain
from ..widgets.measures import REAL_COLOUR, estimate_cell, whiskers
from ..widgets.palette import ACCENT, NEUTRAL
from ..widgets.terms import explained

_PANEL_GAP = 0.06


def subgroups_table(
    result: ModelResult, title: str, levels: Sequence[Level], gaps: Sequence[Gap | None], named: Callable[[str], Any]
) -> html.Div:
    """One column's subgroups, and below them its gap and ratio in each measure. `named` draws a subgroup's name."""

    def difference(gap: Gap | None) -> Any:
        cell = estimate_cell(difference_parts(result, gap))
        return html.Span([*cell, " ", html.Small("real")], className="real") if gap and gap.real else cell

    rows = [[named(one.level), f"{one.size:,}", *map(estimate_cell, level_cells(result, one))] for one in levels]
    if any(gaps):
        rows.append(["Gap", "", *map(difference, gaps)])
        rows.append(["Ratio", "", *(estimate_cell(ratio_parts(gap)) for gap in gaps)])
    header = [title, "Rows", *(explained(MEASURE_TITLES[name]) for name in shown_measures(result))]
    return parts.table(header, rows, "measures subgroups" + (" with-gaps" if any(gaps) else ""))


def subgroups_figure(result: ModelResult, display: Display, column: str, levels: Sequence[Level]) -> Figure:
    """Plot a column's subgroups in a panel for each measure of performance. The two sides of a real gap stand out."""
    of_performance = [name for name in shown_measures(result) if name not in TREATMENT]
    measures = [name for name in of_performance if any(level.judges(name) for level in levels)] or of_performance
    real = {gap.metric: (gap.higher, gap.lower) for gap in result.gaps if gap.real and gap.column == column}
    traces = []
    layout: dict[str, Any] = {"shapes": []}
    for panel, name in enumerate(measures):
        axis = str(panel + 1) if panel else ""
        for is_marked in (False, True):
            places = [
                place
                for place, level in enumerate(levels)
                if level.judges(name) and (level.level in real.get(name, ())) == is_marked
            ]
            scores = [levels[place].metrics[name] for place in places]
            colour = REAL_COLOUR if is_marked else ACCENT
            dots = go.Scatter(
                x=[score.value for score in scores],
                y=places,
                xaxis=f"x{axis}",
                mode="markers",
                error_x=whiskers(scores, colour),
                marker={"color": colour, "size": 8, "symbol": "diamond" if is_marked else "circle"},
                hovertemplate="%{x}<extra></extra>",
            )
            traces.append(dots)
        layout[f"xaxis{axis}"] = {
            "title": MEASURE_TITLES[name],
            "domain": [panel / len(measures), (panel + 1) / len(measures) - _PANEL_GAP],
            "anchor": "y",
            "tickformat": ".1~%" if is_in_percent(name, is_number=not result.outcomes.classes) else "",
            "nticks": 4,
            "tickangle": 0,
        }
        usual = 0 if name == "mean_residual" else result.metrics[name].value
        if usual is not None:
            line = {"color": NEUTRAL, "width": 1, "dash": "dash"}
            place = {"xref": f"x{axis}", "x0": usual, "x1": usual, "yref": "paper", "y0": 0, "y1": 1}
            layout["shapes"].append({"type": "line", "line": line, **place})
    names = named_bars([display.value(column, level.level) for level in levels])
    names |= {"autorange": False, "range": [len(levels) - 0.5, -0.5], "title": plain(display.column(column), 14)}
    return figure(traces, yaxis=names, showlegend=False, margin={"t": 8}, **layout)


def figure_height(levels: Sequence[Level]) -> int:
    """The height that the chart needs for some subgroups, in pixels."""
    return 70 + 24 * len(levels)


def charted_column(result: ModelResult, gaps: Sequence[Gap]) -> str | None:
    """The column that the chart shows: that of the largest real gap, or else the first that has any gap."""
    largest = result.largest_gap
    if largest is not None and largest in gaps:
        return largest.column
    return next((name for name in result.levels if any(gap.column == name for gap in gaps)), None)
