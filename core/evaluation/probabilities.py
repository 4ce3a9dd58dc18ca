"""How good probabilities are: the Brier score, the log loss, and the calibration slope and intercept."""

import numpy as np
from scipy.special import expit, logit

from ..arrays import AnyArray, Floats, Mask

_EPSILON = float(np.finfo(float).eps)
"""The least probability that a logarithm is taken of, as in scikit-learn."""
_CERTAIN = float(logit(1 - 1e-6))
"""The log odds that stand for a probability of exactly 1, unless the model gives larger ones."""
_MOST_STEPS = 100
_EXACT = 1e-9
_NEAR = 3e-3
"""After a step of Newton's method that is this small, the error is about its square."""


def brier_losses(truth: AnyArray, probabilities: Floats) -> Floats:
    """Each row's squared error, summed over the classes. Of two classes one counts, as in scikit-learn."""
    classes = probabilities.shape[1]
    squares = ((probabilities - (truth[:, None] == np.arange(classes))) ** 2).sum(axis=1)
    return np.asarray(squares / 2 if classes == 2 else squares)


def log_losses(truth: AnyArray, probabilities: Floats) -> Floats:
    """Each row's negative log probability of its true class. A probability of 0 costs 36."""
    return np.asarray(-np.log(probabilities[np.arange(len(truth)), truth].clip(_EPSILON, 1 - _EPSILON)))


def is_certain(probabilities: Floats) -> Mask:
    """Which probabilities are exactly 0 or 1."""
    return (probabilities <= 0) | (probabilities >= 1)


def log_odds_of(probabilities: Floats) -> Floats:
    """The log odds. A probability of 0 or 1 counts as one in a million, or as the most extreme of the others."""
    log_odds = logit(probabilities.clip(_EPSILON, 1 - _EPSILON))
    limit = np.abs(log_odds[~is_certain(probabilities)]).max(initial=_CERTAIN)
    return np.asarray(log_odds.clip(-limit, limit))


def logistic_calibration(actual: Mask, probabilities: Floats, weights: Floats) -> dict[str, Floats]:
    """The calibration slope and intercept under each row of `weights`, or NaN where there is none.

    The slope is that of a logistic regression of the outcome on the log odds. The intercept is fitted with the log odds
    as an offset. Neither exists for one class alone, or if every probability is 0 or 1. Nor does the slope if the
    probabilities separate the classes.
    """
    log_odds = log_odds_of(probabilities)
    ones = np.ones_like(log_odds)
    has_intercept = (weights @ np.column_stack([actual, ~actual, ~is_certain(probabilities)]) > 0).all(axis=1)
    has_slope = has_intercept & _overlap(actual, log_odds, weights)
    slopes = np.full(len(weights), np.nan)
    intercepts = slopes.copy()
    if has_slope.any():
        design = np.column_stack([ones, log_odds - log_odds.mean()])
        slopes[has_slope] = _regressions(design, 0 * ones, actual, weights[has_slope])[:, 1]
    if has_intercept.any():
        intercepts[has_intercept] = _regressions(ones[:, None], log_odds, actual, weights[has_intercept])[:, 0]
    return {"calibration_slope": slopes, "calibration_intercept": intercepts}


def linear_calibration(truth: Floats, predicted: Floats, weights: Floats) -> dict[str, Floats]:
    """For a numeric target: the slope of the target on the prediction, and the mean of actual minus predicted."""
    x = predicted - predicted.mean()
    y = truth - truth.mean()
    sums = weights @ np.column_stack([x, y, x * x, x * y, truth - predicted])
    mean_x, mean_y, mean_xx, mean_xy, mean_residual = sums.T / weights.sum(axis=1)
    variance = mean_xx - mean_x**2
    varies = variance > 1e-12 * np.mean(x * x)
    return {
        "calibration_slope": np.where(varies, (mean_xy - mean_x * mean_y) / variance, np.nan),
        "calibration_intercept": mean_residual,
    }


def _overlap(actual: Mask, log_odds: Floats, weights: Floats) -> Mask:
    """Under each row of `weights`, whether no threshold separates the classes."""

    def span(members: Mask) -> tuple[Floats, Floats]:
        counted = (weights > 0) & members
        values = np.broadcast_to(log_odds, weights.shape)
        return values.min(axis=1, where=counted, initial=np.inf), values.max(axis=1, where=counted, initial=-np.inf)

    lowest_positive, highest_positive = span(actual)
    lowest_negative, highest_negative = span(~actual)
    return (lowest_positive < highest_negative) & (lowest_negative < highest_positive)


def _regressions(design: Floats, offset: Floats, actual: Mask, weights: Floats) -> Floats:
    """The coefficients of a logistic regression under each row of `weights`.

    A jackknife's weightings hardly differ, so each starts from the fit to their mean, and most need a single step.
    """
    common = _newton(design, offset, actual, weights.mean(axis=0)[None], np.zeros((1, design.shape[1])), _EXACT)
    return _newton(design, offset, actual, weights, common, _NEAR)


def _newton(design: Floats, offset: Floats, actual: Mask, weights: Floats, start: Floats, tolerance: float) -> Floats:
    """Newton's method from one common `start`. A step moves the log odds by at most about 1, lest it overshoot."""
    width = design.shape[1]
    products = (design[:, :, None] * design[:, None, :]).reshape(len(design), -1)
    coefficients = start
    for _ in range(_MOST_STEPS):
        fitted = expit(coefficients @ design.T + offset)
        variances = weights * (fitted * (1 - fitted))
        gradients = (weights * (actual - fitted)) @ design
        hessians = (variances @ products).reshape(-1, width, width)
        steps = (np.linalg.pinv(np.nan_to_num(hessians)) @ gradients[:, :, None])[:, :, 0]
        sizes = np.sqrt(np.abs((steps * gradients).sum(axis=1)) / variances.sum(axis=1))
        coefficients = coefficients + steps / np.maximum(sizes, 1)[:, None]
        if not (sizes > tolerance).any():
            break
    return np.where((sizes <= tolerance)[:, None], coefficients, np.nan)
