"""Random orders and splits that keep the classes in proportion."""

from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from scipy.stats import rankdata

from ..arrays import Rows
from ..errors import InputError
from ..words import counted
from .cases import Cases

_REGRESSION_STRATA = 5


@dataclass(frozen=True, eq=False, repr=False)
class Split:
    """Models learn from the pool, a search stops on the stop set, and nothing is tuned on held-out rows."""

    pool: Rows
    stop: Rows
    held_out: Rows

    @property
    def unseen(self) -> Rows:
        return np.union1d(self.stop, self.held_out)

    def __repr__(self) -> str:
        return f"<Split: pool {len(self.pool):,}, stop {len(self.stop):,}, held_out {len(self.held_out):,}>"


def stratified_order(cases: Cases, rows: Rows, rng: np.random.Generator, *, skewed: bool = False) -> Rows:
    """Shuffle rows so that one of each class comes first and every prefix has the classes in proportion.

    A regression target counts as up to five classes of about equal size, with equal values in the same one. Parted
    by their place in the shuffle, as with `skewed`, high values come first; only stored analyses still need that.
    """
    rows = rng.permutation(rows)
    strata = cases.y[rows]
    if cases.classes is None:
        strata = (rankdata(strata, method="ordinal" if skewed else "average") - 1) * _REGRESSION_STRATA // len(rows)
    places = np.empty(len(rows))
    for stratum in np.unique(strata):
        members = np.flatnonzero(strata == stratum)
        places[members] = (np.arange(len(members)) + rng.random()) / len(members)
        places[members[0]] -= 1
    return rows[np.argsort(places, kind="stable")]


def cut(order: Rows, shares: tuple[float, ...]) -> list[Rows]:
    """Cut an order into consecutive parts, each sorted. Refuses to leave a part empty."""
    ends = [round(share * len(order)) for share in accumulate(shares[:-1])]
    parts = [np.sort(order[start:end]) for start, end in pairwise([0, *ends, len(order)])]
    if len(parts[0]) < 2 or not all(map(len, parts)):
        raise InputError(f"{counted(len(order), 'labelled row')} cannot be split for training and testing. Add rows.")
    return parts


def default_split(cases: Cases, seed: int, *, skewed: bool = False) -> Split:
    """Pool, stop set and held-out rows at 60:20:20, stratified."""
    rng = np.random.default_rng([seed, 0])
    return Split(*cut(stratified_order(cases, cases.labelled, rng, skewed=skewed), (0.6, 0.2, 0.2)))


def sample_rows(cases: Cases, rows: Rows, limit: int | None, seed: int) -> Rows:
    """At most `limit` of the rows, with the classes in proportion."""
    if limit is None or len(rows) <= limit:
        return rows
    return np.sort(stratified_order(cases, rows, np.random.default_rng(seed))[:limit])
