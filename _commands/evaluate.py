"""`surelens evaluate`."""

from argparse import Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..core.errors import InputError
from .options import Add, json_option, model_option, seed_option

if TYPE_CHECKING:
    from ..core.evaluation.model_result import ModelResult
    from ..core.evaluation.result import Evaluation
    from ..core.tables.display import Display

PURPOSE = "score a model with intervals, and find where it fails"
EXAMPLE = "--test new.csv --model mine:load --cutoff 0.3"


def options(add: Add) -> None:
    """Add the command's options."""
    json_option(add)
    model_option(add, many=True)
    add(
        "--miss-cost",
        type=float,
        metavar="X",
        help="choose the threshold for a cost ratio: a missed positive costs as much as X false alarms",
    )
    add("--sensitivity", type=float, metavar="X", help="or for a target sensitivity, from 0 to 1")
    add("--by", action="append", default=[], metavar="COLUMN", help="compare its subgroups; may be repeated")
    add(
        "--bands",
        action="append",
        default=[],
        metavar="COLUMN=A,B",
        help="compare the bands of a column of numbers or dates, cut at these limits; may be repeated",
    )
    add("--period", metavar="COLUMN", help="also follow the model through a column of dates or batches")
    add("--out", metavar="PREDICTIONS.csv", help="write the scored rows, with each model's predictions")
    seed_option(add)


def _bands(pairs: list[str]) -> dict[str, str]:
    """Parse the COLUMN=A,B pairs of `--bands`."""
    bands = {}
    for pair in pairs:
        column, equals, limits = pair.rpartition("=")
        if not equals:
            raise InputError(f"--bands takes COLUMN=A,B, such as --bands age=40,65, not {pair!r}.")
        bands[column] = limits
    return bands


def run(args: Namespace) -> None:
    """Evaluate the models, and print their scores, weak segments and subgroups."""
    from ..core.analysis.model.comparison_text import comparison_answer
    from ..core.analysis.model.questions import check_one_threshold
    from ..core.analysis.public import session_of
    from ..core.tables.export import renamed_notes, with_columns
    from .inputs import analysis_of
    from .output import check_out, over_time_lines, print_result, write_csv

    check_out(args.out, args.file, args.test)
    check_one_threshold(args.cutoff, args.miss_cost, args.sensitivity)
    bands = _bands(args.bands)
    analysis = analysis_of(args)
    evaluation = analysis.evaluate(
        by=args.by or None, bands=bands, period=args.period, miss_cost=args.miss_cost, sensitivity=args.sensitivity
    )
    result = evaluation.to_dict()

    lines = [line for model in evaluation.models for line in _model_lines(evaluation, model)]
    lines += over_time_lines(evaluation.over_time, evaluation.cases.display)
    by_name = {model.model: model for model in evaluation.models}
    for pair in evaluation.comparisons:
        lines.append(comparison_answer(evaluation, by_name[pair.first], by_name[pair.second]))
    if args.out:
        cells = session_of(analysis).state.cells.iloc[evaluation.rows]
        answers = evaluation.to_frame()
        added = answers.drop(columns=["row", "target"]).assign(row=answers["row"])
        write_csv(args, with_columns(cells, added))
        result["notes"] = [*renamed_notes(cells, added), *result["notes"]]
    warnings = [warning for model in evaluation.models for warning in model.warnings]
    print_result(args, analysis, result, ["\n".join(lines).strip()], warnings)


def _model_lines(evaluation: "Evaluation", model: "ModelResult") -> Iterator[str]:
    """Yield the lines on one model."""
    from ..core.analysis.model import text
    from ..core.analysis.model.benefit_text import benefit_answer

    yield from (text.model_answer(evaluation, model), "")
    rows = [["", "model", "95% CI", "baseline", ""], *text.score_rows(evaluation, model)]
    table = [f"{name:<24}{value:>9}  {interval:<22}{baseline:>20}" for name, value, interval, baseline, _ in rows]
    if corrected := text.corrected_scores(model):
        table = [
            f"{line}{value:>26}" for line, value in zip(table, ["against corrected labels", *corrected], strict=True)
        ]
    yield from table
    yield ""
    if evaluation.positive is not None:
        yield f"{text.errors_per_thousand(evaluation, model)}."
    if model.net_benefit:
        yield benefit_answer(model)
    segments = [text.segment_words(evaluation, segment) for segment in model.segments]
    yield from segments or [text.segments_answer(evaluation, model)]

    if model.levels:
        yield from _subgroup_lines(model, evaluation.cases.display)
    yield ""


def _subgroup_lines(model: "ModelResult", display: "Display") -> Iterator[str]:
    """Yield the largest gap between subgroups, and a table for each column."""
    from ..core.analysis.model.subgroup_text import gap_answer, subgroup_rows
    from .output import aligned

    yield from ("", gap_answer(model, display))
    for column in model.levels:
        yield from ("", *aligned(subgroup_rows(model, display, column)))
