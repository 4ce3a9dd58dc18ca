"""RU scores over a grid of two features."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..arrays import Floats, Rows
from ..data.cases import Cases
from ..data.encoder import medians
from .vicinity import Calibration, Measures, Vicinities

_GRID_SIDE = 80
_MARGIN = 0.08


@dataclass(frozen=True, eq=False)
class Scorer:
    """Training rows with their own measures: all that is needed to score any case."""

    vicinities: Vicinities
    training: Measures
    calibration: Calibration

    def scores(self, measures: Measures) -> pd.DataFrame:
        classes = self.vicinities.cases.classes
        return self.calibration.scores(measures, self.training, None if classes is None else len(classes))


@dataclass(frozen=True, eq=False)
class RUMap:
    """Scores with a row for each `y` and a column for each `x`. On a category's axis the values are codes."""

    features: tuple[int, int]
    x: Floats
    y: Floats
    strong_ru: Floats
    weak_ru: Floats


def two_feature_scorer(
    cases: Cases, training: Rows, features: tuple[int, int], k: int, calibration: Calibration
) -> Scorer:
    """A scorer that knows only two of the features, as in the paper's figures."""
    pair = list(features)
    flat = replace(cases, schema=cases.schema.subset(pair), values=cases.values[:, pair])
    vicinities = Vicinities(flat, training, k)
    return Scorer(vicinities, vicinities.measure_rows(training), calibration)


def ru_map(scorer: Scorer, features: tuple[int, int], through: Floats | None = None) -> RUMap:
    """Map two features. With `through`, the others keep that case's values; else the scorer has only two."""
    cases = scorer.vicinities.cases
    columns = (0, 1) if through is None else features
    x, y = (_grid_axis(cases, column) for column in columns)
    grid = np.tile(np.zeros(2) if through is None else through, (len(x) * len(y), 1))
    grid[:, columns[0]], grid[:, columns[1]] = np.tile(x, len(y)), np.repeat(y, len(x))
    scores = scorer.scores(scorer.vicinities.measure(grid))
    strong, weak = (scores[name].to_numpy().reshape(len(y), len(x)) for name in ("strong_ru", "weak_ru"))
    return RUMap(features, x, y, strong, weak)


def _grid_axis(cases: Cases, feature: int) -> Floats:
    if (levels := cases.schema.levels[feature]) is not None:
        return np.arange(max(len(levels), 1), dtype=float)
    column = cases.values[:, feature]
    column = np.where(np.isnan(column), medians(column[:, None]), column)
    margin = _MARGIN * (np.ptp(column) or 1)
    return np.linspace(column.min() - margin, column.max() + margin, _GRID_SIDE)
