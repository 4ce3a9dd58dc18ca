"""The answer of `Analysis.noise` and of `surelens noise`."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from ...errors import InputError, check_range
from ...noise.estimate import ColumnDDR
from ...noise.ranking import Loss
from ...noise.real_errors import checked_errors
from ...noise.result import NoiseResult
from ...reading.cells import column_name
from ...storage.state import AnalysisState
from ...summary import Summary, with_summary
from ..shared.model_names import keys_of
from ..shared.table_notes import table_notes
from ..workspace import Workspace
from .curves import Noise
from .jobs import EstimateOwnNoise, design_of
from .settings import RANKED_FEATURES, NoiseSettings
from .text import column_note, noise_answer


@dataclass(frozen=True, repr=False)
class NoiseAnswer(NoiseResult):
    """The curves, with whatever else was asked for."""

    losses: list[Loss] | None = None
    """With `rank`: what the first model loses when a feature, or a group of correlated ones, is pure noise."""
    columns: list[ColumnDDR] | None = None
    """With `estimate`: each column's own DDR."""

    def to_dict(self) -> dict[str, Any]:
        """The JSON of `surelens noise`."""
        result = asdict(self)
        if self.columns is None:
            del result["columns"]
        losses = result.pop("losses")
        if losses is not None:
            result["losses"] = [loss for loss in losses if loss["count"] == 1]
            result["group_losses"] = [loss for loss in losses if loss["count"] > 1]
        return result


def measure_noise(
    workspace: Workspace,
    analysis: AnalysisState,
    keywords: Mapping[str, Any],
    *,
    models: str | Iterable[str] | None,
    errors: Mapping[Any, float] | None,
    rank: bool | int,
    estimate: bool,
) -> NoiseAnswer:
    """Compute the curves and whatever else is asked for. `Analysis.noise` explains the arguments."""
    noise = Noise(workspace, analysis)
    noise.settings = _settings(noise, keywords, models)
    if errors is not None:
        noise.errors = checked_errors(analysis.cases, errors) if errors else {}
    if noise.settings.noise == "labels" and (errors or rank):
        raise InputError(
            "Noise on the labels cannot rank the features or take real errors. Choose a noise on the features."
        )

    costs = noise.error_costs.result if noise.error_costs else None
    curves = noise.curves.result
    notes = [*(column_note(analysis) if models is None else []), *curves.notes]
    losses = None
    if rank:
        ranking = noise.ranking_of(RANKED_FEATURES if rank is True else _count(rank)).result
        losses = ranking.losses
        ranked = sum(loss.count == 1 for loss in losses)
        if ranked < ranking.of:
            notes.append(f"Only the {ranked:,} most predictive of {ranking.of:,} features were ranked.")
    columns = workspace.jobs.ensure(analysis, EstimateOwnNoise()).result.columns if estimate else None

    notes = list(dict.fromkeys([*notes, *table_notes(analysis)]))
    answer = NoiseAnswer(**vars(replace(curves, errors=costs, notes=notes)), losses=losses, columns=columns)
    header = ["Model", "Mean score (area)", "As measured", "Pure noise"]
    rows = [
        [curve.title, *(f"{score:z.3f}" for score in (curve.auc, curve.test[-1], curve.test[0]))]
        for curve in curves.curves
    ]
    return with_summary(answer, Summary(noise_answer(curves, analysis, noise.settings.features), header, rows))


def _settings(noise: Noise, keywords: Mapping[str, Any], models: str | Iterable[str] | None) -> NoiseSettings:
    """The page's settings with the caller's changes. One that does not fit the table is refused, not dropped."""
    keywords = dict(keywords)
    features = keywords.get("features")
    if features is not None:
        names = [features] if isinstance(features, str) else list(map(column_name, features))
        if not names:
            raise InputError("Choose at least one feature to get noise.")
        keywords["features"] = names
    settings = noise.settings.with_keywords(keywords)
    if models is not None:
        settings = settings.but(models=keys_of(noise.analysis, models))
    design_of(settings)  # refuses settings that do not go together
    return settings


def _count(rank: int) -> int:
    """Check the number of features to rank."""
    check_range("rank", rank, 1, np.inf, whole=True)
    return int(rank)
