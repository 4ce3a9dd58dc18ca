"""How good is the model, and where does it fail?"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ...errors import InputError
from ...evaluation.answers import Answers, ModelPredictions
from ...evaluation.intervals import Score
from ...evaluation.matching import tuned_for
from ...evaluation.result import Evaluation
from ...evaluation.scores import TITLES
from ...storage.state import AnalysisState
from ...summary import Summary, with_summary
from ..shared.answers import answers_job, folds_job, judged_for
from ..shared.model_names import keys_of
from ..shared.score_words import interval_words, rounded_words
from ..shared.table_notes import LazyTableNotes
from ..workspace import Workspace
from .judging import Judging, at_matched_thresholds
from .over_time import Periods, measure_over_time
from .subgroups import Subgroups, with_subgroups
from .text import baseline_cell, corrected_scores, model_answer


def evaluate_models(
    workspace: Workspace,
    analysis: AnalysisState,
    *,
    compare: str | Iterable[str] | None,
    by: Any,
    bands: Mapping[str, Any] | None,
    period: str | None,
    miss_cost: float | None,
    sensitivity: float | None,
) -> Evaluation:
    """Evaluate the analysis's model and those compared with it. `Analysis.evaluate` explains the arguments."""
    check_one_threshold(None, miss_cost, sensitivity)
    judging = Judging(workspace, analysis)
    others = judging.others if compare is None else keys_of(analysis, compare)
    keys = list(dict.fromkeys([judging.key, *others]))
    subgroups = Subgroups(judging)
    columns = subgroups.asked(by, bands)
    times = Periods(judging).asked(period)
    asked = {"miss_cost": miss_cost, "sensitivity": sensitivity}
    options = {name: value for name, value in asked.items() if value is not None}
    judged = judged_for(analysis, keys, tuned=bool(options))
    predictions = [
        ModelPredictions(
            analysis.model(key),
            answers_job(workspace, analysis, key).result,
            _cross_validated(workspace, analysis, key),
        )
        for key in keys
    ]
    if options:
        predictions = [tuned_for(options, entry, analysis.cases, judged) for entry in predictions]
    else:
        predictions = at_matched_thresholds(analysis, keys, predictions, judged)

    evaluation = Evaluation(analysis.cases, predictions, judged, analysis.cases.positive)
    if columns or times is not None:
        # The review policy is about the analysis's own threshold, and not about one that is chosen here.
        referral = None if options else subgroups.review.referral
        evaluation = with_subgroups(evaluation, columns, referral)
        if times is not None:
            evaluation = replace(evaluation, over_time=measure_over_time(analysis, evaluation, times, referral))
    first = evaluation.models[0]
    summary = Summary(
        model_answer(evaluation, first),
        *_score_table(evaluation),
        LazyTableNotes(analysis, about_split=not judged.ignores_split),
    )
    return with_summary(evaluation, summary)


def check_one_threshold(cutoff: float | None, miss_cost: float | None, sensitivity: float | None) -> None:
    """Refuse more than one way of setting the threshold."""
    if sum(way is not None for way in (cutoff, miss_cost, sensitivity)) > 1:
        raise InputError("Give a threshold, a cost ratio or a target sensitivity, but only one of them.")


def _cross_validated(workspace: Workspace, analysis: AnalysisState, key: str) -> Answers | None:
    """A model's out-of-fold predictions of the training rows, if the search for weak segments uses them."""
    job = folds_job(workspace, analysis, key)
    if job is None:
        return None
    job.check()
    return job.so_far


def _score_table(evaluation: Evaluation) -> tuple[list[str], list[list[str]]]:
    """The header and rows of a table with a row for each score, and a column for each model."""
    header = ["Score (95% CI)", *(model.title for model in evaluation.models), "Baseline"]
    rows = []
    for name, first in evaluation.models[0].metrics.items():
        scores = [_with_interval(name, model.metrics.get(name)) for model in evaluation.models]
        rows.append([TITLES[name], *scores, baseline_cell(evaluation, name, first)])
    if corrected := corrected_scores(evaluation.models[0]):
        header.append(f"{evaluation.models[0].title}, against corrected labels")
        rows = [[*row, value] for row, value in zip(rows, corrected, strict=True)]
    return header, rows


def _with_interval(name: str, score: Score | None) -> str:
    if score is None:
        return "–"
    interval = interval_words(name, score)
    return rounded_words(name, score) + (f" ({interval})" if interval else "")
