"""Sentences about DDR curves and about the cost of real errors."""

from collections.abc import Collection

from ...models.metrics import format_score, is_share
from ...noise.result import LEAST_LEAD, ErrorCosts, NoiseResult, place_of_drop
from ...storage.state import AnalysisState
from ...tables.display import AS_WRITTEN, Display
from ...words import counted, listed, lower, number, percent
from ..shared.score_words import threshold_caveat

DDR_MEANING = "DDR, the deterministic–non-deterministic ratio, is the share of the variance that is still signal."
ERRORS_METHOD = {
    "always": "The errors are added both in training and in use, on top of any that the table already has.",
    "in-use": "The models are trained on the data as measured, and then tested with these errors added.",
}
COST_HEADER = ("Model", "Without added errors", "With these errors", "With twice these errors")


def first_drop(result: NoiseResult) -> tuple[float, float] | None:
    """The least share of noise that costs the first model a tenth of its lead over the baseline, and its score there.

    It is None if the model has no lead, or never loses that much.
    """
    curve = result.curves[0]
    place = place_of_drop(curve.test, result.baseline_auc)
    return None if place is None else (1 - curve.ddr[place], curve.test[place])


def marked_score(result: NoiseResult) -> float | None:
    """The score to which the headline says that the first model falls, which the chart marks."""
    drop = first_drop(result)
    return None if drop is None else drop[1]


def rounded_score(metric: str, score: float) -> str:
    """Write a score with two digits, unless it would then read as a perfect one."""
    if 0.99 < score < 1:
        return format_score(metric, score)
    return format(score, ".0%" if is_share(metric) else "z.2f")


def noise_answer(result: NoiseResult, analysis: AnalysisState, features: Collection[str] = ()) -> str:
    """The headline, which is about the first curve. `features` are those that got noise, if not all did."""
    return " ".join([*column_note(analysis), _first_curve_words(result, analysis, features)])


def _first_curve_words(result: NoiseResult, analysis: AnalysisState, features: Collection[str]) -> str:
    """The sentences on the first model's score without noise, and on the noise at which that falls."""
    curve = result.curves[0]
    clean = curve.test[-1]
    share, noisy = first_drop(result) or (1 - curve.ddr[0], curve.test[0])
    before, after = (rounded_score(result.metric, score) for score in (clean, noisy))
    if before == after:
        before, after = (format_score(result.metric, score) for score in (clean, noisy))
    start = f"{curve.title} scores {before} ({result.metric_title}) on test rows without noise"
    if clean - result.baseline_auc <= LEAST_LEAD:
        baseline = rounded_score(result.metric, result.baseline_auc)
        return f"{start}, which is no better than the baseline ({baseline}).{threshold_caveat(analysis)}"
    if result.metric == "r2" and clean <= 0:
        return f"{start}, which is no better than predicting their mean."
    change = "That falls to" if first_drop(result) else "It still scores"
    amount = "all" if share == 1 else percent(share)
    variance = _variance_words(result, analysis.display, features)
    is_noise = "is noise in use" if result.when == "in-use" else "is noise"
    return f"{start}. {change} {after} when {amount} of {variance} {is_noise}."


def _variance_words(result: NoiseResult, display: Display, features: Collection[str]) -> str:
    """Name the variance of which noise takes a share."""
    if result.noise == "labels":
        return "the training labels' variance"
    if not features:
        return "the features' variance"
    if len(features) == 1:
        return f"the variance of {display.column(next(iter(features)))}"
    return f"the variance of the {len(features)} chosen features"


def errors_answer(costs: ErrorCosts, display: Display = AS_WRITTEN) -> str:
    """The headline on what the real errors cost the first model."""
    first = costs.models[0]
    sizes = listed((f"± {number(size)} on {display.column(name)}" for name, size in costs.sizes.items()), limit=3)
    before = format_score(costs.metric, first.as_measured)
    after = format_score(costs.metric, first.with_errors)
    answer = f"With {sizes}, {lower(first.model)} scores {after} instead of {before} ({costs.metric_title})."
    if first.margin is None:
        return answer
    if abs(first.as_measured - first.with_errors) > first.margin:
        return f"{answer} The difference is larger than chance explains."
    return f"{answer} The difference may be chance."


def cost_rows(costs: ErrorCosts) -> list[list[str]]:
    """The rows under `COST_HEADER`, one for each model."""
    rows = []
    for cost in costs.models:
        scores = (cost.as_measured, cost.with_errors, cost.with_twice)
        rows.append([cost.model, *(format_score(costs.metric, score) for score in scores)])
    return rows


def noise_method(result: NoiseResult) -> str:
    """The sentence that says how the curves were measured."""
    if result.noise == "labels":
        return "More and more of the training labels are replaced at random, and the models are tested on true ones."
    if result.when == "in-use":
        return "The models learn from the data as measured, and are tested on measurements with more and more noise."
    return "The measurements are mixed with more and more noise, and the models are trained and tested at each level."


def noise_rows(result: NoiseResult) -> str:
    """The sentence that says which rows the scores are about."""
    rows = counted(result.tested_rows, "row")
    if result.draws == 1:
        return f"The scores come from one draw of the noise, and are tested on {rows}."
    fewest = min(curve.draws for curve in result.curves)
    draws = f"{fewest:,}" if fewest == result.draws else f"{fewest:,} to {result.draws:,}"
    return f"Each score is the mean of {draws} draws of the noise, each tested on about {rows}."


def noise_ties(result: NoiseResult) -> str:
    """The sentence that names the model with the highest mean score. It is empty if there is only one."""
    if len(result.curves) == 1:
        return ""
    if result.draws == 1:
        return "One draw cannot tell whether the models differ."
    best_first = sorted(result.curves, key=lambda curve: -curve.auc)
    tied = [curve.title for curve in best_first if curve.ties_best]
    if len(tied) == 1:
        return f"{tied[0]} has the highest mean score."
    return f"{listed([tied[0], *map(lower, tied[1:])])} do not clearly differ."


def baseline_words(metric: str) -> str:
    """The sentence that explains the baseline of F1, which is not the usual one. It is empty for other scores."""
    return "The baseline of F1 is the score of guessing at random." if metric == "f1" else ""


def metric_meaning(metric: str) -> str:
    """The sentence that explains a score to a reader who does not know it."""
    meanings = {
        "f1": "F1 combines sensitivity and precision in one score.",
        "accuracy": "Accuracy is the share of rows that are predicted correctly.",
        "r2": "R² is the share of the target's variance that the model explains.",
    }
    return meanings.get(metric, "The score falls as the errors grow.")


def column_note(analysis: AnalysisState) -> list[str]:
    """The note that the curves are of other models, if the analysis's model is a column of predictions."""
    if analysis.model_key in analysis.trainable_models:
        return []
    return [f"{analysis.models[analysis.model_key]} holds only predictions, so the curves are of other models."]
