"""The `surelens` command: parse, call the core, print.

The core takes seconds to import, so each command imports what it needs, and `--help` imports none of it.
"""

import argparse
import importlib
import io
import json
import os
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

if TYPE_CHECKING:
    import pandas as pd

    from .core.data.cases import Cases
    from .core.data.table import Table

_Result = TypeVar("_Result")
_Args = argparse.Namespace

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


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a pipe on Windows would otherwise choke on "≤"
    words = list(sys.argv[1:] if argv is None else argv)
    name = words.pop(0) if words and words[0] in _COMMANDS else None
    args = (_command_parser(name) if name else _app_parser()).parse_args(words)
    try:
        from .core.errors import InputError

        try:
            _RUN[name](args)
        except InputError as error:
            print(f"surelens: {error}", file=sys.stderr)
            return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _refuse(message: str) -> NoReturn:
    from .core.errors import InputError

    raise InputError(message)


def _reading(args: _Args) -> dict[str, Any]:
    if odd := [pair for pair in args.kind if "=" not in pair]:
        _refuse(f"--kind takes COLUMN=KIND, such as ward=categorical, not {odd[0]!r}.")
    kinds = dict(pair.rsplit("=", 1) for pair in args.kind)
    return {
        "target": args.target,
        "task": args.task,
        "kinds": kinds,
        "ignore": args.ignore,
        "missing": args.missing,
        "merge": args.merge,
    }


def _file_options(args: _Args) -> dict[str, Any]:
    return {name: getattr(args, name) for name in ("separator", "header_row", "encoding", "decimal", "sheet")}


def _cells(args: _Args, other: str | None = None) -> tuple["pd.DataFrame", list[str]]:
    """Of FILE or of another file, to which only the options about spelling apply."""
    from .core.data.reading import Reading
    from .core.data.table import source_cells

    reading = Reading(encoding=args.encoding, decimal=args.decimal) if other else Reading(**_file_options(args))
    return source_cells(other or args.file, reading)


def _table_and_cases(args: _Args) -> tuple["Table", "Cases"]:
    from .core.data.cases import Cases
    from .core.data.table import read_table

    table = read_table(args.file, **_file_options(args), **_reading(args))
    return table, Cases.from_xy(table.X, table.y, table.task)


def _model(name: str | None, table: "Table") -> Any:
    from .core.models.catalog import default_model

    if name is None or ":" not in name:
        return name or default_model(table.task, len(table.frame))
    module, _, factory = name.partition(":")
    sys.path.append(str(Path.cwd()))
    try:
        return getattr(importlib.import_module(module), factory)()
    except Exception as error:
        _refuse(f"The model {name!r} could not be made: {type(error).__name__}: {error}")


@contextmanager
def _progress_bar() -> Iterator[Callable[[float], None]]:
    from tqdm import tqdm

    with tqdm(total=1.0, disable=None, leave=False, delay=1, bar_format="{l_bar}{bar}| {remaining} left") as bar:

        def show(share: float) -> None:
            bar.update(min(share, 1) - bar.n)

        yield show


def _last(steps: Iterable[tuple[float, _Result]]) -> _Result:
    with _progress_bar() as show:
        for step in steps:
            show(step[0])
    return step[1]


def _print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        other_ways = [f" Or: {_flag(*change)}" for change in getattr(note, "change", {}).items()]
        print(f"Note: {note}{''.join(other_ways)}", file=sys.stderr)


def _flag(option: str, value: Any) -> str:
    """An option of `read_table` as it is typed here."""
    if option == "kinds":
        option, value = "kind", "=".join(*value.items())
    return f"--{option}={shlex.quote(value[0] if isinstance(value, list) else value)}"


def _print(args: _Args, result: dict[str, Any], lines: Iterable[str], table: "Table") -> None:
    notes = list(dict.fromkeys([*table.notes, *result["notes"]]))
    if args.json:
        print(json.dumps({**result, "notes": notes}, allow_nan=False))
    else:
        print("\n".join(lines), flush=True)
        _print_notes(notes)


def _check_out(out: str | None, *inputs: str | None) -> None:
    if out and any(Path(out).resolve() == Path(given).resolve() for given in inputs if given):
        _refuse(f"--out {out} would overwrite an input. Choose another name.")


