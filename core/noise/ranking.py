"""Feature importance: the score that is lost when one feature at a time is replaced by noise."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..parallel import Progress, Workers, map_in_order, no_progress
from ..tables.stand_ins import stand_ins
from ..words import listed
from .effort import affordable_draws, draws_needed, first_draws
from .experiment import Experiment
from .margins import margin_of_error

_NAMED = 4


@dataclass(frozen=True)
class Loss:
    """The mean loss of test score when one feature, or one group, is pure noise."""

    feature: str
    loss: float
    margin: float | None
    """Half of its 95% interval; None with a single draw."""
    count: int = 1
    """Above 1, it is a group of correlated features that are replaced together."""
    draws: int = 1


def rank_features(
    experiment: Experiment, features: Sequence[int], workers: Workers = 1, progress: Progress = no_progress
) -> list[Loss]:
    """Measure the first model's loss for each feature and each correlated group, with the largest first."""
    if experiment.design.noise == "labels":
        raise InputError("Noise on the labels cannot rank the features. Choose a noise on the features.")
    sets = [[feature] for feature in features] + stand_ins(experiment.cases, features)
    drops = _drops(experiment, sets, workers, progress)
    names = experiment.cases.schema.names
    losses = []
    for replaced, drop in zip(sets, drops, strict=True):
        name = listed((names[feature] for feature in replaced), limit=_NAMED)
        margin = margin_of_error(drop, experiment.cases)
        losses.append(Loss(name, float(drop.mean()), margin, len(replaced), len(drop)))
    return sorted(losses, key=lambda one: -one.loss)


def _drops(experiment: Experiment, sets: list[list[int]], workers: Workers, progress: Progress) -> list[Floats]:
    """For each set of features, the loss in each of the draws that it needs."""
    replaced = [[], *sets]  # the first gives the score without noise
    scores = np.full((len(replaced), experiment.most_draws), np.nan)
    limit = affordable_draws(experiment, experiment.models[0], len(replaced))
    counts = [min(first_draws(experiment), limit)] * len(sets)
    while True:
        is_wanted = np.arange(experiment.most_draws) < np.array([max(counts), *counts])[:, None]
        places = np.argwhere(is_wanted & np.isnan(scores)).tolist()
        points = [(draw, replaced[row]) for row, draw in places]
        computed = map_in_order(partial(_score, experiment), points, workers)
        for (row, draw), score in zip(places, computed, strict=True):
            scores[row, draw] = score
            progress(float(np.isfinite(scores).mean()))
        drops = [scores[0, :count] - own[:count] for own, count in zip(scores[1:], counts, strict=True)]
        needed = [min(draws_needed(experiment, drop), limit) for drop in drops]
        if needed == counts:
            progress(1)
            return drops
        counts = needed


def _score(experiment: Experiment, point: tuple[int, list[int]]) -> float:
    """The first model's test score in one draw, with some features replaced by noise."""
    draw, replaced = point
    ratios = np.ones(len(experiment.cases.schema.names))
    ratios[replaced] = 0
    return float(experiment.scores(draw, ratios, [0])[0, 1])
