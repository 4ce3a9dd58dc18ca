"""The one explainer of an analysis's model, so that every page and command gives the same contributions."""

from ...arrays import Rows
from ...explanation.contributions import Explainer
from ...explanation.reasons import Reasons
from ...memo import memoized
from ...models.learner import Fitted, Learner
from ...models.predictor import Predictor
from ...risk.assessor import Assessor
from ...storage.state import AnalysisState


@memoized(2)
def explainer_of(analysis: AnalysisState, assessor: Assessor) -> Explainer:
    """Make the explainer of the model for new cases, whose background is drawn from the rows that it was trained on.

    Raises `InputError`, with a reason of one line, for a model that is only its predictions.
    """
    return Explainer.of(assessor, analysis.choices.seed)


def explainer_for(analysis: AnalysisState, learner: Learner, model: Predictor, training: Rows) -> Explainer:
    """Make the same explainer from the trained model alone, where its chance of error is not needed."""
    estimator = model.estimator if isinstance(model, Fitted) else None
    return Explainer(learner, estimator, training, analysis.choices.seed)


def reasons_of(analysis: AnalysisState, assessor: Assessor) -> Reasons:
    """Make what gives `score` its reasons, from the same contributions. It can be pickled without the analysis."""
    return Reasons(assessor, analysis.choices.seed)
