"""The six answers about one case, each worked out when it is first asked for."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...arrays import Rows
from ...errors import InputError
from ...explanation.changes import ChangeFinder, Changes
from ...explanation.contributions import Contributions, Explainer
from ...explanation.measurement import MeasurementFlips, measurement_flips
from ...explanation.refits import Refits, RetrainingFlips, retraining_flips
from ...explanation.variants import CaseVariants
from ...hyperblocks.blocks import Block
from ...jobs.job import Job
from ...memo import memoized
from ...models.learner import Learner
from ...parallel import one_thread
from ...risk.assessor import Assessor
from ...storage.state import AnalysisState
from ...words import lower
from ..reliability.cases import current_case
from ..reliability.scores import Reliability
from ..rules.sets import RuleSets
from ..shared.explainer import explainer_of
from ..shared.real_errors import error_shape, real_errors
from ..workspace import Workspace
from .fold_models import FitFolds, FoldModels
from .locks import locked_features
from .refit_job import FitRefits
from .rule import CaseRule, rule_for
from .subject import Subject
from .support import Support, support_for
from .verdict import Verdict, verdict_on

_MODELS_KEPT = 6


@dataclass(frozen=True, eq=False)
class _Decider:
    """The fitted model that decides a case, and the rows that it was trained on."""

    learner: Learner
    estimator: Any
    training: Rows


@memoized(2)
def _final_decider(analysis: AnalysisState, assessor: Assessor) -> _Decider:
    return _Decider(assessor.learner, assessor.risk_model.estimators[0], assessor.neighbor_search.training)


@memoized(_MODELS_KEPT)
def _fold_decider(analysis: AnalysisState, models: FoldModels, fold: int, threshold: float | None) -> _Decider:
    model = analysis.model(analysis.model_key)
    if model.cutoff is not None and threshold is not None:
        model = replace(model, cutoff=replace(model.cutoff, value=threshold))
    training = models.training(fold)
    return _Decider(Learner(model, analysis.cases, training), models.estimators[fold], training)


@memoized(_MODELS_KEPT)
def _fold_explainer(analysis: AnalysisState, decider: _Decider) -> Explainer:
    return Explainer(decider.learner, decider.estimator, decider.training, analysis.choices.seed)


@memoized(_MODELS_KEPT)
def _change_finder(analysis: AnalysisState, decider: _Decider, assessor: Assessor) -> ChangeFinder:
    return ChangeFinder(decider.learner, decider.estimator, decider.training, assessor.is_outside)


class Explaining:
    """What all of an analysis's cases share: the jobs, the locked features and the real errors."""

    def __init__(self, workspace: Workspace, analysis: AnalysisState) -> None:
        self._workspace = workspace
        self.analysis = analysis
        self.reliability = Reliability(workspace, analysis)
        self.locked = locked_features(workspace, analysis)
        self.errors = real_errors(workspace, analysis)
        self.error_shape = error_shape(workspace, analysis)
        self.wanted: object = None
        """The prediction that a change is to bring about, unless it is the default."""

    def chosen(self) -> "CaseView | None":
        """The case that the user chose, or the default one. It is None until the neighbours have been found."""
        case = current_case(self.reliability)
        return None if case is None else CaseView(self, Subject.of(self.analysis, case))

    @cached_property
    def rule_sets(self) -> RuleSets:
        """The rules of the Rules page."""
        return RuleSets(self._workspace, self.analysis)

    @cached_property
    def refit_job(self) -> Job[Refits] | None:
        """The job that makes the bootstrap refits; None if the model cannot be refitted."""
        key = self.analysis.model_key
        if self.analysis.model(key).estimator is None:
            return None
        return self._workspace.jobs.ensure(self.analysis, FitRefits(key, self.reliability.trained_on))

    @cached_property
    def fold_job(self) -> Job[FoldModels]:
        """The job that fits the models behind the cross-validated predictions."""
        return self._workspace.jobs.ensure(self.analysis, FitFolds(self.analysis.model_key))

    def needs(self) -> list[Job[Any]]:
        """The jobs without which a case has no verdict."""
        return self.reliability.needs()

    def extras(self) -> list[Job[Any] | None]:
        """The jobs behind the chosen case's other answers."""
        case = self.chosen() if all(job.done for job in self.needs()) else None
        if case is None:
            return []
        jobs: list[Job[Any] | None] = [*case.model_jobs, self.refit_job]
        with suppress(InputError):  # the rule's own answer says why
            jobs += self.rule_sets.needs()
        return jobs


