"""Exact nearest neighbours with one rule for ties: the earlier row wins."""

import numpy as np
import pandas as pd
from scipy.spatial import cKDTree
from sklearn.neighbors import NearestNeighbors

from ..arrays import Floats, Rows

_MAX_TREE_DIMENSIONS = 8
_CHUNK_VALUES = 4_000_000
_SIGNIFICANT_BITS = 36


def rounded(values: Floats) -> Floats:
    """Keep about 11 significant digits, so that values which differ only by rounding error are equal."""
    mantissa, exponent = np.frexp(values)
    return np.asarray(np.ldexp(np.round(np.ldexp(mantissa, _SIGNIFICANT_BITS)), exponent - _SIGNIFICANT_BITS))


class NeighborIndex:
    """Finds the `k` nearest of some points by Euclidean distance."""

    def __init__(self, points: Floats, k: int) -> None:
        self.k = k
        # Of identical points only the first k + 1 can ever be chosen; the rest would only widen the ties.
        hashes = pd.util.hash_pandas_object(pd.DataFrame(points), index=False)
        self._kept = np.flatnonzero(hashes.groupby(hashes).cumcount() <= k)
        # Brute force expands |a − b|², which loses its digits far from the origin.
        self._centre = points.mean(axis=0)
        self._points = points[self._kept]
        self._tree = cKDTree(self._points) if points.shape[1] <= _MAX_TREE_DIMENSIONS else None
        if self._tree is None:
            self._brute = NearestNeighbors(algorithm="brute").fit(self._points - self._centre)

    def query(self, queries: Floats, leave_out: Rows | None = None) -> tuple[Floats, Rows]:
        """Distances and positions of each query's neighbours, nearest first.

        `leave_out` gives for each query a position that must not be chosen, or -1.
        """
        skipped = np.full(len(queries), -1) if leave_out is None else leave_out
        distances = np.empty((len(queries), self.k))
        positions = np.empty((len(queries), self.k), dtype=np.intp)
        pending, wanted = np.arange(len(queries)), self.k + 2
        while len(pending):
            wanted = min(wanted, len(self._points))
            chunks = -(-len(pending) * wanted * queries.shape[1] // _CHUNK_VALUES)
            tied = []
            for chunk in np.array_split(pending, min(chunks, len(pending))):
                far, near, cut_tie = self._nearest(queries[chunk], skipped[chunk], wanted)
                distances[chunk], positions[chunk] = far, near
                tied.append(chunk[cut_tie])
            pending = np.concatenate(tied) if wanted < len(self._points) else pending[:0]
            wanted *= 4
        return distances, positions

    def _nearest(self, queries: Floats, skipped: Rows, wanted: int) -> tuple[Floats, Rows, Rows]:
        """The best k of `wanted` candidates, and the queries whose k-th may tie with a point not seen."""
        if self._tree is not None:
            found = self._tree.query(queries, wanted, workers=-1)[1].reshape(len(queries), wanted)
        else:
            found = self._brute.kneighbors(queries - self._centre, wanted, return_distance=False)
        found.sort(axis=1)
        gaps = self._points[found] - queries[:, None, :]
        distances = rounded(np.sqrt(np.einsum("ijk,ijk->ij", gaps, gaps)))
        farthest = distances.max(axis=1)
        positions = self._kept[found]
        distances[positions == skipped[:, None]] = np.inf
        best = np.argsort(distances, axis=1, kind="stable")[:, : self.k]
        distances = np.take_along_axis(distances, best, axis=1)
        return (
            distances,
            np.take_along_axis(positions, best, axis=1),
            np.flatnonzero(distances[:, -1] >= farthest),
        )
