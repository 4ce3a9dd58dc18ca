"""A further Python process, which runs the calls that this one sends it. Run as a module, this is that process."""

import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, TypeVar, cast

import psutil

from .pickling import pickled
from .processes import end_tree, end_with

Result = TypeVar("Result")


class ProcessDiedError(Exception):
    """A side process ended before it had answered."""


class CallFailedError(Exception):
    """A call raised an exception in a side process. The message is that exception's."""


class SideProcess:
    """The handle on a side process, which ends with this one."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        # A group of its own keeps Ctrl-C in the terminal from reaching it before this process. A session would too,
        # but Linux shares the cores between sessions whatever their priority.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **environment},
            process_group=0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self.pid = self._process.pid
        self._calling = threading.Lock()
        self._calls = cast(IO[bytes], self._process.stdin)
        self._answers = cast(IO[bytes], self._process.stdout)

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Run a function in the process, with this one's import path and working folder, and wait for its result."""
        message = (sys.path, str(Path.cwd()), pickled((function, arguments)))
        try:
            with self._calling:
                pickle.dump(message, self._calls)
                self._calls.flush()
                failure, result = pickle.load(self._answers)
        except (OSError, ValueError, EOFError, pickle.UnpicklingError):
            self.end()
            raise ProcessDiedError(f"exit code {self._process.wait()}") from None
        if failure is not None:
            raise CallFailedError(failure)
        return cast(Result, pickle.loads(result))

    @property
    def is_alive(self) -> bool:
        """Whether the process still runs."""
        return self._process.poll() is None

    @property
    def resident_bytes(self) -> int:
        """The memory that the process holds; 0 once it has ended."""
        with suppress(psutil.Error):
            return int(psutil.Process(self.pid).memory_info().rss)
        return 0

    def end(self) -> None:
        """End the process and its children, whatever they are doing. A call under way raises `ProcessDiedError`."""
        if self.is_alive:
            end_tree(self.pid)
        threading.Thread(target=self._release, daemon=True).start()

    def _release(self) -> None:
        self._process.wait()
        for pipe in (self._calls, self._answers):
            with self._calling, suppress(OSError):
                pipe.close()


def _answer(path: list[str], folder: str, call: bytes) -> tuple[str | None, bytes]:
    """Run one call, and return either what went wrong or its pickled result."""
    sys.path[:] = path
    with suppress(OSError):
        os.chdir(folder)
    try:
        function, arguments = pickle.loads(call)
        return None, pickled(function(*arguments))
    except Exception as error:
        logging.getLogger(__name__).debug("A call failed", exc_info=True)
        return f"{type(error).__name__}: {error}", b""


def main(owner: str) -> None:
    """Answer one call after another. They come from the process that started this one, and from nowhere else."""
    end_with(int(owner))
    calls = os.fdopen(os.dup(0), "rb")
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a model prints must not pass for an answer
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):
        while True:
            pickle.dump(_answer(*pickle.load(calls)), answers)
            answers.flush()
    end_tree(os.getpid())


if __name__ == "__main__":
    main(*sys.argv[1:])
