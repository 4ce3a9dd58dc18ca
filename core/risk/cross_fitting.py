"""Fit the chance of error to cross-validated predictions. No row's estimate uses the errors of its own fold."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Rows
from ..errors import InputError
from ..evaluation.answers import Answers
from ..models.learner import Learner
from ..parallel import Progress, Workers, no_progress
from ..reliability.calibration import Calibration
from ..splits.folds import fold_pairs
from ..words import counted
from .assessor import Assessor, RiskModel
from .calibrated import AssessedRows, CalibratedModel, RiskFit, SavedRisk
from .curve import RiskCurve, RiskFeatures
from .errors import Errors
from .neighbor_search import NeighborSearch
from .out_of_fold import with_uncertainty
from .training import final_model


def train_by_fold(
    learner: Learner,
    neighbor_search: NeighborSearch,
    folds: Rows,
    judged: Answers | SavedRisk,
    progress: Progress = no_progress,
    workers: Workers = 1,
) -> CalibratedModel:
    """Fit the chance of error by cross-validation, or apply one that was saved.

    The model for new cases is trained on all rows, unless it is the user's own as fitted.
    """
    cases = learner.cases
    estimators, final = final_model(learner, cases.labelled, refit=not learner.model.is_fixed)
    if isinstance(judged, SavedRisk):
        judged.check(learner.model, final)
        rows = judged.rows
        predictions = judged.judged
        instability = judged.fit.curve.instability
    else:
        rows = cases.labelled[judged.answered[cases.labelled]]
        predictions = with_uncertainty(learner, judged, fold_pairs(folds), workers).take(rows)
        instability = judged.instability
    if len(np.unique(folds[rows])) < 2:
        raise InputError(f"{learner.model.title} has a prediction for only {counted(len(rows), 'row')}.")
    progress(0.6)

    all_neighbors = neighbor_search.of_rows(cases.labelled)
    nearest = all_neighbors.take(np.searchsorted(cases.labelled, rows))
    risk_features = neighbor_search.risk_features(predictions, nearest)
    errors = Errors.of(cases, rows, predictions.predicted)
    progress(0.9)

    if isinstance(judged, SavedRisk):
        fit = judged.fit
    else:
        curve = RiskCurve.fit(risk_features, errors, instability)
        wrong = int(np.count_nonzero(errors.values))
        fit = RiskFit(curve, curve.level, all_neighbors.usual_radii(), rows, len(rows), wrong)
    risk_model = RiskModel(estimators, fit.curve, fit.usual_radii)
    assessed = Assessor(learner, neighbor_search, risk_model).of_rows(rows, predictions, nearest)
    risk, margin = _cross_fitted(risk_features, errors, folds[rows], instability)
    assessed_rows = AssessedRows(rows, replace(assessed, risk=risk, margin=margin, folds=folds[rows]))

    classes = None if cases.classes is None else len(cases.classes)
    return CalibratedModel(
        risk_model,
        fit,
        final.with_rows(rows, predictions).without_answers(np.setdiff1d(cases.labelled, rows)),
        replace(final, ranks=None),
        assessed_rows,
        np.ones(len(rows), dtype=bool),
        risk,
        assessed,
        assessed_rows,
        Calibration().scores(nearest.measures, all_neighbors.measures, classes)["weak_ru"].to_numpy(),
        len(cases.labelled) - len(rows),
    )


def _cross_fitted(
    risk_features: RiskFeatures, errors: Errors, folds: Rows, instability: float
) -> tuple[Floats, Floats]:
    """Estimate each row's risk and its standard error, from a curve that was fitted to the other folds."""
    risk, margin = np.empty((2, len(folds)))
    for others, own in fold_pairs(folds):
        curve = RiskCurve.fit(risk_features.take(others), errors.take(others), instability)
        risk[own] = curve.risk(risk_features.take(own))
        margin[own] = curve.margins(risk_features.take(own))
    return risk, margin
