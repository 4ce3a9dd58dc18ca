"""RU scores of an analysis: its pool is the training data, and the other rows show whether the scores help."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from ..arrays import AnyArray, Floats, Rows
from ..reliability.maps import RUMap, Scorer, ru_map, two_feature_scorer
from ..reliability.vicinity import Calibration, Measures, Vicinities, share_below
from .analysis import Analysis

WARNING_LEVEL = 0.5
"""From this weakRU on, a case is more likely than not to be unusual or ambiguous."""


@dataclass(frozen=True)
class RUSettings:
    k: int = 10
    outlier_ratio: float = 0.1


@dataclass(frozen=True, eq=False)
class Evidence:
    """Why one case scores as it does."""

    scores: dict[str, float]
    percentile: float
    """The share of training cases whose neighbours are nearer than this case's."""
    radius_multiple: float | None
    """The distance to its k-th neighbour over the typical one; None if that is 0."""
    neighbors: Rows
    distances: Floats


@dataclass(frozen=True)
class Warnings:
    """The model's errors on unseen cases with and without a warning: the share wrong, or the mean error."""

    warned: int
    unseen: int
    error_warned: float | None
    error_others: float | None


class Reliability:
    """Built from the measures of a finished `vicinity` job."""

    def __init__(self, analysis: Analysis, settings: RUSettings, measured: pd.DataFrame) -> None:
        self._cases, self._split, self._k = analysis.cases, analysis.split, settings.k
        self._calibration = Calibration(outlier_ratio=settings.outlier_ratio)
        self._measures = Measures(measured["radius"].to_numpy(), measured["disagreement"].to_numpy())
        self._flat_scorer = lru_cache(maxsize=2)(self._build_flat_scorer)
        self.map = lru_cache(maxsize=4)(self._build_map)

    @cached_property
    def _scorer(self) -> Scorer:
        vicinities = Vicinities(self._cases, self._split.pool, self._k)
        return Scorer(vicinities, self._measures.take(self._split.pool), self._calibration)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Every row's scores; a pool row is left out of its own vicinity."""
        return self._scorer.scores(self._measures)

    def _build_flat_scorer(self, features: tuple[int, int]) -> Scorer:
        return two_feature_scorer(self._cases, self._split.pool, features, self._k, self._calibration)

    def _build_map(self, features: tuple[int, int], through: int | None) -> RUMap:
        """The two features alone, or a slice through a row."""
        if through is None:
            return ru_map(self._flat_scorer(features), features)
        return ru_map(self._scorer, features, self._cases.values[through])

    def of_row(self, row: int) -> Evidence:
        return _evidence(self._scorer, self._cases.values[[row]], np.array([row]))

    def of_point(self, features: tuple[int, int], point: tuple[float, float], through: int | None) -> Evidence:
        """A point of the map that `map` draws for the same `features` and `through`."""
        if through is None:
            return _evidence(self._flat_scorer(features), np.array([point], dtype=float), None)
        values = self._cases.values[[through]]
        values[0, list(features)] = point
        return _evidence(self._scorer, values, None)

    def riskiest_unseen(self) -> int:
        unseen = self._split.unseen
        return int(unseen[np.argmax((self.scores["weak_ru"] + self.scores["strong_ru"]).to_numpy()[unseen])])

    def warnings(self, predicted: AnyArray) -> Warnings:
        unseen = self._split.unseen
        truth, guess = self._cases.y[unseen], predicted[unseen]
        errors = np.abs(truth - guess) if self._cases.classes is None else truth != guess
        warned = self.scores["weak_ru"].to_numpy()[unseen] >= WARNING_LEVEL
        among, others = (float(errors[part].mean()) if part.any() else None for part in (warned, ~warned))
        return Warnings(int(warned.sum()), len(unseen), among, others)


def _evidence(scorer: Scorer, values: Floats, row: Rows | None) -> Evidence:
    distances, neighbors = scorer.vicinities.neighbors(values, row)
    measures = scorer.vicinities.measure(values, row)
    typical = float(np.median(scorer.training.radius))
    return Evidence(
        scores={str(name): float(score) for name, score in scorer.scores(measures).iloc[0].items()},
        percentile=float(share_below(measures.radius, scorer.training.radius)[0]),
        radius_multiple=float(measures.radius[0] / typical) if typical else None,
        neighbors=neighbors[0],
        distances=distances[0],
    )
