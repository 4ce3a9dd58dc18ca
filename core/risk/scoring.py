"""What `score` adds to a verdict: the model's probability, and the reasons that a higher layer finds."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from ..arrays import AnyArray
from ..parallel import Progress, Workers
from ..tables.new_rows import NewRows
from .assessor import Assessor
from .predictions import Predictions

FindReasons = Callable[[NewRows, AnyArray, int, Workers, Progress], pd.DataFrame]
"""Tabulates so many reasons for each of some rows, given their predictions."""


def probabilities(assessor: Assessor, predictions: Predictions) -> pd.DataFrame:
    """Tabulate the `probability` of the positive class or, with more than two classes, of the predicted one.

    It is missing if the model gives none. For a numeric target there is no such column.
    """
    cases = assessor.learner.cases
    found = pd.DataFrame(index=pd.RangeIndex(len(predictions.predicted)))
    if cases.classes is None:
        return found
    if predictions.ranks is None or not assessor.confidence.model.gives_probabilities:
        return found.assign(probability=np.nan)
    classes = predictions.predicted if cases.positive is None else cases.positive
    chances = predictions.ranks[np.arange(len(found)), classes]
    return found.assign(probability=np.where(predictions.predicted < 0, np.nan, chances))


def progress_within(progress: Progress, start: float, end: float, share: float) -> None:
    """Report the share of one piece as a share of the whole."""
    progress(start + share * (end - start))
