"""Open a table, see how it was read, and correct that."""

import re
from dataclasses import fields
from typing import Any

import dash_bootstrap_components as dbc
from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update, set_props
from dash.exceptions import PreventUpdate

from ...core.data.reading import Reading
from ...core.errors import InputError
from ...core.workspace.analysis import Analysis
from ...core.workspace.archive import duplicate_analysis
from ...core.workspace.workspace import Workspace
from ..tour import invitation
from ..widgets.parts import Page, Reference, card, columns, page_head, tell
from ..wording import QUESTIONS
from . import library, options, summary

_OF_THE_FILE = {field.name for field in fields(Reading)}


def _layout(workspace: Workspace, analysis: Analysis) -> list[Any]:
    pages = -(-len(analysis.table.columns) // summary.COLUMNS_A_PAGE)
    pager = dbc.Pagination(id="data-page", max_value=pages, active_page=1, fully_expanded=False, size="sm")
    questions = [
        dcc.Link([html.Small(name.title()), words], href=f"/{name}?analysis={analysis.id}")
        for name, words in QUESTIONS.items()
    ]
    another_way = html.Details(
        [
            html.Summary("Read it another way"),
            html.Div(options.reading_options(workspace, analysis), id="data-options"),
        ],
        className="settings",
        open=len(analysis.choices.file) > 1,
    )
    setup = html.Div([*summary.setup(analysis), options.doubts(analysis)], id="data-setup", className="stack")
    reading = [
        invitation(),
        html.Div(questions, className="questions"),
        card(setup, another_way, title="What to predict"),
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
        dcc.Store(id="data-action"),
        columns(
            html.Div(reading, className="stack"), library.side_cards(workspace, analysis), widths="minmax(0, 1fr) 350px"
        ),
    ]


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


def _option(name: str, text: str) -> Any:
    if name == "missing":
        return [code.strip() for code in re.split(r";|, ", text) if code.strip()]
    if name == "seed" or (name == "header_row" and text.strip()):
        if not (text.strip() or "0").isdecimal():
            raise InputError(f"That takes a whole number, not {text!r}.")
        return int(text.strip() or 0)
    return None if text.strip() in ("", options.DETECT) else text


def _act(workspace: Workspace, analysis: Analysis, action: str, *given: Any) -> str | None:
    """Returns the query of the address to go to, if the page is to show another analysis."""
    store, choices, changes = workspace.store, analysis.choices, dict[str, Any]()
    match action, given:
        case "sample", (key,):
            return f"?analysis={workspace.open_sample(key).id}"
        case "duplicate", ():
            return f"?analysis={duplicate_analysis(store, analysis).id}"
        case "delete", (key,):
            workspace.delete(key)
            if key == analysis.id:
                return f"?analysis={workspace.latest().id}"
        case "rename", (name,):
            store.rename(analysis.id, name)
            set_props("table-name", {"children": name})
        case "option", (name, text):
            changes = {name: _option(name, text)}
        case "unmerge", (name,):
            changes = {"merge": [other for other in choices.merge if other != name]}
        case "split anew", ():
            return f"?analysis={store.change(duplicate_analysis(store, analysis).id, first_split=False).id}"
        case "choose", (change,):
            for name, value in change.items():
                old = getattr(choices, name, None)
                changes[name] = (
                    old | value if isinstance(old, dict) else old + value if isinstance(old, list) else value
                )
    if changes.keys() & _OF_THE_FILE:
        return f"?analysis={workspace.read_again(analysis, **changes).id}"
    if changes:
        store.change(analysis.id, **changes)
    return None


def _register(app: Dash, workspace: Workspace) -> None:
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
        *(Output(f"data-{part}", "children") for part in ("answer", "setup", "columns", "options", "analyses")),
        Input("data-changes", "data"),
        Input("data-page", "active_page"),
        Input("data-action", "data"),
        State("analysis", "data"),
        prevent_initial_call=True,
    )
    def redraw(_: int, page: int, action: Any, reference: Reference) -> Any:
        what = action["what"] if ctx.triggered_id == "data-action" else [None]
        if what[0] and (query := _act(workspace, workspace.store.get(reference["analysis_id"]), *what)):
            set_props("url", {"search": query})
            return no_update
        analysis = workspace.store.get(reference["analysis_id"])
        return (
            summary.answer(analysis),
            [*summary.setup(analysis), options.doubts(analysis)],
            summary.column_table(analysis, page),
            options.reading_options(workspace, analysis),
            library.analyses(workspace, analysis, what[1] if what[0] == "doom" else None),
        )


PAGE = Page("Data", "What is in my table, and how was it read?", _layout, _register)
