"""What a model is worth in use: its decision curve in a sentence, and its counts per 1,000 rows."""

from ...evaluation.model_result import ModelResult
from ...evaluation.net_benefit import Counts
from ...evaluation.result import Evaluation

ACT_ON_ALL = "Act on all"
ACT_ON_NONE = "Act on none"
DECISION_CURVE_CAPTION = (
    "To act is to treat, refuse or investigate a case. A threshold of 0.2 says that one detected positive is worth "
    "four false alarms, and net benefit counts them so."
)


def benefit_answer(result: ModelResult) -> str:
    """Say over which thresholds the model is useful, and whether its own is among them. Empty without a curve."""
    if not result.net_benefit:
        return ""
    if result.useful_thresholds is None:
        return "At no threshold is the model clearly more useful than acting on all cases, or on none."
    low, high = result.useful_thresholds
    span = f"a threshold of {low:g}" if low == high else f"thresholds from {low:g} to {high:g}"
    answer = f"At {span}, the model is clearly more useful than acting on all cases, or on none."
    threshold = result.threshold
    if threshold is None or low <= threshold <= high:
        return answer
    return f"{answer} Its threshold of {threshold:g} is outside that range."


def count_rows(evaluation: Evaluation, result: ModelResult) -> list[list[str]]:
    """A header and three rows of counts per 1,000: for the model, and for acting on all cases and on none."""
    own = Counts.of(result.outcomes, evaluation.resampling.weights)
    threshold = result.threshold if result.net_benefit else None
    header = ["Per 1,000 rows", "Acted on", "Detected", "Missed", "False alarms"]
    rows = []
    for name, counts in (("The model", own), (ACT_ON_ALL, own.acting_on_all()), (ACT_ON_NONE, own.acting_on_none())):
        shares = [counts.detected + counts.false_alarms, counts.detected, counts.missed, counts.false_alarms]
        if threshold is not None and threshold < 1:
            shares.append(counts.net_benefit(threshold))
        rows.append([name, *map(per_mille, shares)])
    return [[*header, "Net benefit"][: len(rows[0])], *rows]


def per_mille(share: float) -> str:
    """A share as a count per 1,000: a whole number, unless that would read as none."""
    count = 1000 * share
    written = f"{count:.1g}" if 1e-4 <= abs(count) < 0.95 else f"{count:z,.0f}"
    return written.replace("-", "−")
