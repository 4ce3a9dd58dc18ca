"""Give cross-validated predictions the uncertainty that the model for new cases would state."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ..arrays import Floats, Rows
from ..errors import InputError
from ..evaluation.answers import Answers, folds_within
from ..models.confidence import committee_for
from ..models.guard import FitError
from ..models.learner import Learner
from ..parallel import Workers, map_in_order
from ..words import counted
from .predictions import Predictions

CrossValidate = Callable[[Rows], tuple[Rows, Predictions]]
"""Cross-validates a model within some rows, and returns those that got a prediction, with their predictions."""


def predictions_within(
    learner: Learner, rows: Rows, answers: Answers | None, workers: Workers
) -> tuple[Rows, Predictions]:
    """Return the rows that `out_of_fold` has `answers` for, with their predictions. Raises `InputError` if none."""
    if answers is None:
        raise InputError(f"{learner.model.title} cannot be cross-validated on {counted(len(rows), 'row')}. Add rows.")
    tested = np.flatnonzero(answers.answered)
    return tested, with_uncertainty(learner, answers, folds_within(learner.cases, rows), workers).take(tested)


def with_uncertainty(
    learner: Learner, answers: Answers, pairs: Sequence[tuple[Rows, Rows]], workers: Workers
) -> Predictions:
    """Give every row its cross-validated prediction, at the threshold that was chosen without its fold.

    `pairs` are the training and test rows of the folds.
    """
    predicted = answers.decided(learner.model.cutoff)
    scores = answers.class_scores
    if learner.cases.classes is None:
        uncertainty = np.full(len(predicted), np.nan)
        for (_, test), spread in zip(pairs, map_in_order(partial(_spread, learner), pairs, workers), strict=True):
            uncertainty[test] = spread
    elif scores is None:
        uncertainty = np.zeros(len(predicted))
    else:
        uncertainty = 1 - scores[np.arange(len(predicted)), predicted]
    return Predictions(predicted, uncertainty, answers.ranks, np.full(len(predicted), "", dtype=object))


def _spread(learner: Learner, pair: tuple[Rows, Rows]) -> Floats | float:
    """Measure a regressor's uncertainty about a fold, with a committee that was trained without it. NaN if it fails."""
    train, test = pair
    try:
        predicted = [member.predict(test) for member in committee_for(learner, train)]
    except FitError:
        return np.nan
    return np.asarray(np.std(predicted, axis=0)) if predicted else np.nan
