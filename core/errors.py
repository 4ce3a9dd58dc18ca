"""The error that means "the input is at fault", as opposed to a fault of the program."""

import difflib
import math
import numbers
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message names the culprit, its value and the remedy, and is shown as it is."""


def quoted(values: Iterable[object], limit: int = 5) -> str:
    """List values for a message: `'a', 'b' and 3 more`."""
    items = [repr(str(value)) for value in values]
    if len(items) > limit:
        return f"{', '.join(items[:limit])} and {len(items) - limit:,} more"
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def check_choice(what: str, value: object, choices: Iterable[str]) -> None:
    """Refuse a value that is not among the choices, and suggest the nearest one."""
    options = list(choices)
    if value in options:
        return
    by_lower_case = {option.lower(): option for option in options}
    near = difflib.get_close_matches(str(value).lower(), by_lower_case, n=1)
    hint = f"Did you mean {by_lower_case[near[0]]!r}? " if near else ""
    raise InputError(f"There is no {what} {value!r}. {hint}The choices are {quoted(options, 15)}.")


def check_range(name: str, value: object, low: float, high: float, *, whole: bool = False) -> None:
    """Refuse a setting that is not a number from `low` to `high`."""
    is_number = isinstance(value, numbers.Integral if whole else numbers.Real)
    if not (is_number and low <= value <= high):  # type: ignore[operator]
        span = f"of at least {low:,}" if high == math.inf else f"from {low:,} to {high:,}"
        raise InputError(f"{name} must be a {'whole ' if whole else ''}number {span}, not {value!r}.")
