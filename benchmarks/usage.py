"""The time and the memory that a command takes, in all its processes."""

import time
from contextlib import suppress
from typing import NamedTuple

import psutil


class Usage(NamedTuple):
    """What a command took. Its memory is the peak over all its processes, and its status None if it was stopped."""

    seconds: float
    megabytes: float
    status: int | None

    def __str__(self) -> str:
        if self.status is None:
            return f"over {self.seconds:.0f} s".rjust(18)
        if self.status:
            return f"exit status {self.status}".rjust(18)
        return f"{self.seconds:6.1f} s {self.megabytes:6.0f} MB"


def resident_megabytes(process: psutil.Process) -> list[int]:
    """Return the resident memory of a process, and of each that it has started. Each counts the libraries again."""
    sizes = []
    with suppress(psutil.Error):
        for one in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                sizes.append(round(one.memory_info().rss / 2**20))
    return sizes


def watch(process: psutil.Popen, patience: float = float("inf")) -> Usage:
    """Watch a process that has just started until it ends, or stop it after `patience` seconds."""
    start = time.perf_counter()
    peak = 0
    with process:
        while (status := process.poll()) is None:
            peak = max(peak, sum(resident_megabytes(process)))
            if time.perf_counter() - start > patience:
                process.terminate()
                break
            time.sleep(0.03)
        return Usage(time.perf_counter() - start, peak, status)