def _write_csv(out: str | None, cells: "pd.DataFrame") -> None:
    from .core.data.export import csv_chunks

    if not out:
        sys.stdout.writelines(csv_chunks(cells))
        return
    try:
        with Path(out).open("w", encoding="utf-8", newline="") as file:
            file.writelines(csv_chunks(cells))
    except OSError as error:
        _refuse(f"{out} could not be written: {error.strerror}.")


def _serve(args: _Args) -> None:
    from .app import _serve_forever
    from .core.data.reading import Reading
    from .core.workspace.analysis import Choices
    from .core.workspace.workspace import Workspace

    choices = Choices(**_reading(args))
    if args.file is None and choices != Choices():
        _refuse("--target and the other reading options need a FILE.")
    workspace, reading, analysis = Workspace(args.workspace), Reading(**_file_options(args)), None
    if args.file is not None:
        analysis = workspace.open_file(Path(args.file), Path(args.file).name, reading, choices, trainable=True)
    _serve_forever(workspace, analysis, args.host, args.port, browser=not args.no_browser)


def _inspect(args: _Args) -> None:
    from .core.data.table import read_table

    table = read_table(args.file, **_file_options(args), **_reading(args))
    width = max(len(name) for name in [*table.frame.columns, "column"])
    lines = [f"{len(table.frame):,} rows; {table.task} of {table.target!r}", ""]
    lines.append(f"{'column':<{width}}  {'kind':<11}  {'missing':>9}  use")
    for column in table.columns:
        use = "target" if column.name == table.target else "feature" if column.feature else "not used"
        lines.append(f"{column.name:<{width}}  {column.kind:<11}  {column.missing:>9,}  {use}")
    _print(args, table.to_dict(), lines, table)


def _reliability(args: _Args) -> None:
    import warnings

    from .core import RUScorer
    from .core.data.export import with_columns
    from .core.data.table import build_table, read_like

    cells, notes = _cells(args)
    table, query = build_table(cells, notes, **_reading(args)), None
    notes = list(table.notes)
    if args.query:
        cells, query_notes = _cells(args, args.query)
        query = read_like(table, cells, args.query)
        notes += [f"{args.query}: {note}" for note in query_notes]
    _check_out(args.out, args.file, args.query)
    with warnings.catch_warnings(record=True, action="always") as adjustments:
        options = {name: getattr(args, name) for name in ("uncertain_ratio", "metric", "outlier_score")}
        scorer = RUScorer(args.neighbors, args.outlier_ratio, task=table.task, **options).fit(table.X, table.y)
    if args.tune:
        advice = scorer.tune()
        notes.append(
            f"Tuning suggests --neighbors {advice.n_neighbors} --outlier-ratio {advice.outlier_ratio:g} "
            f"--uncertain-ratio {advice.uncertain_ratio:g}."
        )
    _write_csv(args.out, with_columns(cells, scorer.score_cases(query)))
    _print_notes([*notes, *(str(warning.message) for warning in adjustments)])


def _noise(args: _Args) -> None:
    from dataclasses import asdict, fields

    from .components.wording import noise_answer, noise_ties
    from .core.noise.curve import trace_curves
    from .core.noise.estimate import estimate_ddr
    from .core.noise.experiment import Design, Experiment
    from .core.noise.ranking import rank_features
    from .core.parallel import resolve_seed

    design = Design(**{field.name: getattr(args, field.name) for field in fields(Design)})
    _check_out(args.out, args.file)
    table, cases = _table_and_cases(args)
    models, seed = [_model(name, table) for name in args.model or [None]], resolve_seed(args.seed)
    result = _last(trace_curves(Experiment.prepare(models, cases, design, seed), args.jobs))()
    found, width = result.to_dict(), max(len("no skill"), *(len(curve.model) for curve in result.curves))
    lines = [noise_answer(result, design.features), "", f"{'model':<{width}}  {'area':<21}  as measured  pure noise"]
    for c in result.curves:
        area = f"{c.auc:.3f} ± {c.auc_margin or 0:.3f} ({c.share_of_room or 0:.0%})"
        lines.append(f"{c.model:<{width}}  {area:<21}  {c.test[-1]:>11.3f}  {c.test[0]:>10.3f}")
    lines += [f"{'no skill':<{width}}  {result.baseline_auc:.3f}", "", noise_ties(result)]
    if args.rank:
        with _progress_bar() as show:
            first = Experiment.prepare(models[:1], cases, design, seed)
            losses = rank_features(first, design.noisy_features(cases), args.jobs, show)
        found["losses"] = list(map(asdict, losses))
        lines += ["", "Lost when one feature is pure noise:"]
        lines += [f"{one.loss:>7.3f} ± {one.margin or 0:.3f}  {one.feature}" for one in losses]
    if args.estimate:
        found["columns"] = list(map(asdict, columns := estimate_ddr(cases)))
        lines += ["", "Each column's own DDR, if the columns' errors are independent:"]
        for column in columns:
            guess = f"not identifiable, as {column.why_not}" if column.why_not else f"about {column.estimate:.2f}"
            lines.append(
                f"  {column.feature}: {guess}" + (f"; at least {column.lower_bound:.2f}" if column.lower_bound else "")
            )
    _print(args, found, lines, table)
    if args.out:
        _write_csv(args.out, result.to_frame())


