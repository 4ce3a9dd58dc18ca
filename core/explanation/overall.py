"""What a model relies on over many cases: each column's mean contribution, and the partial dependence on one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.stats import t

from ..arrays import Floats, Rows
from ..errors import InputError
from ..parallel import Progress, Workers, no_progress
from ..randomness import stream
from ..tables.cases import Cases
from .contributions import Explainer, Scale

_MOST_CASES = 200
_VARIED_CASES = 1_000
_FEWEST_CASES = 20
_MOST_CELLS = 100_000
_MOST_SECONDS = 10
_FIRST_CASES = 20
_MOST_POINTS = 20
_TRIMMED = 0.01


@dataclass(frozen=True)
class MeanContribution:
    """The mean size of one column's contributions."""

    column: str
    size: float
    margin: float | None
    """Half of its 95% interval; None if every case was explained."""


@dataclass(frozen=True)
class MeanContributions:
    """Every column's mean contribution, with the largest first."""

    columns: list[MeanContribution]
    scale: Scale
    explained: int
    """How many cases were explained."""
    of: int
    """How many they stand for."""
    notes: list[str]


@dataclass(frozen=True)
class Dependence:
    """The mean output for some cases, with one feature set to each of some values in all of them."""

    column: str
    values: list[float]
    """In the form of `Cases.values`."""
    outputs: list[list[float]]
    """For each value, the mean output for each class, or the one mean number."""
    scale: Scale
    cases: int
    is_complete: bool
    """Whether these are all the values that the training rows have."""


def _sample(explainer: Explainer, rows: Rows, seed: int) -> Rows:
    """Draw the rows to explain, in random order. A very wide table gets fewer, and so does a slow built-in model."""
    cases = explainer.learner.cases
    count = min(_MOST_CELLS // len(cases.schema.names), _MOST_CASES)
    if count * explainer.seconds_a_case > _MOST_SECONDS:
        count = int(_MOST_SECONDS / explainer.seconds_a_case)
    return _shuffled(cases, rows, seed)[: max(count, _FEWEST_CASES)]


def _shuffled(cases: Cases, rows: Rows, seed: int) -> Rows:
    return stream("explained cases", seed).permutation(_counted(cases, rows))


def _counted(cases: Cases, rows: Rows) -> Rows:
    """Leave out the rows that have no weight, and refuse to go on without any."""
    rows = rows if cases.weights is None else rows[cases.weights[rows] > 0]
    if not len(rows):
        raise InputError("There is no case to explain. Select some rows that have a weight.")
    return rows


def _weights(cases: Cases, rows: Rows) -> Floats:
    weights = np.ones(len(rows)) if cases.weights is None else cases.weights[rows]
    return np.asarray(weights / weights.sum())


def mean_contributions(
    explainer: Explainer,
    rows: Rows,
    seed: int,
    workers: Workers = 1,
    report: Callable[[float, Callable[[], MeanContributions] | None], None] = lambda share, so_far: None,
) -> MeanContributions:
    """Average the size of each column's contributions over a sample of the rows.

    `report` is told the share that is done and, after the first few cases, how to get a rough result.
    """
    cases = explainer.learner.cases
    sample = _sample(explainer, rows, seed)
    total = len(_counted(cases, rows))
    first, rest = np.split(sample, [_FIRST_CASES])
    early = explainer.of_rows(first, workers, lambda share: report(share * len(first) / len(sample), None))
    so_far = None
    if (early.failures == "").any():
        so_far = partial(_averaged, explainer, first, early.values, total)
    late = explainer.of_rows(rest, workers, lambda share: report(1 - (1 - share) * len(rest) / len(sample), so_far))
    values = np.vstack([early.values, late.values])
    if np.isnan(values).all():
        raise InputError(early.failures[0])
    return _averaged(explainer, sample, values, total)


def _averaged(explainer: Explainer, rows: Rows, values: Floats, total: int) -> MeanContributions:
    """Average the sizes. The interval is that of a simple random sample from `total` rows."""
    answered = ~np.isnan(values).any(axis=1)
    count = int(answered.sum())
    weights = _weights(explainer.learner.cases, rows[answered])
    sizes = np.abs(values[answered])
    means = weights @ sizes
    margins: list[float | None] = [None] * len(means)
    if count > 1 and len(rows) < total:
        variances = np.square(weights) @ np.square(sizes - means) * count / (count - 1) * (1 - len(rows) / total)
        margins = (t.ppf(0.975, count - 1) * np.sqrt(variances)).tolist()
    columns = list(map(MeanContribution, explainer.columns, means.tolist(), margins))
    notes = list(explainer.notes)
    if count < len(rows):
        notes.append(f"The model failed on {len(rows) - count:,} of the {len(rows):,} cases, which are left out.")
    return MeanContributions(sorted(columns, key=lambda one: -one.size), explainer.scale, count, total, notes)


def partial_dependence(
    explainer: Explainer, training: Rows, rows: Rows, feature: int, seed: int, progress: Progress = no_progress
) -> Dependence:
    """Set one feature to values of the `training` rows in a sample of the `rows`, and average the model's output."""
    cases = explainer.learner.cases
    sample = _shuffled(cases, rows, seed)[:_VARIED_CASES]
    known = cases.values[training, feature]
    known = known[~np.isnan(known)]
    grid = _grid(known, is_numeric=bool(cases.schema.is_numeric[feature]))
    values = cases.values[sample]
    outputs: list[list[float]] = []
    for value in grid:
        values[:, feature] = value
        outputs.append((_weights(cases, sample) @ explainer.outputs_with(sample, values)).tolist())
        progress(len(outputs) / len(grid))
    is_complete = len(grid) == len(np.unique(known))
    return Dependence(cases.schema.names[feature], grid.tolist(), outputs, explainer.scale, len(sample), is_complete)


def _grid(known: Floats, *, is_numeric: bool) -> Floats:
    """Choose values that occur: all of a few, the commonest categories, or numbers across the bulk of their range."""
    distinct, counts = np.unique(known, return_counts=True)
    if len(distinct) <= _MOST_POINTS:
        return distinct
    if not is_numeric:
        return np.sort(distinct[np.argsort(-counts, kind="stable")[:_MOST_POINTS]])
    by_rank = np.quantile(known, np.linspace(_TRIMMED, 1 - _TRIMMED, _MOST_POINTS // 2), method="nearest")
    ends = by_rank[[0, -1]] if by_rank[0] < by_rank[-1] else distinct[[0, -1]]
    evenly = distinct[np.searchsorted(distinct, np.linspace(ends[0], ends[1], _MOST_POINTS // 2))]
    return np.union1d(by_rank, evenly)
