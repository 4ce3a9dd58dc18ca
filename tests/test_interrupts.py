"""Ctrl-C and `kill` stop a command and a server in the middle of a fit that would take many minutes."""

import signal
import subprocess
import sys

import psutil
import pytest

from surelens.core.tables.samples import SAMPLES

pytestmark = pytest.mark.processes

ENDLESS = """
import os, pathlib
import numpy as np
from sklearn.svm import SVC

class Endless(SVC):
    def fit(self, X, y):
        noise = np.random.default_rng(0).normal(size=(3000, 3))
        pathlib.Path(__file__).with_name(f"fitting-{os.getpid()}").touch()
        SVC(kernel="linear", C=1e12).fit(noise[:, 1:] * 1000, noise[:, 0] > 0)
"""
START = """
import signal, sys
from surelens.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job inherits it ignored
"""
ASK_AS_A_PAGE_DOES = """
import threading
from surelens.components.server import Server
from surelens.core.analysis.data import library
from surelens.core.analysis.shared.training_set_fit import training_set_fit
wait = Server.wait

def ask_and_wait(server):
    workspace = server._workspace
    threading.Thread(target=training_set_fit, args=(workspace, library.latest(workspace)), daemon=True).start()
    wait(server)

Server.wait = ask_and_wait
"""


def is_at_work(process):
    return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("door", ["command", "server"])
def test_a_signal_ends_a_long_fit(door, number, tmp_path, wait_until):
    (tmp_path / "endless.py").write_text(ENDLESS)
    words = [str(SAMPLES["iris"].path), "--model", "endless:Endless"]
    if door == "command":
        script = START
        words = ["evaluate", *words]
    else:
        script = START + ASK_AS_A_PAGE_DOES
        words += ["--no-browser", "--port", "0", "--workspace", "workspace"]
    with subprocess.Popen([sys.executable, "-c", script + "sys.exit(main())", *words], cwd=tmp_path) as process:
        try:
            wait_until(lambda: list(tmp_path.glob("fitting-*")) or process.poll() is not None)
            fitting = psutil.Process(int(next(tmp_path.glob("fitting-*")).name.removeprefix("fitting-")))
            started = fitting.cpu_times().user
            wait_until(lambda: fitting.cpu_times().user > started + 0.3)
            process.send_signal(number)
            assert process.wait(20) in (0, 130)
        finally:
            process.kill()
    wait_until(lambda: not is_at_work(fitting))
