"""Jobs that train the model and fit its chance of error, and that assess a file of new cases."""

from dataclasses import dataclass
from functools import partial

import msgspec
import numpy as np
import pandas as pd

from ...arrays import Rows
from ...jobs.spec import JobContext, Spec
from ...memo import memoized
from ...models.learner import Learner
from ...risk.assessor import Assessed, Assessor
from ...risk.calibrated import CalibratedModel
from ...risk.check import Tally
from ...risk.cross_fitting import train_by_fold
from ...risk.drift import Drift
from ...risk.neighbor_search import NeighborSearch
from ...risk.out_of_fold import predictions_within
from ...risk.policy import ReviewPolicy
from ...risk.predictions import Predictions
from ...risk.referral import Referral
from ...risk.training import halved, train
from ...settings import as_json
from ...splits.folds import rows_fitted
from ...splits.splitter import Split
from ...storage.state import AnalysisState, digest
from ...storage.store import Store
from ..shared.answers import Predict, answers_within, judged_for
from ..shared.explainer import reasons_of
from ..shared.side_tables import SideTable, row_reader, side_rows, side_source
from ..shared.training import TrainedOn, answer_is_quick, fit_is_quick, training_rows
from .jobs import search_is_quick
from .kept_risk import KeptRisk, kept_risk, restored_fit
from .new_text import with_check_summary
from .settings import Policy

_QUICK_CELLS = 200_000


def refits(analysis: AnalysisState, model: str, source: TrainedOn) -> bool:
    """Decide whether the model is trained here. The user's fitted model is refitted only to a subset."""
    found = analysis.model(model)
    return found.estimator is not None and (isinstance(source, int) or not found.is_fixed)


def learner_for(analysis: AnalysisState, model: str, source: TrainedOn) -> Learner:
    """Give the learner of the model for new cases."""
    return analysis.final_learner(model) if source == "all" else analysis.learner(model)


def review_policy_of(analysis: AnalysisState, policy: Policy) -> ReviewPolicy:
    """Turn the stored settings into a review policy. Raises `InputError` if they do not fit the target."""
    cutoff = analysis.model(analysis.model_key).cutoff
    return ReviewPolicy.of(analysis.cases, cutoff, **as_json(policy.without("scope")))


@memoized(2)
def _neighbor_search(analysis: AnalysisState, store: Store, source: TrainedOn) -> NeighborSearch:
    return NeighborSearch(row_reader(analysis), training_rows(JobContext(analysis, store=store), source).rows)


class TrainModel(Spec[CalibratedModel], frozen=True):
    """The job that trains the model for new cases and fits its chance of error."""

    title = "Training the model, and estimating its errors"
    lasting = False
    model: str
    training: TrainedOn = "pool"
    saved: str = ""
    """A digest of the chance of error that came with a saved analysis, if that applies."""

    @classmethod
    def of(cls, store: Store, analysis: AnalysisState, training: TrainedOn) -> "TrainModel":
        """Describe the job for the analysis's model, with its saved chance of error if that still applies."""
        kept = kept_risk(store, analysis, analysis.model_key, training)
        return cls(analysis.model_key, training, "" if kept is None else digest(msgspec.to_builtins(kept)))

    def kept(self, store: Store, analysis: AnalysisState) -> KeptRisk | None:
        """Read the saved chance of error that this job applies, if any."""
        return kept_risk(store, analysis, self.model, self.training) if self.saved else None

    def run(self, context: JobContext) -> CalibratedModel:
        analysis = context.analysis
        neighbor_search = _neighbor_search(context.analysis, context.store, self.training)
        kept = self.kept(context.store, analysis)
        saved = None if kept is None else restored_fit(context.store, analysis, kept)
        learner = learner_for(analysis, self.model, self.training)
        if self.training == "all" and analysis.folds is not None:
            judged = saved or context.result_of(Predict(self.model))
            return train_by_fold(learner, neighbor_search, analysis.folds, judged, context.report, context.workers)

        split = analysis.split
        spare = None
        if self.training != "pool":  # a subset's held-out score stays behind its check
            groups = analysis.cases.structure.groups
            rows = neighbor_search.training
            spare = np.setdiff1d(split.pool, rows)
            spare = spare if groups is None else spare[~np.isin(groups[spare], groups[rows])]
            split = Split(rows, *halved(analysis.cases, split.stop))
        refit = refits(analysis, self.model, self.training)
        spare = spare if refit else None
        return train(
            learner,
            neighbor_search,
            split,
            partial(self.cross_validated, context),
            refit=refit,
            spare=spare,
            saved=saved,
            progress=context.report,
        )

    def cross_validated(self, context: JobContext, rows: Rows) -> tuple[Rows, Predictions]:
        """Cross-validate the model within some rows, and return those that got a prediction, with their predictions."""
        learner = learner_for(context.analysis, self.model, self.training)
        return predictions_within(learner, rows, answers_within(context, self.model, learner, rows), context.workers)

    def is_quick(self, context: JobContext) -> bool:
        analysis = context.analysis
        rows = (
            rows_fitted(analysis.cases) if self.training == "all" else len(training_rows(context, self.training).rows)
        )
        needs_no_fit = analysis.cases.classes is not None and not refits(analysis, self.model, self.training)
        fits = (answer_is_quick if needs_no_fit else fit_is_quick)(analysis, self.model, rows)
        return fits and search_is_quick(context, self.training, len(analysis.cells))


