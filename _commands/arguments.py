"""The options of the `surelens` command. This imports none of the core, so that `--help` answers at once."""

import argparse
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

_Add = Callable[..., object]
_MODELS = (
    "svm, linear-svm, lda, logistic, linear, knn, tree, forest, boosting, mlp, hyperblocks, or package.module:factory"
)
_DEFAULT_MODEL = "default: svm, or above 5,000 rows logistic or linear"


class _Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str, epilog: str) -> None:
        plain = argparse.RawDescriptionHelpFormatter
        super().__init__(
            prog, "%(prog)s FILE [options]", description, epilog, formatter_class=plain, allow_abbrev=False
        )

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"surelens: {message}. See `{self.prog} --help`.\n")


def _table_options(add: _Add) -> None:
    each: dict[str, Any] = {"action": "append", "default": []}
    kinds = "numeric, categorical, date, id or text"
    add("--target", metavar="COLUMN", help="the column to predict (default: guessed)")
    add("--task", choices=["classification", "regression"], help="default: guessed")
    add("--kind", **each, metavar="COLUMN=KIND", help=f"read a column as {kinds}; may be repeated")
    add("--ignore", **each, metavar="COLUMN", help="not a feature; may be repeated")
    add("--missing", **each, metavar="VALUE", help="also means missing; may be repeated")
    add("--merge", **each, metavar="COLUMN", help="its labels that differ only in case are one")
    add("--separator", metavar="CHAR", help="one character, or tab or space (default: detected)")
    add("--header-row", type=int, metavar="N", help="the line of the names, from 1; 0 for none (default: detected)")
    add("--decimal", choices=[".", ","], metavar="MARK", help=". or , (default: detected)")
    add("--sheet", metavar="NAME", help="of a workbook (default: the first with two columns or more)")
    add("--encoding", help="of a text file (default: UTF-8, UTF-16 or Windows-1252, detected)")


def _scheduler_option(add: _Add) -> None:
    add("--scheduler", metavar="URL", help="do the many fits on a Dask cluster, such as tcp://10.0.0.5:8786")


def _fitting_options(add: _Add, *, seed: int | None = 0, jobs: int | None = -1) -> None:
    add("--seed", type=int, default=seed, metavar="N", help="the same seed gives the same result (default: 0)")
    add("--jobs", type=int, default=jobs, metavar="N", help="processes (default: one a core); same result for any")
    _scheduler_option(add)


def _json_option(add: _Add) -> None:
    add("--json", action="store_true", help="print one JSON object")


def _app_options(add: _Add) -> None:
    add("file", nargs="?", metavar="FILE", help="a table or an exported analysis (default: the last one opened)")
    add("--port", type=int, metavar="N", help="default: 8050, or the next free one")
    add("--host", default="127.0.0.1", metavar="H", help="default: %(default)s, this machine only")
    add("--workspace", metavar="DIR", help="where analyses are kept (default: your data folder)")
    add("--no-browser", action="store_true", help="print the address without opening it")
    _scheduler_option(add)
    add("--version", action="version", version=f"surelens {version('surelens')}")


def _reliability_options(add: _Add) -> None:
    share: dict[str, Any] = {"type": float, "default": 0.1}
    add("--query", metavar="FILE", help="the cases to score (default: each row of FILE, left out in turn)")
    add("--out", metavar="SCORES.csv", help="default: standard output")
    add("--neighbors", type=int, default=10, metavar="K", help="similar cases to look at (default: %(default)s)")
    add("--outlier-ratio", **share, metavar="C", help="expected share of outliers (default: 0.1)")
    add("--uncertain-ratio", **share, metavar="U", help="and of ambiguous cases (default: 0.1)")
    add("--metric", choices=["euclidean", "manhattan", "chebyshev"], default="euclidean", help="the distance")
    add("--outlier-score", choices=["radius", "lof", "ecod"], default="radius", help="default: %(default)s")
    add("--tune", action="store_true", help="also suggest the number of neighbours and the two shares")


def _noise_options(add: _Add) -> None:
    noises = ["gaussian", "uniform", "heteroscedastic", "labels"]
    _json_option(add)
    add("--model", action="append", metavar="M", help=f"{_MODELS}; may be repeated ({_DEFAULT_MODEL})")
    add("--levels", type=int, default=21, metavar="N", help="levels of noise (default: %(default)s)")
    add("--draws", type=int, default=10, metavar="N", help="repeats of each level (default: %(default)s)")
    add("--metric", choices=["f1", "accuracy", "r2", "nmse"], help="default: f1, or r2 for regression")
    add("--constraint", choices=["mean", "squares"], default="mean", help="what a level fixes (default: mean)")
    add("--noise", choices=noises, default="gaussian", help="its shape, or wrong labels (default: gaussian)")
    add("--when", choices=["always", "in-use"], default="always", help="in-use: train on the data as measured")
    add("--feature", action="append", dest="features", metavar="COLUMN", help="only this gets noise; may be repeated")
    add("--rank", action="store_true", help="also spoil one feature at a time, for the first model")
    add("--estimate", action="store_true", help="also estimate how much of each column is signal already")
    add("--out", metavar="CURVES.csv", help="write the curves")
    add("--max-rows", type=int, metavar="N", help="use a sample of the rows")
    _fitting_options(add)


