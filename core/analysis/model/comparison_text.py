"""What a comparison of models says, in plain sentences."""

from ...estimates import estimate_parts, estimate_words
from ...evaluation.intervals import Score
from ...evaluation.model_result import ModelResult
from ...evaluation.result import Evaluation
from ...evaluation.scores import ERRORS, IDEALS, LOSSES, SHARES
from ...words import listed, lower, number, percent
from ..shared.score_words import score_words
from .text import metric_in_a_sentence


def difference_words(name: str, score: Score) -> str:
    """A difference between two models with its interval, for a table: `+2.1 points (−0.4 to +4.6)`."""
    if score.value is None:
        return "–"
    if name in (*ERRORS, *LOSSES, *IDEALS) and score.low is not None and score.high is not None:
        rounded = estimate_parts(score.value, score.low, score.high)
        value, low, high = (text if text.startswith("−") else f"+{text}" for text in rounded)
        return f"{value} ({low} to {high})"
    unit = " points" if name in SHARES else ""
    difference = f"{_signed(name, score.value)}{unit}"
    if score.low is None or score.high is None:
        return difference
    return f"{difference} ({_signed(name, score.low)} to {_signed(name, score.high)})"


def _signed(name: str, value: float) -> str:
    """Write a difference in a score with its sign. That of a share is in percentage points."""
    if name in ERRORS:
        text = f"+{number(value)}" if value > 0 else number(value)
    elif name in SHARES:
        text = f"{100 * value:+z.1f}"
    else:
        text = f"{value:+z.3f}"
    return text.replace("-", "−")


def _difference_in_a_sentence(name: str, score: Score) -> str:
    """A difference, rounded to what its interval supports: `2.1 percentage points (95% CI −0.4 to 4.6)`."""
    if name not in SHARES or score.value is None:
        return score_words(name, score)
    points = [None if share is None else 100 * share for share in (score.low, score.high)]
    value, bracket, interval = estimate_words(100 * score.value, *points).partition(" (")
    return f"{value} percentage points{bracket}{interval}"


def is_clear(score: Score) -> bool:
    """Whether a difference's interval excludes 0."""
    return score.low is not None and score.high is not None and not score.low <= 0 <= score.high


def comparison_answer(evaluation: Evaluation, first: ModelResult, second: ModelResult) -> str:
    """Say how the second model differs from the first, in the direction of the comparison's table."""
    differences = evaluation.compare(second, first).differences
    name = second.lead_metric if first.lead_metric == "roc_auc" else first.lead_metric

    def verdict(metric: str) -> str:
        difference = differences[metric]
        if not is_clear(difference):
            how = "not clearly different"
        elif ((difference.value or 0) > 0) != (metric in (*ERRORS, *LOSSES)):
            how = "better"
        else:
            how = "worse"
        return f"{how} in {metric_in_a_sentence(metric)}"

    answer = (
        f"Compared with {lower(first.title)}, {lower(second.title)} is {verdict(name)}: the difference is "
        f"{_difference_in_a_sentence(name, differences[name])}."
    )
    others = ("brier_score", "accuracy") if evaluation.positive is None else ("brier_score", "recall", "specificity")
    clear = [one for one in others if one != name and is_clear(differences.get(one, Score(None)))]
    if clear:
        answer += f" It is {listed(map(verdict, clear))}."
    return f"{answer}{_threshold_words(first, second)}"


def _threshold_words(first: ModelResult, second: ModelResult) -> str:
    """Say how two models' thresholds relate, if they differ."""
    one = first.predictions.model.cutoff
    other = second.predictions.model.cutoff
    if first.cutoff == second.cutoff:
        return ""
    if other is not None and other.sensitivity and (one is None or one.sensitivity in (None, other.sensitivity)):
        return f" The second model's threshold is set for a sensitivity of {percent(other.sensitivity)}."
    if one is not None and other is not None and one.stated_cost and one.stated_cost == other.stated_cost:
        return " Both thresholds are set for the same cost ratio."
    return " Their thresholds differ."


def comparison_caption(evaluation: Evaluation) -> str:
    """The caption of the table that compares models."""
    return (
        f"All models are scored on the same {len(evaluation.rows):,} {evaluation.judged.words}. Beside each other "
        "model's score is its difference from the first model's, with a 95% CI."
    )
