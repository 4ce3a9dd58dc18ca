"""Lay out the Case page: the form beside the six answers, and below them the evidence in full."""

from typing import Any

from dash import html

from ...core.analysis.case import text
from ...core.analysis.case.view import Explaining
from ...core.analysis.noise.preview import measurements
from ...core.analysis.workspace import Workspace
from ...core.errors import InputError
from ...core.reading.values import label
from ...core.storage.state import AnalysisState
from ..widgets import parts, views
from ..widgets.cards import after
from ..widgets.page import Page
from ..widgets.parts import card, columns, hidden_label, view_select
from ..widgets.questions import QUESTIONS
from . import cards, form
from .recipe import recipe

_ROWS_LOOKED_AT = 500
_FEW_VALUES = 10
_CHART = "The case in bold, among its neighbours, with the changes dashed"


def _body(name: str) -> html.Div:
    return html.Div(id=f"case-{name}", className="stack tight")


def _answer_card(name: str, *children: Any, tools: Any = ()) -> html.Section:
    return card(_body(name), *children, title=text.QUESTIONS[name], tools=tools)


def _layout(analysis: AnalysisState) -> list[Any]:
    sheet = [
        card(_body("says"), title=text.QUESTIONS["says"], manual="case.md"),
        _answer_card("why", cards.show_why.status(), _body("rule")),
        _answer_card("changes", cards.show_changes.status(), _goal_picker(analysis)),
        _answer_card("support"),
        _answer_card("retraining", cards.show_retraining.status()),
        _answer_card("measurement", cards.show_measurement.status(), _error_entry(analysis)),
    ]
    screen = [
        form.frame(analysis),
        html.Div(sheet, className="case-sheet"),
        html.Div(id="case-values", className="case-values"),
    ]
    neighbours = card(cards.show_neighbours.status(), _body("neighbours"), title="Its nearest training cases")
    rule = card(cards.show_rule.status(), _body("conditions"), title="Its rule", manual="guide.md#rules")
    scores = card(_body("scores"), title="Its RU scores", manual="guide.md#reliability")
    aside = html.Div([html.Div(id="case-model"), parts.button("Print", data_print="true")], className="pickers")
    return [
        parts.page_head(PAGE.question, name="case", aside=aside),
        cards.show_verdict.status(),
        html.Div(screen, className="case-screen"),
        views.parcoords(_CHART, height=260, name="case-parcoords"),
        views.selection_bar(with_errors=False),
        columns(neighbours, html.Div([rule, scores], className="stack"), widths="minmax(0, 1fr) 380px"),
    ]


def _goal_picker(analysis: AnalysisState) -> html.Div:
    """A choice of the prediction that a change is to bring about. Two classes leave none."""
    classes = analysis.cases.classes
    options = {cards.USUAL_AIM: "a more usual value", "higher": "a higher value", "lower": "a lower value"}
    if classes is not None:
        options = {
            cards.USUAL_AIM: "the next likeliest class",
            **dict(zip(map(label, classes), analysis.class_names, strict=True)),
        }
    picker = parts.inline("Aim for", view_select("case-wanted", options, cards.USUAL_AIM))
    return html.Div(picker, hidden=len(classes or ()) == 2, className="on-screen")


def _error_entry(analysis: AnalysisState) -> html.Div:
    """A choice of a measurement, beside the field for its real error."""
    first_rows = analysis.table.frame.head(_ROWS_LOOKED_AT)
    counts_last = sorted(measurements(analysis), key=lambda name: first_rows[name].nunique() <= _FEW_VALUES)
    options = {name: analysis.display.column(name) for name in counts_last}
    picker = hidden_label("Measured feature", view_select("case-measured", options, next(iter(options), "")))
    entry = html.Div([picker, html.Div(id="case-error")], className="tools nowrap")
    return html.Div(entry, id="case-error-entry", className="on-screen", hidden=not options)


def _answer(workspace: Workspace, analysis: AnalysisState) -> str:
    explaining = Explaining(workspace, analysis)
    case = explaining.chosen()
    if case is None:
        raise InputError(explaining.reliability.search_job.words)
    return text.case_answer(case.subject, case.verdict)


PAGE = Page(
    "Case",
    QUESTIONS["case"],
    _layout,
    recipe,
    recipe_topics=("case",),
    cards=(
        cards.show_verdict,
        form.show,
        *after(cards.show_verdict, cards.show_why, cards.show_rule, cards.show_neighbours),
        *after(cards.show_why, cards.show_retraining, cards.show_measurement, cards.show_changes),
    ),
    answer=_answer,
)
