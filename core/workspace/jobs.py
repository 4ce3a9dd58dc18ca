"""Queue, watch and cancel jobs. A job is a row in SQLite, so its result survives a reload or a restart."""

import json
import os
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import cloudpickle
import pandas as pd
import psutil

from ..errors import InputError
from ..parallel import Workers
from . import worker
from .analysis import Analysis
from .store import Store
from .tasks import TASKS
from .tasks.base import Params

_PROCESSES_AT_ONCE = 2
_ACTIVE = ("queued", "running")


@dataclass(frozen=True)
class Job:
    id: str
    analysis: str
    kind: str
    status: str
    """queued, running, done, failed, cancelled, superseded (by other settings) or interrupted (by a shutdown)."""
    progress: float | None
    message: str
    version: int
    """Rises whenever there is something new to show."""

    @property
    def active(self) -> bool:
        return self.status in _ACTIVE

    @property
    def done(self) -> bool:
        return self.status == "done"

    @property
    def words(self) -> str:
        """The job's state, for the person waiting."""
        title = TASKS[self.kind].title
        if self.status == "running":
            return f"{title}…" if self.progress is None else f"{title}… {self.progress:.0%}"
        if self.status == "queued":
            return f"{title}: waiting for other work to finish…"
        return self.message or f"{title}: {self.status}."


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
    def __init__(self, store: Store, workers: Workers | None) -> None:
        self._store, self._workers = store, workers
        self._owner = _process_name(os.getpid())
        self._lock = threading.RLock()
        self._unrecorded: set[str] = set()
        self._waiting: deque[str] = deque()
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        for row in store.database.run("SELECT id, owner FROM jobs WHERE status IN (?, ?)", *_ACTIVE):
            if _process_name(int(row["owner"].split()[0])) != row["owner"]:
                worker.finish(store, row["id"], "interrupted")

    def ensure(self, analysis: Analysis, kind: str, params: Params) -> Job:
        """The job that answers a question, started if need be. Quick work is finished on return."""
        job_id = worker.job_id(analysis, kind, params)
        with self._lock:
            known = self.find(job_id)
            if known and known.status not in ("superseded", "interrupted"):
                return known
            quick = TASKS[kind].is_quick(analysis, params)
            if known and known.status == "interrupted" and not quick:  # it may be what brought the server down
                return known
            self._supersede(analysis, kind, params)
            self._unrecorded.discard(job_id)
            self._store.database.run(
                "REPLACE INTO jobs (id, analysis, kind, params, owner, status) VALUES (?, ?, ?, ?, ?, ?)",
                *(
                    job_id,
                    analysis.id,
                    kind,
                    json.dumps(params),
                    self._owner,
                    "running" if quick else "queued",
                ),
            )
            if not quick:
                self._waiting.append(job_id)
                self._start_waiting()
        if quick:
            try:
                worker.perform(self._store, job_id)
            finally:
                self._ended(job_id, "")
        return self.get(job_id)

    def peek(self, analysis: Analysis, kind: str, params: Params) -> Job | None:
        """The job that answers a question, if it was ever asked."""
        return self.find(worker.job_id(analysis, kind, params))

    def finished(self, analysis: Analysis, kind: str, questions: list[Params]) -> list[Any]:
        """The summary for each question that has been answered, and None for the others."""
        ids = [worker.job_id(analysis, kind, params) for params in questions]
        query = "SELECT id, summary FROM jobs WHERE status = 'done' AND id IN (SELECT value FROM json_each(?))"
        found = {row["id"]: json.loads(row["summary"]) for row in self._store.database.run(query, json.dumps(ids))}
        return [found.get(job_id) for job_id in ids]

    def find(self, job_id: str) -> Job | None:
        query = "SELECT id, analysis, kind, status, progress, message, version FROM jobs WHERE id = ?"
        job = next((Job(*row) for row in self._store.database.run(query, job_id)), None)
        return replace(job, status="interrupted") if job and job.active and job_id in self._unrecorded else job

    def get(self, job_id: str) -> Job:
        job = self.find(job_id)
        if job is None:
            raise KeyError(job_id)
        return job

    def summary(self, job: Job) -> Any:
        """The result, or as much of it as has arrived; None before any has."""
        stored = self._store.database.run("SELECT summary FROM jobs WHERE id = ?", job.id)[0]["summary"]
        return None if stored is None else json.loads(stored)

    def params(self, job: Job) -> Any:
        return json.loads(self._store.database.run("SELECT params FROM jobs WHERE id = ?", job.id)[0]["params"])

    def columns(self, job: Job) -> pd.DataFrame:
        """What a finished job kept outside its summary."""
        return pd.read_parquet(worker.columns_file(self._store, job.analysis, job.id))

    def cancel(self, job_id: str, status: str = "cancelled") -> None:
        with self._lock:
            worker.finish(self._store, job_id, status)
            if job_id in self._waiting:
                self._waiting.remove(job_id)
            if process := self._processes.pop(job_id, None):
                worker.end_tree(process.pid)
                self._start_waiting()

    def retry(self, job_id: str) -> Job:
        """Run a cancelled or failed job again."""
        job = self.get(job_id)
        if job.active or job.done:
            return job
        self._store.database.run("UPDATE jobs SET status = 'superseded' WHERE id = ?", job_id)
        return self.ensure(self._store.get(job.analysis), job.kind, self.params(job))

    def cancel_all(self, analysis_id: str) -> None:
        for row in self._store.database.run(
            "SELECT id FROM jobs WHERE analysis = ? AND status IN (?, ?)", analysis_id, *_ACTIVE
        ):
            self.cancel(row["id"])

    def close(self) -> None:
        with self._lock:
            for job_id in [*self._waiting, *self._processes]:
                self.cancel(job_id, "interrupted")

    def _supersede(self, analysis: Analysis, kind: str, params: Params) -> None:
        """Nobody waits any more for the same kind of result under other settings."""
        query = "SELECT id, params FROM jobs WHERE analysis = ? AND kind = ? AND owner = ? AND status IN (?, ?)"
        for row in self._store.database.run(query, analysis.id, kind, self._owner, *_ACTIVE):
            if json.loads(row["params"]).get("method") == params.get("method"):
                self.cancel(row["id"], "superseded")

    def _start_waiting(self) -> None:
        while self._waiting and len(self._processes) < _PROCESSES_AT_ONCE:
            job_id = self._waiting.popleft()
            self._store.database.run("UPDATE jobs SET status = 'running' WHERE id = ?", job_id)
            command = [sys.executable, "-P", "-m", worker.__name__, str(self._store.folder), job_id]
            # A group of its own keeps Ctrl-C in the terminal from reaching the worker before the server. A session
            # would too, but Linux shares the cores between sessions whatever their priority.
            # joblib warns of "leaks" that it then cleans up, whenever a job is cancelled.
            quiet = os.environ | {"PYTHONWARNINGS": "ignore::UserWarning"}
            process = subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0, env=quiet)
            _make_way(process.pid)
            self._processes[job_id] = process
            threading.Thread(target=self._attend, args=(job_id, process), daemon=True).start()

    def _attend(self, job_id: str, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin is not None
        lent = self._store.own_models, self._store.originals
        with suppress(BrokenPipeError), process.stdin as pipe:
            pipe.write(cloudpickle.dumps((sys.path, self._workers)) + cloudpickle.dumps(lent))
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
            worker.finish(self._store, job_id, "failed", message)
        except InputError:
            self._unrecorded.add(job_id)
