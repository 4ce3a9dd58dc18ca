"""The list of hyperblocks, with the chosen one drawn on the parallel coordinates."""

import re
from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, html
from dash.exceptions import PreventUpdate

from ...core.data.schema import label
from ...core.errors import check_range, counted
from ...core.hyperblocks.blocks import Block
from ...core.hyperblocks.report import DEFAULT_BANDS, RulesResult
from ...core.workspace.analysis import Analysis
from ...core.workspace.axes import column_key, view_axes
from ...core.workspace.selection import block_brushes
from ...core.workspace.workspace import Workspace
from ..palette import ACCENT, class_colours
from ..widgets import parts, views
from ..widgets.jobs import News, job_panel, jobs_of, register_job_panel, waiting_words
from ..widgets.parts import Page, Reference, card, config, field, number_input
from ..wording import rules_answer

_DEFAULTS = {"max_impurity": 0.0, "min_size": 1, "bands": DEFAULT_BANDS}
_RULES_LISTED = 60
_FEW_CASES = 10
_AXES_THAT_FIT = 10


def _layout(workspace: Workspace, analysis: Analysis) -> list[Any]:
    kept, regression = _DEFAULTS | workspace.store.state(analysis.id, "rules", {}), analysis.cases.classes is None
    bands = field("Bands", number_input("rules-bands", kept["bands"]), "How many classes to cut the target into.")
    listing = card(
        dbc.RadioItems(id="rules-chosen", options=[], className="rule-list"),
        parts.settings(
            field(
                "Wrong cases allowed, %",
                number_input("rules-impurity", round(100 * kept["max_impurity"], 6)),
                "More gives fewer, broader rules.",
            ),
            field("Fewest cases a rule", number_input("rules-size", kept["min_size"]), "Smaller rules are dropped."),
            html.Div(bands, hidden=not regression),
        ),
        title="Rules, largest first",
    )
    chosen = card(
        html.Div(id="rules-detail", className="stack"),
        title="The chosen rule",
        tools=[
            dbc.Checkbox(id="rules-only", label="Only its axes", value=len(view_axes(analysis)) > _AXES_THAT_FIT),
            parts.button("Select its cases", "rules-select"),
        ],
    )
    drawing = html.Div([chosen, views.parcoords("As a band", height=270)], className="stack")
    return [
        parts.page_head(PAGE.question, name="rules"),
        job_panel("rules"),
        views.remote(),
        parts.columns(listing, drawing, widths="370px minmax(0, 1fr)"),
        views.selection_bar(),
        html.Div(id="rules-notes"),
    ]


def _colour(analysis: Analysis, block: Block) -> str:
    return class_colours(analysis).get(label(block.label), ACCENT)


def _conditions(block: Block) -> str:
    """The clauses as a phrase in which a line never breaks beside a sign."""
    return re.sub(" ([≤≥=]) ", "\u00a0\\1\u00a0", " and ".join(block.clauses)) or "any case"


def _entry(analysis: Analysis, block: Block) -> html.Span:
    head = [parts.swatch(_colour(analysis, block), label(block.label)), html.Small(block.support)]
    return html.Span([html.Span(head, className="rule-head"), _conditions(block)])


def _detail(analysis: Analysis, result: RulesResult, position: int) -> list[Any]:
    block, (held, right) = result.blocks[position], result.unseen_counts[position]
    sentence = f"If {_conditions(block)}, then {analysis.table.target} is {label(block.label)}."
    unseen = (
        f"Of the cases never used it holds {held:,}, and is right about {right:,}."
        if held
        else "No unseen case falls in it."
    )
    caution = (
        f" With {counted(block.size, 'case')} behind it, it may well be chance." if block.size < _FEW_CASES else ""
    )
    return [html.P(sentence, className="lead-in"), parts.hint(f"In training: {block.support}. {unseen}{caution}")]


def _register(app: Dash, workspace: Workspace) -> None:
    register_job_panel(app, workspace, "rules")

    def finished(news: News) -> RulesResult | None:
        done = [job for job in jobs_of(workspace, news) if job.done]
        return RulesResult.from_dict(workspace.jobs.summary(done[0])) if done else None

    @app.callback(
        Output("rules-jobs", "data"),
        Input("rules-impurity", "value"),
        Input("rules-size", "value"),
        Input("rules-bands", "value"),
        State("analysis", "data"),
    )
    def start(percent: float | None, size: int | None, bands: int | None, reference: Reference) -> list[str]:
        analysis = workspace.current(**reference)
        check_range("The share of wrong cases, in percent,", percent or 0, 0, 50)
        params = {"max_impurity": (percent or 0) / 100, "min_size": size or 1, "bands": bands or DEFAULT_BANDS}
        workspace.store.set_state(analysis.id, "rules", params)
        return [workspace.jobs.ensure(analysis, "rules", params).id]

    @app.callback(
        Output("rules-answer", "children"),
        Output("rules-chosen", "options"),
        Output("rules-chosen", "value"),
        Output("rules-notes", "children"),
        Input("rules-news", "data"),
        State("analysis", "data"),
    )
    def list_rules(news: News, reference: Reference) -> tuple[Any, ...]:
        if not news:
            raise PreventUpdate
        if (result := finished(news)) is None:
            return waiting_words(jobs_of(workspace, news)[0]), [], None, None
        analysis, notes = workspace.current(**reference), result.notes
        listed = [{"value": i, "label": _entry(analysis, b)} for i, b in enumerate(result.blocks[:_RULES_LISTED])]
        if len(listed) < len(result.blocks):
            notes = [f"The {len(listed)} largest rules are listed. For fewer rules, open Settings.", *notes]
        return rules_answer(result), listed, 0 if listed else None, parts.notes(notes)

    @app.callback(
        Output("rules-detail", "children"),
        Output("parcoords", "data-config", allow_duplicate=True),
        Input("rules-chosen", "value"),
        Input("rules-only", "value"),
        State("rules-news", "data"),
        State("analysis", "data"),
        prevent_initial_call=True,
    )
    def draw(position: int | None, only: bool, news: News, reference: Reference) -> tuple[Any, str]:
        if position is None or (result := finished(news)) is None:
            return None, config()
        analysis, block = workspace.current(**reference), result.blocks[position]
        brushes = block_brushes(analysis, block, result.medians)
        axes = {"only": [*brushes, column_key(analysis, analysis.table.target)]} if only else {}
        band = {"colour": _colour(analysis, block), "brushes": brushes}
        return _detail(analysis, result, position), config(bands=[band], **axes)

    @app.callback(
        Output("remote", "data-config", allow_duplicate=True),
        Input("rules-select", "n_clicks"),
        State("rules-chosen", "value"),
        State("rules-news", "data"),
        State("analysis", "data"),
        prevent_initial_call=True,
    )
    def select_cases(clicks: int, position: int | None, news: News, reference: Reference) -> str:
        if position is None or (result := finished(news)) is None:
            raise PreventUpdate
        brushes = block_brushes(workspace.current(**reference), result.blocks[position], result.medians)
        return config(select=[{"op": "add", "brushes": brushes}], occasion=clicks)


PAGE = Page("Rules", "Which plain rules separate the classes?", _layout, _register)
