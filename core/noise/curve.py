"""Train and test models at the levels of noise that their curves need."""

from collections.abc import Callable, Iterator

import numpy as np

from ..arrays import Floats, Mask
from ..parallel import Workers, map_in_order
from ..reading.cells import unique_names
from .effort import affordable_draws, draws_of_a_curve, first_draws, first_levels, levels_needed
from .experiment import Experiment, Point
from .margins import class_share_error, margin_of_error, margin_with_shares
from .result import Curve, NoiseResult

_SHARE_OF_A_ROUND = 0.7
"""The share of the remaining work that a round is taken to be, as long as another may follow."""


def trace_curves(experiment: Experiment, workers: Workers = 1) -> Iterator[tuple[float, Callable[[], NoiseResult]]]:
    """Compute the curves point by point, yielding the share of the work done and a way to get the curves so far.

    Each model's own scores decide which points it gets, so its curve is the same beside any other models.
    """
    design = experiment.design
    tracing = _Tracing(experiment)
    is_fixed = design.levels is not None and first_draws(experiment) == experiment.most_draws
    done = 0.0
    while points := tracing.next_points():
        step = (1 - done) * (1 if is_fixed else _SHARE_OF_A_ROUND) / len(points)
        for point, scores in zip(points, map_in_order(experiment.at_level, points, workers), strict=True):
            tracing.scores[point.models, point.draw, point.level] = scores
            done += step
            yield min(done, 1), tracing.result
    yield 1, tracing.result


class _Tracing:
    """The scores so far, which tell the points that are still needed."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self._ddr = experiment.design.ddr
        self.scores = np.full((len(experiment.models), experiment.most_draws, len(self._ddr), 2), np.nan)
        """By model, draw and level, the training score and the test score."""
        self._limits = [affordable_draws(experiment, model) for model in experiment.models]
        y = experiment.cases.y
        baselines = []
        tested = []
        for train, test in map(experiment.split, range(experiment.most_draws)):
            baselines.append(experiment.metric.no_skill(y[train], y[test]))
            tested.append(len(test))
        self._baseline = float(np.mean(baselines))
        self._tested_rows = round(np.mean(tested))

    def next_points(self) -> list[Point]:
        """List the next round's points, draw by draw and from clean to noisy, so that a rough curve exists early."""
        missing = np.array(list(map(self._missing, self.scores[..., 1], self._limits)))
        return [
            Point(draw, level, np.flatnonzero(missing[:, draw, level]).tolist())
            for draw in range(self._experiment.most_draws)
            for level in reversed(range(len(self._ddr)))
            if missing[:, draw, level].any()
        ]

    def _missing(self, test: Floats, limit: int) -> Mask:
        """Mark the draws and levels that one model needs next. It gets its levels first, and then more draws."""
        experiment = self._experiment
        is_known = ~np.isnan(test)
        used = is_known[0]
        draws = int(is_known[:, -1].sum())
        if not draws:
            levels = first_levels(experiment)
            draws = first_draws(experiment)
        else:
            known = test[:draws, used]
            levels = levels_needed(self._ddr, used, known, self._baseline)
            if (levels == used).all():
                draws = draws_of_a_curve(experiment, self._ddr[used], known, self._baseline)
        return np.asarray((np.arange(len(test)) < min(draws, limit))[:, None] & levels & ~is_known)

    def result(self) -> NoiseResult:
        """Average the draws. While a round lasts, some levels have more draws than others."""
        experiment = self._experiment
        areas = [self._areas(test) for test in self.scores[..., 1]]
        best = max(areas, key=np.mean)
        names = unique_names([model.name for model in experiment.models], [])
        curves = [
            self._curve(name, title, scores, own, best)
            for name, title, scores, own in zip(names, experiment.titles, self.scores, areas, strict=True)
        ]
        cut_short = [
            f"{curve.title} is slow to train, so it got only {limit} draws. For more, set their number."
            for curve, limit in zip(curves, self._limits, strict=True)
            if curve.draws == limit < experiment.most_draws
        ]
        return NoiseResult(
            experiment.metric.name,
            experiment.metric.title,
            self._baseline,
            curves,
            max(curve.draws for curve in curves),
            experiment.design.noise,
            experiment.design.when,
            [*experiment.notes, *cut_short],
            tested_rows=self._tested_rows,
        )

    def _areas(self, test: Floats) -> Floats:
        """The area of each draw that has all of one model's levels."""
        used = ~np.isnan(test[0])
        areas = np.asarray(np.trapezoid(test[:, used], self._ddr[used]))
        return np.asarray(areas[~np.isnan(test[:, used]).any(axis=1)])

    def _curve(self, name: str, title: str, scores: Floats, areas: Floats, best_areas: Floats) -> Curve:
        """One model's curve, which is compared with the best in the draws that both have."""
        experiment = self._experiment
        cases = experiment.cases
        used = ~np.isnan(scores[0, :, 1])
        ddr = self._ddr[used]
        train, test = np.nanmean(scores[:, used], axis=0).T
        area = float(np.trapezoid(test, ddr))
        share_error = 0 if experiment.training_size else class_share_error(cases, experiment.metric.name)
        behind_best = best_areas[: len(areas)] - areas[: len(best_areas)]
        tie_margin = margin_of_error(behind_best, cases)
        span = float(np.ptp(ddr))
        baseline = self._baseline
        return Curve(
            model=name,
            title=title,
            auc=area,
            auc_margin=margin_with_shares(margin_of_error(areas, cases), test, ddr, share_error),
            share_of_room=(area / span - baseline) / (1 - baseline) if span and baseline < 1 else None,
            ties_best=tie_margin is None or bool(behind_best.mean() <= tie_margin),
            train_auc=float(np.trapezoid(train, ddr)),
            ddr=ddr.tolist(),
            train=train.tolist(),
            test=test.tolist(),
            test_sd=np.nanstd(scores[:, used, 1], axis=0).tolist(),
            draws=len(areas),
        )
