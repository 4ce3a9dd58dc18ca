"""The frame around every page: navigation, routing, and the sign that says whether all is saved."""

import json
import logging
import mimetypes
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, quote, urlencode

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, dcc, html, set_props
from flask import redirect, request
from werkzeug import Response

from ..core.analysis.data import library
from ..core.analysis.shared.pictures import has_pictures
from ..core.analysis.workspace import Workspace
from ..core.errors import InputError
from ..core.storage.state import AnalysisState, GoneError, digest
from .pages import PAGES
from .routes.edits import edit_routes
from .routes.guard import protect
from .routes.manual import manual_routes
from .routes.tables import table_routes
from .routes.views import view_routes
from .tour import tour_bar, tour_edits
from .widgets import mark
from .widgets.cards import TOPICS
from .widgets.controls import edit
from .widgets.parts import attributes, card, hint, page_head
from .widgets.recipe_card import recipe_card, recipe_frame

_STYLES = (
    "vendor/bootstrap.min.css",
    "css/tokens.css",
    "css/layout.css",
    "css/controls.css",
    "css/views.css",
    "css/pages.css",
    "css/subsets.css",
    "css/case.css",
    "css/report.css",
)
_INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="assets/logo.svg">
<script src="assets/js/theme.js"></script>{%css%}</head>
<body>{%app_entry%}<footer>{%config%}{%scripts%}{%renderer%}</footer>
<script type="module" src="assets/js/main.js"></script></body>
</html>"""


def build_app(workspace: Workspace, *, token: str, local: bool = True) -> Dash:
    """Build the Dash app. It is served below `/token/`, so every link in it is relative."""
    # On Windows the registry may call scripts plain text, and a browser then refuses them as modules.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app = Dash(
        __name__,
        title="Surelens",
        url_base_pathname=f"/{token}/",
        update_title=None,
        assets_folder=str(Path(__file__).resolve().parents[1] / "assets"),
        include_assets_files=False,
        external_stylesheets=[f"assets/{name}" for name in _STYLES],
        index_string=_INDEX,
        suppress_callback_exceptions=True,
        on_error=_show_error,
        add_log_handler=False,
        enable_mcp=False,
    )
    app.enable_dev_tools(debug=False, dev_tools_disable_version_check=True)
    app.layout = _frame()
    protect(app.server, token, local=local)
    app.server.before_request(_to_top_level)
    routes = app.get_relative_path("/_surelens")
    downloads = [download for page in PAGES.values() for download in page.downloads]
    app.server.register_blueprint(table_routes(workspace, downloads), url_prefix=routes)
    app.server.register_blueprint(edit_routes(workspace), url_prefix=routes)
    app.server.register_blueprint(view_routes(workspace), url_prefix=f"{routes}/<analysis_id>/<revision>")
    app.server.register_blueprint(manual_routes(), url_prefix=app.get_relative_path("/manual"))
    for page in PAGES.values():
        for one in (*page.cards, recipe_card(page)):
            one.register(app, workspace, any_revision=page.any_revision)
        for source, function in page.clicks.items():
            name, _, part = source.partition(".")
            app.clientside_callback(_script("clicks", function, source), Input(name, part), prevent_initial_call=True)
    mark.show.register(app, workspace, any_revision=True)
    _register_routing(app, workspace)
    return app


def _to_top_level() -> Response | None:
    """Redirect an address such as `model/`, from which relative links would lead astray."""
    _, token, *path = request.path.split("/")
    if len(path) < 2 or str(request.url_rule) != f"/{token}/<path:path>":
        return None
    return redirect(f"/{token}/{quote(path[0])}?{urlencode(request.args)}")


def _script(module: str, function: str, source: str = "") -> str:
    """The JavaScript for a callback that calls a function of one of our modules."""
    address = f"new URL('assets/js/{module}.js', location.href)"
    return f"async (value) => (await import({address})).{function}(value, '{source}')"


def _register_routing(app: Dash, workspace: Workspace) -> None:
    """Lay out the page that the address names, once all edits are saved."""
    causes = Input("url", "pathname"), Input("url", "search"), Input("lay-out-anew", "data")
    app.clientside_callback(_script("operations", "addressOnceSaved"), Output("address", "data"), *causes)

    @app.callback(*(Output(name, "children") for name in ("page", "navigation", "tour")), Input("address", "data"))
    def route(address: dict[str, Any]) -> tuple[Any, ...]:
        path = f"/{app.strip_relative_path(address['path'])}"
        wanted = parse_qs(address["search"].removeprefix("?")).get("analysis", [None])[0]
        try:
            analysis = workspace.analysis(wanted) if wanted else library.latest(workspace)
        except InputError as error:
            return (
                _problem("Not found" if isinstance(error, GoneError) else "It cannot be opened", str(error), "./"),
                _navigation(path, None),
                None,
            )
        return page_at(workspace, analysis, path), _navigation(path, analysis), tour_bar(workspace, analysis, path)

    @app.callback(
        Output("table-name", "children"),
        Input("analysis", "data", allow_optional=True),
        Input("changed-page", "data", allow_optional=True),
    )
    def name(reference: dict[str, str] | None, _: Any) -> str:
        with suppress(InputError):  # the page says that it has been deleted
            return workspace.analysis(reference["id"]).name if reference else ""
        return ""


def page_at(workspace: Workspace, analysis: AnalysisState, path: str) -> html.Div:
    """Lay out the page at a path for an analysis, or one that says why it cannot be shown."""
    home = f"./?analysis={analysis.id}"
    page = PAGES.get(path)
    if page is None:
        return _problem("Not found", f"There is no page at {path}.", home)
    try:
        content = page.layout(analysis)
    except InputError as error:
        return _problem(page.question, str(error), home)
    stores = [dcc.Store(id=f"changed-{topic}") for topic in TOPICS]
    stores.append(dcc.Store(id="analysis", data={"id": analysis.id, "revision": analysis.revision}))
    foot: list[Any] = [
        recipe_frame(recipe_card(page)),
        workspace.scheduler and _cluster_notice(workspace.scheduler),
    ]
    if path != "/":  # which has the warnings themselves
        foot += [dcc.Store(id="page-path", data=path), mark.show.status()]
    identity = attributes(
        data_analysis=analysis.id,
        data_revision="" if page.any_revision else analysis.revision,
        data_names=digest(analysis.display.names, analysis.display.values),
        data_pictures="true" if has_pictures(workspace, analysis) else None,
        data_opened=json.dumps([edit(library.visit), *tour_edits(workspace, analysis, path)]),
    )
    # A fresh key makes React build new elements, which the canvas views take as their cue to mount.
    return html.Div([*stores, *content, *foot], id="laid-out", className="page", key=secrets.token_hex(8), **identity)


def _cluster_notice(address: str) -> html.P:
    return hint(f"Noise curves and sureness runs are computed on the Dask cluster at {address}, which gets the table.")


def _problem(question: str, message: str, home: str) -> html.Div:
    """A page that says what went wrong, with a way back."""
    way_out = dcc.Link("Go to the Data page", href=home)
    return html.Div([page_head(question, message, marked=False), card(way_out)], className="page")


def _navigation(path: str, analysis: AnalysisState | None) -> list[Any]:
    query = f"?analysis={analysis.id}" if analysis else ""
    return [
        dcc.Link(page.title, href=f".{at}{query}", title=page.question, className="current" if at == path else "")
        for at, page in PAGES.items()
    ]


def _frame() -> html.Div:
    """Lay out what stays through a change of page."""
    bar = html.Header(
        [
            html.Button(
                "Skip to the page", className="tool visually-hidden-focusable", **attributes(data_focus="#page")
            ),
            html.Span([html.Img(src="assets/logo.svg", alt=""), "Surelens"], className="brand"),
            html.Nav(id="navigation", **attributes(aria_label="Pages")),
            html.Span(id="table-name"),
            html.Span(id="saving", role="status"),
            html.A("Manual", href="manual/getting-started.md", target="_blank", className="to-manual"),
            html.Button("Light / dark", id="theme-toggle", className="tool"),
        ],
        className="top-bar",
    )
    toast = dbc.Toast(id="toast", is_open=False, dismissable=True, duration=12_000)
    corner = html.Div([html.Div(id="background-jobs"), html.Div(id="unsaved"), toast], className="corner")
    page = html.Main(html.P("Opening the table…", className="page hint"), id="page", tabIndex=-1)
    stores = [dcc.Store(id="selection", data=[]), dcc.Store(id="address"), dcc.Store(id="lay-out-anew")]
    return html.Div([dcc.Location(id="url", refresh="callback-nav"), *stores, bar, html.Div(id="tour"), page, corner])


def _show_error(error: Exception) -> None:
    """Show a callback's error in the corner. One that is not the user's is also logged."""
    message = str(error)
    if not isinstance(error, InputError):
        logging.getLogger(__name__).error("A callback failed", exc_info=error)
        message = f"Something went wrong: {type(error).__name__}: {error}"
    set_props("toast", {"children": message, "header": "That did not work", "is_open": True})
