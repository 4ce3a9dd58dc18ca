"""The Overlap tab: the classes along one direction, with cuts between pure and overlap areas that can be moved."""

import math
from typing import Any

import numpy as np
from dash import dcc, html

from ...core.analysis.shared.axes import view_axes
from ...core.analysis.shared.projections import lda_job
from ...core.analysis.shared.score_words import score_words
from ...core.analysis.shared.training_set_fit import training_set_fit
from ...core.analysis.subsets.divide import Divided, OverlapScores, divided, kept_scores, overlap_scores
from ...core.analysis.subsets.operations import keep_divided, select_divided
from ...core.arrays import Floats
from ...core.storage.state import AnalysisState
from ...core.sureness.divide import Area
from ...core.words import counted
from ..widgets import parts
from ..widgets.cards import Drawn, View, draws
from ..widgets.charts import blank, graph
from ..widgets.controls import edit, press
from ..widgets.parts import card, hint
from ..widgets.terms import explained
from .division_figure import division_figure
from .tabs import TAB, TO_THE_WORKBENCH

_CUTS = "divide-cuts.value"
_LDA = "Best-separating direction (LDA)"


def frame(analysis: AnalysisState) -> html.Section:
    """Lay out the card, with its choice of axis and the slider for the cuts."""
    numeric = sorted((a for a in view_axes(analysis).values() if a.levels is None), key=lambda a: -a.separation)
    along = {"lda": _LDA, **{axis.key: axis.title for axis in numeric}}
    slider = dcc.RangeSlider(id="divide-cuts", min=0, max=1, value=[], marks=None, allow_direct_input=False)
    picture = html.Div([graph("divide-figure", 220), parts.named_slider("Cut between areas", slider, "cuts")])
    return card(
        hint(
            "A pure area has only one class, so a sample of its rows is enough. In the shaded overlap, all are kept. "
            "Move the handles below the chart to shift the cuts."
        ),
        show.status(),
        parts.columns(
            picture, html.Div(id="divide-areas", className="stack tight"), widths="minmax(0, 1fr) minmax(0, 1fr)"
        ),
        html.Div(id="divide-scores", className="stack tight"),
        title="Where do the classes overlap?",
        manual="methods.md#overlap",
        tools=[
            parts.inline("Along", parts.view_select("divide-axis", along, "lda")),
            html.Div(id="divide-tools", className="tools"),
        ],
        name="divide",
    )


@draws(
    *("divide-areas", "divide-scores", "divide-tools", "divide-figure.figure", _CUTS),
    *(f"divide-cuts.{part}" for part in ("min", "max", "step", "disabled")),
    axis="divide-axis.value",
    cuts=_CUTS,
    tab=TAB,
)
def show(view: View, axis: str, cuts: list[float], tab: str) -> Drawn:
    """Draw the histogram and the areas. A new axis also puts the slider's handles on the cuts that are found."""
    if tab != "divide":
        return {}
    workspace = view.workspace
    analysis = view.analysis
    split = view.analysis.split
    if axis == "lda" and not view.needs(lda_job(workspace, analysis)):
        return {_CUTS: []}
    moved = None if "axis" in view.changed or not cuts else cuts
    found = divided(workspace, analysis, axis, moved)
    name = _LDA if axis == "lda" else view_axes(analysis)[axis].title
    values = found.values[split.pool]
    if np.isnan(values).all():
        return {"divide-figure.figure": blank(f"{name} has no values."), "divide-scores": None, _CUTS: []}
    low, high, step = _scale(values)
    edges = [low, *found.cuts, high]
    column = "" if axis == "lda" else view_axes(analysis)[axis].name
    areas = _table(
        analysis,
        [analysis.display.rounded(column, cut) for cut in found.cuts],
        found.division.areas(split.pool, split.stop),
    )
    drawn: Drawn = {
        "divide-figure.figure": division_figure(
            values,
            analysis.cases.y[split.pool],
            analysis.class_names,
            name,
            edges=edges,
            pure=found.pure,
            is_date=column in analysis.display.dates,
        ),
        "divide-areas": [html.P(_answer(analysis, found, name), className="lead-in"), areas],
        "divide-scores": _scores(view, found),
        "divide-tools": [
            press(
                "Select these rows",
                edit(select_divided, axis=axis, cuts=found.cuts),
                title="Select the overlap, and some rows of each pure area",
            ),
            press(
                "Keep these rows",
                edit(keep_divided, axis=axis, cuts=found.cuts),
                kind="tool primary",
                title="Make them the subset",
                data_set=TO_THE_WORKBENCH,
            ),
        ],
    }
    if moved is None:
        slider = {"value": found.cuts or [low], "min": low, "max": high, "step": step, "disabled": not found.cuts}
        drawn |= {f"divide-cuts.{part}": value for part, value in slider.items()}
    return drawn


