"""The frame around every page: navigation, routing, and the place where errors are shown."""

import logging
import secrets
import time
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, dcc, html

from ..core.errors import InputError
from ..core.workspace.analysis import Analysis
from ..core.workspace.workspace import Workspace
from .data import page as data
from .explore import page as explore
from .noise import page as noise
from .recipes import Recipes
from .reliability import page as reliability
from .report import page as report
from .routes.guard import protect
from .routes.tables import table_routes
from .routes.views import view_routes
from .rules import page as rules
from .subsets import page as subsets
from .tour import register_tour, tour_bar
from .widgets.parts import attributes, card, hint, page_head, tell
from .widgets.recipe import recipe_card, register_recipe

_PAGES = {
    "/": data.PAGE,
    "/explore": explore.PAGE,
    "/reliability": reliability.PAGE,
    "/noise": noise.PAGE,
    "/subsets": subsets.PAGE,
    "/rules": rules.PAGE,
    "/report": report.PAGE,
}
# Each page's recipe, and what changes whenever its result does.
_RECIPES = {
    "Data": (Recipes.data, Input("data-answer", "children")),
    "Explore": (Recipes.explore, Input("selection", "data")),
    "Reliability": (Recipes.reliability, Input("ru-answer", "children")),
    "Noise": (Recipes.noise, Input("noise-asked", "data")),
    "Subsets": (Recipes.subsets, Input("sureness-jobs", "data")),
    "Rules": (Recipes.rules, Input("rules-version", "data")),
    "Report": (Recipes.report, Input("report-questions", "value")),
}
_STYLES = (
    "vendor/bootstrap.min.css",
    "css/tokens.css",
    "css/layout.css",
    "css/controls.css",
    "css/views.css",
    "css/pages.css",
    "css/report.css",
)
_INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="/assets/logo.svg">
<script src="/assets/js/theme.js"></script>{%css%}</head>
<body>{%app_entry%}<footer>{%config%}{%scripts%}{%renderer%}</footer>
<script type="module" src="/assets/js/main.js"></script></body>
</html>"""


def build_app(workspace: Workspace, *, token: str | None = None) -> Dash:
    app = Dash(
        __name__,
        title="Surelens",
        update_title=None,
        assets_folder=str(Path(__file__).resolve().parents[1] / "assets"),
        include_assets_files=False,
        external_stylesheets=[f"/assets/{name}" for name in _STYLES],
        index_string=_INDEX,
        suppress_callback_exceptions=True,
        on_error=_show_error,
        add_log_handler=False,
        enable_mcp=False,
    )
    app.enable_dev_tools(debug=False, dev_tools_disable_version_check=True)
    app.layout = _frame()
    protect(app.server, token)
    for routes in (table_routes(workspace), view_routes(workspace)):
        app.server.register_blueprint(routes, url_prefix="/_surelens")
    for page in _PAGES.values():
        page.register(app, workspace)
        register_recipe(app, workspace, page.title, *_RECIPES[page.title])
    register_tour(app, workspace)

    @app.callback(
        Output("page", "children"),
        Output("navigation", "children"),
        Output("table-name", "children"),
        Output("tour", "children"),
        Input("url", "pathname"),
        Input("url", "search"),
    )
    def route(path: str, search: str) -> tuple[Any, ...]:
        path = path.rstrip("/") or "/"
        wanted = parse_qs((search or "").removeprefix("?")).get("analysis", [None])[0]
        try:
            analysis = _analysis(workspace, wanted)
        except InputError as error:
            return _problem("Not found", str(error), "/"), _navigation(path, None), "", None
        page, tour = _page(workspace, analysis, path), tour_bar(workspace, analysis, path)
        return page, _navigation(path, analysis), analysis.name, tour

    return app


def _analysis(workspace: Workspace, wanted: str | None) -> Analysis:
    analysis = workspace.store.get(wanted) if wanted else workspace.latest()
    workspace.store.touch(analysis.id)
    return analysis


def _page(workspace: Workspace, analysis: Analysis, path: str) -> html.Div:
    home = f"/?analysis={analysis.id}"
    page = _PAGES.get(path)
    if page is None:
        return _problem("Not found", f"There is no page at {path}.", home)
    try:
        content = page.layout(workspace, analysis)
    except InputError as error:
        return _problem(page.question, str(error), home)
    identity: dict[str, Any] = {"data-analysis": analysis.id, "data-basis": analysis.basis}
    reference = dcc.Store(
        id="analysis", data={"analysis_id": analysis.id, "basis": analysis.basis, "loaded": time.time()}
    )
    foot = [recipe_card(page.title), workspace.scheduler and _cluster_notice(workspace.scheduler)]
    # A fresh key makes React build new elements, which the canvas views take as their cue to mount.
    return html.Div([reference, *content, *foot], className="page", key=secrets.token_hex(4), **identity)


def _cluster_notice(address: str) -> html.P:
    return hint(f"Noise curves and sureness runs are computed on the Dask cluster at {address}, which gets the table.")


def _problem(question: str, message: str, home: str) -> html.Div:
    way_out = dcc.Link("Go to the Data page", href=home)
    return html.Div([page_head(question, message), card(way_out)], className="page")


def _navigation(path: str, analysis: Analysis | None) -> list[Any]:
    query = f"?analysis={analysis.id}" if analysis else ""
    return [
        dcc.Link(page.title, href=at + query, title=page.question, className="current" if at == path else "")
        for at, page in _PAGES.items()
    ]


def _frame() -> html.Div:
    bar = html.Header(
        [
            html.Button(
                "Skip to the page", className="tool visually-hidden-focusable", **attributes(data_focus="#page")
            ),
            html.Span([html.Img(src="/assets/logo.svg", alt=""), "Surelens"], className="brand"),
            html.Nav(id="navigation", **attributes(aria_label="Pages")),
            html.Span(id="table-name"),
            html.Button("Light / dark", id="theme-toggle", className="tool"),
        ],
        className="top-bar",
    )
    corner = html.Div(
        [html.Div(id="background-jobs"), dbc.Toast(id="toast", is_open=False, dismissable=True, duration=12_000)],
        className="corner",
    )
    page = html.Main(html.P("Opening the table…", className="page hint"), id="page", tabIndex=-1)
    stores = [dcc.Store(id="selection", data=[]), dcc.Store(id="tour-action")]
    return html.Div([dcc.Location(id="url", refresh="callback-nav"), *stores, bar, html.Div(id="tour"), page, corner])


def _show_error(error: Exception) -> None:
    if isinstance(error, InputError):
        return tell(str(error))
    logging.getLogger(__name__).error("A callback failed", exc_info=error)
    return tell(f"Something went wrong: {type(error).__name__}: {error}")
