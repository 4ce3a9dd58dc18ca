"""What the model predicts for one case, and whether the case goes to manual review."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ...memo import memoized
from ...parallel import one_thread
from ...risk.assessor import Assessed
from ...risk.predictions import Predictions
from ...risk.referral import Referral
from ...risk.words import NO_GUARANTEE, risk_words
from ...scope.referral import ScopeReferral
from ...storage.state import AnalysisState
from .subject import Subject

Tone = Literal["fine", "plain", "caution", "danger"]
Role = Literal["new", "changed copy", "cross-validated", "trained on", "not trained on"]

_LOW_RISK = 0.1
USUAL_THRESHOLD = 0.5
TO_REVIEW = "It goes to manual review."
NOT_TO_REVIEW = "It does not go to manual review."


@dataclass(frozen=True, eq=False)
class Verdict:
    """One case's prediction, its chance of error and its review, as `score` gives them."""

    predicted: float | None
    """The class's code, or the number. None if the model has no prediction."""
    probabilities: Floats | None
    """For each class, if the model gives any."""
    about: int | None
    """The class whose probability is stated: the positive one of two, or else the predicted one."""
    threshold: float | None
    interval: tuple[float, float] | None
    """A number's 90% prediction interval."""
    risk: float | None
    refer: bool
    why_outside: str
    role: Role
    tone: Tone
    words: str
    """The chance of error or the reason for review, and then whether the case is reviewed."""

    @property
    def probability(self) -> float | None:
        """The probability of the class that it is `about`."""
        if self.probabilities is None or self.about is None:
            return None
        return float(self.probabilities[self.about])


@memoized(2)
def verdict_on(analysis: AnalysisState, referral: Referral, subject: Subject) -> Verdict:
    """Assess a case. A row that was evaluated keeps the prediction and the chance of error that it had there."""
    with one_thread():
        assessed = _assess(referral, subject)
    found = referral.verdicts(assessed, risk_interval=not referral.is_number).iloc[0].to_dict()
    predictions = assessed.predictions
    predicted = None if predictions.failures[0] else predictions.predicted[0].item()

    probabilities = None
    about = None
    if predicted is not None and not referral.is_number:
        positive = analysis.cases.positive
        about = predicted if positive is None else positive
        if predictions.ranks is not None and referral.assessor.confidence.model.gives_probabilities:
            probabilities = predictions.ranks[0]

    interval = None
    if referral.is_number and not np.isnan(found["low"]):
        interval = found["low"], found["high"]

    if np.isinf(assessed.priority[0]):
        tone: Tone = "danger" if found["outside"] else "caution"
        words = f"{found['reason']} {TO_REVIEW}"
    else:
        reach = None if referral.is_number else (found["risk_low"], found["risk_high"])
        tone, outcome = _outcome(referral, assessed, found["reason"])
        words = f"{risk_words(found['risk'], is_number=referral.is_number, interval=reach)} {outcome}"

    role = _role(referral, subject, assessed)
    return Verdict(
        predicted,
        probabilities,
        about,
        _threshold(analysis, subject.row if role == "cross-validated" else None, probabilities, predicted),
        interval,
        None if np.isnan(found["risk"]) else float(found["risk"]),
        bool(found["refer"]),
        assessed.why_outside[0],
        role,
        tone,
        words,
    )


def _assess(referral: Referral, subject: Subject) -> Assessed:
    assessor = referral.assessor
    if subject.row is None:
        try:
            return assessor.of_new(subject.written)
        except InputError as error:  # only the model's predictions are at hand
            failed = Predictions.failed(subject.analysis.cases, 1, str(error))
            return assessor.of_predicted(subject.written, failed)
    unseen = referral.calibrated.unseen
    if subject.row in unseen.rows:
        return unseen.assessed.take(np.flatnonzero(unseen.rows == subject.row))
    return assessor.of_rows(np.array([subject.row]))


def _outcome(referral: Referral, assessed: Assessed, reason: str) -> tuple[Tone, str]:
    """Choose the verdict's colour, and say whether the case goes to review."""
    [refer] = referral.referred(assessed)
    if isinstance(referral, ScopeReferral):
        if refer:
            return "caution", f"{reason} {TO_REVIEW}"
        return "fine", f"It lies in block {assessed.blocks[0]} of the scope of use, so the model may decide it alone."
    if refer:
        return "caution", TO_REVIEW if referral.is_possible else f"{NO_GUARANTEE} {TO_REVIEW}"
    if not referral.is_number and assessed.risk[0] < _LOW_RISK:
        return "fine", NOT_TO_REVIEW
    if referral.miss_cost != 1 or referral.max_missed is not None:
        return "plain", "It does not go to manual review, since other cases' errors cost more."
    [limit] = referral.limits_for(assessed)
    if referral.is_number or limit >= 1:
        return "plain", "That is below the limit for manual review."
    return "plain", f"Manual review starts above {100 * limit:.3g}%."


def _role(referral: Referral, subject: Subject, assessed: Assessed) -> Role:
    """Tell how the case stands to the rows that its model was trained on."""
    # A fitted model that comes with test rows was trained on the others.
    has_seen_training_rows = referral.refitted or subject.analysis.cases.structure.given is not None
    training = referral.assessor.neighbor_search.training
    was_trained_on = has_seen_training_rows and subject.start is not None and subject.start in training
    if subject.row is None:
        return "changed copy" if was_trained_on else "new"
    if referral.refitted and assessed.folds[0] >= 0:
        return "cross-validated"
    return "trained on" if was_trained_on else "not trained on"


def _threshold(
    analysis: AnalysisState, row: int | None, probabilities: Floats | None, predicted: float | None
) -> float | None:
    """Give the threshold that decided between two classes. A cross-validated `row` may have its fold's own."""
    positive = analysis.cases.positive
    if probabilities is None or positive is None:
        return None
    cutoff = analysis.model(analysis.model_key).cutoff
    if cutoff is not None:
        return cutoff.value if row is None or cutoff.of_rows is None else float(cutoff.of_rows[row])
    # A model may decide by a rule of its own, which is not known.
    is_usual = probabilities[int(predicted or 0)] >= USUAL_THRESHOLD
    return USUAL_THRESHOLD if is_usual else None
