"""Opening tables, and the list of analyses."""

import json
import time
from typing import Any

import dash_bootstrap_components as dbc
from dash import html

from ...core.data.samples import SAMPLES
from ...core.workspace.analysis import Analysis
from ...core.workspace.archive import SUFFIX
from ...core.workspace.workspace import Workspace
from ..widgets import parts, pickers
from ..widgets.parts import attributes, card, field


def act(text: Any, *what: Any, **options: Any) -> html.Button:
    """A button whose click reaches the Data page's callback."""
    return parts.action(text, "data-action", *what, **options)


def side_cards(workspace: Workspace, analysis: Analysis) -> html.Div:
    samples = [
        html.Button(
            [html.B(sample.title), html.Span(sample.shows), html.Small(sample.credit)],
            className="sample",
            **attributes(data_action=json.dumps(["data-action", "sample", key])),
        )
        for key, sample in SAMPLES.items()
    ]
    cards = [
        card(html.Div(**attributes(data_view="upload")), title="Open your own table"),
        card(
            html.Div(analyses(workspace, analysis), id="data-analyses", className="stack tight"), title="Your analyses"
        ),
        card(*samples, title="Or try a sample"),
    ]
    return html.Div(cards, className="stack")


def analyses(workspace: Workspace, analysis: Analysis, doomed: str | None = None) -> list[Any]:
    """The open one with its tools, and then the others. `doomed` is the one whose deletion awaits a yes."""

    def confirm(key: str, name: str) -> html.Div:
        question = html.P(f"Delete “{name}” with its subsets, rules and selections? This cannot be undone.")
        answers = html.Div([act("Delete it", "delete", key), act("Keep it", "keep")], className="tools")
        return html.Div([question, answers], className="problem stack tight", role="alert")

    def other(key: str, name: str, opened: float) -> html.Div:
        when = html.Small(time.strftime("%d %b %H:%M", time.localtime(opened)))
        link = html.A(name, href=f"/?analysis={key}", className="name", title=name)
        return html.Div(
            [link, when, act("Delete…", "doom", key, link=True, title=f"Delete {name}")], className="listed"
        )

    name = field("Name of this analysis", dbc.Input(value=analysis.name, size="sm"))
    tools = [
        act("Duplicate", "duplicate"),
        pickers.download_link("Export", analysis, f"analysis{SUFFIX}", "analysis"),
        act("Delete…", "doom", analysis.id),
    ]
    others = [
        confirm(key, title) if key == doomed else other(key, title, opened)
        for key, title, opened in workspace.store.recent()
        if key != analysis.id
    ]
    return [
        html.Div(parts.sends_change(name, "data-action", "rename"), key=analysis.name),
        confirm(analysis.id, analysis.name) if doomed == analysis.id else html.Div(tools, className="tools"),
        html.Div(others, className="scrolling stack tight"),
    ]
