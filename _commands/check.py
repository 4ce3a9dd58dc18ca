"""The command `surelens check`, which tests new data against bounds."""

import sys
from argparse import Namespace

from ..core.analysis.reliability.settings import Policy
from ..core.errors import InputError
from .options import Add, given_settings, json_option, referral_options

PURPOSE = "measure the drift and the error on new cases, and fail if a bound is broken"
EXAMPLE = "--min accuracy=0.9 --max outside=0.05"
FAILED = 1


def options(add: Add) -> None:
    """Add the command's own options."""
    names = "outside, referred, expected_error, drift; with targets also kept_error, or a score such as accuracy or r2"
    add("--min", action="append", default=[], metavar="METRIC=X", help=f"a lower bound on {names}; may be repeated")
    add(
        "--max",
        action="append",
        default=[],
        metavar="METRIC=X",
        help="an upper bound on one of the same metrics; shares run from 0 to 1",
    )
    add("--period", metavar="COLUMN", help="also measure each period of a column of dates or batches in NEW")
    referral_options(add)
    json_option(add)


def _bounds(flag: str, pairs: list[str]) -> dict[str, float]:
    """Parse the METRIC=X pairs that one flag was given."""
    from ..core.reading.cells import typed_number

    found = dict[str, float]()
    for pair in pairs:
        name, equals, value = (part.strip() for part in pair.partition("="))
        if not equals:
            raise InputError(f"{flag} takes METRIC=X, such as {flag} outside=0.05, not {pair!r}.")
        if name in found:
            raise InputError(f"{flag} names {name} twice. Give one bound.")
        found[name] = typed_number(value) / (100 if "%" in value else 1)
    return found


def run(args: Namespace) -> None:
    """Check the new cases, print the result, and set the exit status."""
    from ..core.analysis.public import session_of
    from ..core.analysis.reliability import new_text
    from .inputs import analysis_of
    from .output import over_time_lines, print_result

    least = _bounds("--min", args.min)
    most = _bounds("--max", args.max)
    policy = given_settings(args, Policy)
    analysis = analysis_of(args)
    found = analysis.check(args.new, min=least, max=most, period=args.period, **policy)
    args.status = 0 if found.passed else FAILED
    lines = [new_text.check_answer(found), new_text.drift_answer(found)]
    lines += [
        f"  {column}: {what}, {old} of the training rows and {new} of the new rows"
        for column, what, old, new in new_text.move_rows(found)
    ]
    lines += [new_text.error_answer(found)]
    lines += [f"  {name:<24}{value:>9}  {within}" for name, value, within in new_text.metric_rows(found)]
    lines += over_time_lines(found.over_time, session_of(analysis).state.display)
    lines += [f"{'Passed' if bound.passed else 'FAILED'}: {bound}." for bound in found.bounds]
    print_result(args, analysis, found.to_dict(), lines)
    if args.json:
        sys.stderr.writelines(f"FAILED: {bound}.\n" for bound in found.bounds if not bound.passed)
