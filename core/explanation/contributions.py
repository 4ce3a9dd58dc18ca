"""Each column's contribution to a prediction: its Shapley value against a background of training rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from ..arrays import AnyArray, Floats, Mask, Rows
from ..errors import InputError
from ..models.learner import FitError, Fitted, Learner
from ..models.model import Model
from ..parallel import Progress, Workers, map_in_order, no_progress
from ..randomness import stream
from ..risk.assessor import Assessor
from ..risk.predictions import further_columns, new_rows_as_raw
from ..tables.new_rows import NewRows
from ..words import counted
from .background import choose_background
from .hybrids import RawHybrids
from .shapley import Game, draw_orders, exact_values, sampled_values

Scale = Literal["probability", "decision score", "decision", "number"]
"""What is explained. A `decision` is 1 for the explained class and 0 for any other."""

BACKGROUND_ROWS = 100
EXACT_COLUMNS = 7
"""Up to this many columns, every set of them is tried."""
_FEWEST_BACKGROUND_ROWS = 4
_USUAL_HYBRIDS = 6_000
_MOST_HYBRIDS = 25_000
_USUAL_TASKS = 50
_CASES_A_TASK = 4, 100
_ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class Contributions:
    """The contributions for some cases. For each, `base` and its row of `values` add up to its `output`."""

    columns: tuple[str, ...]
    """The features in the table's order, and then any other column that the model takes."""
    values: Floats
    """A row for each case and a column for each of `columns`. The row is NaN if the model fails on the case."""
    base: Floats
    """The mean output for the background, for each case's explained class."""
    output: Floats
    explained: Rows
    """The code of the class that is explained: the positive one of two, or else the predicted. -1 for a number."""
    failures: AnyArray
    """The reason why a case has no contributions, or else empty text."""
    scale: Scale
    is_exact: bool
    """Whether every set of columns was tried. If not, orders of the columns were sampled."""
    background_rows: int
    notes: tuple[str, ...]
    """What a reader must know: that no probability is explained, or that the values are rough."""


@dataclass(frozen=True, eq=False)
class _Case:
    """One case's feature values and, for a model that does its own encoding, its raw columns."""

    values: Floats
    raw: pd.DataFrame | None


class _Explained(NamedTuple):
    """One case's part of `Contributions`."""

    values: Floats
    base: float
    output: float
    explained: int
    failure: str


def why_no_contributions(model: Model) -> str | None:
    """Say why a model's predictions cannot be explained, or return None if they can."""
    if model.is_stored:
        return str(model.as_it_is.refusal("An explanation"))
    if model.is_column:
        return f"{model.title} holds only predictions, and an explanation needs the model itself."
    return None


