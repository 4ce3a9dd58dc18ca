"""The `surelens` command: call the core, and print.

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
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from ._arguments import parse

if TYPE_CHECKING:
    import pandas as pd

    from .core.data.cases import Cases
    from .core.data.table import Table

_Result = TypeVar("_Result")
_Args = argparse.Namespace


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a pipe on Windows would otherwise choke on "≤"
    name, args = parse(sys.argv[1:] if argv is None else argv)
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
