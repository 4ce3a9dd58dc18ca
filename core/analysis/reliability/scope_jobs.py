"""The job that finds the candidate scopes of use."""

from dataclasses import replace

import numpy as np

from ...arrays import Rows
from ...jobs.spec import JobContext, Spec
from ...risk.calibrated import CalibratedModel
from ...scope.candidates import CandidateScopes, find_candidates
from ...scope.rows import ScopeRows, new_to_a_fixed_model
from ..shared.side_tables import row_reader
from ..shared.training import TrainedOn, training_rows
from .risk_jobs import TrainModel, refits


class FindScopes(Spec[CandidateScopes], frozen=True):
    """The job that finds scopes of every width, or takes those that came with a saved analysis."""

    title = "Looking for the scope of use"
    version = 2
    model: str
    training: TrainedOn
    saved: str
    max_blocks: int

    @property
    def _model_spec(self) -> TrainModel:
        return TrainModel(self.model, self.training, self.saved)

    def _kept(self, context: JobContext) -> CandidateScopes | None:
        kept = self._model_spec.kept(context.store, context.analysis)
        found = None if kept is None else kept.scopes
        return found if found is not None and found.max_blocks == self.max_blocks else None

    def run(self, context: JobContext) -> CandidateScopes:
        if kept := self._kept(context):
            return kept
        analysis = context.analysis
        calibrated = context.result_of(self._model_spec)
        spare = None if calibrated.is_cross_validated else self._spare_rows(context, calibrated)
        rows = ScopeRows.of(analysis.cases, calibrated, spare, analysis.choices.seed).shaping
        on_validation = spare is None and not calibrated.is_cross_validated
        is_refitted = refits(analysis, self.model, self.training)
        learned_from_them = is_refitted and not on_validation and self.training in ("pool", "all")
        if learned_from_them:
            rows, predictions = self._model_spec.cross_validated(context, rows)
        else:
            predictions = calibrated.predictions.take(rows)
        reader = row_reader(analysis)
        found = find_candidates(analysis.cases, reader, rows, predictions, self.max_blocks, context.report)
        return replace(found, shaped_on_validation=on_validation)

    def _spare_rows(self, context: JobContext, calibrated: CalibratedModel) -> Rows | None:
        """Select the rows of the training set that can shape the blocks; None if they are too few."""
        analysis = context.analysis
        rows = analysis.split.pool
        if not refits(analysis, self.model, self.training):
            rows = new_to_a_fixed_model(analysis.cases, calibrated, rows)
        elif self.training != "pool":
            rows = np.setdiff1d(rows, training_rows(context, self.training).rows)
        return rows if len(rows) >= len(calibrated.calibration.rows) / 2 else None

    def is_quick(self, context: JobContext) -> bool:
        return self._kept(context) is not None
