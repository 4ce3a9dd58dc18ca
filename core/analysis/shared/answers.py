"""The jobs that compute a model's predictions for every row, before any threshold."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Rows
from ...errors import InputError
from ...evaluation.answers import Answers, Judged, ModelPredictions, answers_of, judged_rows, out_of_fold, wants_folds
from ...evaluation.cross_validation import cross_validate
from ...evaluation.result import Evaluation
from ...jobs.job import Job
from ...jobs.spec import JobContext, Spec
from ...memo import memoized
from ...models.fingerprint import fingerprint
from ...models.learner import Learner
from ...parallel import Progress, Workers, no_progress
from ...splits.folds import rows_fitted
from ...splits.splitter import Split
from ...storage.state import AnalysisState
from ..workspace import Workspace
from .training import answer_is_quick, fit_is_quick


class _OfAnswers(Spec[Any], frozen=True):
    """The base of the jobs whose result is one model's predictions."""

    follows_cutoff = False
    model: str

    @property
    def slot(self) -> str:
        return f"{type(self).__name__} {self.model}"

    def is_quick(self, context: JobContext) -> bool:
        split = split_for(context.analysis, [self.model])
        return split is None or answer_is_quick(context.analysis, self.model, len(context.analysis.final_rows))

    def summary(self, result: Answers | None) -> Any:
        return {"are_probabilities": result and result.are_probabilities, "instability": result and result.instability}

    def columns(self, result: Answers | None) -> pd.DataFrame | None:
        if result is None:
            return None
        return pd.DataFrame(result.ranks).add_prefix("rank ").assign(predicted=result.predicted)

    def restore(self, summary: Any, columns: pd.DataFrame | None) -> Answers | None:
        if columns is None:
            return None
        ranks = columns.drop(columns="predicted").to_numpy() if columns.shape[1] > 1 else None
        return Answers(columns["predicted"].to_numpy(), ranks, summary["are_probabilities"], summary["instability"])


class Predict(_OfAnswers, frozen=True):
    """Computes the predictions by which a model is evaluated: cross-validated ones, if the table is small."""

    title = "Computing the model's predictions"
    version = 3

    def run(self, context: JobContext) -> Answers:
        return judged_answers(context.analysis, self.model, context.workers, context.report)

    def is_quick(self, context: JobContext) -> bool:
        if not _is_refitted_by_fold(context.analysis, self.model):
            return super().is_quick(context)
        return fit_is_quick(context.analysis, self.model, rows_fitted(context.analysis.cases))


class PredictAsForNewCases(_OfAnswers, frozen=True):
    """Computes the predictions of the model for new cases. Under cross-validation it was trained on these very rows."""

    title = "Computing the model's predictions"

    def run(self, context: JobContext) -> Answers:
        return _final_answers(context.analysis, self.model)


def judged_answers(
    analysis: AnalysisState, key: str, workers: Workers = 1, progress: Progress = no_progress
) -> Answers:
    """Compute the predictions by which a model is evaluated."""
    if _is_refitted_by_fold(analysis, key):
        return cross_validate(analysis.model(key), analysis.cases, analysis.choices.seed, workers, progress)
    return _final_answers(analysis, key)


def final_spec(analysis: AnalysisState, key: str) -> Predict | PredictAsForNewCases:
    """Return the job for the predictions of the model for new cases.

    Without cross-validation, that is the evaluated model.
    """
    return PredictAsForNewCases(key) if _is_refitted_by_fold(analysis, key) else Predict(key)


def _is_refitted_by_fold(analysis: AnalysisState, key: str) -> bool:
    return analysis.folds is not None and not analysis.model(key).is_fixed


def _final_answers(analysis: AnalysisState, key: str) -> Answers:
    model = analysis.model(key)
    if split_for(analysis, [key]) is None:
        return answers_of(model, analysis.cases, analysis.cases.labelled)
    return answers_of(model, analysis.cases, analysis.final_rows, shared=analysis.final_learner(key))


class PredictOutOfFold(_OfAnswers, frozen=True):
    """Cross-validates a model within the training set. Weak segments, the chance of error and the scope share it."""

    title = "Cross-validating the model"
    version = 3

    def run(self, context: JobContext) -> Answers | None:
        analysis = context.analysis
        return out_of_fold(analysis.learner(self.model), analysis.split.pool, context.workers)


def answers_within(context: JobContext, key: str, learner: Learner, rows: Rows) -> Answers | None:
    """Cross-validate a model within some rows, unless a job has done that already."""
    if np.array_equal(rows, context.analysis.split.pool):
        shared: Answers | None = context.result_of(PredictOutOfFold(key))
        return shared
    return out_of_fold(learner, rows, context.workers)


def answers_job(workspace: Workspace, analysis: AnalysisState, model: str) -> Job[Answers]:
    """Start or find the job for the predictions by which a model is evaluated."""
    return workspace.jobs.ensure(analysis, Predict(model))


def folds_job(workspace: Workspace, analysis: AnalysisState, key: str) -> Job[Answers | None] | None:
    """Start or find the job for out-of-fold predictions; None if they would be of no use."""
    model = analysis.model(key)
    if model.is_fixed or not wants_folds(model, analysis.cases, analysis.split):
        return None
    return workspace.jobs.ensure(analysis, PredictOutOfFold(key))


def split_for(analysis: AnalysisState, keys: Sequence[str]) -> Split | None:
    """Return the split; None if the rows are too few for one, but these models are all evaluated as fitted."""
    try:
        return analysis.split
    except InputError:
        if analysis.table.rule.kind in ("time", "given") or not all(analysis.model(key).is_fixed for key in keys):
            raise
    return None


def judged_for(analysis: AnalysisState, keys: Sequence[str], *, tuned: bool = False) -> Judged:
    """Return the rows on which all these models can be evaluated. With `tuned`, thresholds are about to be chosen."""
    tuned = tuned or any(cutoff and cutoff.tuned for cutoff in map(analysis.cutoff, keys))
    split = analysis.split if tuned else split_for(analysis, keys)
    return judged_rows(list(map(analysis.model, keys)), analysis.cases, split, analysis.folds, tuned=tuned)


def new_to_the_model(analysis: AnalysisState, key: str, answers: Answers) -> Rows:
    """Return the rows that have a prediction and were not used to train the model that made it."""
    rows = judged_rows([analysis.model(key)], analysis.cases, split_for(analysis, [key]), analysis.folds).rows
    return rows[answers.answered[rows]]


def fingerprint_of(analysis: AnalysisState, key: str, answers: Answers) -> str:
    """Return a fingerprint of a model's predictions for `new_to_the_model`, before any threshold of the user's."""
    rows = new_to_the_model(analysis, key, answers)
    return fingerprint(answers.predicted[rows], None if answers.ranks is None else answers.ranks[rows])


@memoized(2)
def evaluation_of(analysis: AnalysisState, key: str, answers: Answers) -> Evaluation:
    """Evaluate one model by itself. The Model page and the warnings share the result."""
    predictions = ModelPredictions(analysis.model(key), answers)
    return Evaluation(analysis.cases, [predictions], judged_for(analysis, [key]), analysis.cases.positive)
