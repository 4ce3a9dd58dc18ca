"""The review policy of the evaluated model, from which subgroups and periods take their shares of rows."""

from functools import cached_property
from typing import Any

from ...errors import InputError
from ...jobs.job import Job
from ...risk.referral import Referral
from ..reliability.scores import Reliability
from .judging import Judging


class Review:
    """The Reliability page's policy, if it is about the model that the Model page evaluates."""

    def __init__(self, judging: Judging) -> None:
        self._judging = judging

    @cached_property
    def _reliability(self) -> Reliability:
        return Reliability(self._judging.workspace, self._judging.analysis)

    @cached_property
    def job(self) -> Job[Any] | None:
        """The job that the policy waits for, which starts after the scores. None if the model can have no policy."""
        if not self._judging.job.done:
            return None
        try:
            reliability = self._reliability
            if isinstance(reliability.trained_on, int):  # a model that learned from a subset is another model
                return None
            return reliability.policy_job if reliability.model_job.done else reliability.model_job
        except InputError:  # the Reliability page says why
            return None

    @cached_property
    def referral(self) -> Referral | None:
        """The model with its policy, once that is ready."""
        if self.job is None or not self.job.done:
            return None
        try:
            return self._reliability.referral
        except InputError:
            return None
