"""Jobs that train under noise."""

from dataclasses import asdict

import numpy as np

from ...noise.curve import trace_curves
from ...noise.estimate import estimate_ddr
from ...noise.experiment import Design, Experiment
from ...noise.lab import SETUPS
from ...noise.ranking import rank_features
from ...projection.separation import separation
from ..analysis import Analysis
from ..training import training_after
from .base import Outcome, Params, Task, Work, cells

_RANKED = 30


def _experiment(work: Work) -> Experiment:
    analysis, move = work.analysis, work.params["move"]
    training = None if move is None else training_after(work.store, analysis, move)
    split = None if training is None else (training.rows, training.unseen)
    models, design = list(map(analysis.estimator, work.params["models"])), Design(**work.params["design"])
    return Experiment.prepare(models, analysis.cases, design, analysis.choices.seed, split)


def _curves(work: Work) -> Outcome:
    workers = 1 if work.params.get("method") == "sketch" else work.workers
    for share, result in trace_curves(_experiment(work), workers):
        work.report(share, lambda: result().to_dict())  # noqa: B023 (called at once, if at all)
    return Outcome(result().to_dict())


def sketch_is_quick(analysis: Analysis, params: Params) -> bool:
    """A few points that can be shown while the process for all of them is still starting."""
    size = min(len(analysis.cells), params["design"]["max_rows"] or np.inf) * len(analysis.table.features)
    return params.get("method") == "sketch" and all(
        4 * size <= analysis.model(key).quick_cells for key in params["models"]
    )


def _ranking(work: Work) -> Outcome:
    experiment = _experiment(work)
    chosen = experiment.design.noisy_features(experiment.cases)
    telling = np.array(chosen)[np.argsort(-separation(work.analysis.cases)[chosen], kind="stable")[:_RANKED]].tolist()
    losses = rank_features(experiment, telling, work.workers, work.report)
    return Outcome({"losses": list(map(asdict, losses)), "of": len(chosen), "metric": experiment.metric.title})


def _lab(work: Work) -> Outcome:
    found: Params = {"results": []}
    for setup in SETUPS:
        found["results"].append(setup.run(jobs=-1 if "Neural" in setup.title else 1).to_dict())
        work.report(len(found["results"]) / len(SETUPS), lambda: found)
    return Outcome(found)


TASKS = {
    "noise": Task("Training under noise", _curves, sketch_is_quick),
    "ranking": Task("Spoiling one feature at a time", _ranking),
    "own noise": Task(
        "Comparing the columns",
        lambda work: Outcome({"columns": list(map(asdict, estimate_ddr(work.analysis.cases)))}),
        lambda analysis, _: len(analysis.table.features) <= 20 and cells(analysis) <= 2_000_000,
    ),
    "lab": Task("Running the paper's experiment", _lab),
}
