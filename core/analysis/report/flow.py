"""The flow of rows: what became of each row that was read, in the evaluation of the analysis's model."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...arrays import Mask, Rows
from ...evaluation.answers import Judged
from ...splits.folds import FOLDS
from ...storage.state import AnalysisState
from ...words import counted, listed
from ..shared.answers import answers_job, judged_for
from ..workspace import Workspace

Use = Literal["left out", "training", "threshold", "reference", "test"]


@dataclass(frozen=True, eq=False)
class Step:
    """Some rows that were put to one use, or left out for one reason."""

    use: Use
    words: str
    rows: Rows


@dataclass(frozen=True, eq=False)
class RowFlow:
    """The steps of an evaluation. Every row that was read is in exactly one of them."""

    steps: list[Step]
    is_cross_validated: bool
    """Whether the tested rows also trained the copies of the model that predicted the other folds."""
    is_trained_elsewhere: bool

    @property
    def uses_split(self) -> bool:
        """Whether the split decides which rows test the model. One that was trained elsewhere may be tested on all."""
        return not self.is_trained_elsewhere or any(step.use in ("threshold", "reference") for step in self.steps)

    def rows(self, use: Use) -> Rows:
        """The rows of all the steps with that use."""
        return np.sort(np.concatenate([np.empty(0, np.intp), *(step.rows for step in self.steps if step.use == use)]))


def row_flow(workspace: Workspace, analysis: AnalysisState) -> RowFlow:
    """Follow every row of the table. Raises `InputError` if the model cannot be evaluated on it."""
    key = analysis.model_key
    judged = judged_for(analysis, [key])
    is_trained_elsewhere = analysis.model(key).is_as_fitted
    is_cross_validated = judged.folds is not None and not is_trained_elsewhere
    job = answers_job(workspace, analysis, key)
    is_placed = np.zeros(len(analysis.cells), dtype=bool)

    def step(use: Use, words: str, rows: Rows | Mask) -> Step:
        """Take those of some rows that no earlier step has taken."""
        is_taken = np.zeros_like(is_placed)
        is_taken[rows] = True
        is_taken &= ~is_placed
        is_placed[is_taken] = True
        return Step(use, words, np.flatnonzero(is_taken))

    answered = judged.rows[job.result.answered[judged.rows]] if job.done else judged.rows
    tested = step("test", _tested_words(judged, is_cross_validated), answered)
    left_out = [step("left out", "the model gave no prediction", judged.rows)]
    used = []
    if not is_trained_elsewhere:
        cases = analysis.cases
        offered = cases.with_newly_labelled(analysis.final_rows)
        words = "Labelled here, and only trained on" if is_cross_validated else "Trained on (the training set)"
        used.append(step("training", words, cases.learnable(offered)))
        left_out.append(step("left out", "excluded in the review of the labels", offered))
    is_given_all = is_trained_elsewhere and analysis.table.rule.kind not in ("time", "given")
    part = "training" if is_given_all else "validation"
    used.append(step("threshold", f"Threshold chosen on (the {part} set)", judged.tuning))
    used.append(step("reference", "Reference for the baseline, and not tested on", judged.learned))
    left_out[:0] = [step("left out", reason, rows) for reason, rows in _reasons(analysis).items()]
    steps = [step for step in (*left_out, *used, tested) if len(step.rows)]
    return RowFlow(steps, is_cross_validated, is_trained_elsewhere)


def _tested_words(judged: Judged, is_cross_validated: bool) -> str:
    """Name the step of the rows that are scored."""
    if is_cross_validated:
        return f"Trained and tested on, by {FOLDS}-fold cross-validation"
    return "Tested on" if judged.ignores_split else f"Tested on (the {judged.words})"


def _reasons(analysis: AnalysisState) -> dict[str, Mask]:
    """Why a row is in no part of the split, each with the rows that it applies to. The first that applies counts."""
    cases = analysis.cases
    structure = cases.structure
    reasons = {"the outcome is missing": ~cases.is_target(cases.y)}
    if structure.times is not None:
        reasons["the time is missing"] = np.isnan(structure.times)
    if structure.given is not None:
        reasons["the column to split by has no value"] = np.isnan(structure.given)
    if structure.groups is None:
        rest = "in no part of the stored split"
    elif structure.times is None:
        rest = f"test rows of {structure.nouns} that are among the training rows"
    else:
        rest = f"later rows of {structure.nouns} that were seen before"
    return reasons | {rest: np.ones(len(cases.y), dtype=bool)}


def flow_answer(analysis: AnalysisState, flow: RowFlow) -> str:
    """Say in a sentence how many rows the model was trained on and tested on, and how many were left out."""

    def size(use: Use) -> str:
        rows = flow.rows(use)
        groups = f" ({analysis.cases.structure.counted(rows)})" if has_known_groups(analysis) else ""
        return counted(len(rows), "row") + groups

    if flow.is_cross_validated:
        clauses = [f"cross-validated on {size('test')}"]
    else:
        trained = "elsewhere" if flow.is_trained_elsewhere else f"on {size('training')}"
        clauses = [f"trained {trained}", f"tested on {size('test')}"]
    answer = f"The model was {listed(clauses)}."
    if len(flow.rows("threshold")):
        answer += f" Its threshold was chosen on {size('threshold')}, which it was not tested on."
    if left_out := len(flow.rows("left out")):
        answer += f" {counted(left_out, 'row was', 'rows were')} left out."
    return answer


def has_known_groups(analysis: AnalysisState) -> bool:
    """Whether a column says which group, such as which patient, every row belongs to."""
    return analysis.table.rule.group is not None and not analysis.table.structure.unidentified
