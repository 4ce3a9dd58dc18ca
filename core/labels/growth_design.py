"""The fits behind the learning curves: which rows train and test each one, and how much error is added to them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Rows
from ..errors import InputError
from ..models.learner import FitError, Learner, check_refittable
from ..models.model import Model
from ..noise.domain import coded_features
from ..noise.real_errors import add_errors, checked_errors, measurement_spreads
from ..randomness import stream
from ..reliability.evaluation import case_errors
from ..splits.folds import draw_folds, fold_pairs, is_cross_validated, repeats_for
from ..splits.splitter import Split
from ..splits.structured import splitter_of
from ..tables.cases import Cases

SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1)
"""The sizes, as shares of a draw's training rows or groups."""
MULTIPLES = (0.0, 0.5, 1.0, 2.0)
"""The levels of noise, as multiples of the errors."""
USUAL_ERROR = 0.5
"""The error of each measurement, in its standard deviations, unless the user has given real ones."""

_MOST_REPEATS = 4
_FEWEST_REPEATS = 2
_REPEATS_OF_ONE_SPLIT = 6
_FEWEST_REPEATS_OF_ONE_SPLIT = 3
_SECONDS = 60
_FEWEST_ROWS = 10
_MOST_TESTED = 20_000


@dataclass(frozen=True, eq=False)
class Draw:
    """One split, one order of its training rows and one sample of noise, which all sizes and levels share."""

    repeat: int
    fold: int
    order: Rows
    sizes: list[int]
    """For each of the `SHARES`, how many of the first rows in `order` are trained on. Groups stay whole."""
    test: Rows


@dataclass(frozen=True, eq=False)
class GrowthDesign:
    """Everything that a worker needs to measure one draw's learning curve at one level of noise."""

    model: Model
    cases: Cases
    draws: list[Draw]
    errors: dict[str, float]
    """The standard deviation of the error that is added to each feature, at a multiple of 1."""
    are_real: bool
    shape: str
    seed: int
    is_cut_short: bool = False
    """Whether it has fewer repeats than usual, since the model is slow."""

    @classmethod
    def prepare(
        cls,
        model: Model,
        cases: Cases,
        split: Split,
        seed: int,
        errors: Mapping[str, float] | None = None,
        shape: str = "gaussian",
    ) -> "GrowthDesign":
        """Draw the splits and orders. A table that is cross-validated uses the Model page's folds, and not `split`."""
        check_refittable(model)
        real = {name: size for name, size in checked_errors(cases, errors or {}).items() if size}
        splitter = splitter_of(cases)
        rng = stream("learning curve", seed)
        draws = []
        for repeat, pairs in enumerate(_repeated_splits(cases, split, seed)):
            for fold, (train, test) in enumerate(pairs):
                order, ends = splitter.group_order(train, rng)
                sizes = [int(ends[max(round(share * len(ends)), 1) - 1]) for share in SHARES]
                draws.append(Draw(repeat, fold, order, sizes, test))
        design = cls(model, cases, draws, real or _usual_errors(model, cases), bool(real), shape, seed)._affordable()
        if cases.weights is not None and not cases.weights[design.tested].any():
            raise InputError("The weight of all validation and test rows is 0.")
        return design

    def _affordable(self) -> "GrowthDesign":
        """Cut the repeats of a slow built-in model to about a minute. That widens the intervals."""
        if self.model.cost is None:
            return self
        first = [draw for draw in self.draws if draw.repeat == 0]
        learner = Learner(self.model, self.cases, first[0].order)
        seconds = len(self.multiples) * sum(learner.seconds(size) for draw in first for size in draw.sizes)
        fewest = _FEWEST_REPEATS if self.is_cross_validated else _FEWEST_REPEATS_OF_ONE_SPLIT
        repeats = max(int(_SECONDS / seconds), fewest)
        draws = [draw for draw in self.draws if draw.repeat < repeats]
        return replace(self, draws=draws, is_cut_short=len(draws) < len(self.draws))

    @property
    def repeats(self) -> int:
        """How often each row is tested at each size and level."""
        return self.draws[-1].repeat + 1

    @property
    def multiples(self) -> tuple[float, ...]:
        """The levels of noise. A table without measurements has only the first, at which nothing is added."""
        return MULTIPLES if self.errors else MULTIPLES[:1]

    @property
    def is_cross_validated(self) -> bool:
        """Whether the draws are the folds of a cross-validation, and not repeats on one split."""
        return self.draws[-1].fold > 0

    @cached_property
    def tested(self) -> Rows:
        """The rows that are tested, once in each repeat."""
        return np.sort(np.concatenate([draw.test for draw in self.draws if draw.repeat == 0]))

    def losses(self, point: tuple[int, float]) -> list[Floats | str]:
        """For a draw's number and a multiple, each test row's loss at each size, or why that size cannot be trained."""
        number, multiple = point
        draw = self.draws[number]
        train = np.sort(draw.order)
        learner = Learner(self.model, self._noisy(number, train, multiple), train)
        whole = _test_losses(learner, train, draw.test)
        return [*(_losses_if_enough(learner, draw.order[:size], draw.test) for size in draw.sizes[:-1]), whole]

    def _noisy(self, number: int, train: Rows, multiple: float) -> Cases:
        """The cases with a multiple of one draw's errors added, to the training and the test rows alike."""
        cases = self.cases
        if not multiple:
            return cases
        sizes = multiple * np.array([self.errors.get(name, 0.0) for name in cases.schema.names])
        coded = coded_features(self.model, cases) if self.model.keeps_domain else None
        rng = stream(f"learning curve noise {number}", self.seed)
        values = add_errors(cases, sizes, train, rng, self.shape, coded)
        if self.model.encodes_itself:  # such a model reads the raw columns
            return cases.with_values(np.arange(len(values)), values)
        return replace(cases, values=values)


def _repeated_splits(cases: Cases, split: Split, seed: int) -> list[list[tuple[Rows, Rows]]]:
    """For each repeat, its pairs of training and test rows."""
    if is_cross_validated(cases):
        repeats = min(repeats_for(cases), _MOST_REPEATS)
        return [fold_pairs(draw_folds(cases, seed, repeat)) for repeat in range(repeats)]
    tested = splitter_of(cases).sample(split.unseen, _MOST_TESTED, seed)
    return [[(split.pool, tested)]] * _REPEATS_OF_ONE_SPLIT


def _usual_errors(model: Model, cases: Cases) -> dict[str, float]:
    """An error for each measurement, except for those that the model takes for categories."""
    spreads = measurement_spreads(cases)
    if model.keeps_domain:
        for feature in np.flatnonzero(coded_features(model, cases)):
            spreads.pop(cases.schema.names[feature], None)
    return {name: USUAL_ERROR * spread for name, spread in spreads.items()}


def _test_losses(learner: Learner, train: Rows, test: Rows) -> Floats:
    """Train on some rows, and return the loss of each test row."""
    cases = learner.cases
    return case_errors(cases.y[test], learner.fit(np.sort(train)).predict(test), cases.classes is None)


def _losses_if_enough(learner: Learner, train: Rows, test: Rows) -> Floats | str:
    """The same as `_test_losses`, or the reason if the rows are too few for this model."""
    if len(train) < max(_FEWEST_ROWS, 2 * len(learner.cases.classes or ())):
        return "Add rows."
    try:
        return _test_losses(learner, train, test)
    except FitError as error:
        return str(error)
