"""Measure a case's k nearest training cases, and turn those measures into RU scores."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import ndtr

from ..arrays import Floats, Rows
from ..data.cases import Cases
from ..data.encoder import Encoder
from ..errors import check_choice, check_range, counted
from ..models.neighbors import NeighborIndex, rounded
from ..parallel import Progress, no_progress

_ROWS_AT_ONCE = 10_000


@dataclass(frozen=True, eq=False)
class Measures:
    """For each case, the distance to its k-th neighbour and how much the neighbours' targets disagree."""

    radius: Floats
    disagreement: Floats
    """Entropy in bits, or the residual sum of squares for regression."""

    def take(self, rows: Rows) -> "Measures":
        return Measures(self.radius[rows], self.disagreement[rows])


class Vicinities:
    """The training rows of a table, ready to be asked for any case's neighbours."""

    def __init__(self, cases: Cases, training: Rows, k: int, *, scale: bool = True) -> None:
        check_range("The number of neighbours", k, 1, np.inf, whole=True)
        self.cases = cases
        self.training = training
        self.k = min(k, len(training) - 1)
        self.notes = []
        if self.k < k:
            rows = counted(len(training), "training row")
            self.notes.append(f"The number of neighbours was lowered from {k} to {self.k}: there are only {rows}.")
        self._encoder = Encoder(cases.schema, cases.values[training], scale=scale)
        self._index = NeighborIndex(self._encoder.transform(cases.values[training]), self.k)
        self._position = np.full(len(cases.y), -1)
        self._position[training] = np.arange(len(training))

    def neighbors(self, values: Floats, rows: Rows | None = None) -> tuple[Floats, Rows]:
        """Distances and table rows of the neighbours. Cases that are the table's `rows` leave themselves out."""
        leave_out = None if rows is None else self._position[rows]
        distances, positions = self._index.query(self._encoder.transform(values), leave_out)
        return distances, self.training[positions]

    def measure(self, values: Floats, rows: Rows | None = None, progress: Progress = no_progress) -> Measures:
        radius, disagreement = np.empty((2, len(values)))
        for start in range(0, len(values), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            distances, neighbors = self.neighbors(values[part], None if rows is None else rows[part])
            radius[part], disagreement[part] = distances[:, -1], self._disagreement(neighbors)
            progress(min(part.stop / len(values), 1))
        return Measures(radius, disagreement)

    def measure_rows(self, rows: Rows, progress: Progress = no_progress) -> Measures:
        """Measure rows of the table itself, each left out of its own vicinity."""
        return self.measure(self.cases.values[rows], rows, progress)

    def _disagreement(self, neighbors: Rows) -> Floats:
        # Sorted, the same targets in any order give the same sum to the last digit.
        targets = np.sort(self.cases.y[neighbors], axis=1)
        if self.cases.classes is None:
            offsets = targets - targets[:, :1]
            return rounded(((offsets - offsets.mean(axis=1, keepdims=True)) ** 2).sum(axis=1))
        entropy = np.zeros(len(targets))
        for code in np.unique(targets):
            share = (targets == code).mean(axis=1)
            entropy -= share * np.log2(np.where(share > 0, share, 1))
        return np.round(entropy, 10) + 0.0


@dataclass(frozen=True)
class Calibration:
    """How unusual a measure must be, among the training rows' own, to count as a warning."""

    outlier_ratio: float = 0.1
    outlier_sd: float = 0.1
    uncertain_ratio: float = 0.1
    uncertain_sd: float = 0.1
    uncertainty: Literal["auto", "entropy"] = "auto"

    def __post_init__(self) -> None:
        check_range("outlier_ratio", self.outlier_ratio, 0, 1)
        check_range("uncertain_ratio", self.uncertain_ratio, 0, 1)
        check_range("outlier_sd", self.outlier_sd, 1e-9, np.inf)
        check_range("uncertain_sd", self.uncertain_sd, 1e-9, np.inf)
        check_choice("measure of uncertainty", self.uncertainty, ("auto", "entropy"))

    def scores(self, measures: Measures, training: Measures, classes: int | None) -> pd.DataFrame:
        """The five RU columns. `classes` is their number, or None for regression."""
        p_outlier = ndtr((share_below(measures.radius, training.radius) - 1 + self.outlier_ratio) / self.outlier_sd)
        if classes == 2 or (classes and self.uncertainty == "entropy"):
            p_uncertain = np.minimum(measures.disagreement / np.log2(classes), 1)
        else:
            rank = share_below(measures.disagreement, training.disagreement)
            p_uncertain = ndtr((rank - 1 + self.uncertain_ratio) / self.uncertain_sd)
        both = p_outlier * p_uncertain
        return pd.DataFrame(
            {
                "radius": measures.radius,
                "p_outlier": p_outlier,
                "p_uncertain": p_uncertain,
                "strong_ru": both,
                "weak_ru": p_outlier + p_uncertain - both,
            }
        )


def share_below(values: Floats, reference: Floats) -> Floats:
    """The share of `reference` strictly below each value. Counting ties would make duplicates look remote."""
    return np.searchsorted(np.sort(reference), values, side="left") / len(reference)