class CaseView:
    """One case's answers. One that cannot be had raises an `InputError` of one line, and the others still work."""

    def __init__(self, explaining: Explaining, subject: Subject) -> None:
        self.explaining = explaining
        self.subject = subject
        self.analysis = explaining.analysis
        self._reliability = explaining.reliability

    @cached_property
    def verdict(self) -> Verdict:
        """The prediction, its chance of error, and whether the case goes to review."""
        return verdict_on(self.analysis, self._reliability.referral, self.subject)

    @cached_property
    def support(self) -> Support:
        """Whether the training data has such cases. It does not wait for the model."""
        why_outside = self.verdict.why_outside if self._reliability.policy_job.done else None
        return support_for(self._reliability, self.subject, why_outside)

    @cached_property
    def rule(self) -> CaseRule:
        """The rule that decides the case."""
        predicted = self.verdict.predicted if self._reliability.policy_job.done else None
        found = rule_for(self.explaining.rule_sets, self.subject, predicted)
        if found is None:
            raise InputError("The Rules page has no rules.")
        return found

    @property
    def model_jobs(self) -> list[Job[Any]]:
        """The jobs that fit the model which decides this case, besides the one for new cases."""
        return [self.explaining.fold_job] if self.verdict.role == "cross-validated" else []

    @cached_property
    def _decider(self) -> _Decider:
        """The model behind the verdict. For a cross-validated row, that is the model of its fold."""
        model = self.analysis.model(self.analysis.model_key)
        if model.is_stored:
            raise model.as_it_is.refusal()
        if model.is_column:
            raise InputError("This needs the model itself, and a column holds only its predictions.")
        if self.verdict.predicted is None:
            raise InputError("The model has no prediction for this case.")
        if not self.model_jobs:
            return _final_decider(self.analysis, self._reliability.limit_referral.assessor)
        models = self.explaining.fold_job.result
        row = self.subject.row
        threshold = None if model.cutoff is None else model.cutoff.value
        if model.cutoff is not None and model.cutoff.of_rows is not None:
            threshold = float(model.cutoff.of_rows[row])
        return _fold_decider(self.analysis, models, int(models.folds[row]), threshold)

    def _variants(self, decider: _Decider) -> CaseVariants:
        if self.subject.row is None:
            return CaseVariants.of_new(decider.learner, decider.estimator, self.subject.written)
        return CaseVariants.of_row(decider.learner, decider.estimator, self.subject.row)

    @cached_property
    def contributions(self) -> Contributions:
        """Each column's contribution to the verdict's prediction."""
        decider = self._decider
        if self.model_jobs:
            explainer = _fold_explainer(self.analysis, decider)
        else:
            explainer = explainer_of(self.analysis, self._reliability.limit_referral.assessor)
        row = self.subject.row
        with one_thread():
            found = explainer.of_new(self.subject.written) if row is None else explainer.of_rows(np.array([row]))
        if found.failures[0]:
            raise InputError(found.failures[0])
        return found

    @cached_property
    def retraining(self) -> RetrainingFlips:
        """How many refits decide the case otherwise."""
        case = self._variants(self._decider)
        job = self.explaining.refit_job
        if job is None:
            model = case.learner.model
            raise InputError(f"This needs refits, and {lower(model.title)} {model.why_not_refittable}.")
        return retraining_flips(job.result, case, self.subject.row)

    @cached_property
    def measurement(self) -> MeasurementFlips:
        """How often the real errors change the prediction."""
        decider = self._decider
        explaining = self.explaining
        found = measurement_flips(self._variants(decider), decider.training, explaining.errors, explaining.error_shape)
        if found is None:
            raise InputError("No measurement error has been given.")
        return found

    @cached_property
    def changes(self) -> Changes:
        """A few small changes that alter the prediction, or the reason why there are none."""
        explaining = self.explaining
        assessor = self._reliability.limit_referral.assessor
        finder = _change_finder(self.analysis, self._decider, assessor)
        job = explaining.refit_job
        refits = None if job is None or job.status == "failed" else job.result
        case = self._variants(self._decider)
        changes = finder.find(case, refits, locked=explaining.locked, wanted=explaining.wanted, rules=self._blocks)
        if not self.model_jobs or not changes.found:
            return changes
        # Once a change is made the case is a new one, so the model for new cases must agree with the fold's.
        final = self._variants(_final_decider(self.analysis, assessor))
        with one_thread():
            holds = changes.goal.is_met(final.predict(np.array([change.values for change in changes.found])))
        found = [change for change, is_met in zip(changes.found, holds, strict=True) if is_met]
        return replace(changes, found=found, reason=None if found else "unstable")

    @property
    def _blocks(self) -> list[Block]:
        """The rules, from which the search for changes also starts. It can do without them."""
        with suppress(InputError):
            return self.explaining.rule_sets.rules.blocks
        return []
