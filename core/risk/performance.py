"""Measure what a review policy does on cases whose targets are known."""

from dataclasses import dataclass

import numpy as np

from ..arrays import AnyArray, Floats, Mask, Rows
from ..evaluation.intervals import Resampling, Score
from ..evaluation.scores import Outcomes
from ..reading.values import label
from ..reliability.evaluation import auroc, errors_to_find
from ..tables.cases import Cases
from .calibrated import AssessedRows
from .errors import Errors
from .policy import ReviewPolicy

SHARES = np.linspace(0, 0.9, 46)
"""The shares of the cases in manual review at which a curve is evaluated."""
_BANDS = 8
_CASES_A_BAND = 25


@dataclass(frozen=True)
class ClassShare:
    """For one true class, the numbers of its cases that are reviewed, wrong, and wrong without being reviewed."""

    label: str
    cases: int
    referred: int
    wrong: int
    wrong_and_kept: int


@dataclass(frozen=True)
class Band:
    """A bin of cases with about the same risk, with their mean risk and their observed error."""

    cases: int
    risk: float
    error: float


@dataclass(frozen=True)
class Performance:
    """The workload and the errors under a review policy.

    An error is the share of wrong classes or, for regression, the mean absolute error.
    """

    cases: int
    referred: int
    outside: int
    error: float
    mean_risk: float
    kept_error: Score
    referred_error: float | None
    coverage: float | None
    """For regression, the share of targets within their prediction intervals, among the cases that have one."""
    by_class: list[ClassShare]
    bands: list[Band]
    auroc: dict[str, float | None]
    """For `risk`, `confidence` and `ru`, the AUC for finding the model's errors."""
    curves: dict[str, list[float]]
    """For the same three, at each of `SHARES`: the error that remains or, with `cost_left`, the share of its cost."""
    cost_left: float | None
    """If the policy weighs errors: the share of their cost that lies with the cases that are not reviewed."""
    before: dict[str, Score]
    after: dict[str, Score]
    """For two classes: `recall` and `specificity` without review, and if review decides its cases correctly."""

    @classmethod
    def of(
        cls,
        cases: Cases,
        assessed_rows: AssessedRows,
        policy: ReviewPolicy,
        referred: Mask,
        weak_ru: Floats,
        half_width: Floats,
        *,
        is_as_fitted: bool,
    ) -> "Performance":
        """Measure a policy on these rows. For regression, `half_width` is that of each prediction interval."""
        assessed = assessed_rows.assessed
        errors = assessed_rows.errors(cases)
        predicted = assessed.predictions.predicted
        orders = {"risk": policy.priority(assessed), "ru": weak_ru}
        uncertainty = np.nan_to_num(assessed.predictions.uncertainty)
        if np.ptp(uncertainty):
            orders["confidence"] = uncertainty
        wrong = errors_to_find(errors.values, regression=cases.classes is None)
        bounded = np.isfinite(half_width)
        bands = np.array_split(np.argsort(assessed.risk), np.clip(len(predicted) // _CASES_A_BAND, 1, _BANDS))
        costs = errors.weights * errors.values * policy.error_costs(predicted)
        if policy.weighs_errors and costs.any():
            curves = {name: remaining_cost(order, costs) for name, order in orders.items()}
            cost_left = float(costs[~referred].sum() / costs.sum())
        else:
            curves = {name: remaining_error(order, errors) for name, order in orders.items()}
            cost_left = None
        cross_validated = bool((assessed.folds >= 0).all()) and not is_as_fitted
        return cls(
            cases=len(predicted),
            referred=int(referred.sum()),
            outside=int(assessed.outside.sum()),
            error=errors.mean,
            mean_risk=errors.average(assessed.risk),
            kept_error=error_among(
                cases, assessed_rows.rows[~referred], predicted[~referred], cross_validated=cross_validated
            ),
            referred_error=errors.take(referred).mean if referred.any() else None,
            coverage=errors.take(bounded).average((errors.values <= half_width)[bounded]) if bounded.any() else None,
            by_class=_by_class(cases, assessed_rows.rows, referred, wrong),
            bands=[
                Band(len(band), errors.take(band).average(assessed.risk[band]), errors.take(band).mean)
                for band in bands
            ],
            auroc={name: auroc(order, wrong) for name, order in (orders | {"risk": assessed.risk}).items()},
            curves={name: curve.tolist() for name, curve in curves.items()},
            cost_left=cost_left,
            before=_rates(cases, assessed_rows.rows, predicted, cross_validated),
            after=_rates(
                cases, assessed_rows.rows, np.where(referred, cases.y[assessed_rows.rows], predicted), cross_validated
            ),
        )


def _by_class(cases: Cases, rows: Rows, referred: Mask, wrong: Mask) -> list[ClassShare]:
    shares = []
    for code, name in enumerate(cases.classes or ()):
        own = cases.y[rows] == code
        if own.any():
            counts = (int(np.sum(own & part)) for part in (own, referred, wrong, wrong & ~referred))
            shares.append(ClassShare(label(name), *counts))
    return shares


def _rates(cases: Cases, rows: Rows, predicted: AnyArray, cross_validated: bool) -> dict[str, Score]:
    """Score sensitivity and specificity, if there are two classes."""
    if cases.positive is None:
        return {}
    outcomes = Outcomes(cases.y[rows], predicted, None, 2, cases.positive)
    return Resampling(cases, rows, cross_validated=cross_validated).scores(outcomes, ("recall", "specificity"))


def error_among(cases: Cases, rows: Rows, predicted: Floats, *, cross_validated: bool = False) -> Score:
    """Score the error rate, or the mean absolute error, on these rows with its 95% CI."""
    if not len(rows) or (cases.weights is not None and not cases.weights[rows].any()):
        return Score(None)
    outcomes = Outcomes(cases.y[rows], predicted, None, len(cases.classes or ()), None)
    name = "mean_absolute_error" if cases.classes is None else "accuracy"
    score = Resampling(cases, rows, cross_validated=cross_validated).scores(outcomes, (name,))[name]
    if cases.classes is None:
        return score
    return Score(*(None if share is None else 1 - share for share in (score.value, score.high, score.low)))


def remaining_error(order: Floats, errors: Errors) -> Floats:
    """Compute the error among the cases that are not reviewed, at each of `SHARES`."""
    weights = np.maximum(_sum_of_the_kept(order, errors.weights), 1e-300)
    return np.asarray(_sum_of_the_kept(order, errors.weights * errors.values) / weights)


def remaining_cost(order: Floats, costs: Floats) -> Floats:
    """Compute the share of the total cost that lies with the cases that are not reviewed, at each of `SHARES`."""
    return np.asarray(_sum_of_the_kept(order, costs) / costs.sum())


def _sum_of_the_kept(order: Floats, values: Floats) -> Floats:
    """Sum the values of the cases that are not reviewed, at each of `SHARES`. Cases that tie each carry their mean."""
    ties = np.unique(order, return_inverse=True)[1]
    means = np.bincount(ties, values) / np.bincount(ties)
    sizes = np.ceil((1 - SHARES) * len(order) - 1e-9).astype(int)
    return np.asarray(np.cumsum(means[np.sort(ties)])[sizes - 1])
