"""The Model page's intervals, on test sets that are drawn from a known population."""

from collections.abc import Iterator

import numpy as np
from sizes import sized

from surelens.core.evaluation.calibration import calibration
from surelens.core.evaluation.gaps import compared_measures, gaps_between
from surelens.core.evaluation.intervals import Resampling, Score
from surelens.core.evaluation.scores import Outcomes
from surelens.core.evaluation.subgroups import Scored

from .tally import Tally
from .worlds import Sample, World

POPULATION = sized(1_000_000, 5_000)


class Truth:
    """The population's true scores, differences and calibration, which the intervals should cover."""

    def __init__(self, population: Sample) -> None:
        first = population.first
        weights = population.cases.weights
        weights = np.ones(len(first.truth)) if weights is None else weights
        self.scores = _values(first, weights)
        self.gaps = {name: self.scores[name] - value for name, value in _values(population.second, weights).items()}
        self.wards = {str(ward): _measures(first, weights * (population.ward == ward).to_numpy()) for ward in (0, 1)}
        if first.ranks is not None:
            stated, came_true = _stated(first)
            order = np.argsort(stated)
            self._stated = stated[order]
            self._sums = np.cumsum(np.c_[np.zeros(2), [(weights * came_true)[order], weights[order]]], axis=1)

    def observed(self, low: float, high: float) -> float:
        """How often the probabilities between two values come true."""
        start, end = np.searchsorted(self._stated, [low, high])
        hits, total = self._sums[:, end] - self._sums[:, start]
        return float(np.clip(hits / total, 0, 1))


def _values(outcomes: Outcomes, weights: np.ndarray) -> dict[str, float]:
    return {name: float(found[0]) for name, found in outcomes.scores(weights[None]).items()}


def _measures(outcomes: Outcomes, weights: np.ndarray) -> dict[str, float]:
    """The scores, and the further measures that a subgroup has."""
    measures = _values(outcomes, weights)
    predicted, observed = _stated(outcomes) if outcomes.classes else (outcomes.predicted, outcomes.truth)
    measures["mean_residual"] = np.average(observed - predicted, weights=weights)
    return measures | {"selection_rate": np.average(outcomes.predicted == 1, weights=weights)}


def _stated(outcomes: Outcomes) -> tuple[np.ndarray, np.ndarray]:
    if outcomes.positive is None:
        return outcomes.ranks.max(axis=1), outcomes.ranks.argmax(axis=1) == outcomes.truth
    return outcomes.ranks[:, 1], outcomes.truth == 1


def intervals(sample: Sample, truth: Truth, **options: bool) -> Iterator[tuple[str, str, Score, float]]:
    """Yield each interval of a sample, with its kind, its name and the true value."""
    cases = sample.cases
    rows = np.arange(len(cases.y))
    resampling = Resampling(cases, rows, **options)
    for name, score in resampling.scores(sample.first).items():
        yield "scores", name, score, truth.scores[name]
    for name, score in resampling.differences(sample.first, sample.second).items():
        yield "differences", name, score, truth.gaps[name]
    yield from subgroup_intervals(sample, truth, **options)
    if sample.first.ranks is not None:
        bins = calibration(cases, rows, sample.first, sample.first.ranks, **options)
        ends = np.cumsum([one.size for one in bins])[:-1]
        edges = [-np.inf, *np.sort(_stated(sample.first)[0])[ends], np.inf]
        for place, one in enumerate(bins):
            yield "calibration", f"bin {place}", one.observed, truth.observed(edges[place], edges[place + 1])


def subgroup_intervals(sample: Sample, truth: Truth, **options: bool) -> Iterator[tuple[str, str, Score, float]]:
    """Yield the intervals of the subgroups' measures that are shown, and of the gaps and ratios between them."""
    levels = Scored(sample.cases, np.arange(len(sample.cases.y)), sample.first, **options).by(sample.ward)
    measures = compared_measures(sample.first)
    for level in levels:
        for name in filter(level.judges, level.metrics):
            yield "subgroups", f"{name} of ward {level.level}", level.metrics[name], truth.wards[level.level][name]
    for gap in gaps_between({"ward": levels}, measures):
        higher, lower = (truth.wards[ward][gap.metric] for ward in (gap.higher, gap.lower))
        yield "gaps", gap.metric, gap.difference, higher - lower
        yield "ratios", gap.metric, gap.ratio, lower / higher


def of_predictions(world: World, runs: int, population: int = POPULATION) -> Tally:
    """Tally the coverage over many test sets from one population."""
    rng = np.random.default_rng(0)
    truth = Truth(world.population(rng, population))
    tally = Tally()
    for _ in range(runs):
        for interval in intervals(world.draw(rng), truth):
            tally.add(*interval)
    return tally
