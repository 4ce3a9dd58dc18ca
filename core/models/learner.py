"""Fit a model on some rows of a table, and predict other rows or new values."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax

from ..arrays import AnyArray, Floats, Rows
from ..errors import InputError
from ..parallel import one_thread
from ..tables.cases import Cases
from ..tables.encoder import Encoder
from ..tables.schema import UNSEEN
from ..words import counted, quoted
from .adapters import adapter_for
from .adapters.base import as_columns
from .adapters.xgboost import Recoded, needs_codes
from .cnn import ConvolutionalClassifier
from .column import ColumnModel
from .guard import FitError as FitError
from .guard import guarded
from .model import Model
from .outputs import are_codes, check_scores, codes_by_name, one_a_row
from .predictor import Queries
from .routing import FitPlan, plan_fit
from .sizing import Shape
from .stored import StoredModel
from .svm import is_built_in_svr, is_plain_svc, svc_decisions, svc_predict, svr_predict, write_out_gamma

_CELLS_FOR_THREADS = 1_000_000
"""On a smaller table, the threads of boosting spend more time waiting for each other than they save."""


class _Fit(NamedTuple):
    rows: Rows
    estimator: Any


class Learner:
    """Fits one model on rows of one table.

    The encoding is learned once from the whole training set, `pool`, so that every subset shares one scale.
    """

    def __init__(self, model: Model, cases: Cases, pool: Rows) -> None:
        self.model = model
        self.cases = cases
        self.pool = pool
        self._has_fitted = False
        self._kept_fits: dict[bool, _Fit | None] = {True: None, False: None}
        """By whether the rows are the whole training set."""
        self._dropped = np.zeros(len(cases.schema.names), dtype=bool)
        # The user's own estimator may refer to classes by name, as `class_weight` does.
        self._labels = None if model.is_named else cases.labels

    @cached_property
    def encoder(self) -> Encoder:
        """The encoding that is learned from the training set."""
        return Encoder(self.cases.schema, self.cases.values[self.pool])

    @cached_property
    def encoded(self) -> Floats:
        """All rows of the table, encoded."""
        return self._encode(self.cases.values)

    def _encode(self, values: Floats) -> Floats:
        """Encode feature values, without the features that are dropped."""
        encoded = self.encoder.transform(values)
        if not self._dropped.any():
            return encoded
        unused = self._dropped[self.encoder.features]
        # A picture must stay square.
        return encoded * ~unused if isinstance(self.model.estimator, ConvolutionalClassifier) else encoded[:, ~unused]

    def keeping(self, features: Rows) -> "Learner":
        """Make a learner that sees only these features. A model of raw columns gets the others as constants."""
        other = self.about(self.cases)
        other._dropped = ~np.isin(np.arange(len(self._dropped)), features)
        return other

    @cached_property
    def _medians(self) -> Floats:
        """Each feature's median in the training set, as a value that occurs there."""
        ranked = np.sort(self.cases.values[self.pool], axis=0)
        return np.asarray(ranked[np.count_nonzero(~np.isnan(ranked), axis=0) // 2, np.arange(ranked.shape[1])])

    def about(self, cases: Cases) -> "Learner":
        """Make a learner for other cases with the same columns, which it encodes as this one does."""
        other = Learner(self.model, cases, self.pool)
        if not self.model.encodes_itself:
            other.encoder = self.encoder
        return other

    def without_threshold(self) -> "Learner":
        """Make a learner whose model decides by itself. It shares this one's fits, which no threshold changes."""
        if self.model.cutoff is None:
            return self
        other = copy.copy(self)
        other.model = replace(self.model, cutoff=None)
        return other

    def answering(self, train: Rows) -> "Fitted | ColumnModel | StoredModel":
        """The user's model as fitted or, if there is no such model, one that is trained on these rows."""
        if isinstance(self.model.as_it_is, ColumnModel | StoredModel):
            return self.model.as_it_is
        return self.restored(self.model.as_it_is) if self.model.is_fixed else self.fit_for_use(train)

    def fit_for_use(self, train: Rows) -> "Fitted":
        """Fit as `fit` does, but add the rows that the user has newly labelled to the whole training set."""
        return self.fit(self.rows_for_use(train))

    def rows_for_use(self, train: Rows) -> Rows:
        """The rows that `fit_for_use` learns from."""
        return self.cases.with_newly_labelled(train) if self._is_pool(train) else train

    def _is_pool(self, train: Rows) -> bool:
        return len(train) == len(self.pool) and np.array_equal(train, self.pool)

    def fit(self, train: Rows) -> "Fitted":
        """Train the model on some rows.

        Two fits are kept: that to the whole training set, which most questions need, and the latest to a subset,
        which a search scores again once it has stopped there.
        """
        is_pool = self._is_pool(train)
        estimator = self._kept_estimator(train, is_pool)
        if estimator is None:
            self._kept_fits[is_pool] = None  # first, since a forest can be large
            estimator = self._fit(train)
            self._kept_fits[is_pool] = _Fit(train.copy(), estimator)
        return Fitted(self, estimator)

    def _kept_estimator(self, train: Rows, is_pool: bool) -> Any:
        kept = self._kept_fits[is_pool]
        return kept.estimator if kept and np.array_equal(kept.rows, train) else None

    def _fit(self, train: Rows) -> Any:
        """Train a copy of the estimator."""
        model = self.model
        check_refittable(model)
        train = self.cases.learnable(train)
        y = self.cases.training_y[train]
        if len(train) < 2 or (self.cases.classes is not None and (y == y[0]).all()):
            need = "at least two cases" if self.cases.classes is None else "cases of two classes"
            raise FitError(f"A model needs {need} to learn from.")
        inputs = self.inputs(train)
        with self._guarded(f"could not be trained on {counted(len(train), 'case')}", routed=self._plan.is_routed):
            estimator = self.unfitted(train)
            if self._needs_codes:
                estimator = Recoded(estimator)
            estimator.fit(inputs, y if self._labels is None else self._labels[y], **self._fit_options(train))
        self._has_fitted = True
        if self.cases.weights is None and not model.encodes_itself:
            write_out_gamma(estimator, inputs)
        return estimator

    def unfitted(self, train: Rows) -> Any:
        """Copy the estimator, with the hyperparameters that it has when it learns from these rows."""
        estimator = copy.deepcopy(self._plan.estimator)
        if self.model.sizing is None:
            return estimator
        return estimator.set_params(**self.model.sizing(self._shape(len(train))))

    def seconds(self, rows: int) -> float:
        """Estimate the cost of a fit to this many rows. It is 0 unless the model is a built-in one that can be slow."""
        return 0 if self.model.cost is None else self.model.cost.seconds(self._shape(rows))

    def seconds_to_predict(self, rows: int) -> float:
        """Estimate the cost of predicting this many rows, after a fit to the training set. It may be 0 too."""
        cost = self.model.cost
        return 0 if cost is None else rows * cost.seconds_a_prediction(self._shape(len(self.pool)))

    def _shape(self, rows: int) -> Shape:
        columns = int(np.count_nonzero(~self._dropped[self.encoder.features]))
        return Shape(rows, columns, len(self.cases.classes or ()))

    def restored(self, estimator: Any) -> "Fitted":
        """Wrap an estimator that was fitted elsewhere, such as in another process."""
        return Fitted(self, estimator)

    @cached_property
    def _needs_codes(self) -> bool:
        return self._labels is not None and needs_codes(self.model.estimator)

    @cached_property
    def _plan(self) -> FitPlan:
        weighted = self.cases.weights is not None
        if self.model.is_named and not weighted:
            return FitPlan(self.model.estimator)
        return plan_fit(self.model.estimator, weighted=weighted)

    def _fit_options(self, train: Rows) -> dict[str, AnyArray]:
        """The weights and groups of some rows, as keyword arguments of `fit`."""
        options: dict[str, AnyArray] = {}
        if (weights := self.cases.weights) is not None:
            # The named models' defaults assume weights of about 1.
            scale = weights.mean() if self.model.is_named else 1
            options = dict.fromkeys(self._plan.weight_options, weights[train] / scale)
        if self._plan.takes_groups and self.cases.structure.groups is not None:
            options["groups"] = self.cases.structure.groups[train]
        return options

    @contextmanager
    def _guarded(self, failure: str, *, routed: bool = False) -> Iterator[None]:
        """The context in which the model's own code runs."""
        # On a small subset scikit-learn's checks cost more than the fit. One fit has shown that they pass.
        checked = self._has_fitted and not self.model.encodes_itself
        has_small_steps = self.model.sizing is not None and self.encoded.size < _CELLS_FOR_THREADS
        with (
            one_thread() if has_small_steps else nullcontext(),
            guarded(
                f"{self.model.title} {failure}",
                assume_finite=checked,
                skip_parameter_validation=checked,
                transform_output=self.model.transform_output,
                enable_metadata_routing=routed,
            ),
        ):
            yield

    def inputs(self, queries: Any) -> Any:
        """The model's input for some rows of the table, or for feature values."""
        if not self.model.encodes_itself:
            return self.encoded[queries] if queries.ndim == 1 else self._encode(queries)
        raw = self._raw(queries)
        with self._guarded("cannot take these rows"):
            return self.model.inputs(raw, self.cases)

    def _raw(self, queries: Any) -> pd.DataFrame:
        """The raw columns for some queries, with each dropped feature at its median."""
        if self._dropped.any():
            rows = queries if queries.ndim == 1 else None
            values = np.where(self._dropped, self._medians, queries if rows is None else self.cases.values[rows])
            return self.cases.as_raw(values, rows)
        return self.cases.raw.iloc[queries] if queries.ndim == 1 else self.cases.as_raw(queries)


def check_refittable(model: Model) -> None:
    """Refuse a model that cannot be trained, and say why."""
    if model.is_stored:
        raise model.as_it_is.refusal()
    if model.estimator is None:
        what = model.why_not_refittable or "holds only predictions"
        raise InputError(f"{model.title} {what}, and this needs a model that can be trained. Choose another model.")


class Fitted:
    """A trained model as a `Predictor`. Its scores cover all the table's classes, whichever it was trained on."""

    def __init__(self, learner: Learner, estimator: Any) -> None:
        self._learner = learner
        self.estimator = estimator
        self._is_plain_svc = (
            learner.cases.weights is None and not learner.model.encodes_itself and is_plain_svc(estimator)
        )
        self._adapter = adapter_for(estimator)

    def predict(self, queries: Queries) -> AnyArray:
        cutoff = self._learner.model.cutoff
        if cutoff is not None and self._has_ranks:
            return np.asarray(cutoff.decide(self.class_scores(queries)))
        return self._predict_without_threshold(queries)

    def _predict_without_threshold(self, queries: Queries) -> AnyArray:
        """The model's own predictions, checked, as class codes or numbers."""
        inputs = self._learner.inputs(queries)
        if self._is_plain_svc:
            return self._codes(svc_predict(self.estimator, inputs))
        if self._learner.model.is_named and is_built_in_svr(self.estimator):
            return svr_predict(self.estimator, inputs)
        with self._learner._guarded("could not predict"):
            if self._predicts_probabilities:
                values, codes = self._scores(inputs, len(queries))
                found = codes[values.argmax(axis=1)]
                if UNSEEN in found:
                    raise ValueError("it predicts a class that the target does not have.")
                return np.asarray(found)
            predicted = one_a_row(self._adapter.predict(inputs), len(queries))
            if self._learner.cases.classes is None:
                predicted = predicted.astype(float)
                if not np.isfinite(predicted).all():
                    raise ValueError("some of its predictions are not finite numbers.")
            codes = self._codes(predicted)
            if self._learner._labels is not None and UNSEEN in codes:
                raise ValueError(
                    f"it predicts {quoted(set(predicted[codes == UNSEEN]), 3)}, which is not a class of the target."
                )
            return codes

    def _codes(self, answers: AnyArray) -> AnyArray:
        """Translate the model's predicted classes into the table's codes."""
        if self._learner._labels is None:
            return answers
        if self._predicts_codes:
            return self._learner.cases.sorted_codes[np.asarray(answers).astype(np.intp)]
        return codes_by_name(answers, self._learner.cases)

    @cached_property
    def _predicts_codes(self) -> bool:
        classes = self._adapter.classes
        return classes is not None and are_codes(classes, self._learner.cases)

    @cached_property
    def _predicts_probabilities(self) -> bool:
        """Whether its `predict` gives probabilities, and not classes."""
        if self._learner._labels is None:
            return False
        if self._adapter.output == "unstated":
            return self._learner.model.predicts_probabilities
        return self._adapter.output == "probabilities"

    @property
    def gives_probabilities(self) -> bool:
        return self._predicts_probabilities or self._adapter.has_probabilities

    @cached_property
    def _has_ranks(self) -> bool:
        return self.gives_probabilities or self._adapter.has_decisions

    def _scores(self, inputs: Any, rows: int) -> tuple[Floats, AnyArray]:
        """The model's probabilities or decision values, and the class code of each of their columns."""
        adapter = self._adapter
        if self._predicts_probabilities:
            values = as_columns(adapter.predict(inputs))
        elif self.gives_probabilities:
            values = np.asarray(adapter.probabilities(inputs), dtype=float)
        elif self._is_plain_svc and self._learner.model.is_named:
            values = svc_decisions(self.estimator, inputs)
        else:
            values = np.asarray(adapter.decisions(inputs), dtype=float)
        classes = adapter.classes
        codes = self._learner.cases.sorted_codes if classes is None else self._codes(classes)
        if len(codes) == 2 and values.size == rows:
            values = as_columns(values) if self.gives_probabilities else np.column_stack([-values, values])
        if not self._learner.model.is_named:
            check_scores(values, rows, len(codes), are_probabilities=self.gives_probabilities)
        return values, codes

    def ranks(self, queries: Queries) -> Floats | None:
        if not self._has_ranks:
            return None
        inputs = self._learner.inputs(queries)
        shape = len(queries), len(self._learner.cases.classes or ())
        with self._learner._guarded("could not predict"):
            values, codes = self._scores(inputs, len(queries))
            ranks = np.full(shape, 0 if self.gives_probabilities else -np.inf, dtype=float)
            ranks[:, codes[codes != UNSEEN]] = values[:, codes != UNSEEN]
        return ranks

    def class_scores(self, queries: Queries) -> Floats:
        """A score for each class, summing to 1: probabilities, or else the softmax of the decision values."""
        if (ranks := self.ranks(queries)) is None:
            return np.eye(len(self._learner.cases.classes or ()))[self._predict_without_threshold(queries)]
        return ranks if self.gives_probabilities else np.asarray(softmax(ranks, axis=1))
