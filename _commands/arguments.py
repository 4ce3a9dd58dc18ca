"""Choose the command, and read its options."""

import argparse
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NoReturn

from . import (
    app,
    check,
    evaluate,
    explain,
    features,
    inspect,
    labels,
    noise,
    reliability,
    report,
    rules,
    scope,
    score,
    sureness,
)
from .options import split_options, table_options

_COMMANDS = {
    "inspect": inspect,
    "evaluate": evaluate,
    "features": features,
    "explain": explain,
    "reliability": reliability,
    "scope": scope,
    "score": score,
    "check": check,
    "noise": noise,
    "sureness": sureness,
    "labels": labels,
    "rules": rules,
    "report": report,
}
"""Each has `PURPOSE`, `EXAMPLE`, `options` and `run`."""


class _Parser(argparse.ArgumentParser):
    """An argument parser that reports an error in one line."""

    def __init__(self, prog: str, description: str, epilog: str) -> None:
        plain = argparse.RawDescriptionHelpFormatter
        super().__init__(
            prog, "%(prog)s FILE [options]", description, epilog, formatter_class=plain, allow_abbrev=False
        )

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"surelens: {message}. See `{self.prog} --help`.\n")


def parse(argv: Sequence[str]) -> tuple[Callable[[argparse.Namespace], None], argparse.Namespace]:
    """Return the command to run, and its options.

    The command may set their `status`, which is the exit status even if its output is cut off.
    """
    words = list(argv)
    if words and words[0] in _COMMANDS:
        name = words.pop(0)
        command = _COMMANDS[name]
        parser = _command_parser(name)
    else:
        command = app
        parser = _app_parser()
        if words and not Path(words[0]).exists():
            meant = get_close_matches(words[0], _COMMANDS, n=1, cutoff=0.8)
            if meant:
                parser.error(f"There is no command or file {words[0]!r}; perhaps you meant {meant[0]!r}")
    parser.set_defaults(status=0)
    command.options(parser.add_argument)
    table_options(parser.add_argument_group("reading the table").add_argument)
    split_options(parser.add_argument_group("splitting into training and test rows").add_argument)
    return command.run, parser.parse_args(words)


def _command_parser(name: str) -> _Parser:
    """Return the parser of one command, with its description, its example and FILE."""
    command = _COMMANDS[name]
    takes_new = command in (score, check)
    files = "patients.csv new.csv" if takes_new else "patients.csv"
    example = f"example:\n  surelens {name} {files} --target diagnosis {command.EXAMPLE}"
    parser = _Parser(f"surelens {name}", f"{command.PURPOSE[0].upper()}{command.PURPOSE[1:]}.", example)
    if takes_new:
        parser.usage = "%(prog)s FILE NEW [options]"
    kinds = "a table, such as a CSV, Excel or Parquet file; or a saved .surelens analysis, with its settings"
    parser.add_argument("file", metavar="FILE", help=kinds)
    return parser


def _app_parser() -> _Parser:
    """Return the parser for `surelens` without a command, whose help lists the commands."""
    listed = "\n".join(f"  {name:<12} {command.PURPOSE}" for name, command in _COMMANDS.items())
    about = "See how far a model trained on a table can be trusted.\nWithout a command, this opens the app."
    parser = _Parser("surelens", f"{about}\n\ncommands (each has its own --help):\n{listed}", "")
    parser.usage = "surelens [FILE] [options]\n       surelens COMMAND FILE [options]"
    return parser
