"""The built-in models, which the user chooses by name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sklearn.compose import TransformedTargetRegressor
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, LinearSVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from ..errors import InputError, check_choice
from ..hyperblocks.classifier import HyperblockClassifier
from ..tables.kinds import Task
from ..words import quoted
from .cnn import ConvolutionalClassifier, check_installed
from .logistic import Logistic
from .nearest import NearestClassifier, NearestRegressor
from .sizing import Sizing, boosting_settings


def _on_standard_target(regressor: Any) -> Any:
    """Wrap a regressor so that it learns a standardised target, which its defaults assume."""
    return TransformedTargetRegressor(regressor, transformer=StandardScaler(), check_inverse=False)


@dataclass(frozen=True)
class _Named:
    """A built-in model's title, and how to make its classifier and its regressor."""

    title: str
    classifier: Callable[[], Any]
    regressor: Callable[[], Any] | None
    quick_cells: int
    """Up to this many rows × features, a fit takes well under a second."""
    sizing: Sizing | None = None


_NAMED = {
    "svm": _Named("Support vector machine", SVC, lambda: _on_standard_target(SVR()), 30_000),
    "linear-svm": _Named(
        "Linear SVM",
        lambda: SVC(kernel="linear"),
        lambda: _on_standard_target(LinearSVR(max_iter=5000)),
        30_000,
    ),
    "lda": _Named("Linear discriminant", LinearDiscriminantAnalysis, None, 500_000),
    # On features that run from 0 to 1, scikit-learn's C=1 draws the probabilities far towards the base rate.
    "logistic": _Named("Logistic regression", lambda: Logistic(C=10, max_iter=1000), None, 200_000),
    "linear": _Named("Least squares", lambda: RidgeClassifier(alpha=1e-8), LinearRegression, 500_000),
    "knn": _Named("Nearest neighbours", NearestClassifier, NearestRegressor, 100_000),
    "tree": _Named("Decision tree", DecisionTreeClassifier, DecisionTreeRegressor, 200_000),
    "forest": _Named("Random forest", RandomForestClassifier, RandomForestRegressor, 10_000),
    "boosting": _Named(
        "Gradient boosting", HistGradientBoostingClassifier, HistGradientBoostingRegressor, 30_000, boosting_settings
    ),
    "mlp": _Named(
        "Neural network",
        lambda: MLPClassifier(max_iter=500),
        lambda: _on_standard_target(MLPRegressor(max_iter=500)),
        3_000,
    ),
    "hyperblocks": _Named("Hyperblock rules", HyperblockClassifier, None, 5_000),
    "cnn": _Named("Convolutional network", ConvolutionalClassifier, None, 0),
}

FORMAT_3_SETTINGS: dict[str, dict[str, Any]] = {"logistic": {"C": 1}, "boosting": {"max_iter": 100}}
"""An analysis that was stored in format 3 or before keeps its model, and so these hyperparameters, at any size."""


def named_models(task: Task, *, for_pictures: bool = False) -> dict[str, str]:
    """The titles of the models that suit a task, by name."""
    found = {name: m.title for name, m in _NAMED.items() if task == "classification" or m.regressor}
    return {name: title for name, title in found.items() if for_pictures or name != "cnn"}


def default_model(task: Task, rows: int) -> str:
    """Name the default model: one that needs no tuning, gives probabilities, and is quick to refit."""
    if task == "classification":
        return "logistic"
    return "svm" if rows <= 5_000 else "linear"


def named_estimator(name: str, task: Task) -> tuple[str, Any, int]:
    """Return a built-in model's title, an unfitted estimator, and up to how many cells it is quick to fit."""
    check_choice("model", name, _NAMED)
    named = _NAMED[name]
    make = named.classifier if task == "classification" else named.regressor
    if make is None:
        raise InputError(
            f"The model {name!r} predicts classes, but the target is a number. "
            f"For regression choose from {quoted(named_models(task), 15)}."
        )
    if name == "cnn":
        check_installed()
    return named.title, make(), named.quick_cells


def named_sizing(name: str) -> Sizing | None:
    """Return the function that suits a built-in model's hyperparameters to a training set, if it has one."""
    return _NAMED[name].sizing
