"""Jobs that search for neighbours, and train the model that the Reliability page questions."""

from dataclasses import asdict
from pathlib import Path

import cloudpickle
import numpy as np
import pandas as pd

from ...models.confidence import Confidence, committee_for
from ...reliability.tuning import tune
from ...reliability.vicinity import Search, Vicinities
from ..analysis import Analysis
from ..side_tables import read_side_table
from ..training import training_after
from .base import Outcome, Params, Task, Work, cells, fit_is_quick


def _vicinities(work: Work) -> Vicinities:
    training = training_after(work.store, work.analysis, work.params["move"]).rows
    return Vicinities(work.analysis.cases, training, Search(**work.params["search"]))


def _vicinity(work: Work) -> Outcome:
    vicinities = _vicinities(work)
    return Outcome({"notes": vicinities.notes}, pd.DataFrame(vars(vicinities.measure_table(work.report))))


def _search_is_quick(analysis: Analysis, params: Params) -> bool:
    queries = params.get("queries", len(analysis.cells))
    return bool(queries * params["size"] * len(analysis.table.features) <= 5e8 and cells(analysis) <= 2e6)


def _query(work: Work) -> Outcome:
    given = read_side_table(work.store, work.analysis, work.params["table"])
    measures = _vicinities(work).measure(work.analysis.cases.schema.to_values(given), work.report)
    return Outcome({}, pd.DataFrame(vars(measures)))


def _model(work: Work) -> Outcome:
    rows = training_after(work.store, work.analysis, work.params["move"]).rows
    model = work.learner.fit(rows)
    committee = committee_for(model, work.analysis.cases, rows)
    (Path(work.params["scratch"]) / work.id).write_bytes(
        cloudpickle.dumps([one.estimator for one in (model, *committee)])
    )
    predicted, doubt = Confidence(model, committee).answer(np.arange(len(work.analysis.cells)))
    return Outcome({}, pd.DataFrame({"predicted": predicted, "doubt": doubt}))


TASKS = {
    "vicinity": Task("Finding each case's neighbours", _vicinity, _search_is_quick),
    "query": Task("Scoring your cases", _query, _search_is_quick),
    "tuning": Task("Trying other settings", lambda work: Outcome(asdict(tune(_vicinities(work)))), _search_is_quick),
    "model": Task("Training the model", _model, fit_is_quick),
}
