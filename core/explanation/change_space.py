"""The changed copies of one case among which a search moves, and what it asks about them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import Floats, Mask, Rows
from .decision import Goal
from .domain import Domain, are_same
from .formulas import Formula
from .refits import Refits
from .variants import CaseVariants

_COST_OF_FOLLOWING = 0.5


@dataclass(frozen=True, eq=False)
class ChangeSpace:
    """A case, its goal and the features that may change. A point is a row of values for those features alone."""

    case: CaseVariants
    goal: Goal
    domain: Domain
    features: Rows
    formulas: Sequence[Formula]
    """The formulas that the case has the values for. Their columns are not among `features`, but follow those."""
    is_locked: Mask

    @classmethod
    def of(cls, case: CaseVariants, goal: Goal, domain: Domain, is_locked: Mask) -> Self:
        """Let every feature change that is not locked, and does not follow from others."""
        formulas = [formula for formula in domain.formulas if not np.isnan(formula.residuals(case.values[None])[0])]
        features = np.setdiff1d(np.flatnonzero(~is_locked), [formula.feature for formula in formulas])
        return cls(case, goal, domain, features, formulas, is_locked)

    @cached_property
    def following(self) -> Rows:
        """The features that follow from others."""
        return np.array([formula.feature for formula in self.formulas], dtype=np.intp)

    @property
    def own(self) -> Floats:
        """The case itself, as a point."""
        return self.case.values[self.features]

    def whole(self, points: Floats) -> Floats:
        """Complete points with the case's other values. A value that its formula no longer allows follows it."""
        values = np.tile(self.case.values, (len(points), 1))
        values[:, self.features] = points
        for formula in self.formulas:
            if not self.is_locked[formula.feature]:
                solved = formula.solved(values)
                broken = formula.are_broken(values, self.case.values) & ~np.isnan(solved)
                values[broken, formula.feature] = self.domain.rounded(formula.feature, solved[broken])
        return values

    def changed(self, points: Floats) -> Mask:
        """Mark the values that are not the case's own."""
        return ~are_same(points, self.own)

    def costs(self, points: Floats) -> Floats:
        """Measure the size of each change: 1 for each column, and up to 1 more for how far it moves.

        A column that only follows counts as a half.
        """
        followers = self.whole(points)[:, self.following] != self.case.values[self.following]
        costs = self.changed(points).sum(axis=1) + _COST_OF_FOLLOWING * followers.sum(axis=1)
        for feature, column in zip(self.features.tolist(), points.T, strict=True):
            costs += self.domain.distances(feature, self.case.values[feature], column)
        return np.asarray(costs)

    def leads(self, points: Floats) -> Floats:
        """Score how strongly the model favours the goal at each point."""
        values = self.whole(points)
        is_class = self.goal.direction is None
        return self.goal.leads(self.case.class_scores(values) if is_class else self.case.predict(values))

    def meeting_goal(self, points: Floats) -> Floats:
        """Keep the points for which the model's prediction meets the goal."""
        return points[self.goal.is_met(self.case.predict(self.whole(points)))] if len(points) else points

    def agreement(self, points: Floats, refits: Refits | None, needed: int) -> Rows:
        """Count the refits that meet the goal at each point. A count stops once it cannot reach `needed`."""
        counts = np.zeros(len(points), dtype=np.intp)
        if refits is None:
            return counts
        learner = refits.learner_for(self.case, self.whole(points))
        for asked, estimator in enumerate(refits.estimators):
            alive = np.flatnonzero(counts + len(refits.estimators) - asked >= needed)
            if len(alive):
                counts[alive] += self.goal.is_met(learner.restored(estimator).predict(alive))
        return counts

    def conflicts(self, points: Floats) -> Mask:
        """Find the pairs of values that never occur together, as `Domain.conflicts` does."""
        return self.domain.conflicts(self.case.values, self.features, points, self.following)

    def possible(self, points: Floats) -> Floats:
        """Keep the points that break no tie or formula. A value may come or go only if a tied column needs that."""
        is_possible = ~self.conflicts(points).any(axis=(1, 2))
        values = self.whole(points)
        for formula in self.formulas:
            is_possible &= ~formula.are_broken(values, self.case.values)
        appears = np.isnan(points) != np.isnan(self.own)
        for place in np.flatnonzero(appears.any(axis=0)):
            without = points.copy()
            without[:, place] = self.own[place]
            is_possible &= ~appears[:, place] | self.conflicts(without).any(axis=(1, 2))
        return points[is_possible]

    def tied(self, point: Floats) -> Mask:
        """Mark the changed values that a changed category rules out, as having a line rules out a backup of "no line".

        Of columns that rule out each other's old values, the first one leads. A number only comes or goes in this way.
        """
        is_changed = self.changed(point)
        is_category = ~self.domain.is_numeric[self.features]
        may_follow = is_changed & (is_category | (np.isnan(point) != np.isnan(self.own)))
        is_tied = np.zeros(len(point), dtype=bool)
        for place in np.flatnonzero(is_changed & is_category):
            if not is_tied[place]:
                may_follow[place] = False
                alone = np.where(np.arange(len(point)) == place, point, self.own)
                is_tied |= may_follow & self.conflicts(alone[None])[0, place, :-1]
        return is_tied

    def spare(self, point: Floats, kept: Mask) -> Mask:
        """Mark changed values, other than the `kept`, that can all go back with the model still meeting the goal."""
        is_spare = np.zeros(len(point), dtype=bool)
        while len(places := np.flatnonzero(self.changed(point) & ~kept & ~is_spare)) > 1:
            steps = np.tile(np.where(is_spare, self.own, point), (len(places), 1))
            steps[np.arange(len(places)), places] = self.own[places]
            steps = self.meeting_goal(self.possible(steps))
            if not len(steps):
                break
            is_spare = self.changed(point) & ~self.changed(steps[self.leads(steps).argmax()])
        return is_spare

    def undone(self, points: Floats) -> Floats:
        """Take back each changed value that conflicts with an unchanged one, until none does."""
        points = points.copy()
        places = np.arange(len(points))
        while len(places):
            some = points[places]
            is_own = np.c_[~self.changed(some), np.ones(len(some), dtype=bool)]
            back = (self.conflicts(some) & is_own[:, None, :]).any(axis=2)
            points[places] = np.where(back, self.own, some)
            places = places[back.any(axis=1)]
        return points


def distinct(points: Floats) -> Floats:
    """Drop the repeats among points, and keep their order."""
    first = {point.tobytes(): place for place, point in reversed(list(enumerate(points)))}
    return points[sorted(first.values())]
