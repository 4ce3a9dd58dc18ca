"""What DDR curves say, in plain sentences."""

import math
from collections.abc import Collection, Sequence

from ...core.noise.ranking import Loss
from ...core.noise.result import NoiseResult
from ...core.words import listed
from ...core.workspace.analysis import Analysis

_ALLOWED_LOSS = 0.1


def noise_floor(result: NoiseResult) -> float:
    """A round score that gives up about a tenth of the first model's lead over a blind guess."""
    clean = result.curves[0].test[-1]
    return math.floor(100 * (clean - _ALLOWED_LOSS * abs(clean - result.baseline_auc))) / 100


def noise_answer(result: NoiseResult, features: Collection[str] | None = None) -> str:
    """About the first model. `features` are those that got noise, if not all did."""
    curve, floor = result.curves[0], noise_floor(result)
    start = f"{curve.title} scores {curve.test[-1]:z.2f} ({result.metric_title}) on the data as measured"
    if curve.test[-1] <= result.baseline_auc + 0.01:
        return f"{start}, which is no better than a blind guess ({result.baseline_auc:z.2f})."
    if result.metric == "r2" and curve.test[-1] <= 0:
        return f"{start}, which is no better than knowing the tested cases' mean."
    variance = "the training labels' variance" if result.noise == "labels" else "the variance"
    if features:
        variance += f" of {next(iter(features))}" if len(features) == 1 else f" of the {len(features)} chosen features"
    is_noise = "is noise in use" if result.when == "in-use" else "is noise"
    if not (noise := curve.noise_tolerated(floor)):
        return f"{start}, but drops below {floor:z.2f} as soon as {1 - curve.ddr[-2]:.0%} of {variance} {is_noise}."
    if noise == 1:
        return f"{start}, and stays above {floor:z.2f} even when all of {variance} {is_noise}."
    return f"{start}, and stays above {floor:z.2f} until {noise:.0%} of {variance} {is_noise}."


def noise_method(result: NoiseResult) -> str:
    """What was done."""
    if result.noise == "labels":
        return "More and more of the training targets are replaced by chance, and the models are tested on true ones."
    if result.when == "in-use":
        return "The models learn from the data as measured, and are tested on measurements with more and more noise."
    return "The measurements are mixed with more and more noise, and the models are trained and tested anew each time."


def noise_ties(result: NoiseResult) -> str:
    tied = [curve.title for curve in sorted(result.curves, key=lambda curve: -curve.auc) if curve.ties_best]
    verdict = f"{tied[0]} holds on best. " if len(tied) == 1 else f"A tie: {listed(tied)}. "
    meaning = "In brackets: how much of the room between a blind guess and a perfect score the area fills."
    return verdict + meaning if len(result.curves) > 1 else meaning


def losses_answer(losses: Sequence[Loss], model: str, metric: str) -> str:
    clear = [one for one in losses if one.loss > (one.margin or 0)]
    if not clear:
        return f"{model} can do without any one feature: no loss stands out from chance."
    first = clear[0]
    if first.count > 1:
        return (
            f"{model} leans most on {first.feature}, which stand in for each other: without them, {metric} falls "
            f"by {first.loss:.2g}."
        )
    if len(clear) > 1 and first.loss - clear[1].loss < (first.margin or 0):
        both = f"{first.feature} as on {clear[1].feature}"
        return f"{model} leans about as much on {both}: without the first, {metric} falls by {first.loss:.2g}."
    return f"{model} leans most on {first.feature}: without it, {metric} falls by {first.loss:.2g}."


def metric_meaning(metric: str) -> str:
    """For a reader who does not know the score."""
    meanings = {
        "f1": "F1 weighs the cases that are missed together with the false alarms.",
        "accuracy": "Accuracy is the share of cases that are predicted rightly.",
        "r2": "R² is the share of the differences between cases that the model explains.",
    }
    return meanings.get(metric, "The score falls as the errors grow.")


def column_note(analysis: Analysis) -> list[str]:
    if analysis.model_key in analysis.trainable_models:
        return []
    return [
        f"{analysis.models[analysis.model_key]} cannot answer for noisy cases, so these curves are of other models."
    ]
