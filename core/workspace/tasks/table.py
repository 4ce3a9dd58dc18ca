"""Jobs about the whole table or its pool."""

import numpy as np
import pandas as pd

from ...data.encoder import Encoder
from ...data.schema import Schema
from ...noise.curve import trace_curves
from ...projection.embedding import embed
from ...projection.separation import lda_score
from ...reliability.vicinity import Vicinities
from ..analysis import Analysis
from .base import Outcome, Params, Task, Work, cells, fit_is_quick, stop_summary, workers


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


def _predictions(work: Work) -> Outcome:
    split = work.analysis.split
    predicted = work.learner.fit(split.pool).predict(np.arange(len(work.analysis.cells)))
    return Outcome(stop_summary(work.analysis, predicted[split.stop]), pd.DataFrame({"predicted": predicted}))


def _noise(work: Work) -> Outcome:
    analysis, options = work.analysis, dict(work.params)
    models = [analysis.estimator(key) for key in options.pop("models")]
    steps = trace_curves(models, analysis.cases, seed=analysis.choices.seed, jobs=workers(analysis), **options)
    for share, result in steps:
        work.report(share, result.to_dict)
    return Outcome(result.to_dict())


def _linear_algebra_is_quick(analysis: Analysis, params: Params) -> bool:
    return params.get("method", "pca") == "pca" and cells(analysis) <= 8_000_000


TASKS = {
    "projection": Task("Placing the cases", _projection, _linear_algebra_is_quick),
    "lda": Task("Finding the LDA score", _lda, _linear_algebra_is_quick),
    "vicinity": Task(
        "Finding each case's neighbours",
        _vicinity,
        lambda analysis, _: len(analysis.cells) * cells(analysis) <= 1e9,
    ),
    "predictions": Task("Training the model", _predictions, fit_is_quick),
    "noise": Task("Training under noise", _noise),
}
