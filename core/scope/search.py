"""Find sets of a few boxes that hold the cases with a low chance of error, from a small set to all cases.

For a `level`, a case is worth that level less its chance of error, and the boxes are fitted to hold the most worth.
That is the Lagrangian form of covering the most cases at a given error, so rising levels give ever wider scopes.
"""

import math
from collections.abc import Iterator

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from ..arrays import Floats, Mask, Rows
from ..hyperblocks.boxes import Box, Space
from ..hyperblocks.candidates import BinnedCases, Candidate
from ..hyperblocks.trees import tree_regions
from ..parallel import Progress, no_progress
from ..tables.encoder import Encoder
from ..tables.schema import Schema

MAX_CONDITIONS = 4
"""The most features on which one block has a condition."""
_QUANTILES = 50
_EVEN_LEVELS = 20
_CONDITION_COST = 0.002
"""What a bound must add, as a share of the worth of all cases that are worth having."""
_MIN_BLOCK_SHARE = 0.01
_MIN_BLOCK_SIZE = 5
_LEAVES = 12
_SEEDS_TRIED = 3
_SEEDING_ROWS = 1_500
"""A sample is enough for a seed, since its bounds are then fitted to all cases."""
_MAX_FEATURES = 30


def widening_boxes(
    schema: Schema, values: Floats, risk: Floats, weights: Floats, max_blocks: int, progress: Progress = no_progress
) -> Iterator[list[Box]]:
    """Yield sets of at most `max_blocks` boxes for rising levels of `risk`. The last set holds every case."""
    space = Space(schema, values)
    features = _useful_features(schema, values, risk)
    binned = BinnedCases(space.points(values), np.zeros(len(risk), dtype=np.intp), space, features)
    quantiles = np.quantile(risk, np.arange(2, _QUANTILES) / _QUANTILES)
    # Where the risk takes few values, its quantiles leave out the levels between them.
    levels = np.union1d(quantiles, np.linspace(quantiles[0], quantiles[-1], _EVEN_LEVELS))
    blocks: list[Candidate] = []
    for step, level in enumerate(levels, start=1):
        blocks = _LevelSearch(binned, weights * (level - risk)).improved(blocks, max_blocks)
        if blocks:
            yield list(map(binned.box, blocks))
        progress(step / len(levels))
    yield [binned.box(binned.candidate(0, {}))]


def _useful_features(schema: Schema, values: Floats, risk: Floats) -> Rows:
    """Choose the features to search: all of them or, in a wide table, those that best predict the chance of error."""
    count = len(schema.names)
    if count <= _MAX_FEATURES:
        return np.arange(count)
    encoder = Encoder(schema, values)
    forest = ExtraTreesRegressor(30, max_leaf_nodes=64, max_features=0.3, random_state=0)
    importances = forest.fit(encoder.transform(values), risk).feature_importances_
    by_feature = np.bincount(encoder.features, importances, count)
    return np.sort(np.argsort(-by_feature, kind="stable")[:_MAX_FEATURES])


class _LevelSearch:
    """A local search for the blocks whose union holds the most `worth`, less a cost for each condition."""

    def __init__(self, binned: BinnedCases, worth: Floats) -> None:
        self._binned = binned
        self._worth = worth
        self._cost = _CONDITION_COST * float(worth.clip(min=0).sum())
        self._min_size = max(_MIN_BLOCK_SIZE, round(_MIN_BLOCK_SHARE * len(worth)))

    def improved(self, blocks: list[Candidate], max_blocks: int) -> list[Candidate]:
        """Refit the blocks of the last level, add new ones, and try to replace the one that adds least."""
        blocks = self._filled(self._refitted(blocks), max_blocks)
        if not blocks:
            return blocks
        without_each = [blocks[:place] + blocks[place + 1 :] for place in range(len(blocks))]
        exchanged = self._filled(max(without_each, key=self._value), max_blocks)
        if self._value(exchanged) > self._value(blocks):
            return self._refitted(exchanged)
        return blocks

    def _union(self, blocks: list[Candidate]) -> Mask:
        covered = np.zeros(len(self._worth), dtype=bool)
        for block in blocks:
            covered |= block.matched
        return covered

    def _value(self, blocks: list[Candidate]) -> float:
        """Sum the worth of the covered cases, less the cost of the blocks and their conditions."""
        length = sum(1 + len(block.clauses) for block in blocks)
        return float(self._worth[self._union(blocks)].sum()) - self._cost * length

    def _fitted(self, block: Candidate, others: list[Candidate]) -> Candidate:
        """Fit one block to the cases that the others leave."""
        worth = np.where(self._union(others), 0, self._worth)
        return self._binned.fitted(block, worth, self._cost, MAX_CONDITIONS)

    def _earns_its_place(self, block: Candidate, others: list[Candidate]) -> bool:
        added = np.count_nonzero(block.matched & ~self._union(others))
        return bool(added >= self._min_size and self._value([*others, block]) > self._value(others))

    def _refitted(self, blocks: list[Candidate]) -> list[Candidate]:
        """Fit each block in turn, and drop those that add too little."""
        done: list[Candidate] = []
        for place, block in enumerate(blocks):
            others = done + blocks[place + 1 :]
            fitted = self._fitted(block, others)
            if self._earns_its_place(fitted, others):
                done.append(fitted)
        return done

    def _filled(self, blocks: list[Candidate], max_blocks: int) -> list[Candidate]:
        """Add the best further block for as long as there is room, and one adds enough."""
        while len(blocks) < max_blocks:
            fitted = [self._fitted(seed, blocks) for seed in self._seeds(blocks)]
            options = [[*blocks, block] for block in fitted if self._earns_its_place(block, blocks)]
            if not options:
                break
            blocks = max(options, key=self._value)
        return blocks

    def _seeds(self, blocks: list[Candidate]) -> list[Candidate]:
        """Propose blocks to start from: the best nodes of a tree that finds the worthwhile uncovered cases."""
        binned = self._binned
        free = ~self._union(blocks)
        stride = 1 + np.count_nonzero(free) // _SEEDING_ROWS
        sample = np.flatnonzero(free)[::stride]
        is_wanted = (self._worth[sample] > 0).astype(np.intp)
        if len(np.unique(is_wanted)) < 2:
            return []
        min_size = math.ceil(self._min_size / stride)
        regions = tree_regions(binned.codes[:, sample], binned.sizes, binned.ordered, is_wanted, _LEAVES, min_size)
        best = sorted(regions, key=lambda region: -self._worth[binned.matches(region) & free].sum())
        return [binned.candidate(0, region) for region in best[:_SEEDS_TRIED]]
