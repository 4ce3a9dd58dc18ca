"""The intervals of the learning curves, and of what halving a measurement error is worth in training rows."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import gammaln

from surelens.core.evaluation.intervals import Score
from surelens.core.labels.growth import LearningCurve, measure_growth
from surelens.core.labels.growth_design import GrowthDesign
from surelens.core.labels.worth import worth_in_rows
from surelens.core.models.describe import model_for
from surelens.core.splits.structured import splitter_of
from surelens.core.tables.cases import Cases
from surelens.core.tables.structure import SplitKeys

from .tally import Tally
from .training import Study


@dataclass(frozen=True)
class ErrorsInVariables:
    """Least squares on standard normal features, of which the first is measured with an error.

    The target is that feature plus standard normal noise, so the expected test error is known exactly.
    """

    rows: int = 400
    features: int = 10
    error: float = 0.6
    is_timed: bool = False
    """Whether the rows have times, so that there is one split and no cross-validation."""

    def measure(self, rng: np.random.Generator, seed: int) -> LearningCurve:
        """Draw a table, and measure its curves."""
        X = rng.normal(size=(self.rows, self.features))
        structure = SplitKeys(None, np.arange(self.rows) * 1.0 if self.is_timed else None)
        cases = Cases.from_xy(X, X[:, 0] + rng.normal(size=self.rows), structure=structure)
        return _measure("linear", cases, seed, {cases.schema.names[0]: self.error})

    def expected_error(self, size: float, multiple: float) -> float:
        """The expected mean absolute error on new rows, after training on `size` rows."""
        added = (multiple * self.error) ** 2
        residual_variance = 1 + added / (1 + added)
        # A new row's error is normal with variance residual_variance * (1 + 1 / size) / B, where B has a beta law.
        free = size - self.features
        log_moment = gammaln((free - 1) / 2) - gammaln(free / 2) + gammaln(size / 2) - gammaln((size - 1) / 2)
        return float(np.sqrt(2 / np.pi * residual_variance * (1 + 1 / size)) * np.exp(log_moment))

    def worth(self, sizes: list[int], noisier: float, cleaner: float) -> float:
        """The true worth in rows, or the limit of the measured range if it lies beyond that."""
        target = self.expected_error(sizes[-1], noisier)
        if self.expected_error(sizes[0], cleaner) <= target:
            return sizes[-1] - sizes[0]
        return sizes[-1] - brentq(lambda size: self.expected_error(size, cleaner) - target, sizes[0], sizes[-1])


def of_least_squares(world: ErrorsInVariables, runs: int) -> Tally:
    """Tally the intervals against the closed form."""
    rng = np.random.default_rng(0)
    tally = Tally()
    for run in range(runs):
        growth = world.measure(rng, run)
        errors = {level: [world.expected_error(size, level) for size in growth.sizes] for level in _curves(growth)}
        rows = [world.worth(growth.sizes, worth.noisier, worth.cleaner) for worth in growth.worth]
        _count(tally, growth, errors, rows)
    return tally


def of_learning_curves(study: Study, runs: int) -> Tally:
    """Tally the intervals against the mean curves of all tables, since each error is unbiased."""
    rng = np.random.default_rng(0)
    found = []
    for run in range(runs):
        cases = study.draw(rng)
        found.append(_measure(study.model, cases, run, dict.fromkeys(cases.schema.names[:3], 0.5)))
    errors = {
        level: np.mean([[error.value for error in _curves(growth)[level]] for growth in found], axis=0)
        for level in _curves(found[0])
    }
    rows = []
    for worth in found[0].worth:
        excesses = list(map(Score, errors[worth.cleaner] - errors[worth.noisier][-1]))
        rows.append(worth_in_rows(worth.noisier, worth.cleaner, found[0].sizes, excesses).rows.value)
    tally = Tally()
    for growth in found:
        _count(tally, growth, errors, rows)
    return tally


def _measure(model: str, cases: Cases, seed: int, errors: dict[str, float]) -> LearningCurve:
    split = splitter_of(cases).split(cases.labelled, seed)
    return measure_growth(GrowthDesign.prepare(model_for(model, cases, seed), cases, split, seed, errors))


def _curves(growth: LearningCurve) -> dict[float, list[Score]]:
    return {0: growth.errors} | {curve.multiple: curve.errors for curve in growth.noisy}


def _count(tally: Tally, growth: LearningCurve, errors: dict[float, list[float]], rows: list[float]) -> None:
    """Count one result's intervals, given the true errors at each level and the true worth of each step."""
    for level, scores in _curves(growth).items():
        for score, true in zip(scores, errors[level], strict=True):
            tally.add("errors", f"level {level:g}", score, true)
    tally.add("gains", "more rows", growth.gain, errors[0][-2] - errors[0][-1])
    for worth, true in zip(growth.worth, rows, strict=True):
        step = f"{worth.noisier:g} to {worth.cleaner:g}"
        tally.add("gains", step, worth.gain, errors[worth.noisier][-1] - errors[worth.cleaner][-1])
        tally.add("worth", step, worth.rows, true)
        if worth.verdict in ("measured", "beyond the range"):  # an unclear one often spans the whole range
            tally.add("worth where it is stated", "any step", worth.rows, true)


CURVES = {
    "learning curve, closed form": (of_least_squares, ErrorsInVariables()),
    "learning curve, closed form, small error": (of_least_squares, ErrorsInVariables(1_000, 30, error=0.2)),
    "learning curve, closed form, one split": (of_least_squares, ErrorsInVariables(1_000, 20, is_timed=True)),
    "learning curve, tree": (of_learning_curves, Study("tree", rows=600)),
    "learning curve, numeric": (of_learning_curves, Study("knn", rows=600, is_numeric=True)),
    "learning curve, grouped": (of_learning_curves, Study("lda", rows=600, group_size=5)),
}
