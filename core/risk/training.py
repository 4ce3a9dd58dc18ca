"""Fit the chance of error on one split, from predictions for rows that the model was not trained on."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Mask, Rows
from ..errors import InputError
from ..models.confidence import committee_for
from ..models.learner import Fitted, Learner
from ..models.predictor import Predictor
from ..parallel import Progress, no_progress
from ..reliability.calibration import Calibration
from ..splits.splitter import Split
from ..splits.structured import splitter_of
from ..tables.cases import Cases
from ..words import counted
from .assessor import Assessor, RiskModel
from .calibrated import AssessedRows, CalibratedModel, RiskFit, SavedRisk
from .curve import RiskCurve
from .errors import Errors
from .neighbor_search import NearestRows, NeighborSearch
from .out_of_fold import CrossValidate
from .predictions import Predictions, confidence_of

_ENOUGH_TO_HALVE = {"classification": 3_000, "regression": 600}
"""The size from which a validation set is halved. With fewer rows, the training set is cross-validated."""
_MOST_FITTING = 12_000
_TRAINING_SAMPLE = 5_000
_LEVEL_SD_IF_EXCHANGEABLE = 0.15
"""The prior SD of the shift in log odds between the risk on the training set and on the validation set."""
_LEVEL_SD_OTHERWISE = 1.0
"""The same where they may differ in kind, as under a split by time."""


def train(
    learner: Learner,
    neighbor_search: NeighborSearch,
    split: Split,
    cross_validate: CrossValidate,
    *,
    refit: bool,
    spare: Rows | None = None,
    saved: SavedRisk | None = None,
    progress: Progress = no_progress,
) -> CalibratedModel:
    """Train the model, fit its chance of error, and recalibrate that on the validation set.

    With `refit`, even a fitted model is trained again on the training set. `spare` rows are further rows that it is not
    trained on. A `saved` chance of error is applied unchanged.
    """
    cases = learner.cases
    estimators, final = final_model(learner, split.pool, refit=refit)
    predictions = final
    if saved is not None:
        saved.check(learner.model, final)
        # With one split the saved predictions have no scores of their own: they are the final model's.
        predictions = replace(final.with_rows(saved.rows, saved.judged), ranks=final.ranks)
    answered = predictions.failures == ""
    uses_pool = is_exchangeable(cases) and not learner.model.is_stored
    used = np.concatenate([split.pool, split.unseen]) if uses_pool else split.unseen
    split = _with_predictions(split, answered, learner.model.title)
    progress(0.2)

    if saved is None:
        fitting, fitting_predictions = _fitting_rows(learner, split, predictions, refit, spare, cross_validate)
    else:
        fitting = saved.fit.rows
        fitting_predictions = predictions.take(fitting)
    progress(0.5)

    training_sample = splitter_of(cases).sample(split.pool, _TRAINING_SAMPLE)
    searched = np.unique(np.concatenate([training_sample, fitting, split.unseen]))
    found = neighbor_search.of_rows(searched)
    progress(0.9)

    def neighbors_of(rows: Rows) -> NearestRows:
        return found.take(np.searchsorted(searched, rows))

    validation_predictions = predictions.take(split.stop)
    validation_features = neighbor_search.risk_features(validation_predictions, neighbors_of(split.stop))
    validation_errors = Errors.of(cases, split.stop, validation_predictions.predicted)
    independent = ~np.isin(split.stop, fitting)
    if saved is None:
        fitting_errors = Errors.of(cases, fitting, fitting_predictions.predicted)
        curve = RiskCurve.fit(neighbor_search.risk_features(fitting_predictions, neighbors_of(fitting)), fitting_errors)
        prior_sd = (
            _LEVEL_SD_IF_EXCHANGEABLE
            if is_exchangeable(cases) and independent.all() and spare is None
            else _LEVEL_SD_OTHERWISE
        )
        recalibrated = curve.recalibrated(validation_features, validation_errors, prior_sd)
        wrong = int(np.count_nonzero(fitting_errors.values))
        fit = RiskFit(
            recalibrated, curve.level, neighbors_of(training_sample).usual_radii(), fitting, len(fitting), wrong
        )
    else:
        fit = saved.fit

    risk_model = RiskModel(estimators, fit.curve, fit.usual_radii)
    assessor = Assessor(learner, neighbor_search, risk_model)

    def assess(rows: Rows) -> AssessedRows:
        return AssessedRows(rows, assessor.of_rows(rows, predictions.take(rows), neighbors_of(rows)))

    calibration = assess(split.stop)
    classes = None if cases.classes is None else len(cases.classes)
    return CalibratedModel(
        risk_model,
        fit,
        replace(predictions, ranks=None),
        replace(final, ranks=None),
        calibration,
        independent,
        replace(fit.curve, level=fit.level_before).risk(validation_features),
        calibration.assessed,
        assess(split.held_out),
        Calibration()
        .scores(neighbors_of(split.held_out).measures, neighbors_of(training_sample).measures, classes)["weak_ru"]
        .to_numpy(),
        int(np.count_nonzero(~answered[np.unique(used)])),
    )


def model_for_use(learner: Learner, rows: Rows, *, refit: bool) -> Predictor:
    """Give the model for new cases: the user's as fitted or, if there is none or with `refit`, one trained here."""
    return learner.fit_for_use(rows) if refit else learner.answering(rows)