def _sureness(args: _Args) -> None:
    from dataclasses import fields

    from .components.wording import settling_words, sureness_answer, sureness_facts, sureness_table
    from .core.data.table import read_like
    from .core.parallel import resolve_seed
    from .core.sureness.measure import out_of_reach, prepare_study, trace_runs
    from .core.sureness.plan import Plan, parse_step

    args.step = None if args.step is None else parse_step(args.step)
    plan = Plan(**{field.name: getattr(args, field.name) for field in fields(Plan)})
    _check_out(args.out, args.file, args.test)
    table, cases = _table_and_cases(args)
    test = None
    if args.test:
        given = read_like(table, _cells(args, args.test)[0], args.test, with_target=True)
        test = given[table.features], given[table.target]
    study = prepare_study(_model(args.model, table), cases, plan, resolve_seed(args.seed), test)
    if missed := out_of_reach(study):
        _print_notes([f"{missed} That is on the first split. To aim just below that score, use --within 0.02."])
    result = _last(trace_runs(study, args.jobs))
    lines = [sureness_answer(result), "", f"{'Model':<26}{result.model}"]
    lines += [f"{name:<26}{value:<19} {why}" for name, value, why in sureness_facts(result) + sureness_table(result)]
    _print(args, result.to_dict(), [*lines, "", settling_words(result)], table)
    if args.out:
        if not (met := [run for run in result.runs if run.converged]):
            _refuse(f"No run met the goal, so there is no subset to write to {args.out}.")
        cells = _cells(args)[0]
        _write_csv(args.out, cells.iloc[min(met, key=lambda run: run.size).rows])


def _rules(args: _Args) -> None:
    from dataclasses import replace

    from .components.wording import rules_answer
    from .core.hyperblocks import export
    from .core.hyperblocks.report import Assessment, readable_settings
    from .core.hyperblocks.ruleset import Settings, cut_into_bands, learn_blocks

    settings = Settings(args.max_impurity, args.min_size, minimize=args.minimize, time_limit=args.time_limit)
    table, given = _table_and_cases(args)
    cases, rows = cut_into_bands(given, given.labelled, args.bands), given.labelled
    notes = ["Rules predict classes, so the target was cut into bands of about equal size."] * (given.classes is None)
    if args.readable:
        chosen = readable_settings(cases, rows)
        settings = replace(settings, max_impurity=chosen.max_impurity, min_size=chosen.min_size)
        notes.append(f"--readable chose --max-impurity {chosen.max_impurity:g} --min-size {chosen.min_size}.")
    with _progress_bar() as show:
        rules = Assessment(cases, rows, rows[:0], learn_blocks(cases, rows, settings, show))
    if len(rules.blocks) > 100 and not args.readable:
        notes.append("For a few dozen rules that are mostly right, use --readable.")
    result = {"blocks": export.as_dicts(rules.blocks), "coverage": rules.coverage, "notes": notes + rules.notes}
    written = {"text": export.as_text, "sql": export.as_sql, "pandas": export.as_queries}[args.format](rules.blocks)
    _print(args, result, [written, *["", rules_answer(rules)] * (args.format == "text")], table)


_RUN: dict[str | None, Callable[[_Args], None]] = {
    None: _serve,
    "inspect": _inspect,
    "reliability": _reliability,
    "noise": _noise,
    "sureness": _sureness,
    "rules": _rules,
}


if __name__ == "__main__":
    sys.exit(main())
