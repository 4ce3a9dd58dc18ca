"""The report's sections on how good the model is, and for whom."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from dash import html

from ...core.analysis.model.comparison_text import comparison_answer, comparison_caption
from ...core.analysis.model.judging import Judging
from ...core.analysis.model.robustness import Robustness
from ...core.analysis.model.text import model_answer, segments_answer, segments_method
from ...core.analysis.workspace import Workspace
from ...core.evaluation.segments import Segment
from ...core.hyperblocks.blocks import Block, condition
from ...core.storage.state import AnalysisState
from ..widgets.discretion import FEWEST_SUBJECTS, Discretion
from ..widgets.parts import hint
from ..widgets.sections import Section, row_table
from .over_time import over_time_section
from .scores_report import first_page_part, scores_part
from .subgroup_report import largest_gap_sentence, subgroups_part
from .tables import models_table, segments_table

_WORST = 10


def section(workspace: Workspace, analysis: AnalysisState, rows: bool) -> Section:
    """Write the section on the scores. `rows` says whether it may list individual rows."""
    judging = Judging(workspace, analysis)
    evaluation = judging.alone()
    [result] = evaluation.models
    body = [*scores_part(judging, dots=rows), *_others(judging), *(_worst_rows(judging) if rows else [])]
    return Section(model_answer(evaluation, result), body, front=first_page_part(judging))


def subgroups_section(workspace: Workspace, analysis: AnalysisState, rows: bool) -> Section:
    """Write the section on subgroups, weak segments and periods."""
    discretion = Discretion(analysis, rows)
    judging = Judging(workspace, analysis)
    periods = over_time_section(judging, discretion)
    body = [*subgroups_part(judging, discretion), *_weak_segments(judging, discretion), *periods]
    return Section(largest_gap_sentence(judging, discretion), body, over_time=periods[1:2])


def _weak_segments(judging: Judging, discretion: Discretion) -> list[Any]:
    """The subsection on weak segments. It is empty until the search can run."""
    if judging.folds_job is not None and not judging.folds_job.done:
        return []
    evaluation = judging.alone()
    [searched] = judging.with_segments().models
    segments = _printable(discretion, searched.segments)
    found: Any
    if segments:
        found = segments_table(evaluation, segments)
    elif searched.segments:
        found = html.P(f"Weak segments were found, but are left out: each has fewer than {FEWEST_SUBJECTS} subjects.")
    else:
        found = html.P(segments_answer(evaluation, searched))
    return [html.H3("Weak segments", id="report-segments"), found, hint(segments_method(searched))]


def _worst_rows(judging: Judging) -> list[Any]:
    """The table of the rows that are misclassified, or that have the largest errors."""
    evaluation = judging.alone()
    [result] = evaluation.models
    losses = result.outcomes.losses
    worst = np.argsort(-losses, kind="stable")[: np.count_nonzero(losses)]
    if not len(worst):
        return []
    title = "Rows with the largest errors" if result.confusion is None else "Misclassified rows"
    return row_table(title, judging.analysis, evaluation.rows[worst], _WORST)


def _printable(discretion: Discretion, segments: Iterable[Segment]) -> list[Segment]:
    """The segments that the report may print, worded without any value that it must withhold."""
    analysis = discretion.analysis
    printable = []
    for segment in segments:
        if not discretion.has_enough(np.flatnonzero(segment.holds(analysis.cases))):
            continue
        rule = Block(None, segment.bounds, segment.levels, dates=analysis.table.dates)
        printed = discretion.rule(rule)
        printable.append(segment if printed == rule else replace(segment, words=condition(printed, analysis.display)))
    return printable


def _others(judging: Judging) -> list[Any]:
    """The subsection that compares the model with others, if there are any."""
    evaluation = judging.together()
    others = evaluation.models[1:]
    if not others:
        return []
    sentences = (comparison_answer(evaluation, evaluation.models[0], one) for one in others)
    table = models_table(evaluation, Robustness(judging), list(judging.answered))
    return [
        html.H3("Comparison with other models", id="report-comparison"),
        *map(html.P, sentences),
        table,
        hint(comparison_caption(evaluation)),
    ]
