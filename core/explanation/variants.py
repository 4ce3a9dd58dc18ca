"""Predict changed copies of one case, which keep whatever else the model reads of it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ..arrays import AnyArray, Floats
from ..models.learner import Learner
from ..parallel import one_thread
from ..risk.predictions import new_rows_as_raw
from ..tables.new_rows import NewRows
from ..tables.schema import UNSEEN


@dataclass(frozen=True, eq=False)
class CaseVariants:
    """One case with its model. A pipeline gets the case's own further columns and new categories in every copy."""

    learner: Learner
    estimator: Any
    """The fitted estimator that decides the case."""
    values: Floats
    """The case's features, as one row of `Cases.values`."""
    raw: pd.DataFrame
    """The case as one row of `Cases.raw`."""

    @classmethod
    def of_row(cls, learner: Learner, estimator: Any, row: int) -> Self:
        """Take a row of the table."""
        return cls(learner, estimator, learner.cases.values[row], learner.cases.raw.iloc[[row]])

    @classmethod
    def of_new(cls, learner: Learner, estimator: Any, rows: NewRows, place: int = 0) -> Self:
        """Take one of some new rows."""
        one = rows.take(np.array([place]))
        return cls(learner, estimator, one.values[0], new_rows_as_raw(learner.cases, one))

    @cached_property
    def prediction(self) -> Any:
        """The model's class code or number for the case itself."""
        return self.predict(self.values[None])[0]

    def predict(self, values: Floats) -> AnyArray:
        """Give the model's class code or number for each changed copy."""
        with one_thread():
            return self.learner_for(values).restored(self.estimator).predict(np.arange(len(values)))

    def class_scores(self, values: Floats) -> Floats:
        """Give the model's score of each class for each changed copy."""
        with one_thread():
            return self.learner_for(values).restored(self.estimator).class_scores(np.arange(len(values)))

    def learner_for(self, values: Floats) -> Learner:
        """Make a learner whose rows are these copies, so that they are encoded once for any number of estimators."""
        raw = self._raw_copies(values) if self.learner.model.encodes_itself else self.raw
        return self.learner.about(replace(self.learner.cases, values=values, raw=raw))

    def _raw_copies(self, values: Floats) -> pd.DataFrame:
        alone = replace(self.learner.cases, values=self.values[None], raw=self.raw)
        raw = alone.as_raw(values, np.zeros(len(values), dtype=np.intp))
        for feature in np.flatnonzero((self.values == UNSEEN) & ~alone.schema.is_numeric):
            place = alone.raw_features[feature]
            column = raw.iloc[:, place].mask(values[:, feature] == UNSEEN, self.raw.iloc[0, place])
            raw.isetitem(place, column.array)
        return raw
