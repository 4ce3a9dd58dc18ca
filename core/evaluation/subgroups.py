"""A model's measures within each subgroup of a column."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ..arrays import Floats, Mask, Rows
from ..splits.clusters import CROSS_VALIDATION_EFFECT, clusterings, effective_count
from ..tables.cases import Cases
from .intervals import Resampling, Score
from .levels import level_places
from .scores import Outcomes

FEWEST_CASES = 20
"""The fewest independent cases by which a subgroup is judged."""
FEWEST_OF_A_CLASS = 10
"""The fewest independent cases of a class on which a sensitivity, a specificity or an AUC is judged."""


@dataclass(frozen=True, kw_only=True)
class Measured:
    """A model's measures on some rows, and which of them rest on too few cases."""

    metrics: dict[str, Score]
    """The model's scores, and those of `selection_rate`, `mean_residual` and `review_rate` that apply."""
    effective_size: float
    """How many independent cases the rows are worth, given their groups and weights."""
    too_small: bool
    """Whether the cases are too few to be judged. They then take part in no gap."""
    too_few: list[str]
    """The measures that rest on too few of the cases to be judged."""

    def judges(self, name: str) -> bool:
        """Whether a measure rests on enough cases to be compared."""
        is_known = name in self.metrics and self.metrics[name].low is not None
        return is_known and not self.too_small and name not in self.too_few


@dataclass(frozen=True)
class Level(Measured):
    """One subgroup of a column: its name, its number of rows, and its measures."""

    level: str
    size: int


@dataclass(frozen=True, eq=False)
class Scored:
    """Some rows of a table with a model's outcomes on them, any part of which can be measured."""

    cases: Cases
    rows: Rows
    outcomes: Outcomes
    reviewed: Floats | None = None
    """For each of the rows, 1 if it goes to manual review and 0 if not; NaN where that is not known."""
    cross_validated: bool = False

    def by(self, column: "pd.Series[Any]") -> list[Level]:
        """Measure each subgroup of a column that has a value for every row of the table."""
        return [self.level(name, places) for name, places in level_places(column.iloc[self.rows]).items()]

    def level(self, name: str, places: Rows) -> Level:
        """Measure the rows at some positions."""
        outcomes = self.outcomes.take(places)
        metrics = self._resampling(places).scores(outcomes)
        supports = {}
        if outcomes.positive is not None:
            metrics["selection_rate"] = self.share(places, outcomes.predicted == outcomes.positive)
            positives = self.count(places[outcomes.truth == outcomes.positive])
            negatives = self.count(places[outcomes.truth != outcomes.positive])
            supports = {"recall": positives, "specificity": negatives, "roc_auc": min(positives, negatives)}
        elif outcomes.classes:  # the AUC is a mean over the classes, in which the rarest counts as much as any
            supports = {"roc_auc": min(self.count(places[outcomes.truth == code]) for code in set(outcomes.truth))}
        if (residuals := _residuals(outcomes)) is not None:
            metrics["mean_residual"] = self._mean(places, residuals)
        if self.reviewed is not None:
            known = places[~np.isnan(self.reviewed[places])]
            metrics["review_rate"] = self.share(known, self.reviewed[known] > 0)
            supports["review_rate"] = self.count(known)
        too_few = [measure for measure, count in supports.items() if measure in metrics and count < FEWEST_OF_A_CLASS]
        count = self.count(places)
        return Level(
            name, len(places), metrics=metrics, effective_size=count, too_small=count < FEWEST_CASES, too_few=too_few
        )

    def _resampling(self, places: Rows) -> Resampling:
        return Resampling(self.cases, self.rows[places], cross_validated=self.cross_validated)

    def _weights(self, places: Rows) -> Floats:
        return np.ones(len(places)) if self.cases.weights is None else self.cases.weights[self.rows[places]]

    def count(self, places: Rows) -> float:
        """The effective number of independent cases among the rows at some positions."""
        if not len(places):
            return 0
        return round(effective_count(clusterings(self.cases.structure, self.rows[places])[0], self._weights(places)), 6)

    def share(self, places: Rows, marked: Mask) -> Score:
        """The weighted share of the marked rows, with the interval that an accuracy would get."""
        if not len(places):
            return Score(None)
        as_hits = Outcomes(np.ones(len(places), dtype=np.intp), marked.astype(np.intp), None, 2, None)
        return self._resampling(places).scores(as_hits, ("accuracy",))["accuracy"]

    def _mean(self, places: Rows, residuals: Floats) -> Score:
        """The weighted mean of some residuals, with a cluster-robust t interval.

        Large residuals are rare, so it allows for one more in each direction: of 1 for classes, or else the largest.
        """
        weights = self._weights(places)
        if not weights.any():
            return Score(None)
        mean = float(np.average(residuals, weights=weights))
        terms = weights * (residuals - mean) / weights.sum()
        step = 1 / self.count(places) if self.outcomes.classes else float(np.abs(terms).max())
        effect = CROSS_VALIDATION_EFFECT if self.cross_validated else 1
        arms = []
        for clusters in clusterings(self.cases.structure, self.rows[places]):
            count = effective_count(clusters, weights)
            if count < 2:
                return Score(mean)
            variance = effect * np.sum(np.bincount(clusters, terms) ** 2) * count / (count - 1)
            arms.append(float(stdtrit(count - 1, 0.975) * np.sqrt(variance + 2 * step**2)))
        return Score(mean, mean - max(arms), mean + max(arms))


def _residuals(outcomes: Outcomes) -> Floats | None:
    """What was observed minus what was predicted, for each row. None for classes without probabilities.

    With two classes it is about the positive one, and with more about the likeliest.
    """
    if not outcomes.classes:
        return np.asarray(outcomes.truth - outcomes.predicted, dtype=float)
    probabilities = outcomes.probabilities
    if probabilities is None:
        return None
    if outcomes.positive is None:
        return np.asarray((outcomes.truth == probabilities.argmax(axis=1)) - probabilities.max(axis=1))
    return np.asarray((outcomes.truth == outcomes.positive) - probabilities[:, outcomes.positive])
