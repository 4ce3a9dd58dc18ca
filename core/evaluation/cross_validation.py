"""Repeated cross-validation, of which the most typical repeat gives every row its prediction.

Averaging the repeats' predictions would score an ensemble, which is optimistic for an unstable model such as a tree.
A single repeat gives the scores of real predictions, and the one nearest to the mean hardly depends on the seed.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import logit

from ..arrays import Rows
from ..models.guard import FitError
from ..models.learner import Learner
from ..models.model import Model
from ..parallel import Progress, Workers, map_in_order, no_progress
from ..splits.folds import FOLDS, draw_folds, fold_pairs, repeats_for
from ..tables.cases import Cases
from .answers import Answers, answers_by, joined_answers

_MOST_UNANSWERED = 0.05
_MAX_PROBABILITY = 0.99


def cross_validate(
    model: Model, cases: Cases, seed: int, workers: Workers = 1, progress: Progress = no_progress
) -> Answers:
    """Predict each row that has a target with a copy of the model that was trained on the other folds."""
    repeat_pairs = [fold_pairs(draw_folds(cases, seed, repeat)) for repeat in range(repeats_for(cases))]
    pairs = [pair for repeat in repeat_pairs for pair in repeat]
    folds = []
    for fold in map_in_order(partial(_fold, replace(model, cutoff=None), cases), pairs, workers):
        folds.append(fold)
        progress(len(folds) / len(pairs))
    repeats = [joined_answers(folds[start : start + FOLDS]) for start in range(0, len(folds), FOLDS)]
    typical = repeats[_most_typical(repeats, cases)]
    return replace(typical, instability=_instability(typical, repeats))


def _fold(model: Model, cases: Cases, pair: tuple[Rows, Rows]) -> Answers:
    """Train on the first rows of a pair and predict the second.

    A few rows may get no prediction, as when a pipeline refuses a category that only this fold has.
    """
    train, test = pair
    fitted = Learner(model, cases, train).fit_for_use(train)
    try:
        return answers_by(fitted, cases, test)
    except FitError:
        parts = []
        allowed = max(1, int(_MOST_UNANSWERED * len(test)))
        for row in test:
            try:
                parts.append(answers_by(fitted, cases, np.array([row])))
            except FitError:
                allowed -= 1
                if allowed < 0:
                    raise
        return joined_answers(parts)


def _most_typical(repeats: list[Answers], cases: Cases) -> int:
    """The repeat whose two losses lie nearest to their means, in standard deviations. The first loss counts most."""
    losses = np.array([_losses(answers, cases) for answers in repeats]).round(10)
    spreads = np.where(np.ptp(losses, axis=0) > 0, losses.std(axis=0), 1)
    distances = ((losses - losses.mean(axis=0)) / spreads) ** 2 @ [1, 0.25]
    return int(distances.round(6).argmin())


def _losses(answers: Answers, cases: Cases) -> tuple[float, float]:
    """The error rate and the Brier score or, for a number, the mean absolute and the mean squared error."""
    rows = np.flatnonzero(answers.answered)
    truth = cases.y[rows]
    predicted = answers.predicted[rows]
    weights = None if cases.weights is None else cases.weights[rows]
    if cases.classes is None:
        first = np.abs(predicted - truth)
        second = first**2
    else:
        first = predicted != truth
        scores = answers.class_scores
        second = first if scores is None else (1 - scores[rows, truth]) ** 2
    return float(np.average(first, weights=weights)), float(np.average(second, weights=weights))


def _instability(typical: Answers, repeats: list[Answers]) -> float:
    """The standard deviation of a prediction's log odds between training sets, estimated from the repeats."""
    if typical.ranks is None:
        return 0.0
    rows = np.flatnonzero(np.all([answers.answered for answers in repeats], axis=0))
    scores = [answers.class_scores for answers in repeats]
    own = np.array([one[rows, typical.predicted[rows]] for one in scores if one is not None])
    # Copies that share four fifths of their rows vary half as much as models from fresh samples would.
    return float(
        np.sqrt((FOLDS - 1) * logit(own.clip(1 - _MAX_PROBABILITY, _MAX_PROBABILITY)).var(axis=0, ddof=1).mean())
    )
