"""The fit to the whole training set, against which subsets are scored on the validation set."""

from dataclasses import dataclass

import numpy as np

from ...arrays import AnyArray
from ...jobs.job import Job
from ...jobs.spec import JobContext, Spec
from ...models.metrics import confusion, plain_metric
from ...storage.state import AnalysisState
from ..workspace import Workspace
from .answers import Predict
from .training import fit_is_quick


@dataclass(frozen=True, eq=False)
class ValidationScore:
    """How a model fares on the validation set. Every score for classes follows from the confusion matrix."""

    validation_score: float
    confusion: list[list[int]] | None


def validation_score(analysis: AnalysisState, predicted: AnyArray) -> ValidationScore:
    """Score the predictions for the validation set."""
    cases = analysis.cases
    truth = cases.y[analysis.split.stop]
    counts = None if cases.classes is None else confusion(truth, predicted, len(cases.classes)).tolist()
    return ValidationScore(plain_metric(cases)(truth, predicted), counts)


@dataclass(frozen=True, eq=False)
class TrainingSetFit(ValidationScore):
    """The validation score and the predictions of a model that was fitted to the whole training set."""

    predicted: AnyArray
    """The prediction for every row."""


class FitTrainingSet(Spec[TrainingSetFit], frozen=True):
    """Fits a model to the whole training set, and predicts every row."""

    title = "Training the model"
    model: str

    def run(self, context: JobContext) -> TrainingSetFit:
        analysis = context.analysis
        if self._is_the_evaluated_fit(analysis):
            predicted = context.result_of(Predict(self.model)).decided(analysis.model(self.model).cutoff)
        else:
            predicted = analysis.learner(self.model).fit(analysis.split.pool).predict(np.arange(len(analysis.cells)))
        return TrainingSetFit(**vars(validation_score(analysis, predicted[analysis.split.stop])), predicted=predicted)

    def is_quick(self, context: JobContext) -> bool:
        analysis = context.analysis
        if fit_is_quick(analysis, self.model, len(analysis.split.pool)):
            return True
        return self._is_the_evaluated_fit(analysis) and context.kept_result(Predict(self.model)) is not None

    def _is_the_evaluated_fit(self, analysis: AnalysisState) -> bool:
        """Whether the Model page's predictions come from this very fit."""
        pool = analysis.split.pool
        has_the_same_rows = analysis.folds is None and len(analysis.cases.with_newly_labelled(pool)) == len(pool)
        return has_the_same_rows and not analysis.model(self.model).is_fixed


def training_set_fit(workspace: Workspace, analysis: AnalysisState) -> Job[TrainingSetFit]:
    """Start or find the job that fits the analysis's model to the whole training set."""
    return workspace.jobs.ensure(analysis, FitTrainingSet(analysis.model_key))
