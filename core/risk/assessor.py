"""A model with its training rows, which tells of any case how risky its prediction is and whether it is outside."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import AnyArray, Floats, Mask, Rows
from ..data.new_rows import NewRows, RowReader
from ..data.schema import UNSEEN
from ..models.confidence import Confidence
from ..models.learner import Learner
from ..reliability.vicinity import Measures, Search, Vicinities
from .asking import Said, ask, confidence_of
from .curve import NEAR, WIDE, RiskCurve, Signs
from .outside import Familiar

_FARTHEST = 1e6
"""In ranges. The square of a wilder number could overflow."""
_ENCODED_CELLS = 2_000_000
_TELLING_SHARE, _FEATURES_NAMED = 0.1, 3


@dataclass(frozen=True, eq=False)
class Nearby:
    """The training rows nearest to some cases."""

    places: Rows
    measures: Measures
    """As for RU scores with their default settings."""

    def take(self, places: AnyArray) -> "Nearby":
        return Nearby(self.places[places], self.measures.take(places))


class Surroundings:
    def __init__(self, reader: RowReader, training: Rows) -> None:
        self.reader, self.training = reader, training
        self._vicinities = Vicinities(reader.cases, training, Search(WIDE))
        self.familiar = Familiar(reader.cases, training)

    @property
    def near(self) -> int:
        return min(NEAR, self._vicinities.search.k)

    def of_rows(self, rows: Rows) -> Nearby:
        """A row's own group is none of its neighbours."""
        return self.of_values(self.reader.cases.values[rows], self._vicinities.left_out_by(rows))

    def of_values(self, values: Floats, leave_out: Rows | None = None) -> Nearby:
        vicinities, places, measures = self._vicinities, [], []
        step = max(_ENCODED_CELLS // vicinities.encoder.width, 1)
        for part in (slice(start, start + step) for start in range(0, len(values), step)):
            points = self._points(values[part])
            distances, found = vicinities.nearest(points, None if leave_out is None else leave_out[part])
            places.append(found)
            measures.append(list(vars(vicinities.measures_of(points, distances[:, :NEAR], found[:, :NEAR])).values()))
        return Nearby(np.vstack(places), Measures(*np.hstack(measures)))

    def _points(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return self._vicinities.encoder.transform(values).clip(-_FARTHEST, _FARTHEST)

    def signs(self, said: Said, nearby: Nearby) -> Signs:
        targets = self.reader.cases.y[self.training][nearby.places]
        return Signs.of(said.predicted, said.doubt, nearby.measures.radius, targets)

    def apart(self, values: Floats, places: Rows) -> Rows:
        """The features that most set one case apart from its neighbours."""
        vicinities = self._vicinities
        gaps = ((vicinities.points[places[:NEAR]] - self._points(values[None])) ** 2).mean(axis=0)
        shares = np.bincount(vicinities.encoder.features, gaps, len(values)) / (gaps.sum() or 1)
        most = np.argsort(-shares, kind="stable")[:_FEATURES_NAMED]
        return np.asarray(most[shares[most] >= _TELLING_SHARE])


@dataclass(frozen=True, eq=False)
class Assessed:
    """Some cases, before a policy has said which are referred."""

    said: Said
    risk: Floats
    """NaN without a prediction."""
    differing: Floats
    """`Signs.near`."""
    why_outside: AnyArray
    """Empty text for a case that is inside."""
    measures: Measures

    @property
    def outside(self) -> Mask:
        return np.asarray(self.why_outside != "")

    @property
    def urgency(self) -> Floats:
        """The risk, but endless where a case is referred whatever the policy."""
        return np.where(self.outside | np.isnan(self.risk), np.inf, self.risk)

    @property
    def by_risk(self) -> Rows:
        """Their places: those that are outside, and then the others, the riskiest first."""
        return np.lexsort((-np.nan_to_num(self.risk, nan=np.inf), -self.urgency))

    def take(self, places: AnyArray) -> "Assessed":
        parts = self.risk[places], self.differing[places], self.why_outside[places]
        return Assessed(self.said.take(places), *parts, self.measures.take(places))

    @classmethod
    def joined(cls, parts: Sequence["Assessed"]) -> "Assessed":
        ends = np.cumsum([len(one.risk) for one in parts])
        said = Said.joined(
            [(np.arange(end - len(one.risk), end), one.said) for one, end in zip(parts, ends, strict=True)]
        )
        risk, differing, why = (
            np.concatenate([getattr(one, name) for one in parts]) for name in ("risk", "differing", "why_outside")
        )
        return cls(
            said, risk, differing, why, Measures(*np.hstack([list(vars(one.measures).values()) for one in parts]))
        )


@dataclass(frozen=True, eq=False)
class Learned:
    """All that an `Assessor` needs besides the table."""

    estimators: list[Any]
    """The model's own, and then its committee's; none for a column of predictions."""
    curve: RiskCurve
    usual_radius: float


@dataclass(frozen=True, eq=False)
class Assessor:
    learner: Learner
    surroundings: Surroundings
    learned: Learned

    @cached_property
    def confidence(self) -> Confidence:
        return confidence_of(self.learner, self.learned.estimators)

    def of_rows(self, rows: Rows, said: Said | None = None, nearby: Nearby | None = None) -> Assessed:
        """Of the table. What is known of them already need not be worked out again."""
        said, nearby = said or Said.by(self.confidence, rows), nearby or self.surroundings.of_rows(rows)
        return self._assess(self.learner.cases.values[rows], None, said, nearby)

    def of_new(self, rows: NewRows) -> Assessed:
        values, surroundings = rows.values, self.surroundings
        is_category, far = ~self.learner.cases.schema.is_numeric, surroundings.familiar.oddities(values)
        oddities = np.select(
            [np.isnan(values), is_category & (far.new | (values == UNSEEN)), np.abs(values) > 1e30],
            [-2, values - 2, -1],
        )
        said = ask(self.learner, self.learned.estimators, surroundings.reader, rows, oddities)
        return self._assess(values, rows, said, surroundings.of_values(values))

    def _assess(self, values: Floats, written: NewRows | None, said: Said, nearby: Nearby) -> Assessed:
        surroundings, answered = self.surroundings, said.failures == ""
        signs, risk = surroundings.signs(said, nearby), np.full(len(values), np.nan)
        risk[answered] = self.learned.curve.risk(signs.take(answered))
        remote = nearby.measures.radius > self.learned.usual_radius
        why = surroundings.familiar.reasons(
            surroundings.reader,
            values,
            written,
            remote,
            lambda row: surroundings.apart(values[row], nearby.places[row]),
        )
        return Assessed(said, risk, signs.near, why, nearby.measures)
