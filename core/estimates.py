"""Write an estimate with its interval, rounded to the digits that the interval supports."""

import math

from .words import number, percent

_MOST_DECIMALS = 6


def share_words(value: float, low: float | None = None, high: float | None = None) -> str:
    """A share as a percentage: `83% (95% CI 75–88)`."""
    if low is None or high is None:
        return percent(value)
    own, lowest, highest = share_parts(value, low, high)
    return f"{own}% (95% CI {_between(lowest, highest)})"


def share_parts(value: float, low: float, high: float, *others: float) -> list[str]:
    """A share, the ends of its interval and any `others` beside it, as percentages without the sign."""
    points = [100 * share for share in (value, low, high)]
    decimals = max(_decimals(*points), 0)
    if low >= 0:  # or else it is a difference that may well be 0
        decimals = _decimals_short_of_an_end(points[0], decimals)
    beside = [_written(100 * other, _decimals_short_of_an_end(100 * other, decimals)) for other in others]
    return [*(_written(one, decimals) for one in points), *beside]


def estimate_words(value: float, low: float | None = None, high: float | None = None) -> str:
    """Any other estimate: `0.91 (95% CI 0.86–0.95)`, or `1,250 (95% CI 1,180–1,330)`."""
    if low is None or high is None or not math.isfinite(high - low):
        return number(value)
    own, lowest, highest = estimate_parts(value, low, high)
    return f"{own} (95% CI {_between(lowest, highest)})"


def estimate_parts(value: float, low: float, high: float, *others: float) -> list[str]:
    """An estimate, the ends of its interval and any `others` beside it, all with the digits that it supports."""
    if not all(map(math.isfinite, (value, low, high, *others))):
        return list(map(number, (value, low, high, *others)))
    decimals = _decimals(value, low, high)
    return [_written(one, decimals) for one in (value, low, high, *others)]


def rounded_estimate(value: float, low: float, high: float) -> list[float]:
    """An estimate and the ends of its interval, rounded as `estimate_words` rounds them."""
    decimals = _decimals(value, low, high)
    return [round(one, decimals) for one in (value, low, high)]


def _decimals(value: float, low: float, high: float) -> int:
    """The place of the first digit of the margin of error, but at least two digits of the largest of the three."""
    largest = max(abs(value), abs(low), abs(high))
    if not largest:
        return 0
    two_digits = 1 - math.floor(math.log10(largest))
    if high <= low:
        return two_digits + 1
    return min(max(-math.floor(math.log10((high - low) / 2)), two_digits), two_digits + _MOST_DECIMALS)


def _decimals_short_of_an_end(points: float, decimals: int) -> int:
    """Add decimals for as long as a percentage would read as none or all, although it is neither."""
    while decimals < _MOST_DECIMALS and 0 < points < 100 and round(points, decimals) in (0, 100):
        decimals += 1
    return decimals


def _written(value: float, decimals: int) -> str:
    return f"{round(value, decimals):z,.{max(decimals, 0)}f}".replace("-", "−")


def _between(low: str, high: str) -> str:
    """A dash beside a minus sign would be hard to read."""
    return f"{low} to {high}" if low.startswith("−") else f"{low}–{high}"
