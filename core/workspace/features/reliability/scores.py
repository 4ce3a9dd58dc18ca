"""RU scores of an analysis, and the model that they are about."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ....arrays import AnyArray, Floats
from ....errors import check_range
from ....models.confidence import Confidence
from ....models.metrics import Metric
from ....reliability.calibration import share_below
from ....reliability.evaluation import Evaluation, case_errors, evaluate
from ....reliability.tuning import Tuning
from ....reliability.vicinity import Measures, Vicinities
from ...analysis import Analysis
from ...edits import operation
from ...jobs.queue import Job
from ...jobs.spec import Work
from ...memo import remembered
from ...workspace import Workspace
from ..shared.kept import Typed, change_settings, kept_settings, typed_value
from ..shared.training import Training, trained_on, training_rows
from .jobs import FindNeighbours, TableMeasures, TrainedModel, TrainModel, Tune, refits, ru_scores, vicinities_of
from .settings import RUSettings

VERDICTS = ("no warning", "caution", "do not rely")
_MAX_NEIGHBORS = 200
"""On the page, whose maps search for them at thousands of points."""
_KEY = "reliability"


@dataclass(frozen=True)
class Warnings:
    """The model's errors on unseen cases with and without a warning: the share wrong, or the mean error."""

    warned: int
    unseen: int
    error_warned: float | None
    error_others: float | None


@remembered(2)
def _confidence(analysis: Analysis, key: str, trained: TrainedModel) -> Confidence:
    if not trained.estimators:
        return Confidence(analysis.model(key).as_it_is, [])
    model, *committee = map(analysis.learner(key).restored, trained.estimators)
    return Confidence(model, committee)


class Reliability:
    """A view of the stored state at one moment. Only the search settings start a new search for neighbours."""

    def __init__(self, workspace: Workspace, analysis: Analysis) -> None:
        self.workspace, self.analysis = workspace, analysis
        self.settings = kept_settings(workspace, analysis, RUSettings, _KEY)
        self.trained_on = trained_on(workspace, analysis)
        self.regression = analysis.cases.classes is None

    @cached_property
    def training(self) -> Training:
        return training_rows(Work(self.analysis, store=self.workspace.store), self.trained_on)

    @cached_property
    def search_job(self) -> Job[TableMeasures]:
        return self.workspace.jobs.ensure(self.analysis, FindNeighbours(self.settings.for_search(), self.trained_on))

    @cached_property
    def model_job(self) -> Job[TrainedModel]:
        return self.workspace.jobs.ensure(self.analysis, TrainModel(self.analysis.model_key, self.trained_on))

    def tuning_job(self, *, start: bool = False) -> Job[Tuning] | None:
        """None unless it was asked for."""
        spec = Tune(self.settings.for_search(), self.trained_on)
        asked = start or self.workspace.jobs.peek(self.analysis, spec)
        return self.workspace.jobs.ensure(self.analysis, spec) if asked else None

    def needs(self) -> list[Job[Any]]:
        return [self.search_job, self.model_job]

    def extras(self) -> list[Job[Any] | None]:
        return []

    @property
    def measures(self) -> Measures:
        return self.search_job.result.measures

    @cached_property
    def vicinities(self) -> Vicinities:
        found = vicinities_of(self.analysis, self.workspace.store, self.settings.for_search(), self.trained_on)
        found.own = self.measures.take(found.training)
        return found

    def score(self, measures: Measures, vicinities: Vicinities | None = None) -> pd.DataFrame:
        return ru_scores(self.settings, measures, vicinities or self.vicinities)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Every row's; a training row is left out of its own vicinity."""
        return self.score(self.measures)

    @property
    def confidence(self) -> Confidence:
        return _confidence(self.analysis, self.analysis.model_key, self.model_job.result)

    @property
    def model_words(self) -> str:
        analysis = self.analysis
        return analysis.model(analysis.model_key).words(refitted=refits(analysis, analysis.model_key, self.trained_on))

    @cached_property
    def errors(self) -> Floats:
        """On the unseen rows."""
        unseen = self.training.unseen
        return case_errors(self.analysis.cases.y[unseen], self.model_job.result.predicted[unseen], self.regression)

    def verdicts(self, scores: pd.DataFrame, values: Floats) -> AnyArray:
        """Positions in `VERDICTS`. A wild number barely moves a distance over many features, so it warns alone."""
        caution = (scores["weak_ru"] >= self.settings.caution) | self.vicinities.encoder.far_beyond(values)
        return np.where(scores["strong_ru"] >= self.settings.danger, 2, caution)

    def warnings(self) -> Warnings:
        unseen = self.training.unseen
        warned = self.verdicts(self.scores.iloc[unseen], self.analysis.cases.values[unseen]) > 0
        among, others = (float(self.errors[part].mean()) if part.any() else None for part in (warned, ~warned))
        return Warnings(int(warned.sum()), len(warned), among, others)

    def evaluations(self) -> dict[str, Evaluation]:
        """For each RU score and for the model's own `doubt`, on the unseen rows."""
        cases, unseen, trained = self.analysis.cases, self.training.unseen, self.model_job.result
        risks = {name: column.to_numpy()[unseen] for name, column in self.scores.drop(columns="radius").items()}
        doubt = np.nan_to_num(trained.doubt[unseen])
        if self.regression or not self.confidence.model.gives_probabilities:
            risks["doubt"] = share_below(doubt, doubt)
        else:
            risks["doubt"] = (doubt / (1 - 1 / len(cases.classes or ()))).clip(0, 1)
        f1, predicted = None if self.regression else Metric.for_cases("f1", cases), trained.predicted[unseen]
        return {str(name): evaluate(risk, cases.y[unseen], predicted, f1) for name, risk in risks.items()}

    def report(self, values: Floats, measures: Measures, predicted: AnyArray, doubt: Floats) -> pd.DataFrame:
        """What a user takes away for each case."""
        scores, labels = self.score(measures), self.analysis.cases.labels
        said = (
            {"prediction": predicted, "spread": doubt}
            if labels is None
            else {"prediction": pd.Series(labels).reindex(predicted).to_numpy(), "confidence": 1 - doubt}
        )
        return scores.assign(verdict=np.array(VERDICTS)[self.verdicts(scores, values)], **said)


@operation(any_revision=True)
def change(workspace: Workspace, analysis: Analysis, name: str, value: Typed) -> None:
    meant = typed_value(RUSettings(), name, value)
    if name == "n_neighbors":
        check_range("“Neighbours (k)”", meant, 1, _MAX_NEIGHBORS, whole=True)
    change_settings(workspace, analysis, RUSettings, _KEY, **{name: meant})


@operation()
def suggest_settings(workspace: Workspace, analysis: Analysis) -> None:
    Reliability(workspace, analysis).tuning_job(start=True)


@operation()
def take_advice(workspace: Workspace, analysis: Analysis, advice: dict[str, int | float]) -> None:
    change_settings(workspace, analysis, RUSettings, _KEY, **advice)
