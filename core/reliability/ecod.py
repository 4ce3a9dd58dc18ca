"""ECOD (Li et al., 2022): a case is an outlier if it lies far out in the tails of many features."""

import numpy as np

from ..arrays import Floats


class Tails:
    def __init__(self, training: Floats) -> None:
        self._sorted = np.sort(training, axis=0).T.copy()
        self._leans_left = ((training - training.mean(axis=0)) ** 3).sum(axis=0) < 0

    def scores(self, points: Floats, *, is_own: bool) -> Floats:
        """The largest of three sums of −log(tail share): left tails, right tails, and each feature's longer tail.

        A case counts in its own tail, so a new one is added to the training rows, of which an own one already is one.
        """
        added, count = int(not is_own), self._sorted.shape[1]
        sums = np.zeros((3, len(points)))
        for column, known, leans_left in zip(points.T, self._sorted, self._leans_left, strict=True):
            at_most, at_least = np.searchsorted(known, column, "right"), count - np.searchsorted(known, column, "left")
            left, right = (-np.log((tail + added) / (count + added)) for tail in (at_most, at_least))
            sums += left, right, left if leans_left else right
        return np.asarray(sums.max(axis=0))
