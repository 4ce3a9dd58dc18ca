"""Find the numeric columns that follow from others, such as a total or a body mass index."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask, Rows
from ..tables.schema import Schema

_MOST_UNEXPLAINED = 0.01
"""A column follows from others if a sum or a product of them leaves at most this share of its variance."""
_MOST_TERMS = 150
_MOST_CATEGORIES = 30
_ROWS_A_TERM = 5
_MOST_ROWS = 5_000
_USABLE = 0.95
"""The share of a column's values that must be known, and for a product positive."""
_NEEDED = 1.1
"""An input is needed if the unexplained variance grows by this factor without it."""
_RIDGE = 1e-7
_USUAL = 0.99
FAR_FROM_A_FORMULA = 3
"""As a multiple of the residual that 99% of the rows keep within."""


@dataclass(frozen=True, eq=False)
class _Terms:
    """The terms of a regression: numbers or their logarithms, and an indicator for each category."""

    features: Rows
    codes: Floats
    """The category that each term marks, or NaN for a number."""
    in_logs: bool

    def of(self, values: Floats) -> Floats:
        """Compute the terms for some cases. A term that has no value is NaN."""
        columns = values[:, self.features]
        if self.in_logs:
            return np.log(np.where(columns > 0, columns, np.nan))
        return np.where(np.isnan(self.codes), columns, columns == self.codes)

    def take(self, kept: Mask | Rows) -> "_Terms":
        """Select some of the terms."""
        return _Terms(self.features[kept], self.codes[kept], self.in_logs)


@dataclass(frozen=True, eq=False)
class Formula:
    """One column as a weighted sum of others or, in logarithms, as a product of their powers."""

    feature: int
    terms: _Terms
    weights: Floats
    intercept: float
    tolerance: float
    """The residual that 99% of the training rows keep within."""

    def residuals(self, values: Floats) -> Floats:
        """How far each case's value is from the formula's, in logarithms for a product. NaN where that is unknown."""
        own = _Terms(np.array([self.feature]), np.array([np.nan]), self.terms.in_logs).of(values)[:, 0]
        return np.asarray(own - self.terms.of(values) @ self.weights - self.intercept)

    def are_broken(self, values: Floats, case: Floats) -> Mask:
        """Mark the copies of a case that are further from the formula than is usual, and than the case is.

        A case that is far from it, as by a typing error, excuses only the copies that leave its terms alone.
        """
        [own] = self.residuals(case[None])
        residuals = self.residuals(values)
        limit = max(self.tolerance, min(abs(own) * (1 + _RIDGE), FAR_FROM_A_FORMULA * self.tolerance))
        return np.asarray(~((np.abs(residuals) <= limit) | np.isclose(residuals, own, rtol=_RIDGE, atol=0)))

    def solved(self, values: Floats) -> Floats:
        """The column's value by the formula, for each case."""
        total = self.terms.of(values) @ self.weights + self.intercept
        return np.asarray(np.exp(total) if self.terms.in_logs else total)


class _Regressions:
    """Regresses any number on the other terms, from the correlations of the complete rows."""

    def __init__(self, terms: _Terms, values: Floats) -> None:
        table = terms.of(values)
        is_usable = np.mean(~np.isnan(table), axis=0) >= _USABLE
        table = table[~np.isnan(table[:, is_usable]).any(axis=1)]
        is_usable &= (table != table[:1]).any(axis=0) & (len(table) >= _ROWS_A_TERM * is_usable.sum())
        self.terms = terms.take(is_usable)
        self._table = table[:, is_usable]
        self._means = self._table.sum(axis=0) / max(len(table), 1)
        centred = self._table - self._means
        self.spreads = np.sqrt((centred**2).sum(axis=0) / max(len(table), 1))
        standard = centred / self.spreads
        self._correlations = standard.T @ standard / max(len(table), 1) + _RIDGE * np.eye(len(self.spreads))

    def unexplained(self) -> Floats:
        """The share of each term's variance that all the others leave."""
        return np.asarray(1 / np.diag(np.linalg.inv(self._correlations)))

    def _fit(self, term: int, inputs: Mask) -> tuple[Floats, float]:
        """The standardised weights of some inputs, and the share of the variance that they leave."""
        with_term = self._correlations[inputs, term]
        weights = np.linalg.solve(self._correlations[np.ix_(inputs, inputs)], with_term)
        return weights, max(float(1 - weights @ with_term), _RIDGE)

    def formula(self, term: int, barred: set[int]) -> Formula | None:
        """Fit a term from the features that it needs, other than the `barred` ones. None if they do not explain it."""
        features = self.terms.features
        inputs = ~np.isin(features, list(barred))
        least = self._fit(term, inputs)[1]
        if least > _MOST_UNEXPLAINED:
            return None
        for feature in np.unique(features[inputs]):
            fewer = inputs & (features != feature)
            if self._fit(term, fewer)[1] < _NEEDED * least + 100 * _RIDGE:
                inputs = fewer
        weights = self._fit(term, inputs)[0] * self.spreads[term] / self.spreads[inputs]
        intercept = float(self._means[term] - self._means[inputs] @ weights)
        residuals = self._table[:, term] - self._table[:, inputs] @ weights - intercept
        tolerance = float(np.quantile(np.abs(residuals), _USUAL) + 100 * _RIDGE * self.spreads[term])
        return Formula(int(features[term]), self.terms.take(inputs), weights, intercept, tolerance)


def find_formulas(schema: Schema, training: Floats) -> list[Formula]:
    """Find the columns that follow from others, each after those that it needs. A very wide table has none."""
    values = training[:: -(-len(training) // _MOST_ROWS)]
    numbers = np.flatnonzero(schema.is_numeric)
    if len(numbers) > _MOST_TERMS:
        return []
    products = _Terms(numbers, np.full(len(numbers), np.nan), in_logs=True)
    candidates = []
    for regressions in (_Regressions(_sum_terms(schema, values), values), _Regressions(products, values)):
        unexplained = regressions.unexplained()
        for term in np.flatnonzero(np.isnan(regressions.terms.codes) & (unexplained <= _MOST_UNEXPLAINED)).tolist():
            # Of the columns of an exact sum, the total is explained best, since it varies most.
            candidates.append((float(unexplained[term]), term, regressions))
    found: dict[int, Formula] = {}
    for _, term, regressions in sorted(candidates, key=lambda candidate: candidate[0]):
        feature = int(regressions.terms.features[term])
        if feature not in found and (formula := regressions.formula(term, _followers(feature, found))):
            found[feature] = formula
    return sorted(found.values(), key=lambda formula: -len(_followers(formula.feature, found)))


def _sum_terms(schema: Schema, values: Floats) -> _Terms:
    """The numbers, and the categories of as many columns as there is room for."""
    features = np.flatnonzero(schema.is_numeric).tolist()
    codes = [np.nan] * len(features)
    for feature in np.flatnonzero(~schema.is_numeric).tolist():
        levels = np.unique(values[:, feature])[1:]
        room = min(_MOST_TERMS, len(values) // _ROWS_A_TERM) - len(features)
        if len(levels) <= min(_MOST_CATEGORIES, room):
            known = levels[~np.isnan(levels)].tolist()
            features += [feature] * len(known)
            codes += known
    return _Terms(np.array(features, dtype=np.intp), np.array(codes), in_logs=False)


def _followers(feature: int, formulas: dict[int, Formula]) -> set[int]:
    """A feature, and all that follow from it through any number of formulas."""
    found = {feature}
    while more := {key for key, formula in formulas.items() if found & set(formula.terms.features.tolist())} - found:
        found |= more
    return found
