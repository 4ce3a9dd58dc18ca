"""The hyperparameters of built-in models that depend on the size of the training set.

They follow from its shape alone, so no row is held out, and no group is split.
"""

from collections.abc import Callable
from math import ceil, sqrt
from typing import Any, NamedTuple

_MANY_CLASSES = 10
_BATCH_ROWS = 200


class Shape(NamedTuple):
    """The size of a training set, after encoding."""

    rows: int
    columns: int
    classes: int
    """0 for a numeric target."""


Sizing = Callable[[Shape], dict[str, Any]]


def _whole(value: float, low: int, high: int) -> int:
    """Round a number down, and keep it within bounds."""
    return min(max(int(value), low), high)


def boosting_settings(shape: Shape) -> dict[str, Any]:
    """Choose few and small trees for a small table, which scikit-learn's 100 trees of 31 leaves overfit."""
    leaves = sqrt(shape.rows / max(shape.columns, 1))
    rounds = 0.6 * sqrt(shape.rows)
    settings = {"learning_rate": 0.25, "l2_regularization": 3, "early_stopping": False}
    if shape.classes == 0:
        leaves *= 2  # a number tells more than a class does
    elif shape.classes > _MANY_CLASSES:
        # Each round grows a tree for each class, so these take fewer and longer steps.
        leaves *= sqrt(_MANY_CLASSES / shape.classes)
        rounds *= sqrt(_MANY_CLASSES / shape.classes)
        settings |= {"learning_rate": 0.4, "l2_regularization": _whole(shape.rows / 500, 3, 10), "max_bins": 63}
    return settings | {
        "max_iter": _whole(rounds, 30, 100),
        "max_leaf_nodes": _whole(leaves, 4, 31),
        "min_samples_leaf": _whole(shape.rows / 20, 1, 20 if shape.classes else 10),
        "max_features": max(0.3, round(10 / max(shape.columns, 10), 2)),
    }


def forest_settings(shape: Shape) -> dict[str, Any]:
    """Choose 50 trees, which do as well as 100 unless there are several classes to vote for."""
    if shape.classes > _MANY_CLASSES:
        # Every node holds a share for each class, so leaves of two rows save hundreds of megabytes.
        return {"min_samples_leaf": _whole(shape.rows / shape.classes / 20, 1, 2)}
    if shape.classes > 2:
        return {}
    if shape.classes == 2:
        return {"n_estimators": 50, "min_samples_leaf": _whole(shape.rows / 100, 1, 2)}
    return {"n_estimators": 50, "max_features": max(shape.columns // 2, min(shape.columns, 3))}


def network_settings(shape: Shape) -> dict[str, Any]:
    """Choose about 800 long steps, and a penalty that fades as the rows grow."""
    batches = ceil(shape.rows / _BATCH_ROWS)
    settings = {
        "learning_rate_init": 0.01,
        "max_iter": _whole(800 / batches, 30, 200),
        "alpha": round(0.5 * min(_BATCH_ROWS / shape.rows, 1), 6),  # scikit-learn divides it by the rows of a batch
    }
    return settings if shape.classes else {f"regressor__{name}": value for name, value in settings.items()}
