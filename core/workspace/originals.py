"""The caller's own DataFrame, from which their pipeline gets its columns untouched."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer

from ..data.cases import Cases
from ..data.cells import column_name, unique_names
from ..data.table import MODELLED_KINDS, Table
from ..models.catalog import Model
from ..models.learner import FitError, Learner

_TRIAL_ROWS = 300


@dataclass(frozen=True, eq=False)
class Originals:
    frame: pd.DataFrame
    """The rows and columns of the table, in the same order."""
    with_set_aside: bool
    """Whether ids, dates and free text go along, which are no features to Surelens."""

    def attached(self, cases: Cases, table: Table, ignore: Collection[str]) -> Cases:
        given = [
            position
            for position, column in enumerate(table.columns)
            if column.feature or (self.with_set_aside and column.name not in (table.target, *ignore))
        ]
        features = [place for place, position in enumerate(given) if table.columns[position].feature]
        return cases.with_raw(self.frame.iloc[:, given], features)


def originals_for(model: Model, frame: pd.DataFrame, table: Table, cases: Cases) -> Originals | None:
    """The form of the columns that a pipeline can learn from, found by a small fit.

    An id that it never asked for would be a feature to it, so set-aside columns go along only if they are needed.
    None means that it learns only from the columns as Surelens typed them, as when numbers came as text.
    """
    forms = [Originals(frame, with_set_aside) for with_set_aside in (False, True)]
    if _asks_for_set_aside(model, table):
        forms.reverse()
    rows = cases.splitter.sample(cases.labelled, _TRIAL_ROWS)
    for form in (*forms, None):
        try:
            Learner(model, form.attached(cases, table, ()) if form else cases, rows).fit(rows).predict(rows)
        except FitError:
            continue
        return form
    return forms[0]


def _asks_for_set_aside(model: Model, table: Table) -> bool:
    """By name or, since leaving a column out would shift the others, by picking any column by its position."""
    set_aside = {column.name for column in table.columns if column.kind not in MODELLED_KINDS}
    picked = (
        column
        for part in model.estimator.get_params().values()
        if isinstance(part, ColumnTransformer)
        for _, _, columns in part.transformers
        for column in np.atleast_1d(np.array(columns, dtype=object))
    )
    return any(column in set_aside if isinstance(column, str) else not callable(column) for column in picked)


def with_test_rows(frame: pd.DataFrame, table: Table, test: pd.DataFrame | None = None) -> pd.DataFrame:
    """The caller's own rows, and then the table's test rows, each with its index. `test` is the caller's own too."""
    own, names = frame.iloc[: table.own_rows], list(table.frame.columns)
    if table.rule.test is None:
        return own
    if test is None:
        test = table.frame.iloc[table.own_rows :].reset_index(drop=True)
        test = pd.DataFrame({name: _like(test[name], dtype) for name, dtype in zip(names, own.dtypes, strict=True)})
    test = test.set_axis(unique_names(list(map(column_name, test.columns)), []), axis=1)
    return pd.concat([own.set_axis(names, axis=1), test])[names].set_axis(frame.columns, axis=1)


def _like(column: "pd.Series[Any]", dtype: Any) -> "pd.Series[Any]":
    """In the caller's type, where that loses nothing."""
    plain = column.astype(object).infer_objects()
    if dtype.kind == "M":
        return pd.to_datetime(plain, errors="coerce")
    with suppress(TypeError, ValueError):
        if (
            not isinstance(dtype, pd.CategoricalDtype)
            and (cast := plain.astype(dtype)).dropna().eq(plain.dropna()).all()
        ):
            return cast
    return plain
