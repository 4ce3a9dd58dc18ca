"""Name and format the measures of a subgroup or a period, which are the model's scores and a few more."""

from collections.abc import Mapping

from ...estimates import estimate_parts
from ...evaluation.gaps import Gap
from ...evaluation.intervals import Score
from ...evaluation.scores import SHARES, TITLES
from ...evaluation.subgroups import Measured
from ...words import lower
from .score_words import interval_words, rounded_words

MEASURE_TITLES = TITLES | {
    "selection_rate": "Predicted positive",
    "review_rate": "Manual review",
    "mean_residual": "Observed − predicted",
}
_IN_A_SENTENCE = {"selection_rate": "the share predicted positive", "mean_residual": "calibration"}
TOO_FEW = "too few"
TOO_SMALL = "too small to judge"

Cell = tuple[str, str]
"""A value and its interval as text. The interval is empty if there is none."""


def is_in_percent(name: str, *, is_number: bool) -> bool:
    """Whether a measure is a share, or a difference between two."""
    return name in (*SHARES, "selection_rate", "review_rate") or (name == "mean_residual" and not is_number)


def measure_parts(name: str, score: Score, *, is_number: bool) -> Cell:
    """A measure's value and its interval, as text."""
    if name == "mean_residual":
        value, interval = difference_cell(name, score, is_number=is_number)
        is_above_zero = (score.value or 0) > 0 and value.strip("0.%")
        return f"+{value}" if is_above_zero else value, interval
    written_as = "accuracy" if is_in_percent(name, is_number=is_number) else name
    value = rounded_words(written_as, score)
    if value in ("0.0%", "100.0%") and score.value in (0, 1):
        value = value.replace(".0", "")
    return value, interval_words(written_as, score).replace("%", "").replace(" to ", "–")


def difference_cell(name: str, difference: Score, *, is_number: bool) -> Cell:
    """A difference in a measure and its interval, as text. Unlike a share, it may well round to 0."""
    if difference.value is None or difference.low is None or difference.high is None:
        return "–", ""
    scale, sign = (100, "%") if is_in_percent(name, is_number=is_number) else (1, "")
    value, low, high = estimate_parts(scale * difference.value, scale * difference.low, scale * difference.high)
    return value + sign, f"{low} to {high}" if low.startswith("−") else f"{low}–{high}"


def level_parts(name: str, level: Measured, *, is_number: bool) -> Cell:
    """A subgroup's value and interval in one measure, or words that say why it has none."""
    if level.too_small or name in level.too_few:
        return TOO_FEW, ""
    return measure_parts(name, level.metrics.get(name, Score(None)), is_number=is_number)


def cell_text(cell: Cell) -> str:
    """A value, with its interval in brackets if it has one."""
    value, interval = cell
    return f"{value} ({interval})" if interval else value


def gap_values(gap: Gap, measured: Mapping[str, Measured], *, is_number: bool) -> tuple[str, str, str]:
    """The words that introduce a gap's measure, such as `sensitivity: `, and its higher and its lower value."""
    name = gap.metric
    high, low = (
        measure_parts(name, measured[one].metrics[name], is_number=is_number)[0] for one in (gap.higher, gap.lower)
    )
    measure = _IN_A_SENTENCE.get(name) or lower(MEASURE_TITLES[name])
    return f"{measure}: observed minus predicted is " if name == "mean_residual" else f"{measure}: ", high, low
