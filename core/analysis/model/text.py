"""What an evaluation says, in plain sentences."""

import numpy as np

from ...evaluation.calibration import bins_off
from ...evaluation.intervals import Score
from ...evaluation.model_result import ModelResult
from ...evaluation.net_benefit import Counts
from ...evaluation.result import Evaluation
from ...evaluation.scores import IDEALS, TITLES
from ...evaluation.segments import Segment
from ...words import counted, number, percent
from ..shared.score_words import interval_words, rounded_like, rounded_words, score_words
from .benefit_text import per_mille
from .calibration_text import calibration_faults, calibration_verdict

_MEANINGS = {
    "accuracy": "Share of all rows that are predicted correctly",
    "balanced_accuracy": "Accuracy if every class were equally common",
    "recall": "Share of the {positive} rows that are detected",
    "specificity": "Share of the other rows that raise no false alarm",
    "precision": "Share of the {positive} predictions that are correct",
    "npv": "Share of the other predictions that are correct",
    "brier_score": "Mean squared error of the probabilities",
    "log_loss": "The same, but confident errors count for more",
    "calibration_slope": "1 is ideal; below 1, the predictions are too extreme",
    "calibration_intercept": "0 is ideal; above 0, the predictions are too low",
    "f1": "Sensitivity and precision in one number",
    "roc_auc": "How well it ranks {positive} above the rest; 1 is perfect",
    "average_precision": "Precision, averaged over all thresholds",
    "mean_absolute_error": "Average distance from the true value, in the target's units",
    "root_mean_squared_error": "The same, but large errors count for more",
    "r2": "Share of the variance that is explained; 1 is perfect",
}
_OVER_CLASSES = {
    "recall": "Share of a class that is detected, averaged over the classes",
    "precision": "Share of a class's predictions that are correct, averaged",
    "roc_auc": "How well it ranks each class above the rest; 1 is perfect",
}
RESIDUALS_CAPTION = "Above the dashed line the prediction is too low, and below it too high."
CALIBRATION_CAPTION = "The dashed line is perfect calibration."
_FEWEST_CLASS_ROWS = 10


def score_rows(evaluation: Evaluation, result: ModelResult) -> list[list[str]]:
    """For each score: its name, value, interval, the baseline's value, and its meaning."""
    meanings = _MEANINGS if evaluation.positive is not None else _MEANINGS | _OVER_CLASSES
    return [
        [
            TITLES[name],
            rounded_words(name, score),
            interval_words(name, score),
            baseline_cell(evaluation, name, score),
            meanings[name].format(positive=evaluation.cases.class_words(evaluation.positive)),
        ]
        for name, score in result.metrics.items()
    ]


def baseline_cell(evaluation: Evaluation, name: str, score: Score) -> str:
    """The baseline beside a score. That of F1 is marked, since it is not the score of the commonest class."""
    if name in IDEALS:
        return ""
    baseline = rounded_like(name, evaluation.baseline.get(name), score)
    return f"{baseline} (random guess)" if name == "f1" else baseline


def corrected_scores(result: ModelResult) -> list[str]:
    """For each of `score_rows`, its value against the corrected labels. Empty unless labels were changed."""
    corrected = result.corrected_metrics
    if corrected is None:
        return []
    return [rounded_words(name, corrected[name]) if name in corrected else "–" for name in result.metrics]


def metric_in_a_sentence(name: str) -> str:
    """A score's name within a sentence: `accuracy`, but `AUC`."""
    title = TITLES[name]
    return title if title.isupper() or name == "brier_score" else title.lower()


def model_answer(evaluation: Evaluation, result: ModelResult) -> str:
    """The headline: discrimination and calibration, and then how the model's decisions fare."""
    name = result.lead_metric
    metric = metric_in_a_sentence(name)
    article = "an" if metric[0] in "aA" else "a"
    rows = f"{len(evaluation.rows):,} {evaluation.judged.headline_words}"
    answer = f"{result.title} has {article} {metric} of {score_words(name, result.metrics[name])} on {rows}"
    if result.ranks_backwards:
        return f"{answer}. It ranks the cases backwards: check which class its scores are for."
    if result.calibration:
        answer += f", and its probabilities {calibration_verdict(result)}"
    if evaluation.positive is not None:
        return f"{answer}. {_rates_sentence(evaluation, result)}"
    return f"{answer}. {_baseline_sentence(evaluation, result)}"


def _rates_sentence(evaluation: Evaluation, result: ModelResult) -> str:
    """The sensitivity and the specificity, as far as the rows have both classes."""
    positive = evaluation.cases.class_words(evaluation.positive)
    recall = result.metrics["recall"]
    specificity = result.metrics["specificity"]
    if recall.value is None:
        return f"None of these rows is {positive}."
    start = f"Its sensitivity for {positive} is"
    if result.misses_target_sensitivity:
        target = result.target_sensitivity or 0
        rounding_hides_it = target - recall.value <= 0.005
        reached = percent(recall.value) if rounding_hides_it else rounded_words("recall", recall)
        sentence = f"{start} {reached}, short of the {percent(target)} that you asked for"
    else:
        sentence = f"{start} {'only ' if recall.value < 0.5 else ''}{rounded_words('recall', recall)}"
    if specificity.value is None:
        return f"{sentence}."
    return f"{sentence}, and its specificity is {rounded_words('specificity', specificity)}."


