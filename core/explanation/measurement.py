"""How often the real errors of a case's measurements would change its prediction."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Rows
from ..noise.domain import coded_features
from ..noise.real_errors import add_errors, checked_errors
from ..randomness import stream
from .decision import differs, tolerance_of
from .variants import CaseVariants

DRAWS = 1_000
_FEWEST_DRAWS = 200
_BATCH_CELLS = 4_000_000
_MOST_REFERENCE_ROWS = 30_000
_FEWEST_REFERENCE_ROWS = 1_000
_REFERENCE_CELLS = 300_000
_MOST_COLUMNS_ALONE = 30


@dataclass(frozen=True)
class MeasurementFlips:
    """The share of the draws of the errors in which the prediction changes."""

    share: float
    """With the errors of all columns at once."""
    by_column: dict[str, float]
    """With each column's error alone, the largest share first. Of over 30 errors, those largest for their column."""
    draws: int
    missing: tuple[str, ...]
    """The columns that have an error but no value in this case. They stay missing."""
    tolerance: float | None
    """How far a predicted number must move to count as changed. It is None for classes."""
    spread: tuple[float, float] | None
    """The 5th and 95th percentiles of the predicted number under all errors. It is None for classes."""

    @property
    def worth_measuring(self) -> str | None:
        """The column whose error alone changes the prediction most often, or None if none ever does."""
        return next((name for name, share in self.by_column.items() if share > 0), None)


def measurement_flips(
    case: CaseVariants, training: Rows, errors: Mapping[str, float], shape: str = "gaussian"
) -> MeasurementFlips | None:
    """Draw the errors, which are standard deviations by column, and count the changed predictions.

    Returns None if no error is above zero.
    """
    cases = case.learner.cases
    names = cases.schema.names
    errors = checked_errors(cases, errors)
    sizes = np.array([errors.get(name, 0.0) for name in names])
    if not sizes.any():
        return None
    is_missing = np.isnan(case.values)
    features = np.flatnonzero((sizes > 0) & ~is_missing)
    width = len(names) * (min(len(features), _MOST_COLUMNS_ALONE) + 1)
    draws = int(np.clip(_BATCH_CELLS // width, _FEWEST_DRAWS, DRAWS))
    unchanged = np.tile(case.values, (draws, 1))
    noisy = unchanged.copy()
    if len(features):
        noisy[:, features] = _with_errors(case, training, features, sizes[features], shape, draws)
    alone = _largest(features, sizes, cases.values, training)
    parts = [None, *alone.tolist()]
    predicted = []
    step = max(_BATCH_CELLS // unchanged.size, 1)
    for start in range(0, len(parts), step):
        batch = [_only(feature, noisy, unchanged) for feature in parts[start : start + step]]
        predicted.append(case.predict(np.vstack(batch)).reshape(-1, draws))
    predictions = np.vstack(predicted)
    tolerance = tolerance_of(cases, training)
    share, *shares = differs(predictions, case.prediction, tolerance).mean(axis=1).tolist()
    by_column = sorted(zip((names[feature] for feature in alone), shares, strict=True), key=lambda pair: -pair[1])
    low, high = np.quantile(predictions[0], [0.05, 0.95]).tolist()
    missing = tuple(names[feature] for feature in np.flatnonzero((sizes > 0) & is_missing))
    spread = None if tolerance is None else (low, high)
    return MeasurementFlips(share, dict(by_column), draws, missing, tolerance, spread)


def _only(feature: int | None, noisy: Floats, unchanged: Floats) -> Floats:
    """The draws with the error of one feature alone, or for None with all errors."""
    if feature is None:
        return noisy
    return np.where(np.arange(noisy.shape[1]) == feature, noisy, unchanged)


def _reference_rows(training: Rows, columns: int) -> Rows:
    """Evenly spaced training rows, which give the errors their columns' ranges and valid values."""
    most = int(np.clip(_REFERENCE_CELLS // max(columns, 1), _FEWEST_REFERENCE_ROWS, _MOST_REFERENCE_ROWS))
    return training[:: -(-len(training) // most)]


def _largest(features: Rows, sizes: Floats, values: Floats, training: Rows) -> Rows:
    """Keep the features whose errors are largest beside their columns' standard deviations."""
    if len(features) <= _MOST_COLUMNS_ALONE:
        return features
    columns = np.ma.masked_invalid(values[np.ix_(_reference_rows(training, len(features)), features)])
    signal = columns.std(axis=0).filled(0) / sizes[features]
    ranked = np.argsort(np.where(signal > 0, signal, np.inf), kind="stable")
    return np.sort(features[ranked[:_MOST_COLUMNS_ALONE]])


def _with_errors(case: CaseVariants, training: Rows, features: Rows, sizes: Floats, shape: str, draws: int) -> Floats:
    """Draw the case's values of some features with their errors, by the error model of the noise curves."""
    cases = case.learner.cases
    model = case.learner.model
    reference = cases.values[np.ix_(_reference_rows(training, len(features)), features)]
    values = np.vstack([np.tile(case.values[features], (draws, 1)), reference])
    narrow = replace(cases, schema=cases.schema.subset(features.tolist()), values=values)
    coded = coded_features(model, cases)[features] if model.keeps_domain else None
    rng = stream("measurement errors", zlib.crc32(np.nan_to_num(case.values + 0.0).tobytes()))
    return add_errors(narrow, sizes, np.arange(draws, len(values)), rng, shape, coded)[:draws]
