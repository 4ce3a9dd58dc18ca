"""Find the training rows nearest to a case, for its chance of error and for the test of distribution."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import AnyArray, Floats, Mask, Rows
from ..reliability.evidence import set_apart
from ..reliability.vicinity import Measures, NeighborSettings, Vicinities
from ..tables.cases import Cases
from ..tables.new_rows import NewRows, RowReader
from .curve import NEAR, WIDE, RiskFeatures
from .outside import USUAL, TrainingRange, usual_limit
from .predictions import Predictions
from .reasons import OutsideReasons

_FARTHEST = 1e6
"""The limit on an encoded value, in multiples of its range. The square of a larger one could overflow."""
_ENCODED_CELLS = 2_000_000
_FEW_NUMBERS = 20
_USUAL_BY_NUMBERS = 0.995


@dataclass(frozen=True, eq=False)
class NearestRows:
    """The nearest training rows of some cases, and the measures of those neighbourhoods."""

    places: Rows
    """For each case, its neighbours' positions among the training rows, the nearest first."""
    measures: Measures
    """The measures behind the RU scores, with their default settings."""
    by_numbers: "NearestRows | None" = None
    """The same search in the numeric features alone, if it was made."""

    def take(self, places: AnyArray) -> "NearestRows":
        """Select the cases at these positions."""
        return NearestRows(
            self.places[places], self.measures.take(places), self.by_numbers and self.by_numbers.take(places)
        )

    def remote(self, radii: tuple[float, float]) -> tuple[Mask, Mask]:
        """Mark the cases beyond the usual radii: beyond either, and beyond that in the numeric features alone."""
        by_numbers = np.zeros(len(self.places), dtype=bool)
        if self.by_numbers is not None:
            by_numbers = self.by_numbers.measures.radius > radii[1]
        return by_numbers | (self.measures.radius > radii[0]), by_numbers

    def usual_radii(self) -> tuple[float, float]:
        """Find the largest usual radius of these training rows: in all features, and in the numeric ones alone."""
        numbers = self.by_numbers
        limit = np.inf if numbers is None else usual_limit(numbers.measures.radius, _USUAL_BY_NUMBERS)
        # Numbers with a few distinct values leave no distance to go by.
        return usual_limit(self.measures.radius, USUAL), limit or np.inf


class _Subspace:
    """A search for neighbours in some of the features."""

    def __init__(self, cases: Cases, training: Rows, features: Rows, k: int) -> None:
        self._features = features
        self._all = len(features) == len(cases.schema.names)
        self.vicinities = Vicinities(
            cases if self._all else cases.with_features(features.tolist()), training, NeighborSettings(k)
        )

    def _points(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            points = self.vicinities.encoder.transform(values if self._all else values[:, self._features])
        return points.clip(-_FARTHEST, _FARTHEST)

    def search(self, values: Floats, leave_out: Rows | None) -> NearestRows:
        """Find the neighbours of these cases, in batches that bound the memory."""
        vicinities = self.vicinities
        places = []
        measures = []
        step = max(_ENCODED_CELLS // vicinities.encoder.width, 1)
        for part in (slice(start, start + step) for start in range(0, len(values), step)):
            points = self._points(values[part])
            distances, found = vicinities.nearest(points, None if leave_out is None else leave_out[part])
            places.append(found)
            measures.append(list(vars(vicinities.measures_of(points, distances[:, :NEAR], found[:, :NEAR])).values()))
        return NearestRows(np.vstack(places), Measures(*np.hstack(measures)))

    def unusual_features(self, values: Floats, places: Rows) -> Rows:
        """Find the features in which one case differs most from its neighbours."""
        return np.asarray(self._features[set_apart(self.vicinities, self._points(values[None])[0], places[:NEAR])])


class NeighborSearch:
    """Finds cases' nearest training rows, and tells which cases are unlike the training data.

    A different category counts for more than a number's whole range. So where a few numeric features stand beside
    categories, they are also searched alone.
    """

    def __init__(self, reader: RowReader, training: Rows) -> None:
        self.reader = reader
        self.training = training
        cases = reader.cases
        features = np.arange(len(cases.schema.names))
        # Every later case lies beyond the training rows in time, and that is what such a split has tested.
        if (times := cases.structure.times) is not None:
            others = [at for at in features if not np.array_equal(cases.values[:, at], times, equal_nan=True)]
            features = np.array(others or features)
        self.training_range = TrainingRange(cases, training, features)
        numbers = features[cases.schema.is_numeric[features]]
        self._whole = _Subspace(cases, training, features, WIDE)
        is_mixed = 1 < len(numbers) < len(features) and len(numbers) <= _FEW_NUMBERS
        self._numbers = _Subspace(cases, training, numbers, NEAR) if is_mixed else None

    def of_rows(self, rows: Rows) -> NearestRows:
        """Find the neighbours of rows of the table, leaving out each row's own group."""
        return self.of_values(self.reader.cases.values[rows], self._whole.vicinities.left_out_by(rows))

    def of_values(self, values: Floats, leave_out: Rows | None = None) -> NearestRows:
        """Find the neighbours of cases in the form of `Cases.values`."""
        found = self._whole.search(values, leave_out)
        return found if self._numbers is None else replace(found, by_numbers=self._numbers.search(values, leave_out))

    def risk_features(self, predictions: Predictions, nearest: NearestRows) -> RiskFeatures:
        """Combine predictions with their neighbours into the inputs of a `RiskCurve`."""
        targets = self.reader.cases.training_y[self._whole.vicinities.training][nearest.places]
        return RiskFeatures.of(predictions.predicted, predictions.uncertainty, nearest.measures.radius, targets)

    def is_outside(self, values: Floats, radii: tuple[float, float]) -> Mask:
        """Mark the cases for which `why_outside` gives a reason, without the cost of its words."""
        remote, _ = self.of_values(values).remote(radii)
        return remote | self.training_range.violations(values).any_of_case

    def why_outside(
        self, values: Floats, written: NewRows | None, nearest: NearestRows, radii: tuple[float, float]
    ) -> AnyArray:
        """Give the reason why each case is unlike the training data, or empty text if it is not."""
        numbers = nearest.by_numbers
        remote, by_numbers = nearest.remote(radii)

        def unusual_features(row: int) -> Rows:
            if numbers and self._numbers and by_numbers[row]:
                return self._numbers.unusual_features(values[row], numbers.places[row])
            return self._whole.unusual_features(values[row], nearest.places[row])

        return OutsideReasons(self.training_range, self.reader, values, written).describe(remote, unusual_features)
