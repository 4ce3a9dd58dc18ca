"""Follow a model through the periods of a column: in the table's scored rows, or in new rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import AnyArray, Floats, Mask, Rows
from ..errors import check_choice
from ..evaluation.gaps import TREATMENT, compared_measures, gaps_between
from ..evaluation.intervals import Score
from ..evaluation.periods import MISSING, OverTime, Period, period_places
from ..evaluation.scores import Outcomes
from ..evaluation.subgroups import Level, Scored
from ..reading.cells import MISSING_SPELLINGS
from ..tables.groups import group_codes
from ..tables.new_rows import NewRows
from ..tables.structure import SplitKeys
from .assessor import Assessed, Assessor
from .calibrated import CalibratedModel
from .drift import effective_size
from .performance import error_among
from .predictions import Predictions
from .stability import Predicted, Stability


@dataclass(frozen=True, eq=False)
class Followed:
    """The rows that are followed over time. Each array has an entry for each of them."""

    scored: Scored
    column: "pd.Series[Any]"
    binned: AnyArray
    answered: Mask
    labelled: Mask
    """Whether a row has a target and a prediction. A class that the table lacks has the code after its last."""
    outside: Floats
    """1 for a row that is unlike the training data, and 0 for another; NaN where that is not known."""
    risk: Floats
    """The chance of error. It is not finite for a row that is outside, or has none."""
    rows_a_case: float = 1
    """How many rows a case is taken to have, if their groups are not known."""


def follow(rows: Followed, stability: Stability) -> OverTime:
    """Measure each period of some rows, and the gaps between the periods."""
    name = str(rows.column.name)
    unit, places = period_places(rows.column)
    outcomes = rows.scored.outcomes
    levels = [_level(rows, period, own) for period, own in places.items()]
    periods = [_period(rows, stability, level, places[level.level], len(places)) for level in levels]
    compared = [measure for measure in compared_measures(outcomes) if measure not in TREATMENT]
    measures = [measure for measure in compared if any(measure in level.metrics for level in levels)]
    gaps = gaps_between({name: [level for level in levels if level.level != MISSING]}, measures)
    return OverTime(name, unit, not outcomes.classes, measures, stability.reference, periods, gaps)


def _level(rows: Followed, name: str, places: Rows) -> Level:
    """Measure a period as a subgroup, on those of its rows whose target is a number or a class of the table."""
    outcomes = rows.scored.outcomes
    known = places[rows.labelled[places]]
    if outcomes.classes:
        known = known[outcomes.truth[known] < outcomes.classes]
    if not rows.scored.count(known):
        return Level(name, 0, metrics={}, effective_size=0, too_small=True, too_few=[])
    return rows.scored.level(name, known)


def _period(rows: Followed, stability: Stability, level: Level, places: Rows, periods: int) -> Period:
    scored = rows.scored
    cases = scored.cases
    outcomes = scored.outcomes
    groups = cases.structure.groups
    size = len(places) / rows.rows_a_case if groups is None else effective_size(groups[scored.rows[places]])
    answered = places[rows.answered[places]]
    labelled = places[rows.labelled[places]]
    selection_rate = Score(None)
    if outcomes.positive is not None:
        selection_rate = scored.share(answered, outcomes.predicted[answered] == outcomes.positive)
    with_any_class = cases if cases.classes is None else replace(cases, classes=(*cases.classes, None))
    weights = np.ones(len(places)) if cases.weights is None else cases.weights[scored.rows[places]]
    prediction_shift, column_shift = stability.shifts(rows.binned[answered], min(size, len(answered)), periods)
    return Period(
        period=level.level,
        size=len(places),
        cases=size,
        labelled=len(labelled),
        error=error_among(with_any_class, scored.rows[labelled], outcomes.predicted[labelled]),
        expected_error=_mean_of_known(rows.risk[places], weights),
        selection_rate=selection_rate,
        outside=_mean_of_known(rows.outside[places], np.ones(len(places))),
        prediction_shift=prediction_shift,
        column_shift=column_shift,
        metrics=level.metrics,
        effective_size=level.effective_size,
        too_small=level.too_small,
        too_few=level.too_few,
    )


def _mean_of_known(values: Floats, weights: Floats) -> float | None:
    known = np.isfinite(values)
    return float(np.average(values[known], weights=weights[known])) if weights[known].any() else None


class PeriodTally:
    """Keeps what the periods need of each piece of new rows: a few numbers a row, and a byte for each feature."""

    def __init__(self, assessor: Assessor, calibrated: CalibratedModel, column: str) -> None:
        self._column = column
        self._reader = assessor.neighbor_search.reader
        self._cases = cases = assessor.learner.cases
        self._are_probabilities = assessor.confidence.model.gives_probabilities
        training = assessor.neighbor_search.training
        validation = calibrated.calibration
        self._stability = Stability(
            cases,
            Predicted(training, self._outcomes(cases.y[training], Predictions.by(assessor.confidence, training))),
            Predicted(validation.rows, self._outcomes(cases.y[validation.rows], validation.assessed.predictions)),
            [column],
        )
        self._pieces: list[pd.DataFrame] = []
        self._predictions: list[tuple[Rows, Predictions]] = []
        self._binned: list[AnyArray] = []

    def _outcomes(self, truth: AnyArray, predictions: Predictions) -> Outcomes:
        cases = self._cases
        ranks = predictions.ranks
        classes = len(cases.classes or ())
        return Outcomes(truth, predictions.predicted, ranks, classes, cases.positive, self._are_probabilities)

    def add(self, rows: NewRows, assessed: Assessed, targets: "pd.Series[Any] | None") -> None:
        """Take in one piece of assessed rows."""
        check_choice("column of the new rows called", self._column, rows.cells.columns)
        reader = self._reader
        cells = rows.cells.reset_index(drop=True)
        truth = np.full(len(cells), np.nan)
        if targets is not None:
            truth, is_odd = reader.answers(targets, rows.marks)
            if self._cases.classes:
                truth = np.where(is_odd, len(self._cases.classes), truth)
        period = cells[self._column]
        piece = pd.DataFrame({"period": period.mask(period.isin(MISSING_SPELLINGS)), "truth": truth})
        piece = piece.assign(outside=assessed.outside, risk=assessed.priority, answered=~np.isnan(assessed.risk))
        if (weights := reader.weights(rows)) is not None:
            piece["weight"] = weights
        if reader.group in cells:
            piece["subject"] = cells[reader.group].astype("str")
        start = sum(map(len, self._pieces))
        self._pieces.append(piece)
        self._predictions.append((start + np.arange(len(piece)), assessed.predictions))
        self._binned.append(self._stability.binned(rows.values, self._outcomes(truth, assessed.predictions)))

    def over_time(self, *, has_targets: bool) -> OverTime:
        """Measure each period. Without `has_targets`, whatever stands in the target's column is left aside."""
        rows = pd.concat(self._pieces, ignore_index=True)
        table = self._cases
        answered = rows["answered"].to_numpy()
        truth = rows["truth"].fillna(0).to_numpy(dtype=np.intp if table.classes else float)
        groups = group_codes(rows["subject"], stem=self._reader.stem) if "subject" in rows else None
        weights = rows["weight"].to_numpy() if "weight" in rows else None
        cases = replace(table, y=truth, weights=weights, structure=SplitKeys(groups))
        own_groups = table.structure.groups
        followed = Followed(
            Scored(cases, np.arange(len(rows)), self._outcomes(truth, Predictions.joined(self._predictions))),
            rows["period"].rename(self._column),
            np.vstack(self._binned),
            answered,
            answered & rows["truth"].notna().to_numpy() & has_targets,
            rows["outside"].to_numpy(dtype=float),
            rows["risk"].to_numpy(),
            1 if own_groups is None else len(own_groups) / effective_size(own_groups),
        )
        return follow(followed, self._stability)
