"""How opening a table scales, and how the app answers under load.

.venv/bin/python benchmarks/tables.py
"""

import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from sizes import sized
from timing import finish_job

from surelens.app import explore
from surelens.core.analysis.data.library import open_sample
from surelens.core.analysis.noise.jobs import TraceCurves
from surelens.core.analysis.noise.settings import NoiseSettings
from surelens.core.analysis.public import session_of
from surelens.core.analysis.workspace import Workspace
from surelens.core.tables.samples import SAMPLES

PEAK = """
def peak():  # Linux's own figure, since that of `resource` starts at the parent's
    return next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith("VmHWM")) / 1024
"""
OPEN = """
import sys, time
from pathlib import Path
from surelens.core.analysis.data.library import Choices, Reading, Workspace, open_file
before, start = peak(), time.perf_counter()
open_file(Workspace(sys.argv[2]), Path(sys.argv[1]), "table.csv", Reading(), Choices())
print(time.perf_counter() - start, peak() - before)
"""
READ = """
import sys, time
import pyarrow.csv
from surelens.core import read_table
before, start = peak(), time.perf_counter()
(read_table if sys.argv[2] == "Surelens" else pyarrow.csv.read_csv)(sys.argv[1])
print(f"{sys.argv[2]} {time.perf_counter() - start:.2f} s, {peak() - before:.0f} MB")
"""
WRITE = "from data import gaussian_classes; gaussian_classes({}, {}).round(4).to_csv({!r}, index=False)"
ROWS = sized(1_000_000, 1_000)
BROWSERS = sized(10, 2)
ROUNDS = sized(5, 1)


def written(folder: Path, rows: int, features: int) -> Path:
    """Write a table from another process, so that this one stays small."""
    path = folder / "table.csv"
    code = WRITE.format(rows, features, str(path))
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parent, check=True)
    return path


def reading(folder: Path) -> None:
    """Print the time and memory to read a long and a wide table, beside PyArrow."""
    for shape in sized([(ROWS, 10), (200, 5_000)], [(ROWS, 10)]):
        path = written(folder, *shape)
        found = [
            subprocess.check_output([sys.executable, "-c", PEAK + READ, path, who], text=True)
            for who in ("Surelens", "PyArrow")
        ]
        print(f"Reading {shape[0]:,} × {shape[1]:,}:", "; ".join(map(str.strip, found)))


def first_result(folder: Path) -> None:
    """Print the time to a job's first partial result, in a new worker and in a warm one."""
    with closing(Workspace(folder / "jobs")) as workspace:
        analysis = open_sample(workspace, "breast_cancer")
        waits = []
        for draws in sized(range(10, 14), (2, 3)):
            start = time.perf_counter()
            asked = TraceCurves(NoiseSettings(models=("svm",), draws=draws))
            job = workspace.jobs.ensure(analysis, asked)
            while not job.so_far:
                time.sleep(0.01)
            waits.append(time.perf_counter() - start)
            finish_job(workspace, analysis, asked)
            time.sleep(0.2)
    print(
        f"A first partial result: {waits[0]:.2f} s in a new process, {statistics.median(waits[1:]):.2f} s in a warm one"
    )


def opening(folder: Path, rows: int) -> list[float]:
    """Return the seconds and the added megabytes to open a table, in a process of its own."""
    printed = subprocess.check_output(
        [sys.executable, "-c", PEAK + OPEN, written(folder, rows, 10), folder / "workspace"]
    )
    return list(map(float, printed.split()))


def visit(base: str) -> list[float]:
    """Fetch what the Explore page fetches, and return each request's seconds."""
    page = json.dumps({"steps": [], "sort": [], "start": 0, "stop": 100}).encode()
    times = []
    for route, body in [
        ("table", None),
        ("columns", None),
        ("rows", page),
        ("layers/pca", b'{"start": true}'),
    ] * ROUNDS:
        start = time.perf_counter()
        urllib.request.urlopen(
            urllib.request.Request(f"{base}/{route}", body, {"Content-Type": "application/json"})
        ).read()
        times.append(time.perf_counter() - start)
    return times


def under_load(folder: Path) -> None:
    """Print the server's response times for several browsers at once, while a job is running."""
    server = explore(SAMPLES[sized("digits", "iris")].path, workspace=folder / "workspace", port=0, browser=False)
    session = session_of(server)
    workspace = session.workspace
    analysis = session.state
    base = f"{server.url.partition('/?')[0]}/_surelens/{analysis.id}/{analysis.revision}"
    alone = statistics.median(visit(base))
    asked = TraceCurves(NoiseSettings(models=("forest",), draws=200, max_rows=None))
    while workspace.jobs.ensure(analysis, asked).progress is None:
        time.sleep(0.2)
    with ThreadPoolExecutor(BROWSERS) as pool:
        times = [one for browser in pool.map(visit, [base] * BROWSERS) for one in browser]
    assert workspace.jobs.ensure(analysis, asked).active
    server.close()
    median = statistics.median(times)
    print(f"{len(times)} requests from {BROWSERS} browsers during a job: median {1000 * median:.0f} ms, ", end="")
    print(f"worst {1000 * max(times):.0f} ms; {median / alone:.0f}× one browser on an idle server")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        small, large = (opening(Path(temporary), rows) for rows in (ROWS // 10, ROWS))
        for what, unit, few, many in zip(("Time", "Memory"), ("s", "MB"), small, large, strict=True):
            growth = many / few if few else math.nan
            print(f"{what} to open {ROWS // 10:,} and {ROWS:,} rows: {few:.1f} and {many:.1f} {unit}, {growth:.1f}×")
        reading(Path(temporary))
        first_result(Path(temporary))
        under_load(Path(temporary))
