"""Refit the model on bootstrap samples, and count the refits that decide a case otherwise."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import poisson

from ..arrays import AnyArray, Floats, Rows
from ..errors import InputError
from ..models.learner import FitError, Learner, check_refittable
from ..parallel import Progress, Workers, map_in_order, no_progress, one_thread
from ..pickling import pickled
from ..randomness import stream
from ..tables.cases import Cases
from ..tables.encoder import Encoder
from .decision import differs, tolerance_of
from .variants import CaseVariants

REFITS = 30
_FEWEST_REFITS = 20
"""If fewer succeed, the rest would not stand for the bootstrap."""
_MOST_ROWS = 50_000
_FEWEST_ROWS = 2_000
_MOST_SECONDS = 30
"""The estimated cost of all refits of a built-in model."""
_MOST_BYTES = 10_000_000
"""The size of one refit. A model that would be larger, such as a forest on a long table, gets fewer rows."""


@dataclass(frozen=True, eq=False)
class Refits:
    """The bootstrap refits of a model, which a job can hand over without the table."""

    estimators: list[Any]
    trained_by: NDArray[np.uint32]
    """For each row of the table, one bit for each refit that was trained on it or on its group."""
    sampled_rows: int | None
    """The rows of each refit, if it got fewer than the training set has. Such refits vary more than the model would."""
    tolerance: float | None
    """How far a predicted number must move to count as changed. It is None for classes."""
    pool: Rows
    """The rows from which their encoding was learned."""
    _encoders: list[Encoder] = field(default_factory=list, repr=False)

    def learner_for(self, case: CaseVariants, values: Floats) -> Learner:
        """Encode copies of a case as the refits were trained. The model of a fold has another encoding."""
        learner = case.learner_for(values)
        if not learner.model.encodes_itself and not np.array_equal(learner.pool, self.pool):
            if not self._encoders:
                self._encoders.append(Learner(learner.model, case.learner.cases, self.pool).encoder)
            learner.encoder = self._encoders[0]
        return learner

    def not_trained_on(self, row: int | None) -> list[Any]:
        """The refits that have seen neither this row of the table nor its group. For a new case, that is all."""
        bits = 0 if row is None else int(self.trained_by[row])
        return [estimator for place, estimator in enumerate(self.estimators) if not bits >> place & 1]


@dataclass(frozen=True, eq=False)
class RetrainingFlips:
    """How the refits decide one case."""

    changed: int
    """The number of refits that decide otherwise than the model."""
    predictions: AnyArray
    """The class code or number from each refit that judges the case."""
    out_of_bag: bool
    """Whether the case is a training row, so that only the refits that were not trained on it judge it."""
    tolerance: float | None
    """How far a predicted number must move to count as changed. It is None for classes."""

    @property
    def refits(self) -> int:
        """The number of refits that judge the case."""
        return len(self.predictions)

    @property
    def share(self) -> float:
        """The share of those refits that decide otherwise."""
        return self.changed / self.refits

    @property
    def spread(self) -> tuple[float, float] | None:
        """The 5th and 95th percentiles of the refits' numbers. It is None for classes."""
        if self.tolerance is None:
            return None
        low, high = np.quantile(self.predictions, [0.05, 0.95]).tolist()
        return low, high


def fit_refits(
    learner: Learner, training: Rows, seed: int = 0, workers: Workers = 1, progress: Progress = no_progress
) -> Refits:
    """Refit the model on 30 bootstrap samples of whole groups. Raises `InputError` if it cannot be refitted."""
    check_refittable(learner.model)
    cases = learner.cases
    rows = cases.learnable(learner.rows_for_use(training))
    limit = _affordable_rows(learner, rows, seed)
    samples = bootstrap_samples(cases, rows, limit, seed)
    groups = _groups(cases)
    bits = np.zeros(groups.max() + 1, dtype=np.uint32)
    estimators: list[Any] = []
    failure = None
    for place, fitted in enumerate(map_in_order(partial(_refit, learner), samples, workers)):
        if isinstance(fitted, FitError):
            failure = fitted
        else:
            bits[groups[samples[place]]] |= 1 << len(estimators)
            estimators.append(fitted)
        progress((place + 1) / REFITS)
    if len(estimators) < _FEWEST_REFITS:
        raise InputError(f"Only {len(estimators)} of {REFITS} refits succeeded. {failure}")
    return Refits(estimators, bits[groups], limit, tolerance_of(cases, training), learner.pool)


def bootstrap_samples(cases: Cases, rows: Rows, limit: int | None, seed: int) -> list[Rows]:
    """Draw a balanced Poisson bootstrap of the rows' groups, with at most `limit` rows in a sample.

    Each group's 30 counts are the quantiles of a Poisson(1) in random order, so exactly 11 samples leave it out.
    """
    rng = stream("bootstrap refits", seed)
    members = np.unique(_groups(cases)[rows], return_inverse=True)[1]
    quantiles = poisson.ppf((np.arange(REFITS) + 0.5) / REFITS, 1).astype(np.uint8)
    counts = rng.permuted(np.tile(quantiles, (members.max() + 1, 1)), axis=1)
    samples = []
    for of_groups in counts.T:
        sample = np.repeat(rows, of_groups[members])
        if limit is not None and len(sample) > limit:
            sample = np.sort(rng.choice(sample, limit, replace=False))
        samples.append(sample)
    return samples


def retraining_flips(refits: Refits, case: CaseVariants, row: int | None = None) -> RetrainingFlips:
    """Count the refits that decide a case otherwise than the model.

    `row` is the row of the table that the case is, or was copied from. A refit that was trained on it may only repeat
    its label, so such refits have no say. Raises `InputError` if that leaves none.
    """
    judges = refits.not_trained_on(row)
    if not judges:
        raise InputError("The model could not be refitted without this row. Add rows like it.")
    learner = refits.learner_for(case, case.values[None])
    with one_thread():
        predictions = np.concatenate([learner.restored(estimator).predict(np.arange(1)) for estimator in judges])
    changed = int(differs(predictions, case.prediction, refits.tolerance).sum())
    return RetrainingFlips(changed, predictions, len(judges) < len(refits.estimators), refits.tolerance)


def _groups(cases: Cases) -> Rows:
    """Each row's group. Without groups, each row is one."""
    return np.arange(len(cases.y)) if cases.structure.groups is None else cases.structure.groups


def _refit(learner: Learner, sample: Rows) -> Any:
    """Train one estimator, or return the error of a sample that it cannot learn from."""
    try:
        return learner.fit(sample).estimator
    except FitError as error:
        return error


def _affordable_rows(learner: Learner, rows: Rows, seed: int) -> int | None:
    """Find how many rows a refit may have, from its cost and the size of a trial fit. It is None if it may have all."""
    if len(rows) <= _FEWEST_ROWS:
        return None
    limit = min(len(rows), _MOST_ROWS)
    while limit > _FEWEST_ROWS and REFITS * learner.seconds(limit) > _MOST_SECONDS:
        limit = max(int(round(0.9 * limit, -2)), _FEWEST_ROWS)
    trial = np.sort(stream("size of a refit", seed).choice(rows, limit))
    with one_thread():
        size = len(pickled(_refit(learner, trial)))
    if size > _MOST_BYTES:
        limit = max(int(round(limit * _MOST_BYTES / size, -2)), _FEWEST_ROWS)
    return limit if limit < len(rows) else None
