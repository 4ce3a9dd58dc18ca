"""The answers to an analysis's four questions, under the settings that its pages keep."""

import time
from collections.abc import Callable, Collection
from functools import cached_property
from statistics import fmean

from ..errors import InputError
from ..noise.result import NoiseResult
from ..parallel import Progress, no_progress
from ..sureness.result import SurenessResult
from .analysis import Analysis
from .jobs import Job
from .noise import noise_question, noise_settings, ranking_question
from .reliability import Reliability
from .rules import RuleDesk
from .sureness import sureness_question, sureness_settings
from .tasks.base import Params
from .workbench import Workbench
from .workspace import Workspace

QUESTIONS = ("reliability", "noise", "subsets", "rules")
_SECONDS_BETWEEN_LOOKS = 0.2


class Findings:
    """A view of the stored state at one moment. Its jobs are the pages' own, so nothing is computed twice."""

    def __init__(self, workspace: Workspace, analysis: Analysis) -> None:
        self.workspace, self.analysis = workspace, analysis
        self.reliability, self.desk = Reliability(workspace, analysis), RuleDesk(workspace, analysis)
        self.bench = Workbench(workspace, analysis)

    @cached_property
    def noise_asked(self) -> Params:
        store = self.workspace.store
        return noise_question(store, self.analysis, noise_settings(store, self.analysis))

    @cached_property
    def sureness_asked(self) -> Params | None:
        store = self.workspace.store
        asked = sureness_question(store, self.bench, sureness_settings(store, self.analysis))
        return asked and {"model": self.analysis.model_key, **asked}

    @cached_property
    def noise_job(self) -> Job:
        return self.workspace.jobs.ensure(self.analysis, "noise", self.noise_asked)

    @cached_property
    def ranking_job(self) -> Job | None:
        asked = ranking_question(self.noise_asked) if self.noise_job.done else None
        return self.workspace.jobs.ensure(self.analysis, "ranking", asked) if asked else None

    @cached_property
    def sureness_job(self) -> Job:
        """Until the goal is settled, the job that settles it."""
        if self.sureness_asked is None:
            return self.bench.pool_fit
        return self.workspace.jobs.ensure(self.analysis, "sureness", self.sureness_asked)

    @property
    def noise(self) -> NoiseResult:
        return NoiseResult._from_dict(self.workspace.jobs.summary(self.noise_job))

    @property
    def sureness(self) -> SurenessResult:
        return SurenessResult._restored(self.workspace.jobs.summary(self.sureness_job))

    def needs(self, question: str) -> list[Job]:
        """The jobs without which a question has no answer. Raises `InputError` if it cannot be asked."""
        jobs: dict[str, Callable[[], list[Job]]] = {
            "reliability": lambda: [self.reliability.search_job, self.reliability.model_job],
            "noise": lambda: [self.noise_job],
            "subsets": lambda: [self.sureness_job],
            "rules": lambda: [] if self.desk.edited else [self.desk.job],
        }
        return jobs[question]()

    def jobs(self, questions: Collection[str]) -> list[Job]:
        """Start all that can be started for some questions. When one of them ends, there may be more."""
        jobs: list[Job | None] = []
        # The short ones first, since only two run at once.
        for question in (name for name in ("reliability", "rules", "subsets", "noise") if name in questions):
            try:
                jobs += self.needs(question)
            except InputError:
                continue
            if question == "noise":
                jobs.append(self.ranking_job)
            if question == "subsets" and len(self.bench.history.done) > 1:
                jobs += [self.bench.fit, self.bench.cost]
        return [job for job in jobs if job]


def await_findings(
    workspace: Workspace, analysis: Analysis, questions: Collection[str], progress: Progress = no_progress
) -> Findings:
    """Once every job has ended, well or not. One that had been stopped runs again."""
    for job in Findings(workspace, analysis).jobs(questions):
        if job.status in ("cancelled", "interrupted"):
            workspace.jobs.retry(job.id)
    while True:
        jobs = (findings := Findings(workspace, analysis)).jobs(questions)
        if not any(job.active for job in jobs):
            return findings
        progress(fmean((job.progress or 0) if job.active else 1 for job in jobs))
        time.sleep(_SECONDS_BETWEEN_LOOKS)
