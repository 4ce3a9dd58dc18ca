"""A model as the user hands it over, with how it is to be used."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import sklearn
from sklearn.frozen import FrozenEstimator

from ..arrays import Floats, Rows
from ..errors import InputError, check_choice, check_range
from ..reading.values import label
from ..tables.cases import Cases
from ..tables.kinds import Task
from .adapters import adapter_for
from .adapters.onnx import as_onnx_model
from .stored import StoredModel


@dataclass(frozen=True)
class ModelSource:
    """The file that a model was loaded from."""

    path: Path
    name: str
    checksum: str


@dataclass(frozen=True, eq=False)
class ModelSpec:
    """A model as the user handed it over, with the options for its use."""

    model: Any
    """A name, an estimator, a `ColumnOfAnswers` or a `StoredModel`."""
    name: str | None = None
    frozen: bool = False
    """Whether it is to be tested as fitted, even without test rows."""
    raw: bool = False
    """Whether a bare estimator gets the columns as they are."""
    with_set_aside: bool = False
    """Whether a pipeline also gets the columns that are no features."""
    columns: tuple[str, ...] | None = None
    """The table's columns that a fitted model gets, in order, if it does not name its inputs."""
    transform_output: str = field(default_factory=lambda: sklearn.get_config()["transform_output"])
    """scikit-learn's setting where the model was given. Other threads and processes do not share it."""
    cutoff: float | None = None
    positive: Any = None
    file: ModelSource | None = None
    version: str = ""
    """The version of a model that an analysis has adopted, which changes with its predictions."""
    hyperparameters: Mapping[str, Any] | None = None
    """Changes to a built-in model's hyperparameters. With any mapping, it is not sized to the training set."""


def given_as(model: Any, name: str | None = None, **how: Any) -> ModelSpec:
    """Wrap a model as a `ModelSpec`. `how` sets further fields, except where a value is None or `raw` is False."""
    found = model if isinstance(model, ModelSpec) else ModelSpec(model)
    found = replace(found, model=as_onnx_model(found.model))
    while isinstance(found.model, FrozenEstimator):
        found = replace(found, model=found.model.estimator, frozen=True)
    changes: dict[str, Any] = {key: value for key, value in (how | {"name": name}).items() if value is not None}
    if not changes.get("raw"):
        changes.pop("raw", None)
    return replace(found, **changes)


def as_given_list(model: Any, **how: Any) -> list[ModelSpec]:
    """Wrap one model, a list of models, or a mapping from names to models."""
    if isinstance(model, Mapping):
        return [given_as(one, str(name), **how) for name, one in model.items()]
    models = model if isinstance(model, list | tuple) else [model]
    return [given_as(one, **how) for one in models]


def is_fitted(model: Any) -> bool:
    """Tell whether a model has been fitted. A name or a class has not."""
    return not isinstance(model, str | type) and adapter_for(model).is_fitted


def task_of(model: Any) -> Task | None:
    """The task that an estimator is made for; None for a name, which follows the data."""
    model = given_as(model).model
    if isinstance(model, StoredModel):
        return model.task
    return None if isinstance(model, str | type) else adapter_for(model).task


def task_of_any(models: list[ModelSpec]) -> Task | None:
    """The task of the first model that is made for one."""
    return next(filter(None, map(task_of, models)), None)


def positive_code(cases: Cases, positive: Any = None) -> int | None:
    """The code of the positive class: the one named, or else the table's. None unless there are two classes."""
    names = [label(name) for name in cases.classes or ()]
    if len(names) != 2:
        if positive is not None:
            raise InputError("A positive class needs a target with two classes.")
        return None
    if positive is not None:
        check_choice("class", label(positive), names)
        return names.index(label(positive))
    return cases.positive


@dataclass(frozen=True)
class Cutoff:
    """A threshold: a row is predicted positive if its score is at least `value`."""

    value: float
    positive: int
    sensitivity: float | None = None
    stated_cost: float | None = None
    """The target sensitivity, or the cost ratio, that it was chosen for."""
    of_rows: Floats | None = field(default=None, compare=False, repr=False)
    """Under cross-validation: for each row of the table, the threshold that was chosen without its fold."""

    @property
    def miss_cost(self) -> float:
        """The cost ratio of a miss to a false alarm. Unless it was stated, a threshold t implies (1 − t) / t."""
        value = min(max(self.value, 1e-6), 1 - 1e-6)
        return self.stated_cost or (1 - value) / value

    @classmethod
    def of(cls, given: ModelSpec, cases: Cases) -> "Cutoff | None":
        """Check and return the threshold that came with a model, if one did."""
        if given.cutoff is None:
            positive_code(cases, given.positive)  # refuses one that is no class
            return None
        check_range("The threshold", given.cutoff, 0, 1)
        is_binary = len(cases.classes or ()) == 2
        positive = positive_code(cases, given.positive) if is_binary else None
        if positive is None:
            raise InputError("A threshold needs a target with two classes.")
        return cls(float(given.cutoff), positive)

    def decide(self, class_scores: Any) -> Any:
        """Turn class scores into class codes."""
        return np.where(class_scores[:, self.positive] >= self.value, self.positive, 1 - self.positive)

    def decide_for_table(self, class_scores: Any) -> Any:
        """Decide for all the table's rows, each by a threshold that it did not help to choose."""
        values = self.value if self.of_rows is None else self.of_rows
        return np.where(class_scores[:, self.positive] >= values, self.positive, 1 - self.positive)


def tuned_cutoff(
    value: float, positive: int, options: Mapping[str, float], by_fold: Sequence[float], folds: Rows | None
) -> Cutoff:
    """Make the threshold that was tuned for some `options`, with each fold's own for the table's rows."""
    of_rows = None
    if folds is not None and len(by_fold) == folds.max() + 1:
        of_rows = np.array([*by_fold, value])[folds]
    return Cutoff(value, positive, options.get("sensitivity"), options.get("miss_cost"), of_rows)
