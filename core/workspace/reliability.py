"""RU scores of an analysis, and the model that they are about."""

import pickle
from dataclasses import asdict, dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import AnyArray, Floats
from ..errors import InputError, check_range
from ..models.confidence import Confidence
from ..models.metrics import Metric
from ..reliability.calibration import WARNING_LEVEL, Calibration, share_below
from ..reliability.evaluation import Evaluation, case_errors, evaluate
from ..reliability.vicinity import Measures, Search, Vicinities
from .analysis import Analysis
from .jobs import Job
from .tasks.base import learner_for
from .training import Training, training_after, training_move
from .workspace import Workspace

VERDICTS = ("no warning", "caution", "do not rely")


@dataclass(frozen=True)
class RUSettings:
    search: Search = field(default_factory=Search)
    calibration: Calibration = field(default_factory=Calibration)
    caution: float = WARNING_LEVEL
    """From this weakRU on."""
    danger: float = WARNING_LEVEL
    """From this strongRU on."""

    def __post_init__(self) -> None:
        check_range("The cut-off for caution", self.caution, 0, 1)
        check_range("The cut-off for “do not rely”", self.danger, 0, 1)


def ru_settings(workspace: Workspace, analysis: Analysis) -> RUSettings:
    if (kept := workspace.store.state(analysis.id, "reliability")) is None:
        return RUSettings()
    return RUSettings(Search(**kept["search"]), Calibration(**kept["calibration"]), kept["caution"], kept["danger"])


@dataclass(frozen=True)
class Warnings:
    """The model's errors on unseen cases with and without a warning: the share wrong, or the mean error."""

    warned: int
    unseen: int
    error_warned: float | None
    error_others: float | None


@lru_cache(maxsize=2)
def _measured(workspace: Workspace, analysis: Analysis, job: Job) -> tuple[Vicinities, Measures]:
    asked, columns = workspace.jobs.params(job), workspace.jobs.columns(job)
    measures = Measures(*(column.to_numpy() for _, column in columns.items()))
    training = training_after(workspace.store, analysis, asked["move"]).rows
    vicinities = Vicinities(analysis.cases, training, Search(**asked["search"]))
    vicinities.own = measures.take(training)
    return vicinities, measures


@lru_cache(maxsize=2)
def flat_vicinities(vicinities: Vicinities, features: tuple[int, int]) -> Vicinities:
    """The same training rows with only two features."""
    return Vicinities(vicinities.cases.with_features(list(features)), vicinities.training, vicinities.search)


@lru_cache(maxsize=2)
def _trained(workspace: Workspace, analysis: Analysis, job: Job) -> tuple[Confidence, pd.DataFrame]:
    # Written by this server's own job, into a folder that only this server knows and that ends with it.
    estimators = pickle.loads((workspace.scratch / job.id).read_bytes())
    learner = learner_for(analysis, workspace.jobs.params(job)["model"])
    model, *committee = map(learner.restored, estimators)
    return Confidence(model, committee), workspace.jobs.columns(job)


class Reliability:
    """A view of the stored state at one moment. Only the search settings start a new search for neighbours."""

    def __init__(self, workspace: Workspace, analysis: Analysis) -> None:
        self._workspace, self.analysis = workspace, analysis
        self.settings, self.move = ru_settings(workspace, analysis), training_move(workspace.store, analysis)
        self.regression = analysis.cases.classes is None

    @cached_property
    def training(self) -> Training:
        return training_after(self._workspace.store, self.analysis, self.move)

    def job(self, kind: str, **more: Any) -> Job:
        """A job about this search on these training rows."""
        asked = {"search": asdict(self.settings.search), "move": self.move, "size": len(self.training.rows)}
        return self._workspace.jobs.ensure(self.analysis, kind, asked | more)

    @cached_property
    def search_job(self) -> Job:
        return self.job("vicinity")

    @cached_property
    def model_job(self) -> Job:
        asked = {"model": self.analysis.model_key, "move": self.move, "size": len(self.training.rows)}
        return self._workspace.jobs.ensure(self.analysis, "model", asked | {"scratch": str(self._workspace.scratch)})

    @property
    def vicinities(self) -> Vicinities:
        return _measured(self._workspace, self.analysis, self.search_job)[0]

    def score(self, measures: Measures, vicinities: Vicinities | None = None) -> pd.DataFrame:
        among = vicinities or self.vicinities
        return self.settings.calibration.scores(measures, among.own, among.classes)

    @property
    def measures(self) -> Measures:
        return _measured(self._workspace, self.analysis, self.search_job)[1]

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Every row's; a training row is left out of its own vicinity."""
        return self.score(self.measures)

    @property
    def predictor(self) -> Confidence:
        if not self.model_job.done:
            raise InputError(self.model_job.words)
        return _trained(self._workspace, self.analysis, self.model_job)[0]

    @property
    def answers(self) -> pd.DataFrame:
        """The model's `predicted` target and its `doubt`, for every row."""
        return _trained(self._workspace, self.analysis, self.model_job)[1]

    @cached_property
    def errors(self) -> Floats:
        """On the unseen rows."""
        unseen = self.training.unseen
        return case_errors(self.analysis.cases.y[unseen], self.answers["predicted"].to_numpy()[unseen], self.regression)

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
        cases, unseen, answers = self.analysis.cases, self.training.unseen, self.answers.iloc[self.training.unseen]
        risks = {name: column.to_numpy()[unseen] for name, column in self.scores.drop(columns="radius").items()}
        doubt = answers["doubt"].to_numpy()
        as_it_is = not self.regression and self.predictor.model.gives_probabilities
        risks["doubt"] = (
            (doubt / (1 - 1 / len(cases.classes or ()))).clip(0, 1) if as_it_is else share_below(doubt, doubt)
        )
        f1, predicted = None if self.regression else Metric.for_cases("f1", cases), answers["predicted"].to_numpy()
        return {str(name): evaluate(risk, cases.y[unseen], predicted, f1) for name, risk in risks.items()}

    def report(self, values: Floats, measures: Measures, predicted: AnyArray, doubt: Floats) -> pd.DataFrame:
        """What a user takes away for each case."""
        scores, labels = self.score(measures), self.analysis.cases.labels
        said = (
            {"prediction": predicted, "spread": doubt}
            if labels is None
            else {"prediction": labels[predicted], "confidence": 1 - doubt}
        )
        return scores.assign(verdict=np.array(VERDICTS)[self.verdicts(scores, values)], **said)
