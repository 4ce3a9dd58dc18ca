"""The sentences of the workbench and of its final check on the test set."""

import re
from statistics import fmean

import numpy as np

from ...estimates import estimate_words, share_words
from ...evaluation.intervals import Score
from ...models.metrics import Metric, format_gap, is_share
from ...sureness.goal import meets
from ...words import capital, counted, percent
from .chance import AgainstChance
from .confirmation import Confirmation
from .workbench import Workbench

_OFTEN = 3
_ROUNDING = 0.005
"""A score this far below the goal may be rounded up to it."""
_MOST_DECIMALS = 4
_LEAST_GAIN = 0.0005
_NOT_CONFIRMED = {
    "undecided": "the test set is too small to tell whether it meets the goal",
    "missed": "it misses the goal on the test set",
    "baseline": "even the baseline meets the goal on the test set",
    "no skill": "its predictions are not clearly better than the baseline on the test set",
}


def score_and_interval(metric: Metric, score: Score, wanted: float | None = None) -> tuple[str, str]:
    """A score, rounded as by `score_words`, and its interval: `83%` and `95% CI 75–88`."""
    value, _, interval = score_words(metric, score, wanted).partition(" (")
    return value, interval.removesuffix(")") or "too few rows for an interval"


def score_words(metric: Metric, score: Score, wanted: float | None = None) -> str:
    """A score in a goal's metric with its interval: `83% (95% CI 75–88)`.

    It has the digits that its interval supports, and more if those would put it on the wrong side of `wanted`.
    """
    write = share_words if is_share(metric.name) else estimate_words
    words = write(score.value or 0, score.low, score.high)
    if wanted is None:
        return words
    value, bracket, interval = words.partition(" (")
    return _on_its_side(metric, score.value or 0, wanted, value) + bracket + interval


def _on_its_side(metric: Metric, value: float, wanted: float, written: str) -> str:
    """A written score, with as many more decimals as it takes to read on its own side of the written goal."""
    scale = 100 if is_share(metric.name) else 1
    unit = "%" if is_share(metric.name) else ""
    is_met = bool(meets(np.array([value]), np.array([wanted])))
    goal = round(scale * wanted, _decimals_in(metric.format(wanted)))
    fewest = _decimals_in(written)
    for decimals in range(fewest, _MOST_DECIMALS + 1):
        shown = round(scale * value, decimals)
        if (shown >= goal) == is_met:
            return written if decimals == fewest else f"{shown:z.{decimals}f}{unit}".replace("-", "−")
    return metric.format(value)  # it rounds to the goal, and `goal_words` says on which side it is


def _decimals_in(written: str) -> int:
    found = re.search(r"\.(\d+)", written)
    return len(found[1]) if found else 0


def chance_words(metric: Metric, found: AgainstChance) -> str:
    """The mean validation score of random subsets of the subset's size, with their range."""
    scores = found.random_scores
    if not scores:
        return "No random subset of this size could be trained on."
    write = "{:.0%}" if is_share(metric.name) else "{:z.2f}"
    mean, lowest, highest = (write.format(one) for one in (fmean(scores), min(scores), max(scores)))
    return f"Random subsets of this size score {mean} on average ({lowest} to {highest})."


def goal_words(metric: Metric, score: Score, wanted: float, *, is_whole: bool) -> str:
    """Say whether a score meets the goal, and warn if the low end of its interval does not."""
    goal = f"the goal of {metric.format(wanted)}"
    value = score.value or 0
    if not meets(np.array([value]), np.array([wanted])):
        return f"just below {goal}" if wanted - value <= _ROUNDING else f"below {goal}"
    if not is_whole and score.low is not None and score.low < wanted:
        return f"meets {goal}, perhaps by luck"
    return f"meets {goal}"


def gain_words(metric: Metric, gain: float) -> str:
    """A change in a score: `+2.1 points`, `−0.013` or `no change`."""
    if abs(gain) < _LEAST_GAIN:
        return "no change"
    return ("+" if gain > 0 else "−") + format_gap(metric.name, abs(gain))


def checks_words(bench: Workbench) -> str:
    """Say how often the test set has been used, with a warning once that is often."""
    count = len(bench.checks)
    if not count:
        return "No subset has been checked on the test set yet."
    times = "once" if count == 1 else f"{count} times"
    used = f"The test set has been used {times}."
    if count >= _OFTEN:
        used += " If you keep the subset that checks best, its score is no longer a fair test."
    return used


def check_sentence(bench: Workbench, found: Confirmation) -> str:
    """The result of the final check: the subset's test score, its gap to the whole training set's, and the verdict.

    The whole training set's own score is left to the Model page, which measures it on more rows.
    """
    split = bench.analysis.split
    metrics = [one.metric for one in bench.goal.with_counterpart.criteria]
    scores = " and ".join(
        f"{metric.title} {score_words(metric, score)}" for metric, score in zip(metrics, found.scores, strict=True)
    )
    dropped = len(bench.subset.dropped())
    size = bench.history.current.size
    if size >= len(split.pool) and not dropped:
        return "The subset is the whole training set, so nothing is left out. The Model page has the model's scores."
    without = f", without {counted(dropped, 'feature')}," if dropped else ""
    differences = " and ".join(map(_difference_words, metrics, found.differences))
    if found.verdict == "confirmed":
        verdict = (
            f"That confirms the goal with {percent(bench.share_left_out)} of the training set unused (Model Sureness)."
        )
    else:
        verdict = f"{capital(_NOT_CONFIRMED[found.verdict])}, so the subset gets no Model Sureness."
    return (
        f"On the {len(split.held_out):,} test rows, the model trained on these {size:,} rows{without} has {scores}. "
        f"The difference from training on all {len(split.pool):,} is {differences}. {verdict}"
    )


def _difference_words(metric: Metric, difference: Score) -> str:
    """A difference between two scores with its interval: `−3 points of accuracy (95% CI −9 to 2)`."""
    value = difference.value or 0
    if difference.low is None or difference.high is None:
        return f"{format_gap(metric.name, value, signed=True)} of {metric.title}"
    scale = 100 if is_share(metric.name) else 1
    unit = " points" if is_share(metric.name) else ""
    written = estimate_words(scale * value, scale * difference.low, scale * difference.high)
    estimate, _, interval = written.partition(" ")
    return f"{estimate}{unit} of {metric.title} {interval}"
