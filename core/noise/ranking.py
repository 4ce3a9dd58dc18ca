"""Which measurements matter: spoil one feature at a time, and see what the score loses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..errors import InputError
from ..parallel import Progress, Workers, map_in_order, no_progress
from .curve import margin_of_error
from .experiment import Experiment


@dataclass(frozen=True)
class Loss:
    feature: str
    loss: float
    margin: float | None


def rank_features(
    experiment: Experiment, features: Sequence[int], workers: Workers = 1, progress: Progress = no_progress
) -> list[Loss]:
    """What the first model's test score loses when each feature alone is pure noise; the largest loss first."""
    if experiment.design.noise == "labels":
        raise InputError("Noise on the labels cannot rank the features. Choose a noise on the features.")
    points = [(draw, feature) for draw in range(experiment.design.draws) for feature in (None, *features)]
    scores = []
    for score in map_in_order(partial(_score, experiment), points, workers):
        scores.append(score)
        progress(len(scores) / len(points))
    table, names = np.reshape(scores, (experiment.design.draws, -1)), experiment.cases.schema.names
    losses = (table[:, :1] - table[:, 1:]).T
    found = [Loss(names[f], float(own.mean()), margin_of_error(own)) for f, own in zip(features, losses, strict=True)]
    return sorted(found, key=lambda one: -one.loss)


def _score(experiment: Experiment, point: tuple[int, int | None]) -> float:
    ratios = (np.arange(len(experiment.cases.schema.names)) != point[1]).astype(float)
    return float(experiment.scores(point[0], ratios)[0, 1])
