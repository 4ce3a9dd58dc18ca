"""What XGBoost, LightGBM and CatBoost need that scikit-learn's own estimators do not. None of them is imported."""

import copy
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from ..arrays import AnyArray

_QUIET: dict[str, dict[str, Any]] = {
    "catboost": {"verbose": False, "allow_writing_files": False},
    "lightgbm": {"verbose": -1},
}
_ABOUT_LOGGING = ("verbose", "verbosity", "silent", "logging_level")


def last_step(model: Any) -> Any:
    return last_step(model[-1]) if isinstance(model, Pipeline) else model


def _library(model: Any) -> str:
    return type(model).__module__.partition(".")[0]


def unfitted_copy(model: Any) -> Any:
    """With the same settings, and without a line on the screen for each of a thousand fits."""
    if isinstance(model, Pipeline) and _library(last_step(model)) in _QUIET:
        *steps, (name, last) = model.steps
        return Pipeline([*((key, clone(step, safe=False)) for key, step in steps), (name, unfitted_copy(last))])
    if (quiet := _QUIET.get(_library(model))) is None:
        return clone(model)
    # CatBoost copies its lists, which `clone` takes for a fault.
    settings = {name: value for name, value in model.get_params().items() if name not in _ABOUT_LOGGING}
    return type(model)(**copy.deepcopy(settings) | quiet)


def names_its_categories(model: Any) -> bool:
    """Whether a bare estimator was set up for columns as they are."""
    return model.get_params().get("cat_features") is not None


def by_pairs(model: Any) -> bool:
    """Whether its decision values are for pairs of classes, and so rank no class."""
    if len(getattr(model, "classes_", ())) <= 2 or not hasattr(model, "get_params"):
        return False
    settings = getattr(model, "best_estimator_", model).get_params()
    return any(name.endswith("decision_function_shape") and value == "ovo" for name, value in settings.items())


def fitted_names(model: Any, columns: Iterable[Any]) -> list[str] | None:
    """The columns that it was fitted on, if it knows them, spelled as among these. LightGBM writes a space as `_`."""
    names = list(map(str, columns))
    spelled = {name.replace(" ", "_"): name for name in names} | {name: name for name in names}
    for attribute in ("feature_names_in_", "feature_names_"):
        with suppress(AttributeError, TypeError):
            return [spelled.get(str(name), str(name)) for name in getattr(model, attribute)]
    return None


def needs_codes(model: Any) -> bool:
    return any(_library(part) == "xgboost" for part in (model, *model.get_params().values()))


class Recoded:
    """XGBoost takes only classes that are numbered from 0 without a gap."""

    def __init__(self, estimator: Any) -> None:
        self._estimator = estimator

    def fit(self, X: Any, y: AnyArray, **options: Any) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        self._estimator.fit(X, codes, **options)
        return self

    def predict(self, X: Any) -> AnyArray:
        return np.asarray(self.classes_[self._estimator.predict(X)])

    def predict_proba(self, X: Any) -> Any:
        return self._estimator.predict_proba(X)
