"""The arguments by which the public methods are told how to split."""

from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, check_choice
from ..words import counted
from .cases import Cases
from .cells import column_name
from .groups import has_stems, noun_for
from .kinds import Task
from .structure import Structure, given_in, groups_in, times_in, usual_unseen


def column_for(X: Any, given: Any, name: str) -> "pd.Series[Any]":
    """From a value for each row, or from the name of a column of `X`."""
    rows = X.shape[0] if hasattr(X, "shape") else len(X)
    if _is_name(given):
        names = list(map(column_name, X.columns)) if isinstance(X, pd.DataFrame) else []
        if not names:
            raise InputError(f"{name}={given!r} names a column, but X has no names. Give a value for each row.")
        check_choice("column of X called", column_name(given), names)
        given = X.iloc[:, names.index(column_name(given))]
    if np.ndim(given) != 1 or len(given) != rows:
        raise InputError(f"X has {counted(rows, 'row')}, but the shape of {name} is {np.shape(given)}.")
    return pd.Series(given).reset_index(drop=True).infer_objects()


def _is_name(given: Any) -> bool:
    return given is not None and not pd.api.types.is_list_like(given)


def without_columns(X: Any, *given: Any) -> Any:
    """Without those that were given by their name."""
    names = [column_name(one) for one in given if _is_name(one)]
    return X.loc[:, [column_name(name) not in names for name in X.columns]] if names else X


def structure_from(X: Any, group: Any = None, time: Any = None, split_by: Any = None) -> Structure:
    if time is not None and split_by is not None:
        raise InputError("The unseen rows cannot be set both by time and by split_by. Choose one.")
    groups = None if group is None else column_for(X, group, "group")
    marks = None if split_by is None else column_for(X, split_by, "split_by")
    return Structure(
        None if groups is None else groups_in(groups, stem=has_stems(groups)),
        None if time is None else times_in(column_for(X, time, "time")),
        None if marks is None else given_in(marks, usual_unseen(marks)),
        noun_for(None if groups is None else groups.name),
    )


def cases_from(
    X: Any, y: Any, task: Task | None, *, group: Any, time: Any, split_by: Any, test: tuple[Any, Any] | None
) -> Cases:
    """A column of `X` that is named as the group or as `split_by` is no feature, nor is a time that is no number."""
    structure = structure_from(X, group, time, split_by)
    is_date = _is_name(time) and column_for(X, time, "time").dtype.kind not in "iuf"
    cases = Cases.from_xy(without_columns(X, group, split_by, time if is_date else None), y, task, structure)
    if test is None:
        return cases
    if not isinstance(test, tuple | list) or len(test) != 2:
        raise InputError("test must be a pair, (X, y).")
    return cases.followed_by(*test)
