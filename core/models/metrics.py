"""Scores on class codes or target values, without scikit-learn's input checks, which cost more than the sum."""

from dataclasses import dataclass

import numpy as np

from ..arrays import AnyArray, Rows
from ..data.cases import Cases
from ..data.schema import label
from ..errors import check_choice

METRICS = {"classification": ("f1", "accuracy"), "regression": ("r2", "nmse")}


def percent(share: float) -> str:
    """`95%`, `96.4%`."""
    return f"{share:.1%}".replace(".0%", "%")


def confusion(truth: AnyArray, predicted: AnyArray, classes: int) -> Rows:
    """Counts with a row for each true class and a column for each predicted one."""
    return np.bincount(truth * classes + predicted, minlength=classes**2).reshape(classes, classes)


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    classes: int = 0
    positive: int | None = None
    """With two classes F1 is that of the rarer one; with more, it is the mean over classes."""

    @classmethod
    def for_cases(cls, name: str, cases: Cases) -> "Metric":
        check_choice(f"{cases.task} metric", name, METRICS[cases.task])
        if cases.classes is None:
            return cls(name, "R²" if name == "r2" else "1 − MSE / range²")
        count = len(cases.classes)
        if name == "accuracy":
            return cls(name, "accuracy", count)
        if count > 2:
            return cls(name, "macro F1", count)
        sizes = np.bincount(cases.y[cases.labelled], minlength=2)
        positive = int(sizes[1] <= sizes[0])
        return cls(name, f"F1 for “{label(cases.classes[positive])}”", count, positive)

    def __call__(self, truth: AnyArray, predicted: AnyArray) -> float:
        if self.name == "accuracy":
            return float(np.mean(truth == predicted))
        if self.name == "f1":
            counts = confusion(truth, predicted, self.classes)
            involved = counts.sum(axis=0) + counts.sum(axis=1)
            f1 = 2 * np.diag(counts) / np.maximum(involved, 1)
            return float(f1[involved > 0].mean() if self.positive is None else f1[self.positive])
        error = np.mean((truth - predicted) ** 2)
        spread = np.var(truth) if self.name == "r2" else np.ptp(truth) ** 2
        return float(1 - error / spread) if spread > 0 else float(error == 0)

    def no_skill(self, train: AnyArray, test: AnyArray) -> float:
        """The best score to be had without looking at the features."""
        if not self.classes:
            return self(test, np.full(len(test), train.mean()))
        if self.positive is not None:
            return self(test, np.full(len(test), self.positive))
        always_commonest = self(test, np.full(len(test), np.bincount(train).argmax()))
        # Guessing in the classes' proportions gives each class an F1 equal to its share.
        return max(always_commonest, 1 / len(np.unique(test))) if self.name == "f1" else always_commonest

    def format(self, score: float) -> str:
        return percent(score) if self.name == "accuracy" else f"{score:.2f}"


def plain_metric(cases: Cases) -> Metric:
    """The score that needs no explaining: accuracy, or R² for regression."""
    return Metric.for_cases("r2" if cases.classes is None else "accuracy", cases)
