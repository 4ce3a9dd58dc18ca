"""Predict with a fitted SVM from its public attributes. As matrix products this is several times faster."""

from itertools import pairwise
from typing import Any

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.svm import SVC, SVR

from ..arrays import AnyArray, Floats, Mask

_CLOSE_CALL = 1e-8
_KERNEL_CELLS = 500_000
_FEWEST_AT_ONCE = 64


def write_out_gamma(estimator: Any, training: Floats) -> None:
    """Replace the rule for a fitted SVM's `gamma` with the number that it gave, so that this module can read it."""
    svm = _inner(estimator)
    if type(svm) not in (SVC, SVR):
        return
    if svm.gamma == "auto":
        svm.gamma = 1 / training.shape[1]
    elif svm.gamma == "scale":
        spread = training.var()
        svm.gamma = 1 / (training.shape[1] * spread) if spread else 1.0


def _inner(estimator: Any) -> Any:
    """The fitted regressor within one that standardises its target, or else the estimator itself."""
    return estimator.regressor_ if type(estimator) is TransformedTargetRegressor else estimator


def is_built_in_svr(estimator: Any) -> bool:
    """Tell whether `svr_predict` can stand in for a built-in regressor's `predict`."""
    svr = _inner(estimator)
    return type(svr) is SVR and not isinstance(svr.gamma, str)


def svr_predict(estimator: Any, queries: Floats) -> Floats:
    """Predict as the built-in regressor `svm` does."""
    svr = _inner(estimator)
    standard = np.empty((len(queries), 1))
    for rows in _parts(len(queries), len(svr.support_vectors_)):
        standard[rows] = _kernel(svr, queries[rows]) @ svr.dual_coef_.T + svr.intercept_
    return np.asarray(estimator.transformer_.inverse_transform(standard)[:, 0])


def _parts(queries: int, width: int) -> list[slice]:
    """Cut the queries into parts whose kernels fit into the processor's cache."""
    at_once = max(_FEWEST_AT_ONCE, _KERNEL_CELLS // max(width, 1))
    return [slice(start, start + at_once) for start in range(0, queries, at_once)]


def is_plain_svc(estimator: Any) -> bool:
    """Tell whether `svc_predict` can stand in for an estimator's `predict`."""
    is_plain = type(estimator) is SVC and estimator.kernel in ("rbf", "linear") and not estimator.break_ties
    return is_plain and not isinstance(estimator.gamma, str)


def svc_predict(svc: Any, queries: Floats) -> AnyArray:
    """Predict as `svc.predict` does. That method is called for the rows where rounding could decide a vote."""
    votes, _, unclear = _votes(svc, queries)
    predicted = svc.classes_[votes.argmax(axis=1)]
    if unclear.any():
        predicted[unclear] = svc.predict(queries[unclear])
    return np.asarray(predicted)


def svc_decisions(svc: Any, queries: Floats) -> Floats:
    """Compute `svc.decision_function`: for over two classes, each one's votes, with its margins to break ties."""
    votes, margins, unclear = _votes(svc, queries)
    decisions = margins[:, 1] if len(svc.classes_) == 2 else votes + margins / (3 * (np.abs(margins) + 1))
    if unclear.any():
        decisions[unclear] = svc.decision_function(queries[unclear])
    return decisions


def _votes(svc: Any, queries: Floats) -> tuple[Floats, Floats, Mask]:
    """Each class's votes and summed margins against the others, and the rows that have a close call."""
    first, second = np.triu_indices(len(svc.classes_), 1)
    ballots = np.eye(len(svc.classes_))
    swing = ballots[first] - ballots[second]
    votes = np.empty((len(queries), len(ballots)))
    margins = np.empty_like(votes)
    is_clear = np.empty(len(queries), dtype=bool)
    for rows in _parts(len(queries), max(len(svc.support_vectors_), len(first))):
        sums = _sums_by_class(svc, _kernel(svc, queries[rows]))
        decisions = (sums[first, second - 1] + sums[second, first]).T + svc.intercept_
        if len(first) == 1:
            decisions = -decisions  # with two classes scikit-learn turns the signs round
        votes[rows] = (decisions > 0) @ swing + np.arange(len(ballots))
        margins[rows] = decisions @ swing
        is_clear[rows] = np.abs(decisions).min(axis=1) > _CLOSE_CALL * max(1, svc.C)
    return votes, margins, ~is_clear


def _sums_by_class(svc: Any, kernel: Floats) -> Floats:
    """What each class's support vectors add to its decisions. The axes are the class, its opponent and the query."""
    ends = np.cumsum([0, *svc.n_support_])
    return np.stack([svc.dual_coef_[:, start:end] @ kernel[:, start:end].T for start, end in pairwise(ends)])


def _kernel(svm: Any, queries: Floats) -> Floats:
    """The kernel between the queries and the support vectors."""
    vectors = svm.support_vectors_
    if svm.kernel == "linear":
        return np.asarray(queries @ vectors.T)
    exponents = (2 * svm.gamma * queries) @ vectors.T
    exponents -= svm.gamma * np.einsum("ij,ij->i", queries, queries)[:, None]
    exponents -= svm.gamma * np.einsum("ij,ij->i", vectors, vectors)
    return np.asarray(np.exp(exponents, out=exponents))
