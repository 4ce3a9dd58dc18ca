"""Ask a model about new rows. One that it cannot answer gets no answer, and spoils no other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import AnyArray, Floats, Rows
from ..data.cases import Cases
from ..data.cells import MISSING_SPELLINGS, column_name
from ..data.kinds import to_numbers
from ..data.new_rows import NewRows, RowReader
from ..data.schema import UNSEEN
from ..models.column import ColumnModel
from ..models.confidence import Confidence
from ..models.learner import FitError, Learner
from ..models.model import Model

_MOST_FAILURES = 50
"""Past so many rows on which it fails for no visible reason, the fault is not the rows'."""


@dataclass(frozen=True, eq=False)
class Said:
    """What a model says of some rows."""

    predicted: AnyArray
    """-1 or NaN where it has no answer."""
    doubt: Floats
    ranks: Floats | None
    failures: AnyArray
    """Why it has none; else empty text."""

    @classmethod
    def by(cls, model: Confidence, rows: Rows) -> "Said":
        predicted, doubt = model.answer(rows)
        is_number = predicted.dtype.kind == "f"
        lacking = np.isnan(predicted) if is_number else predicted < 0
        failures = np.where(lacking, "It has no prediction.", "").astype(object)
        return cls(predicted, doubt, None if is_number else model.model.ranks(rows), failures)

    @classmethod
    def nothing(cls, cases: Cases, count: int, why: str) -> "Said":
        predicted = np.full(count, np.nan if cases.classes is None else -1)
        return cls(predicted, np.full(count, np.nan), None, np.full(count, why, dtype=object))

    @classmethod
    def joined(cls, parts: Sequence[tuple[Rows, "Said"]]) -> "Said":
        """In the order of the places that come with each part."""
        order, said = np.argsort(np.concatenate([places for places, _ in parts])), [one for _, one in parts]
        predicted, doubt, failures = (
            np.concatenate([getattr(one, name) for one in said])[order] for name in ("predicted", "doubt", "failures")
        )
        if not (width := max(0 if one.ranks is None else one.ranks.shape[1] for one in said)):
            return cls(predicted, doubt, None, failures)
        ranks = [np.full((len(one.doubt), width), np.nan) if one.ranks is None else one.ranks for one in said]
        return cls(predicted, doubt, np.vstack(ranks)[order], failures)

    def take(self, places: AnyArray) -> "Said":
        ranks = None if self.ranks is None else self.ranks[places]
        return Said(self.predicted[places], self.doubt[places], ranks, self.failures[places])


def confidence_of(learner: Learner, estimators: Sequence[Any]) -> Confidence:
    """From the model's own estimator and then its committee's; a column of predictions has none."""
    if not estimators:
        return Confidence(learner.model.as_it_is, [])
    model, *committee = map(learner.restored, estimators)
    return Confidence(model, committee)


def further_columns(model: Model, cases: Cases) -> list[str]:
    """What a model needs of a new row besides its features."""
    if model.is_column:
        return [model.as_it_is.name]
    return [column_name(cases.raw.columns[place]) for place in model.columns or () if place not in cases.raw_features]


def ask(learner: Learner, estimators: Sequence[Any], reader: RowReader, rows: NewRows, oddities: AnyArray) -> Said:
    """Rows with the same `oddities`, a number for each value, are taken to make the model fail alike."""
    if learner.model.is_column:
        return _from_column(learner.model.as_it_is, reader, rows)
    cases, unexplained = learner.cases, 0

    def answer(places: Rows) -> Said:
        some = rows.take(places)
        raw = _as_raw(cases, some) if learner.model.encodes_itself else cases.raw
        about = learner.about(replace(cases, values=some.values, raw=raw))
        return Said.by(confidence_of(about, estimators), np.arange(len(places)))

    def as_far_as_it_can(places: Rows, *, alike: bool) -> list[tuple[Rows, Said]]:
        nonlocal unexplained
        try:
            return [(places, answer(places))]
        except FitError as error:
            if len(places) == 1:
                unexplained += not alike
                if unexplained > _MOST_FAILURES:
                    raise
                return [(places, Said.nothing(cases, 1, str(error)))]
        if alike and (why := as_far_as_it_can(places[:1], alike=True)[0][1].failures[0]):
            return [(places, Said.nothing(cases, len(places), why))]
        return [part for half in np.array_split(places, 2) for part in as_far_as_it_can(half, alike=alike)]

    try:
        return answer(np.arange(len(rows.values)))
    except FitError:
        kinds, members = np.unique(oddities, axis=0, return_inverse=True)
    return Said.joined(
        [
            part
            for number, kind in enumerate(kinds)
            for part in as_far_as_it_can(np.flatnonzero(members == number), alike=kind.any())
        ]
    )


def _from_column(column: ColumnModel, reader: RowReader, rows: NewRows) -> Said:
    if column.name not in rows.cells:
        why = f"{column.name!r} is a column of predictions, so it has no answer for any other case."
        return Said.nothing(reader.cases, len(rows.values), why)
    cells = rows.cells[column.name]
    if column.cutoff is None and column.positive is None:
        answers = reader.answers(cells, rows.separator)[0]
    else:
        answers = reader.numbers(cells, np.array([0.0, 1.0, 0.0]), rows.separator)[0]
        if column.cutoff is None:
            answers = np.where(np.isin(answers, [0, 1]), answers if column.positive else 1 - answers, np.nan)
        answers = np.where((answers >= 0) & (answers <= 1), answers, np.nan)
    return Said.by(Confidence(replace(column, answers=answers), []), np.arange(len(answers)))


def _as_raw(cases: Cases, rows: NewRows) -> pd.DataFrame:
    """In the form of `Cases.raw`, with the rows' own new categories and further columns."""
    raw, cells = cases.as_raw(rows.values), rows.cells.reset_index(drop=True)
    features = dict(zip(cases.raw_features, range(len(cases.raw_features)), strict=True))
    for place, dtype in enumerate(cases.raw.dtypes):
        feature = features.get(place)
        name = column_name(raw.columns[place]) if feature is None else cases.schema.names[feature]
        if feature is None or cases.schema.is_numeric[feature]:
            # A pipeline that was fitted on numbers in text expects text.
            if name in cells and (feature is None or dtype.kind == "O"):
                raw.isetitem(place, _like(cells[name], dtype))
        elif (new := rows.values[:, feature] == UNSEEN).any() and dtype.kind == "O":
            column = raw.iloc[:, place].astype(object).mask(new, cells[name].astype(object))
            if isinstance(dtype, pd.CategoricalDtype):
                added = [value for value in column[new].unique() if value not in dtype.categories]
                dtype = pd.CategoricalDtype([*dtype.categories, *added], dtype.ordered)
            raw.isetitem(place, column.astype(dtype).array)
    return raw


def _like(cells: "pd.Series[Any]", dtype: Any) -> Any:
    if cells.dtype == dtype and dtype.kind != "O":
        return cells
    cells = cells.mask(cells.isin(MISSING_SPELLINGS))
    if dtype.kind == "M":
        return pd.to_datetime(cells, errors="coerce", format="mixed")
    return to_numbers(cells) if dtype.kind in "iuf" else cells.astype(dtype if dtype.kind == "O" else object)
