"""What the commands print and write. Progress and notes go to standard error."""

import io
import json
import shlex
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..core.analysis.public import Analysis, session_of
from ..core.analysis.shared.table_notes import table_warnings
from ..core.atomic import check_writable
from ..core.checks.warning import DataWarning
from ..core.errors import InputError
from ..core.reading.flags import as_flags
from ..core.reading.options import Offer
from ..core.tables.display import Display
from ..core.tables.export import csv_chunks, write_text

if TYPE_CHECKING:
    from ..core.evaluation.periods import OverTime


def print_notes(notes: Iterable[str]) -> None:
    """Print notes to standard error, each with the options for another reading, if it offers any."""
    for note in notes:
        changes = note.change if isinstance(note, Offer) and note.offer else {}
        other_ways = [f" Or: {_flag(*change)}" for change in changes.items()]
        print(f"Note: {note}{''.join(other_ways)}", file=sys.stderr)


def _flag(option: str, value: Any) -> str:
    """Write an option of `read_table` as it is typed on the command line."""
    return " ".join(flag if one is None else f"{flag}={shlex.quote(one)}" for flag, one in as_flags(option, value))


def print_findings(args: Namespace, analysis: Analysis, notes: Iterable[str], own: Iterable[DataWarning] = ()) -> None:
    """Print a result's notes, and then its `own` warnings and the table's, with the options that would resolve them."""
    warnings = [*own, *table_warnings(session_of(analysis).state)]
    texts = {warning.text for warning in warnings}
    print_notes(note for note in _with_file_names(args, analysis, notes) if note not in texts)
    for warning in warnings:
        remedies = " or ".join(dict.fromkeys(_flag(remedy.option, remedy.argument) for remedy in warning.remedies))
        print(f"Warning: {warning.text}{remedies and f' Try: {remedies}'}", file=sys.stderr)


def _with_file_names(args: Namespace, analysis: Analysis, notes: Iterable[str]) -> Iterator[str]:
    """Put FILE's name before the notes on reading it, if the command also reads a file of new cases."""
    remarks = session_of(analysis).state.table.remarks if getattr(args, "new", None) else ()
    for note in dict.fromkeys(notes):
        if note not in remarks:
            yield note
        elif isinstance(note, Offer):
            yield Offer(f"{Path(args.file).name}: {note}", note.offer, note.change)
        else:
            yield f"{Path(args.file).name}: {note}"


def print_result(
    args: Namespace,
    analysis: Analysis,
    result: dict[str, Any],
    lines: Iterable[str],
    warnings: Iterable[DataWarning] = (),
) -> None:
    """Print the result as JSON with `--json`, and otherwise the lines, notes and warnings."""
    if args.json:
        notes = list(_with_file_names(args, analysis, result["notes"]))
        print(json.dumps(result | {"notes": notes}, allow_nan=False), file=args.stdout)
    else:
        print("\n".join(lines), file=args.stdout, flush=True)
        print_findings(args, analysis, result["notes"], warnings)


def check_out(out: str | None, *inputs: str | None) -> None:
    """Refuse an `--out` that would overwrite an input, or cannot be written."""
    if out and any(Path(out).resolve() == Path(given).resolve() for given in inputs if given):
        raise InputError(f"--out {out} would overwrite an input. Choose another name.")
    if out:
        check_writable(Path(out))


def write_csv(args: Namespace, cells: pd.DataFrame) -> None:
    """Write a table to the file of `--out`, or else to standard output."""
    if args.out:
        write_text(Path(args.out), csv_chunks(cells))
    else:
        write_out(args, csv_chunks(cells))


def write_out(args: Namespace, pieces: Iterable[str]) -> None:
    """Write CSV text to standard output, without letting Windows translate its line ends."""
    if isinstance(args.stdout, io.TextIOWrapper):
        args.stdout.reconfigure(newline="")
    args.stdout.writelines(pieces)


def aligned(rows: list[list[str]]) -> list[str]:
    """Write a table as lines, with each column as wide as its widest cell."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def over_time_lines(found: "OverTime | None", display: Display) -> list[str]:
    """Write the answer on a model over time and its table of periods, if periods were asked for."""
    from ..core.analysis.shared.period_text import over_time_answer, period_rows  # it imports scikit-learn

    return [] if found is None else [over_time_answer(found, display), "", *aligned(period_rows(found, display)), ""]
