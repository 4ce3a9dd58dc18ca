"""A model together with its own opinion of how sure it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ..arrays import AnyArray, Floats, Rows
from ..data.cases import Cases
from .learner import FitError
from .predictor import Predictor, Queries, Trainable

_COMMITTEE = 4
_Model = TypeVar("_Model", bound=Trainable)


@dataclass(frozen=True, eq=False)
class Confidence:
    """A regressor states no confidence, so the spread among refits on random halves of its rows stands in."""

    model: Predictor
    committee: Sequence[Predictor]

    def answer(self, queries: Queries) -> tuple[AnyArray, Floats]:
        """The predictions, and the doubt about each: 1 − the predicted class's score, or the refits' spread."""
        predicted = self.model.predict(queries)
        if self.committee:
            return predicted, np.std([one.predict(queries) for one in self.committee], axis=0)
        return predicted, 1 - self.model.class_scores(queries)[np.arange(len(predicted)), predicted]


def committee_for(model: _Model, cases: Cases, training: Rows) -> list[_Model]:
    """A classifier needs none."""
    if cases.classes is not None:
        return []
    rng = np.random.default_rng(0)
    try:
        return [model.refit(np.sort(cases.splitter.folds(training, 2, rng)[0])) for _ in range(_COMMITTEE)]
    except FitError:
        return [model]
