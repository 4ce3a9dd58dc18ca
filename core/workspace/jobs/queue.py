"""Queue, watch and cancel jobs."""

import copy
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Generic

import cloudpickle
import psutil

from ...errors import InputError
from ...parallel import Workers
from ..analysis import Analysis
from ..storage.store import Store
from . import worker
from .ledger import JobState, Ledger
from .spec import Result, Spec, Work

_PROCESSES_AT_ONCE = 2
_RESULTS_IN_MEMORY = 16
_ENVIRONMENT = {
    # joblib warns of "leaks" that it then cleans up, whenever a job is cancelled.
    "PYTHONWARNINGS": "ignore::UserWarning",
    # By default OpenMP's threads spin while they wait, which makes boosting ten times slower on a busy machine.
    "OMP_WAIT_POLICY": "PASSIVE",
}


@dataclass(frozen=True)
class Job(JobState, Generic[Result]):
    """As it stood when it was asked for."""

    spec: Spec[Result]
    _read: Callable[[], Result | None] = field(compare=False, repr=False)

    @property
    def so_far(self) -> Result | None:
        """The result, or as much of it as has arrived."""
        return self._read()

    @property
    def result(self) -> Result:
        """Raises `InputError`, which says how the job stands, unless it is done."""
        if not self.done or (result := self._read()) is None:
            raise InputError(self.words)
        return result


def _process_name(pid: int) -> str:
    """Process ids are reused, so the start time is part of the name."""
    try:
        return f"{pid} {psutil.Process(pid).create_time():.0f}"
    except psutil.NoSuchProcess:
        return ""


def _make_way(pid: int) -> None:
    """The pages should stay quick while jobs fill the cores, which they do from their first import on."""
    with suppress(psutil.Error):
        psutil.Process(pid).nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))


