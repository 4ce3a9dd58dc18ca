"""The card on the fewest features that meet the goal, and on how many more rows they need."""

from typing import Any

from dash import html

from ...core.analysis.features.view import Features, try_features
from ...core.analysis.subsets import feature_text as text
from ...core.analysis.subsets.operations import change
from ...core.analysis.subsets.text import preliminary, runs_answer
from ...core.storage.state import AnalysisState
from ...core.sureness.result import SurenessResult
from ...core.words import counted
from ..widgets import controls, parts
from ..widgets.cards import Drawn, View, draws
from ..widgets.charts import graph
from ..widgets.controls import edit, press
from ..widgets.parts import card, hint
from ..widgets.terms import explained
from .figures import frontier_figure

TITLE = "The fewest features"
_SEARCHES = {"features": "features", "both": "features and rows"}


def frame() -> html.Section:
    """Lay out the empty card."""
    return card(
        show.status(),
        html.P(id="features-words", className="lead-in"),
        html.Div(id="features-found", className="stack tight"),
        title=TITLE,
        tools=[html.Div(id="features-how", className="tools")],
        manual="guide.md#features",
    )


@draws("features-found", "features-words", "features-how")
def show(view: View) -> Drawn:
    """Draw what the search has found so far."""
    features = Features(view.workspace, view.analysis)
    runs = features.runs
    if runs is None:
        why = f"{features.model.title} cannot be refitted, so it cannot be tried with fewer features."
        return {"features-found": hint(why)}
    search = controls.select("Search over", edit(change, name="over"), _SEARCHES, runs.over)
    drawn: Drawn = {"features-how": parts.inline("Search over", search)}
    job = runs.over_features()
    if job is None:
        view.needs(runs.bench.training_set_fit)
        return drawn
    is_done = view.needs(job, partial=True)
    result = job.so_far
    if result is None:
        return drawn
    answer = runs_answer(runs, result)
    if not is_done:
        answer = preliminary(answer, result)
    drawn["features-words"] = explained(answer)
    findings = _findings(result, view.analysis) if has_findings(result) else []
    drawn["features-found"] = [*findings, parts.notes(result.notes)]
    return drawn


def has_findings(result: SurenessResult) -> bool:
    """Tell whether the search found features that are worth listing."""
    return not result.shows_nothing and bool(result.typical_features)


def kept_table(result: SurenessResult, analysis: AnalysisState) -> html.Div:
    """The table of how often each feature is kept. The columns on correlated features appear only if some are."""
    rows = text.kept_rows(result, analysis.display)
    has_correlated = any(correlated for _, _, correlated, _ in rows)
    width = len(text.KEPT_HEADER) if has_correlated else 2
    return parts.table(text.KEPT_HEADER[:width], [row[:width] for row in rows], "wrapping")


def caption(result: SurenessResult, analysis: AnalysisState) -> str:
    """The sentences below the table."""
    sentences = [
        f"The search ran on {counted(len(result.runs), 'split')} of the table.",
        text.held_out_words(result),
        text.rest_words(result, analysis.table.features, analysis.display),
    ]
    return " ".join(filter(None, sentences))


def _findings(result: SurenessResult, analysis: AnalysisState) -> list[Any]:
    try_them = press(
        "Try these on the workbench", edit(try_features, names=result.typical_features, path="/subsets#hand")
    )
    shown: list[Any] = [html.Div([html.P(text.typical_words(result, analysis.display)), try_them], className="tools")]
    if result.over == "both":
        shown.append(graph("features-figure", 220, frontier_figure(result)))
    goal = "The goal and the number of splits are set on the Subsets page."
    return [*shown, kept_table(result, analysis), hint(f"{caption(result, analysis)} {goal}")]
