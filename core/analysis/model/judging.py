"""The evaluation of an analysis's models, as the Model page and the report show it."""

from contextlib import suppress
from functools import cached_property
from typing import Any

from ...errors import InputError
from ...evaluation.answers import Answers, Judged, ModelPredictions
from ...evaluation.cutoffs import Tradeoff, tradeoff_of
from ...evaluation.matching import matched_to
from ...evaluation.result import Evaluation
from ...jobs.job import Job
from ...memo import memoized
from ...storage.state import AnalysisState
from ..shared.answers import answers_job, evaluation_of, folds_job, judged_for
from ..shared.kept import kept_settings
from ..workspace import Workspace
from .settings import KEY, ModelSettings


@memoized(4)
def _evaluation(analysis: AnalysisState, answers: tuple[tuple[str, Answers, Answers | None], ...]) -> Evaluation:
    """Evaluate some models, each given by its key, its predictions and its out-of-fold predictions."""
    predictions = [ModelPredictions(analysis.model(key), own, folded) for key, own, folded in answers]
    keys = [key for key, _, _ in answers]
    judged = judged_for(analysis, keys)
    return Evaluation(
        analysis.cases, at_matched_thresholds(analysis, keys, predictions, judged), judged, analysis.cases.positive
    )


def at_matched_thresholds(
    analysis: AnalysisState, keys: list[str], predictions: list[ModelPredictions], judged: Judged
) -> list[ModelPredictions]:
    """If the user has given the first model a threshold, each other follows it, unless it has one of its own."""
    first = predictions[0]
    if analysis.cutoff(keys[0]) is None:
        return predictions
    return [
        entry if analysis.cutoff(key) else matched_to(first, entry, analysis.cases, judged)
        for key, entry in zip(keys, predictions, strict=True)
    ]


class Judging:
    """An analysis's model and those compared with it, with their jobs, as they are stored at one moment."""

    def __init__(self, workspace: Workspace, analysis: AnalysisState) -> None:
        self.workspace = workspace
        self.analysis = analysis
        self.key = analysis.model_key
        self.settings = kept_settings(workspace, analysis, ModelSettings, KEY)

    @cached_property
    def job(self) -> Job[Answers]:
        """The job that gives the model's predictions. Asking for it starts it."""
        return answers_job(self.workspace, self.analysis, self.key)

    @cached_property
    def folds_job(self) -> Job[Answers | None] | None:
        """The job that adds the training rows to the search for weak segments. It waits for the scores."""
        return folds_job(self.workspace, self.analysis, self.key) if self.job.done else None

    def alone(self) -> Evaluation:
        """Evaluate the analysis's own model. For its weak segments, use `with_segments`."""
        return evaluation_of(self.analysis, self.key, self.job.result)

    def with_segments(self) -> Evaluation:
        """Evaluate the model with its out-of-fold predictions. Raises `InputError` until those are ready."""
        folds = self.folds_job
        if folds is None:
            return self.alone()
        if not folds.done:
            raise InputError(folds.words)
        return _evaluation(self.analysis, ((self.key, self.job.result, folds.so_far),))

    @property
    def others(self) -> list[str]:
        """The keys of the models that the analysis's own is compared with."""
        analysis = self.analysis
        compared = self.analysis.choices.compared
        keys = analysis.given_models if compared is None else compared
        return [key for key in dict.fromkeys(keys) if key in analysis.models and key != self.key]

    @cached_property
    def other_jobs(self) -> dict[str, Job[Answers] | str]:
        """The job of each compared model, or the reason why it has none."""
        jobs: dict[str, Job[Answers] | str] = {}
        for key in self.others:
            try:
                self.analysis.model(key)
                jobs[key] = answers_job(self.workspace, self.analysis, key)
            except InputError as error:
                jobs[key] = str(error)
        return jobs

    @property
    def answered(self) -> dict[str, Answers]:
        """The predictions of the analysis's own model, and of the compared ones that are ready, by key."""
        others = {key: job.result for key, job in self.other_jobs.items() if not isinstance(job, str) and job.done}
        return {self.key: self.job.result, **others}

    def together(self) -> Evaluation:
        """Evaluate the analysis's own model and the compared ones that are ready, on the same rows."""
        return _evaluation(self.analysis, tuple((key, answers, None) for key, answers in self.answered.items()))

    def tradeoff(self) -> Tradeoff:
        """The scores of the rows on which a threshold is chosen. Raises `InputError` if there can be none."""
        evaluation = self.alone()
        predictions = evaluation.predictions[0]
        return tradeoff_of(
            predictions.model,
            predictions.answers,
            self.analysis.cases,
            evaluation.judged.tuning,
            evaluation.positive_code,
        )

    def needs(self) -> list[Job[Any]]:
        """The jobs that a report must wait for."""
        return [self.job]

    def extras(self) -> list[Job[Any] | None]:
        """The jobs whose results a report adds: the weak segments and the compared models."""
        jobs: list[Job[Any] | None] = [self.folds_job]
        with suppress(InputError):
            jobs += [job for job in self.other_jobs.values() if not isinstance(job, str)]
        return jobs
