"""Every command from start to exit, at two sizes of table: its time, its memory, and how both grow.

    .venv/bin/python benchmarks/growth.py [COMMAND ...] [--against CHECKOUT] [--rows 10000 100000]
    .venv/bin/python benchmarks/growth.py --heavy --rows 10000
    .venv/bin/python benchmarks/growth.py report --table FILE --target Churn --model boosting

CHECKOUT is a folder with another release's source in its subfolder `surelens`, which then runs beside this one.
`--heavy` writes the report of every built-in model for each kind of target, and runs other slow work.
The exit status is 1 if a command of this release failed.
"""

import argparse
import subprocess
import sys
import tempfile
from typing import NamedTuple

from data import make_table
from peers import start_command
from sizes import arguments
from usage import Usage, watch

from surelens.core.models.catalog import named_models


class Command(NamedTuple):
    """A command line, and the number of classes in its generated table, which is 0 for a numeric target."""

    line: str
    classes: int = 2


USUAL = {
    "inspect": Command("inspect TABLE"),
    "evaluate": Command("evaluate TABLE"),
    "features": Command("features TABLE"),
    "explain": Command("explain TABLE --row 0"),
    "reliability": Command("reliability TABLE"),
    "score": Command("score TABLE TABLE"),
    "check": Command("check TABLE TABLE"),
    "noise": Command("noise TABLE"),
    "sureness": Command("sureness TABLE"),
    "labels": Command("labels TABLE"),
    "rules": Command("rules TABLE"),
    "compact": Command("rules TABLE --method compact"),
    "report": Command("report TABLE --out OUT"),
}
TARGETS = {"2-classes": 2, "50-classes": 50, "numeric": 0}
HEAVY = {
    f"report-{model}-{target}": Command(f"report TABLE --out OUT --model {model}", classes)
    for target, classes in TARGETS.items()
    for model in named_models("classification" if classes else "regression")
} | {
    "labels-50-classes": Command("labels TABLE", classes=50),
    "sureness-forest-numeric": Command("sureness TABLE --model forest", classes=0),
    "evaluate-boosting-50-classes": Command("evaluate TABLE --model boosting", classes=50),
}
COMMANDS = USUAL | HEAVY


def run(words: list[str], source: str | None, patience: float) -> Usage:
    """Run a command until it ends, or for `patience` seconds."""
    return watch(start_command(words, source, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL), patience)


def growth(found: list[Usage]) -> str:
    """Format how the time and the memory grow from the first table to the last."""
    small = found[0]
    large = found[-1]
    if len(found) < 2 or small.status != 0 or large.status != 0:
        return ""
    return f"{large.seconds / small.seconds:5.1f}× {large.megabytes / small.megabytes:4.1f}×"


def generated(folder: str, rows: int, classes: int) -> str:
    """Write a generated table, and return its path."""
    path = f"{folder}/{rows}.csv"
    make_table(rows, classes).to_csv(path, index=False)
    return path


def words_of(command: Command, table: str, folder: str) -> list[str]:
    """Fill in a command's table and its output file."""
    paths = {"TABLE": table, "OUT": f"{folder}/out.html"}
    return [paths.get(word, word) for word in command.line.split()]


def main() -> int:
    """Print a line for each command and release, and return the exit status."""
    parser = argparse.ArgumentParser()
    parser.add_argument("commands", nargs="*")
    parser.add_argument("--heavy", action="store_true")
    parser.add_argument("--against")
    parser.add_argument("--rows", nargs="+", type=int, default=[10_000, 100_000])
    parser.add_argument("--table", help="a file to use instead of the generated tables")
    parser.add_argument("--target")
    parser.add_argument("--model")
    parser.add_argument("--patience", type=float, default=300, help="seconds")
    args = parser.parse_args(arguments(tiny="inspect --rows 100 200 --target outcome"))
    options = [f"--{name}={value}" for name in ("target", "model") if (value := getattr(args, name))]
    names = args.commands or (HEAVY if args.heavy else USUAL)
    width = max(map(len, [*names, "  before"]))
    has_failed = False
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            command = COMMANDS[name]
            tables = [args.table] if args.table else [generated(folder, rows, command.classes) for rows in args.rows]
            for source in dict.fromkeys([None, args.against]):
                found = [run(words_of(command, table, folder) + options, source, args.patience) for table in tables]
                print(f"{'  before' if source else name:{width}}", *found, growth(found), sep="  ", flush=True)
                has_failed |= not source and any(one.status for one in found)
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
