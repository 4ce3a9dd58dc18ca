"""The sentences about one case, which are the same on the page, in the report and at the command line."""

from dataclasses import dataclass

import numpy as np

from ...explanation.contributions import Contributions
from ...explanation.measurement import MeasurementFlips
from ...explanation.refits import RetrainingFlips
from ...reading.values import label
from ...storage.state import AnalysisState
from ...words import counted, listed, number, span
from .subject import Subject
from .verdict import NOT_TO_REVIEW, TO_REVIEW, USUAL_THRESHOLD, Tone, Verdict

QUESTIONS = {
    "says": "What does the model say?",
    "why": "Why?",
    "changes": "What would change it?",
    "support": "Has it seen such cases?",
    "retraining": "Would other training data change it?",
    "measurement": "Would a measurement error change it?",
}
NOT_CAUSES = "These are the model's reasons, not causes."
_NOTICEABLE_GAP = 0.05
_RARELY = 0.05
_OFTEN = 0.2


@dataclass(frozen=True)
class Reason:
    """One column's contribution, or that of all the rest, as it is shown."""

    name: str
    value: str
    amount: float
    figure: str


def chance(share: float) -> str:
    """Write a probability in whole percent, without rounding it to a certainty."""
    if 0 < share < 0.005:
        return "below 1%"
    return "above 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def outcome_words(analysis: AnalysisState, predicted: float) -> str:
    """Name a predicted class, or write a predicted number."""
    return analysis.class_names[int(predicted)] if analysis.class_names else number(predicted)


def probability_words(verdict: Verdict) -> str:
    """Write the probability with as many digits as it takes to tell it from the threshold."""
    probability = verdict.probability or 0
    if verdict.threshold is not None and chance(probability) == chance(verdict.threshold):
        return f"{probability:.1%}"
    return chance(probability)


def threshold_words(threshold: float) -> str:
    """Write a threshold as a percentage."""
    return f"{100 * threshold:.3g}%"


def _has_threshold_of_fold(subject: Subject, verdict: Verdict) -> bool:
    """Whether a cross-validated row was decided at another threshold than the one for new cases."""
    cutoff = subject.analysis.model(subject.analysis.model_key).cutoff
    return cutoff is not None and verdict.threshold not in (None, cutoff.value)


def _prediction(subject: Subject, verdict: Verdict) -> str:
    analysis = subject.analysis
    title = subject.title + (", in the training set" if verdict.role == "trained on" else "")
    if verdict.predicted is None:
        return f"{title}: the model has no prediction."
    words = outcome_words(analysis, verdict.predicted)
    if not analysis.class_names:
        words += f" for {analysis.target_title}"
    if verdict.interval is not None:
        words += f" (90% prediction interval {span(*verdict.interval)})"
    if verdict.probability is not None and verdict.about is not None:
        share = probability_words(verdict)
        probability = f"a probability of {share}" if share[0].isdigit() else f"a probability {share}"
        if verdict.about == verdict.predicted:
            words += f", with {probability}"
        else:
            words += f", and gives {analysis.class_names[verdict.about]} {probability}"
        if verdict.threshold is not None and verdict.threshold != USUAL_THRESHOLD:
            whose = "its fold's" if _has_threshold_of_fold(subject, verdict) else "a"
            words += f", against {whose} threshold of {threshold_words(verdict.threshold)}"
    return f"{title}: the model predicts {words}."


def case_answer(subject: Subject, verdict: Verdict) -> str:
    """The page's headline: the prediction, and whether the case goes to review."""
    review = TO_REVIEW if verdict.refer else NOT_TO_REVIEW
    if verdict.why_outside:
        review = "It is unlike the training data, and goes to manual review."
    return f"{_prediction(subject, verdict)} {review}"


def prediction_words(subject: Subject, verdict: Verdict) -> str:
    """State the prediction, and the row's own target."""
    return f"{_prediction(subject, verdict)} {truth_words(subject)}".strip()


def truth_words(subject: Subject) -> str:
    """Write a sentence on a row's target in the table, if it has one."""
    analysis = subject.analysis
    if subject.row is None or subject.row not in analysis.cases.labelled:
        return ""
    original = analysis.cases.y[subject.row]
    corrected = analysis.cases.training_y[subject.row]
    correction = "" if corrected == original else f", which you corrected to {outcome_words(analysis, corrected)}"
    return f"In the table it is {outcome_words(analysis, original)}{correction}."


