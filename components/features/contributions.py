"""The cards on what the model relies on: each column's mean contribution, and the partial dependence on one."""

from dash import html

from ...core.analysis.features import text
from ...core.analysis.features.view import Features, choose_column
from ...core.analysis.shared.steps import Steps
from ..widgets import controls, parts
from ..widgets.cards import Drawn, View, draws
from ..widgets.charts import graph
from ..widgets.parts import card, hint
from ..widgets.terms import explained
from .figures import contributions_figure, dependence_figure

TITLE = "Mean contribution of each column"
DEPENDENCE_TITLE = "How the prediction moves"
_BARS = 12
_HEIGHT = 300
_MANUAL = "guide.md#features"


def frames() -> list[html.Section]:
    """Lay out the two empty cards."""
    return [
        card(show.status(), html.Div(id="features-means", className="stack tight"), title=TITLE, manual=_MANUAL),
        card(
            show_dependence.status(),
            html.Div(id="features-dependence", className="stack tight"),
            title=DEPENDENCE_TITLE,
            tools=[html.Div(id="features-column", className="tools")],
            manual=_MANUAL,
        ),
    ]


@draws("features-means", steps="selection.data")
def show(view: View, steps: Steps) -> Drawn:
    """Draw the headline and the bars, for the selection beside all cases if there is one."""
    features = Features(view.workspace, view.analysis)
    if features.why_not_explained:
        return {"features-means": hint(features.why_not_explained)}
    rows = features.selected(steps)
    overall = features.contributions()
    job = features.contributions(rows)
    is_done = view.needs(job, partial=True)
    has_both = rows is not None and view.follows(overall)
    found = job.so_far
    if found is None:
        return {}
    cases = view.analysis.cases
    answer = text.contributions_answer(found, cases, features.model_title, of_selection=rows is not None)
    bars = contributions_figure(found, cases, _BARS, overall.result if has_both else None)
    return {
        "features-means": [
            html.P(explained(answer if is_done else f"So far: {answer}"), className="lead-in"),
            graph("features-bars", _HEIGHT, bars),
            hint(explained(text.contributions_caption(found, _BARS))),
            parts.notes(found.notes),
        ]
    }


@draws("features-dependence", "features-column", steps="selection.data")
def show_dependence(view: View, steps: Steps) -> Drawn:
    """Draw the partial dependence on the chosen feature."""
    features = Features(view.workspace, view.analysis)
    if features.why_not_explained:
        return {"features-dependence": hint("This too needs the model itself.")}
    rows = features.selected(steps)
    means = features.contributions(rows)
    if not view.follows(means):
        return {}
    cases = view.analysis.cases
    column = features.column(means.result)
    options = {name: cases.display.column(name) for name in features.ranked(means.result)}
    field = controls.select("Feature to vary", controls.edit(choose_column), options, column)
    drawn: Drawn = {"features-column": parts.inline("with", field)}
    job = features.dependence(column, rows)
    if not view.needs(job):
        return drawn
    found = job.result
    drawn["features-dependence"] = [
        html.P(explained(text.dependence_answer(found, cases, of_selection=rows is not None)), className="lead-in"),
        graph("features-curve", _HEIGHT, dependence_figure(found, cases)) if len(found.values) > 1 else None,
        hint(explained(text.dependence_caption(found, cases))),
    ]
    return drawn
