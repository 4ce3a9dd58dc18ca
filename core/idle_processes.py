"""Side processes that wait for more work, each until its time is up."""

import threading
from typing import Generic, TypeVar

from .side_process import SideProcess

Process = TypeVar("Process", bound=SideProcess)


class IdleProcesses(Generic[Process]):
    """Keeps idle processes, since starting one takes seconds, and ends them, since each holds hundreds of megabytes."""

    def __init__(self) -> None:
        self._timers: dict[Process, threading.Timer] = {}
        self._lock = threading.RLock()

    def __len__(self) -> int:
        return len(self._timers)

    def keep(self, process: Process, seconds: float) -> None:
        """Keep a process, and end it unless it is taken within that time."""
        with self._lock:
            timer = self._timers[process] = threading.Timer(seconds, lambda: self._expire(process, timer))
            timer.daemon = True
            timer.start()

    def take(self) -> Process | None:
        """Return the living process that was kept last, if there is one."""
        with self._lock:
            while self._timers:
                process, timer = self._timers.popitem()
                timer.cancel()
                if process.is_alive:
                    return process
                process.end()
        return None

    def _expire(self, process: Process, timer: threading.Timer) -> None:
        with self._lock:
            if self._timers.get(process) is timer:
                del self._timers[process]
                process.end()
