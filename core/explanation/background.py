"""Choose the few training rows against which contributions are measured, so that they stand for all."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats, Rows
from ..tables.cases import Cases
from ..tables.encoder import Encoder

_HALVINGS = 5


def choose_background(
    cases: Cases, training: Rows, size: int, outputs: Callable[[Rows], Floats], rng: np.random.Generator
) -> tuple[Rows, Floats]:
    """Return at most `size` training rows, and their weights, which sum to 1.

    A larger draw, in proportion to the table's weights, is sorted by the model's `outputs` and halved again and again.
    So the rows' mean output and their columns' means are closer to the training set's than a random sample's.
    """
    weights = np.ones(len(training)) if cases.weights is None else cases.weights[training]
    training = training[weights > 0]
    weights = weights[weights > 0] / weights.sum()
    if len(training) <= size:
        return training, weights

    count = size << _HALVINGS
    shuffled = rng.permutation(len(training))
    drawn = np.searchsorted(np.cumsum(weights[shuffled])[:-1], (np.arange(count) + rng.random()) / count)
    rows, places = np.unique(training[shuffled[drawn]], return_inverse=True)
    scores = outputs(rows)
    leading = scores[:, 0] if scores.shape[1] <= 2 else scores.max(axis=1)
    places = places[np.lexsort((places, leading[places], scores.argmax(axis=1)[places]))]
    points = _standardized(cases, rows)
    for _ in range(_HALVINGS):
        places = _balanced_half(points, places)
    kept, repeats = np.unique(places, return_counts=True)
    return rows[kept], repeats / size


def _standardized(cases: Cases, rows: Rows) -> Floats:
    """Encode some rows, with each number in standard deviations and each category one-hot."""
    values = cases.values[rows]
    points = Encoder(cases.schema, values).transform(values)
    numbers = points[:, : np.count_nonzero(cases.schema.is_numeric)]
    spread = numbers.std(axis=0)
    numbers /= np.where(spread > 0, spread, 1)
    return points


def _balanced_half(points: Floats, places: Rows) -> Rows:
    """Keep one of each two neighbours in `places`: the one that holds the kept half's mean closer to the whole's."""
    pairs = places.reshape(-1, 2)
    gaps = points[pairs[:, 0]] - points[pairs[:, 1]]
    takes_second = np.zeros(len(pairs), dtype=np.intp)
    imbalance = np.zeros(points.shape[1])
    for pair in np.argsort(-np.square(gaps).sum(axis=1), kind="stable"):
        takes_second[pair] = imbalance @ gaps[pair] > 0
        imbalance += -gaps[pair] if takes_second[pair] else gaps[pair]
    return np.asarray(pairs[np.arange(len(pairs)), takes_second])
