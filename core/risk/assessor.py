"""Estimate each prediction's chance of error, and find the cases that are unlike the training data."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from scipy.special import expit, logit, ndtri

from ..arrays import AnyArray, Floats, Mask, Rows
from ..models.confidence import Confidence
from ..models.learner import Learner
from ..parallel import Workers, map_in_order
from ..reliability.vicinity import Measures
from ..tables.new_rows import NewRows
from ..tables.schema import UNSEEN
from .curve import RiskCurve
from .neighbor_search import NearestRows, NeighborSearch
from .predictions import Predictions, confidence_of, predict_new_rows

_PIECES_AT_ONCE = 16
_Z = float(ndtri(0.975))


@dataclass(frozen=True, eq=False)
class Assessed:
    """Predictions for some cases with their chance of error, before a review policy is applied."""

    predictions: Predictions
    risk: Floats
    """The chance of error or, for regression, the expected error; NaN without a prediction."""
    differing: Floats
    """How far the nearest neighbours' targets differ from the prediction, as in `RiskFeatures.near`."""
    why_outside: AnyArray
    """The reason why a case is unlike the training data, or else empty text."""
    measures: Measures
    margin: Floats
    """The standard error of the log odds of `risk`."""
    folds: Rows
    """The fold of a row that was judged by cross-validation; -1 for any other case."""
    blocks: Rows
    """The number of each case's block, if a scope of use is the review policy and the case lies in it; or else 0."""

    @property
    def risk_interval(self) -> tuple[Floats, Floats]:
        """The 95% CI of each chance of error. It is missing for a case that is unlike the training data."""
        reach = _Z * np.where(self.outside, np.nan, self.margin)
        return expit(logit(self.risk) - reach), expit(logit(self.risk) + reach)

    @property
    def outside(self) -> Mask:
        """Whether each case is unlike the training data."""
        return np.asarray(self.why_outside != "")

    @property
    def priority(self) -> Floats:
        """The priority for review: the risk, or infinity for a case that is reviewed under every policy."""
        return np.where(self.outside | np.isnan(self.risk), np.inf, self.risk)

    def take(self, places: AnyArray) -> "Assessed":
        """Select the cases at these positions."""
        parts = self.risk[places], self.differing[places], self.why_outside[places]
        rest = self.margin[places], self.folds[places], self.blocks[places]
        return Assessed(self.predictions.take(places), *parts, self.measures.take(places), *rest)

    @classmethod
    def joined(cls, parts: Sequence["Assessed"]) -> "Assessed":
        """Concatenate several batches of cases."""
        ends = np.cumsum([len(one.risk) for one in parts])
        predictions = Predictions.joined(
            [(np.arange(end - len(one.risk), end), one.predictions) for one, end in zip(parts, ends, strict=True)]
        )
        arrays = ("risk", "differing", "why_outside", "margin", "folds", "blocks")
        joined = {name: np.concatenate([getattr(one, name) for one in parts]) for name in arrays}
        measures = Measures(*np.hstack([list(vars(one.measures).values()) for one in parts]))
        return cls(predictions, measures=measures, **joined)


@dataclass(frozen=True, eq=False)
class RiskModel:
    """The fitted parts of an `Assessor`, which a job can hand over without the table."""

    estimators: list[Any]
    """The model's own estimator, and then its committee's. A column of predictions has none."""
    curve: RiskCurve
    usual_radii: tuple[float, float]
    """The distances beyond which a case is unlike the training data: in all features, and in the numeric ones."""


@dataclass(frozen=True, eq=False)
class Assessor:
    """Gives any case a prediction and a chance of error, and says whether it is unlike the training data."""

    learner: Learner
    neighbor_search: NeighborSearch
    risk_model: RiskModel
    block_numbers: Callable[[Floats], Rows] | None = None
    """Finds each case's block, if a scope of use is the review policy."""

    @cached_property
    def confidence(self) -> Confidence:
        """The model, with the means to state its uncertainty."""
        return confidence_of(self.learner, self.risk_model.estimators)

    def of_rows(
        self, rows: Rows, predictions: Predictions | None = None, nearest: NearestRows | None = None
    ) -> Assessed:
        """Assess rows of the table, reusing their predictions and neighbours if those are given."""
        predictions = predictions or Predictions.by(self.confidence, rows)
        nearest = nearest or self.neighbor_search.of_rows(rows)
        return self._assess(self.learner.cases.values[rows], None, predictions, nearest)

    def is_outside(self, values: Floats) -> Mask:
        """Mark the new cases that are unlike the training data, without asking the model."""
        return self.neighbor_search.is_outside(values, self.risk_model.usual_radii)

    def of_pieces(self, pieces: Iterator[NewRows], workers: Workers = 1) -> Iterator[tuple[NewRows, Assessed]]:
        """Assess new rows a few pieces at a time, so that a file of any length fits in memory."""
        while some := list(islice(pieces, 1 if workers == 1 else _PIECES_AT_ONCE)):
            yield from zip(some, map_in_order(self.of_new, some, workers), strict=True)

    def of_new(self, rows: NewRows) -> Assessed:
        """Assess one batch of new rows."""
        values = rows.values
        neighbor_search = self.neighbor_search
        is_category = ~self.learner.cases.schema.is_numeric
        violations = neighbor_search.training_range.violations(values)
        oddity_codes = np.select(
            [np.isnan(values), is_category & (violations.new_category | (values == UNSEEN)), np.abs(values) > 1e30],
            [-2, values - 2, -1],
        )
        predictions = predict_new_rows(
            self.learner, self.risk_model.estimators, neighbor_search.reader, rows, oddity_codes
        )
        return self.of_predicted(rows, predictions)

    def of_predicted(self, rows: NewRows, predictions: Predictions) -> Assessed:
        """Assess new rows whose predictions, or whose lack of any, are known."""
        return self._assess(rows.values, rows, predictions, self.neighbor_search.of_values(rows.values))

    def _assess(
        self, values: Floats, written: NewRows | None, predictions: Predictions, nearest: NearestRows
    ) -> Assessed:
        answered = predictions.failures == ""
        risk_features = self.neighbor_search.risk_features(predictions, nearest)
        risk, margin = np.full((2, len(values)), np.nan)
        risk[answered] = self.risk_model.curve.risk(risk_features.take(answered))
        margin[answered] = self.risk_model.curve.margins(risk_features.take(answered))
        why = self.neighbor_search.why_outside(values, written, nearest, self.risk_model.usual_radii)
        folds = np.full(len(values), -1)
        blocks = np.zeros(len(values), dtype=np.intp)
        assessed = Assessed(predictions, risk, risk_features.near, why, nearest.measures, margin, folds, blocks)
        return self.located(assessed, values)

    def located(self, assessed: Assessed, values: Floats) -> Assessed:
        """Add each case's block of the scope of use, if that is the review policy."""
        return assessed if self.block_numbers is None else replace(assessed, blocks=self.block_numbers(values))
