"""Whether a model is calibrated, and in which way it is not."""

from ...evaluation.calibration import bins_off
from ...evaluation.intervals import Score
from ...evaluation.model_result import ModelResult

_NEGLIGIBLE = 0.1
"""How far the slope may be from 1, and the intercept from 0 in log odds or in RMSEs, without being worth a word."""
_GOOD_SLOPES = (2 / 3, 1.5)
_GOOD_INTERCEPTS = (-0.5, 0.5)


def calibration_faults(result: ModelResult) -> list[str]:
    """What the slope and the intercept clearly show about the predictions, such as "too extreme" and "too high"."""
    metrics = result.metrics
    slope = metrics.get("calibration_slope", Score(None))
    intercept = metrics.get("calibration_intercept", Score(None))
    unit = 1 if result.outcomes.classes else metrics["root_mean_squared_error"].value or 0
    faults = {
        "too high": intercept.high is not None and intercept.high < -_NEGLIGIBLE * unit,
        "too low": intercept.low is not None and intercept.low > _NEGLIGIBLE * unit,
        "too extreme": slope.high is not None and slope.high < 1 - _NEGLIGIBLE,
        "too cautious": slope.low is not None and slope.low > 1 + _NEGLIGIBLE,
    }
    if result.outcomes.classes and faults["too extreme"] and (slope.high or 0) < _GOOD_SLOPES[0]:
        return ["too extreme"]  # the intercept assumes a slope of 1, and says little so far from it
    return [fault for fault, is_shown in faults.items() if is_shown]


def is_shown_calibrated(result: ModelResult) -> bool:
    """Whether the rows are enough to rule out a large fault in the slope and the intercept."""

    def is_within(name: str, lowest: float, highest: float) -> bool:
        score = result.metrics.get(name, Score(None))
        return score.low is not None and score.high is not None and lowest <= score.low and score.high <= highest

    return is_within("calibration_slope", *_GOOD_SLOPES) and is_within("calibration_intercept", *_GOOD_INTERCEPTS)


def calibration_verdict(result: ModelResult) -> str:
    """What follows "its probabilities" in a sentence, such as "are well calibrated"."""
    faults = calibration_faults(result)
    if faults:
        return f"are {' and '.join(faults)}"
    if bins_off(result.calibration):
        return "are miscalibrated"
    return "are well calibrated" if is_shown_calibrated(result) else "show no clear miscalibration"
