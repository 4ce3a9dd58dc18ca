"""The command `surelens score`, which gives each new case a verdict."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..core.analysis.reliability.settings import Policy, ScoreSettings
from ..core.errors import InputError
from .options import Add, given_settings, jobs_option, json_option, referral_options, settings_options

PURPOSE = "give each new case a prediction, its chance of error, and whether it needs manual review"
EXAMPLE = "--refer 0.1 --out scored.csv"


def options(add: Add) -> None:
    """Add the command's own options."""
    add("--out", metavar="SCORED.csv", help="the file to write (default: standard output)")
    add(
        "--risk-interval",
        action="store_true",
        help="add risk_low and risk_high, the 95%% CI of a chance of error",
    )
    settings_options(add, ScoreSettings)
    referral_options(add)
    jobs_option(add)
    json_option(add)


def run(args: Namespace) -> None:
    """Score the new cases a piece at a time, write them as CSV, and print a summary."""
    from ..core.analysis.public import referral_for, session_of
    from ..core.analysis.reliability.new_text import counts_answer
    from ..core.analysis.reliability.questions import reasons_asked
    from ..core.analysis.reliability.referral_text import policy_words
    from ..core.progress import progress_bar
    from ..core.tables.export import csv_chunks, renamed_notes, with_columns, write_text
    from .inputs import analysis_of
    from .output import check_out, print_findings, print_result, write_out

    if args.json and not args.out:
        raise InputError("With --json, standard output holds the summary. Name a file for the rows with --out.")
    if args.out and Path(args.out).suffix.lower() in (".parquet", ".xlsx", ".gz"):
        raise InputError(f"--out writes plain CSV, so name it {Path(args.out).name.split('.')[0]}.csv.")
    check_out(args.out, args.file, args.new, args.test)
    policy = given_settings(args, Policy)
    analysis = analysis_of(args)
    session = session_of(analysis)
    reasons = reasons_asked(*session.asking(), given_settings(args, ScoreSettings).get("reasons"))
    referral = referral_for(analysis, args.new, policy)
    source = referral.source(args.new)
    counts = {"rows": 0, "referred": 0, "outside": 0}
    renamed: list[str] = []

    def text() -> Iterator[str]:
        with progress_bar(f"Scoring {source.name}") as show:
            for rows, assessed, added in referral.explained(source, reasons, args.scheduler or session.processes, show):
                verdicts = referral.verdicts(assessed, risk_interval=args.risk_interval)
                verdicts = verdicts.assign(row=range(counts["rows"], counts["rows"] + len(verdicts))).join(added)
                renamed[:] = renamed_notes(rows.cells, verdicts)
                yield from csv_chunks(with_columns(rows.cells, verdicts), with_header=not counts["rows"])
                counts["rows"] += len(verdicts)
                counts["referred"] += int(verdicts["refer"].sum())
                counts["outside"] += int(verdicts["outside"].sum())

    if args.out:
        write_text(Path(args.out), text())
    else:
        write_out(args, text())
    lines = [counts_answer(source.name, **counts), f"{policy_words(referral)} {referral.headline}"]
    summary: dict[str, Any] = referral.to_dict() | counts
    summary["notes"] = [*source.notes, *renamed, *summary["notes"]]
    if args.out:
        return print_result(args, analysis, summary, [f"Wrote {args.out}. {lines[0]}", lines[1]])
    print(*lines, sep="\n", file=sys.stderr)
    return print_findings(args, analysis, summary["notes"])
