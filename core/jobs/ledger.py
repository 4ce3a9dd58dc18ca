"""A job as a row in SQLite, where its result survives a reload or a restart."""

import json
import pickle
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from ..errors import InputError
from ..pickling import pickled
from ..settings import as_json
from ..storage.disk import workspace_file
from ..storage.state import AnalysisState, digest
from ..storage.store import Store
from .spec import Result, Spec

_ACTIVE = ("queued", "running")


class LostResultError(InputError):
    """The file of a stored result is missing or damaged."""


@dataclass(frozen=True)
class JobState:
    """A job's status and progress, without its result."""

    id: str
    title: str
    status: str
    """queued, running, done, failed, cancelled, superseded (by other settings) or interrupted (by a shutdown)."""
    progress: float | None
    message: str
    updates: int
    """The number of partial results so far."""
    ahead: str | None = field(default=None, kw_only=True)
    """If it is queued, the title of a job that it waits for."""

    @property
    def active(self) -> bool:
        """Whether the job is queued or running."""
        return self.status in _ACTIVE

    @property
    def done(self) -> bool:
        """Whether the job has finished with a result."""
        return self.status == "done"

    @property
    def stopped(self) -> bool:
        """Whether it was cut short, so that running it again may well succeed."""
        return self.status in ("cancelled", "interrupted")

    @property
    def words(self) -> str:
        """The status in one line, for the user who is waiting."""
        if self.status == "running":
            return f"{self.title}… {self.progress:.0%}" if self.progress else f"{self.title}…"
        if self.status == "queued":
            return f"Queued behind “{self.ahead}”…" if self.ahead else f"{self.title}…"
        return self.message.partition("\n")[0] or f"{self.title}: {self.status}."

    @property
    def details(self) -> str:
        """The rest of a failure's message, after its first line."""
        return self.message.partition("\n")[2]


def question_id(analysis: AnalysisState, spec: Spec[Any]) -> str:
    """Return a job's cache key: a digest of the analysis, the spec and the version of its code."""
    question = msgspec.to_builtins(as_json(spec), enc_hook=repr)  # a metric from Python may be a function
    variants = [analysis.variant(model, with_cutoff=spec.follows_cutoff) for model in spec.model_keys]
    if any(variants):
        question = [question, variants]
    if spec.follows_labels and analysis.labels_key:
        question = [question, analysis.labels_key]
    return digest(analysis.id, analysis.revision, type(spec).__name__, spec.version, question)


