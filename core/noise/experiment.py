"""Train and test models once, under given ratios of signal to noise."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Mask, Rows
from ..errors import InputError, check_choice, check_range
from ..models.describe import model_for
from ..models.learner import Learner, check_refittable
from ..models.metrics import Metric
from ..models.model import Model
from ..reading.cells import column_name, unique_names
from ..splits.structured import splitter_of
from ..tables.cases import Cases
from .domain import add_noise_within, coded_features, domain_note, median_imputed, needs_filling
from .sampling import SHAPES, Constraint, add_label_noise, add_noise, draw_ratios

METRICS = {"classification": ("f1", "accuracy"), "regression": ("r2", "nmse")}
NOISES = (*SHAPES, "labels")
MOST_DRAWS = 10
_MOST_DRAWS_IF_WIDE = 3
_MANY_CELLS = 400_000
_MOST_LEVELS = 21


class Point(NamedTuple):
    """One draw at one level, for some of the models. All are given by their positions."""

    draw: int
    level: int
    models: list[int]


@dataclass(frozen=True)
class Design:
    """The settings of a noise experiment. `Analysis.noise` explains each."""

    levels: int | Sequence[float] | None = None
    draws: int | None = None
    metric: str | None = None
    noise: str = "gaussian"
    when: str = "always"
    features: Collection[Any] | None = None
    constraint: Constraint = "mean"
    max_rows: int | None = None

    def __post_init__(self) -> None:
        if self.levels is not None:
            count = self.levels if np.isscalar(self.levels) else np.size(self.levels)
            check_range("levels", count, 2, 1001, whole=True)
        for level in self.ddr:
            check_range("Each of the levels", level, 0, 1)
        if self.draws is not None:
            check_range("draws", self.draws, 1, 1000, whole=True)
        check_choice("noise", self.noise, NOISES)
        check_choice("time for the noise", self.when, ("always", "in-use"))
        check_choice("constraint", self.constraint, ("mean", "squares"))
        if self.max_rows is not None:
            check_range("max_rows", self.max_rows, 20, np.inf, whole=True)
        if self.noise == "labels" and (self.when != "always" or self.features is not None):
            raise InputError(
                "Noise on the labels changes no feature and applies only in training. Leave out `features` and `when`."
            )

    @property
    def ddr(self) -> Floats:
        """The DDR levels, in ascending order. If none are set, these are the ones that a curve may choose from."""
        if self.levels is None or isinstance(self.levels, int | np.integer):
            return np.linspace(0, 1, self.levels or _MOST_LEVELS, dtype=np.float64).round(12)
        return np.unique(np.asarray(self.levels, dtype=np.float64))

    def refits(self, model: Model) -> bool:
        """Tell whether a model is trained here. With noise in use only, a fitted model is tested as fitted."""
        return not (model.is_fixed and self.when == "in-use")

    def noisy_features(self, cases: Cases) -> list[int]:
        """The positions of the features that get noise."""
        names = cases.schema.names
        if self.features is None:
            return list(range(len(names)))
        features = [self.features] if isinstance(self.features, str) else self.features
        chosen = list(map(column_name, features))
        for name in chosen:
            check_choice("feature", name, names)
        if not chosen:
            raise InputError("Choose at least one feature to get noise.")
        return sorted({names.index(name) for name in chosen})


@dataclass(frozen=True, eq=False)
class Experiment:
    """Everything that a worker needs to compute one point."""

    models: list[Model]
    cases: Cases
    metric: Metric
    design: Design
    seed: int
    training_size: int | None
    """If given, every draw trains on this many of the first rows. Otherwise each has a split of its own."""
    notes: list[str]
    on_top: bool = False
    """Whether noise is added to the signal, and does not replace it."""

    @classmethod
    def prepare(
        cls, models: Sequence[Any], cases: Cases, design: Design, seed: int, split: tuple[Rows, Rows] | None = None
    ) -> "Experiment":
        """Check the models and the design, and sample the rows. `split` fixes the training and the test rows."""
        if not models:
            raise InputError("Choose at least one model.")
        metric = design.metric or METRICS[cases.task][0]
        check_choice(f"{cases.task} metric", metric, METRICS[cases.task])
        design.noisy_features(cases)  # refuses a feature that the table lacks
        notes = cases.notes
        if split is None:
            sides = splitter_of(cases).sides(cases.labelled)
            if len(sides[1]):
                split = sides
                notes.append(
                    "Every draw is tested on your test set, so the intervals cover only the luck of the noise."
                )
        given = split or (cases.labelled,)
        parts = [splitter_of(cases).sample(rows, design.max_rows, seed) for rows in given]
        rows = np.concatenate(parts)
        total = sum(map(len, given))
        if len(rows) < total:
            notes.append(f"The curves use a random sample of {len(rows):,} of the {total:,} rows.")
        resolved = [model_for(model, cases, seed, for_copies=design.when == "always") for model in models]
        resolved = [replace(model, needs_filling=needs_filling(model, cases)) for model in resolved]
        for model in resolved:
            notes += _model_notes(model, cases, design)
        used = cases.with_values(rows, cases.values[rows])
        return cls(
            resolved,
            used,
            Metric.for_cases(metric, cases),
            design,
            seed,
            split and len(parts[0]),
            list(dict.fromkeys(notes)),
        )

    @property
    def titles(self) -> list[str]:
        """Each model's distinct title, which says whether it is refitted."""
        return unique_names([model.words(refitted=self.design.refits(model)) for model in self.models], [])

    @property
    def most_draws(self) -> int:
        """The draws that the user has set, or else their limit, which is lower where one draw takes a minute."""
        return self.design.draws or (_MOST_DRAWS_IF_WIDE if self.cases.values.size > _MANY_CELLS else MOST_DRAWS)

    def split(self, draw: int) -> list[Rows]:
        """The training rows and the test rows of one draw."""
        if self.training_size:
            return np.split(self.cases.labelled, [self.training_size])
        rng = np.random.default_rng([self.seed, draw, 0])
        return splitter_of(self.cases).parts(self.cases.labelled, (0.75, 0.25), rng, draw / self.most_draws)

    def at_level(self, point: Point) -> Floats:
        """The `scores` at one point of the curves."""
        level = float(self.design.ddr[point.level])
        noisy = self.design.noisy_features(self.cases)
        if self.design.noise == "labels":
            return self.scores(point.draw, np.array([level]), point.models)
        ratios = np.ones(len(self.cases.schema.names))
        # Each level shares out its noise anew, so that the luck of that averages out along the curve.
        rng = np.random.default_rng([self.seed, point.draw, 1, point.level])
        ratios[noisy] = draw_ratios(level, len(noisy), self.design.constraint, rng)
        return self.scores(point.draw, ratios, point.models)

    def scores(self, draw: int, ratios: Floats, models: Sequence[int]) -> Floats:
        """The scores of the models at these positions, on their training rows and on the test rows."""
        train, test = self.split(draw)
        scores = []
        shared = None
        for position in models:
            model = self.models[position]
            coded = self._coded[position]
            if coded is None:
                shared = shared or self._noisy(draw, train, ratios, None)
                noisy = shared
            else:
                noisy = self._noisy(draw, train, ratios, coded, filled=model.needs_filling)
            learner = Learner(model, noisy, train)
            fitted = learner.fit(train) if self.design.refits(model) else learner.answering(train)
            predicted = fitted.predict(noisy.labelled)
            scores.append([self.metric(noisy.y[rows], predicted[rows]) for rows in (train, test)])
        if not np.isfinite(scores).all():
            raise InputError("The errors are too large to compute a score. Give the target in larger units.")
        return np.array(scores)

    @cached_property
    def _coded(self) -> list[Mask | None]:
        """For each model whose inputs must stay in their domain, the features that it takes for categories."""
        return [coded_features(model, self.cases) if model.keeps_domain else None for model in self.models]

    def _noisy(self, draw: int, train: Rows, ratios: Floats, coded: Mask | None, *, filled: bool = False) -> Cases:
        """The cases with one draw's noise. With `coded` the values stay valid, and with `filled` none is missing."""
        # One draw uses the same noise at every level, so that its curve is smooth.
        design = self.design
        rng = np.random.default_rng([self.seed, draw, 2])
        cases = replace(self.cases, values=median_imputed(self.cases, train)) if filled else self.cases
        if design.noise == "labels":
            y = add_label_noise(cases.y_corrected_in(train), train, ratios[0], rng, classes=cases.classes is not None)
            if filled:
                cases = self.cases.with_values(cases.labelled, cases.values)
            return cases.with_y(y)
        if coded is None:
            values = add_noise(cases.schema, cases.values, train, ratios, rng, design.noise, on_top=self.on_top)
        else:
            values = add_noise_within(cases, coded, train, ratios, rng, design.noise, on_top=self.on_top)
        if design.when == "in-use":
            values[train] = cases.values[train]
        if any(model.encodes_itself for model in self.models):  # such a model reads the raw columns
            return self.cases.with_values(cases.labelled, values)
        return replace(cases, values=values)


def _model_notes(model: Model, cases: Cases, design: Design) -> list[str]:
    """The notes on how a model is tested under this noise. A model that cannot be tested is refused."""
    if model.only_predictions or design.refits(model):
        check_refittable(model)
    notes = model.training_notes(cases) if design.refits(model) else list(model.notes)
    if model.is_fixed and design.refits(model):
        notes.append(
            f"{model.title} is refitted, since the noise is also in training. With noise in use only, it is tested "
            "as fitted."
        )
    if model.keeps_domain and design.noise != "labels":
        notes.append(domain_note(model))
    if cases.weights is not None:
        notes.append("The weights are used in training, but these scores count every row alike.")
    return notes
