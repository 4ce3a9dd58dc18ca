"""Warnings that come from a model's predictions for rows that it was not trained on."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Rows
from ..checks.warning import DataWarning
from ..estimates import estimate_words
from ..words import counted, listed, number, percent
from .intervals import Score
from .scored_rows import ScoredRows

if TYPE_CHECKING:
    from .model_result import ModelResult

_FEWEST_MISSED = 5


def model_warnings(scored: ScoredRows, result: "ModelResult") -> Iterator[DataWarning]:
    """Warn if a model is no better than the baseline, or never predicts some class."""
    if not has_skill(scored, result):
        title = f"{result.title} is no better than the baseline"
        yield DataWarning("no_skill", None, title, _evidence(scored, result), 0.8, _lost_rows(scored, result))
    if scored.cases.classes is not None:
        yield from _never_predicted(scored, result)


def has_skill(scored: ScoredRows, result: "ModelResult") -> bool:
    """Whether a model clearly beats the baseline, in a measure that no threshold moves.

    That is the AUC or, for a number, the squared error. Where no threshold can apply, the predicted classes count too.
    """
    outcomes = result.outcomes
    resampling = scored.resampling
    baseline = scored.baseline_outcomes
    if not outcomes.classes:
        return resampling.is_above_zero(baseline.losses**2 - outcomes.losses**2)
    least_auc = result.metrics.get("roc_auc", Score(None)).low
    if least_auc is not None and (least_auc > 0.5 or outcomes.positive is not None):
        return least_auc > 0.5
    gains = baseline.losses - outcomes.losses
    sizes = np.bincount(outcomes.truth, resampling.weights)
    # A model that finds a rare class may gain nothing in accuracy, so it also passes if it gains with classes alike.
    balanced = gains / np.where(sizes > 0, sizes, 1)[outcomes.truth]
    return resampling.is_above_zero(gains) or resampling.is_above_zero(balanced)


def _evidence(scored: ScoredRows, result: "ModelResult") -> str:
    """Set the model's score beside the baseline's, and say what follows."""
    rows = _rows_words(scored)
    metrics = result.metrics
    auc = metrics.get("roc_auc")
    if scored.cases.classes is None:
        own = metrics["root_mean_squared_error"].value or 0
        baseline = scored.baseline["root_mean_squared_error"] or 0
        leads = own < baseline
        facts = (
            f"Its RMSE is {number(own)} on {rows}. The baseline, which always predicts the mean, has "
            f"{number(baseline)}."
        )
    elif auc is not None and auc.value is not None:
        leads = auc.value > 0.5
        facts = f"Its AUC is {estimate_words(auc.value, auc.low, auc.high)} on {rows}. A coin toss has 0.5."
    else:
        own = metrics["balanced_accuracy"].value or 0
        baseline = scored.baseline["balanced_accuracy"] or 0
        leads = own > baseline
        facts = (
            f"Its balanced accuracy is {percent(own)} on {rows}. The baseline, which always predicts the commonest "
            f"class, has {percent(baseline)}."
        )
    if not leads:
        return f"{facts} The other results therefore say little about this table."
    structure = scored.cases.structure
    tested = counted(len(scored.rows), "case") if structure.groups is None else structure.counted(scored.rows)
    return f"{facts} With only {tested} to test on, that difference could be due to chance."


def _rows_words(scored: ScoredRows) -> str:
    return f"{len(scored.rows):,} {scored.judged.words}"


def _lost_rows(scored: ScoredRows, result: "ModelResult") -> Rows:
    """The rows that are misclassified or, for a number, on which the baseline is nearer."""
    allowed = 0 if result.outcomes.classes else scored.baseline_outcomes.losses
    return scored.rows[result.outcomes.losses > allowed]


def _never_predicted(scored: ScoredRows, result: "ModelResult") -> Iterator[DataWarning]:
    """Warn of the classes that the model could have learned, and never predicts."""
    cases = scored.cases
    outcomes = result.outcomes
    sizes = np.bincount(outcomes.truth, minlength=outcomes.classes)
    learned = np.unique(cases.y[scored.judged.learned])
    never = [code for code in learned if sizes[code] >= _FEWEST_MISSED and code not in outcomes.predicted]
    if not never:
        return
    names = [cases.class_words((cases.classes or ())[code]) for code in never]
    missed = scored.rows[np.isin(outcomes.truth, never)]
    evidence = f"It misses all {counted(len(missed), 'such case')} among the {_rows_words(scored)}."
    if result.tradeoff is not None and has_skill(scored, result):
        evidence += " Its scores do tell the classes apart, so choose another threshold."
    title = f"{result.title} never predicts {listed(names, 'or', 4)}"
    yield DataWarning("never_predicted", None, title, evidence, 0.7, missed)
