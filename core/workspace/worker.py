"""Carry out one job and record its outcome. Run as a module, this is a job's own process."""

import json
import logging
import os
import pickle
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from ..errors import InputError
from ..parallel import Workers
from .analysis import Analysis, digest
from .disk import write_parquet
from .store import Store
from .tasks import TASKS
from .tasks.base import Params, Summary, Work

_SECONDS_BETWEEN_REPORTS = 0.4


def job_id(analysis: Analysis, kind: str, params: Params) -> str:
    """The same question about the same analysis has the same id, so a finished job is also its own cache."""
    return digest(analysis.id, analysis.basis, kind, params)


def columns_file(store: Store, analysis_id: str, job: str) -> Path:
    return store.files(analysis_id) / f"{job}.parquet"


def finish(store: Store, job: str, status: str, message: str = "") -> None:
    """End a job that is under way. One that has already ended keeps its first ending."""
    store.database.run(
        "UPDATE jobs SET status = ?, message = ?, version = version + 1 "
        "WHERE id = ? AND status IN ('queued', 'running')",
        *(status, message, job),
    )


def perform(store: Store, job: str, workers: Workers | None = None) -> None:
    row = store.database.run("SELECT analysis, kind, params FROM jobs WHERE id = ?", job)[0]
    reported = -_SECONDS_BETWEEN_REPORTS

    def report(share: float, so_far: Callable[[], Summary] | None = None) -> None:
        nonlocal reported
        if share < 1 and time.monotonic() - reported >= _SECONDS_BETWEEN_REPORTS:
            _save(store, job, share, so_far() if so_far else None)
            reported = time.monotonic()

    try:
        analysis, params = store.get(row["analysis"]), json.loads(row["params"])
        if job_id(analysis, row["kind"], params) != job:
            return finish(store, job, "superseded")
        outcome = TASKS[row["kind"]].run(Work(job, store, analysis, params, report, workers))
        if outcome.columns is not None:
            write_parquet(outcome.columns, columns_file(store, analysis.id, job))
        _save(store, job, 1, outcome.summary)
        finish(store, job, "done")
    except InputError as error:
        finish(store, job, "failed", str(error))
    except Exception as error:
        logging.getLogger(__name__).exception("A %s job failed", row["kind"])
        finish(store, job, "failed", f"Something went wrong: {type(error).__name__}: {error}")
    return None


def _save(store: Store, job: str, share: float, summary: Summary | None) -> None:
    store.database.run(
        "UPDATE jobs SET progress = ?, summary = ?, version = version + ? WHERE id = ? AND status = 'running'",
        *(share, None if summary is None else json.dumps(summary), summary is not None, job),
    )


def end_tree(pid: int) -> None:
    """End a process and all that it started, itself last."""
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for process in (*root.children(recursive=True), root):
            with suppress(psutil.NoSuchProcess):
                process.terminate()


def _end_with_server() -> None:
    """The server holds our standard input open, so it closes however the server ends."""
    while os.read(0, 1024):
        pass
    end_tree(os.getpid())


def main(folder: str, job: str) -> None:
    # Both pickles come from the server that started this process, never from a file or a browser.
    sys.path[:], workers = pickle.load(sys.stdin.buffer)
    store = Store(Path(folder))
    try:
        store.own_models, store.originals = pickle.load(sys.stdin.buffer)
    except (ImportError, AttributeError) as error:
        advice = "Define it in the script or notebook itself, or in a module that can be imported."
        return finish(store, job, "failed", f"Your model could not be handed to a job: {error}. {advice}")
    threading.Thread(target=_end_with_server, daemon=True).start()
    return perform(store, job, workers)


if __name__ == "__main__":
    main(*sys.argv[1:])