class Ledger:
    """Reads and writes the database's table of jobs, and their results."""

    def __init__(self, store: Store, scratch: Path) -> None:
        """`scratch` holds the results that are not stored. It is private to the server, and ends with it."""
        self.store = store
        self.scratch = scratch
        self._run = store.database.run

    def id_of(self, analysis: AnalysisState, spec: Spec[Any]) -> str:
        """Return a job's id. That of a result in the scratch folder is valid for this server alone."""
        key = question_id(analysis, spec)
        return key if spec.lasting else digest(key, self.scratch.name)

    def states(self, ids: list[str]) -> dict[str, JobState]:
        """Return the states of the jobs with these ids, leaving out unknown ones."""
        query = "SELECT id, title, status, progress, message, updates FROM jobs WHERE id IN "
        return {
            row["id"]: JobState(*row) for row in self._run(query + "(SELECT value FROM json_each(?))", json.dumps(ids))
        }

    def unfinished(self) -> list[Any]:
        """Return the id, analysis, slot and owner of every queued or running job."""
        return self._run("SELECT id, analysis, slot, owner FROM jobs WHERE status IN (?, ?)", *_ACTIVE)

    def enter(
        self,
        analysis: AnalysisState,
        spec: Spec[Any],
        status: str,
        *,
        owner: str = "",
        message: str = "",
        summary: Any = None,
    ) -> None:
        """Record a job, replacing any earlier record with the same id."""
        question = type(spec).__name__, spec.version, json.dumps(as_json(spec))
        self._run(
            "REPLACE INTO jobs (id, analysis, kind, version, question, title, slot, owner, status, message, summary) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(self.id_of(analysis, spec), analysis.id, *question, spec.title, spec.slot, owner, status),
            *(message, None if summary is None else json.dumps(summary)),
        )

    def start(self, job_id: str) -> None:
        """Mark a job as running."""
        self._run("UPDATE jobs SET status = 'running' WHERE id = ?", job_id)

    def note(self, job_id: str, share: float, summary: Any) -> None:
        """Record a running job's progress, with the summary of a partial result or None."""
        self._run(
            "UPDATE jobs SET progress = ?, summary = ?, updates = updates + ? WHERE id = ? AND status = 'running'",
            *(share, None if summary is None else json.dumps(summary), summary is not None, job_id),
        )

    def keep(self, analysis: AnalysisState, spec: Spec[Result], result: Result) -> None:
        """Store a result and mark its job as done, unless it was cancelled meanwhile."""
        job_id = self.id_of(analysis, spec)
        summary = None
        file = None
        if spec.lasting:
            summary = json.dumps(spec.summary(result))
            columns = spec.columns(result)
            if columns is not None:
                file = f"{job_id}.parquet"
                self.store.files(analysis.id).write_table(file, columns)
        else:
            with workspace_file(self.scratch / job_id) as draft:
                draft.write_bytes(pickled(result))
        query = "UPDATE jobs SET status = 'done', summary = ?, file = ? WHERE id = ? AND status = 'running'"
        self._run(query, summary, file, job_id)

    def finish(self, job_id: str, status: str, message: str = "") -> None:
        """End a job that is under way. One that has already ended keeps its first ending."""
        query = "UPDATE jobs SET status = ?, message = ? WHERE id = ? AND status IN (?, ?)"
        self._run(query, status, message, job_id, *_ACTIVE)

    def reopen(self, job_id: str) -> None:
        """Let a job that ended without a result run again when it is next asked for."""
        query = "UPDATE jobs SET status = 'superseded' WHERE id = ? AND status NOT IN ('done', ?, ?)"
        self._run(query, job_id, *_ACTIVE)

    def result(self, job_id: str, spec: Spec[Result]) -> Result | None:
        """Load a job's result, or as much of it as has arrived. Raises `LostResultError` if it is unreadable."""
        found = self._run("SELECT analysis, status, summary, file FROM jobs WHERE id = ?", job_id)
        try:
            return self._restored(job_id, spec, found)
        except (OSError, ValueError, EOFError, KeyError, pickle.UnpicklingError):
            raise LostResultError(
                "A stored result could not be read. Load the page again, and it is computed anew."
            ) from None

    def forget(self, job_id: str) -> None:
        """Delete a job's record."""
        self._run("DELETE FROM jobs WHERE id = ?", job_id)

    def summary_bytes(self, analysis_id: str) -> int:
        """Return the size of those parts of an analysis's results that are in the database, and not in its files."""
        rows = self._run("SELECT length(summary) FROM jobs WHERE analysis = ?", analysis_id)
        return sum(size or 0 for (size,) in rows)

    def result_bytes(self, analysis_id: str) -> int:
        """Return the size of an analysis's stored results."""
        rows = self._run("SELECT file FROM jobs WHERE analysis = ?", analysis_id)
        in_files = self.store.files(analysis_id).size(file for (file,) in rows if file)
        return in_files + self.summary_bytes(analysis_id)

    def clear(self, analysis_id: str) -> None:
        """Delete the records and results of an analysis's jobs that have ended."""
        query = "DELETE FROM jobs WHERE analysis = ? AND status NOT IN (?, ?) RETURNING id, file"
        for job_id, file in self._run(query, analysis_id, *_ACTIVE):
            if file:
                self.store.files(analysis_id).delete(file)
            else:
                (self.scratch / job_id).unlink(missing_ok=True)

    def _restored(self, job_id: str, spec: Spec[Result], found: list[Any]) -> Result | None:
        if found and found[0]["status"] == "done" and not spec.lasting:
            # Written by this server's own job, into a folder that only this server knows.
            result: Result = pickle.loads((self.scratch / job_id).read_bytes())
            return result
        if not found or found[0]["summary"] is None:
            return None
        analysis_id, _, summary, file = found[0]
        return spec.restore(json.loads(summary), self.store.files(analysis_id).read_table(file) if file else None)
