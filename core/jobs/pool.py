"""The worker processes that run jobs. An idle one keeps its imports and its table for the next job."""

import threading
from collections.abc import Callable, Hashable
from contextlib import suppress

from ..idle_processes import IdleProcesses
from ..processes import lower_priority
from ..side_process import ProcessDiedError, SideProcess
from .worker import import_modules

# By default OpenMP's threads spin while they wait, which makes boosting ten times slower on a busy machine.
_ENVIRONMENT = {"OMP_WAIT_POLICY": "PASSIVE"}
_MOST_IDLE_BYTES = 2**31
SECONDS_IDLE = 600
"""How long the worker that was used last waits for another job."""
SECONDS_IDLE_IF_SPARE = 30
_SECONDS_BEFORE_A_SPARE = 2
"""A job that lasts this long may be joined by another, or replaced, so a further worker gets ready."""


class Worker(SideProcess):
    """The server's handle on one worker process."""

    def __init__(self) -> None:
        super().__init__(_ENVIRONMENT)
        self.models_key: Hashable = None
        """Identifies the user's models that the process has been sent."""


class WorkerPool:
    """Hands out worker processes, and keeps the idle ones for a while."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        """`on_change` is called whenever `is_worth_waiting` should be asked again."""
        self._on_change = on_change
        self._importing: set[Worker] = set()
        """The idle workers that are not ready yet."""
        self.idle = IdleProcesses[Worker]()
        self._lock = threading.RLock()
        self._busy: dict[Worker, bool] = {}
        """The workers that have a job, and whether it has turned out to be a long one."""
        self._modules: tuple[str, ...] = ()
        """What a spare worker imports. There are no spares until this is set."""

    def warm_up(self, *modules: str) -> None:
        """Get a worker ready with these modules imported, and later a spare one beside each long job."""
        with self._lock:
            self._modules = modules
            self._start_spare()

    def is_worth_waiting(self) -> bool:
        """Tell whether a job should wait for the first worker that is free, and start a spare if that may take long.

        A short job ends before a new worker has made its imports, and would be slowed by them.
        """
        with self._lock:
            if any(self._busy.values()):
                self._start_spare(is_awaited=True)
            return bool(self._modules) and len(self.idle) <= len(self._importing)

    def _start_spare(self, *, is_awaited: bool = False) -> None:
        if self._modules and not self.idle:
            spare = Worker()
            if not is_awaited:
                lower_priority(spare.pid)
            self._importing.add(spare)
            self.idle.keep(spare, SECONDS_IDLE)
            threading.Thread(target=self._prepare, args=(spare, self._modules), daemon=True).start()

    def _prepare(self, worker: Worker, modules: tuple[str, ...]) -> None:
        try:
            with suppress(ProcessDiedError):  # it was ended before it was needed
                worker.call(import_modules, modules)
        finally:
            with self._lock:
                self._importing.discard(worker)
            self._on_change()

    def _start_spare_beside(self, worker: Worker) -> None:
        with self._lock:
            if worker not in self._busy:
                return
            self._busy[worker] = True
        self._on_change()  # a job that waits gets a spare at the usual priority
        with self._lock:
            self._start_spare()

    def take(self, models_key: Hashable) -> Worker:
        """Return an idle or new worker for some user models.

        One that has had other models is not used again, since their module may have been edited since.
        """
        with self._lock:
            while (worker := self.idle.take()) and worker.models_key not in (None, models_key):
                worker.end()
            worker = worker or Worker()
            self._importing.discard(worker)
            self._busy[worker] = False
        timer = threading.Timer(_SECONDS_BEFORE_A_SPARE, self._start_spare_beside, [worker])
        timer.daemon = True
        timer.start()
        return worker

    def give_back(self, worker: Worker) -> None:
        """Keep a worker for the next job, unless it is too large. The others then wait less long."""
        with self._lock:
            self._busy.pop(worker, None)
            if worker.resident_bytes > _MOST_IDLE_BYTES:
                worker.end()
                return
            for other in reversed(list(iter(self.idle.take, None))):
                self.idle.keep(other, SECONDS_IDLE_IF_SPARE)
            self.idle.keep(worker, SECONDS_IDLE)

    def discard(self, worker: Worker) -> None:
        """End a worker whose job was cancelled or has broken it."""
        with self._lock:
            self._busy.pop(worker, None)
        worker.end()

    def close(self) -> None:
        """End all idle workers."""
        with self._lock:
            self._modules = ()
            for worker in iter(self.idle.take, None):
                worker.end()