def verdict_notes(subject: Subject, verdict: Verdict) -> list[str]:
    """Say which model gave the verdict, and why the chance of error is not what the probability implies."""
    notes = []
    if verdict.role == "cross-validated":
        notes.append("The model was trained without this row (cross-validated).")
        if _has_threshold_of_fold(subject, verdict):
            notes.append("Its threshold was chosen without it too, and so differs from the one for new cases.")
    elif verdict.role == "trained on":
        notes.append("This row is in the training set, so the model is likelier to err on a new case like it.")
    elif verdict.role == "changed copy":
        notes.append(f"This counts as a new case, whose model was also trained on row {subject.start}.")
    if verdict.probabilities is not None and verdict.risk is not None and not verdict.why_outside:
        implied = 1 - verdict.probabilities[int(verdict.predicted or 0)]
        if abs(verdict.risk - implied) >= _NOTICEABLE_GAP:
            notes.append("The chance of error also draws on the model's past errors and on similar cases.")
    return notes


def why_words(analysis: AnalysisState, found: Contributions) -> str:
    """Say what the contributions add up to."""
    write = chance if found.scale in ("probability", "decision") else number
    what = analysis.target_title
    if found.scale != "number":
        what = f"the {found.scale} of {analysis.class_names[found.explained[0]]}"
    path = f"from {write(found.base[0])} for an average case to {write(found.output[0])}"
    return f"Its values move {what} {path}."


def reasons(subject: Subject, found: Contributions, count: int) -> list[Reason]:
    """List the largest contributions, and then the sum of the rest, in at most `count` lines."""
    values = found.values[0]
    order = [place for place in np.argsort(-np.abs(values), kind="stable").tolist() if values[place]]
    shown = order if len(order) <= count else order[: count - 1]
    largest = float(np.abs(values).max())

    def figure(amount: float) -> str:
        if found.scale in ("probability", "decision"):
            written = f"{100 * amount:+z.{0 if largest >= 0.1 else 1}f}"
        else:
            written = f"{amount:+z,.{max(0, 2 - int(np.floor(np.log10(largest))))}f}"
        return written.replace("-", "−") if written.strip("+0.") else written.removeprefix("+")

    lines = []
    for place in shown:
        name = found.columns[place]
        is_feature = place < len(subject.values)
        value = subject.value_words(place) if is_feature else label(subject.written.cells[name].iloc[0])
        lines.append(Reason(subject.analysis.display.column(name), value, values[place], figure(values[place])))
    if rest := order[len(shown) :]:
        amount = float(values[rest].sum())
        lines.append(Reason(counted(len(rest), "other feature"), "", amount, figure(amount)))
    return lines


def flip_tone(share: float, verdict: Verdict) -> Tone:
    """Choose the colour for a share of changed predictions. A case unlike the training data is never shown as fine."""
    if share >= _OFTEN:
        return "caution"
    return "fine" if share <= _RARELY and not verdict.why_outside else "plain"


def _changing(tolerance: float | None) -> str:
    return "The decision changes" if tolerance is None else f"The prediction moves by more than {number(tolerance)}"


def retraining_words(flips: RetrainingFlips) -> str:
    """Say in how many refits the prediction changes."""
    refits = counted(flips.refits, "refit")
    if flips.out_of_bag:
        refits = f"the {refits} that never saw this row"
    return f"{_changing(flips.tolerance)} in {flips.changed or 'none'} of {refits}."


def retraining_note(flips: RetrainingFlips, sampled_rows: int | None, verdict: Verdict) -> str:
    """Say what the refits are, and what limits their meaning."""
    words = ["Each refit was trained on a resample of the training rows."]
    if sampled_rows is not None:
        words.append(f"Each has only {sampled_rows:,} rows, so they vary more than the model would.")
    if flips.spread is not None:
        words.append(f"Nine in ten predict {span(*flips.spread)}.")
    if verdict.why_outside:
        words.append("None has seen such a case, so they may all be wrong.")
    return " ".join(words)


def measurement_words(flips: MeasurementFlips) -> str:
    """Say how often the real errors change the prediction."""
    how_often = chance(flips.share).replace("below", "under").replace("above", "over") if flips.share else "none"
    return f"{_changing(flips.tolerance)} in {how_often} of {flips.draws:,} simulated measurements."


def measurement_note(analysis: AnalysisState, flips: MeasurementFlips) -> str:
    """Name the value that is worth measuring again, and those that are missing."""
    words = []
    if flips.worth_measuring is not None:
        words.append(f"The value most worth measuring again is {analysis.display.column(flips.worth_measuring)}.")
    if flips.missing:
        words.append(f"This case has no value for {listed(map(analysis.display.column, flips.missing), 'or', 3)}.")
    return " ".join(words)
