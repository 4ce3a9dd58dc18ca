"""Get a model's predictions for new rows. A row on which it fails has none, and does not affect the others."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import AnyArray, Floats, Mask, Rows
from ..models.column import ColumnModel
from ..models.confidence import Confidence
from ..models.learner import FitError, Learner
from ..models.model import Model
from ..reading.cells import MISSING_SPELLINGS, column_name
from ..reading.values import to_numbers
from ..tables.cases import Cases, numbers_as
from ..tables.new_rows import NewRows, RowReader, level_codes_like
from ..tables.schema import UNSEEN
from ..words import listed
from .column_answers import in_new_rows

_NO_ANSWER = "It has no prediction."


@dataclass(frozen=True, eq=False)
class Predictions:
    """A model's predictions for some rows, with its uncertainty about each."""

    predicted: AnyArray
    """The class's code or the number; -1 or NaN where there is no prediction."""
    uncertainty: Floats
    ranks: Floats | None
    """The scores by which the rows are ranked for each class; None for regression."""
    failures: AnyArray
    """The reason why a row has no prediction, or else empty text."""

    @classmethod
    def by(cls, model: Confidence, rows: Rows) -> "Predictions":
        """Ask a model for its predictions for these rows."""
        predicted, uncertainty, ranks = model.answer(rows)
        lacking = np.isnan(predicted) if predicted.dtype.kind == "f" else predicted < 0
        failures = np.where(lacking, _NO_ANSWER, "").astype(object)
        return cls(predicted, uncertainty, ranks, failures)

    @classmethod
    def failed(cls, cases: Cases, count: int, why: str) -> "Predictions":
        """Mark `count` rows as having no prediction, all for the same reason."""
        predicted = np.full(count, np.nan if cases.classes is None else -1)
        return cls(predicted, np.full(count, np.nan), None, np.full(count, why, dtype=object))

    @classmethod
    def joined(cls, parts: Sequence[tuple[Rows, "Predictions"]]) -> "Predictions":
        """Merge several parts, in the order of the positions that come with each."""
        order = np.argsort(np.concatenate([places for places, _ in parts]))
        predictions = [one for _, one in parts]
        predicted, uncertainty, failures = (
            np.concatenate([getattr(one, name) for one in predictions])[order]
            for name in ("predicted", "uncertainty", "failures")
        )
        width = max(0 if one.ranks is None else one.ranks.shape[1] for one in predictions)
        if not width:
            return cls(predicted, uncertainty, None, failures)
        ranks = [
            np.full((len(one.uncertainty), width), np.nan) if one.ranks is None else one.ranks for one in predictions
        ]
        return cls(predicted, uncertainty, np.vstack(ranks)[order], failures)

    def with_rows(self, rows: Rows, other: "Predictions") -> "Predictions":
        """Return a copy in which `other` replaces the predictions for these rows."""
        rest = np.setdiff1d(np.arange(len(self.predicted)), rows)
        return Predictions.joined([(rest, self.take(rest)), (rows, other)])

    def without_answers(self, rows: Rows) -> "Predictions":
        """Return a copy in which these rows have no prediction."""
        count = len(rows)
        predicted = np.full(count, np.nan if self.predicted.dtype.kind == "f" else -1)
        return self.with_rows(
            rows, Predictions(predicted, np.full(count, np.nan), None, np.full(count, _NO_ANSWER, dtype=object))
        )

    def take(self, places: AnyArray) -> "Predictions":
        """Select the predictions at these positions."""
        ranks = None if self.ranks is None else self.ranks[places]
        return Predictions(self.predicted[places], self.uncertainty[places], ranks, self.failures[places])


def confidence_of(learner: Learner, estimators: Sequence[Any]) -> Confidence:
    """Restore a model and its committee from their estimators, the model's own first.

    A column of predictions has no estimators.
    """
    if not estimators:
        return Confidence(learner.model.as_it_is, [])
    model, *committee = map(learner.restored, estimators)
    return Confidence(model, committee)


