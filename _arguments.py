"""The options of the `surelens` command. This imports none of the core, so that `--help` answers at once."""

import argparse
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any, NoReturn

_MODELS = (
    "svm, linear-svm, lda, logistic, linear, knn, tree, forest, boosting, mlp, hyperblocks, or package.module:factory"
)
_COMMANDS = {
    "inspect": "show how a table is read",
    "reliability": "score how well the data supports each prediction (RU scores)",
    "noise": "measure how much noise models can take (DDR curves)",
    "sureness": "measure how few cases a model needs (Model Sureness)",
    "rules": "find plain rules that separate the classes (hyperblocks)",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"surelens: {message}. See `{self.prog} --help`.\n")


def _table_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the table")
    group.add_argument("--target", metavar="COLUMN", help="the column to predict (default: guessed)")
    group.add_argument("--task", choices=["classification", "regression"], help="default: guessed")
    group.add_argument(
        "--kind", action="append", default=[], metavar="COLUMN=KIND",
        help="read a column as numeric, categorical, date, id or text; may be repeated",
    )  # fmt: skip
    group.add_argument("--ignore", action="append", default=[], metavar="COLUMN", help="not a feature; may be repeated")
    add = group.add_argument
    add("--missing", action="append", default=[], metavar="VALUE", help="also means missing; may be repeated")
    add("--merge", action="append", default=[], metavar="COLUMN", help="its labels that differ only in case are one")
    add("--separator", metavar="CHAR", help="one character, or tab or space (default: detected)")
    add("--header-row", type=int, metavar="N", help="the line of the names, from 1; 0 for none (default: detected)")
    add("--decimal", choices=[".", ","], help="default: detected")
    add("--sheet", metavar="NAME", help="of a workbook (default: the first with cells)")
    group.add_argument("--encoding", help="of a text file (default: UTF-8, UTF-16 or Windows-1252, detected)")


def _app_parser() -> argparse.ArgumentParser:
    commands = "\n".join(f"  {name:<12} {purpose}" for name, purpose in _COMMANDS.items())
    parser = _Parser(
        prog="surelens",
        description="See how far a model trained on a table can be trusted. Without a command, opens the app.",
        epilog=f"commands (each has its own --help):\n{commands}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="a table or an exported analysis (default: the last one opened)"
    )
    parser.add_argument("--port", type=int, metavar="N", help="default: 8050, or the next free one")
    parser.add_argument("--host", default="127.0.0.1", metavar="H", help="default: %(default)s, this machine only")
    parser.add_argument("--workspace", metavar="DIR", help="where analyses are kept (default: your data folder)")
    parser.add_argument("--no-browser", action="store_true", help="print the address without opening it")
    parser.add_argument("--version", action="version", version=f"surelens {version('surelens')}")
    _table_options(parser)
    return parser


