"""The report's section on how good the model is."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from dash import html

from ...core import words
from ...core.analysis.model.judging import Judging
from ...core.analysis.model.robustness import Robustness
from ...core.analysis.model.text import (
    CALIBRATION_CAPTION,
    RESIDUALS_CAPTION,
    calibration_answer,
    comparison_answer,
    comparison_caption,
    errors_per_thousand,
    is_miscalibrated,
    model_answer,
    positive_class_words,
    score_rows,
    segment_words,
    segments_answer,
    segments_method,
)
from ...core.analysis.workspace import Workspace
from ...core.evaluation.segments import Segment
from ...core.hyperblocks.blocks import Block, condition
from ...core.storage.state import AnalysisState
from ..widgets import parts
from ..widgets.discretion import FEWEST_SUBJECTS, Discretion
from ..widgets.parts import hint
from ..widgets.sections import Section, captioned, row_table
from .figures import calibration_figure, residuals_figure
from .over_time import over_time_section
from .subgroup_report import subgroups_part
from .tables import confusion_table, models_table, scores_table, segments_table

_WORST = 10
_FRONT = 5
_FEWEST_MISSED = 5


def section(workspace: Workspace, analysis: AnalysisState, rows: bool) -> Section:
    """Write the section. `rows` says whether it may list individual rows."""
    discretion = Discretion(analysis, rows)
    judging = Judging(workspace, analysis)
    evaluation = judging.alone()
    [result] = evaluation.models
    segments_sentence, segments = _weak_segments(judging, discretion)
    body = [
        scores_table(evaluation),
        parts.notes(evaluation.score_notes),
        *_errors(judging, dots=rows),
        *subgroups_part(judging, discretion),
        *segments,
        *over_time_section(judging, discretion),
        *_others(judging),
        *(_worst_rows(judging) if rows else []),
    ]
    leading = [
        [name, html.B(value), interval, baseline]
        for name, value, interval, baseline, _ in score_rows(evaluation, result)[:_FRONT]
    ]
    positive_class = positive_class_words(evaluation, result)
    front = [
        parts.table(["", "Model", "95% CI", "Baseline"], leading),
        hint(positive_class) if positive_class else None,
        _missed(analysis, result.confusion or []),
        html.P(html.B(calibration_answer(result))) if is_miscalibrated(result) else None,
    ]
    return Section(model_answer(evaluation, result), body, front=front, subgroups=[html.P(segments_sentence)])


def _errors(judging: Judging, *, dots: bool) -> list[Any]:
    """The residuals or the confusion matrix, the errors at the threshold, and the calibration."""
    evaluation = judging.alone()
    [result] = evaluation.models
    if result.confusion is None:
        return [captioned("residuals", 240, residuals_figure(result, dots=dots), RESIDUALS_CAPTION)]
    body = [confusion_table(judging.analysis.class_names, result.confusion)]
    if evaluation.positive is not None:
        body.append(html.P(f"{errors_per_thousand(evaluation, result)}.{_threshold_reason(judging)}"))
    if result.calibration:
        caption = f"{calibration_answer(result)} {CALIBRATION_CAPTION}"
        body.append(captioned("calibration", 220, calibration_figure(evaluation, result), caption))
    return body


def _threshold_reason(judging: Judging) -> str:
    """Say why the threshold was chosen, if it has a reason that still holds."""
    kept = judging.analysis.cutoff(judging.key)
    if not kept or not kept.why or judging.analysis.cutoff_is_outdated(judging.key):
        return ""
    rows_used = "other rows" if judging.alone().judged.folds is None else "the cross-validated predictions"
    return f" The threshold of {kept.value:g} was chosen on {rows_used}, where {kept.why}."


def _weak_segments(judging: Judging, discretion: Discretion) -> tuple[str, list[Any]]:
    """A sentence on the weak segments, and their subsection. Both are empty until the search can run."""
    if judging.folds_job is not None and not judging.folds_job.done:
        return "", []
    evaluation = judging.alone()
    [searched] = judging.with_segments().models
    segments = _printable(discretion, searched.segments)
    if segments:
        sentence = segment_words(evaluation, segments[0])
    elif searched.segments:
        sentence = f"Weak segments were found, but are left out: each has fewer than {FEWEST_SUBJECTS} subjects."
    else:
        sentence = segments_answer(evaluation, searched)
    listed = segments_table(evaluation, segments) if segments else html.P(sentence)
    return sentence, [html.H3("Weak segments", id="report-segments"), listed, hint(segments_method(searched))]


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


def _missed(analysis: AnalysisState, confusion: list[list[int]]) -> html.P | None:
    """Name the classes that the model mostly misses, which a high accuracy can hide."""
    missed = [
        f"{name} ({row[code]:,} of {sum(row):,} detected)"
        for code, (name, row) in enumerate(zip(analysis.class_names, confusion, strict=True))
        if sum(row) >= _FEWEST_MISSED and 2 * row[code] < sum(row)
    ]
    return html.P(html.B(f"The model misses most rows of {words.listed(missed, limit=3)}.")) if missed else None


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
