"""Jobs that search for neighbours, and train the model that the Reliability page questions."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from ....arrays import AnyArray, Floats
from ....errors import InputError
from ....models.column import ColumnModel
from ....models.confidence import Confidence, committee_for
from ....reliability.calibration import Calibration
from ....reliability.tuning import Tuning, tune
from ....reliability.vicinity import Measures, Search, Vicinities
from ....words import counted
from ...analysis import Analysis
from ...jobs.spec import Spec, Work
from ...memo import remembered
from ...storage.store import Store
from ..shared.side_tables import SideTable, read_side_table
from ..shared.training import TrainedOn, answer_is_quick, fit_is_quick, training_rows
from .settings import RUSettings


@remembered(2)
def vicinities_of(analysis: Analysis, store: Store | None, search: RUSettings, source: TrainedOn) -> Vicinities:
    rows = training_rows(Work(analysis, store=store), source).rows
    return Vicinities(analysis.cases, rows, Search(search.n_neighbors, search.metric, search.outlier_score))


def ru_scores(settings: RUSettings, measures: Measures, among: Vicinities) -> pd.DataFrame:
    calibration = Calibration(**{part.name: getattr(settings, part.name) for part in fields(Calibration)})
    return calibration.scores(measures, among.own, among.classes)


def _search_is_quick(work: Work, source: TrainedOn, queries: int) -> bool:
    compared = queries * len(training_rows(work, source).rows) * len(work.analysis.table.features)
    return compared <= 5e8 and work.analysis.size <= 2e6


@dataclass(frozen=True, eq=False)
class TableMeasures:
    """Every row's; a training row is left out of its own vicinity."""

    radius: Floats
    disagreement: Floats
    remoteness: Floats
    density: Floats
    notes: list[str]

    @property
    def measures(self) -> Measures:
        return Measures(self.radius, self.disagreement, self.remoteness, self.density)


class FindNeighbours(Spec[TableMeasures], frozen=True):
    title = "Finding each case's neighbours"
    settings: RUSettings
    training: TrainedOn = "pool"

    def run(self, work: Work) -> TableMeasures:
        vicinities = vicinities_of(work.analysis, work.store, self.settings, self.training)
        return TableMeasures(**vars(vicinities.measure_table(work.report)), notes=vicinities.notes)

    def is_quick(self, work: Work) -> bool:
        return _search_is_quick(work, self.training, len(work.analysis.cells))


class MeasureQueries(Spec[Measures], frozen=True):
    title = "Scoring your cases"
    settings: RUSettings
    table: SideTable
    training: TrainedOn = "pool"

    def run(self, work: Work) -> Measures:
        values = work.analysis.cases.schema.to_values(read_side_table(work, self.table))
        return vicinities_of(work.analysis, work.store, self.settings, self.training).measure(values, work.report)

    def is_quick(self, work: Work) -> bool:
        return _search_is_quick(work, self.training, self.table.rows)


class Tune(Spec[Tuning], frozen=True):
    title = "Trying other settings"
    settings: RUSettings
    training: TrainedOn = "pool"

    def run(self, work: Work) -> Tuning:
        return tune(vicinities_of(work.analysis, work.store, self.settings, self.training))

    def is_quick(self, work: Work) -> bool:
        return _search_is_quick(work, self.training, len(work.analysis.cells))


@dataclass(frozen=True, eq=False)
class TrainedModel:
    estimators: list[Any]
    """The model's own, and then its committee's; none for a column of predictions."""
    predicted: AnyArray
    doubt: Floats
    """Both for every row."""


class TrainModel(Spec[TrainedModel], frozen=True):
    title = "Training the model"
    lasting = False
    model: str
    training: TrainedOn = "pool"

    def run(self, work: Work) -> TrainedModel:
        analysis, rows = work.analysis, training_rows(work, self.training).rows
        learner = analysis.learner(self.model)
        model = learner.fit(rows) if refits(analysis, self.model, self.training) else learner.answering(rows)
        committee = committee_for(learner, rows)
        predicted, doubt = Confidence(model, committee).answer(np.arange(len(analysis.cells)))
        if isinstance(model, ColumnModel) and (
            gaps := np.sum(~model.answered[training_rows(work, self.training).unseen])
        ):
            raise InputError(
                f"{learner.model.title} has no prediction for {counted(int(gaps), 'unseen row')}. Split the table so "
                "that only rows with a prediction are unseen."
            )
        trained = [] if isinstance(model, ColumnModel) else [model, *committee]
        return TrainedModel([one.estimator for one in trained], predicted, doubt)

    def is_quick(self, work: Work) -> bool:
        analysis, rows = work.analysis, len(training_rows(work, self.training).rows)
        needs_no_fit = analysis.cases.classes is not None and not refits(analysis, self.model, self.training)
        return (answer_is_quick if needs_no_fit else fit_is_quick)(analysis, self.model, rows)


def refits(analysis: Analysis, model: str, source: TrainedOn) -> bool:
    """The user's fitted model answers as it is, unless it is to learn from the subset."""
    found = analysis.model(model)
    return found.estimator is not None and (isinstance(source, int) or not found.is_fixed)
