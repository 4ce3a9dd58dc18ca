"""The candidate scopes, from narrow to wide. They are found without a look at the rows that will test them."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Mask, Rows
from ..hyperblocks.blocks import Block
from ..hyperblocks.matcher import BlockMatcher
from ..hyperblocks.simplify import round_bounds
from ..parallel import Progress, no_progress
from ..risk.curve import RiskCurve
from ..risk.errors import Errors
from ..risk.neighbor_search import NeighborSearch
from ..risk.predictions import Predictions
from ..splits.structured import splitter_of
from ..tables.cases import Cases
from ..tables.new_rows import RowReader
from .search import widening_boxes

IN_SCOPE = "in scope"
"""The label of every block of a scope."""
_MAX_ROWS = 8_000
_OBSERVED_SHARE = 0.15
"""The weight of a row's own error beside its chance of error. It reveals errors that the chance does not expect."""
_LEAST_GAP = 0.015
"""How far, in coverage, a candidate that fills a gap lies from all others."""
_ROUNDING_ROWS = 1_000
"""A bound is rounded as far as it then lets in none of this many rows."""


@dataclass(frozen=True)
class CandidateScope:
    """A set of blocks, with the error that is expected inside them."""

    blocks: list[Block]
    expected_error: float


@dataclass(frozen=True)
class CandidateScopes:
    """The candidate scopes in the order of their coverage. They serve any error guarantee."""

    scopes: list[CandidateScope]
    max_blocks: int
    shaped_on_validation: bool = False
    """Whether half of the validation set shaped them, for want of other rows."""


def scope_matcher(cases: Cases, rows: Rows, wrong: Mask | None = None) -> BlockMatcher:
    """Make a matcher for a scope's blocks. A block's purity is the share of these rows that are not `wrong`."""
    y = np.zeros(len(cases.y), dtype=np.intp)
    if wrong is not None:
        y[rows] = wrong
    outcomes = replace(cases, y=y, classes=(IN_SCOPE, "wrong"), corrections=None)
    return BlockMatcher(outcomes, rows, imputes=False)


def find_candidates(
    cases: Cases,
    reader: RowReader,
    rows: Rows,
    predictions: Predictions,
    max_blocks: int,
    progress: Progress = no_progress,
) -> CandidateScopes:
    """Find scopes of every width from these rows alone, which are also each other's neighbours.

    `predictions` has one for each of the rows, by a model that was not trained on it.
    """
    is_sampled = np.isin(rows, splitter_of(cases).sample(rows, _MAX_ROWS))
    rows = rows[is_sampled]
    predictions = predictions.take(is_sampled)
    progress(0.3)
    search = NeighborSearch(reader, rows)
    features = search.risk_features(predictions, search.of_rows(rows))
    errors = Errors.of(cases, rows, predictions.predicted)
    risk = RiskCurve.fit(features, errors).risk(features)
    progress(0.5)
    return shape_candidates(cases, rows, risk, errors, max_blocks, lambda share: progress(0.5 + share / 2))


def shape_candidates(
    cases: Cases, rows: Rows, risk: Floats, errors: Errors, max_blocks: int, progress: Progress = no_progress
) -> CandidateScopes:
    """Fit blocks to the chance of error, and to the observed errors, of some rows.

    Observed errors hold a bound at the same lucky spot over many levels. A second search, on the chance of error alone,
    fills the gaps in coverage that this leaves.
    """
    blended = (1 - _OBSERVED_SHARE) * risk + _OBSERVED_SHARE * errors.values
    values = cases.values[rows]
    matcher = scope_matcher(cases, rows)
    sample = matcher.space.points(values[:: math.ceil(len(rows) / _ROUNDING_ROWS)])
    by_size: dict[int, CandidateScope] = {}

    def add(target: Floats, least_gap: float, report: Progress) -> None:
        for boxes in widening_boxes(cases.schema, values, target, errors.weights, max_blocks, report):
            blocks = [Block.from_box(round_bounds(box, sample), matcher.space, IN_SCOPE) for box in boxes]
            blocks = sorted(map(matcher.without_idle_categories, blocks), key=lambda block: -block.size)
            inside = np.asarray(matcher.members(blocks, values).any(axis=0))
            size = int(inside.sum())
            if size and all(abs(size - other) >= least_gap for other in by_size):
                by_size[size] = CandidateScope(blocks, errors.take(inside).average(blended[inside]))

    add(blended, 0, lambda share: progress(share / 2))
    add(risk, _LEAST_GAP * len(rows), lambda share: progress(0.5 + share / 2))
    return CandidateScopes([by_size[size] for size in sorted(by_size)], max_blocks)
