"""Fit a model on some rows of a table and predict others."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from ..arrays import AnyArray, Rows
from ..data.cases import Cases
from ..data.encoder import Encoder
from ..data.schema import level_codes
from ..errors import InputError, counted
from .catalog import Model


class FitError(InputError):
    """The model could not be trained on these rows, most often because they are too few."""


class Learner:
    """A model and a table, encoded once from the training pool so that every subset shares one scale."""

    def __init__(self, model: Model, cases: Cases, pool: Rows) -> None:
        self._model = model
        self._cases = cases
        self._encoded = None
        if not model.encodes_itself:
            self._encoded = Encoder(cases.schema, cases.values[pool]).transform(cases.values)

    def fit_predict(self, train: Rows, *tests: Rows) -> list[AnyArray]:
        """Train on `train`, then predict each set of rows, in the coding of `Cases.y`."""
        y, classes = self._cases.y[train], self._cases.classes
        if len(train) < 2 or (classes is not None and (y == y[0]).all()):
            need = "at least two cases" if classes is None else "cases of two classes"
            raise FitError(f"A model needs {need} to learn from.")
        # The user's own estimator may refer to classes by name, as `class_weight` does.
        labels = None if self._model.is_named else classes
        if labels is not None:
            y = pd.Series(labels).to_numpy()[y]
        try:
            # Tiny subsets provoke warnings about convergence and collinearity by the thousand.
            with warnings.catch_warnings(action="ignore"):
                fitted = clone(self._model.estimator).fit(self._inputs(train), y)
                predictions = [np.ravel(fitted.predict(self._inputs(rows))) for rows in tests]
        except Exception as error:
            raise FitError(
                f"{self._model.title} could not be trained on {counted(len(train), 'case')}: {error}"
            ) from error
        if labels is not None:
            return [level_codes(pd.Series(values), labels).astype(np.intp) for values in predictions]
        return predictions

    def _inputs(self, rows: Rows) -> Any:
        if self._encoded is not None:
            return self._encoded[rows]
        raw = self._cases.raw.iloc[rows]
        return raw if self._cases.schema.named else raw.to_numpy()
