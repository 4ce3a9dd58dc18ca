"""The card at the foot of each page that says how to get its result without the app."""

import re
from collections.abc import Callable
from typing import Any

from dash import Dash, Input, Output, State, html

from ...core.errors import InputError
from ...core.workspace.workspace import Workspace
from ..recipes import Recipe, Recipes
from .parts import Reference, attributes, hint


def recipe_card(page: str) -> html.Details:
    body = html.Div(id=f"{page}-recipe", className="stack tight")
    return html.Details(
        [html.Summary("Reproduce this in Python or a terminal"), body], className="card settings recipe"
    )


def code_block(text: str) -> html.Pre:
    """A command wraps between its options, and not after a hyphen."""
    pieces = re.split(r"( )(?=--)", text) if text.startswith("surelens") else [text]
    return html.Pre(
        html.Code([html.Span(piece) if piece.startswith("--") else piece for piece in pieces]), className="code"
    )


def _shown(recipe: Recipe) -> list[Any]:
    def block(title: str, text: str) -> html.Div:
        copy = html.Button("Copy", className="tool", **attributes(data_copy=text, aria_label=f"Copy: {title}"))
        return html.Div([html.Div([html.B(title), copy], className="view-head"), code_block(text)])

    forms = {"In a terminal": recipe.command, "In Python": recipe.python}
    return [hint(recipe.remark), *(block(title, text) for title, text in forms.items() if text)]


def register_recipe(
    app: Dash, workspace: Workspace, page: str, write: Callable[[Recipes], Recipe], change: Input
) -> None:
    @app.callback(Output(f"{page}-recipe", "children"), change, State("analysis", "data"))
    def show(_: Any, reference: Reference) -> list[Any]:
        try:
            return _shown(write(Recipes(workspace, workspace.store.get(reference["analysis_id"]))))
        except InputError as error:
            return [hint(str(error))]
