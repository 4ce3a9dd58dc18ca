"""What each kind of job computes, and whether it is quick enough to do without a process of its own."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd

from ..data.encoder import Encoder
from ..data.schema import Schema
from ..hyperblocks.report import find_rules
from ..models.learner import Learner
from ..models.metrics import confusion, plain_metric
from ..noise.curve import trace_curves
from ..noise.result import NoiseResult
from ..projection.embedding import embed
from ..projection.separation import lda_score
from ..reliability.vicinity import Vicinities
from ..sureness.measure import Plan, trace_runs
from ..sureness.result import SurenessResult
from .analysis import Analysis
from .store import Store
from .subsets import Subset

Summary = dict[str, Any]
Params = dict[str, Any]

MAX_RULE_ROWS = 20_000


class Reporter(Protocol):
    def __call__(self, share: float, so_far: Callable[[], Summary] | None = None) -> None:
        """Note the share of the work that is done. `so_far` is called only if the report is stored."""


@dataclass(frozen=True)
class Work:
    store: Store
    analysis: Analysis
    params: Params
    report: Reporter


@dataclass(frozen=True, eq=False)
class Outcome:
    summary: Summary
    columns: pd.DataFrame | None = None
    """Values for every row of the table."""


@dataclass(frozen=True)
class Task:
    title: str
    run: Callable[[Work], Outcome]
    is_quick: Callable[[Analysis, Params], bool] = lambda analysis, params: False


def _cells(analysis: Analysis) -> int:
    return len(analysis.cells) * len(analysis.table.features)


def _projection(work: Work) -> Outcome:
    # Not `analysis.cases`: a projection needs no target, so it also works on a table of one class.
    features = work.analysis.table.X
    schema = Schema.infer(features)
    values = schema.to_values(features)
    found = embed(Encoder(schema, values).transform(values), work.params["method"], work.analysis.choices.seed)
    return Outcome({"explained": found.explained}, pd.DataFrame(found.points, columns=["x", "y"]))


def _lda(work: Work) -> Outcome:
    return Outcome({}, pd.DataFrame({"lda": lda_score(work.analysis.cases, work.analysis.split.pool)}))


def _vicinity(work: Work) -> Outcome:
    analysis = work.analysis
    vicinities = Vicinities(analysis.cases, analysis.split.pool, work.params["k"])
    measures = vicinities.measure_rows(np.arange(len(analysis.cells)), work.report)
    return Outcome({"notes": vicinities.notes}, pd.DataFrame(vars(measures)))


def _learner(work: Work) -> Learner:
    return Learner(work.analysis.model(work.params["model"]), work.analysis.cases, work.analysis.split.pool)


def _predictions(work: Work) -> Outcome:
    cases, split = work.analysis.cases, work.analysis.split
    [predicted] = _learner(work).fit_predict(split.pool, np.arange(len(cases.y)))
    stop_score = plain_metric(cases)(cases.y[split.stop], predicted[split.stop])
    return Outcome({"stop_score": stop_score}, pd.DataFrame({"predicted": predicted}))


def _subset(work: Work) -> Outcome:
    cases, split, metric = work.analysis.cases, work.analysis.split, plain_metric(work.analysis.cases)
    rows = Subset(work.store.database, work.analysis).rows(work.params["move"])
    stop, held_out = _learner(work).fit_predict(rows, split.stop, split.held_out)
    truth = cases.y[split.stop]
    return Outcome(
        {
            "score": metric(truth, stop),
            "held_out_score": metric(cases.y[split.held_out], held_out),
            "confusion": None if cases.classes is None else confusion(truth, stop, len(cases.classes)).tolist(),
        }
    )


def _fit_is_quick(analysis: Analysis, params: Params) -> bool:
    trained = params.get("size", len(analysis.split.pool)) * len(analysis.table.features)
    return trained <= analysis.model(params["model"]).quick_cells and _cells(analysis) <= 1_000_000


def _workers(analysis: Analysis) -> int:
    """Starting more processes takes seconds, which a small table does not win back."""
    return 1 if _cells(analysis) <= 10_000 else -1


def _follow(steps: Iterator[tuple[float, NoiseResult | SurenessResult]], report: Reporter) -> Outcome:
    for share, result in steps:
        report(share, result.to_dict)
    return Outcome(result.to_dict())


def _noise(work: Work) -> Outcome:
    analysis, options = work.analysis, dict(work.params)
    models = [analysis.estimator(key) for key in options.pop("models")]
    steps = trace_curves(models, analysis.cases, seed=analysis.choices.seed, jobs=_workers(analysis), **options)
    return _follow(steps, work.report)


def _sureness(work: Work) -> Outcome:
    analysis, options = work.analysis, dict(work.params)
    model = analysis.estimator(options.pop("model"))
    steps = trace_runs(model, analysis.cases, Plan(**options), seed=analysis.choices.seed, jobs=_workers(analysis))
    # The rows of a hundred runs on a large table come to many megabytes, and the page shows none of them.
    return _follow(((share, result._without_rows()) for share, result in steps), work.report)


def _rules(work: Work) -> Outcome:
    cases, split = work.analysis.cases, work.analysis.split
    rules = find_rules(cases, split.pool, split.unseen, max_rows=MAX_RULE_ROWS, progress=work.report, **work.params)
    return Outcome(rules.to_dict())


def _linear_algebra_is_quick(analysis: Analysis, params: Params) -> bool:
    return params.get("method", "pca") == "pca" and _cells(analysis) <= 8_000_000


TASKS = {
    "projection": Task("Placing the cases", _projection, _linear_algebra_is_quick),
    "lda": Task("Finding the LDA score", _lda, _linear_algebra_is_quick),
    "vicinity": Task(
        "Finding each case's neighbours",
        _vicinity,
        lambda analysis, _: len(analysis.cells) * _cells(analysis) <= 1e9,
    ),
    "predictions": Task("Training the model", _predictions, _fit_is_quick),
    "subset": Task("Retraining on the subset", _subset, _fit_is_quick),
    "noise": Task("Training under noise", _noise),
    "sureness": Task("Searching for small subsets", _sureness),
    "rules": Task("Building rules", _rules, lambda analysis, _: _cells(analysis) <= 20_000),
}
