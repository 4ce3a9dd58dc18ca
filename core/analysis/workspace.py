"""A folder of analyses, with the jobs that work on them. Pages and commands hand it to the features."""

import copy
import os
import threading
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import platformdirs

from ..errors import InputError
from ..jobs.compiling import compile_fast_paths
from ..jobs.inline import InlineJobs
from ..jobs.job import JobSource
from ..jobs.queue import Jobs
from ..parallel import Workers, check_scheduler
from ..processes import lower_priority, scratch_folder
from ..side_process import ProcessDiedError, SideProcess
from ..storage.state import AnalysisState
from ..storage.store import Store

_SECONDS_BETWEEN_STEPS = 4


class StaleError(InputError):
    """A page shows an analysis whose target, features or split have changed since."""


class Workspace:
    """A store of analyses together with the jobs that work on them."""

    def __init__(
        self, folder: str | os.PathLike[str] | None = None, workers: Workers | None = None, *, in_memory: bool = False
    ) -> None:
        """`workers` do the many fits; by default they are as many as save time. `in_memory` writes nothing."""
        self.scheduler = workers if isinstance(workers, str) else None
        check_scheduler(self.scheduler)
        self._workers = workers
        self._closed = threading.Event()
        self.store = Store(None if in_memory else workspace_folder(folder))
        self.jobs: JobSource = InlineJobs(self.store, workers) if in_memory else self.queue
        """Where the features get their answers."""
        self.editing = threading.Lock()
        """Held while an edit is applied."""
        self.changes: defaultdict[str, dict[str, float]] = defaultdict(dict)
        """For each analysis, when each topic was last edited. By this a page notices another tab's edits."""

    @property
    def in_memory(self) -> bool:
        """Whether the workspace has no folder."""
        return self.store.folder is None

    @property
    def folder(self) -> Path:
        """The workspace's folder. One in memory has none."""
        assert self.store.folder is not None, "this workspace is in memory"
        return self.store.folder

    @cached_property
    def scratch(self) -> Path:
        """A folder for what must not outlive this process, such as fitted models."""
        self._scratch = scratch_folder()
        return Path(self._scratch.name)

    @cached_property
    def queue(self) -> Jobs:
        """The jobs in the background, which can be watched and cancelled."""
        return Jobs(self.store, self.scratch, self._workers)

    def analysis(self, analysis_id: str, revision: str | None = None) -> AnalysisState:
        """Return an analysis's current state. Raises `StaleError` if it is no longer at the given `revision`."""
        analysis = self.store.get(analysis_id)
        if revision is not None and analysis.revision != revision:
            raise StaleError("The target, the features or the split were changed elsewhere. Look again, and retry.")
        return analysis

    def warm_up(self) -> None:
        """Start a worker and compile the fast paths in the background, one by one so as not to slow the first page."""
        self._closed = closed = threading.Event()

        def prepare() -> None:
            if not closed.wait(_SECONDS_BETWEEN_STEPS):
                self.queue.warm_up(f"{__package__}.report.findings", unless=closed)
            if not closed.wait(_SECONDS_BETWEEN_STEPS):
                _compile_fast_paths()

        threading.Thread(target=prepare, daemon=True).start()

    def read_only(self) -> "Workspace":
        """Return a read-only view, which shows finished results and starts no job."""
        return self.with_jobs(self.queue.read_only())

    def with_jobs(self, jobs: JobSource) -> "Workspace":
        """Return a view of the same analyses whose jobs come from another source."""
        view = copy.copy(self)
        view.jobs = jobs
        return view

    def close(self) -> None:
        """End the jobs that are under way, and let go of the database's file. It opens again if need be."""
        self._closed.set()
        if not self.in_memory:
            self.queue.close()
        self.store.database.close()


def _compile_fast_paths() -> None:
    """Fill Numba's cache from a process of its own, so that the server need not hold the compiler."""
    process = SideProcess({})
    lower_priority(process.pid)
    with suppress(ProcessDiedError):
        process.call(compile_fast_paths)
    process.end()


def workspace_folder(folder: str | os.PathLike[str] | None) -> Path:
    """Return the absolute path of a workspace; by default in the user's data folder."""
    if folder is None:
        folder = platformdirs.user_data_path("surelens", appauthor=False)
    return Path(folder).expanduser().resolve()