def further_columns(model: Model, cases: Cases) -> list[str]:
    """List the columns that a model needs in a new row besides the features."""
    if model.is_column:
        return list(model.as_it_is.columns)
    return [column_name(cases.raw.columns[place]) for place in model.columns or () if place not in cases.raw_features]


def predict_new_rows(
    learner: Learner, estimators: Sequence[Any], reader: RowReader, rows: NewRows, oddity_codes: AnyArray
) -> Predictions:
    """Predict new rows, and give the reason for each row on which the model fails.

    `oddity_codes` has a number for each value: 0 if it is ordinary, and else one that values share if they are odd in
    the same way. Rows with the same codes tend to fail together, which shortens the search for them.
    """
    if learner.model.is_stored:
        raise learner.model.as_it_is.refusal("A prediction for a new case")
    if learner.model.is_column:
        return _from_column(learner.model.as_it_is, reader, rows)
    predictor = _RowPredictor(learner, estimators, rows, oddity_codes)
    everything = np.arange(len(rows.values))
    # One gap turns a column of whole numbers into fractions, which a pipeline may spell otherwise in every row.
    parts = (
        _grouped(everything, _dtype_mismatches(learner.cases, rows)) if learner.model.encodes_itself else [everything]
    )
    return Predictions.joined([answered for places in parts for answered in predictor.answers(places)])


def _grouped(places: Rows, marks: AnyArray) -> list[Rows]:
    """Split positions into groups whose rows of `marks` are equal."""
    if not marks.any():
        return [places]
    members = np.unique(marks, axis=0, return_inverse=True)[1]
    return np.split(places[np.argsort(members, kind="stable")], np.cumsum(np.bincount(members))[:-1])


@dataclass(frozen=True, eq=False)
class _RowPredictor:
    """Predicts a batch of new rows, and isolates those on which the model raises an error."""

    learner: Learner
    estimators: Sequence[Any]
    rows: NewRows
    oddity_codes: AnyArray

    def answers(self, places: Rows) -> list[tuple[Rows, Predictions]]:
        """Predict the rows at these positions, in as few calls to the model as their failures allow."""
        with suppress(FitError):
            return [(places, self._predict(self._cases(places)))]
        found = []
        for alike in _grouped(places, self.oddity_codes[places]):
            if why := self._failure_reason(alike[0]):
                found.append((alike, Predictions.failed(self.learner.cases, len(alike), why)))
            else:
                found += self._bisect(alike)
        return found

    def _bisect(self, places: Rows) -> list[tuple[Rows, Predictions]]:
        """Halve a failing batch until each part succeeds or is a single row."""
        try:
            return [(places, self._predict(self._cases(places)))]
        except FitError as error:
            if len(places) == 1:
                return [(places, Predictions.failed(self.learner.cases, 1, str(error)))]
        return [part for half in np.array_split(places, 2) for part in self._bisect(half)]

    def _failure_reason(self, place: int) -> str | None:
        """Name this row's odd values, if they alone make the model fail on an ordinary row of the table."""
        cases = self.learner.cases
        odd = np.flatnonzero(self.oddity_codes[place])
        own = self._cases(np.array([place]))
        raw = cases.raw.iloc[:1].reset_index(drop=True)
        for column in np.array(cases.raw_features)[odd].tolist() if self.learner.model.encodes_itself else ():
            raw.isetitem(column, own.raw.iloc[:, column].array)
        try:
            self._predict(
                replace(cases, values=np.where(self.oddity_codes[place], own.values, cases.values[:1]), raw=raw)
            )
        except FitError:
            return (
                f"{self.learner.model.title} cannot predict with such a value in "
                f"{listed(cases.schema.names[at] for at in odd)}."
            )
        return None

    def _cases(self, places: Rows) -> Cases:
        cases = self.learner.cases
        some = self.rows.take(places)
        raw = new_rows_as_raw(cases, some) if self.learner.model.encodes_itself else cases.raw
        return replace(cases, values=some.values, raw=raw)

    def _predict(self, cases: Cases) -> Predictions:
        return Predictions.by(confidence_of(self.learner.about(cases), self.estimators), np.arange(len(cases.values)))


