"""The gaps and ratios between subgroups, and which gaps are larger than chance explains.

The intervals are made of the two subgroups' own, by recovering their variances (MOVER; Zou and Donner, 2008). For two
shares that is Newcombe's interval. So they respect groups, times and weights as the subgroups' intervals do.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations
from math import comb, hypot, sqrt

from scipy.special import stdtrit

from .intervals import Score, widened_share
from .scores import ERRORS, Outcomes
from .subgroups import Level

FALSE_ALARMS = 0.01
"""The chance, at most, that subgroups which do not differ show a real gap in performance."""
TREATMENT = ("selection_rate", "review_rate")
"""The measures of how a subgroup is treated. They differ with its base rate, even under a perfect model."""
_USUAL_LEVEL = 0.05

Estimate = tuple[float, float, float]
"""A value, and the low and the high end of its interval."""


@dataclass(frozen=True)
class Gap:
    """The gap in one measure between two subgroups of a column.

    They are the two that differ most among the pairs whose gap is real or, without such a pair, among all.
    """

    column: str
    metric: str
    higher: str
    lower: str
    difference: Score
    """The higher value minus the lower. Since the pair was picked, its interval holds for all pairs at once."""
    ratio: Score
    """The lower value divided by the higher. It is not defined for `mean_residual`."""
    real: bool
    """Whether it is larger than chance explains, given all the comparisons that were made."""


def compared_measures(outcomes: Outcomes) -> list[str]:
    """The measures in which subgroups are compared, as far as they have them."""
    if not outcomes.classes:
        return ["review_rate", "mean_absolute_error", "mean_residual"]
    if outcomes.positive is None:
        return ["review_rate", "accuracy", "roc_auc", "mean_residual"]
    return [*TREATMENT, "recall", "specificity", "roc_auc", "mean_residual"]


def gaps_between(levels: Mapping[str, list[Level]], measures: Iterable[str]) -> list[Gap]:
    """Give the gap in each measure for each column in which at least two subgroups can be judged by it.

    All comparisons of performance share one chance of a false alarm (Bonferroni). A measure of treatment has its own.
    """
    judged = {
        (column, name): [level for level in own if level.judges(name)]
        for name in measures
        for column, own in levels.items()
    }
    comparisons = dict[str, int]()
    for (_, name), own in judged.items():
        comparisons[_family(name)] = comparisons.get(_family(name), 0) + comb(len(own), 2)
    return [
        _gap(column, name, own, FALSE_ALARMS / comparisons[_family(name)])
        for (column, name), own in judged.items()
        if len(own) > 1
    ]


def largest_real(gaps: Iterable[Gap]) -> Gap | None:
    """The largest of the real gaps, if any is real."""
    return max((gap for gap in gaps if gap.real), key=lambda gap: gap.difference.value or 0, default=None)


def in_performance(gaps: Iterable[Gap]) -> list[Gap]:
    """Keep the gaps in how well the model does, and leave out those in how it treats the subgroups."""
    return [gap for gap in gaps if gap.metric not in TREATMENT]


def _family(name: str) -> str:
    return name if name in TREATMENT else "performance"


def _gap(column: str, name: str, levels: list[Level], alpha: float) -> Gap:
    """Find the pair that differs most, and test it at the significance level `alpha`."""
    ranked = sorted(levels, key=lambda level: -(level.metrics[name].value or 0))
    strict = {level.level: _estimate(level, name, alpha) for level in ranked}

    def standing(pair: tuple[Level, Level]) -> tuple[bool, float]:
        value, low, _ = _difference(strict[pair[0].level], strict[pair[1].level])
        return low > 0, value

    higher, lower = max(combinations(ranked, 2), key=standing)
    first, second = (_estimate(level, name, _USUAL_LEVEL / comb(len(levels), 2)) for level in (higher, lower))
    ratio = Score(None) if name == "mean_residual" else _ratio(second, first)
    is_real = standing((higher, lower))[0]
    return Gap(column, name, higher.level, lower.level, Score(*_difference(first, second)), ratio, is_real)


def _estimate(level: Level, name: str, alpha: float) -> Estimate:
    """A subgroup's measure, with its 95% interval widened to the confidence level 1 − `alpha`."""
    score = level.metrics[name]
    assert score.value is not None
    assert score.low is not None
    assert score.high is not None
    value = score.value
    freedom = level.effective_size - 1
    stretch = float(stdtrit(freedom, alpha / 2) / stdtrit(freedom, _USUAL_LEVEL / 2))
    ends = (score.low, score.high)
    if alpha == _USUAL_LEVEL:
        low, high = ends
    elif name in ERRORS:
        low, high = (float(value * (end / value) ** stretch) if value else end for end in ends)
    elif name == "mean_residual":
        low, high = (value + (end - value) * stretch for end in ends)
    else:
        low, high = widened_share(score, stretch)
    return value, low, high


def _difference(first: Estimate, second: Estimate) -> Estimate:
    """The first minus the second."""
    one, one_low, one_high = first
    other, other_low, other_high = second
    value = one - other
    return value, value - hypot(one - one_low, other_high - other), value + hypot(one_high - one, other - other_low)


def _ratio(top: Estimate, bottom: Estimate) -> Score:
    """One non-negative estimate divided by another (Donner and Zou, 2012)."""
    one, one_low, one_high = top
    other, other_low, other_high = bottom
    if other <= 0:
        return Score(None)
    if other_low <= 0:
        return Score(one / other)
    product = one * other

    def root(top_end: float, bottom_end: float) -> float:
        crossed = top_end * (2 * one - top_end) * bottom_end * (2 * other - bottom_end)
        return product + sqrt(max(product**2 - crossed, 0))

    low = one_low * (2 * one - one_low) / root(one_low, other_high) if one_low > 0 else 0.0
    return Score(one / other, low, root(one_high, other_low) / (other_low * (2 * other - other_low)))