class Jobs:
    def __init__(self, store: Store, scratch: Path, workers: Workers | None) -> None:
        self._store, self._workers, self._ledger = store, workers, Ledger(store, scratch)
        self._owner = _process_name(os.getpid())
        self._lock = threading.RLock()
        self._starts_jobs = True
        self._unrecorded: set[str] = set()
        self._waiting: dict[str, tuple[str, Spec[Any]]] = {}
        """The analysis and the spec of each, in turn."""
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._in_a_thread: dict[str, threading.Event] = {}
        self._finished = lru_cache(_RESULTS_IN_MEMORY)(self._ledger.result)
        for row in self._ledger.unfinished():
            if _process_name(int(row["owner"].split()[0])) != row["owner"]:
                self._ledger.finish(row["id"], "interrupted")

    def ensure(self, analysis: Analysis, spec: Spec[Result]) -> Job[Result]:
        """The job that answers a question, started if need be. Quick work is finished on return."""
        job_id = self._ledger.id_of(analysis, spec)
        if not self._starts_jobs:
            if (known := self.peek(analysis, spec)) is None:
                raise InputError("This has not been asked yet.")
            return known
        if self._begin(job_id, analysis, spec):
            try:
                worker.perform(self._ledger, analysis, spec, self._workers)
            finally:
                self._ended(job_id, "")
                self._in_a_thread.pop(job_id).set()
        elif elsewhere := self._in_a_thread.get(job_id):
            elsewhere.wait()
        if (job := self.peek(analysis, spec)) is None:
            raise InputError("This analysis has been deleted.")
        return job

    def onlooking(self) -> "Jobs":
        """The same jobs, for one who starts none: asking for an unknown one is an `InputError`."""
        view = copy.copy(self)
        view._starts_jobs = False
        return view

    def peek(self, analysis: Analysis, spec: Spec[Result]) -> Job[Result] | None:
        """The job that answers a question, if it was ever asked."""
        return self.peek_all(analysis, [spec])[0]

    def peek_all(self, analysis: Analysis, specs: Sequence[Spec[Result]]) -> list[Job[Result] | None]:
        ids = [self._ledger.id_of(analysis, spec) for spec in specs]
        states = self.states(ids)

        def job(state: JobState, spec: Spec[Result]) -> Job[Result]:
            read: Any = self._finished if state.done else self._ledger.result
            return Job(**vars(state), spec=spec, _read=partial(read, state.id, spec))

        return [job(states[key], spec) if key in states else None for key, spec in zip(ids, specs, strict=True)]

    def states(self, ids: list[str]) -> dict[str, JobState]:
        """Of those that are known."""
        return {
            key: replace(state, status="interrupted") if state.active and key in self._unrecorded else state
            for key, state in self._ledger.states(ids).items()
        }

    def cancel(self, job_id: str, status: str = "cancelled") -> None:
        with self._lock:
            self._ledger.finish(job_id, status)
            self._waiting.pop(job_id, None)
            if process := self._processes.pop(job_id, None):
                worker.end_tree(process.pid)
                self._start_waiting()

    def retry(self, job_id: str) -> None:
        """A cancelled or failed job runs again when it is next asked for."""
        if job_id in self._unrecorded:
            self._ledger.finish(job_id, "interrupted")
        self._ledger.reopen(job_id)

    def cancel_all(self, analysis_id: str) -> None:
        for row in self._ledger.unfinished():
            if row["analysis"] == analysis_id:
                self.cancel(row["id"])

    def close(self) -> None:
        with self._lock:
            for job_id in [*self._waiting, *self._processes]:
                self.cancel(job_id, "interrupted")

    def _begin(self, job_id: str, analysis: Analysis, spec: Spec[Any]) -> bool:
        """Enter a job, unless it is known. Returns whether the caller is to do it at once."""
        with self._lock:
            known = self.states([job_id]).get(job_id)
            if job_id in self._in_a_thread or (known and known.status not in ("superseded", "interrupted")):
                return False
            quick = self._is_quick(analysis, spec)
            if known and known.status == "interrupted" and not quick:  # it may be what brought the server down
                return False
            for row in self._ledger.unfinished():
                same_slot = (row["analysis"], row["slot"], row["owner"]) == (analysis.id, spec.slot, self._owner)
                if same_slot and row["id"] not in self._in_a_thread:
                    self.cancel(row["id"], "superseded")
            self._unrecorded.discard(job_id)
            self._ledger.enter(analysis, spec, "running" if quick else "queued", owner=self._owner)
            if quick:
                self._in_a_thread[job_id] = threading.Event()
            else:
                self._waiting[job_id] = analysis.id, spec
                self._start_waiting()
            return quick

    def _is_quick(self, analysis: Analysis, spec: Spec[Any]) -> bool:
        return spec.is_quick(Work(analysis, store=self._store))

    def _start_waiting(self) -> None:
        while self._waiting and len(self._processes) < _PROCESSES_AT_ONCE:
            job_id = next(iter(self._waiting))
            analysis_id, spec = self._waiting.pop(job_id)
            self._ledger.start(job_id)
            folders = str(self._store.folder), str(self._ledger.scratch)
            command = [sys.executable, "-P", "-m", worker.__name__, *folders, analysis_id, job_id]
            # A group of its own keeps Ctrl-C in the terminal from reaching the worker before the server. A session
            # would too, but Linux shares the cores between sessions whatever their priority.
            process = subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0, env=os.environ | _ENVIRONMENT)
            _make_way(process.pid)
            self._processes[job_id] = process
            threading.Thread(target=self._attend, args=(job_id, spec, process), daemon=True).start()

    def _attend(self, job_id: str, spec: Spec[Any], process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin is not None
        lent = self._store.own_models, self._store.originals
        with suppress(BrokenPipeError), process.stdin as pipe:
            pipe.write(b"".join(map(cloudpickle.dumps, [(sys.path, self._workers), spec, lent])))
            pipe.flush()
            process.wait()
        process.wait()
        with self._lock:
            if self._processes.get(job_id) is process:
                del self._processes[job_id]
                message = f"The computation died with exit code {process.returncode}, perhaps for lack of memory."
                self._ended(job_id, message)
                self._start_waiting()

    def _ended(self, job_id: str, message: str) -> None:
        """Make sure that a job which has stopped does not go on looking busy, even if the disk is full."""
        try:
            self._ledger.finish(job_id, "failed", message)
        except InputError:
            self._unrecorded.add(job_id)
