"""The model over time in the table's scored rows: its card, and its part of the report."""

from typing import Any

from dash import html

from ...core.analysis.model.judging import Judging
from ...core.analysis.model.over_time import Periods, select_period
from ...core.errors import InputError
from ..widgets.cards import Drawn, View, draws, waiting_words
from ..widgets.controls import edit, link
from ..widgets.discretion import Discretion
from ..widgets.over_time import NO_PERIOD, over_time_body, over_time_part, period_choice
from ..widgets.parts import card, hint
from .tabs import TAB


def frame() -> list[Any]:
    """The empty card."""
    body = html.Div(id="model-periods", className="stack tight awaited")
    tools = [html.Div(id="model-period")]
    return [card(show.status(), body, title="Over time", manual="subgroups.md#over-time", tools=tools)]


@draws("model-periods", "model-period", tab=TAB)
def show(view: View, tab: str) -> Drawn:
    """Draw the choice of a column, and the measures of its periods."""
    if tab != "subgroups":
        return {}
    analysis = view.analysis
    judging = Judging(view.workspace, analysis)
    periods = Periods(judging)
    column = periods.column
    drawn: Drawn = {"model-period": period_choice("table", analysis.table.frame.columns, column, analysis.display)}
    if column is None:
        return drawn | {"model-periods": hint(NO_PERIOD)}
    if not view.follows(judging.job):
        return drawn | {"model-periods": hint(waiting_words(judging.job))}
    if periods.review.job is not None:  # the share out of distribution joins the table when it is known
        view.follows(periods.review.job)

    def named(period: str) -> html.Button:
        return link(period, edit(select_period, column=column, period=period), title="Select its rows")

    try:
        body = over_time_body(periods.measured(column), analysis.display, "model-periods-chart", named)
    except InputError as error:  # the way to choose another column must stay
        return drawn | {"model-periods": html.P(str(error), className="problem")}
    return drawn | {"model-periods": [*body, hint(_rows_words(judging))]}


def over_time_section(judging: Judging, discretion: Discretion) -> list[Any]:
    """The report's subsection, if the table has a column of periods: its heading, its answer, and the evidence."""
    periods = Periods(judging)
    if periods.column is None:
        return []
    try:
        found = periods.measured(periods.column)
    except InputError as error:
        return [html.H3("Over time"), hint(str(error))]
    rows = periods.rows_of(periods.column)
    part = over_time_part(found, discretion, "periods", lambda period: discretion.has_enough(rows[period.period]))
    return [html.H3("Over time", id="report-periods"), *part, hint(_rows_words(judging))]


def _rows_words(judging: Judging) -> str:
    evaluation = judging.alone()
    return f"The periods are those of the {len(evaluation.rows):,} {evaluation.judged.words}. Intervals are 95% CIs."
