"""Time the commands from start to exit, beside a Python that does nothing.

.venv/bin/python benchmarks/commands.py
"""

import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from sizes import sized
from timing import median_seconds

from surelens.core.tables.samples import SAMPLES

SURELENS = str(Path(sys.executable).with_name("surelens"))
TABLE = str(SAMPLES[sized("breast_cancer", "iris")].path)


def seconds(words: list[str], repeats: int = 1, status: int = 0) -> float:
    """Return the median time of a command, which must exit with `status`."""

    def run() -> None:
        ended = subprocess.run(words, capture_output=True, text=True)
        assert ended.returncode == status, ended.stderr

    return median_seconds(run, repeats)


def main() -> None:
    """Print each command's time, and its ratio to that of Python alone."""
    baseline = seconds([sys.executable, "-c", "pass"], 9)
    print(f"Python alone: {baseline:.3f} s")
    with socket.socket() as unused, tempfile.TemporaryDirectory() as folder:
        unused.bind(("127.0.0.1", 0))
        nobody = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        timed = {
            "--help": seconds([SURELENS, "--help"], 9),
            "inspect": seconds([SURELENS, "inspect", TABLE], 3),
            "a scheduler that does not answer": seconds([SURELENS, "noise", TABLE, "--scheduler", nobody], 3, 2),
            "report": seconds([SURELENS, "report", TABLE, "--out", f"{folder}/report.html"]),
        }
    for name, taken in timed.items():
        print(f"{name}: {taken:.2f} s, {taken / baseline:.0f}×")


if __name__ == "__main__":
    main()
