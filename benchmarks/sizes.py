"""The two sizes of every benchmark.

With `SURELENS_BENCHMARKS=tiny`, a script needs no arguments and goes through its code in seconds. Its figures then mean
nothing: the run only shows that the script works.
"""

import os
import sys

IS_TINY = os.environ.get("SURELENS_BENCHMARKS") == "tiny"


def sized(full, tiny):
    """Return the value for the size of this run."""
    return tiny if IS_TINY else full


def arguments(tiny: str) -> list[str]:
    """Return the command line's arguments. A tiny run without any gets these words."""
    return sys.argv[1:] or sized([], tiny.split())
