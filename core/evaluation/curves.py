"""What the charts of discrimination show: the ROC curve, and the distribution of the scores by outcome."""

import numpy as np
from sklearn.metrics import roc_curve

from ..arrays import Floats, Mask

SCORE_EDGES = np.arange(21) / 20
_MOST_POINTS = 400


def roc_points(actual: Mask, ranks: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The false positive rates and the sensitivities along a ROC curve. A long curve is thinned evenly."""
    order = np.unique(ranks, return_inverse=True)[1]  # a class that the model does not know has a rank of −∞
    false_rates, sensitivities, _ = roc_curve(actual, order, sample_weight=weights)
    if len(false_rates) <= _MOST_POINTS:
        return false_rates, sensitivities
    lengths = false_rates + sensitivities
    kept = np.unique(np.searchsorted(lengths, np.linspace(0, lengths[-1], _MOST_POINTS)))
    return false_rates[kept], sensitivities[kept]


def score_distribution(scores: Floats, weights: Floats, top: float = 1) -> Floats:
    """The share of the rows in each of 20 equal bins of the scores from 0 to `top`."""
    totals = np.histogram(scores.clip(0, top), top * SCORE_EDGES, weights=weights)[0]
    return np.asarray(totals / totals.sum() if totals.any() else totals, dtype=float)
