"""Jobs for the workbench, and Model Sureness over many splits."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import lru_cache

import numpy as np
import pandas as pd

from ...errors import InputError
from ...sureness.choosers import Chooser, chooser
from ...sureness.measure import prepare_study, trace_runs
from ...sureness.plan import Plan
from ...sureness.result import SurenessResult
from ..analysis import Analysis
from ..cost import shrinking_cost
from ..selection import pack_rows
from ..side_tables import read_side_table
from ..subsets import Standing, Subset, members_of
from .base import Outcome, Params, Task, Work, cells, fit_is_quick, learner_for, stop_summary

_REASONS = 10


def _subset(work: Work) -> Outcome:
    rows = Subset(work.store.database, work.analysis).rows(work.params["move"])
    predicted = work.learner.fit(rows).predict(work.analysis.split.stop)
    right = predicted == work.analysis.cases.y[work.analysis.split.stop]
    return Outcome(stop_summary(work.analysis, predicted) | {"right": pack_rows(right)})


@lru_cache(maxsize=2)
def _chooser(analysis: Analysis, model: str, strategy: str) -> Chooser:
    return chooser(strategy, learner_for(analysis, model), analysis.pool_order)


def _proposal(work: Work) -> Outcome:
    analysis, params = work.analysis, work.params
    standings, pool = Subset(work.store.database, analysis).standings(params["move"]), analysis.split.pool
    choose, growing = _chooser(analysis, params["model"], params["strategy"]), params["direction"] == "grow"
    candidates = pool[standings[pool] == (Standing.OUT if growing else Standing.IN)]
    choice = (choose.to_add if growing else choose.to_remove)(members_of(standings), candidates, params["count"])
    rows = choice.rows.tolist()
    return Outcome({"rows": rows, "reasons": list(map(choice.reason, rows[:_REASONS]))})


def _proposal_is_quick(analysis: Analysis, params: Params) -> bool:
    if params["strategy"] == "margin":
        return fit_is_quick(analysis, params)
    compared = len(analysis.split.pool) if params["strategy"] == "border" else params["size"] + params["count"]
    return params["strategy"] == "random" or compared * cells(analysis) <= 3e8


def _cost(work: Work) -> Outcome:
    analysis = work.analysis
    rows = Subset(work.store.database, analysis).rows(work.params["move"])
    return Outcome(asdict(shrinking_cost(work.learner, analysis.split, rows, work.report)))


def _cost_is_quick(analysis: Analysis, params: Params) -> bool:
    return cells(analysis) <= 10_000 and fit_is_quick(analysis, {"model": params["model"]})


def _runs(work: Work, model: str) -> Iterator[tuple[float, SurenessResult]]:
    analysis, test = work.analysis, None
    if work.params["test"]:
        given = read_side_table(work.store, analysis, work.params["test"], with_target=True)
        test = given[analysis.table.features], given[analysis.table.target]
    plan = Plan(**work.params["plan"])
    study = prepare_study(analysis.estimator(model), analysis.cases, plan, analysis.choices.seed, test)
    return trace_runs(study, work.workers)


def _sureness(work: Work) -> Outcome:
    for share, result in _runs(work, work.params["model"]):
        work.report(share, result._stored)
    orders = [run.order if run.converged else run.order[:0] for run in result.runs]
    runs = np.repeat(np.arange(len(orders)), list(map(len, orders)))
    return Outcome(result._stored(), pd.DataFrame({"run": runs, "row": np.concatenate(orders)}))


def _comparison(work: Work) -> Outcome:
    """Other models on the same splits and orders. One that fails does not stop the rest."""
    models, found = work.params["models"], dict[str, object]()
    for done, model in enumerate(models):
        try:
            for share, result in _runs(work, model):
                work.report((done + share) / len(models), lambda: found)
                latest = result
            found[model] = latest._stored()
        except InputError as error:
            found[model] = str(error)
    return Outcome(found)


TASKS = {
    "subset": Task("Retraining on the subset", _subset, fit_is_quick),
    "proposal": Task("Choosing the next cases", _proposal, _proposal_is_quick),
    "cost": Task("Checking on the held-out cases", _cost, _cost_is_quick),
    "sureness": Task("Searching for small subsets", _sureness),
    "comparison": Task("Measuring the other models", _comparison),
}
