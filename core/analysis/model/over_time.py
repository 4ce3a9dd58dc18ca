"""The evaluated model over time, in the periods of one of the table's columns."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Rows
from ...errors import InputError, check_choice
from ...evaluation.periods import OverTime, period_places
from ...evaluation.result import Evaluation
from ...evaluation.scores import Outcomes
from ...evaluation.subgroups import Scored
from ...memo import memoized
from ...reading.cells import column_name
from ...risk.over_time import Followed, follow
from ...risk.referral import Referral
from ...risk.stability import Predicted, Stability
from ...storage.state import AnalysisState
from ...tables.arguments import is_name
from ...tables.structure import SplitKeys
from ..edits import Outcome, operation
from ..shared.periods import kept_periods, period_column
from ..shared.steps import rows_selection
from ..workspace import Workspace
from .judging import Judging
from .review import Review
from .subgroups import values_of


def measure_over_time(
    analysis: AnalysisState, evaluation: Evaluation, column: "pd.Series[Any]", referral: Referral | None
) -> OverTime:
    """Follow the first model through a column's periods. The `referral` says which rows are out of distribution."""
    cases = evaluation.cases
    rows = evaluation.rows
    result = evaluation.models[0]
    answers = result.predictions.answers

    def predicted(own: Rows) -> Predicted:
        ranks = None if answers.ranks is None else answers.ranks[own]
        classes = result.outcomes.classes
        return Predicted(own, Outcomes(cases.y[own], result.predictions.predicted[own], ranks, classes, cases.positive))

    if analysis.folds is None:
        training = predicted(analysis.split.pool)
        validation = predicted(analysis.split.stop)
    else:  # every row is a training row, and has a cross-validated prediction
        training = predicted(cases.labelled)
        validation = predicted(rows[:0])
    stability = Stability(cases, training, validation, [str(column.name)])
    outside, risk = np.full((2, len(cases.y)), np.nan)
    if referral is not None:
        unseen = referral.calibrated.unseen
        outside[unseen.rows] = unseen.assessed.outside
        risk[unseen.rows] = unseen.assessed.priority
    every = np.ones(len(rows), dtype=bool)
    binned = stability.binned(cases.values[rows], result.outcomes)
    # What a period's rows have in common by their time is what is measured here, so only their groups are clusters.
    scored = Scored(replace(cases, structure=SplitKeys(cases.structure.groups)), rows, result.outcomes)
    return follow(Followed(scored, column.iloc[rows], binned, every, every, outside[rows], risk[rows]), stability)


@memoized(2)
def _measured(analysis: AnalysisState, evaluation: Evaluation, column: str, referral: Referral | None) -> OverTime:
    return measure_over_time(analysis, evaluation, values_of(analysis, column), referral)


class Periods:
    """The periods of an analysis's scored rows, as they are stored at one moment."""

    def __init__(self, judging: Judging) -> None:
        self.judging = judging
        self.analysis = analysis = judging.analysis
        self.review = Review(judging)
        chosen = kept_periods(judging.workspace, analysis).table
        self.chosen = chosen if chosen in analysis.table.frame else None
        self.column = period_column(analysis, analysis.table.frame.columns, chosen)

    def asked(self, period: str | None) -> "pd.Series[Any] | None":
        """The column for the argument of `Analysis.evaluate`. By default, the one that was chosen on the page."""
        if period is None:
            return None if self.chosen is None else values_of(self.analysis, self.chosen)
        if not is_name(period):
            raise InputError("period is the name of a column of dates or batches. Add the values to the table.")
        check_choice("column", column_name(period), self.analysis.table.frame.columns)
        return values_of(self.analysis, column_name(period))

    def measured(self, column: str) -> OverTime:
        """The measures of each period. They have the share out of distribution once that is known."""
        return _measured(self.analysis, self.judging.alone(), column, self.review.referral)

    def rows_of(self, column: str) -> dict[str, Rows]:
        """The scored rows in each period of a column."""
        rows = self.judging.alone().rows
        _, places = period_places(values_of(self.analysis, column).iloc[rows])
        return {name: rows[own] for name, own in places.items()}


@operation(redraws=None)
def select_period(workspace: Workspace, analysis: AnalysisState, column: str, period: str) -> Outcome:
    """Select the scored rows of one period."""
    check_choice("column", column, analysis.cells.columns)
    judging = Judging(workspace, analysis)
    periods = Periods(judging).rows_of(column)
    check_choice("period", period, periods)
    words = f"the {judging.alone().judged.words} whose {column} is in {period}"
    return Outcome(select=rows_selection(analysis, periods[period], words))
