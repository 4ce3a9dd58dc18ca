"""What RU scores say, in plain sentences."""

import numpy as np

from ...core.models.metrics import plain_metric
from ...core.reliability.evaluation import Evaluation
from ...core.words import listed, number, percent
from ...core.workspace.features.reliability.scores import Reliability

SCORE_TITLES = {"weak_ru": "weakRU", "strong_ru": "strongRU", "p_outlier": "Unusual", "p_uncertain": "Ambiguous"}

_FEW_ERRORS = 15
_TIE = 0.02
_CASES_TO_JUDGE = 5


def proof_answer(reliability: Reliability, name: str, ru: Evaluation, own: Evaluation) -> str:
    unseen, errors = len(reliability.errors), int(reliability.errors.sum())
    if ru.auroc is None or own.auroc is None:
        return f"The model does equally well on all {unseen:,} unseen cases, so there are no errors to single out."
    figures = f"(AUROC {ru.auroc:.2f} against {own.auroc:.2f})"
    sought = "the quarter with the largest errors" if reliability.regression else f"the model's {errors:,} errors"
    if max(ru.auroc, own.auroc) < 0.55:
        outcome = f"neither {name} nor the model's own doubt finds {sought} {figures}."
    elif abs(ru.auroc - own.auroc) <= _TIE:
        outcome = f"{name} finds {sought} about as well as the model's own doubt does {figures}."
    else:
        how = "better" if ru.auroc > own.auroc else "less well"
        outcome = f"{name} finds {sought} {how} than the model's own doubt does {figures}."
    if (unseen // 4 if reliability.regression else errors) < _FEW_ERRORS:
        outcome += " With so few errors that is a rough guide."
    return f"Among {unseen:,} unseen cases, {outcome}"


def model_answer(reliability: Reliability) -> str:
    """How good the model is at all, beside the best guess that ignores the features."""
    analysis, training = reliability.analysis, reliability.training
    learned, truth, error = (
        analysis.cases.y[training.rows],
        analysis.cases.y[training.unseen],
        reliability.errors.mean(),
    )
    start = reliability.referral.model
    if reliability.referral.refitted:
        start += f", trained on {len(learned):,} of them,"
    if reliability.regression:
        guessed = number(np.abs(truth - np.median(learned)).mean())
        return f"{start} is off by {number(error)} on average for {len(truth):,} others; a blind guess, by {guessed}."
    guessed = percent(plain_metric(analysis.cases).of_one_guess(learned, truth))
    answer = f"{start} is right on {percent(1 - error)} of {len(truth):,} others; a blind guess, on {guessed}."
    missed = [
        f"{analysis.class_names[code]} ({found:,} of {total:,} found)"
        for code, (found, total) in enumerate(found_by_class(reliability))
        if total >= _CASES_TO_JUDGE and 2 * found < total
    ]
    return f"{answer} It misses most cases of {listed(missed, limit=3)}." if missed else answer


def found_by_class(reliability: Reliability) -> list[tuple[int, int]]:
    """For each class: how many of its unseen cases the model gets right, and how many there are."""
    truth, count = reliability.analysis.cases.y[reliability.training.unseen], len(reliability.analysis.class_names)
    found, total = (np.bincount(part, minlength=count).tolist() for part in (truth[reliability.errors == 0], truth))
    return list(zip(found, total, strict=True))