class Explainer:
    """Explains the predictions of one fitted model.

    Every case is measured against the same background, along the same orders of the columns, and in calls to the
    model that hold no other case. So its contributions do not depend on what is asked with it.
    """

    def __init__(self, learner: Learner, estimator: Any, training: Rows, seed: int = 0) -> None:
        """Draw the background from the `training` rows. Raises `InputError` for a model that is only predictions."""
        if why := why_no_contributions(learner.model):
            raise InputError(why)
        cases = learner.cases
        self.learner = learner
        self._estimator = estimator
        self.columns = (*cases.schema.names, *further_columns(learner.model, cases))
        further = [place for place in learner.model.columns or () if place not in cases.raw_features]
        self._places = np.array([*cases.raw_features, *further])
        taken = learner.model.columns if learner.model.encodes_itself else None
        self._players = np.flatnonzero(np.isin(self._places, self._places if taken is None else taken))

        model = learner.restored(estimator)
        self.scale = _scale_of(model, training, is_number=cases.classes is None)
        count = len(self._players)
        self._size = int(np.clip(_MOST_HYBRIDS // (2 * count), _FEWEST_BACKGROUND_ROWS, BACKGROUND_ROWS))
        rng = stream("contributions", seed)
        outputs = partial(self._outputs, model)
        self.background, self.weights = choose_background(cases, cases.learnable(training), self._size, outputs, rng)
        self._starts = outputs(self.background)
        self.is_exact = count <= EXACT_COLUMNS
        pairs = max(1, round(_USUAL_HYBRIDS / (2 * count * len(self.background))))
        self._orders = draw_orders(len(self.background), count, pairs, rng)

    @classmethod
    def of(cls, assessor: Assessor, seed: int) -> "Explainer":
        """Make the explainer of the model for new cases, against the rows that it was trained on."""
        estimator = next(iter(assessor.risk_model.estimators), None)
        return cls(assessor.learner, estimator, assessor.neighbor_search.training, seed)

    @property
    def seconds_a_case(self) -> float:
        """The estimated cost of explaining one case. It is 0 unless the model is a built-in one that can be slow."""
        return self.learner.seconds_to_predict(max(_USUAL_HYBRIDS, 2 * len(self._players) * len(self.background)))

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader must know: that no probability is explained, or that the values are rough."""
        notes = []
        if self.scale in ("decision score", "decision"):
            title = self.learner.model.title
            notes.append(f"{title} gives no probabilities, so the contributions are to its {self.scale}.")
        if self._size < BACKGROUND_ROWS:
            notes.append(
                f"With {len(self._players):,} columns the contributions are rough: they are measured against only "
                f"{counted(len(self.background), 'training row')}."
            )
        return tuple(notes)

    def of_rows(self, rows: Rows, workers: Workers = 1, progress: Progress = no_progress) -> Contributions:
        """Explain rows of the table."""
        tasks = [rows[some] for some in _tasks(len(rows))]
        return self._gathered(self._explain_rows, tasks, workers, progress)

    def of_new(self, rows: NewRows, workers: Workers = 1, progress: Progress = no_progress) -> Contributions:
        """Explain new rows, such as those of a file or a typed case."""
        tasks = [rows.take(some) for some in _tasks(len(rows.values))]
        return self._gathered(self._explain_new, tasks, workers, progress)

    def outputs_with(self, rows: Rows, values: Floats) -> Floats:
        """The outputs for rows of the table with other feature values: a column for each class, or one for a number."""
        if not self.learner.model.encodes_itself:
            return self._outputs(self.learner.restored(self._estimator), values)
        return self._outputs(self._model_of(self.learner.cases.as_raw(values, rows)), np.arange(len(rows)))

    def _gathered(
        self, explain: Callable[[Any], list[_Explained]], tasks: Sequence[Any], workers: Workers, progress: Progress
    ) -> Contributions:
        found: list[_Explained] = []
        for done, part in enumerate(map_in_order(explain, tasks, workers), 1):
            found += part
            progress(done / len(tasks))
        return Contributions(
            self.columns,
            np.reshape([one.values for one in found], (len(found), len(self.columns))),
            np.array([one.base for one in found], dtype=float),
            np.array([one.output for one in found], dtype=float),
            np.array([one.explained for one in found], dtype=np.intp),
            np.array([one.failure for one in found], dtype=object),
            self.scale,
            self.is_exact,
            len(self.background),
            self.notes,
        )

    def _explain_rows(self, rows: Rows) -> list[_Explained]:
        cases = self.learner.cases
        needs_raw = self.learner.model.encodes_itself
        return [self._explain(_Case(cases.values[[row]], cases.raw.iloc[[row]] if needs_raw else None)) for row in rows]

    def _explain_new(self, rows: NewRows) -> list[_Explained]:
        found = []
        for place in range(len(rows.values)):
            raw = None
            if self.learner.model.encodes_itself:
                raw = new_rows_as_raw(self.learner.cases, rows.take(np.array([place])))
            found.append(self._explain(_Case(rows.values[[place]], raw)))
        return found

    def _explain(self, case: _Case) -> _Explained:
        """Explain one case, or say why the model fails on it."""
        values = np.zeros(len(self.columns))
        try:
            explained = self._explained_class(case)
            game = self._game(case, max(explained, 0))
            found, output = exact_values(game) if self.is_exact else sampled_values(game, self._orders)
        except FitError as error:
            return _Explained(values * np.nan, np.nan, np.nan, -1, str(error))
        # A sum's last digit can depend on a row's place in its batch, which must not give an unused column a share.
        values[self._players] = np.where(np.abs(found) > _ROUNDING * np.abs(game.starts).max(), found, 0)
        return _Explained(values, float(self.weights @ game.starts), output, explained, "")

    def _explained_class(self, case: _Case) -> int:
        cases = self.learner.cases
        if cases.classes is None:
            return -1
        if cases.positive is not None:
            return cases.positive
        if case.raw is None:
            return int(self.learner.restored(self._estimator).predict(case.values)[0])
        return int(self._model_of(case.raw).predict(np.arange(1))[0])

    def _game(self, case: _Case, output: int) -> Game:
        """Set one case against the background, for one of the model's outputs."""
        cases = self.learner.cases
        starts = self._starts[:, output]
        if case.raw is None:
            model = self.learner.restored(self._estimator)
            usual = cases.values[self.background]

            def of_values(owners: Rows, from_case: Mask) -> Floats:
                return self._outputs(model, np.where(from_case, case.values, usual[owners]))[:, output]

            differs = (usual != case.values) & ~(np.isnan(usual) & np.isnan(case.values))
            return Game(of_values, differs, self.weights, starts)

        hybrids = RawHybrids(case.raw, cases.raw.iloc[self.background])
        players = self._places[self._players]

        def of_raw(owners: Rows, from_case: Mask) -> Floats:
            in_raw = np.zeros((len(owners), cases.raw.shape[1]), dtype=bool)
            in_raw[:, players] = from_case
            found = np.empty(len(owners))
            for places, raw in hybrids.batches(owners, in_raw):
                found[places] = self._outputs(self._model_of(raw), np.arange(len(raw)))[:, output]
            return found

        return Game(of_raw, hybrids.differs[:, players], self.weights, starts)

    def _model_of(self, raw: pd.DataFrame) -> Fitted:
        """The model, set up to predict the rows of these raw columns by their positions."""
        return self.learner.about(replace(self.learner.cases, raw=raw)).restored(self._estimator)

    def _outputs(self, model: Fitted, queries: AnyArray) -> Floats:
        """The model's outputs on the explainer's scale: a column for each class, or one for a number."""
        if self.scale == "number":
            return np.asarray(model.predict(queries)[:, None], dtype=float)
        ranks = model.ranks(queries)
        return model.class_scores(queries) if ranks is None else ranks


def _scale_of(model: Fitted, training: Rows, *, is_number: bool) -> Scale:
    if is_number:
        return "number"
    if model.gives_probabilities:
        return "probability"
    return "decision" if model.ranks(training[:1]) is None else "decision score"


def _tasks(count: int) -> list[Rows]:
    """Part the positions of some cases into small batches for the parallel map."""
    size = int(np.clip(count // _USUAL_TASKS, *_CASES_A_TASK))
    return [np.arange(start, min(start + size, count)) for start in range(0, count, size)]
