"""The notes that a reader needs beside an evaluation's scores."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..tables.cases import Cases
from ..words import counted, lower, percent
from .probabilities import is_certain

if TYPE_CHECKING:
    from .model_result import ModelResult
    from .result import Evaluation


def evaluation_notes(evaluation: "Evaluation") -> list[str]:
    """The notes on the table, on the scored rows and on each model, without repeats."""
    notes = [*evaluation.cases.notes, *_notes_on_rows(evaluation)]
    for result in evaluation.models:
        notes += _notes_on_model(result, evaluation.cases)
        notes += _notes_on_probabilities(result)
    return list(dict.fromkeys(notes))


def _notes_on_rows(evaluation: "Evaluation") -> Iterator[str]:
    """Yield the notes on which rows were scored, and on what could make the scores optimistic."""
    cases = evaluation.cases
    scored = len(evaluation.rows)
    unanswered = len(evaluation.judged.rows) - scored
    if unanswered:
        yield f"Left out {counted(unanswered, 'row')} with no prediction."
    if all(entry.model.is_as_fitted for entry in evaluation.predictions):
        yield "These rows are taken to be new to the model. If it was trained on them, the scores are optimistic."
    repeated = 0 if cases.structure.given is None else _repeated_rows(evaluation)
    if repeated > scored / 2:
        yield (
            f"{repeated:,} of the {scored:,} test rows repeat a training row. If they are the same cases, the scores "
            "are optimistic."
        )
    yield from evaluation.thin_class_notes
    if evaluation.corrected is not None:
        yield "The scores against the corrected labels are optimistic where those follow a model's suggestions."
    if cases.weights is not None:
        yield "The scores are weighted. Counts of rows are not."


def _repeated_rows(evaluation: "Evaluation") -> int:
    """Count the scored rows that equal a training row in every feature and in the target."""
    cases = evaluation.cases
    hashes = pd.util.hash_pandas_object(pd.DataFrame(cases.values).assign(y=cases.y), index=False)
    return int(hashes.iloc[evaluation.rows].isin(hashes.iloc[evaluation.judged.learned]).sum())


def _notes_on_model(result: "ModelResult", cases: Cases) -> Iterator[str]:
    """Yield the notes on one model's inputs, threshold and scores."""
    model = result.predictions.model
    answers = result.predictions.answers
    yield from model.notes if model.is_fixed else model.training_notes(cases)
    if model.cutoff is not None and answers.ranks is None:
        yield f"{model.title} gives no scores, so no threshold applies to it."
    elif model.cutoff is not None and not answers.are_probabilities:
        yield f"{model.title} gives no probabilities. Its threshold is on a score that is 0.5 at its decision boundary."
    if result.misses_target_sensitivity:
        yield (
            f"The threshold of {lower(model.title)} was chosen for a sensitivity of "
            f"{percent(result.target_sensitivity or 0)}. It falls short on rows that had no part in that choice."
        )
    if model.cutoff is not None and model.cutoff.value == 0 and result.target_sensitivity:
        yield (
            f"{model.title} gives many positive cases a score of 0, so it reaches that sensitivity only by predicting "
            "every case positive. Ask for less, or choose a model with finer scores."
        )
    if result.ranks_backwards:
        yield (
            f"{model.title} ranks the cases backwards: its AUC is below 0.5. If its probabilities are of the other "
            "class, give 1 minus them. If it knows the classes by numbers, give the target as those numbers."
        )


def _notes_on_probabilities(result: "ModelResult") -> Iterator[str]:
    """Yield the notes on probabilities of 0 or 1, and on a calibration slope that does not exist."""
    probabilities = result.outcomes.probabilities
    if probabilities is None:
        return
    title = result.predictions.model.title
    truth = result.outcomes.truth
    slope = result.metrics.get("calibration_slope")
    ruled_out = int(np.sum(probabilities[np.arange(len(truth)), truth] <= 0))
    if ruled_out:
        affected = "log loss" if slope is None or slope.value is None else "log loss and calibration slope"
        yield (
            f"{title} gives the true class a probability of 0 in {counted(ruled_out, 'row')}. Such rows weigh heavily "
            f"in its {affected}, so go by the Brier score."
        )
    if slope is None or slope.value is not None or not np.ptp(truth):
        return
    if is_certain(probabilities).all():
        yield f"{title} gives only probabilities of 0 and 1, so it has no calibration slope or intercept."
    elif not np.ptp(probabilities[:, 0]):
        yield f"{title} gives every row the same probability, so it has no calibration slope."
    else:
        yield f"{title} has no calibration slope, since its probabilities separate the classes of these rows."
