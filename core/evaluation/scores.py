"""Every score of a model under many weightings of the same rows at once, which is what a jackknife needs."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ..arrays import AnyArray, Floats
from .probabilities import brier_losses, linear_calibration, log_losses, logistic_calibration

TITLES = {
    "mean_absolute_error": "Mean absolute error",
    "root_mean_squared_error": "RMSE",
    "r2": "R²",
    "roc_auc": "AUC",
    "average_precision": "Average precision",
    "calibration_slope": "Calibration slope",
    "calibration_intercept": "Calibration intercept",
    "brier_score": "Brier score",
    "log_loss": "Log loss",
    "recall": "Sensitivity",
    "specificity": "Specificity",
    "precision": "Precision",
    "npv": "NPV",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "f1": "F1",
}
"""Each score's name on screen, in the order of a table: first those that no threshold moves."""
SHARES = ("accuracy", "balanced_accuracy", "recall", "specificity", "precision", "npv", "f1")
ERRORS = ("mean_absolute_error", "root_mean_squared_error")
"""The scores that are in the target's units, and better when lower."""
LOSSES = ("brier_score", "log_loss")
"""The scores of probabilities that are better when lower."""
IDEALS = {"calibration_slope": 1.0, "calibration_intercept": 0.0}
"""The scores that are best at one value, and worse on either side of it."""


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Some rows' targets, with a model's predictions and class scores for them."""

    truth: AnyArray
    predicted: AnyArray
    ranks: Floats | None
    classes: int
    """0 for regression."""
    positive: int | None
    are_probabilities: bool = False
    """Whether `ranks` are probabilities. Other scores have no calibration."""

    @property
    def probabilities(self) -> Floats | None:
        """Each class's probability, or None if the model gives none."""
        return self.ranks if self.are_probabilities else None

    def take(self, places: AnyArray) -> "Outcomes":
        """Keep only the rows at some positions."""
        ranks = None if self.ranks is None else self.ranks[places]
        return replace(self, truth=self.truth[places], predicted=self.predicted[places], ranks=ranks)

    @property
    def losses(self) -> Floats:
        """Each row's loss: 1 for a wrong class or, for a numeric target, the absolute error."""
        if self.classes:
            return np.asarray(self.truth != self.predicted, dtype=float)
        return np.asarray(np.abs(self.truth - self.predicted), dtype=float)

    def bases(self) -> dict[str, AnyArray]:
        """For each score that is a plain share, the rows that it is a share of."""
        bases = {"accuracy": np.ones(len(self.truth), dtype=bool)} if self.classes else {}
        if self.positive is None:
            return bases
        actual = self.truth == self.positive
        called = self.predicted == self.positive
        return bases | {"recall": actual, "specificity": ~actual, "precision": called, "npv": ~called}

    def scores(self, weights: Floats) -> dict[str, Floats]:
        """Compute every score under each row of `weights`. It is NaN where it is not defined."""
        with np.errstate(invalid="ignore", divide="ignore"):
            if not self.classes:
                return self._regression_scores(weights) | linear_calibration(self.truth, self.predicted, weights)
            scores = self._classification_scores(weights)
            if self.ranks is not None:
                scores |= self._ranking_scores(weights, self.ranks)
            if self.probabilities is not None:
                scores |= self._probability_scores(weights, self.probabilities)
            return scores

    def _regression_scores(self, weights: Floats) -> dict[str, Floats]:
        total = weights.sum(axis=1)
        residuals = self.truth - self.predicted
        centred = self.truth - self.truth.mean()
        squared = weights @ residuals**2 / total
        variance = weights @ centred**2 / total - (weights @ centred / total) ** 2
        return {
            "mean_absolute_error": weights @ np.abs(residuals) / total,
            "root_mean_squared_error": np.sqrt(squared),
            "r2": np.where(variance > 1e-12 * np.mean(centred**2), 1 - squared / variance, np.nan),
        }

    def _classification_scores(self, weights: Floats) -> dict[str, Floats]:
        def by_class(codes: AnyArray, counts: AnyArray) -> Floats:
            members = sparse.csr_array(
                (counts.astype(float), (np.arange(len(codes)), codes)), (len(codes), self.classes)
            )
            return np.asarray(weights @ members)

        every = np.ones(len(self.truth))
        correct = by_class(self.truth, self.truth == self.predicted)
        actual = by_class(self.truth, every)
        predicted = by_class(self.predicted, every)
        recall = correct / actual
        precision = correct / predicted
        f1 = 2 * correct / (actual + predicted)
        scores = {
            "accuracy": correct.sum(axis=1) / actual.sum(axis=1),
            "balanced_accuracy": np.nansum(recall, axis=1) / np.count_nonzero(actual, axis=1),
        }
        code = self.positive
        if code is not None:
            return scores | {
                "recall": recall[:, code],
                "specificity": recall[:, 1 - code],
                "precision": precision[:, code],
                "npv": precision[:, 1 - code],
                "f1": f1[:, code],
            }
        involved = np.count_nonzero(actual + predicted, axis=1)
        means = {"recall": recall, "precision": precision, "f1": f1}
        return scores | {name: np.nansum(values, axis=1) / involved for name, values in means.items()}

    def _ranking_scores(self, weights: Floats, ranks: Floats) -> dict[str, Floats]:
        codes = np.unique(self.truth) if self.positive is None else [self.positive]
        areas = np.array([_areas(weights, self.truth == code, ranks[:, code]) for code in codes])
        means = np.nansum(areas, axis=0) / np.count_nonzero(~np.isnan(areas), axis=0)
        return {"roc_auc": means[0], "average_precision": means[1]}

    def _probability_scores(self, weights: Floats, probabilities: Floats) -> dict[str, Floats]:
        total = weights.sum(axis=1)
        scores = {
            "brier_score": weights @ brier_losses(self.truth, probabilities) / total,
            "log_loss": weights @ log_losses(self.truth, probabilities) / total,
        }
        if self.positive is None:
            return scores
        return scores | logistic_calibration(self.truth == self.positive, probabilities[:, self.positive], weights)


def _areas(weights: Floats, actual: AnyArray, ranks: Floats) -> tuple[Floats, Floats]:
    """The AUC and the average precision of one class against the rest, under each row of `weights`."""
    steps = np.unique(-ranks, return_inverse=True)[1]
    rows = np.arange(len(steps))
    shape = (len(steps), steps.max() + 1)
    positives, negatives = (
        weights @ sparse.csr_array((part.astype(float), (rows, steps)), shape) for part in (actual, ~actual)
    )
    true_positives = positives.cumsum(axis=1)
    false_positives = negatives.cumsum(axis=1)
    auc = (negatives * (true_positives - positives / 2)).sum(axis=1) / (true_positives[:, -1] * false_positives[:, -1])
    average_precision = (positives * true_positives / np.maximum(true_positives + false_positives, 1e-300)).sum(
        axis=1
    ) / true_positives[:, -1]
    return auc, np.where(np.isnan(auc), np.nan, average_precision)
