"""Sentences, tiles and tables on what a review policy does."""

import numpy as np

from ...evaluation.intervals import Score
from ...evaluation.scores import TITLES
from ...reading.values import label
from ...risk.referral import Referral
from ...risk.words import risk_name
from ...scope.referral import ScopeReferral
from ...storage.state import AnalysisState
from ...words import counted, lower, number, percent
from ..shared.score_words import error_words, rounded_like, score_words
from .error_text import error_estimate, rounded_error, rounded_share
from .scope_text import with_missed_classes

_TIE = 0.02
_OVER = 1.25
"""From this multiple of the review budget on, the share that was really reviewed is pointed out."""


def order_names(is_number: bool) -> dict[str, str]:
    """Name each score by which cases could be sent to manual review."""
    return {"risk": risk_name(is_number), "confidence": "model's uncertainty", "ru": "weakRU"}


def referral_answer(referral: Referral) -> str:
    """Write the headline: how many rows go to manual review, and the model's error on the rest."""
    answer = _workload_and_error(referral)
    return with_missed_classes(answer, referral.scope) if isinstance(referral, ScopeReferral) else answer


def _workload_and_error(referral: Referral) -> str:
    found = referral.held_out
    rows = f"{found.cases:,} {referral.tested_on}"
    has_error = "has a mean absolute error of" if referral.is_number else "has an error rate of"
    overall = rounded_error(found.error, referral.is_number)
    model = lower(referral.model)
    if found.referred == found.cases:
        start = "All" if referral.is_possible else "The error guarantee cannot be given, so all"
        return f"{start} {rows} go to manual review. Without review, {model} {has_error} {overall}."
    if not found.referred:
        on_all = error_estimate(found.kept_error, referral.is_number)
        return f"None of the {rows} goes to manual review. {referral.model} {has_error} {on_all}."
    verb = "goes" if found.referred == 1 else "go"
    start = f"{found.referred:,} of {rows} ({rounded_share(found.referred / found.cases)}) {verb} to manual review."
    if leads_with_rates(referral):
        return f"{start} {rates_words(referral)}"
    if not found.error:
        return f"{start} {referral.model} makes no error on any row, reviewed or not."
    on_rest = error_estimate(found.kept_error, referral.is_number)
    if referral.is_number:
        overall = rounded_like("mean_absolute_error", found.error, found.kept_error)
    return f"{start} On the rest, {model} {has_error} {on_rest}, against {overall} on all rows."


def leads_with_rates(referral: Referral) -> bool:
    """Decide whether to lead with sensitivity and specificity, as when a miss and a false alarm differ in cost."""
    has_costs = referral.miss_cost != 1 or referral.max_missed is not None
    rates = referral.held_out.before
    return has_costs and bool(rates) and all(score.value is not None for score in rates.values())


def rates_words(referral: Referral) -> str:
    """Say how review changes the sensitivity and the specificity."""
    found = referral.held_out

    def change(name: str) -> str:
        before, after = (rounded_share(rates[name].value or 0) for rates in (found.before, found.after))
        return f"stays at {before}" if before == after else f"rises from {before} to {after}"

    return (
        f"If review decides them correctly, the sensitivity of {lower(referral.model)} {change('recall')}, and its "
        f"specificity {change('specificity')}."
    )


def policy_words(referral: Referral) -> str:
    """State the policy, and the rule by which it sends a case to manual review."""
    aim = _aim_words(referral)
    if referral.limit == -np.inf:
        return f"{aim} Every case goes to manual review."
    rule = f"{aim} A case goes to manual review if it is unlike the training data"
    if isinstance(referral, ScopeReferral):
        return f"{rule}, or if it lies outside the {counted(len(referral.scope.blocks), 'block')} of the scope of use."
    if referral.limit == np.inf:
        return f"{rule}, and for no other reason."
    count = len(referral.calibrated.calibration.rows)
    rows = (
        f"{count:,} {referral.tested_on}"
        if referral.calibrated.is_cross_validated
        else counted(count, "validation row")
    )
    return f"{rule}, or if {_limit_words(referral)}. The limit was chosen on {rows}."


def _aim_words(referral: Referral) -> str:
    if referral.max_missed is not None:
        return f"The guarantee is that at most {percent(referral.max_missed)} of the positive cases are missed."
    if referral.max_error is None:
        return f"The review budget is {percent(referral.refer or 0)} of the cases."
    measure = "a mean absolute error" if referral.is_number else "an error rate"
    most = error_words(referral.max_error, referral.is_number)
    return f"The error guarantee is {measure} of at most {most} among the cases that are not reviewed."


def _limit_words(referral: Referral) -> str:
    limit = referral.limit
    if referral.is_number:
        return f"its expected error is above {number(limit)}"

    def above(value: float) -> str:
        return f"above {number(float(f'{100 * value:.3g}'))}%"

    if referral.max_missed is not None:
        return "it is predicted negative" + (f" with a chance of error {above(limit)}" if limit else "")
    if referral.miss_cost == 1:
        return f"its chance of error is {above(limit)}"
    limits = {"negative": limit / referral.miss_cost, "positive": limit}
    sides = [f"{side} with a chance of error {above(value)}" for side, value in limits.items() if value < 1]
    cost = number(float(f"{referral.miss_cost:.2g}"))
    return f"it is predicted {', or '.join(sides)}. At this threshold, a miss costs as much as {cost} false alarms"


