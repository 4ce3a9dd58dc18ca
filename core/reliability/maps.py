"""A grid over two features, measured."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..data.cases import Cases
from ..data.encoder import medians
from .vicinity import Measures, Vicinities

_GRID_SIDE = 80
_MARGIN = 0.08


@dataclass(frozen=True, eq=False)
class Grid:
    """A point for each `y` and each `x`, row by row. On a category's axis the values are codes."""

    x: Floats
    y: Floats
    values: Floats
    measures: Measures


def measure_grid(vicinities: Vicinities, features: tuple[int, int], through: Floats) -> Grid:
    """Two features vary, and any others keep the values of `through`."""
    x, y = (_grid_axis(vicinities.cases, feature) for feature in features)
    values = np.tile(through, (len(x) * len(y), 1))
    values[:, features[0]], values[:, features[1]] = np.tile(x, len(y)), np.repeat(y, len(x))
    return Grid(x, y, values, vicinities.measure(values))


def _grid_axis(cases: Cases, feature: int) -> Floats:
    if (levels := cases.schema.levels[feature]) is not None:
        return np.arange(max(len(levels), 1), dtype=float)
    column = cases.values[:, feature]
    column = np.where(np.isnan(column), medians(column[:, None]), column)
    margin = _MARGIN * (np.ptp(column) or 1)
    return np.linspace(column.min() - margin, column.max() + margin, _GRID_SIDE)