def _baseline_sentence(evaluation: Evaluation, result: ModelResult) -> str:
    """For a number or many classes: the baseline, and anything that the leading score would hide."""
    name = "accuracy" if evaluation.cases.classes else "mean_absolute_error"
    score = result.metrics[name]
    baseline = rounded_like(name, evaluation.baseline[name], score)
    if name == result.lead_metric:
        sentence = f"The baseline is {baseline}"
    else:
        sentence = f"Its accuracy is {rounded_words(name, score)}, against a baseline of {baseline}"
    faults = calibration_faults(result)
    if faults:
        return f"{sentence}, and the model's predictions are {' and '.join(faults)}."
    return f"{sentence}{_most_missed_clause(evaluation, result)}."


def whole_percent(share: float) -> str:
    """A percentage without decimals, unless it would then read as none or all."""
    return f"{share:.0%}" if 0.01 <= share <= 0.99 else percent(share)


def _most_missed_clause(evaluation: Evaluation, result: ModelResult) -> str:
    """Of more than two classes, the one with the lowest sensitivity, if that is under a half."""
    confusion = result.confusion or []
    codes = [code for code, line in enumerate(confusion) if sum(line) >= _FEWEST_CLASS_ROWS]
    if not codes:
        return ""
    code = min(codes, key=lambda code: confusion[code][code] / sum(confusion[code]))
    detected = confusion[code][code]
    size = sum(confusion[code])
    if detected >= size / 2:
        return ""
    name = evaluation.cases.class_words((evaluation.cases.classes or ())[code])
    return f", and the model detects only {detected:,} of the {size:,} rows of {name}"


def positive_class_words(evaluation: Evaluation, result: ModelResult) -> str:
    """Say which class and which threshold sensitivity and precision refer to. Empty for a numeric target."""
    if evaluation.cases.classes is None:
        return ""
    if evaluation.positive is None:
        return "Sensitivity and precision are averaged over the classes."
    start = f"The positive class is {evaluation.cases.class_words(evaluation.positive)}"
    if result.cutoff is not None:
        return f"{start}, and the threshold is {result.cutoff:g}."
    answers = result.predictions.answers
    rows = evaluation.rows
    if answers.ranks is not None and answers.are_probabilities:
        follows_probabilities = np.array_equal(answers.ranks[rows].argmax(axis=1), answers.predicted[rows])
        if follows_probabilities:
            return f"{start}, and the threshold is 0.5."
    return f"{start}, and the model decides by its own rule."


def per_thousand(missed: float, false_alarms: float, positive: float) -> str:
    """Write the two kinds of error as counts per 1,000 rows, from their shares of all rows."""
    alarms = per_mille(false_alarms)
    noun = "false alarm" if alarms == "1" else "false alarms"
    return f"Per 1,000 rows: {per_mille(missed)} of {per_mille(positive)} positives missed, and {alarms} {noun}"


def errors_per_thousand(evaluation: Evaluation, result: ModelResult) -> str:
    """A two-class model's missed positives and false alarms per 1,000 scored rows."""
    counts = Counts.of(result.outcomes, evaluation.resampling.weights)
    return per_thousand(counts.missed, counts.false_alarms, counts.detected + counts.missed)


def segment_error(evaluation: Evaluation, error: float) -> str:
    """An error rate or, for a number, a mean absolute error."""
    return number(error) if evaluation.cases.classes is None else whole_percent(error)


def segment_words(evaluation: Evaluation, segment: Segment) -> str:
    """A sentence on one weak segment."""
    inside = segment_error(evaluation, segment.error_rate)
    elsewhere = segment_error(evaluation, segment.rest_error_rate)
    measure = "mean absolute error" if evaluation.cases.classes is None else "error rate"
    return (
        f"Where {segment.words} ({whole_percent(segment.share)} of the rows), the {measure} is {inside}, against "
        f"{elsewhere} elsewhere."
    )


def segments_answer(evaluation: Evaluation, result: ModelResult) -> str:
    """The sentence on the first weak segment, or on there being none."""
    if result.segments:
        return segment_words(evaluation, result.segments[0])
    return "No weak segment was found. With few rows or few errors, one could have gone unnoticed."


def segments_method(result: ModelResult) -> str:
    """The caption that says which rows were searched for weak segments."""
    rows = int((result.losses >= 0).sum())
    if not result.segments:
        return f"The search used {counted(rows, 'row')}."
    return (
        f"Segments were found on one half of {rows:,} rows, and confirmed on the other, which these figures are from."
    )


def is_miscalibrated(result: ModelResult) -> bool:
    """Whether the model's probabilities are clearly off anywhere."""
    return bool(result.calibration and (bins_off(result.calibration) or calibration_faults(result)))


def calibration_answer(result: ModelResult) -> str:
    """Say whether the model is well calibrated, or else how and where it is farthest off."""
    if not result.calibration:
        return "The model gives no probabilities, so it has no calibration."
    verdict = f"The probabilities {calibration_verdict(result)}"
    off = bins_off(result.calibration)
    if not off:
        return f"{verdict}."
    worst = max(off, key=lambda one: abs(one.stated - (one.observed.value or 0)))
    return (
        f"{verdict}: where the model predicts {percent(worst.stated)}, the observed rate is "
        f"{percent(worst.observed.value or 0)} ({counted(worst.size, 'row')})."
    )
