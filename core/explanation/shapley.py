"""Shapley values of one case against background rows, from the outputs for hybrids of the two.

A hybrid takes some columns from the case and the rest from one background row. A column in which the two agree
changes nothing, so no hybrid is made for it.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import comb

from ..arrays import Floats, Mask, Rows

_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False)
class Game:
    """One case against the background."""

    outputs: Callable[[Rows, Mask], Floats]
    """Gives the output for hybrids, from each one's background row and the columns that it takes from the case."""
    differs: Mask
    """For each background row, the columns in which the case differs from it."""
    weights: Floats
    """The background rows' weights, which sum to 1."""
    starts: Floats
    """The output for each background row."""


def exact_values(game: Game) -> tuple[Floats, float]:
    """Compute the Shapley values from every set of columns. Also returns the output for the case itself."""
    count = game.differs.shape[1]
    bits = 1 << np.arange(count)
    sets = np.arange(1 << count)
    codes = (np.arange(len(game.weights))[:, None] << count) | (sets & (game.differs @ bits)[:, None])
    distinct, places = np.unique(codes, return_inverse=True)
    outputs = game.outputs(distinct >> count, (distinct[:, None] & bits) > 0)[places].reshape(codes.shape)
    values = np.zeros(count)
    for column, bit in enumerate(bits):
        without = sets[(sets & bit) == 0]
        shares = 1 / (count * comb(count - 1, np.bitwise_count(without)))
        values[column] = game.weights @ (outputs[:, without | bit] - outputs[:, without]) @ shares
    return values, float(outputs[0, -1])


def draw_orders(rows: int, columns: int, pairs: int, rng: np.random.Generator) -> Rows:
    """Draw orders of the columns for each background row, as an array of rows × orders × columns.

    Each order comes with its reverse, which makes the estimate exact for interactions of up to two columns. Every
    second one is another with its halves swapped, so that a column's places are spread more evenly than by chance.
    """
    drawn = rng.permuted(np.tile(np.arange(columns), (rows, (pairs + 1) // 2, 1)), axis=2)
    forward = np.concatenate([drawn, np.roll(drawn, columns // 2, axis=2)], axis=1)[:, :pairs]
    return np.concatenate([forward, forward[:, :, ::-1]], axis=1)


def sampled_values(game: Game, orders: Rows) -> tuple[Floats, float]:
    """Estimate the Shapley values along some orders of the columns. Also returns the output for the case itself.

    Each walk turns a background row into the case, one column at a time, so its steps add up to their difference.
    """
    rows, walks_a_row, count = orders.shape
    orders = orders.reshape(-1, count)
    owners = np.repeat(np.arange(rows), walks_a_row)
    turns = np.argsort(orders, axis=1).astype(np.int32)
    walks, steps = np.nonzero(game.differs[owners[:, None], orders])
    if not len(walks):
        return np.zeros(count), float(game.starts[0])
    is_first = np.diff(walks, prepend=-1) > 0
    is_last = np.roll(is_first, -1)

    # Every walk ends at the case, which is predicted once.
    asked = np.append(np.flatnonzero(~is_last), len(walks) - 1)
    after = np.empty(len(walks))
    for some in np.array_split(asked, -(-len(asked) * count // _CELLS_AT_ONCE)):
        after[some] = game.outputs(owners[walks[some]], turns[walks[some]] <= steps[some, None])
    after[is_last] = after[-1]

    before = np.where(is_first, game.starts[owners[walks]], np.roll(after, 1))
    gains = (after - before) * game.weights[owners[walks]] / walks_a_row
    return np.bincount(orders[walks, steps], gains, minlength=count).astype(float), float(after[-1])
