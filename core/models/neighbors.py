"""Exact nearest neighbours with one rule for ties: the earlier row wins."""

from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial import cKDTree
from sklearn.neighbors import NearestNeighbors

from ..arrays import Floats, Rows
from ..errors import InputError

DISTANCES = {"euclidean": 2, "manhattan": 1, "chebyshev": np.inf}
"""Each with the order of its norm."""

_MAX_TREE_DIMENSIONS, _MAX_RACED_DIMENSIONS = 8, 64
_PAIRS_WORTH_A_RACE, _RACED_QUERIES = 100_000_000, 512
_CHUNK_VALUES = 4_000_000
_SIGNIFICANT_BITS = 36


def rounded(values: Floats) -> Floats:
    """Keep about 11 significant digits, so that values which differ only by rounding error are equal."""
    dropped = 53 - _SIGNIFICANT_BITS
    bits = np.ascontiguousarray(values, dtype=np.float64).view(np.int64)
    return np.asarray(((bits + (1 << (dropped - 1))) >> dropped << dropped).view(np.float64))


class NeighborIndex:
    """Finds the `k` nearest of some points, which may be a sparse matrix."""

    def __init__(self, points: Any, k: int, metric: str = "euclidean") -> None:
        self.k, self._order, self._tree = k, DISTANCES[metric], None
        self._sparse = sparse.issparse(points)
        points = points.sorted_indices() if self._sparse else points  # scikit-learn takes that for granted
        if self._sparse and metric == "chebyshev":
            raise InputError("Chebyshev distance needs dense input. Pass X.toarray(), or choose another metric.")
        self._kept = self._choosable(points)
        self._points = points if len(self._kept) == points.shape[0] else points[self._kept]
        # Brute force expands |a − b|², which loses its digits far from the origin.
        self._centre = 0 if self._sparse else points.mean(axis=0)
        self._is_narrow = not self._sparse and points.shape[1] <= _MAX_TREE_DIMENSIONS
        self._may_race = not self._sparse and not self._is_narrow and points.shape[1] <= _MAX_RACED_DIMENSIONS
        if self._is_narrow:
            self._tree = cKDTree(self._points, balanced_tree=False)
        else:
            self._brute = NearestNeighbors(algorithm="brute", metric=metric).fit(self._points - self._centre)
        self._width = 2 * points.nnz // points.shape[0] + 1 if self._sparse else points.shape[1]

    def query(self, queries: Any, leave_out: Rows | None = None) -> tuple[Floats, Rows]:
        """Distances and positions of each query's neighbours, nearest first.

        `leave_out` gives for each query a position that must not be chosen, or -1.
        """
        count, queries = queries.shape[0], queries.sorted_indices() if self._sparse else queries
        skipped = np.full(count, -1) if leave_out is None else leave_out
        distances, positions = np.empty((count, self.k)), np.empty((count, self.k), dtype=np.intp)
        pending, wanted = np.arange(count), self.k + 2
        if self._may_race and count * len(self._kept) > _PAIRS_WORTH_A_RACE:
            self._race(queries[:: -(-count // _RACED_QUERIES)], min(wanted, len(self._kept)))
        while len(pending):
            wanted = min(wanted, len(self._kept))
            chunks = -(-len(pending) * wanted * self._width // _CHUNK_VALUES)
            tied = []
            for chunk in np.array_split(pending, min(chunks, len(pending))):
                distances[chunk], positions[chunk], cut_tie = self._nearest(queries[chunk], skipped[chunk], wanted)
                tied.append(chunk[cut_tie])
            pending = np.concatenate(tied) if wanted < len(self._kept) else pending[:0]
            wanted *= 4
        return distances, positions

    def _race(self, queries: Floats, wanted: int) -> None:
        """A tree also wins among many columns, if they are related or are categories. The answers are the same."""
        tree, start = cKDTree(self._points, 64, balanced_tree=False), process_time()
        self._brute.kneighbors(queries - self._centre, wanted, return_distance=False)
        self._may_race, deadline = False, 2 * process_time() - start
        for some in np.array_split(queries, 8):
            tree.query(some, wanted, p=self._order)
            if process_time() > deadline:
                return
        self._tree = tree

    def _nearest(self, queries: Any, skipped: Rows, wanted: int) -> tuple[Floats, Rows, Rows]:
        """The best k of `wanted` candidates, and the queries whose k-th may tie with a point not seen."""
        if self._tree is not None:
            answer = self._tree.query(queries, wanted, p=self._order, workers=-1 if len(queries) > 500 else 1)
            distances, found = (part.reshape(len(queries), wanted) for part in answer)
        else:
            found = self._brute.kneighbors(queries - self._centre, wanted, return_distance=False)
        if not self._is_narrow:
            distances = self._exact(queries, found)
        distances, positions = rounded(distances), self._kept[found]
        # Only where two candidates tie, or the rough search had them the wrong way round, is there anything to sort.
        unsettled = np.flatnonzero((distances[:, 1:] <= distances[:, :-1]).any(axis=1))
        order = np.lexsort((positions[unsettled], distances[unsettled]), axis=1)
        for values in (distances, positions):
            values[unsettled] = np.take_along_axis(values[unsettled], order, axis=1)
        best, nearest = self._first_allowed(distances, positions, skipped)
        return best, nearest, np.flatnonzero(best[:, -1] >= distances[:, -1])

    def _first_allowed(self, distances: Floats, positions: Rows, skipped: Rows) -> tuple[Floats, Rows]:
        passed = np.logical_or.accumulate(positions[:, : self.k] == skipped[:, None], axis=1)
        after = np.minimum(np.arange(1, self.k + 1), positions.shape[1] - 1)
        best, nearest = (np.where(passed, values[:, after], values[:, : self.k]) for values in (distances, positions))
        return best, nearest

    def _choosable(self, points: Any) -> Rows:
        """Of identical points only the first few can ever be chosen; the rest would only widen the ties."""
        if self._sparse or len(points) <= 200 or (hashes := point_hashes(points)).is_unique:
            return np.arange(points.shape[0])
        return np.flatnonzero(hashes.groupby(hashes).cumcount() <= self.k)

    def _exact(self, queries: Any, found: Rows) -> Floats:
        if self._sparse:
            gaps = self._points[found.ravel()] - queries[np.repeat(np.arange(len(found)), found.shape[1])]
            return np.asarray(abs(gaps).power(self._order).sum(axis=1).reshape(found.shape) ** (1 / self._order))
        gaps = self._points[found] - queries[:, None, :]
        if self._order == 2:
            return np.asarray(np.sqrt(np.einsum("ijk,ijk->ij", gaps, gaps)))
        return np.asarray(np.linalg.norm(gaps, self._order, axis=2))


def point_hashes(points: Floats) -> "pd.Series[Any]":
    return pd.util.hash_pandas_object(pd.DataFrame(points, copy=False), index=False)
