"""The part of the report's section on the model that tells of its features."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from dash import html

from ...core.analysis.features import text
from ...core.analysis.features.view import Features
from ...core.analysis.subsets.feature_text import typical_words
from ...core.analysis.subsets.text import runs_answer
from ...core.analysis.workspace import Workspace
from ...core.explanation.overall import Dependence
from ...core.storage.state import AnalysisState
from ..widgets.discretion import Discretion
from ..widgets.parts import hint
from ..widgets.sections import Section, captioned, side_by_side
from . import contributions, fewest
from .figures import contributions_figure, dependence_figure

_BARS = 10
_CHART_HEIGHT = 230


def with_features(section: Section, workspace: Workspace, analysis: AnalysisState, *, rows: bool) -> Section:
    """Add what the model relies on to a section that has an answer, and the fewest features if they were sought."""
    if not section.body:
        return section
    features = Features(workspace, analysis)
    relied_on = _contributions(features, Discretion(analysis, rows))
    return replace(section, body=[*section.body, *relied_on, *_fewest(features)])


def _contributions(features: Features, discretion: Discretion) -> list[Any]:
    if features.why_not_explained or not features.contributions().done:
        return []
    found = features.contributions().result
    cases = features.analysis.cases
    if not discretion.has_enough(np.arange(len(cases.y))):
        return []
    bars = contributions_figure(found, cases, _BARS)
    caption = " ".join([text.contributions_caption(found, _BARS), *found.notes])
    answer = text.contributions_answer(found, cases, features.model_title, of_selection=False)
    sentence, curve = _dependence(features, features.column(found), discretion)
    return [
        html.H3(contributions.TITLE),
        html.P(f"{answer} {sentence}".strip()),
        side_by_side(captioned("contributions", _CHART_HEIGHT, bars, caption), curve),
    ]


def _dependence(features: Features, column: str, discretion: Discretion) -> tuple[str, html.Figure | None]:
    """The sentence on one column's partial dependence, and its chart, if they may be printed."""
    job = features.dependence(column)
    if not job.done or discretion.conceals(column):
        return "", None
    found = _printable(job.result, discretion)
    if len(found.values) < 2:
        return "", None
    cases = features.analysis.cases
    curve = captioned(
        "dependence", _CHART_HEIGHT, dependence_figure(found, cases), text.dependence_caption(found, cases)
    )
    return text.dependence_answer(found, cases), curve


def _printable(found: Dependence, discretion: Discretion) -> Dependence:
    """Leave out the rare categories and the extreme numbers that could single someone out."""
    cases = discretion.analysis.cases
    feature = cases.schema.names.index(found.column)
    levels = cases.schema.levels[feature]
    known = cases.values[:, feature]

    def may_print(value: float) -> bool:
        if levels is not None:
            return discretion.may_name(found.column, levels[int(value)])
        return all(discretion.has_enough(np.flatnonzero(side)) for side in (known <= value, known >= value))

    kept = [place for place, value in enumerate(found.values) if may_print(value)]
    values = [found.values[place] for place in kept]
    if levels is None and len(values) > 1 and not discretion.rows:
        # The grid is made of real cells, whose last digits could identify a row.
        decimals = 2 - math.floor(math.log10(max(values) - min(values)))
        values = [value if discretion.may_name(found.column, value) else round(value, decimals) for value in values]
    return replace(
        found,
        values=values,
        outputs=[found.outputs[place] for place in kept],
        is_complete=found.is_complete and len(kept) == len(found.values),
    )


def _fewest(features: Features) -> list[Any]:
    job = features.fewest_if_asked
    if features.runs is None or job is None or not job.done:
        return []
    result = job.result
    analysis = features.analysis
    heading = html.H3(fewest.TITLE)
    answer = runs_answer(features.runs, result)
    if not fewest.has_findings(result):
        return [heading, html.P(answer)]
    return [
        heading,
        html.P(f"{answer} {typical_words(result, analysis.display)}"),
        fewest.kept_table(result, analysis),
        hint(fewest.caption(result, analysis)),
    ]
