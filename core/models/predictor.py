"""A trained model together with its own opinion of how sure it is."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import AnyArray, Floats, Rows
from .learner import FitError, Fitted, Learner, Queries

_COMMITTEE = 4


@dataclass(frozen=True, eq=False)
class Predictor:
    """A regressor states no confidence, so the spread among refits on random halves of its rows stands in."""

    fitted: Fitted
    committee: list[Fitted]

    @classmethod
    def train(cls, learner: Learner, rows: Rows) -> "Predictor":
        fitted, rng = learner.fit(rows), np.random.default_rng(0)
        if learner.cases.classes is not None:
            return cls(fitted, [])
        try:
            return cls(fitted, [learner.fit(np.sort(rng.permutation(rows)[::2])) for _ in range(_COMMITTEE)])
        except FitError:
            return cls(fitted, [fitted])

    @property
    def estimators(self) -> list[Any]:
        return [one.estimator for one in (self.fitted, *self.committee)]

    @classmethod
    def restored(cls, learner: Learner, estimators: list[Any]) -> "Predictor":
        fitted, *committee = (Fitted(learner, estimator, None) for estimator in estimators)
        return cls(fitted, committee)

    def answer(self, queries: Queries) -> tuple[AnyArray, Floats]:
        """The predictions, and the doubt about each: 1 − the predicted class's score, or the refits' spread."""
        predicted = self.fitted.predict(queries)
        if self.committee:
            return predicted, np.std([one.predict(queries) for one in self.committee], axis=0)
        return predicted, 1 - self.fitted.class_scores(queries)[np.arange(len(predicted)), predicted]
