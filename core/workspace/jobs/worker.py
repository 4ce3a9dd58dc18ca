"""Carry out one job and record its outcome. Run as a module, this is a job's own process."""

import logging
import os
import pickle
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from ...errors import InputError
from ...parallel import Workers
from ..analysis import Analysis
from ..storage.store import Store
from .ledger import Ledger
from .spec import Spec, Work

_SECONDS_BETWEEN_REPORTS = 0.4


def perform(ledger: Ledger, analysis: Analysis, spec: Spec[Any], workers: Workers | None = None) -> None:
    job_id, reported = ledger.id_of(analysis, spec), -_SECONDS_BETWEEN_REPORTS

    def report(share: float, so_far: Callable[[], Any] | None = None) -> None:
        nonlocal reported
        if share < 1 and time.monotonic() - reported >= _SECONDS_BETWEEN_REPORTS:
            ledger.note(job_id, share, spec.summary(so_far()) if so_far else None)
            reported = time.monotonic()

    also, kept_result = partial(_also, ledger, analysis), partial(_kept_result, ledger, analysis)
    try:
        work = Work(analysis, report, workers, ledger.store, also=also, kept_result=kept_result)
        ledger.keep(analysis, spec, spec.run(work))
    except InputError as error:
        ledger.finish(job_id, "failed", f"{error}\n{error.details}".strip())
    except Exception as error:
        logging.getLogger(__name__).exception("A %s job failed", type(spec).__name__)
        ledger.finish(job_id, "failed", f"Something went wrong: {type(error).__name__}: {error}")


def _also(ledger: Ledger, analysis: Analysis, spec: Spec[Any]) -> None:
    job_id = ledger.id_of(analysis, spec)
    if (known := ledger.states([job_id]).get(job_id)) and (known.active or known.status in ("done", "failed")):
        return
    try:
        ledger.enter(analysis, spec, "done", summary=spec.summary(spec.run(Work(analysis, store=ledger.store))))
    except InputError as error:
        ledger.enter(analysis, spec, "failed", message=str(error))


def _kept_result(ledger: Ledger, analysis: Analysis, spec: Spec[Any]) -> Any:
    job_id = ledger.id_of(analysis, spec)
    known = ledger.states([job_id]).get(job_id)
    return ledger.result(job_id, spec) if known and known.done else None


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


def main(folder: str, scratch: str, analysis_id: str, job_id: str) -> None:
    # All three pickles come from the server that started this process, never from a file or a browser.
    sys.path[:], workers = pickle.load(sys.stdin.buffer)
    spec, store = pickle.load(sys.stdin.buffer), Store(Path(folder))
    ledger = Ledger(store, Path(scratch))
    try:
        store.own_models, store.originals = pickle.load(sys.stdin.buffer)
    except (ImportError, AttributeError) as error:
        advice = "Define it in the script or notebook itself, or in a module that can be imported."
        return ledger.finish(job_id, "failed", f"Your model could not be handed to a job: {error}. {advice}")
    threading.Thread(target=_end_with_server, daemon=True).start()
    analysis = store.get(analysis_id)
    if ledger.id_of(analysis, spec) != job_id:  # the analysis changed while the job waited
        return ledger.finish(job_id, "superseded")
    return perform(ledger, analysis, spec, workers)


if __name__ == "__main__":
    main(*sys.argv[1:])
