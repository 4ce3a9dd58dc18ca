"""The view and the operations of an analysis's DDR curves."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

from ...errors import InputError, check_choice
from ...jobs.job import Job
from ...noise.experiment import METRICS
from ...noise.real_errors import checked_errors
from ...noise.result import ErrorCosts, NoiseResult
from ...reading.cells import typed_number
from ...storage.state import AnalysisState
from ..edits import operation
from ..shared.kept import Tick, Typed, change_settings, kept_settings, typed_value
from ..shared.real_errors import NOISE_KEY, real_errors
from ..shared.training import trained_on
from ..workspace import Workspace
from .jobs import CostErrors, EstimateOwnNoise, OwnNoise, RankFeatures, Ranking, TraceCurves
from .settings import NoiseSettings

_Scored = TypeVar("_Scored", NoiseResult, ErrorCosts)


class Noise:
    """A view of the stored state at one moment, which names the jobs about noise."""

    def __init__(self, workspace: Workspace, analysis: AnalysisState) -> None:
        self._workspace = workspace
        self.analysis = analysis
        self.kept = kept_settings(workspace, analysis, NoiseSettings, NOISE_KEY)
        self.trained_on = trained_on(workspace, analysis)

    @cached_property
    def settings(self) -> NoiseSettings:
        """The stored settings with every default filled in, and without what no longer fits the table."""
        analysis = self.analysis
        kept = self.kept
        cases = analysis.cases
        own = analysis.model_key
        models = [key for key in kept.models if key in analysis.trainable_models]
        if not models:
            models = [own, "linear" if cases.classes is None else "logistic", "tree"]
        elif own in models or kept.chosen_with not in (None, own):  # the headline is about the first
            models = [own, *models]
        resolved = kept.but(
            models=[key for key in dict.fromkeys(models) if key in analysis.trainable_models],
            chosen_with=None,
            errors=(),
            metric=kept.metric if kept.metric in METRICS[cases.task] else METRICS[cases.task][0],
            features=[name for name in kept.features if name in cases.schema.names],
        )
        return resolved.without("when", "features") if resolved.noise == "labels" else resolved

    @cached_property
    def curves(self) -> Job[NoiseResult]:
        """The job that computes the curves."""
        return self._workspace.jobs.ensure(self.analysis, TraceCurves(self.settings, self.trained_on))

    def ranking_of(self, count: int) -> Job[Ranking]:
        """The job that measures the first model's importances of the `count` most predictive features."""
        first = self.settings.but(models=self.settings.models[:1])
        return self._workspace.jobs.ensure(self.analysis, RankFeatures(first, self.trained_on, count))

    @cached_property
    def errors(self) -> dict[str, float]:
        """The real errors that the user gave, for the features that are still numeric."""
        return real_errors(self._workspace, self.analysis)

    @property
    def error_costs(self) -> Job[ErrorCosts] | None:
        """The job that scores the models with the real errors, or None if none apply."""
        if not self.errors or self.settings.noise == "labels":
            return None
        settings = self.settings.but(errors=sorted(self.errors.items()))
        return self._workspace.jobs.ensure(self.analysis, CostErrors(settings, self.trained_on))

    @property
    def own_noise(self) -> Job[OwnNoise]:
        """The job that estimates each column's own DDR."""
        return self._workspace.jobs.ensure(self.analysis, EstimateOwnNoise())

    def needs(self) -> list[Job[Any]]:
        """The jobs without which the report has no section on noise."""
        return [self.curves]

    def extras(self) -> list[Job[Any] | None]:
        """The jobs that add to that section."""
        return [self.error_costs]

    def named(self, result: _Scored) -> _Scored:
        """A result with the user's names for the classes in its metric's title."""
        return replace(result, metric_title=self.analysis.cases.with_class_names(result.metric_title))


@operation()
def set_error(workspace: Workspace, analysis: AnalysisState, feature: str, value: str) -> None:
    """Set one measurement's real error. An empty value, or 0, removes it."""
    if "%" in value:
        raise InputError(f"Give the error in the units of {feature}, and not as a percentage of its value.")
    typed = value.strip().removeprefix("±").removeprefix("+-").removeprefix("+/-").strip()
    given = checked_errors(analysis.cases, {feature: typed_number(typed) if typed else 0})
    errors = dict(Noise(workspace, analysis).kept.errors) | given
    nonzero = [(name, size) for name, size in errors.items() if size]
    change_settings(workspace, analysis, NoiseSettings, NOISE_KEY, errors=nonzero)


@operation(any_revision=True)
def change(workspace: Workspace, analysis: AnalysisState, name: str, value: Typed) -> None:
    """Change one setting of the curves."""
    noise = Noise(workspace, analysis)
    changes = {name: typed_value(noise.settings if name == "models" else noise.kept, name, value)}
    if name == "models":
        if isinstance(value, Tick):
            check_choice("model", value.item, analysis.trainable_models)
        _check_models(noise, changes[name])
        changes["chosen_with"] = analysis.model_key
    change_settings(workspace, analysis, NoiseSettings, NOISE_KEY, **changes)


def _check_models(noise: Noise, models: Collection[str]) -> None:
    """Refuse to go without any model, or without the analysis's own if that can be refitted."""
    if not models:
        raise InputError("Keep at least one model. Tick another one first.")
    analysis = noise.analysis
    own = analysis.model_key
    if own in noise.settings.models and own not in models and analysis.model(own).estimator is not None:
        raise InputError(
            f"{analysis.models[own]} is the model of this analysis, so its curve stays. To change that, choose another "
            "model on the Model page."
        )