def _dtype_mismatches(cases: Cases, rows: NewRows) -> Mask:
    """Mark the cells that do not fit their column's integer or boolean type."""
    found = [np.zeros(len(rows.values), dtype=bool)]
    raw = new_rows_as_raw(cases, rows)
    for place, dtype in enumerate(cases.raw.dtypes):
        if dtype.kind in "biu" and raw.dtypes.iloc[place] != dtype:
            numbers = to_numbers(raw.iloc[:, place]).to_numpy()
            with np.errstate(invalid="ignore"):
                found.append(numbers.astype(getattr(dtype, "numpy_dtype", dtype)) != numbers)
    return np.column_stack(found)


def _from_column(column: ColumnModel, reader: RowReader, rows: NewRows) -> Predictions:
    """Read the predictions from the new rows' own columns."""
    if any(name not in rows.cells for name in column.columns):
        why = f"{column.columns[0]!r} is a column of predictions, so it cannot predict for any other row."
        return Predictions.failed(reader.cases, len(rows.values), why)
    model, faults = in_new_rows(column, reader, rows)
    predictions = Predictions.by(Confidence(model, []), np.arange(len(faults)))
    return replace(
        predictions, failures=np.where(faults == "", predictions.failures, predictions.failures + " " + faults)
    )


def new_rows_as_raw(cases: Cases, rows: NewRows) -> pd.DataFrame:
    """Put new rows in the form of `Cases.raw`, keeping their new categories and further columns."""
    raw = cases.as_raw(rows.values)
    cells = rows.cells.reset_index(drop=True)
    features = dict(zip(cases.raw_features, range(len(cases.raw_features)), strict=True))
    for place, dtype in enumerate(cases.raw.dtypes):
        feature = features.get(place)
        name = column_name(raw.columns[place]) if feature is None else cases.schema.names[feature]
        if feature is None or cases.schema.is_numeric[feature]:
            # A pipeline that was fitted on numbers in text expects text.
            if name in cells and (feature is None or dtype.kind == "O"):
                raw.isetitem(place, _cast_like(cells[name], dtype))
        elif (new := rows.values[:, feature] == UNSEEN).any() and dtype.kind in "iuf":
            numbers = np.where(new, to_numbers(cells[name]), to_numbers(raw.iloc[:, place]))
            raw.isetitem(place, numbers_as(numbers, dtype))
        elif new.any() and dtype.kind == "O":
            column = raw.iloc[:, place].astype(object).mask(new, cells[name].astype(object))
            if isinstance(dtype, pd.CategoricalDtype):
                added = [value for value in column[new].unique() if value not in dtype.categories]
                dtype = pd.CategoricalDtype([*dtype.categories, *added], dtype.ordered)
            raw.isetitem(place, column.astype(dtype).array)
    return raw


def _cast_like(cells: "pd.Series[Any]", dtype: Any) -> Any:
    """Convert cells to the type of the table's column, as far as their values allow."""
    if cells.dtype == dtype and dtype.kind != "O":
        return cells
    cells = cells.mask(cells.isin(MISSING_SPELLINGS))
    if dtype.kind == "M":
        return pd.to_datetime(cells, errors="coerce", format="mixed")
    if dtype.kind == "b":
        codes = level_codes_like(cells, (False, True), merged=False)
        return codes.astype(bool) if (codes >= 0).all() else np.where(codes >= 0, codes, np.nan)
    if dtype.kind in "iuf":
        return numbers_as(to_numbers(cells).to_numpy(), dtype)
    return cells.astype(dtype if dtype.kind == "O" else object)
