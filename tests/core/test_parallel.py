import ctypes
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing

import numpy as np
import psutil
import pytest
from threadpoolctl import ThreadpoolController, threadpool_info, threadpool_limits

from surelens.core import parallel, shared_work
from surelens.core.pickling import pickled
from surelens.core.tables.cases import Cases

INTERRUPTED = """
import os, signal, time, psutil
from surelens.core.parallel import map_in_order

signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job inherits it ignored
own = os.getpid()

def work(item):
    if os.getpid() != own:
        os.killpg(own, signal.SIGINT)  # as Ctrl-C in a terminal does
    time.sleep(60)

try:
    list(map_in_order(work, range(8), 2))
except KeyboardInterrupt:
    print("still running:", len(psutil.wait_procs(psutil.Process().children(), 20)[1]))
"""


@pytest.mark.processes
@pytest.mark.skipif(sys.platform == "win32", reason="it signals a group of processes")
def test_ctrl_c_ends_the_side_processes_and_prints_no_traceback():
    command = [sys.executable, "-c", INTERRUPTED]
    done = subprocess.run(command, capture_output=True, text=True, timeout=50, process_group=0)
    assert (done.stdout, done.stderr) == ("still running: 0\n", "")


@pytest.mark.processes
def test_this_process_is_one_of_those_that_work():
    done = list(parallel.map_in_order(lambda item: (item, os.getpid()), range(50), 3))
    assert [item for item, _ in done] == list(range(50))
    assert len({pid for _, pid in done} - {os.getpid()}) == 2
    assert done[0][1] == os.getpid()


@pytest.mark.processes
def test_a_side_process_joins_work_that_lasts_and_ends_when_idle(monkeypatch, wait_until):
    def slow(item):
        time.sleep(0.05)
        return os.getpid()

    monkeypatch.setattr(parallel, "cpu_count", lambda: 2)
    monkeypatch.setattr(shared_work, "_SECONDS_IDLE", 0.1)
    with closing(parallel.map_in_order(slow, range(2_000), -1)) as pids:
        other = psutil.Process(next(pid for pid in pids if pid != os.getpid()))
    wait_until(lambda: not other.is_running())


def test_quick_work_starts_no_process(monkeypatch):
    started = []
    monkeypatch.setattr(parallel, "cpu_count", lambda: 8)
    monkeypatch.setattr(shared_work, "SideProcess", started.append)
    assert list(parallel.map_in_order(abs, range(-20, 0), -1)) == list(range(20, 0, -1))
    assert not started


@pytest.mark.processes
def test_an_item_that_fails_in_a_side_process_raises_its_own_exception_here():
    with pytest.raises(ZeroDivisionError):
        list(parallel.map_in_order(lambda item: 1 / item, [1, 0, 2], 2))


def test_work_that_cannot_be_pickled_is_done_here():
    lock = threading.Lock()
    assert list(parallel.map_in_order(lambda item: (item, lock.locked()), range(2), 2)) == [(0, False), (1, False)]


def test_ctrl_c_is_not_lost_in_a_callback_from_c(monkeypatch):
    def pools(modules):
        ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(signal.SIGINT))()
        return ThreadpoolController()

    monkeypatch.setattr(parallel, "_thread_pools", pools)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        list(parallel.map_in_order(abs, [1], 1))
    signal.signal(signal.SIGINT, before)


@pytest.mark.processes
def test_workers_get_the_work_as_it_was_before_its_first_use():
    class Work:
        def __init__(self):
            self.large = np.arange(600_000.0).reshape(-1, 3).T
            self.small = np.arange(3)

        def __call__(self, item):
            self.cannot_be_pickled = threading.Lock()
            return self.large[1, item] + self.small[2], os.getpid()

    values, pids = zip(*parallel.map_in_order(Work(), range(60), 2), strict=True)
    assert list(values) == [3 * item + 3 for item in range(60)]
    assert len(set(pids)) == 2


def test_an_object_is_pickled_while_another_thread_fills_its_cached_properties():
    cases = Cases.from_xy([[1], [2], [3]], ["a", "b", "a"])

    class Meddler:
        def __reduce__(self):
            return int, (len(cases.labelled),)

    vars(cases)["meddler"] = Meddler()
    again = pickle.loads(pickled(cases))
    assert (again.meddler, again.y.tolist()) == (3, [0, 1, 0])


def test_overlapping_work_leaves_the_users_threads_as_they_were():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2):
        first, second = (parallel.map_in_order(lambda _: threads(), range(2), 1) for _ in range(2))
        assert [next(first), next(second), *first, *second] == [{1}] * 4
        assert threads() == {2}
