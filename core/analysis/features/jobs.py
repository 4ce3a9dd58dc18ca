"""The jobs that measure what the model for new cases relies on."""

import numpy as np

from ...arrays import Rows
from ...explanation.contributions import Explainer
from ...explanation.overall import Dependence, MeanContributions, mean_contributions, partial_dependence
from ...jobs.spec import JobContext, Result, Spec
from ...memo import memoized
from ...models.learner import Learner
from ...risk.training import model_for_use
from ...storage.state import AnalysisState
from ...storage.store import Store
from ..reliability.risk_jobs import learner_for, refits
from ..shared.explainer import explainer_for
from ..shared.steps import unpack_rows
from ..shared.training import TrainedOn, answer_is_quick, training_rows

_QUICK_MODELS = ("lda", "linear", "logistic", "tree")
_QUICK_FEATURES = 30


@memoized(1)
def _explainer(analysis: AnalysisState, store: Store, learner: Learner, model: str, training: TrainedOn) -> Explainer:
    """Train the model for new cases as its verdicts do, but without its chance of error."""
    rows = training_rows(JobContext(analysis, store=store), training).rows
    return explainer_for(analysis, learner, model_for_use(learner, rows, refit=refits(analysis, model, training)), rows)


class _OfCases(Spec[Result], frozen=True):
    """The base of the jobs that explain one model over many cases."""

    model: str
    training: TrainedOn
    rows: str | None
    """The packed rows; None for all."""

    @property
    def slot(self) -> str:
        return f"{type(self).__name__} {self.rows is None}"

    def _rows(self, analysis: AnalysisState) -> Rows:
        count = len(analysis.cells)
        return np.arange(count) if self.rows is None else np.flatnonzero(unpack_rows(self.rows, count))

    def _explainer(self, context: JobContext) -> Explainer:
        learner = learner_for(context.analysis, self.model, self.training)
        return _explainer(context.analysis, context.store, learner, self.model, self.training)

    def is_quick(self, context: JobContext) -> bool:
        analysis = context.analysis
        is_light = self.model in _QUICK_MODELS and len(analysis.table.features) <= _QUICK_FEATURES
        return is_light and answer_is_quick(analysis, self.model, len(training_rows(context, self.training).rows))


class AverageContributions(_OfCases[MeanContributions], frozen=True):
    """The job that measures each column's mean contribution."""

    title = "Computing the contributions"

    def run(self, context: JobContext) -> MeanContributions:
        analysis = context.analysis
        rows = self._rows(analysis)
        return mean_contributions(
            self._explainer(context), rows, analysis.choices.seed, context.workers, context.report
        )


class TraceDependence(_OfCases[Dependence], frozen=True):
    """The job that measures how the prediction moves with one feature."""

    title = "Varying one feature"
    column: str

    def run(self, context: JobContext) -> Dependence:
        analysis = context.analysis
        return partial_dependence(
            self._explainer(context),
            training_rows(context, self.training).rows,
            self._rows(analysis),
            analysis.cases.schema.names.index(self.column),
            analysis.choices.seed,
            context.report,
        )
