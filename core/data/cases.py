"""Features and target, checked and in the numeric form that the methods share."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import AnyArray, Floats, Rows
from ..errors import InputError, check_choice, counted
from .kinds import MAX_LEVELS, TASKS, Task, guess_task, to_numbers
from .schema import UNSEEN, Schema, as_frame, label, level_codes


@dataclass(frozen=True, eq=False)
class Cases:
    """Every row of a table. Rows without a target stay in place, so that positions never shift."""

    schema: Schema
    values: Floats
    y: AnyArray
    """The position of each row's class in `classes` (-1 if it has none), or its target value (NaN)."""
    classes: tuple[Any, ...] | None
    """None for regression."""
    raw: pd.DataFrame
    """The features as the caller gave them, for models that do their own encoding."""

    @classmethod
    def from_xy(cls, X: Any, y: Any, task: Task | None = None) -> "Cases":
        frame, target = as_frame(X), _as_series(y)
        if len(frame) != len(target):
            raise InputError(f"X has {counted(len(frame), 'row')}, but y has {len(target):,}.")
        task = task or guess_task(target)
        check_choice("task", task, TASKS)
        name = "The target" if target.name is None else f"The target {str(target.name)!r}"
        if not target.count():
            raise InputError(f"{name} has no values. Choose another target.")
        classes = None if task == "regression" else _classes(target, name)
        if target.nunique() == 1:
            what = "value" if classes is None else "class"
            raise InputError(
                f"{name} has only one {what}, {label(target.dropna().iloc[0])!r}, so there is nothing to predict. "
                "Choose another target, or add rows that differ in it."
            )
        schema = Schema.infer(X)
        return cls(schema, schema.to_values(X), _encode_target(target, classes), classes, frame)

    @property
    def task(self) -> Task:
        return "regression" if self.classes is None else "classification"

    @cached_property
    def labelled(self) -> Rows:
        """The rows that have a target."""
        return np.flatnonzero(~np.isnan(self.y) if self.classes is None else self.y >= 0)

    @cached_property
    def labels(self) -> AnyArray | None:
        """The classes as an array, to turn codes back into what the caller wrote."""
        return None if self.classes is None else pd.Series(self.classes).to_numpy()

    @property
    def notes(self) -> list[str]:
        unlabelled = len(self.y) - len(self.labelled)
        return [f"Left out {counted(unlabelled, 'row')} with no target."] if unlabelled else []

    def followed_by(self, X: Any, y: Any) -> "Cases":
        """These cases and then others, such as those of a test file."""
        extra, target = as_frame(X), _as_series(y)
        if len(extra) != len(target):
            raise InputError(f"The test X has {counted(len(extra), 'row')}, but its y has {len(target):,}.")
        values = np.vstack([self.values, self.schema.to_values(X)])
        classes = self.classes
        if classes is not None:
            classes += tuple(target[level_codes(target, classes) == UNSEEN].unique().tolist())
        by_name = self.schema.named and isinstance(X, pd.DataFrame)
        extra = extra[self.raw.columns] if by_name else extra.set_axis(self.raw.columns, axis=1)
        y_both = np.concatenate([self.y, _encode_target(target, classes)])
        return replace(self, values=values, y=y_both, classes=classes, raw=pd.concat([self.raw, extra]))

    def with_values(self, rows: Rows, values: Floats) -> "Cases":
        """Some of the rows with other feature values, such as noisy ones."""
        return replace(self, values=values, y=self.y[rows], raw=self.as_raw(values))

    def as_raw(self, values: Floats) -> pd.DataFrame:
        """Feature values with the names and types of `raw`."""
        columns = {
            feature: values[:, feature]
            if levels is None
            else pd.Series([*levels, None]).take(np.nan_to_num(values[:, feature], nan=-1).astype(int)).to_numpy()
            for feature, levels in enumerate(self.schema.levels)
        }
        raw = pd.DataFrame(columns).set_axis(self.raw.columns, axis=1)
        for feature in map(int, np.flatnonzero(~self.schema.is_numeric)):
            raw.isetitem(feature, raw.iloc[:, feature].astype(self.raw.dtypes.iloc[feature]).array)
        return raw


def _as_series(y: Any) -> "pd.Series[Any]":
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        y = y.iloc[:, 0]
    if not isinstance(y, pd.Series | pd.Categorical | list):
        y = np.asarray(y)
        y = y[:, 0] if y.ndim == 2 and y.shape[1] == 1 else y
    if np.ndim(y) != 1:
        raise InputError(f"y must hold one target value a row, but its shape is {np.shape(y)}.")
    return pd.Series(y).reset_index(drop=True).infer_objects()


def _classes(target: "pd.Series[Any]", name: str) -> tuple[Any, ...]:
    found = list({label(value): value for value in target.dropna().unique().tolist()}.values())
    if len(found) > MAX_LEVELS and len(found) > len(target) / 10:
        raise InputError(
            f"{name} has {len(found):,} different values in {len(target):,} rows, too many for classes. "
            "Choose another target, or regression if it is a quantity."
        )
    mixed = len({isinstance(value, str) for value in found}) > 1
    return tuple(sorted(found, key=label) if mixed else sorted(found))


def _encode_target(target: "pd.Series[Any]", classes: tuple[Any, ...] | None) -> AnyArray:
    if classes is not None:
        return np.nan_to_num(level_codes(target, classes), nan=-1).astype(np.intp)
    numbers = to_numbers(target)
    if len(odd := target[numbers.isna()].dropna()):
        raise InputError(f"A regression target must hold finite numbers, not {str(odd.iloc[0])!r}.")
    return numbers.to_numpy()
