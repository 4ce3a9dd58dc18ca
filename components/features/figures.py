"""The charts of the mean contributions, of a partial dependence, and of the rows that fewer features need."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from ...core.analysis.features import text
from ...core.explanation.overall import Dependence, MeanContribution, MeanContributions
from ...core.models.metrics import format_score
from ...core.sureness.result import SurenessResult
from ...core.sureness.run import Run
from ...core.tables.cases import Cases
from ...core.words import capital
from ..widgets.charts import Figure, date_axis, figure, named_bars, plain
from ..widgets.palette import ACCENT, MODELS, NEUTRAL, class_colour, translucent

_MOST_TICKS = 12
_LONGEST_LABEL = 22
_LONGEST_TITLE = 36


def contributions_figure(
    found: MeanContributions, cases: Cases, count: int, overall: MeanContributions | None = None
) -> Figure:
    """A bar for each of the largest mean contributions. With `overall`, that of all cases stands beside each."""
    factor, unit = (100, ", in points") if text.in_points(found.scale) else (1, "")
    shown = found.columns[:count]

    def bars(name: str, columns: Sequence[MeanContribution], colour: str) -> go.Bar:
        margins = [factor * (one.margin or 0) for one in columns]
        return go.Bar(
            x=[factor * one.size for one in columns],
            name=name,
            orientation="h",
            marker_color=colour,
            error_x={"array": margins, "visible": any(margins), "color": NEUTRAL, "thickness": 1.25, "width": 2},
            hovertemplate="%{x:,.3~r}<extra></extra>",
        )

    traces = [bars("Selection", shown, MODELS[0])]
    if overall is not None:
        by_name = {one.column: one for one in overall.columns}
        traces.append(bars("All cases", [by_name[one.column] for one in shown], translucent(NEUTRAL, 0.5)))
    return figure(
        traces,
        xaxis={"title": f"Mean contribution{unit}", "rangemode": "nonnegative"},
        yaxis=named_bars([cases.display.column(one.column) for one in shown]),
        bargap=0.35,
        margin={"t": 4 if overall is None else 26},
    )


def dependence_figure(found: Dependence, cases: Cases) -> Figure:
    """The mean output at each value of one feature: a line for numbers, and a dot for each category."""
    display = cases.display
    is_numeric = cases.schema.is_numeric[cases.schema.names.index(found.column)]
    labels = [plain(words, _LONGEST_LABEL) for words in text.value_words(found, cases)]
    places = found.values if is_numeric else list(range(len(labels)))
    curves = text.curves(found, cases)
    is_share = text.in_points(found.scale)
    traces = [
        go.Scatter(
            x=places,
            y=curve.tolist(),
            text=labels,
            name="" if code is None or cases.classes is None else plain(cases.class_name(cases.classes[code])),
            mode="lines+markers" if is_numeric else "markers",
            marker={"color": MODELS[0] if code is None else class_colour(code), "size": 5 if is_numeric else 11},
            hovertemplate="%{text}: %{y:.1%}" if is_share else "%{text}: %{y:,.4~r}",
        )
        for code, curve in curves.items()
    ]
    x_axis: dict[str, Any] = {"title": plain(display.column(found.column))}
    if found.column in display.dates:
        x_axis |= date_axis(found.values[0], found.values[-1])
    elif not is_numeric:
        x_axis |= {"tickvals": places, "ticktext": labels, "range": [-0.5, len(places) - 0.5]}
    elif found.column in display.values or len(places) == 2:
        x_axis |= {"tickvals": places, "ticktext": labels}
    what = found.scale if len(curves) > 1 else text.output_words(cases, found.scale, next(iter(curves)))
    y_axis: dict[str, Any] = {"title": plain(capital(what), _LONGEST_TITLE)}
    if is_share:
        y_axis |= {"tickformat": ".1~%", "rangemode": "tozero"}
    return figure(traces, xaxis=x_axis, yaxis=y_axis, margin={"t": 26 if len(curves) > 1 else 8})


def frontier_figure(result: SurenessResult) -> Figure:
    """A line for each run: how many training rows it needs with each number of features."""
    lines = [_frontier_line(run, result.metric) for run in result.runs if run.converged]
    x_axis: dict[str, object] = {"title": "Number of features"}
    if result.features <= _MOST_TICKS:
        x_axis["dtick"] = 1
    y_axis = {"title": f"{capital(result.nouns)} needed", "type": "log"}
    return figure(lines, xaxis=x_axis, yaxis=y_axis, margin={"t": 8})


def _frontier_line(run: Run, metric: str) -> go.Scatter:
    sizes, counts, scores = zip(*run.frontier, strict=True)
    test_scores = ["" if score is None else f"<br>Test score: {format_score(metric, score)}" for score in scores]
    return go.Scatter(
        x=counts,
        y=sizes,
        text=test_scores,
        mode="lines+markers",
        line={"color": translucent(ACCENT, 0.5), "width": 1.25},
        showlegend=False,
        hovertemplate="Features: %{x}<br>Needed: %{y}%{text}<extra></extra>",
    )
