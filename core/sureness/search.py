"""One search: grow or shrink a training subset along a fixed order until a score is just met."""

from functools import cached_property

import numpy as np

from ..arrays import Rows
from ..data.cases import Cases
from ..data.splits import Split
from ..models.learner import FitError, Learner
from ..models.metrics import Metric
from .result import Run

# 19 right of 20 must meet a threshold of 0.95 however either number was arrived at.
_TOLERANCE = 1e-12


def meets(score: float | None, threshold: float) -> bool:
    return score is not None and score >= threshold - _TOLERANCE


class Searcher:
    """Searches within one split. It decides by the stop set alone."""

    def __init__(self, learner: Learner, cases: Cases, split: Split, metric: Metric) -> None:
        self._learner, self._y, self._split, self._metric = learner, cases.y, split, metric

    @cached_property
    def full_score(self) -> float:
        """The whole pool's score on the stop set. A model that cannot be trained even on that raises."""
        return self._fit_score(self._split.pool, self._split.stop)

    def run(self, order: Rows, step: int, threshold: float, direction: str, keep_going: bool) -> Run:
        """Every subset is a prefix of `order`."""
        if direction == "grow":
            sizes = [*range(step, len(order), step), len(order)]
        else:
            sizes = list(range(len(order), 0, -step))
        scores: dict[int, float] = {}
        best = None
        for size in sizes:
            score = self._try(order[:size])
            if score is not None:
                scores[size] = score
            if meets(score, threshold):
                best = size
                if direction == "grow":
                    break
            elif direction == "shrink" and not keep_going:
                break
        size = best or len(order)
        rows, held_out = np.sort(order[:size]), self._split.held_out
        return Run(
            converged=best is not None,
            size=size,
            score=scores[size],
            held_out_score=self._fit_score(rows, held_out) if len(held_out) else None,
            threshold=threshold,
            curve=list(scores.items()),
            rows=rows.tolist(),
            stop_rows=self._split.stop.tolist(),
            held_out_rows=held_out.tolist(),
        )

    def _try(self, rows: Rows) -> float | None:
        """A subset's score, or None if it is too small to train on."""
        if len(rows) == len(self._split.pool):
            return self.full_score
        try:
            return self._fit_score(np.sort(rows), self._split.stop)
        except FitError:
            _ = self.full_score  # raises if the fault lies with the model, not with the subset
            return None

    def _fit_score(self, train: Rows, test: Rows) -> float:
        return self._metric(self._y[test], self._learner.fit_predict(train, test)[0])
