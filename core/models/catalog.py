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
from .cost import Cost, Timing
from .logistic import Logistic
from .nearest import NearestClassifier, NearestRegressor
from .sizing import Sizing, boosting_settings, forest_settings, network_settings


def _on_standard_target(regressor: Any) -> Any:
    """Wrap a regressor so that it learns a standardised target, which its defaults assume."""
    return TransformedTargetRegressor(regressor, transformer=StandardScaler(), check_inverse=False)


@dataclass(frozen=True)
class BuiltIn:
    """A built-in model's title, and how to make its classifier and its regressor."""

    title: str
    classifier: Callable[[], Any]
    regressor: Callable[[], Any] | None
    quick_cells: int
    """Up to this many rows × features, a fit takes well under a second."""
    cost: Cost | None = None
    """None for a model that is never slow, or whose cost has not been measured."""
    sizing: Sizing | None = None


_NAMED = {
    "svm": BuiltIn(
        "Support vector machine",
        SVC,
        lambda: _on_standard_target(SVR()),
        30_000,
        Cost(Timing(0.35, 0.9, 1.4), Timing(5, 45, 10), power=1.7, least=0.02),
    ),
    "linear-svm": BuiltIn(
        "Linear SVM",
        lambda: SVC(kernel="linear"),
        lambda: _on_standard_target(LinearSVR(max_iter=5000)),
        30_000,
        Cost(Timing(0.3, 0.6, 0.03), Timing(3, 45), power=1.7, least=0.02),
    ),
    "lda": BuiltIn("Linear discriminant", LinearDiscriminantAnalysis, None, 500_000),
    # On features that run from 0 to 1, scikit-learn's C=1 draws the probabilities far towards the base rate.
    "logistic": BuiltIn(
        "Logistic regression", lambda: Logistic(C=10, max_iter=1000), None, 200_000, Cost(Timing(0.01, 0.3))
    ),
    "linear": BuiltIn("Least squares", lambda: RidgeClassifier(alpha=1e-8), LinearRegression, 500_000),
    "knn": BuiltIn("Nearest neighbours", NearestClassifier, NearestRegressor, 100_000),
    "tree": BuiltIn(
        "Decision tree", DecisionTreeClassifier, DecisionTreeRegressor, 200_000, Cost(Timing(0.1, 0.12, 0.07))
    ),
    "forest": BuiltIn(
        "Random forest",
        RandomForestClassifier,
        RandomForestRegressor,
        10_000,
        Cost(Timing(0.7, 2.3, 1.1), Timing(5, 20, 12), least=0.06),
        forest_settings,
    ),
    "boosting": BuiltIn(
        "Gradient boosting",
        HistGradientBoostingClassifier,
        HistGradientBoostingRegressor,
        30_000,
        Cost(Timing(0.1, 1.3, 0.13), Timing(2, 50, 3), least=0.15),
        boosting_settings,
    ),
    "mlp": BuiltIn(
        "Neural network",
        lambda: MLPClassifier(max_iter=500),
        lambda: _on_standard_target(MLPRegressor(max_iter=500)),
        3_000,
        Cost(Timing(0.35, 0.6, 0.3), least=0.5),
        network_settings,
    ),
    "hyperblocks": BuiltIn(
        "Hyperblock rules", HyperblockClassifier, None, 5_000, Cost(Timing(0.6, 1.5), Timing(15, 60), least=0.08)
    ),
    "cnn": BuiltIn("Convolutional network", ConvolutionalClassifier, None, 0),
}

FORMAT_3_SETTINGS: dict[str, dict[str, Any]] = {"logistic": {"C": 1}, "boosting": {}, "forest": {}, "mlp": {}}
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


def named_estimator(name: str, task: Task) -> tuple[BuiltIn, Any]:
    """Return a built-in model's description, and an unfitted estimator."""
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
    return named, make()
