"""A model's predictions together with its own uncertainty about them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import AnyArray, Floats, Rows
from ..randomness import stream
from ..splits.structured import splitter_of
from .learner import FitError, Fitted, Learner
from .predictor import Predictor, Queries

_COMMITTEE_SIZE = 4


@dataclass(frozen=True, eq=False)
class Confidence:
    """A model and what measures its uncertainty.

    A regressor states none, so the spread of a committee of refits on random halves of its rows is used instead.
    """

    model: Predictor
    committee: Sequence[Predictor]

    def answer(self, queries: Queries) -> tuple[AnyArray, Floats, Floats | None]:
        """The predictions, their uncertainty, and a classifier's `ranks`.

        The uncertainty is 1 − the predicted class's score, or the committee's spread. It is NaN for a regressor that
        cannot be refitted.
        """
        model = self.model
        predicted = model.predict(queries)
        if predicted.dtype.kind == "f":
            if not self.committee:
                return predicted, np.full(len(predicted), np.nan), None
            return predicted, np.std([one.predict(queries) for one in self.committee], axis=0), None
        ranks = model.ranks(queries)
        scores = ranks if ranks is not None and model.gives_probabilities else model.class_scores(queries)
        return predicted, 1 - scores[np.arange(len(predicted)), predicted], ranks


def committee_for(learner: Learner, training: Rows) -> list[Fitted]:
    """Refit a regressor on random halves of its training rows. A classifier needs no committee."""
    cases = learner.cases
    rng = stream("confidence")
    if cases.classes is not None or learner.model.estimator is None:
        return []
    try:
        return [learner.fit(np.sort(splitter_of(cases).folds(training, 2, rng)[0])) for _ in range(_COMMITTEE_SIZE)]
    except FitError:
        return []
