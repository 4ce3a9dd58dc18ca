"""Format scores and errors, so that each looks the same everywhere."""

from ...estimates import estimate_parts, estimate_words, share_parts, share_words
from ...evaluation.intervals import Score
from ...evaluation.scores import ERRORS, SHARES
from ...storage.state import AnalysisState
from ...words import number, percent


def value_words(name: str, value: float | None) -> str:
    """Format the value of the metric `name`: a share in percent, an error in its units, or three decimals."""
    if value is None:
        return "–"
    if name in ERRORS:
        return number(value)
    return percent(value) if name in SHARES else f"{value:z.3f}"


def _rounded(name: str, score: Score, *others: float) -> list[str]:
    """A score, the ends of its interval and any `others`, with the digits that the interval supports."""
    if score.value is None or score.low is None or score.high is None:
        return [value_words(name, value) for value in (score.value, score.low, score.high, *others)]
    if name in SHARES:
        return [f"{points}%" for points in share_parts(score.value, score.low, score.high, *others)]
    return estimate_parts(score.value, score.low, score.high, *others)


def rounded_words(name: str, score: Score) -> str:
    """Format a score without its interval, but rounded to what that supports."""
    return _rounded(name, score)[0]


def rounded_like(name: str, value: float | None, score: Score) -> str:
    """Format a value that stands beside a score, such as its baseline, with the same digits."""
    return "–" if value is None else _rounded(name, score, value)[-1]


def interval_words(name: str, score: Score) -> str:
    """Format a score's interval as `low to high`; empty if it has none."""
    _, low, high = _rounded(name, score)
    return "" if score.low is None else f"{low} to {high}"


def error_words(error: float | None, is_number: bool) -> str:
    """Format an error rate or, if the target `is_number`, a mean error in its units."""
    return value_words(error_metric(is_number), error)


def error_metric(is_number: bool) -> str:
    """The metric in whose format an error rate or a mean error is written."""
    return ERRORS[0] if is_number else "accuracy"


def score_words(name: str, score: Score) -> str:
    """A score with its interval, rounded to what that supports: `83% (95% CI 75–88)`."""
    if score.value is None or score.low is None:
        return value_words(name, score.value)
    write = share_words if name in SHARES else estimate_words
    return write(score.value, score.low, score.high)


def threshold_caveat(analysis: AnalysisState) -> str:
    """What to add where predicted classes fail to beat the baseline, since another threshold might. Or nothing."""
    if analysis.positive is None:
        return ""
    return " That holds at this threshold; the Model page says whether the model has skill at any."
