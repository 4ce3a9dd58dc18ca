"""What the real errors of some measurements, given in their own units, would cost."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..arrays import Floats, Mask, Rows
from ..errors import InputError, check_choice, check_range
from ..parallel import Progress, Workers, map_in_order, no_progress
from ..reading.cells import column_name
from ..tables.cases import Cases
from ..tables.encoder import medians
from ..tables.schema import is_flag
from .domain import add_noise_within
from .experiment import Experiment
from .margins import margin_of_error
from .result import ErrorCost, ErrorCosts
from .sampling import add_noise

_TIMES = (0, 1, 2)
_LARGEST = 1e100


def checked_errors(cases: Cases, errors: Mapping[Any, float]) -> dict[str, float]:
    """The errors by the names of their features. One that is negative, or not of a numeric feature, is refused."""
    checked = {column_name(name): error for name, error in errors.items()}
    for name, error in checked.items():
        check_choice("feature", name, cases.schema.names)
        if not cases.schema.is_numeric[cases.schema.names.index(name)]:
            raise InputError(f"{name!r} is a category, so its error has no size. Choose a numeric feature.")
        check_range(f"The error of {name!r}", error, 0, np.inf)
        if error > _LARGEST:
            raise InputError(f"The error of {name!r} is too large to compute with. Give it in the column's own units.")
    return {name: float(error) for name, error in checked.items()}


def measurement_spreads(cases: Cases) -> dict[str, float]:
    """The standard deviation of each measurement: each numeric feature that varies and is no flag."""
    spreads = {}
    for feature in np.flatnonzero(cases.schema.is_numeric):
        column = cases.values[:, feature]
        if not np.isnan(column).all() and not is_flag(column):
            spreads[cases.schema.names[feature]] = float(np.nanstd(column))
    return {name: spread for name, spread in spreads.items() if spread}


def add_errors(
    cases: Cases, sizes: Floats, train: Rows, rng: np.random.Generator, shape: str, coded: Mask | None = None
) -> Floats:
    """The features' values with errors of these standard deviations added. A missing value stays missing.

    With `coded`, the features that a model takes for categories, every value stays valid for its column.
    """
    ratios = _signal_ratios(cases.values[train], sizes)
    if coded is None:
        noisy = add_noise(cases.schema, cases.values, train, ratios, rng, shape, on_top=True)
    else:
        noisy = add_noise_within(cases, coded, train, ratios, rng, shape, on_top=True)
    return np.where(np.isnan(cases.values) | (ratios == 1), cases.values, noisy)


def _signal_ratios(values: Floats, sizes: Floats) -> Floats:
    """The share of each feature's variance that is signal, once errors of these sizes are added."""
    variances = np.where(np.isnan(values), medians(values), values).var(axis=0)
    return np.asarray(np.divide(variances, variances + sizes**2, out=np.ones(len(sizes)), where=variances > 0))


def cost_of_errors(
    experiment: Experiment,
    errors: Mapping[Any, float],
    draws: Sequence[int],
    workers: Workers = 1,
    progress: Progress = no_progress,
) -> ErrorCosts:
    """Score the models without the errors, with them, and with twice them, each in its own number of `draws`.

    Each error is a standard deviation, and comes on top of any error that the table already holds.
    """
    design = experiment.design
    names = experiment.cases.schema.names
    errors = checked_errors(experiment.cases, errors)
    if design.noise == "labels":
        raise InputError("Measurement errors are noise on the features. Choose a noise other than wrong labels.")
    sizes = np.array([errors.get(name, 0.0) for name in names])
    scores = np.full((len(draws), max(draws), len(_TIMES)), np.nan)
    points = [
        (draw, times, [model for model, count in enumerate(draws) if draw < count])
        for draw in range(max(draws))
        for times in _TIMES
    ]
    computed = map_in_order(partial(_scores, replace(experiment, on_top=True), sizes), points, workers)
    for done, ((draw, times, models), score) in enumerate(zip(points, computed, strict=True), 1):
        scores[models, draw, times] = score
        progress(done / len(points))
    costs = []
    for title, own, count in zip(experiment.titles, scores, draws, strict=True):
        by_draw = own[:count]
        as_measured, with_errors, with_twice = by_draw.mean(axis=0).tolist()
        margin = margin_of_error(by_draw[:, 0] - by_draw[:, 1], experiment.cases)
        costs.append(ErrorCost(title, as_measured, with_errors, with_twice, margin))
    return ErrorCosts(errors, experiment.metric.name, experiment.metric.title, costs)


def _scores(experiment: Experiment, sizes: Floats, point: tuple[int, int, list[int]]) -> Floats:
    """Some models' test scores in one draw, with a multiple of the errors added."""
    draw, times, models = point
    values = experiment.cases.values[experiment.split(draw)[0]]
    return experiment.scores(draw, _signal_ratios(values, times * sizes), models)[:, 1]
