"""Share a list of items between this process and side processes, each of which takes the next item that is free."""

import pickle
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Generic, TypeVar

import psutil

from .errors import InputError
from .idle_processes import IdleProcesses
from .pickling import SealedWork
from .side_process import CallFailedError, ProcessDiedError, SideProcess

Item = TypeVar("Item")
Result = TypeVar("Result")

_SECONDS_TO_START = 2.0
"""What a new process takes to import scikit-learn. One is started only for work that will outlast that."""
_SECONDS_BETWEEN_LOOKS = 0.2
_SECONDS_A_BATCH = 0.1
"""Quick items are sent several at a time, until a batch takes about this long."""
_SECONDS_IDLE = 10
_BYTES_A_PROCESS = 400 * 2**20
_COPIES_OF_THE_WORK = 5
"""A fit needs a few times the memory of its table."""
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS"), "1"
)
_KILLED = (
    "A process that was fitting models was killed, most likely for lack of memory. Use fewer jobs, fewer rows or a "
    "smaller model."
)

_idle = IdleProcesses[SideProcess]()
_loaded: list[Callable[[Any], Any]] = []
"""In a side process, the work that it was last given."""


class SharedWork(Generic[Item, Result]):
    """One pass over the items, in which this process works too.

    An item that fails in a side process is done again here, so that its exception is raised with its own traceback.
    """

    def __init__(self, work: Callable[[Item], Result], sealed: SealedWork, items: Sequence[Item]) -> None:
        self._work = work
        self._sealed = sealed
        self._items = items
        self._free = deque(range(len(items)))
        """The positions of the items that no process has taken."""
        self._results: dict[int, Result] = {}
        self._changed = threading.Condition()
        self._busy: set[SideProcess] = set()
        self._is_killed = False
        self._ended = threading.Event()
        self._started = time.monotonic()
        self._finished_count = 0

    def results(self, processes: int, *, only_if_worth_it: bool) -> Iterator[Result]:
        """Yield each item's result in order, from up to that many processes, this one included."""
        own = self._take(1)
        try:
            for rank in range(1, min(processes, len(self._items))):
                if only_if_worth_it:
                    attend = partial(self._attend_when_worth_it, rank)
                else:
                    attend = partial(self._attend, _idle.take() or SideProcess(_ONE_THREAD), self._take(1))
                threading.Thread(target=attend, daemon=True).start()
            self._do_here(own)
            for position in range(len(self._items)):
                while own := self._next_unless_done(position):
                    self._do_here(own)
                yield self._results.pop(position)
        finally:
            self._end()

    def _take(self, count: int) -> list[int]:
        with self._changed:
            return [self._free.popleft() for _ in range(min(count, len(self._free)))]

    def _do_here(self, positions: list[int]) -> None:
        self._keep(positions, [self._work(self._items[position]) for position in positions])

    def _keep(self, positions: list[int], results: list[Result]) -> None:
        with self._changed:
            self._results.update(zip(positions, results, strict=True))
            self._finished_count += len(positions)
            self._changed.notify_all()

    def _next_unless_done(self, position: int) -> list[int]:
        """Take the next free item while a result is awaited, and return none once that result is there."""
        with self._changed:
            while not (position in self._results or self._free or self._is_killed):
                self._changed.wait(_SECONDS_BETWEEN_LOOKS)  # on Windows, Ctrl-C does not end an endless wait
            if self._is_killed:
                raise InputError(_KILLED)
            return [] if position in self._results else self._take(1)

    def _end(self) -> None:
        """Stop handing out items, and end the processes that are still at work."""
        with self._changed:
            self._ended.set()
            self._free.clear()
            self._changed.wait_for(lambda: not self._busy, 2 * _SECONDS_A_BATCH)
            for process in self._busy:
                process.end()

    def _attend_when_worth_it(self, rank: int) -> None:
        if process := self._process_when_worth_it(rank):
            self._attend(process, [])

    def _attend(self, process: SideProcess, batch: list[int]) -> None:
        """Keep one side process at work, in a thread of its own. It starts with the items of `batch`, if any."""
        try:
            process.call(_load, self._sealed)
            size = 1
            while batch := self._next_batch(process, batch, size):
                started = time.monotonic()
                results = process.call(_run, [self._items[position] for position in batch])
                self._keep(batch, results)
                batch = []
                if time.monotonic() - started < _SECONDS_A_BATCH:
                    size *= 2
            process.call(_load, None)
        except ProcessDiedError:
            self._is_killed |= process in self._busy
        except (CallFailedError, pickle.PickleError, TypeError):
            pass  # its items are handed back
        finally:
            self._release(process, batch)

    def _next_batch(self, process: SideProcess, taken: list[int], size: int) -> list[int]:
        """Return a process's next items, which are never more than a small part of those that are left."""
        with self._changed:
            batch = [] if self._ended.is_set() else taken or self._take(min(size, len(self._free) // 4 or 1))
            if batch:
                self._busy.add(process)
            return batch

    def _release(self, process: SideProcess, undone: list[int]) -> None:
        """Let a process wait for other work, and hand back the items that it has not done."""
        with self._changed:
            self._busy.discard(process)
            self._free.extendleft(reversed(undone))
            _idle.keep(process, _SECONDS_IDLE)
            self._changed.notify_all()

    def _process_when_worth_it(self, rank: int) -> SideProcess | None:
        """Wait until the pace so far shows that one more process would save time. None if the work ends first."""
        while not self._ended.wait(_SECONDS_BETWEEN_LOOKS):
            if self._free and (process := _idle.take()):
                return process
            elapsed = time.monotonic() - self._started
            seconds_left = elapsed * len(self._free) / (self._finished_count + 1)
            needed = rank * (_BYTES_A_PROCESS + _COPIES_OF_THE_WORK * self._sealed.size)
            is_long = elapsed > _SECONDS_TO_START / 4 and seconds_left > _SECONDS_TO_START + rank
            if is_long and needed < psutil.virtual_memory().available:
                return SideProcess(_ONE_THREAD)
        return None


def _load(sealed: SealedWork | None) -> None:
    """In a side process, take up some work, or let go of it."""
    _loaded[:] = [] if sealed is None else [sealed.opened()]


def _run(items: list[Any]) -> list[Any]:
    """In a side process, do some items of the work that it has taken up."""
    [work] = _loaded
    return [work(item) for item in items]
