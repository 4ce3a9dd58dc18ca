"""The models that have a name, and the one description that any model is turned into."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sklearn.base import clone, is_classifier, is_regressor
from sklearn.compose import TransformedTargetRegressor
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, LinearSVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from ..data.kinds import Task
from ..errors import InputError, check_choice
from ..hyperblocks.classifier import HyperblockClassifier
from ..words import quoted
from .nearest import NearestClassifier, NearestRegressor


def _on_standard_target(regressor: Any) -> Any:
    """These regressors' defaults assume a target of about unit size, which prices are not."""
    return TransformedTargetRegressor(regressor, transformer=StandardScaler(), check_inverse=False)


@dataclass(frozen=True)
class _Named:
    title: str
    classifier: Callable[[], Any]
    regressor: Callable[[], Any] | None
    quick_cells: int
    """Up to this many rows × features, a fit takes well under a second."""


_NAMED = {
    "svm": _Named("Support vector machine", SVC, lambda: _on_standard_target(SVR()), 30_000),
    "linear-svm": _Named(
        "Linear SVM",
        lambda: SVC(kernel="linear"),
        lambda: _on_standard_target(LinearSVR(max_iter=5000)),
        30_000,
    ),
    "lda": _Named("Linear discriminant", LinearDiscriminantAnalysis, None, 500_000),
    "logistic": _Named("Logistic regression", lambda: LogisticRegression(max_iter=1000), None, 200_000),
    "linear": _Named("Least squares", lambda: RidgeClassifier(alpha=1e-8), LinearRegression, 500_000),
    "knn": _Named("Nearest neighbours", NearestClassifier, NearestRegressor, 100_000),
    "tree": _Named("Decision tree", DecisionTreeClassifier, DecisionTreeRegressor, 200_000),
    "forest": _Named("Random forest", RandomForestClassifier, RandomForestRegressor, 10_000),
    "boosting": _Named("Gradient boosting", HistGradientBoostingClassifier, HistGradientBoostingRegressor, 10_000),
    "mlp": _Named(
        "Neural network",
        lambda: MLPClassifier(max_iter=500),
        lambda: _on_standard_target(MLPRegressor(max_iter=500)),
        3_000,
    ),
    "hyperblocks": _Named("Hyperblock rules", HyperblockClassifier, None, 5_000),
}


@dataclass(frozen=True)
class Model:
    """An unfitted estimator, seeded, with what is needed to feed and to name it."""

    name: str
    title: str
    estimator: Any
    is_named: bool
    encodes_itself: bool
    """A pipeline gets the raw columns; anything else gets the shared encoding."""
    quick_cells: int = 0


def named_models(task: Task) -> dict[str, str]:
    """The titles of the models that suit a task, by name."""
    return {name: m.title for name, m in _NAMED.items() if task == "classification" or m.regressor}


def default_model(task: Task, rows: int) -> str:
    """A model that is good without tuning and quick enough to refit hundreds of times."""
    if rows <= 5_000:
        return "svm"
    return "logistic" if task == "classification" else "linear"


def task_of(model: Any) -> Task | None:
    """The task that an estimator is made for; None for a name, which follows the data."""
    if isinstance(model, type) or not hasattr(model, "__sklearn_tags__"):
        return None
    return "classification" if is_classifier(model) else "regression" if is_regressor(model) else None


def resolve_model(model: Any, task: Task, seed: int) -> Model:
    """Describe a name or an estimator. Any `random_state` that is unset takes the seed."""
    if isinstance(model, str):
        check_choice("model", model, _NAMED)
        named = _NAMED[model]
        make = named.classifier if task == "classification" else named.regressor
        if make is None:
            raise InputError(
                f"The model {model!r} predicts classes, but the target is a quantity. "
                f"For regression choose from {quoted(named_models(task), 15)}."
            )
        return Model(model, named.title, _seeded(make(), seed), True, False, named.quick_cells)
    if isinstance(model, type) or not all(hasattr(model, name) for name in ("fit", "predict", "get_params")):
        raise InputError(f"The model must be a name or a scikit-learn estimator such as SVC(), not {model!r}.")
    name = type(model[-1] if isinstance(model, Pipeline) else model).__name__
    if task_of(model) not in (None, task):
        raise InputError(f"{name} is made for {task_of(model)}, but the task is {task}.")
    has_pipeline = any(isinstance(part, Pipeline) for part in (model, *model.get_params().values()))
    return Model(name, name, _seeded(clone(model), seed), False, has_pipeline)


def _seeded(estimator: Any, seed: int) -> Any:
    if type(estimator) is SVC and estimator.probability is not True:
        return estimator  # it draws nothing, and making a generator from a seed is a tenth of a small fit
    unset = [key for key, value in estimator.get_params().items() if key.endswith("random_state") and value is None]
    return estimator.set_params(**dict.fromkeys(unset, seed))
