"""Choose the levels and the number of draws from the scores so far, where the user has set none."""

import math
from itertools import pairwise

import numpy as np

from ..arrays import Floats, Mask
from ..models.learner import Learner
from ..models.model import Model
from .experiment import Experiment
from .result import place_of_drop

_FIRST_LEVELS = (0, 0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 1)
"""They are closer at both ends, where the signal or the noise grows with a square root."""
_FEWEST_DRAWS = 5
_FEWEST_DRAWS_IF_SLOW = 3
_USUAL_LEVELS = 10
_SECONDS_A_MODEL = 15
_STANDARD_ERROR = 0.01
_AREA_ERROR = 0.001
"""The most by which a straight line between two levels may change the area."""


def first_draws(experiment: Experiment) -> int:
    """The number of draws to start with. By time, all are made, since only together do they cover the period."""
    if experiment.design.draws is None and experiment.cases.structure.times is None:
        return min(_FEWEST_DRAWS, experiment.most_draws)
    return experiment.most_draws


def affordable_draws(experiment: Experiment, model: Model, fits_a_draw: int = _USUAL_LEVELS) -> int:
    """The most draws that a model gets. Only a slow built-in model gets fewer than the experiment has."""
    cases = experiment.cases
    if model.cost is None or experiment.design.draws is not None or cases.structure.times is not None:
        return experiment.most_draws
    train, _ = experiment.split(0)
    seconds = fits_a_draw * Learner(model, cases, train).seconds(len(train))
    return min(max(int(_SECONDS_A_MODEL / seconds), _FEWEST_DRAWS_IF_SLOW), experiment.most_draws)


def draws_needed(experiment: Experiment, values: Floats) -> int:
    """The number of draws that brings the standard error of their mean to 0.01, given the values of those so far."""
    if len(values) == experiment.most_draws:
        return len(values)
    needed = math.ceil(values.var(ddof=1) / _STANDARD_ERROR**2)
    return min(max(needed, len(values)), experiment.most_draws)


def draws_of_a_curve(experiment: Experiment, ddr: Floats, scores: Floats, baseline: float) -> int:
    """The draws needed for a curve's area, and for its loss where it first falls clearly. `scores` has a row a draw."""
    needed = draws_needed(experiment, np.asarray(np.trapezoid(scores, ddr)))
    drop = place_of_drop(scores.mean(axis=0).tolist(), baseline)
    if drop is None:
        return needed
    return max(needed, draws_needed(experiment, scores[:, -1] - scores[:, drop]))


def first_levels(experiment: Experiment) -> Mask:
    """Mark the design's levels that every curve gets."""
    design = experiment.design
    return np.isin(design.ddr, _FIRST_LEVELS if design.levels is None else design.ddr)


def levels_needed(ddr: Floats, used: Mask, scores: Floats, baseline: float) -> Mask:
    """Mark the `used` levels, and one more within each gap where the curve bends or first falls clearly.

    `scores` are the test scores, with a row for each draw and a column for each used level.
    """
    is_split = _trapezoid_errors(ddr[used], scores) > _AREA_ERROR
    drop = place_of_drop(scores.mean(axis=0).tolist(), baseline)
    if drop is not None:
        is_split[drop] = True
    needed = used.copy()
    middles = np.array([(low + high) // 2 for low, high in pairwise(np.flatnonzero(used))])
    needed[middles[is_split]] = True
    return needed


def _trapezoid_errors(ddr: Floats, scores: Floats) -> Floats:
    """Estimate the trapezoid rule's error in each gap, from the curvature at its ends that chance does not explain."""
    gaps = np.diff(ddr)
    curvatures = 2 * np.diff(np.diff(scores) / gaps) / (gaps[:-1] + gaps[1:])
    by_chance = 2 * curvatures.std(axis=0) / np.sqrt(max(len(scores) - 1, 1))
    clear = np.pad(np.abs(curvatures.mean(axis=0)) - by_chance, 1)
    return np.asarray(np.maximum(clear[:-1], clear[1:]) * gaps**3 / 12)
