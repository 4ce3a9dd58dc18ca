"""What a benchmark runs beside this release: another library, or another release."""

import os
import sys
from importlib.util import find_spec

import psutil

_MAIN = "import sys; from surelens.cli import main; sys.exit(main(sys.argv[1:]))"


def is_installed(module: str) -> bool:
    """Tell whether a peer is installed, and print a line if it is not."""
    if find_spec(module) is None:
        print(f"{module} is not installed, and is skipped.")
        return False
    return True


def start_command(words: list[str], source: str | None, **options) -> psutil.Popen:
    """Start `surelens` from this release, or from the one in the subfolder `surelens` of `source`."""
    environment = os.environ | ({"PYTHONPATH": source} if source else {})
    return psutil.Popen([sys.executable, "-P", "-c", _MAIN, *words], env=environment, **options)
