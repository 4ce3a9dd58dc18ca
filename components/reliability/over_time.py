"""The model over time in a file of new cases: its card, and its part of the report."""

from typing import Any

from dash import html

from ...core.analysis.reliability.queries import NewData
from ...core.analysis.reliability.scores import Reliability
from ...core.errors import InputError
from ..widgets.cards import Drawn, View, draws
from ..widgets.discretion import FEWEST_SUBJECTS, Discretion
from ..widgets.over_time import NO_PERIOD, over_time_body, over_time_part, period_choice
from ..widgets.parts import card, hint
from .tabs import TAB


def frame() -> html.Div:
    """The place of the card, which is there only while a file is uploaded."""
    return html.Div([show.status(), html.Div(id="new-periods")], id="new-periods-place")


@draws("new-periods", tab=TAB)
def show(view: View, tab: str) -> Drawn:
    """Draw the choice of one of the file's columns, and the measures of its periods."""
    reliability = Reliability(view.workspace, view.analysis)
    if (new := NewData.of(reliability)) is None or tab != "many":
        return {}
    try:
        if not view.follows(reliability.policy_job) or not view.follows(new.judging):
            return {"new-periods": None}
        column = new.period
    except InputError:  # the summary above says why
        return {}
    display = view.analysis.display
    try:
        body = [hint(NO_PERIOD)] if column is None else over_time_body(new.over_time(column), display, "new-chart")
    except InputError as error:  # the way to choose another column must stay
        body = [html.P(str(error), className="problem")]
    tools = [period_choice("new", new.rows.cells.columns, column, display)]
    stack = html.Div(body, className="stack tight")
    return {"new-periods": card(stack, title="New data over time", manual="subgroups.md#over-time", tools=tools)}


def over_time_section(new: NewData, discretion: Discretion) -> list[Any]:
    """The report's subsection, if the file has a column of periods."""
    if new.period is None:
        return []
    heading = html.H3("New data over time")
    try:
        found = new.over_time(new.period)
    except InputError as error:
        return [heading, hint(str(error))]
    return [heading, *over_time_part(found, discretion, "new-periods", lambda one: one.cases >= FEWEST_SUBJECTS)]
