"""What it means for a prediction to change, for classes and for a number."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ..arrays import AnyArray, Floats, Mask, Rows
from ..errors import InputError, check_choice
from ..reading.cells import looks_like_number, typed_number
from ..reading.values import label
from ..tables.cases import Cases
from .variants import CaseVariants

TOLERANCE_IN_SD = 0.2
"""A predicted number has changed if it moves by more than this share of the target's standard deviation."""
GOAL_IN_SD = 0.5
"""Unless a value is wanted, a change must move a predicted number by this share of that standard deviation."""

Direction = Literal["higher", "lower"]
_DIRECTIONS: Sequence[Direction] = ("higher", "lower")


def tolerance_of(cases: Cases, training: Rows) -> float | None:
    """How far a predicted number may move and still count as the same, to two digits. It is None for classes."""
    if cases.classes is not None:
        return None
    return float(f"{TOLERANCE_IN_SD * np.nanstd(cases.training_y[training]):.2g}")


def differs(predicted: AnyArray, own: Any, tolerance: float | None) -> Mask:
    """Mark the predictions that are another class than `own`, or more than `tolerance` away from it."""
    if tolerance is None:
        return np.asarray(predicted != own)
    return np.asarray(np.abs(predicted - own) > tolerance)


@dataclass(frozen=True)
class Goal:
    """The prediction that a change must bring about: a class, or a number that is to be reached or passed."""

    value: float
    """The class's code, or the number."""
    direction: Direction | None = None
    """The side of `value` on which the number must lie. It is None for a class."""

    def is_met(self, predicted: AnyArray) -> Mask:
        """Mark the predictions that meet the goal."""
        if self.direction is None:
            return np.asarray(predicted == self.value)
        return np.asarray(predicted >= self.value if self.direction == "higher" else predicted <= self.value)

    def leads(self, answers: Floats) -> Floats:
        """Rank class scores, or predicted numbers, by how strongly they favour the goal."""
        if self.direction is not None:
            return answers if self.direction == "higher" else -answers
        code = int(self.value)
        return np.asarray(answers[:, code] - np.delete(answers, code, axis=1).max(axis=1))


def goal_for(case: CaseVariants, training: Rows, wanted: object = None) -> Goal:
    """Turn what the user wants into a goal: a class's name or, for a number, a value, `higher` or `lower`.

    The default is the runner-up class, or a move of half a standard deviation towards the training set's median.
    """
    cases = case.learner.cases
    if cases.classes is None:
        return _number_goal(float(case.prediction), cases.training_y[training], wanted)
    if wanted is None:
        scores = case.class_scores(case.values[None])[0]
        sizes = np.bincount(cases.training_y[training], minlength=len(scores))
        ranked = np.lexsort((-sizes, -scores))
        return Goal(int(ranked[ranked != case.prediction][0]))
    names = [label(name) for name in cases.classes]
    check_choice("class", label(wanted), names)
    return Goal(names.index(label(wanted)))


def _number_goal(own: float, targets: Floats, wanted: object) -> Goal:
    if wanted is None:
        wanted = "lower" if own > np.nanmedian(targets) else "higher"
    for direction, sign in zip(_DIRECTIONS, (1, -1), strict=True):
        if wanted == direction:
            step = GOAL_IN_SD * (float(np.nanstd(targets)) or 1.0)
            decimals = 1 - int(np.floor(np.log10(step)))
            return Goal(round(own + sign * step, decimals), direction)
    if not looks_like_number(label(wanted)):
        raise InputError(f"The wanted prediction must be a number, 'higher' or 'lower', not {wanted!r}.")
    value = typed_number(label(wanted))
    return Goal(value, "higher" if value >= own else "lower")
