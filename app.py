"""Build and serve the Surelens app. `python app.py` takes the same arguments as `surelens`."""

import errno
import logging
import os
import runpy
import secrets
import signal
import socket
import threading
import webbrowser
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import dash
import pandas as pd
from waitress import wasyncore
from waitress.server import create_server

from surelens.components.shell import build_app
from surelens.core.data.cells import column_name
from surelens.core.data.kinds import Task
from surelens.core.data.limits import MAX_BYTES
from surelens.core.data.reading import Reading
from surelens.core.errors import InputError, check_range
from surelens.core.models.catalog import resolve_model, task_of
from surelens.core.workspace.analysis import Analysis, Choices
from surelens.core.workspace.workspace import Workspace

__all__ = ["create_app", "explore"]

_LOOPBACK = "127.0.0.1"
_DEFAULT_PORT = 8050
_PORTS_TRIED = 100


def create_app(workspace: str | os.PathLike[str] | None = None) -> dash.Dash:
    """The Dash app on a workspace folder (by default in the user's data folder), for a server on this machine."""
    return build_app(Workspace(workspace))


def explore(
    data: pd.DataFrame | str | os.PathLike[str],
    target: Any = None,
    *,
    model: Any = None,
    task: Task | None = None,
    workspace: str | os.PathLike[str] | None = None,
    port: int | None = None,
    browser: bool = True,
) -> "_Server":
    """Open a DataFrame or a file in the app, which is served in the background until Python exits.

    `model` is a name or any scikit-learn estimator; a pipeline receives the raw columns. The result has the
    page's `url`, `wait()` to keep a script alive until Ctrl-C, and `close()`.
    """
    space = Workspace(workspace)
    choices = Choices(target=None if target is None else column_name(target), task=task or task_of(model))
    if isinstance(data, pd.DataFrame):
        analysis = space.open_frame(data, choices)
    else:
        analysis = space.open_file(Path(data), Path(data).name, Reading(), choices, trainable=True)
    if model is not None:
        resolve_model(model, analysis.table.task, seed=0)
        space.store.change(analysis.id, model=model if isinstance(model, str) else space.lend_model(model))
    return _Server(space, analysis, _LOOPBACK, port, browser=browser)


class _Server:
    """The app, running in a thread."""

    def __init__(self, workspace: Workspace, analysis: Analysis | None, host: str, port: int | None, *, browser: bool):
        listener = _listen(host, port)
        address, port = listener.getsockname()[:2]
        token = None if address.startswith("127.") or address == "::1" else secrets.token_urlsafe(24)
        self._workspace = workspace
        self._channels: dict[int, Any] = {}
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a request that waits its turn is no news
        self._server = create_server(
            build_app(workspace, token=token).server,
            map=self._channels,
            sockets=[listener],
            threads=8,
            max_request_body_size=MAX_BYTES,
        )
        self._thread = threading.Thread(target=self._server.run, daemon=True)
        self._thread.start()
        shown = {"0.0.0.0": _LOOPBACK, "::": "[::1]"}.get(address, f"[{address}]" if ":" in address else address)
        query = {"analysis": analysis and analysis.id, "token": token}
        self.url = f"http://{shown}:{port}/?{urlencode({key: value for key, value in query.items() if value})}".rstrip(
            "?"
        )
        if browser:
            threading.Thread(target=webbrowser.open, args=[self.url], daemon=True).start()

    def wait(self) -> None:
        """Block until Ctrl-C, then close."""
        try:
            while self._thread.is_alive():
                self._thread.join(0.5)
        except KeyboardInterrupt:
            self.close()

    def close(self) -> None:
        """Stop serving, and end the jobs that are under way."""
        self._workspace.jobs.close()
        if self._thread.is_alive():
            server: Any = self._server
            server.task_dispatcher.shutdown(timeout=1)
            # The sockets must be closed by the thread that is waiting on them.
            server.trigger.pull_trigger(lambda: wasyncore.close_all(self._channels))
            self._thread.join(5)

    def __repr__(self) -> str:
        return f"<Surelens at {self.url}>"


def _listen(host: str, port: int | None) -> socket.socket:
    """Listen on the given port or, without one, on the first free port from the default on."""
    if port is not None:
        check_range("The port", port, 0, 65_535, whole=True)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in range(_DEFAULT_PORT, _DEFAULT_PORT + _PORTS_TRIED) if port is None else [port]:
        try:
            return socket.create_server((host, candidate), family=family)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise InputError(f"Cannot listen on {host}, port {candidate}: {error.strerror}.") from None
    raise InputError(f"Port {candidate} is in use. Choose another with --port.")


def _serve_forever(
    workspace: Workspace, analysis: Analysis | None, host: str, port: int | None, *, browser: bool
) -> None:
    if analysis is None and not workspace.store.recent():
        analysis = workspace.latest()
    server = _Server(workspace, analysis, host, port, browser=browser)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print(f"Surelens is running at {server.url} (Ctrl-C stops it)", flush=True)
    server.wait()


if __name__ == "__main__":
    # By name, because imports run from the command line down to the app, never up.
    runpy.run_module("surelens.cli", run_name="__main__")