def final_model(learner: Learner, rows: Rows, *, refit: bool) -> tuple[list[Any], Predictions]:
    """Train the model for new cases and its committee. Return their estimators, and a prediction for every row."""
    model = model_for_use(learner, rows, refit=refit)
    fits = [model, *committee_for(learner, rows)] if isinstance(model, Fitted) else []
    estimators = [one.estimator for one in fits]
    return estimators, Predictions.by(confidence_of(learner, estimators), np.arange(len(learner.cases.y)))


def _with_predictions(split: Split, answered: Mask, title: str) -> Split:
    """Drop the validation and test rows that have no prediction. The training rows all stay, as neighbours."""
    for rows, part in ((split.stop, "validation"), (split.held_out, "test")):
        if not answered[rows].any():
            raise InputError(
                f"{title} has no prediction for any of the {counted(len(rows), part + ' row')}. Split the table by a "
                "column that marks the rows with a prediction."
            )
    return Split(split.pool, split.stop[answered[split.stop]], split.held_out[answered[split.held_out]])


def is_exchangeable(cases: Cases) -> bool:
    """Whether the split is random. Test rows that were given, or that come later, may differ from the training set."""
    return cases.structure.given is None and cases.structure.times is None


def _fitting_rows(
    learner: Learner,
    split: Split,
    predictions: Predictions,
    refit: bool,
    spare: Rows | None,
    cross_validate: CrossValidate,
) -> tuple[Rows, Predictions]:
    """Choose the rows on which the chance of error is fitted, and predict them with a model not trained on them."""
    cases = learner.cases
    rows = split.pool[:0]
    is_small = len(split.stop) < _ENOUGH_TO_HALVE[cases.task]
    if spare is not None and len(spare) >= len(split.pool) / 2:
        rows = spare
    elif not refit and is_exchangeable(cases):
        rows = split.pool[predictions.failures[split.pool] == ""]
    elif refit and is_small:
        with suppress(InputError):  # the validation set will do
            return cross_validate(split.pool)
    if len(rows) < len(split.stop) / 2:
        rows = halved(cases, split.stop)[0]
    rows = splitter_of(cases).sample(rows, _MOST_FITTING)
    return rows, predictions.take(rows)


def halved(cases: Cases, rows: Rows) -> tuple[Rows, Rows]:
    """Split rows into two halves, keeping groups together if there are several. A single row is in both halves."""
    rng = np.random.default_rng(0)
    first, second = splitter_of(cases).folds(rows, 2, rng)
    if not len(second):
        first, second = np.array_split(rng.permutation(rows), 2)
    return np.sort(first), np.sort(second if len(second) else first)