@memoized(4)
def referral_of(
    analysis: AnalysisState, store: Store, spec: TrainModel, calibrated: CalibratedModel, policy: Policy
) -> Referral:
    """Apply a review policy to the result of a `TrainModel` job."""
    neighbor_search = _neighbor_search(analysis, store, spec.training)
    kept = spec.kept(store, analysis)
    review = review_policy_of(analysis, policy)
    assessor = Assessor(learner_for(analysis, spec.model, spec.training), neighbor_search, calibrated.risk_model)
    return Referral(
        assessor,
        calibrated,
        review,
        refitted=refits(analysis, spec.model, spec.training),
        tested_on=_tested_on(analysis, spec),
        saved_limit=None if kept is None else kept.limit_for(review),
        summarized=with_check_summary,
        find_reasons=reasons_of(analysis, assessor),
    )


def _tested_on(analysis: AnalysisState, spec: TrainModel) -> str:
    """Name the rows on which the policy is measured."""
    if spec.training == "all":
        return judged_for(analysis, [spec.model]).words
    return "test rows" if spec.training == "pool" else "validation rows"


@dataclass(frozen=True, eq=False)
class AssessedFile:
    """The assessment of each row of a file, and the file's drift."""

    assessed: Assessed
    drift: Drift


class AssessFile(Spec[AssessedFile], frozen=True):
    """The job that predicts and assesses an uploaded file, and measures its drift."""

    title = "Scoring the new rows"
    lasting = False
    model: str
    table: SideTable
    training: TrainedOn = "pool"
    saved: str = ""

    def assessor(self, context: JobContext) -> Assessor:
        """Put the trained model and its chance of error together."""
        neighbor_search = _neighbor_search(context.analysis, context.store, self.training)
        risk_model = context.result_of(TrainModel(self.model, self.training, self.saved)).risk_model
        return Assessor(learner_for(context.analysis, self.model, self.training), neighbor_search, risk_model)

    def run(self, context: JobContext) -> AssessedFile:
        assessor = self.assessor(context)
        neighbor_search = assessor.neighbor_search
        source = side_source(context, self.table)
        tally = Tally(neighbor_search.reader, neighbor_search.training)
        parts = []
        for rows, assessed in assessor.of_pieces(source.pieces(), context.given_workers or 1):
            parts.append(assessed)
            tally.sample(rows)
            context.report(source.done)
        return AssessedFile(Assessed.joined(parts), tally.drift())

    def is_quick(self, context: JobContext) -> bool:
        few = self.table.rows * len(context.analysis.table.features) <= _QUICK_CELLS
        return few and search_is_quick(context, self.training, self.table.rows)


@dataclass(frozen=True, eq=False)
class FileReasons:
    """The main reasons for the decision on each row of a file."""

    table: pd.DataFrame


class ExplainFile(Spec[FileReasons], frozen=True):
    """The job that finds the main reasons for each decision on an uploaded file."""

    title = "Finding each decision's reasons"
    lasting = False
    scoring: AssessFile
    count: int

    @property
    def model_keys(self) -> list[str]:
        return [self.scoring.model]

    def run(self, context: JobContext) -> FileReasons:
        predicted = context.result_of(self.scoring).assessed.predictions.predicted
        rows = side_rows(context, self.scoring.table)
        workers = context.given_workers or -1
        find = reasons_of(context.analysis, self.scoring.assessor(context))
        return FileReasons(find(rows, predicted, self.count, workers, context.report))
