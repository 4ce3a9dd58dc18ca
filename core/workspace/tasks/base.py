"""What a job is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Protocol

import pandas as pd

from ...arrays import AnyArray
from ...models.learner import Learner
from ...models.metrics import confusion, plain_metric
from ...parallel import Workers
from ..analysis import Analysis
from ..store import Store

Summary = dict[str, Any]
Params = dict[str, Any]


class Reporter(Protocol):
    def __call__(self, share: float, so_far: Callable[[], Summary] | None = None) -> None:
        """Note the share of the work that is done. `so_far` is called only if the report is stored."""


@dataclass(frozen=True)
class Work:
    id: str
    store: Store
    analysis: Analysis
    params: Params
    report: Reporter
    given_workers: Workers | None
    """What the user asked for, if anything."""

    @property
    def workers(self) -> Workers:
        """Starting more processes takes seconds, which a small table does not win back."""
        width = sum(len(levels or [0]) for levels in self.analysis.cases.schema.levels)
        return self.given_workers or (1 if len(self.analysis.cells) * width <= 10_000 else -1)

    @property
    def learner(self) -> Learner:
        return learner_for(self.analysis, self.params["model"])


@dataclass(frozen=True, eq=False)
class Outcome:
    summary: Summary
    columns: pd.DataFrame | None = None
    """What is too large for the summary, such as a value for every row."""


@dataclass(frozen=True)
class Task:
    title: str
    run: Callable[[Work], Outcome]
    is_quick: Callable[[Analysis, Params], bool] = lambda analysis, params: False


@lru_cache(maxsize=2)
def learner_for(analysis: Analysis, model: str) -> Learner:
    return Learner(analysis.model(model), analysis.cases, analysis.split.pool)


def cells(analysis: Analysis) -> int:
    return len(analysis.cells) * len(analysis.table.features)


def fit_is_quick(analysis: Analysis, params: Params) -> bool:
    trained = params.get("size", len(analysis.split.pool)) * len(analysis.table.features)
    return trained <= analysis.model(params["model"]).quick_cells and cells(analysis) <= 1_000_000


def stop_summary(analysis: Analysis, predicted: AnyArray) -> Summary:
    """How predictions for the stop set fare. Every score for classes follows from the confusion matrix."""
    cases = analysis.cases
    truth = cases.y[analysis.split.stop]
    counts = None if cases.classes is None else confusion(truth, predicted, len(cases.classes)).tolist()
    return {"stop_score": plain_metric(cases)(truth, predicted), "confusion": counts}
