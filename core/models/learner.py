"""Fit a model on some rows of a table, and predict other rows or new values."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
import sklearn
from scipy.special import softmax

from ..arrays import AnyArray, Floats, Rows
from ..data.cases import Cases
from ..data.encoder import Encoder
from ..errors import InputError
from ..hush import hushed
from ..words import counted
from .catalog import Model
from .predictor import Queries
from .svm import is_plain_svc, svc_predict


class FitError(InputError):
    """The model could not be trained on these rows, most often because they are too few."""


class Learner:
    """A model and a table, encoded once from the training pool so that every subset shares one scale."""

    def __init__(self, model: Model, cases: Cases, pool: Rows) -> None:
        self.model, self.cases, self._pool = model, cases, pool
        self._has_fitted = False
        # The user's own estimator may refer to classes by name, as `class_weight` does.
        self._labels = None if model.is_named else cases.labels

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.cases.schema, self.cases.values[self._pool])

    @cached_property
    def encoded(self) -> Floats:
        return self.encoder.transform(self.cases.values)

    def fit(self, train: Rows) -> "Fitted":
        y, inputs = self.cases.y[train], self._inputs(train)
        if len(train) < 2 or (self.cases.classes is not None and (y == y[0]).all()):
            need = "at least two cases" if self.cases.classes is None else "cases of two classes"
            raise FitError(f"A model needs {need} to learn from.")
        with self._guarded(f"could not be trained on {counted(len(train), 'case')}"):
            estimator = copy.deepcopy(self.model.estimator).fit(inputs, y if self._labels is None else self._labels[y])
        self._has_fitted = True
        return Fitted(self, estimator, inputs)

    def restored(self, estimator: Any) -> "Fitted":
        """From the `estimator` of a fit in another process."""
        return Fitted(self, estimator, None)

    @contextmanager
    def _guarded(self, failure: str) -> Iterator[None]:
        # On a small subset scikit-learn's checks cost more than the fit. One fit has shown that they pass.
        checked = self._has_fitted and not self.model.encodes_itself
        try:
            # Tiny subsets provoke warnings about convergence and collinearity by the thousand.
            with (
                hushed(),
                sklearn.config_context(assume_finite=checked, skip_parameter_validation=checked),
            ):
                yield
        except Exception as error:
            raise FitError(f"{self.model.title} {failure}: {error}") from error

    def _inputs(self, queries: Any) -> Any:
        if not self.model.encodes_itself:
            return self.encoded[queries] if queries.ndim == 1 else self.encoder.transform(queries)
        raw = self.cases.raw.iloc[queries] if queries.ndim == 1 else self.cases.as_raw(queries)
        return raw if self.cases.schema.named else raw.to_numpy()

    def _codes(self, predicted: AnyArray) -> AnyArray:
        if self._labels is None:
            return predicted
        codes = {name: code for code, name in enumerate(self._labels.tolist())}
        return np.array([codes[name] for name in predicted.tolist()], dtype=np.intp)


class Fitted:
    """A `Trainable` that was trained here. Its answers have all classes, whichever its training rows had."""

    def __init__(self, learner: Learner, estimator: Any, training: Any) -> None:
        self._learner, self.estimator, self._training = learner, estimator, training

    def refit(self, train: Rows) -> "Fitted":
        return self._learner.fit(train)

    def predict(self, queries: Queries) -> AnyArray:
        inputs = self._learner._inputs(queries)
        if self._training is not None and is_plain_svc(self.estimator):
            return self._learner._codes(svc_predict(self.estimator, self._training, inputs))
        with self._learner._guarded("could not predict"):
            return self._learner._codes(np.ravel(self.estimator.predict(inputs)))

    @property
    def gives_probabilities(self) -> bool:
        return hasattr(self.estimator, "predict_proba")

    def class_scores(self, queries: Queries) -> Floats:
        """A column a class, summing to 1: probabilities, or else the softmax of the model's decision values."""
        learner, estimator = self._learner, self.estimator
        inputs = learner._inputs(queries)
        scores = np.zeros((len(queries), len(learner.cases.classes or ())))
        with learner._guarded("could not predict"):
            if self.gives_probabilities:
                scores[:, learner._codes(estimator.classes_)] = estimator.predict_proba(inputs)
            elif hasattr(estimator, "decision_function"):
                values = estimator.decision_function(inputs)
                values = np.column_stack([-values, values]) if values.ndim == 1 else values
                scores[:, learner._codes(estimator.classes_)] = softmax(values, axis=1)
            else:
                scores[np.arange(len(scores)), learner._codes(np.ravel(estimator.predict(inputs)))] = 1
        return scores