def _command_parser(name: str) -> argparse.ArgumentParser:
    parser = _Parser(prog=f"surelens {name}", description=_COMMANDS[name], allow_abbrev=False)
    add = parser.add_argument
    add("file", metavar="FILE", help="a CSV or TSV (also gzipped), Excel, Parquet or ARFF file")
    if name == "reliability":
        add("--query", metavar="FILE", help="the cases to score (default: each row of FILE, left out in turn)")
        add("--out", metavar="SCORES.csv", help="default: standard output")
        add("--neighbors", type=int, default=10, metavar="K", help="default: %(default)s")
        add(
            "--outlier-ratio",
            type=float,
            default=0.1,
            metavar="C",
            help="expected share of outliers (default: 0.1)",
        )
        add("--uncertain-ratio", type=float, default=0.1, metavar="U", help="and of uncertain cases (default: 0.1)")
        add("--metric", choices=["euclidean", "manhattan", "chebyshev"], default="euclidean", help="the distance")
        add("--outlier-score", choices=["radius", "lof", "ecod"], default="radius", help="default: %(default)s")
        add("--tune", action="store_true", help="also suggest the number of neighbours and the two shares")
    else:
        add("--json", action="store_true", help="print one JSON object")
    if name == "noise":
        add("--model", action="append", metavar="M", help=f"{_MODELS}; may be repeated")
        add("--levels", type=int, default=21, metavar="N", help="levels of noise (default: %(default)s)")
        add("--draws", type=int, default=10, metavar="N", help="repeats of each level (default: %(default)s)")
        add("--metric", choices=["f1", "accuracy", "r2", "nmse"], help="default: f1, or r2 for regression")
        add(
            "--constraint",
            choices=["mean", "squares"],
            default="mean",
            help="what a level fixes (default: mean)",
        )
        add("--noise", choices=["gaussian", "uniform", "heteroscedastic", "labels"], default="gaussian")
        add("--when", choices=["always", "in-use"], default="always", help="in-use: train on the data as measured")
        add(
            "--feature",
            action="append",
            dest="features",
            metavar="COLUMN",
            help="only this gets noise; may be repeated",
        )
        add("--rank", action="store_true", help="also spoil one feature at a time, for the first model")
        add("--estimate", action="store_true", help="also estimate how much of each column is signal already")
        add("--out", metavar="CURVES.csv", help="write the curves")
        add("--max-rows", type=int, metavar="N", help="use a sample of the rows")
    if name == "sureness":
        add("--model", metavar="M", help=_MODELS)
        add("--preset", choices=["default", "paper"], default="default", help="paper: 70:30, no held-out rows")
        add("--test", metavar="FILE", help="a given test set")
        add("--direction", choices=["grow", "shrink"], default="grow", help="default: %(default)s")
        strategies = ["random", "margin", "k-center", "border"]
        add("--strategy", choices=strategies, default="random", help="all but random search for a small subset")
        scores = "accuracy, balanced_accuracy, f1, recall:CLASS, precision:CLASS, f1:CLASS or r2"
        add("--metric", action="append", metavar="NAME", help=f"{scores}; if repeated, all must be met")
        each: dict[str, Any] = {"type": float, "action": "append", "metavar": "X"}
        add("--threshold", **each, help="the score to reach (default: 0.95); once, or once for each metric")
        add("--within", **each, help="or: how far below the whole pool's score (default for regression: 0.02)")
        add("--step", metavar="N", help="cases a step, or a share of the pool (default: 1%%)")
        add("--max-steps", type=int, metavar="N", help="end a run after this many steps")
        add("--ratio", **each, dest="ratios", help="the pool's share of the rows; may be repeated")
        add("--prune", action="store_true", help="afterwards drop every case that the goal is met without")
        add("--out", metavar="SUBSET.csv", help="write the smallest subset that was found")
        add("--splits", type=int, default=100, metavar="N", help="default: %(default)s")
        add("--repeats", type=int, default=1, metavar="N", help="runs a split (default: %(default)s)")
        add(
            "--keep-going",
            action="store_true",
            help="shrink past a miss, and keep the smallest subset that passed",
        )
    if name in ("noise", "sureness"):
        add("--seed", type=int, default=0, metavar="N", help="default: %(default)s")
        add(
            "--jobs",
            type=int,
            default=-1,
            metavar="N",
            help="processes (default: one a core); same result for any",
        )
    if name == "rules":
        add(
            "--max-impurity",
            type=float,
            default=0.0,
            metavar="X",
            help="share of wrong cases a rule may hold, from 0 (the default) to 0.5",
        )
        add("--min-size", type=int, default=1, metavar="N", help="cases that a rule must have to itself")
        add("--readable", action="store_true", help="choose those two so that the rules are few enough to read")
        add("--minimize", action="store_true", help="search for fewer rules that cover the same cases")
        add("--time-limit", type=float, default=10, metavar="SECONDS", help="for that search (default: 10)")
        add("--format", choices=["text", "sql", "pandas"], default="text", help="without --json (default: text)")
        add(
            "--bands",
            type=int,
            default=3,
            metavar="N",
            help="classes to cut a regression target into (default: 3)",
        )
    _table_options(parser)
    return parser


def parse(argv: Sequence[str]) -> tuple[str | None, argparse.Namespace]:
    """The command's name, None for the app, and its options."""
    words = list(argv)
    name = words.pop(0) if words and words[0] in _COMMANDS else None
    return name, (_command_parser(name) if name else _app_parser()).parse_args(words)
