"""Train and test models at every level of noise."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Floats, Rows
from ..data.cases import Cases
from ..data.cells import unique_names
from ..data.kinds import Task
from ..data.splits import cut, sample_rows, stratified_order
from ..errors import InputError, check_choice, check_range
from ..models.catalog import Model, resolve_model, task_of
from ..models.learner import Learner
from ..models.metrics import Metric
from ..parallel import map_in_order, resolve_seed
from .result import Curve, NoiseResult
from .sampling import Constraint, add_noise, draw_ratios

METRICS = {"classification": ("f1", "accuracy"), "regression": ("r2", "nmse")}


def ddr_curve(
    model: Any,
    X: Any,
    y: Any,
    *,
    levels: int = 21,
    draws: int = 10,
    metric: str | None = None,
    constraint: Constraint = "mean",
    max_rows: int | None = None,
    task: Task | None = None,
    jobs: int = 1,
    random_state: int | None = None,
) -> NoiseResult:
    """Score a model, or a list of models, as noise replaces the signal in the features.

    Parameters
    ----------
    levels : how many evenly spaced DDR levels, from 0 (pure noise) to 1 (as measured).
    draws : how often each level is repeated, each time with its own 75:25 split and its own noise.
        All models see the same draws.
    metric : "f1" (the default) or "accuracy"; for regression "r2" (the default) or the paper's "nmse".
    constraint : whether a level fixes the "mean" of the features' ratios or the mean of their "squares".
    max_rows : use a stratified sample of at most this many rows.
    jobs : the number of processes, or -1 for one a core. It does not change the result.
    """
    models = list(model) if isinstance(model, list | tuple) else [model]
    cases = Cases.from_xy(X, y, task or next(filter(None, map(task_of, models)), None))
    steps = trace_curves(
        models, cases, levels=levels, draws=draws, metric=metric, constraint=constraint, max_rows=max_rows,
        jobs=jobs, seed=resolve_seed(random_state),
    )  # fmt: skip
    return deque(steps, maxlen=1)[0][1]


def trace_curves(
    models: Sequence[Any],
    cases: Cases,
    *,
    seed: int,
    levels: int = 21,
    draws: int = 10,
    metric: str | None = None,
    constraint: Constraint = "mean",
    max_rows: int | None = None,
    jobs: int = 1,
) -> Iterator[tuple[float, NoiseResult]]:
    """After each point, yield the share of the work done and the curves so far."""
    if not models:
        raise InputError("Choose at least one model.")
    check_range("levels", levels, 2, 1001, whole=True)
    check_range("draws", draws, 1, 1000, whole=True)
    check_choice("constraint", constraint, ("mean", "squares"))
    if max_rows is not None:
        check_range("max_rows", max_rows, 20, np.inf, whole=True)
    rows = sample_rows(cases, cases.labelled, max_rows, seed)
    notes = cases.notes
    if len(rows) < len(cases.labelled):
        notes.append(f"The curves use a random sample of {len(rows):,} of the {len(cases.labelled):,} rows.")
    trial = _Trial(
        [resolve_model(model, cases.task, seed) for model in models],
        cases.with_values(rows, cases.values[rows]),
        Metric.for_cases(metric or METRICS[cases.task][0], cases),
        constraint,
        np.linspace(0, 1, levels).round(12),
        seed,
    )
    y = trial.cases.y
    baseline = np.mean([trial.metric.no_skill(y[train], y[test]) for train, test in map(trial.split, range(draws))])

    # Draw by draw and from clean to noisy, so that a rough whole curve exists early and then settles.
    points = [(draw, level) for draw in range(draws) for level in reversed(range(levels))]
    scores = np.full((draws, levels, len(models), 2), np.nan)
    for done, (point, score) in enumerate(zip(points, map_in_order(trial, points, jobs), strict=True), start=1):
        scores[point] = score
        curves = _curves(trial, scores[: point[0] + 1])
        result = NoiseResult(trial.metric.name, trial.metric.title, float(baseline), curves, point[0] + 1, notes)
        yield done / len(points), result


@dataclass(frozen=True, eq=False)
class _Trial:
    """Everything that a worker needs to compute one point."""

    models: list[Model]
    cases: Cases
    metric: Metric
    constraint: Constraint
    levels: Floats
    seed: int

    def split(self, draw: int) -> list[Rows]:
        rng = np.random.default_rng([self.seed, draw, 0])
        return cut(stratified_order(self.cases, self.cases.labelled, rng), (0.75, 0.25))

    def __call__(self, point: tuple[int, int]) -> Floats:
        """Each model's train and test score for a draw and a level."""
        draw, level = point
        cases, parts = self.cases, self.split(draw)
        sharing = np.random.default_rng([self.seed, draw, 1, level])
        ratios = draw_ratios(float(self.levels[level]), len(cases.schema.names), self.constraint, sharing)
        # One draw uses the same noise at every level, so that its curve is smooth.
        noise = np.random.default_rng([self.seed, draw, 2])
        noisy = cases.with_values(cases.labelled, add_noise(cases.schema, cases.values, parts[0], ratios, noise))
        predictions = (Learner(model, noisy, parts[0]).fit_predict(parts[0], *parts) for model in self.models)
        return np.array(
            [[self.metric(cases.y[rows], p) for rows, p in zip(parts, both, strict=True)] for both in predictions]
        )


def _curves(trial: _Trial, scores: Floats) -> list[Curve]:
    """Average the draws. The last draw may still lack its noisier levels."""
    reached = ~np.isnan(scores[0, :, 0, 0])
    ddr, curves = trial.levels[reached], []
    names = unique_names([model.name for model in trial.models], [])
    titles = unique_names([model.title for model in trial.models], [])
    for position, (name, title) in enumerate(zip(names, titles, strict=True)):
        train, test = np.moveaxis(scores[:, reached, position], -1, 0)
        mean = np.nanmean(test, axis=0)
        areas = np.trapezoid(test, ddr, axis=1)
        areas = areas[~np.isnan(areas)]
        curves.append(
            Curve(
                model=name,
                title=title,
                auc=float(np.trapezoid(mean, ddr)),
                auc_se=float(areas.std(ddof=1) / np.sqrt(len(areas))) if len(areas) > 1 else None,
                ddr=ddr.tolist(),
                train=np.nanmean(train, axis=0).tolist(),
                test=mean.tolist(),
                test_sd=np.nanstd(test, axis=0).tolist(),
            )
        )
    return curves