def _scale(values: Floats) -> tuple[float, float, float]:
    """The ends of the slider, and its step."""
    low = float(np.nanmin(values))
    high = float(np.nanmax(values))
    step = 10.0 ** math.floor(math.log10((high - low or 1) / 300))
    return step * (math.floor(low / step) - 5), step * (math.ceil(high / step) + 5), step


def _answer(analysis: AnalysisState, found: Divided, name: str) -> str:
    """The sentences on how many rows the cuts keep."""
    if not found.cuts:
        return "The classes overlap everywhere along this axis, so there is nothing to cut."
    pool = analysis.split.pool
    answer = (
        f"The overlap and a sample of each pure area make up {len(found.kept):,} of the {len(pool):,} training rows."
    )
    if lacking := int(np.isnan(found.values[pool]).sum()):
        answer += f" That includes {counted(lacking, 'row')} with no {name}."
    return answer


def _scores(view: View, found: Divided) -> list[Any]:
    """The usual and the worst-case accuracy of the model, trained on the whole training set and on the kept rows."""
    analysis = view.analysis
    split = analysis.split
    fit = training_set_fit(view.workspace, analysis)
    if not view.follows(fit):
        return []
    whole = overlap_scores(analysis, found, fit.result.predicted[split.stop])
    lines = [_score_line(f"All {len(split.pool):,} training rows", whole)]
    kept = kept_scores(analysis, found) if found.cuts else None
    remark = None
    if kept is not None:
        lines.append(_score_line(f"The {len(found.kept):,} rows that are kept", kept))
    if kept is not None and kept.with_rules.value != kept.usual.value:
        remark = hint(
            "If a row in a pure area simply gets that area's class, the kept rows give an accuracy of "
            f"{score_words('accuracy', kept.with_rules)} on all validation rows."
        )
    tested = int(found.division.in_overlap(split.stop).sum())
    header = [
        "Model trained on",
        f"Accuracy on all {len(split.stop):,} validation rows",
        explained(f"Worst-case accuracy, on the {tested:,} in the overlap" if tested else "Worst-case accuracy"),
    ]
    lead = _worst_case_words(whole, tested)
    return [html.P(explained(lead), className="lead-in"), parts.table(header, lines), remark]


def _worst_case_words(scores: OverlapScores, tested: int) -> str:
    """The sentence on how the model that is trained on the whole training set does in the overlap."""
    if scores.worst_case is None:
        return "No validation row lies in the overlap, so there is no worst-case accuracy."
    return (
        f"If every new case fell in the overlap, the model's accuracy would be about "
        f"{score_words('accuracy', scores.worst_case)}, going by {counted(tested, 'validation row')}."
    )


def _score_line(trained_on: str, scores: OverlapScores) -> list[str]:
    """One model's line in the table of accuracies."""
    worst_case = "–" if scores.worst_case is None else score_words("accuracy", scores.worst_case)
    return [trained_on, score_words("accuracy", scores.usual), worst_case]


def _table(analysis: AnalysisState, cuts: list[str], areas: list[Area]) -> html.Div:
    """A line for each area, with its class and its numbers of rows."""

    def row(place: int, area: Area) -> list[str]:
        ends = [f"over {cuts[place - 1]}"] if place else []
        ends += [f"up to {cut}" for cut in cuts[place : place + 1]]
        if not area.pure or area.label is None:
            return [", ".join(ends) or "all", "overlap" if area.size else "empty", f"{area.size:,}", f"{area.tested:,}"]
        training = _count_words(area.size, area.others)
        stop = _count_words(area.tested, area.tested_wrong)
        return [", ".join(ends), analysis.class_names[area.label], training, stop]

    return parts.table(["Area", "Class", "Training rows", "Validation rows"], [row(*pair) for pair in enumerate(areas)])


def _count_words(size: int, of_other_classes: int) -> str:
    return f"{size:,} ({of_other_classes:,} of another class)" if of_other_classes else f"{size:,}"
