"""Carry out one job and record its outcome. A worker process does so for each request that it is sent."""

import importlib
import logging
import os
import pickle
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..memo import release_free_memory
from ..parallel import Workers
from ..processes import lower_priority
from ..storage.state import AnalysisState
from ..storage.store import Store
from .job import failure_words
from .ledger import Ledger, LostResultError
from .spec import JobContext, Spec

_SECONDS_BETWEEN_REPORTS = 0.4
_ledgers: dict[Path, Ledger] = {}
"""In a worker process, the ledger of its workspace, whose store keeps the table in memory."""


@dataclass(frozen=True)
class JobRequest:
    """All that a worker process needs to run one job."""

    workspace: Path
    scratch: Path
    analysis_id: str
    job_id: str
    spec: bytes
    user_models: bytes | None
    """The user's models and frames, unless the worker has them."""
    workers: Workers | None


def perform(ledger: Ledger, analysis: AnalysisState, spec: Spec[Any], workers: Workers | None = None) -> None:
    """Run one job in this process, and record its progress and its result or failure."""
    job_id = ledger.id_of(analysis, spec)
    reported = -_SECONDS_BETWEEN_REPORTS

    def report(share: float, so_far: Callable[[], Any] | None = None) -> None:
        nonlocal reported
        if share < 1 and time.monotonic() - reported >= _SECONDS_BETWEEN_REPORTS:
            ledger.note(job_id, share, spec.summary(so_far()) if so_far else None)
            reported = time.monotonic()

    also = partial(_also, ledger, analysis)
    kept = partial(kept_result, ledger, analysis)
    try:
        work = JobContext(
            analysis, ledger.store, report, workers, also=also, kept_result=kept, shows_partial_results=True
        )
        ledger.keep(analysis, spec, spec.run(work))
    except InputError as error:
        ledger.finish(job_id, "failed", failure_words(error))
    except Exception as error:
        logging.getLogger(__name__).exception("A %s job failed", type(spec).__name__)
        ledger.finish(job_id, "failed", failure_words(error))


def _also(ledger: Ledger, analysis: AnalysisState, spec: Spec[Any]) -> None:
    """Run a quick job from within another, and record it as a job of its own."""
    job_id = ledger.id_of(analysis, spec)
    known = ledger.states([job_id]).get(job_id)
    if known and (known.active or known.status in ("done", "failed")):
        return
    try:
        ledger.enter(analysis, spec, "done", summary=spec.summary(spec.run(JobContext(analysis, ledger.store))))
    except InputError as error:
        ledger.enter(analysis, spec, "failed", message=str(error))


def kept_result(ledger: Ledger, analysis: AnalysisState, spec: Spec[Any]) -> Any:
    """Return the stored result of a finished job, or None."""
    job_id = ledger.id_of(analysis, spec)
    known = ledger.states([job_id]).get(job_id)
    with suppress(LostResultError):
        return ledger.result(job_id, spec) if known and known.done else None
    return None


def import_modules(names: Iterable[str]) -> None:
    """In a worker process, import what its jobs will need."""
    for name in names:
        importlib.import_module(name)


def take(request: JobRequest) -> None:
    """In a worker process, load the analysis and the models of a request, and run its job."""
    if request.workspace not in _ledgers:
        store = Store(request.workspace, checked=False, loads_models=False)
        _ledgers[request.workspace] = Ledger(store, request.scratch)
    ledger = _ledgers[request.workspace]
    try:
        spec = pickle.loads(request.spec)
        if request.user_models is not None:
            ledger.store.loaded[request.analysis_id] = pickle.loads(request.user_models)
        analysis = ledger.store.get(request.analysis_id)
    except (ImportError, AttributeError) as error:
        advice = "Define it in the script or notebook itself, or in a module that can be imported."
        ledger.finish(request.job_id, "failed", f"Your model could not be handed to a job: {error}. {advice}")
        sys.exit()
    except InputError as error:
        ledger.finish(request.job_id, "failed", str(error))
        return
    if ledger.id_of(analysis, spec) != request.job_id:  # the analysis changed while the job waited
        ledger.finish(request.job_id, "superseded")
        return
    lower_priority(os.getpid())  # only now, so that other programs do not hold up its start
    perform(ledger, analysis, spec, request.workers)
    release_free_memory()
