"""Subjects that are on both sides of the split."""

from collections.abc import Iterator

import numpy as np

from ...words import capital, counted, percent
from ..groups import Repeating, noun_for, plural
from .doubt import Doubt, Remedy
from .probe import Probe

_PAIRS, _FEWEST_PAIRS = 2_000, 20
_ALIKE = 0.7
_SERIOUS_SHARE = 0.1


def shared_subjects(probe: Probe) -> Iterator[Doubt]:
    rule = probe.rule
    for ids in probe.repeating:
        shared = probe.unseen[np.isin(ids.codes[probe.unseen], ids.codes[probe.split.pool])]
        if ids.column in (rule.group, rule.split_by) or not len(shared):
            continue
        sure = ids.is_subject and rule.group is None
        alike = (True, True) if sure else _alike(probe, ids)
        if not (any(alike) if ids.stem else all(alike)):
            continue
        noun, share = noun_for(ids.column), len(shared) / len(probe.unseen)
        what = f"The first part of {ids.column!r}" if ids.stem else repr(ids.column)
        evidence = (
            f"{what} repeats: {len(ids.codes):,} rows belong to {counted(ids.codes.max() + 1, noun, plural(noun))}. "
            f"{len(shared):,} of the {len(probe.unseen):,} unseen rows ({percent(share)}) share their {noun} with a "
            f"training row, so a model can score by recognising the {noun}."
        )
        also = "also " if rule.kind in ("time", "given") else ""
        remedy = Remedy(capital(f"{also}split by {ids.column if noun == 'group' else noun}"), "group", ids.column)
        serious = share >= _SERIOUS_SHARE and (sure or ids.stem or share >= 0.5)
        title = f"The same {plural(noun)} are in training and in testing"
        yield Doubt("groups", ids.column, title, evidence, 0.5 + share / 2 if serious else 0.3, shared, (remedy,))


def _alike(probe: Probe, ids: Repeating) -> tuple[bool, bool]:
    """Whether two rows of one group are clearly more alike than any two: in their target, and in their features."""
    rows = probe.sample(len(ids.codes))
    rows = rows[np.argsort(ids.codes[rows], kind="stable")]
    places = np.flatnonzero(np.diff(ids.codes[rows]) == 0)
    places = np.random.default_rng(0).permutation(places)[:_PAIRS]
    if len(places) < _FEWEST_PAIRS:
        return False, False
    first, second = rows[places], rows[places + 1]
    one, other = np.split(probe.points(np.concatenate([first, second])), 2)
    distances = ((one - other) ** 2).sum(axis=1)

    def clearly_below(values: np.ndarray, chance: float) -> bool:
        return bool(values.mean() + 2 * values.std() / np.sqrt(len(values)) < _ALIKE * chance)

    in_target = clearly_below(probe.unlike(first, second), probe.unlike_by_chance(rows))
    return in_target, clearly_below(distances, float(one.var(axis=0).sum() + other.var(axis=0).sum()))
