"""Whether a risk score, RU or a model's own doubt, finds the model's errors on cases that it has not seen."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from ..arrays import AnyArray, Floats, Mask
from ..models.metrics import Metric, confusion

_BUCKETS = 10
_LARGE_ERRORS = 0.25
SET_ASIDE = np.linspace(0, 0.9, 19)


@dataclass(frozen=True)
class Bucket:
    low: float
    high: float
    count: int
    performance: dict[str, float | None]
    """`accuracy`, `f1`, `fpr` and `fnr`, or `mse`; None where the bucket has no case that it could be measured on."""


@dataclass(frozen=True)
class Evaluation:
    buckets: list[Bucket]
    correlations: dict[str, float | None]
    """Between the buckets' midpoints and each kind of performance, as in the paper's Table 1."""
    auroc: float | None
    """The chance that an error scores higher than a case that is no error."""
    remaining_error: list[float]
    """The error on the rest after setting aside each share in `SET_ASIDE`, the riskiest first."""


def case_errors(truth: AnyArray, predicted: AnyArray, regression: bool) -> Floats:
    return np.asarray(np.abs(truth - predicted) if regression else truth != predicted, dtype=float)


def evaluate(risk: Floats, truth: AnyArray, predicted: AnyArray, f1: Metric | None) -> Evaluation:
    """`risk` runs from 0 to 1. `f1` says which class is the positive one; None means regression.

    For regression, the quarter of the cases with the largest errors count as the errors to find.
    """
    errors = case_errors(truth, predicted, f1 is None)
    places = np.minimum((risk * _BUCKETS).astype(int), _BUCKETS - 1)
    buckets = [
        Bucket(
            place / _BUCKETS,
            (place + 1) / _BUCKETS,
            int(inside.sum()),
            _performance(truth[inside], predicted[inside], f1),
        )
        for place in np.unique(places).tolist()
        for inside in [places == place]
    ]
    wrong = errors > (0 if f1 else np.quantile(errors, 1 - _LARGE_ERRORS))
    # Cases of equal risk are set aside in no order, so each carries their mean error.
    groups = np.unique(risk, return_inverse=True)[1]
    kept = np.cumsum((np.bincount(groups, errors) / np.bincount(groups))[np.sort(groups)])
    sizes = np.ceil((1 - SET_ASIDE) * len(risk) - 1e-9).astype(int)
    correlations = {name: _correlation(buckets, name) for name in buckets[0].performance}
    return Evaluation(buckets, correlations, _auroc(risk, wrong), (kept[sizes - 1] / sizes).tolist())


def _performance(truth: AnyArray, predicted: AnyArray, f1: Metric | None) -> dict[str, float | None]:
    if f1 is None:
        return {"mse": float(np.mean((truth - predicted) ** 2))}
    counts = confusion(truth, predicted, f1.classes)
    right, actual, called = np.diag(counts), counts.sum(axis=1), counts.sum(axis=0)
    scored = np.arange(f1.classes) if f1.positive is None else np.array([f1.positive])

    def rate(part: AnyArray, whole: AnyArray) -> float | None:
        known = scored[whole[scored] > 0]
        return float(np.mean(part[known] / whole[known])) if len(known) else None

    return {
        "accuracy": float(right.sum() / len(truth)),
        "f1": rate(2 * right, actual + called),
        "fpr": rate(called - right, len(truth) - actual),
        "fnr": rate(actual - right, actual),
    }


def _correlation(buckets: list[Bucket], name: str) -> float | None:
    pairs = np.array([(b.low, value) for b in buckets if (value := b.performance[name]) is not None])
    return float(np.corrcoef(pairs.T)[0, 1]) if len(pairs) > 2 and np.ptp(pairs[:, 1]) else None


def _auroc(risk: Floats, wrong: Mask) -> float | None:
    errors, others = int(wrong.sum()), int((~wrong).sum())
    return (
        float((rankdata(risk)[wrong].sum() - errors * (errors + 1) / 2) / (errors * others))
        if errors and others
        else None
    )
