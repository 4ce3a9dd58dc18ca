"""Tell whether a process still lives, and leave nothing behind when one does not."""

import os
import shutil
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

_SECONDS_BETWEEN_LOOKS = 0.3
_NICENESS = 5
_PREFIX = "surelens-"


def process_name(pid: int) -> str:
    """Name a process by its id and its start time, since ids are reused. The name is empty if it has ended."""
    try:
        process = psutil.Process(pid)
        return "" if process.status() == psutil.STATUS_ZOMBIE else f"{pid} {process.create_time():.0f}"
    except psutil.Error:
        return ""


def is_alive(name: str) -> bool:
    """Tell whether the process of that name still runs. Its start time may be off by a little, if the clock was set."""
    pid, started = map(int, name.split())
    return bool(now := process_name(pid)) and abs(int(now.split()[1]) - started) <= 2


def lower_priority(pid: int) -> None:
    """Let a process give way to the server and the browser, where the system allows it.

    Beside another program that fills its core, it still gets a quarter of that core.
    """
    with suppress(psutil.Error):
        psutil.Process(pid).nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", _NICENESS))


def end_tree(pid: int) -> None:
    """End a process and all that it started, itself last."""
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for process in (*root.children(recursive=True), root):
            with suppress(psutil.NoSuchProcess):
                process.terminate()


def end_with(pid: int) -> None:
    """Have this process end when that one does, however it ends.

    Waiting on a pipe would be simpler, but on Windows a thread that does so blocks the others' imports.
    """

    def watch() -> None:
        with suppress(psutil.Error):
            other = psutil.Process(pid)
            while other.is_running() and other.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_SECONDS_BETWEEN_LOOKS)
        end_tree(os.getpid())

    threading.Thread(target=watch, daemon=True).start()


def scratch_folder() -> "tempfile.TemporaryDirectory[str]":
    """Make a temporary folder that is named after this process, and remove those of processes that were killed."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}[0-9]*.[0-9]*.*"):
        with suppress(ValueError):
            if not is_alive(" ".join(folder.name.removeprefix(_PREFIX).split(".")[:2])):
                shutil.rmtree(folder, ignore_errors=True)
    prefix = f"{_PREFIX}{process_name(os.getpid()).replace(' ', '.')}."
    return tempfile.TemporaryDirectory(prefix=prefix, ignore_cleanup_errors=True)
