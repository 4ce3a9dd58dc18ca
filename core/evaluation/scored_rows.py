"""The rows on which the models of one evaluation are scored, and what the baseline scores there."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import AnyArray, Floats, Rows
from ..tables.cases import Cases
from .answers import Judged
from .intervals import Resampling
from .scores import IDEALS, Outcomes


@dataclass(frozen=True, eq=False)
class ScoredRows:
    """What an evaluation shares with its models' results.

    It refers to neither, so that their arrays are freed with them, without waiting for a collection of garbage.
    """

    cases: Cases
    judged: Judged
    rows: Rows
    """Those of the judged rows for which every model has a prediction."""
    positive_code: int | None

    @cached_property
    def corrected(self) -> "ScoredRows | None":
        """These rows with their corrected labels, without those that were left out. None unless labels were changed."""
        cases = self.cases
        rows = cases.learnable(self.rows)
        if cases.corrections is None or not len(rows) or (cases.weights is not None and not cases.weights[rows].any()):
            return None
        corrected = replace(cases, y=cases.y_corrected_in(cases.labelled), corrections=None)
        return ScoredRows(corrected, replace(self.judged, rows=rows), rows, self.positive_code)

    @property
    def is_cross_validated(self) -> bool:
        """Whether each scored row also trained the models that predict the others, which widens every interval."""
        return self.judged.folds is not None and not self.judged.ignores_split

    @cached_property
    def resampling(self) -> Resampling:
        """What computes the scores and their intervals on the scored rows."""
        return Resampling(self.cases, self.rows, cross_validated=self.is_cross_validated)

    def outcomes_of(self, predicted: AnyArray, ranks: Floats | None, are_probabilities: bool = False) -> Outcomes:
        """Pair predictions for these rows with their targets."""
        classes = len(self.cases.classes or ())
        return Outcomes(self.cases.y[self.rows], predicted, ranks, classes, self.positive_code, are_probabilities)

    @cached_property
    def baseline_outcomes(self) -> Outcomes:
        """The baseline's predictions: always the mean, or the commonest class with the classes' shares."""
        cases = self.cases
        learned = self.judged.learned
        count = len(self.rows)
        weights = None if cases.weights is None or not cases.weights[learned].any() else cases.weights[learned]
        if cases.classes is None:
            return self.outcomes_of(np.full(count, np.average(cases.y[learned], weights=weights)), None)
        sizes = np.bincount(cases.y[learned], weights, len(cases.classes))
        shares = np.tile(sizes / sizes.sum(), (count, 1))
        return self.outcomes_of(np.full(count, sizes.argmax()), shares, are_probabilities=True)

    @cached_property
    def baseline(self) -> dict[str, float | None]:
        """The scores of the baseline, which has no calibration. For F1, see `Metric.no_skill`."""
        scores = self.resampling.values(self.baseline_outcomes)
        if "f1" in scores:
            by_chance = scores["balanced_accuracy" if self.positive_code is None else "average_precision"]
            scores["f1"] = by_chance if self.positive_code is not None else max(scores["f1"], by_chance)
        return {name: None if np.isnan(value) or name in IDEALS else value for name, value in scores.items()}
