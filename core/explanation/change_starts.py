"""Where the search for a change starts: real training cases, rules and single columns, each cut down step by step."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats, Mask, Rows
from ..hyperblocks.blocks import Block
from ..reading.values import label
from .change_space import ChangeSpace, distinct

_NEAREST = 24
_STRONGEST = 24
"""Further real cases: those that the model favours most, among the next nearest."""
_CONSIDERED = 400
_MOST_RULES = 12
_MOST_FEATURES = 24
_SCREENED_FEATURES = 150
_MOST_CATEGORIES = 40
_MOST_CELLS = 1_000_000
_QUANTILES = np.array([0.005, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98, 0.995])


def narrowed(space: ChangeSpace, examples: Floats) -> ChangeSpace:
    """Keep the features of a wide table that help most when they take a typical value of the examples."""
    if len(space.features) <= _MOST_FEATURES:
        return space
    columns = np.sort(examples[:, space.features], axis=0)
    known = np.count_nonzero(~np.isnan(columns), axis=0)
    typical = columns[known // 2, np.arange(len(known))]
    everyone = np.ma.masked_invalid(space.domain.values[:, space.features])
    shifts = np.abs(np.ma.masked_invalid(columns).mean(axis=0) - everyone.mean(axis=0)) / everyone.std(axis=0)
    usable = np.flatnonzero(space.changed(typical) & ~np.isnan(typical) & ~np.isnan(space.own))
    screened = usable[np.argsort(-shifts.filled(0)[usable], kind="stable")[:_SCREENED_FEATURES]]
    if not len(screened):
        return replace(space, features=space.features[:_MOST_FEATURES])
    points = np.tile(space.own, (len(screened), 1))
    points[np.arange(len(screened)), screened] = typical[screened]
    best = screened[np.argsort(-space.leads(points), kind="stable")[:_MOST_FEATURES]]
    return replace(space, features=space.features[np.sort(best)])


def from_cases(space: ChangeSpace, examples: Floats) -> Floats:
    """Start from the nearest training cases that meet the goal, and from those that meet it most strongly."""
    columns = [space.domain.snapped(feature, examples[:, feature]) for feature in space.features.tolist()]
    points = np.column_stack(columns)
    points = points[np.argsort(space.costs(points), kind="stable")[:_CONSIDERED]]
    # A value comes or goes only where a tied column needs that.
    plain = np.where(np.isnan(points) | np.isnan(space.own), space.own, points)
    is_needed = space.conflicts(plain)[:, :, :-1].any(axis=1)
    points = space.undone(np.where(is_needed, points, plain))
    rest = points[_NEAREST:]
    if len(rest):
        rest = rest[np.argsort(-space.leads(rest), kind="stable")[:_STRONGEST]]
    return np.vstack([points[:_NEAREST], rest])


def from_rules(space: ChangeSpace, rules: Sequence[Block], examples: Floats) -> Floats:
    """Start inside the largest rules of the wanted class, at a typical value for each condition that the case fails."""
    cases = space.case.learner.cases
    if cases.classes is None:
        return np.empty((0, len(space.features)))
    wanted = label(cases.classes[int(space.goal.value)])
    own_rules = sorted((rule for rule in rules if label(rule.label) == wanted), key=lambda rule: -rule.size)
    points = np.tile(space.own, (len(own_rules[:_MOST_RULES]), 1))
    for point, rule in zip(points, own_rules, strict=False):
        for place, feature in enumerate(space.features.tolist()):
            column = np.append(examples[:, feature], point[place])
            meets = _meets(rule, cases.schema.names[feature], cases.schema.levels[feature], column)
            inside = np.sort(column[meets])
            if len(inside) and not meets[-1] and not np.isnan(point[place]):
                point[place] = space.domain.snapped(feature, inside[[len(inside) // 2]])[0]
    return space.undone(points)


def _meets(rule: Block, name: str, levels: Sequence[object] | None, column: Floats) -> Mask:
    """Mark the known values that meet a rule's condition on their feature, if it has one."""
    if name in rule.levels:
        allowed = set(map(label, rule.levels[name]))
        return np.isin(column, [code for code, level in enumerate(levels or ()) if label(level) in allowed])
    low, high = rule.bounds.get(name, (None, None))
    return (column >= (-np.inf if low is None else low)) & (column <= (np.inf if high is None else high))


def single_changes(space: ChangeSpace) -> Floats:
    """Change one column at a time: to each of its commonest categories, or to some quantiles of its numbers."""
    domain = space.domain
    parts = [np.empty((0, len(space.features)))]
    for place in np.flatnonzero(~np.isnan(space.own)):
        feature = int(space.features[place])
        values = domain.choices(feature)
        if len(values) > len(_QUANTILES) and domain.is_numeric[feature]:
            values = np.unique(domain.quantiles(feature, _QUANTILES))
        elif len(values) > _MOST_CATEGORIES:
            counts = np.unique(domain.values[:, feature], return_counts=True)[1][: len(values)]
            values = values[np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]]
        points = np.tile(space.own, (len(values), 1))
        points[:, place] = values
        parts.append(points)
    return np.vstack(parts)


def strengthened(space: ChangeSpace, starts: Floats, singles: Floats) -> Floats:
    """Give the starts the values that help most on their own, so that fewer columns are needed.

    Half of them get these values wherever they differ from the case, and half get only the numbers.
    """
    owners, places = np.nonzero(space.changed(singles))
    if not len(owners):
        return starts[:0]
    best = _best_of_each(places, space.leads(singles)[owners])
    strongest = space.own.copy()
    strongest[places[best]] = singles[owners[best], places[best]]
    takes = space.changed(starts) & space.changed(strongest)
    takes[::2] &= space.domain.is_numeric[space.features]
    return space.undone(np.vstack([strongest, np.where(takes, strongest, starts)]))


def cut_down(space: ChangeSpace, starts: Floats) -> Floats:
    """Take back each start's changes one by one, the least needed first. Returns every point on the way."""
    most = max(_MOST_CELLS // (len(space.case.values) * len(space.features)), 4)
    points = distinct(starts)
    points = points[:: -(-len(points) // most)]
    visited = []
    while len(points := points[space.changed(points).any(axis=1)]):
        visited.append(points)
        owners, places = np.nonzero(space.changed(points))
        steps = points[owners]
        steps[np.arange(len(steps)), places] = space.own[places]
        steps = space.undone(steps)
        points = distinct(steps[_best_of_each(owners, space.leads(steps))])
    return np.vstack([starts[:0], *visited])


def _best_of_each(owners: Rows, scores: Floats) -> Rows:
    """The position of each owner's highest score."""
    order = np.lexsort((-scores, owners))
    return np.asarray(order[np.unique(owners[order], return_index=True)[1]])