def _sureness_options(add: _Add) -> None:
    strategies = ["random", "margin", "k-center", "border"]
    scores = "accuracy, balanced_accuracy, f1, recall:CLASS, precision:CLASS, f1:CLASS or r2"
    each: dict[str, Any] = {"type": float, "action": "append", "metavar": "X"}
    _json_option(add)
    add("--model", metavar="M", help=f"{_MODELS} ({_DEFAULT_MODEL})")
    add("--preset", choices=["default", "paper"], default="default", help="paper: 70:30, no held-out rows")
    add("--test", metavar="FILE", help="a given test set")
    add("--direction", choices=["grow", "shrink"], default="grow", help="default: %(default)s")
    add("--strategy", choices=strategies, default="random", help="all but random search for a small subset")
    add("--metric", action="append", metavar="NAME", help=f"{scores}; if repeated, all must be met")
    add("--threshold", **each, help="the score to reach (default: 0.95); once, or once for each metric")
    add("--within", **each, help="or: how far below the whole pool's score (default for regression: 0.02)")
    add("--step", metavar="N", help="cases a step, or a share of the pool (default: 1%%)")
    add("--max-steps", type=int, metavar="N", help="end a run after this many steps")
    add("--ratio", **each, dest="ratios", help="the pool's share of the rows; may be repeated")
    add("--prune", action="store_true", help="afterwards drop every case that the goal is met without")
    add("--out", metavar="SUBSET.csv", help="write the smallest subset that was found")
    add("--splits", type=int, default=100, metavar="N", help="random splits of the table (default: %(default)s)")
    add("--repeats", type=int, default=1, metavar="N", help="runs a split (default: %(default)s)")
    add("--keep-going", action="store_true", help="shrink past a miss, and keep the smallest subset that passed")
    _fitting_options(add)


def _rules_options(add: _Add) -> None:
    impurity = "share of wrong cases a rule may hold, from 0 (the default) to 0.5"
    _json_option(add)
    add("--max-impurity", type=float, default=0.0, metavar="X", help=impurity)
    add("--min-size", type=int, default=1, metavar="N", help="cases that a rule must have to itself")
    add("--readable", action="store_true", help="choose those two so that the rules are few enough to read")
    add("--minimize", action="store_true", help="search for fewer rules that cover the same cases")
    add("--time-limit", type=float, default=10, metavar="SECONDS", help="for that search (default: 10)")
    add("--format", choices=["text", "sql", "pandas"], default="text", help="without --json (default: text)")
    add("--bands", type=int, default=3, metavar="N", help="classes to cut a regression target into (default: 3)")


def _report_options(add: _Add) -> None:
    sections = ["reliability", "noise", "subsets", "rules"]
    add("--out", required=True, metavar="REPORT.html", help="the file to write")
    add("--model", metavar="M", help=f"{_MODELS} ({_DEFAULT_MODEL})")
    add("--rows", action="store_true", help="also show individual rows")
    add("--skip", action="append", default=[], choices=sections, help="leave a section out; may be repeated")
    add("--title", metavar="TEXT", help="default: a question about the target")
    add("--author", metavar="NAME", help="stands below the title")
    add("--note", metavar="TEXT", help="your own summary, for the first screen")
    _fitting_options(add, seed=None, jobs=None)


class _Command(NamedTuple):
    purpose: str
    options: Callable[[_Add], None]
    example: str


_COMMANDS = {
    "inspect": _Command("show how a table is read", _json_option, "--kind ward=categorical"),
    "reliability": _Command(
        "score how well the data supports each prediction (RU scores)",
        _reliability_options,
        "--query new.csv --out scores.csv",
    ),
    "noise": _Command(
        "measure how much noise models can take (DDR curves)", _noise_options, "--model svm --model tree"
    ),
    "sureness": _Command(
        "measure how few cases a model needs (Model Sureness)", _sureness_options, "--model svm --within 0.02"
    ),
    "rules": _Command("find plain rules that separate the classes (hyperblocks)", _rules_options, "--readable"),
    "report": _Command("write all four answers to one HTML file", _report_options, "--out report.html"),
}


def parse(argv: Sequence[str]) -> tuple[str | None, argparse.Namespace]:
    """The command's name, None for the app, and its options."""
    words = list(argv)
    name = words.pop(0) if words and words[0] in _COMMANDS else None
    if name is None:
        listed = "\n".join(f"  {name:<12} {command.purpose}" for name, command in _COMMANDS.items())
        about = "See how far a model trained on a table can be trusted.\nWithout a command, this opens the app."
        parser = _Parser("surelens", f"{about}\n\ncommands (each has its own --help):\n{listed}", "")
        parser.usage = "surelens [FILE] [options]\n       surelens COMMAND FILE [options]"
        _app_options(parser.add_argument)
        if words and not Path(words[0]).exists() and (meant := get_close_matches(words[0], _COMMANDS, 1, 0.8)):
            parser.error(f"There is no command or file {words[0]!r}; perhaps you meant {meant[0]!r}")
    else:
        purpose, options, example = _COMMANDS[name]
        typed = f"example:\n  surelens {name} patients.csv --target diagnosis {example}"
        parser = _Parser(f"surelens {name}", f"{purpose[0].upper()}{purpose[1:]}.", typed)
        exported = ", or an analysis exported from the app, with its settings and notes" * (name == "report")
        parser.add_argument("file", metavar="FILE", help=f"a CSV (also gzipped), Excel, Parquet or ARFF file{exported}")
        options(parser.add_argument)
    _table_options(parser.add_argument_group("reading the table").add_argument)
    return name, parser.parse_args(words)
