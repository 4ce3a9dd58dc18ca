"""A model over time, as the Model page, the New data tab and the report show it."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import plotly.graph_objects as go
from dash import html

from ...core.analysis.shared.measure_words import Cell
from ...core.analysis.shared.period_text import DRIFT_TITLES, MOVED, over_time_answer, over_time_method, period_columns
from ...core.analysis.shared.periods import set_period
from ...core.evaluation.periods import MISSING, OverTime, Period
from ...core.evaluation.subgroups import FEWEST_CASES
from ...core.tables.display import Display
from . import controls, parts
from .charts import Figure, figure, graph, plain
from .discretion import FEWEST_SUBJECTS, Discretion
from .measures import REAL_COLOUR, estimate_cell, whiskers
from .palette import ACCENT, NEUTRAL
from .sections import captioned
from .terms import explained

NO_PERIOD = "Choose a column of dates or batches, to follow the scores and the drift from period to period."
_HEIGHT = 220
_WIDE_UNITS = ("month", "quarter", "year")
"""The units of the calendar that are too wide to give away anyone's date."""


def period_choice(rows: str, columns: Iterable[str], column: str | None, display: Display) -> html.Label:
    """The list that chooses the column of periods, for the `table` or for `new` data."""
    options = {"": "None"} | {name: display.column(name) for name in columns}
    return parts.inline(
        "Period", controls.select("Period", controls.edit(set_period, rows=rows), options, column or "")
    )


def over_time_body(found: OverTime, display: Display, name: str, named: Callable[[str], Any] = str) -> list[Any]:
    """The answer, the chart whose id is `name`, and the table. `named` draws a period's name."""
    has_chart = len(_charted(found)) > 1
    table = _table(found, display, period_columns(found, display), named)
    figures = html.Div([table, parts.hint(over_time_method(found))], className="stack tight")
    return [
        html.P(explained(over_time_answer(found, display)), className="lead-in"),
        graph(name, _HEIGHT, _figure(found)) if has_chart else None,
        html.Details(
            [html.Summary(f"The figures of each {found.unit}"), figures], className="settings", open=not has_chart
        ),
    ]


def over_time_part(
    found: OverTime, discretion: Discretion, name: str, has_enough: Callable[[Period], bool]
) -> list[Any]:
    """The same for the report. Without rows it leaves out small periods, and numbers those that it may not name."""
    display = discretion.analysis.display
    kept = [period for period in found.periods if discretion.rows or has_enough(period)]
    is_known = found.column in discretion.analysis.cells and not discretion.conceals(found.column)
    may_name = discretion.rows or found.unit in _WIDE_UNITS or (is_known and found.unit == "batch")
    names = {
        period.period: period.period if may_name or period.period == MISSING else f"{found.unit} {place}"
        for place, period in enumerate(kept, 1)
    }
    gaps = [
        replace(gap, higher=names[gap.higher], lower=names[gap.lower])
        for gap in found.gaps
        if {gap.higher, gap.lower} <= names.keys()
    ]
    if sum(gap.real for gap in gaps) < sum(gap.real for gap in found.gaps):
        gaps = [gap for gap in gaps if gap.real]  # the rest must not read as if nothing had changed
    shown = replace(found, periods=[replace(period, period=names[period.period]) for period in kept], gaps=gaps)
    caption = f"The error in each {found.unit} with its 95% CI, and the PSI of the predictions."
    left_out = f"Periods with fewer than {FEWEST_SUBJECTS} subjects are left out."
    columns = period_columns(shown, display)
    drift = {title: columns.pop(title) for title in DRIFT_TITLES if title in columns}  # all would not fit on paper
    return [
        html.P(over_time_answer(shown, display)),
        captioned(name, _HEIGHT, _figure(shown), caption) if len(_charted(shown)) > 1 else None,
        *(_table(shown, display, part, str) for part in (columns, drift) if kept and part),
        parts.hint(left_out) if len(kept) < len(found.periods) else None,
        parts.hint(over_time_method(shown)),
    ]


def _table(found: OverTime, display: Display, columns: dict[str, list[Cell]], named: Callable[[str], Any]) -> html.Div:
    def drawn(cell: Cell) -> Any:
        return html.Span(estimate_cell(cell), className="real") if cell[1] == MOVED else estimate_cell(cell)

    rows = [
        [named(period.period), f"{period.size:,}", *map(drawn, cells)]
        for period, *cells in zip(found.periods, *columns.values(), strict=True)
    ]
    return parts.table([display.column(found.column), "Rows", *map(explained, columns)], rows, "measures periods")


def _charted(found: OverTime) -> list[Period]:
    return [period for period in found.periods if period.period != MISSING and period.cases >= FEWEST_CASES]


def _figure(found: OverTime) -> Figure:
    """Plot the observed and the expected error of each period, and beside them the PSI with what chance can reach."""
    periods = _charted(found)
    places = list(range(len(periods)))
    judged = [place for place in places if not periods[place].too_small]
    errors = [periods[place].error for place in judged]
    expected = [period.expected_error for period in periods]
    shifts = [period.prediction_shift for period in periods]
    traces: list[Any] = []
    if judged:
        observed = [error.value for error in errors]
        bars = whiskers(errors, ACCENT)
        traces.append(go.Scatter(x=judged, y=observed, name="Observed", error_y=bars, line={"color": ACCENT}))
    if any(error is not None for error in expected):
        line = {"color": NEUTRAL, "dash": "dash"}
        traces.append(go.Scatter(x=places, y=expected, name="Expected (estimate)", mode="lines", line=line))
    on_the_right = {"x": places, "xaxis": "x2", "yaxis": "y2"}
    colours = [REAL_COLOUR if shift and shift.moved else ACCENT for shift in shifts]
    values = [shift and shift.psi for shift in shifts]
    traces.append(go.Bar(y=values, name="PSI", marker={"color": colours}, showlegend=False, width=0.5, **on_the_right))
    dash = {"symbol": "line-ew", "size": 18, "line": {"color": NEUTRAL, "width": 2}}
    chances = [shift and shift.chance for shift in shifts]
    traces.append(go.Scatter(y=chances, name="PSI that chance can reach", mode="markers", marker=dash, **on_the_right))
    ticks = {"tickvals": places, "ticktext": [plain(period.period, 14) for period in periods], "showgrid": False}
    ticks["range"] = [-0.5, len(periods) - 0.5]
    error_axis = {"title": "Mean absolute error"} if found.is_number else {"title": "Error rate", "tickformat": ".1~%"}
    return figure(
        traces,
        xaxis=ticks | {"domain": [0, 0.46]},
        yaxis=error_axis | {"rangemode": "tozero"},
        xaxis2=ticks | {"domain": [0.56, 1], "anchor": "y2"},
        yaxis2={"title": "PSI", "anchor": "x2", "rangemode": "tozero"},
        showlegend=True,
    )
