"""Learning curves at several levels of measurement error: what more rows gain, and what better measurements do.

Nothing is extrapolated, neither past the training set nor below the error that the table already holds.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..evaluation.intervals import Score
from ..noise.domain import domain_note
from ..parallel import Workers, map_in_order
from .growth_design import SHARES, GrowthDesign
from .growth_intervals import HALF, WHOLE, Losses
from .worth import Worth, worth_in_rows

_FEWEST_SIZES = 3


@dataclass(frozen=True)
class NoisyCurve:
    """The model's error at each size, with a multiple of the measurement errors added to the table."""

    multiple: float
    errors: list[Score]


@dataclass(frozen=True)
class LearningCurve:
    """A model's error at several sizes of the training set and several levels of noise, with 95% intervals.

    The error is the error rate or, for a numeric target, the mean absolute error. A partial result has no intervals.
    """

    model: str
    tested: int
    cross_validated: bool
    sizes: list[int]
    errors: list[Score]
    """The error at each size, on the table as it is. The last size is the whole training set."""
    gain: Score
    """By how much that error fell from the last size but one to the last."""
    added: dict[str, float]
    """The standard deviation of the error that is added to each feature, at a multiple of 1."""
    added_are_real: bool
    """Whether the user gave them. Otherwise each is half of its feature's standard deviation."""
    noisy: list[NoisyCurve]
    worth: list[Worth] = field(default_factory=list)
    """What each step from one level to the next lower one is worth, from the noisiest down."""
    notes: list[str] = field(default_factory=list)

    @property
    def halving(self) -> Worth | None:
        """What it is worth to halve the `added` errors, or None if the table has no measurement."""
        return next((worth for worth in self.worth if worth.noisier == 1), None)


def measure_growth(design: GrowthDesign, workers: Workers = 1) -> LearningCurve:
    """Measure the learning curves, without watching their progress."""
    *_, (_, finished) = trace_growth(design, workers)
    return finished()


def trace_growth(design: GrowthDesign, workers: Workers = 1) -> Iterator[tuple[float, Callable[[], LearningCurve]]]:
    """Measure the curves draw by draw, yielding the share of the work done and a way to get the curves so far."""
    multiples = design.multiples
    losses = np.full((len(multiples), len(SHARES), design.repeats, len(design.tested)), np.nan)
    failures: dict[int, str] = {}
    points = [(number, multiple) for number in range(len(design.draws)) for multiple in multiples]
    computed = map_in_order(design.losses, points, workers)
    for done, ((number, multiple), by_size) in enumerate(zip(points, computed, strict=True), 1):
        draw = design.draws[number]
        places = np.searchsorted(design.tested, draw.test)
        for size, found in enumerate(by_size):
            if isinstance(found, str):
                failures[size] = found
            else:
                losses[multiples.index(multiple), size, draw.repeat, places] = found
        sizes = _usable_sizes(design, failures)
        if done == len(points):
            yield 1, partial(_result, design, sizes, losses)
        elif multiple == multiples[-1] or number == 0:
            yield done / len(points), partial(_partial_result, design, sizes, losses)


def _usable_sizes(design: GrowthDesign, failures: dict[int, str]) -> list[int]:
    """The mean number of training rows at the largest sizes that all differ, and at which no fit has failed."""
    means = np.mean([draw.sizes for draw in design.draws], axis=0).round().astype(int).tolist()
    first = len(means) - 1
    while first > 0 and first - 1 not in failures and means[first - 1] < means[first]:
        first -= 1
    if len(means) - first < _FEWEST_SIZES:
        reason = failures.get(first - 1, "It has too few groups.")
        raise InputError(f"A training set of {means[-1]:,} rows is too small to draw a learning curve. {reason}")
    return list(means[first:])


def _result(design: GrowthDesign, sizes: list[int], values: Floats) -> LearningCurve:
    """The finished curves, with their intervals and what each step between two levels is worth."""
    folds = np.zeros(values.shape[2:], dtype=np.intp)
    for draw in design.draws:
        folds[draw.repeat, np.searchsorted(design.tested, draw.test)] = draw.fold
    losses = Losses(design.cases, design.tested, values[:, -len(sizes) :], folds)
    multiples = design.multiples
    levels = range(len(multiples))
    places = range(-len(sizes), 0)
    errors = [[losses.error((level, place)) for place in places] for level in levels]
    worth = []
    for noisier, cleaner in pairwise(reversed(levels)):
        excesses = [losses.difference((cleaner, place), (noisier, WHOLE)) for place in places]
        worth.append(worth_in_rows(multiples[noisier], multiples[cleaner], sizes, excesses))
    return _curves(design, sizes, errors, losses.difference((0, HALF), (0, WHOLE)), worth)


def _partial_result(design: GrowthDesign, sizes: list[int], values: Floats) -> LearningCurve:
    """The mean curves of the draws so far, at the levels that have any."""
    weights = design.cases.weights
    row_weights = np.ones(len(design.tested)) if weights is None else weights[design.tested]
    errors = []
    for level in values[:, -len(sizes) :]:
        totals = np.sum(~np.isnan(level) * row_weights, axis=(1, 2))
        if totals.all():
            means = np.nansum(level * row_weights, axis=(1, 2)) / totals
            errors.append([Score(mean) for mean in means.tolist()])
    return _curves(design, sizes, errors or [[Score(None)] * len(sizes)], Score(None), [])


def _curves(
    design: GrowthDesign, sizes: list[int], errors: list[list[Score]], gain: Score, worth: list[Worth]
) -> LearningCurve:
    """Put a result together. `errors` are by level and size."""
    return LearningCurve(
        model=design.model.words(refitted=True),
        tested=len(design.tested),
        cross_validated=design.is_cross_validated,
        sizes=sizes,
        errors=errors[0],
        gain=gain,
        added=design.errors,
        added_are_real=design.are_real,
        noisy=list(map(NoisyCurve, design.multiples[1:], errors[1:])),
        worth=worth,
        notes=_notes(design),
    )


def _notes(design: GrowthDesign) -> list[str]:
    """What a reader should know about how the rows and the noise were drawn."""
    notes = []
    structure = design.cases.structure
    if structure.groups is not None:
        notes.append(f"Every training set holds whole {structure.nouns}, so more rows means more {structure.nouns}.")
    if design.model.keeps_domain and design.errors:
        notes.append(domain_note(design.model))
    if design.is_cut_short:
        notes.append(
            f"This model is slow to train, so the curves have only {design.repeats} repeats, and wider intervals."
        )
    return notes
