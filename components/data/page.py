"""Open a table, see how it was read, and correct that."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import ALL, Dash, Input, Output, State, ctx, dcc, html
from dash.exceptions import PreventUpdate

from ...core.data.samples import SAMPLES
from ...core.errors import InputError
from ...core.workspace.analysis import Analysis
from ...core.workspace.workspace import Workspace
from ..widgets.parts import Page, Reference, attributes, card, columns, page_head, tell
from . import summary

_RECENT_LISTED = 6
_NEXT = {
    "/reliability": "Can I trust this one prediction?",
    "/noise": "How much noise can the model take?",
    "/subsets": "Which cases does it really need?",
    "/rules": "Which plain rules separate the classes?",
}


def _layout(workspace: Workspace, analysis: Analysis) -> list[Any]:
    pages = -(-len(analysis.table.columns) // summary.COLUMNS_A_PAGE)
    pager = dbc.Pagination(id="data-page", max_value=pages, active_page=1, fully_expanded=False, size="sm")
    questions = [
        dcc.Link([html.Small(path[1:].title()), words], href=f"{path}?analysis={analysis.id}")
        for path, words in _NEXT.items()
    ]
    reading = [
        html.Div(questions, className="questions"),
        card(html.Div(summary.setup(analysis), id="data-setup", className="stack"), title="What to predict"),
        card(
            html.Div(summary.column_table(analysis, 1), id="data-columns"),
            title="How each column was read",
            tools=[html.Div(pager, hidden=pages == 1)],
        ),
        card(*summary.preview(analysis), title="The first rows"),
    ]
    return [
        page_head(PAGE.question, summary.answer(analysis), name="data"),
        dcc.Store(id="data-changes", data=0),
        columns(html.Div(reading, className="stack"), _opener(workspace, analysis), widths="minmax(0, 1fr) 350px"),
    ]


def _opener(workspace: Workspace, analysis: Analysis) -> html.Div:
    samples = [
        html.Button(
            [html.B(sample.title), html.Span(sample.shows), html.Small(sample.credit)],
            id={"sample": key},
            className="sample",
        )
        for key, sample in SAMPLES.items()
    ]
    others = [(key, name) for key, name in workspace.store.recent() if key != analysis.id][:_RECENT_LISTED]
    recent = [dcc.Link(name, href=f"/?analysis={key}", className="name") for key, name in others]
    cards = [
        card(html.Div(**attributes(data_view="upload")), title="Open your own table"),
        card(*recent, title="Opened before") if recent else None,
        card(*samples, title="Or try a sample"),
    ]
    return html.Div(cards, className="stack")


def _changes(analysis: Analysis, choice: str, position: int, value: Any) -> dict[str, Any]:
    """What a control asks to change in the analysis's `Choices`; nothing if it already is so."""
    read, choices = analysis.table, analysis.choices
    if choice == "target":
        target = read.columns[int(value)].name
        return {} if target == read.target else {"target": target, "task": None}
    if choice == "task":
        return {} if value == read.task else {"task": value}
    if choice == "model":
        return {} if value == analysis.model_key else {"model": value}
    column = read.columns[position]
    if choice == "kind":
        return {} if value == column.kind else {"kinds": {**choices.kinds, column.name: value}}
    ignored = [name for name in choices.ignore if name != column.name] + ([] if value else [column.name])
    return {} if value == column.feature else {"ignore": ignored}


def _register(app: Dash, workspace: Workspace) -> None:
    @app.callback(Output("url", "search"), Input({"sample": ALL}, "n_clicks"), prevent_initial_call=True)
    def open_sample(clicks: list[int | None]) -> str:
        if not any(clicks):
            raise PreventUpdate
        return f"?analysis={workspace.open_sample(ctx.triggered_id['sample']).id}"

    @app.callback(
        Output("data-changes", "data"),
        Input({"choice": ALL, "column": ALL}, "value"),
        State("analysis", "data"),
        State("data-changes", "data"),
        prevent_initial_call=True,
    )
    def change(_: list[Any], reference: Reference, count: int) -> int:
        # Controls also report when they are drawn, all at once; a person changes one.
        if len(ctx.triggered) != 1 or ctx.triggered_id is None:
            raise PreventUpdate
        analysis, control = workspace.store.get(reference["analysis_id"]), ctx.triggered_id
        changes = _changes(analysis, control["choice"], control["column"], ctx.triggered[0]["value"])
        if not changes:
            raise PreventUpdate
        try:
            workspace.store.change(analysis.id, **changes)
        except InputError as error:
            tell(str(error))  # and redraw, which puts the control back
        return count + 1

    @app.callback(
        Output("data-answer", "children"),
        Output("data-setup", "children"),
        Output("data-columns", "children"),
        Input("data-changes", "data"),
        Input("data-page", "active_page"),
        State("analysis", "data"),
        prevent_initial_call=True,
    )
    def redraw(_: int, page: int, reference: Reference) -> tuple[Any, ...]:
        analysis = workspace.store.get(reference["analysis_id"])
        return summary.answer(analysis), summary.setup(analysis), summary.column_table(analysis, page)


PAGE = Page("Data", "What is in my table, and how was it read?", _layout, _register)
