"""The card of the subgroups: the largest gap between them, a chart, and a table for each column."""

from typing import Any

from dash import html

from ...core.analysis.model.judging import Judging
from ...core.analysis.model.subgroup_text import gap_answer, gaps_in_order, subgroups_method
from ...core.analysis.model.subgroups import Subgroups, select_level, set_bands, set_by, values_of
from ...core.evaluation.bands import can_be_banded
from ...core.words import listed
from ..widgets import controls, parts
from ..widgets.cards import Drawn, View, draws, waiting_words
from ..widgets.charts import graph
from ..widgets.controls import edit, link, press
from ..widgets.parts import card, hint
from ..widgets.terms import explained
from .subgroup_parts import charted_column, figure_height, subgroups_figure, subgroups_table
from .tabs import TAB


def frame() -> list[Any]:
    """The empty card."""
    body = html.Div(id="model-levels", className="stack tight awaited")
    tools = [html.Div(id="model-by", className="tools")]
    return [card(show.status(), body, title="Subgroups", manual="subgroups.md#subgroups", tools=tools)]


@draws("model-levels", "model-by", tab=TAB)
def show(view: View, tab: str) -> Drawn:
    """Draw the choice of the columns, and the measures of their subgroups.

    Of the columns that the user did not choose, only the charted one has its table unfolded.
    """
    if tab != "subgroups":
        return {}
    judging = Judging(view.workspace, view.analysis)
    subgroups = Subgroups(judging)
    drawn: Drawn = {"model-by": _choice(subgroups)}
    if not view.follows(judging.job):
        return drawn | {"model-levels": hint(waiting_words(judging.job))}
    if subgroups.review.job is not None:  # the share in manual review joins the table when it is known
        view.follows(subgroups.review.job)
    result = subgroups.result
    display = view.analysis.display
    body: list[Any] = [html.P(explained(gap_answer(result, display)), className="lead-in")]
    if (charted := charted_column(result, result.gaps)) is not None:
        levels = result.levels[charted]
        chart = subgroups_figure(result, display, charted, levels)
        body.append(graph("model-levels-chart", figure_height(levels), chart))
    leading = charted or subgroups.columns[0]
    for column in subgroups.columns if subgroups.chosen else [leading]:
        body += _column(subgroups, column)
    if not subgroups.chosen and (others := [column for column in subgroups.columns if column != leading]):
        summary = html.Summary(f"By {listed(map(display.column, others))}")
        tables = html.Div([part for column in others for part in _column(subgroups, column)], className="stack tight")
        body.append(html.Details([summary, tables], className="settings"))
    return drawn | {"model-levels": [*body, hint(subgroups_method(judging.alone(), result))]}


def _choice(subgroups: Subgroups) -> list[Any]:
    """A button that removes each column, unless it is the only one, and a list that adds another."""
    display = subgroups.analysis.display
    shown = subgroups.columns
    removers = [
        press(f"{display.column(name)} ×", edit(set_by, value={"item": name, "on": False}), title="Remove this column")
        for name in shown
        if len(shown) > 1
    ]
    others = {name: display.column(name) for name in subgroups.analysis.table.frame.columns if name not in shown}
    return [*removers, parts.hidden_label("By", controls.adder("By", edit(set_by), others, "Add a column…"))]


def _column(subgroups: Subgroups, column: str) -> list[Any]:
    """One column's table, and the field for its bands if it can have any."""
    result = subgroups.result
    display = subgroups.analysis.display
    title = display.column(column)

    def named(level: str) -> html.Button:
        selecting = edit(select_level, column=column, level=level)
        return link(display.value(column, level), selecting, title="Select its rows")

    gaps = gaps_in_order(result, result.gaps, column)
    table = subgroups_table(result, title, result.levels[column], gaps, named)
    if not can_be_banded(values_of(subgroups.analysis, column)):
        return [table]
    label = f"Cut {title} at"
    limits = ", ".join(subgroups.limit_texts(column))
    field = controls.text(label, edit(set_bands, column=column), limits, placeholder="limits, with commas", eager=False)
    return [table, html.Div(parts.inline(label, field), className="bands")]