def outcome_words(referral: Referral) -> str | None:
    """Say whether the guarantee held on the test rows, or that the review budget was clearly exceeded there."""
    found = referral.held_out
    reviewed = found.referred / found.cases
    if referral.refer and reviewed > _OVER * referral.refer:
        return f"Of the {referral.tested_on}, {percent(reviewed)} go to review, so the workload can exceed the budget."
    error = found.kept_error
    guaranteed = referral.max_error
    if referral.max_missed is not None:
        recall = found.after["recall"]
        error = Score(*(None if share is None else 1 - share for share in (recall.value, recall.high, recall.low)))
        guaranteed = referral.max_missed
    if guaranteed is None or error.value is None:
        return None
    if round(error.value, 12) <= guaranteed:
        return f"The guarantee holds on the {referral.tested_on}."
    by_chance = error.low is None or error.low <= guaranteed
    amount = "no more than chance explains" if by_chance else "more than chance explains"
    return f"On the {referral.tested_on} the error exceeds the guarantee, by {amount}."


def policy_and_outcome(referral: Referral) -> str:
    """State the policy, and then whether it held."""
    return " ".join(filter(None, [policy_words(referral), outcome_words(referral)]))


def referral_tiles(referral: Referral) -> list[tuple[str, str, str]]:
    """List the policy's main figures, each as a name, a value and a remark."""
    found = referral.held_out
    measure = "Mean absolute error" if referral.is_number else "Error rate"
    workload = (
        "Manual review",
        f"{found.referred:,} of {found.cases:,}",
        f"{found.outside:,} of them unlike the training data",
    )
    rest = (f"{measure} on the rest", *_value_and_interval(error_estimate(found.kept_error, referral.is_number)))
    if leads_with_rates(referral):
        rates = [_rate_tile(referral, name) for name in ("recall", "specificity")]
        return [workload, *rates] if referral.max_error is None else [workload, *rates, rest]
    on_reviewed = rounded_error(found.referred_error, referral.is_number)
    reviewed = (f"{measure} on those rows", on_reviewed, _caught(referral))
    return [workload, reviewed, rest]


def _value_and_interval(estimate: str) -> tuple[str, str]:
    value, _, interval = estimate.removesuffix(")").partition(" (")
    return value, interval


def _caught(referral: Referral) -> str:
    """Say how much of the model's error lies with the rows that are reviewed."""
    found = referral.held_out
    if referral.is_number:
        total = found.error * found.cases
        caught = (found.referred_error or 0) * found.referred
        return f"{rounded_share(caught / total)} of the total error" if total else ""
    wrong = sum(one.wrong for one in found.by_class)
    missed = sum(one.wrong_and_kept for one in found.by_class)
    return f"{wrong - missed:,} of {found.referred:,}; the model makes {counted(wrong, 'error')} in all"


def _rate_tile(referral: Referral, name: str) -> tuple[str, str, str]:
    after, interval = _value_and_interval(score_words(name, referral.held_out.after[name]))
    before = f"{rounded_share(referral.held_out.before[name].value or 0)} without review"
    return f"{TITLES[name]} after review", after, f"{interval}; {before}" if interval else before


def class_rows(referral: Referral, analysis: AnalysisState) -> tuple[list[str], list[list[str]]]:
    """Tabulate the workload and the errors for each true class, as a header and rows."""
    header = ["True class", "Rows", "Manual review", "Errors without review", "Errors among the rest"]
    names = dict(zip(map(label, analysis.cases.classes or ()), analysis.class_names, strict=True))

    def share(part: int, whole: int) -> str:
        return f"{part:,} ({rounded_share(part / whole)})" if whole else "–"

    return header, [
        [
            names[one.label],
            f"{one.cases:,}",
            share(one.referred, one.cases),
            share(one.wrong, one.cases),
            share(one.wrong_and_kept, one.cases - one.referred),
        ]
        for one in referral.held_out.by_class
    ]


def curves_caption(referral: Referral) -> str:
    """Explain the chart of the error that remains after review, and say what it shows."""
    reading = "Each line is one way to pick the rows for review, and lower is better."
    return f"{reading} {_ranking_words(referral)} {_calibration_words(referral)}"


def _ranking_words(referral: Referral) -> str:
    """Compare how well the chance of error and the model's own uncertainty find its errors."""
    areas = referral.held_out.auroc
    risk = areas["risk"]
    if risk is None:
        return "The model does equally well on all these rows, so there are no errors to single out."
    sought = "the largest errors" if referral.is_number else "the errors"
    start = f"The {risk_name(referral.is_number)} finds {sought}"
    area = f"error-detection AUC {risk:.2f}"
    own = areas.get("confidence")
    if own is None:
        return f"{start} from the nearby training cases ({area}), since the model states no uncertainty."
    return f"{start} {compared(risk, own)} the model's own uncertainty does ({area} against {own:.2f})."


def compared(auc: float, other: float) -> str:
    """Say how one AUC compares with another."""
    if abs(auc - other) <= _TIE:
        return "about as well as"
    return "better than" if auc > other else "less well than"


def _calibration_words(referral: Referral) -> str:
    """Compare the error that was expected with the error that was observed."""
    found = referral.held_out
    measure = "A mean absolute error" if referral.is_number else "An error rate"
    expected = rounded_error(found.mean_risk, referral.is_number)
    observed = rounded_error(found.error, referral.is_number)
    words = f"{measure} of {expected} was expected on all rows, and {observed} was observed."
    if found.coverage is not None:
        words += f" The 90% prediction intervals hold {rounded_share(found.coverage)} of the true values."
    return words
