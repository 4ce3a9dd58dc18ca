"""A guided tour of the breast-cancer sample: a panel beside the real pages, with one thing to try on each."""

from dataclasses import dataclass
from typing import Any

from dash import dcc, html

from ..core.analysis import tour
from ..core.analysis.reliability.cases import choose_typical
from ..core.analysis.rules.operations import choose_by_number
from ..core.analysis.subsets.operations import play, set_direction
from ..core.analysis.workspace import Workspace
from ..core.storage.state import AnalysisState
from .widgets.controls import Asked, edit, press
from .widgets.parts import attributes, sets
from .widgets.questions import QUESTIONS
from .widgets.terms import explained

_MS_TO_DRAW = 4_000
"""The first stop has the cores to itself for this long."""


@dataclass(frozen=True)
class _Stop:
    """What the tour says on one page, and the one thing to try there."""

    title: str
    explanation: str
    task: str
    button: html.Button


_STOPS = {
    "/model": _Stop(
        QUESTIONS["model"],
        "A model has learned to tell benign from malignant biopsies. Each biopsy is scored by a model that was not "
        "trained on it. The AUC says how well it tells them apart, and every score has its 95% CI.",
        "A missed cancer is worse than a false alarm. See how the two trade against each other.",
        sets("Show the threshold", "model-tab.value", "cutoff"),
    ),
    "/reliability": _Stop(
        QUESTIONS["reliability"],
        "A good model can still be unsure of one case. The maps are shaded where similar biopsies are few, or have "
        "different diagnoses. The ring is a difficult biopsy. Below the maps is its chance of error, whether it goes "
        "to manual review, and a link to the reasons.",
        "Compare it with a typical biopsy, and watch the verdict change.",
        press("Show a typical biopsy", edit(choose_typical)),
    ),
    "/noise": _Stop(
        QUESTIONS["noise"],
        "No two pathologists grade a slide alike. From left to right in the chart, more of each grade is replaced by "
        "noise. The longer the score stays high, the less such differences matter.",
        "See what noise does to the biopsies. Each line is one, and the two colours begin to mix.",
        sets("Turn the noise up to 80%", "noise-level.value", 0.8, data_tab="see"),
    ),
    "/subsets": _Stop(
        QUESTIONS["subsets"],
        "If a few biopsies teach the model as much as hundreds do, the pattern is firmly there. The headline is "
        "about biopsies drawn at random. In the workbench below it you choose them, so fewer may do.",
        "Let the model ask for the biopsies that it is least sure of, until it reaches the goal.",
        press(
            "Grow the subset",
            edit(tour.rewind_subset),
            edit(set_direction, direction="grow"),
            edit(play),
            data_tab="hand",
        ),
    ),
    "/rules": _Stop(
        QUESTIONS["rules"],
        "These rules need no computer: a biopsy that meets a rule's conditions gets its diagnosis. Each rule is a "
        "hyperblock, and is listed with its precision.",
        "See a rule as a band across the grades. Does it agree with what you would expect?",
        press("Show rule 2", edit(choose_by_number, number=2, into="rules-chosen.data"), then="rules-parcoords"),
    ),
    "/report": _Stop(
        "What do I hand to someone else?",
        "The answers are gathered here, in one file to print or send. To ask them of your own table, end the "
        "tour and drop the file on the Data page.",
        "Write a line in “Your summary”, and download the report.",
        html.Button("Go to your summary", className="tool", **attributes(data_focus=".note-box")),
    ),
}


def invitation() -> html.Div:
    """Lay out the offer to take the tour."""
    words: list[Any] = [
        html.B("New here? "),
        "In three minutes, see what Surelens can tell about a model that reads biopsies.",
    ]
    start = press("Take the tour", edit(tour.start, path=next(iter(_STOPS))), kind="tool primary")
    return html.Div([html.P(words), start], className="invitation")


def tour_edits(workspace: Workspace, analysis: AnalysisState, path: str) -> list[Asked]:
    """The edits that the browser sends when it has opened a page during the tour."""
    if tour.tour_stop(workspace, analysis) is None:
        return []
    ahead = edit(tour.work_ahead) | {"delay": _MS_TO_DRAW}
    return [edit(tour.reach, stop=path), ahead] if path in _STOPS else [ahead]


def tour_bar(workspace: Workspace, analysis: AnalysisState, path: str) -> html.Aside | None:
    """Lay out the tour's panel for a page, if a tour is under way."""
    if (last := tour.tour_stop(workspace, analysis)) is None:
        return None
    paths = list(_STOPS)

    def link(text: str, place: int, kind: str = "") -> dcc.Link:
        return dcc.Link(text, href=f".{paths[place]}?analysis={analysis.id}", className=f"tool {kind}")

    end = press("End the tour", edit(tour.end, path="/"), kind="tool primary" if path == paths[-1] else "tool")
    words: list[Any]
    ways: list[Any]
    if path not in _STOPS:
        words = [html.P("This page is not part of the tour. Look around, and come back.")]
        ways = [end, link("Back to the tour", paths.index(last) if last in paths else 0, "primary")]
    else:
        stop = _STOPS[path]
        place = paths.index(path)
        title = f"Stop {place + 1} of {len(paths)}: {stop.title}"
        words = [
            html.Div([html.H2(title), html.P(explained(stop.explanation))]),
            html.Div([html.P([html.B("Try it. "), stop.task]), stop.button], className="try"),
        ]
        # Each keeps its place, so that the focus stays on Next.
        back = link("Back", place - 1) if place else html.Span(hidden=True)
        ways = [back, end] if path == paths[-1] else [end, back, link("Next", place + 1, "primary")]
    return html.Aside(
        [*words, html.Div(ways, className="ways")], className="tour", **attributes(aria_label="Guided tour")
    )
