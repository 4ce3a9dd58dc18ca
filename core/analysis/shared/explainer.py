"""The one explainer of an analysis's model, so that every page and command gives the same contributions."""

from ...explanation.contributions import Explainer
from ...memo import memoized
from ...risk.assessor import Assessor
from ...storage.state import AnalysisState


@memoized(2)
def explainer_of(analysis: AnalysisState, assessor: Assessor) -> Explainer:
    """Make the explainer of the model for new cases, whose background is drawn from the rows that it was trained on.

    Raises `InputError`, with a reason of one line, for a model that is only its predictions.
    """
    estimator = next(iter(assessor.risk_model.estimators), None)
    return Explainer(assessor.learner, estimator, assessor.neighbor_search.training, analysis.choices.seed)
