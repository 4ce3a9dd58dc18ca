"""The subgroups of an analysis: their columns and bands, their measures, and the edits to them."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Floats, Rows
from ...errors import InputError, check_choice
from ...evaluation.bands import banded, can_be_banded, limit_texts, limits_for
from ...evaluation.levels import level_places
from ...evaluation.model_result import ModelResult
from ...evaluation.result import Evaluation
from ...memo import memoized
from ...reading.cells import column_name
from ...reading.frames import as_pandas
from ...risk.referral import Referral
from ...storage.state import AnalysisState
from ...tables.arguments import column_for, is_name, named_columns
from ..edits import Outcome, operation
from ..shared.kept import Tick, change_settings
from ..shared.steps import rows_selection
from ..workspace import Workspace
from .judging import Judging
from .review import Review
from .settings import KEY, ModelSettings

_USUAL_COLUMNS = 3
_FEW_CATEGORIES = 12
_PERSONAL = re.compile(r"(?<![a-z])(?:sex|gender|race|ethnicity|age)(?![a-z])", re.IGNORECASE)

Cuts = tuple[tuple[str, tuple[float, ...]], ...]
"""Some columns' names, each with the limits of its bands."""


def values_of(analysis: AnalysisState, name: str) -> "pd.Series[Any]":
    """A column of the table, with dates as dates even where the model takes them as numbers."""
    column = analysis.table.frame[name]
    if name not in analysis.table.dates:
        return column
    return pd.Series((column * 86_400).round().to_numpy().astype("datetime64[s]"), column.index, name=name)


@memoized(1)
def _usual_columns(analysis: AnalysisState) -> tuple[str, ...]:
    """The columns that are shown until the user chooses: sex, age and the like, and then those with few categories."""
    table = analysis.table
    used = (table.target, *table.roles.columns, table.rule.split_by, table.rule.group, table.rule.time)
    names = [name for name in table.frame.columns if name not in used]

    def has_few_categories(name: str) -> bool:
        return table.kinds[name] == "categorical" and 1 < table.frame[name].nunique() <= _FEW_CATEGORIES

    few = list(filter(has_few_categories, names))
    personal = [name for name in names if _PERSONAL.search(name) and (name in few or table.kinds[name] == "numeric")]
    return tuple(dict.fromkeys([*personal, *few]))[:_USUAL_COLUMNS] or (table.features[0],)


@memoized(2)
def _measured(analysis: AnalysisState, evaluation: Evaluation, cuts: Cuts, referral: Referral | None) -> ModelResult:
    columns = {name: banded(values_of(analysis, name), limits) for name, limits in cuts}
    return with_subgroups(evaluation, columns, referral).models[0]


def with_subgroups(
    evaluation: Evaluation, columns: dict[str, "pd.Series[Any]"], referral: Referral | None
) -> Evaluation:
    """Add the columns to compare subgroups by and, if there is a review policy, the rows that it sends to review."""
    reviewed: Floats | None = None
    if referral is not None:
        unseen = referral.calibrated.unseen
        reviewed = np.full(len(evaluation.cases.y), np.nan)
        reviewed[unseen.rows] = referral.referred(unseen.assessed)
    return replace(evaluation, _by=columns, _reviewed=reviewed)


class Subgroups:
    """The subgroups that an analysis keeps, as they are stored at one moment."""

    def __init__(self, judging: Judging) -> None:
        self.judging = judging
        self.analysis = judging.analysis
        self.review = Review(judging)

    @cached_property
    def chosen(self) -> tuple[str, ...]:
        """The columns that the user chose, as far as the table has them."""
        by = self.judging.settings.by
        names = (by,) if isinstance(by, str) else by or ()
        return tuple(name for name in names if name in self.analysis.table.frame)

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns on the page and in the report: the chosen ones, or else the usual ones."""
        return self.chosen or _usual_columns(self.analysis)

    def limits(self, name: str) -> tuple[float, ...]:
        """The limits between a column's bands. Empty unless the user has set some that still apply."""
        limits = self.judging.settings.bands.get(name, ())
        return limits if limits and can_be_banded(values_of(self.analysis, name)) else ()

    def limit_texts(self, name: str) -> list[str]:
        """The limits between a column's bands, as they are typed."""
        return limit_texts(values_of(self.analysis, name), self.limits(name))

    @cached_property
    def result(self) -> ModelResult:
        """The model with its `levels` and `gaps`. They have the share in manual review once that is known."""
        cuts = tuple((name, self.limits(name)) for name in self.columns)
        return _measured(self.analysis, self.judging.alone(), cuts, self.review.referral)

    def rows_of(self, name: str) -> dict[str, Rows]:
        """The scored rows in each subgroup of a column."""
        rows = self.judging.alone().rows
        column = banded(values_of(self.analysis, name), self.limits(name))
        return {level: rows[places] for level, places in level_places(column.iloc[rows]).items()}

    def asked(self, by: Any, bands: Any) -> dict[str, "pd.Series[Any]"]:
        """The columns for the arguments of `Analysis.evaluate`, cut into their bands."""
        if bands is not None and not isinstance(bands, Mapping):
            raise InputError("bands maps a column's name to the limits between its bands, as in {'age': [40, 65]}.")
        given = {column_name(name): limits for name, limits in (bands or {}).items()}
        wanted = dict(named_columns(list(self.chosen) if by is None else by, "by"))
        wanted |= {name: name for name in given if name not in wanted}
        frame = self.analysis.table.frame
        columns = {}
        for name, values in wanted.items():
            limits: tuple[float, ...] = ()
            if is_name(values):
                check_choice("column", column_name(values), frame.columns)
                column = values_of(self.analysis, column_name(values))
                limits = self.limits(column_name(values))
            else:
                column = column_for(frame, as_pandas(values), "by").rename(name)
            columns[name] = banded(column, limits_for(column, given[name]) if name in given else limits)
        return columns


@operation(any_revision=True)
def set_by(workspace: Workspace, analysis: AnalysisState, value: Tick) -> None:
    """Add a column to those whose subgroups are compared, or remove it."""
    check_choice("column", value.item, analysis.cells.columns)
    columns = value.applied(Subgroups(Judging(workspace, analysis)).columns)
    change_settings(workspace, analysis, ModelSettings, KEY, by=columns or None)


@operation(any_revision=True)
def set_bands(workspace: Workspace, analysis: AnalysisState, column: str, value: str) -> None:
    """Set the limits between a column's bands. An empty value restores the automatic ones."""
    check_choice("column", column, analysis.cells.columns)
    judging = Judging(workspace, analysis)
    bands = judging.settings.bands | {column: limits_for(values_of(analysis, column), value)}
    kept = {name: limits for name, limits in bands.items() if limits}
    change_settings(workspace, analysis, ModelSettings, KEY, by=Subgroups(judging).columns, bands=kept)


@operation(redraws=None)
def select_level(workspace: Workspace, analysis: AnalysisState, column: str, level: str) -> Outcome:
    """Select the scored rows of one subgroup."""
    check_choice("column", column, analysis.cells.columns)
    judging = Judging(workspace, analysis)
    levels = Subgroups(judging).rows_of(column)
    check_choice("subgroup", level, levels)
    words = f"the {judging.alone().judged.words} whose {column} is {level}"
    return Outcome(select=rows_selection(analysis, levels[level], words))
