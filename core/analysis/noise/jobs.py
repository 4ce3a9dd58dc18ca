"""The jobs that train and test models under noise."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from ...jobs.spec import JobContext, Spec
from ...noise.curve import trace_curves
from ...noise.estimate import ColumnDDR, estimate_ddr
from ...noise.experiment import Design, Experiment
from ...noise.ranking import Loss, rank_features
from ...noise.real_errors import cost_of_errors
from ...noise.result import ErrorCosts, NoiseResult
from ...projection.separation import separation
from ..shared.training import TrainedOn, training_rows
from .settings import RANKED_FEATURES, NoiseSettings


def design_of(settings: NoiseSettings) -> Design:
    """Make the experiment's design from the settings of the same names."""
    given: dict[str, Any] = {part.name: getattr(settings, part.name) for part in fields(Design)}
    given["features"] = list(settings.features) or None
    return Design(**given)


def _experiment(context: JobContext, settings: NoiseSettings, source: TrainedOn) -> Experiment:
    """Prepare the experiment. Unless it trains on a subset, each draw splits the whole table anew."""
    analysis = context.analysis
    split = None
    if isinstance(source, int):
        training = training_rows(context, source)
        split = training.rows, training.unseen
    models = list(map(analysis.model, settings.models))
    if split is not None:  # a subset means nothing to a model that is not trained on it
        models = [replace(model, as_it_is=None) for model in models]
    return Experiment.prepare(models, analysis.cases, design_of(settings), analysis.choices.seed, split)


class TraceCurves(Spec[NoiseResult], frozen=True):
    """The job that computes the DDR curves."""

    title = "Training under noise"
    version = 3
    settings: NoiseSettings
    training: TrainedOn = "pool"

    @property
    def model_keys(self) -> tuple[str, ...]:
        return self.settings.models

    def run(self, context: JobContext) -> NoiseResult:
        for share, so_far in trace_curves(_experiment(context, self.settings, self.training), context.workers):
            context.report(share, so_far)
        return so_far()


class CostErrors(Spec[ErrorCosts], frozen=True):
    """The job that scores the models with the user's real errors."""

    title = "Scoring the models with these errors"
    version = 3
    settings: NoiseSettings
    training: TrainedOn = "pool"

    @property
    def model_keys(self) -> tuple[str, ...]:
        return self.settings.models

    def run(self, context: JobContext) -> ErrorCosts:
        experiment = _experiment(context, self.settings, self.training)
        draws = [experiment.most_draws] * len(experiment.models)
        if self.settings.draws is None:  # the score without errors is then the one that the curve starts from
            curves = TraceCurves(self.settings.without("errors"), self.training)
            draws = [curve.draws for curve in context.result_of(curves).curves]
        return cost_of_errors(experiment, dict(self.settings.errors), draws, context.workers, context.report)


@dataclass(frozen=True)
class Ranking:
    """The features' importances, with the largest first, and the title of the score that they are losses of."""

    losses: list[Loss]
    of: int
    """How many features get noise, tried or not."""
    metric: str


class RankFeatures(Spec[Ranking], frozen=True):
    """The job that measures feature importance."""

    title = "Replacing one feature at a time"
    version = 6
    settings: NoiseSettings
    training: TrainedOn = "pool"
    most: int = RANKED_FEATURES
    """How many of the most predictive features are tried."""

    @property
    def model_keys(self) -> tuple[str, ...]:
        return self.settings.models

    def run(self, context: JobContext) -> Ranking:
        experiment = _experiment(context, self.settings, self.training)
        chosen = experiment.design.noisy_features(experiment.cases)
        most_predictive = np.argsort(-separation(context.analysis.cases)[chosen], kind="stable")
        tried = sorted(np.array(chosen)[most_predictive[: self.most]].tolist())
        losses = rank_features(experiment, tried, context.workers, context.report)
        return Ranking(losses, len(chosen), experiment.metric.title)


@dataclass(frozen=True)
class OwnNoise:
    """Each column's own DDR."""

    columns: list[ColumnDDR]


class EstimateOwnNoise(Spec[OwnNoise], frozen=True):
    """The job that estimates how noisy each column already is."""

    title = "Comparing the columns"
    version = 2

    def run(self, context: JobContext) -> OwnNoise:
        return OwnNoise(estimate_ddr(context.analysis.cases))

    def is_quick(self, context: JobContext) -> bool:
        return len(context.analysis.table.features) <= 20 and context.analysis.size <= 2_000_000
