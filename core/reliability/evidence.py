"""Why one case scores as it does."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Rows
from .calibration import share_below
from .vicinity import Measures, Vicinities

_TELLING_SHARE = 0.1
_FEATURES_NAMED = 3


@dataclass(frozen=True, eq=False)
class Evidence:
    measures: Measures
    percentile: float
    """The share of training cases whose neighbours are nearer than this case's."""
    radius_multiple: float | None
    """The distance to its k-th neighbour over the typical one; None if that is 0."""
    neighbors: Rows
    """As rows of the table."""
    distances: Floats
    unusual: list[int]
    """The features that most set it apart from its neighbours, by their share of the squared distance."""
    beyond: list[int]
    """The features in which it lies outside the training rows' range, or has a category that they lack."""


def gather_evidence(vicinities: Vicinities, values: Floats, row: int | None = None) -> Evidence:
    """A case that is a `row` of the table is left out of its own vicinity, with its group."""
    point, own = vicinities.encoder.transform(values[None]), -1 if row is None else vicinities.position[row]
    distances, places = vicinities.nearest(point, None if row is None else vicinities.left_out_by(np.array([row])))
    measures = vicinities.own.take(np.array([own])) if own >= 0 else vicinities.measures_of(point, distances, places)
    gaps = np.bincount(
        vicinities.encoder.features, ((vicinities.points[places[0]] - point) ** 2).mean(axis=0), len(values)
    )
    shares = gaps / (gaps.sum() or 1)
    typical = float(np.median(vicinities.own.radius))
    return Evidence(
        measures,
        float(share_below(measures.radius, vicinities.own.radius)[0]),
        float(measures.radius[0] / typical) if typical else None,
        vicinities.training[places[0]],
        distances[0],
        [f for f in np.argsort(-shares)[:_FEATURES_NAMED].tolist() if shares[f] >= _TELLING_SHARE],
        np.flatnonzero(vicinities.encoder.beyond(values[None])[0]).tolist(),
    )
