"""Queue, watch and cancel jobs."""

import copy
import os
import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..parallel import Workers
from ..pickling import pickled
from ..processes import is_alive, process_name
from ..side_process import CallFailedError, ProcessDiedError
from ..storage.state import AnalysisState
from ..storage.store import Store
from . import worker
from .job import Job, JobSource
from .ledger import JobState, Ledger, LostResultError
from .pool import Worker, WorkerPool
from .spec import JobContext, Result, Spec

_PROCESSES_AT_ONCE = 2
_RESULTS_IN_MEMORY = 16


class Jobs(JobSource):
    """Jobs that run in the background, and whose results a workspace keeps."""

    def __init__(self, store: Store, scratch: Path, workers: Workers | None) -> None:
        self._store = store
        self._workers = workers
        self._ledger = Ledger(store, scratch)
        self._owner = process_name(os.getpid())
        self._lock = threading.RLock()
        self._starts_jobs = True
        self._unrecorded: set[str] = set()
        self._waiting: dict[str, tuple[str, Spec[Any]]] = {}
        """The analysis and the spec of each queued job, in the order of the queue."""
        self._processes: dict[str, Worker] = {}
        assert store.folder is not None, "a worker finds its analysis on disk"
        self._request = partial(worker.JobRequest, store.folder, scratch)
        self._pool = WorkerPool(self._resume)
        self._in_a_thread: dict[str, threading.Event] = {}
        self._finished = lru_cache(_RESULTS_IN_MEMORY)(self._ledger.result)
        self._readable: set[str] = set()
        self._interrupt_orphans()

    def _interrupt_orphans(self) -> bool:
        """Mark the jobs of a server that has died as interrupted. Returns whether there were any."""
        orphans = [
            row for row in self._ledger.unfinished() if row["owner"] != self._owner and not is_alive(row["owner"])
        ]
        for row in orphans:
            self._ledger.finish(row["id"], "interrupted")
        return bool(orphans)

    def warm_up(self, *modules: str, unless: threading.Event) -> None:
        """Keep a worker ready with these modules imported, unless the event is already set."""
        with self._lock:
            if not unless.is_set():
                self._pool.warm_up(*modules)

    def ensure(self, analysis: AnalysisState, spec: Spec[Result]) -> Job[Result]:
        """Return the job for a spec, and start it if need be. A quick job is finished on return."""
        job_id = self._ledger.id_of(analysis, spec)
        if not self._starts_jobs:
            known = self.peek(analysis, spec)
            if known is None:
                raise InputError("This has not been computed yet.")
            return known
        known = self.peek(analysis, spec)
        if known and known.done:
            return known
        if self._begin(job_id, analysis, spec):
            try:
                worker.perform(self._ledger, analysis, spec, workers=1)
            finally:
                self._ended(job_id, "")
                self._in_a_thread.pop(job_id).set()
        else:
            finished_elsewhere = self._in_a_thread.get(job_id)
            if finished_elsewhere:
                finished_elsewhere.wait()
        job = self.peek(analysis, spec)
        if job is None:
            raise InputError("This analysis has been deleted.")
        return job

    def read_only(self) -> "Jobs":
        """Return a read-only view of these jobs, in which asking for an unknown one is an `InputError`."""
        view = copy.copy(self)
        view._starts_jobs = False
        return view

    def peek_all(self, analysis: AnalysisState, specs: Sequence[Spec[Result]]) -> list[Job[Result] | None]:
        ids = [self._ledger.id_of(analysis, spec) for spec in specs]
        states = self.states(ids)
        for key, spec in zip(ids, specs, strict=True):
            if key in states and states[key].done and key not in self._readable:
                try:
                    self._read(key, spec)
                except LostResultError:
                    del states[key]

        def job(state: JobState, spec: Spec[Result]) -> Job[Result]:
            read: Any = self._read if state.done else self._ledger.result
            return Job(**vars(state), spec=spec, _read=partial(read, state.id, spec))

        return [job(states[key], spec) if key in states else None for key, spec in zip(ids, specs, strict=True)]

    def _read(self, job_id: str, spec: Spec[Result]) -> Result | None:
        """Load a finished result. An unreadable one is forgotten, and so computed again when next asked for."""
        self._readable.discard(job_id)
        try:
            result: Result | None = self._finished(job_id, spec)
        except LostResultError:
            self._ledger.forget(job_id)
            raise
        self._readable.add(job_id)
        return result

    def summary_bytes(self, analysis_id: str) -> int:
        """Return the size of those parts of an analysis's results that are in the database."""
        return self._ledger.summary_bytes(analysis_id)

    def result_bytes(self, analysis_id: str) -> int:
        """Return the size of an analysis's stored results."""
        return self._ledger.result_bytes(analysis_id)

    def clear_results(self, analysis_id: str) -> None:
        """Delete an analysis's finished results, on disk and in memory."""
        with self._lock:
            self._ledger.clear(analysis_id)
            self._finished.cache_clear()
            self._readable.clear()

    def states(self, ids: list[str]) -> dict[str, JobState]:
        """Return the states of the jobs with these ids, leaving out unknown ones."""
        found = self._ledger.states(ids)
        own = {*self._waiting, *self._processes, *self._in_a_thread}
        if any(state.active and key not in own for key, state in found.items()) and self._interrupt_orphans():
            found = self._ledger.states(ids)
        return {key: self._as_known_here(state) for key, state in found.items()}

    def _as_known_here(self, state: JobState) -> JobState:
        """Add to a recorded state what only this server knows."""
        if state.active and state.id in self._unrecorded:
            return replace(state, status="interrupted")
        if state.id in self._waiting:
            running = self._ledger.states(list(self._processes)).values()
            return replace(state, ahead=next((other.title for other in running), None))
        return state

    def cancel(self, job_id: str, status: str = "cancelled") -> None:
        """End a queued or running job, and give it this status."""
        with self._lock:
            self._ledger.finish(job_id, status)
            self._waiting.pop(job_id, None)
            process = self._processes.pop(job_id, None)
            if process:
                self._pool.discard(process)
                self._start_waiting()

    def retry(self, job_id: str) -> None:
        """Let a cancelled or failed job run again when it is next asked for."""
        if job_id in self._unrecorded:
            self._ledger.finish(job_id, "interrupted")
        self._ledger.reopen(job_id)

    def cancel_all(self, analysis_id: str) -> None:
        """Cancel every unfinished job of an analysis."""
        for row in self._ledger.unfinished():
            if row["analysis"] == analysis_id:
                self.cancel(row["id"])

    def close(self) -> None:
        """Interrupt this server's jobs, and end its workers."""
        with self._lock:
            for job_id in [*self._waiting, *self._processes]:
                self.cancel(job_id, "interrupted")
            self._pool.close()

    def _begin(self, job_id: str, analysis: AnalysisState, spec: Spec[Any]) -> bool:
        """Record and queue a job, unless it is known. Returns whether the caller is to run it at once."""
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

    def _is_quick(self, analysis: AnalysisState, spec: Spec[Any]) -> bool:
        kept = partial(worker.kept_result, self._ledger, analysis)
        return spec.is_quick(JobContext(analysis, self._store, kept_result=kept))

    def _resume(self) -> None:
        with self._lock:
            self._start_waiting()

    def _start_waiting(self) -> None:
        while self._waiting and len(self._processes) < _PROCESSES_AT_ONCE:
            if self._processes and self._pool.is_worth_waiting():
                return
            job_id = next(iter(self._waiting))
            analysis_id, spec = self._waiting.pop(job_id)
            self._ledger.start(job_id)
            loaded = self._store.loaded.get(analysis_id)
            models_key = loaded and (analysis_id, loaded)
            process = self._processes[job_id] = self._pool.take(models_key)
            models = None if process.models_key == models_key else loaded
            process.models_key = models_key
            threading.Thread(
                target=self._attend, args=(analysis_id, job_id, spec, models, process), daemon=True
            ).start()

    def _attend(self, analysis_id: str, job_id: str, spec: Spec[Any], user_models: Any, process: Worker) -> None:
        """Run one job in a worker, record how it ended, and start the next. Each has a thread of its own."""
        models = user_models and pickled(user_models)
        failure = ""
        try:
            process.call(worker.take, self._request(analysis_id, job_id, pickled(spec), models, self._workers))
        except ProcessDiedError as error:
            failure = f"The computation died with {error}, perhaps for lack of memory."
        except CallFailedError as error:
            failure = f"The computation could not be started or recorded: {error}"
        with self._lock:
            if self._processes.get(job_id) is not process:  # it was cancelled
                return
            del self._processes[job_id]
            if failure:
                self._pool.discard(process)
            else:
                self._pool.give_back(process)
            self._ended(job_id, failure)
            self._start_waiting()

    def _ended(self, job_id: str, message: str) -> None:
        """Make sure that a job which has stopped does not go on looking busy, even if the disk is full."""
        try:
            self._ledger.finish(job_id, "failed", message)
        except InputError:
            self._unrecorded.add(job_id)
