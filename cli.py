"""The `surelens` command."""

import atexit
import ctypes
import gc
import io
import os
import platform
import sys
from collections.abc import Sequence

from ._commands.arguments import parse
from ._commands.interrupts import INTERRUPTED, interruptible
from ._commands.streams import reserved_stdout
from .core.errors import InputError

_M_ARENA_MAX = -8


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command that the arguments name, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a pipe on Windows would otherwise choke on "≤"
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # on a busy machine, spinning threads slow boosting tenfold
    _share_one_heap()
    atexit.register(gc.freeze)  # or Python spends a third of a second on the garbage of a process that is ending
    run, args = parse(sys.argv[1:] if argv is None else argv)
    try:
        with interruptible(), reserved_stdout() as args.stdout:
            run(args)
    except InputError as error:
        print(f"surelens: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        pass
    return int(args.status)


def _share_one_heap() -> None:
    """Keep Arrow and glibc from holding on to free memory for each thread. It must come before any thread starts."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


if __name__ == "__main__":
    sys.exit(main())
