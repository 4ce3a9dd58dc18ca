"""Time a worker's start, until its first trivial job is done: alone, and beside a busy loop on every core.

.venv/bin/python benchmarks/worker_start.py
"""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from joblib import cpu_count
from sizes import sized
from timing import finish_job, timed

from surelens.core.analysis.data.library import open_sample
from surelens.core.analysis.noise.jobs import TraceCurves
from surelens.core.analysis.noise.settings import NoiseSettings
from surelens.core.analysis.workspace import Workspace

STARTS = sized(3, 1)
LOOP = f"import os\nwhile os.getppid() == {os.getpid()}: sum(range(10**6))"
"""It also ends by itself if this process is killed."""


@contextmanager
def busy_loops(count: int) -> Iterator[None]:
    """Keep some cores busy with other processes, and end those afterwards."""
    with ExitStack() as stack:
        for _ in range(count):
            loop = stack.enter_context(subprocess.Popen([sys.executable, "-c", LOOP]))
            stack.callback(loop.kill)
        yield


def first_job() -> float:
    """Return the seconds until a new worker has finished a job of three small fits."""
    with tempfile.TemporaryDirectory() as folder, closing(Workspace(folder)) as workspace:
        analysis = open_sample(workspace, "iris")
        trivial = TraceCurves(NoiseSettings(models=("lda",), levels=3, draws=1))
        return timed(finish_job, workspace, analysis, trivial)[0]


def main() -> None:
    """Print the median time alone and beside the loops."""
    alone = statistics.median(first_job() for _ in range(STARTS))
    cores = sized(cpu_count(), 1)
    with busy_loops(cores):
        beside = statistics.median(first_job() for _ in range(STARTS))
    print(
        f"A worker's first job: {alone:.1f} s alone, {beside:.1f} s beside {cores} busy loop(s): {beside / alone:.1f}×"
    )


if __name__ == "__main__":
    main()
