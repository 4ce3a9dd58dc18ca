"""The jobs that a report needs, under the settings that the pages keep."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any, Protocol

from ...errors import InputError
from ...jobs.job import Job
from ...storage.state import AnalysisState
from ..case.view import Explaining
from ..features.view import Features
from ..labels.view import LabelAudit
from ..model.judging import Judging
from ..model.review import Review
from ..model.robustness import Robustness
from ..noise.curves import Noise
from ..reliability.queries import NewData
from ..reliability.scores import Reliability
from ..rules.sets import RuleSets
from ..shared.warnings import Warnings
from ..subsets.runs import Runs
from ..workspace import Workspace


class Answer(Protocol):
    """A feature's view of the stored state. Its jobs are its page's own, so nothing is computed twice."""

    def __init__(self, workspace: Workspace, analysis: AnalysisState) -> None: ...

    def needs(self) -> list[Job[Any]]:
        """The jobs without which there is no answer. Raises `InputError` if the question cannot be asked."""

    def extras(self) -> list[Job[Any] | None]:
        """The jobs that add to the answer, but that it can do without."""


class ReportedWarnings(Warnings):
    """The warnings as a report has them: it waits for those that need the model, whatever that costs."""

    always_fits = True

    def needs(self) -> list[Job[Any]]:
        return []

    def extras(self) -> list[Job[Any] | None]:
        return list(self.jobs())


class ReportedModel(Judging):
    """The model's evaluation, with the comparison under noise if there are several models."""

    def extras(self) -> list[Job[Any] | None]:
        jobs = [*super().extras(), Review(self).job]
        compared = self.job.done and self.others and not any(job and job.active for job in jobs)
        return [*jobs, *(Robustness(self).jobs() if compared else [])]


class ReportedReliability(Reliability):
    """The review policy, with the scope of use, and the verdicts on new data if there is any."""

    def extras(self) -> list[Job[Any] | None]:
        new = NewData.of(self)
        if not self.model_job.done:
            return []
        return [self.scope_of_use.job, new.judging if new else None]


# The short ones first, since only two jobs run at once.
ANSWERS: dict[str, type[Answer]] = {
    "doubts": ReportedWarnings,
    "model": ReportedModel,
    "reliability": ReportedReliability,
    "labels": LabelAudit,
    "rules": RuleSets,
    "case": Explaining,
    "subsets": Runs,
    "noise": Noise,
    "features": Features,
}


def start_jobs(workspace: Workspace, analysis: AnalysisState, questions: Collection[str]) -> list[Job[Any]]:
    """Start every job that some questions can start now. When one of them ends, there may be more."""
    jobs: list[Job[Any]] = []
    for question in (name for name in ANSWERS if name in questions):
        with suppress(InputError):  # its section says why
            answer = ANSWERS[question](workspace, analysis)
            jobs += answer.needs()
            jobs += filter(None, answer.extras())
    return jobs
