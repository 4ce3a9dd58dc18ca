"""The job that refits the model on bootstrap samples, once for all cases."""

from ...explanation.refits import REFITS, Refits, fit_refits
from ...jobs.spec import JobContext, Spec
from ..reliability.risk_jobs import learner_for
from ..shared.training import TrainedOn, fit_is_quick, training_rows


class FitRefits(Spec[Refits], frozen=True):
    """The job that makes the bootstrap refits. They are fitted models, so they last only as long as the server."""

    title = f"Refitting the model {REFITS} times"
    lasting = False
    follows_cutoff = False
    model: str
    training: TrainedOn = "pool"

    def run(self, context: JobContext) -> Refits:
        analysis = context.analysis
        learner = learner_for(analysis, self.model, self.training)
        rows = training_rows(context, self.training).rows
        return fit_refits(learner, rows, analysis.choices.seed, context.workers, context.report)

    def is_quick(self, context: JobContext) -> bool:
        return fit_is_quick(context.analysis, self.model, REFITS * len(training_rows(context, self.training).rows))
