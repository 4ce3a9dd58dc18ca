"""Run many independent fits, with results that do not depend on the number of workers."""

import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import lru_cache  # noqa: TID251  (it holds nothing of a workspace)
from importlib.util import find_spec
from typing import Any, TypeVar

import numpy as np
from joblib import cpu_count
from threadpoolctl import ThreadpoolController

from .errors import InputError, check_seed
from .pickling import SealedWork
from .shared_work import SharedWork

Item = TypeVar("Item")
Result = TypeVar("Result")

Workers = int | str
"""A number of processes (-1: as many as save time, up to one a core), or the address of a Dask scheduler."""
Progress = Callable[[float], None]
"""Told the share of the work that is done, from 0 to 1."""

_LIMITING = threading.RLock()
_limits: list[Any] = []


def no_progress(share: float) -> None:
    """Ignore the progress, for a caller that does not watch."""


def resolve_seed(random_state: int | None) -> int:
    """Return the one seed from which every piece of work derives its own. `None` draws a fresh one."""
    if random_state is None:
        return int(np.random.default_rng().integers(2**31))
    check_seed(random_state)
    return int(random_state)


def check_jobs(jobs: int) -> None:
    """Refuse a number of processes that makes no sense."""
    if jobs == 0 or jobs < -1:
        raise InputError(f"jobs must be at least 1, or -1 for every core, not {jobs}.")


def check_scheduler(address: str | None) -> None:
    """Refuse a Dask scheduler that does not answer, before any work is done for it."""
    if address is not None:
        with _cluster().connect(address):
            pass


def _cluster() -> Any:
    if find_spec("distributed") is None:
        raise InputError("A scheduler needs Dask. In the Surelens folder, run: pip install '.[cluster]'")
    from . import cluster

    return cluster


def map_in_order(work: Callable[[Item], Result], items: Sequence[Item], workers: Workers) -> Iterator[Result]:
    """Yield `work(item)` for each item.

    Every fit gets one thread, because the order of a threaded sum changes its last digits.
    """
    if isinstance(workers, str):
        yield from _cluster().map_on_cluster(work, items, workers)
        return
    check_jobs(workers)
    processes = cpu_count() if workers == -1 else workers
    sealed = _sealed(work) if processes > 1 and len(items) > 1 else None
    with one_thread():
        if sealed is None:
            yield from map(work, items)
        else:
            yield from SharedWork(work, sealed, items).results(processes, only_if_worth_it=workers == -1)


def _sealed(work: Callable[[Any], Any]) -> SealedWork | None:
    """Pickle the work for other processes. None if it holds something that cannot leave this one, such as a lock."""
    try:
        return SealedWork(work)
    except (pickle.PicklingError, TypeError):
        return None


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit BLAS and OpenMP to one thread within the block.

    The limit belongs to the whole process, so where threads overlap, the last restores what the first found.
    """
    with ExitStack() as limited:
        with _ctrl_c_put_off(), _LIMITING:  # the libraries are listed in a callback from C, which would swallow it
            _limits.append(_thread_pools(len(sys.modules)).limit(limits=1))
            limited.callback(_lift_limit)
        yield


@lru_cache(1)
def _thread_pools(modules: int) -> ThreadpoolController:
    """The loaded libraries' thread pools. Listing them is slow, so that is done again only once `modules` has grown."""
    return ThreadpoolController()


def _lift_limit() -> None:
    with _LIMITING:
        _limits.pop().restore_original_limits()


@contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    """Hold back Ctrl-C until the block ends.

    Blocking the signal would not do: another thread then takes it, and Python raises it here all the same.
    """
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGINT) is None:
        yield
        return
    arrived: list[int] = []
    before = signal.signal(signal.SIGINT, lambda number, _: arrived.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
        if arrived:
            signal.raise_signal(signal.SIGINT)
