"""Jobs about the whole table or its pool."""

import numpy as np
import pandas as pd

from ...data.encoder import Encoder
from ...data.schema import Schema
from ...projection.embedding import embed
from ...projection.separation import lda_score
from ..analysis import Analysis
from .base import Outcome, Params, Task, Work, cells, fit_is_quick, stop_summary


def _projection(work: Work) -> Outcome:
    # Not `analysis.cases`: a projection needs no target, so it also works on a table of one class.
    features = work.analysis.table.X
    schema = Schema.infer(features)
    values = schema.to_values(features)
    found = embed(Encoder(schema, values).transform(values), work.params["method"], work.analysis.choices.seed)
    return Outcome({"explained": found.explained}, pd.DataFrame(found.points, columns=["x", "y"]))


def _lda(work: Work) -> Outcome:
    return Outcome({}, pd.DataFrame({"lda": lda_score(work.analysis.cases, work.analysis.split.pool)}))


def _predictions(work: Work) -> Outcome:
    split = work.analysis.split
    predicted = work.learner.fit(split.pool).predict(np.arange(len(work.analysis.cells)))
    return Outcome(stop_summary(work.analysis, predicted[split.stop]), pd.DataFrame({"predicted": predicted}))


def _linear_algebra_is_quick(analysis: Analysis, params: Params) -> bool:
    return params.get("method", "pca") == "pca" and cells(analysis) <= 8_000_000


TASKS = {
    "projection": Task("Placing the cases", _projection, _linear_algebra_is_quick),
    "lda": Task("Finding the LDA score", _lda, _linear_algebra_is_quick),
    "predictions": Task("Training the model", _predictions, fit_is_quick),
}
