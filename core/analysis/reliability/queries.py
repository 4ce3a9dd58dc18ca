"""Score many cases at once: those of an uploaded file or, without one, the rows that the model is evaluated on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Floats, Mask, Rows
from ...evaluation.periods import OverTime
from ...jobs.job import Job
from ...jobs.spec import JobContext
from ...memo import memoized
from ...reading.cells import unique_names
from ...reading.values import label
from ...reliability.vicinity import Measures
from ...risk.assessor import Assessed
from ...risk.check import Check
from ...risk.predictions import further_columns
from ...risk.referral import Referral
from ...risk.scoring import probabilities
from ...splits.structured import splitter_of
from ...storage.state import AnalysisState
from ...storage.store import Store
from ...tables.choices import Choices
from ...tables.export import with_columns
from ...tables.new_rows import NewRows
from ...tables.opening import Opening
from ...tables.schema import UNSEEN
from ..edits import Outcome, operation
from ..shared.axes import column_key
from ..shared.kept import Typed, change_settings, kept_settings, typed_value
from ..shared.periods import kept_periods, period_column
from ..shared.selection import selected
from ..shared.side_tables import SideTable, add_queries, side_rows, side_table
from ..shared.steps import Steps, rows_selection, selected_rows
from ..workspace import Workspace
from .jobs import MeasureQueries
from .risk_jobs import AssessedFile, AssessFile, ExplainFile, FileReasons
from .scores import Reliability
from .settings import ScoreSettings

_KEY = "scoring"
_ROWS_TOGETHER = 50_000
"""The most rows of each side in an analysis of old and new rows together."""


@dataclass(frozen=True, eq=False)
class Queries:
    """A batch of cases with their verdicts and RU scores."""

    name: str | None
    """The file's name, or None for the table's own rows."""
    rows: Rows
    """Positions in the file, or in the table."""
    cells: pd.DataFrame
    values: Floats
    assessed: Assessed
    report: pd.DataFrame
    """The verdict, the row, the model's own confidence or spread, the RU scores, and the probability."""


@memoized(1)
def _read(analysis: AnalysisState, store: Store, table: SideTable) -> NewRows:
    return side_rows(JobContext(analysis, store=store), table)


@memoized(1)
def _verdicts(analysis: AnalysisState, referral: Referral, assessed: Assessed) -> pd.DataFrame:
    return referral.verdicts(assessed)


@memoized(1)
def _check(analysis: AnalysisState, referral: Referral, rows: NewRows, found: AssessedFile, name: str) -> Check:
    return referral.checked([(rows, _located(analysis, referral, rows, found))], lambda: name, drift=found.drift)


@memoized(1)
def _over_time(
    analysis: AnalysisState, referral: Referral, rows: NewRows, found: AssessedFile, column: str
) -> OverTime:
    pieces = [(rows, _located(analysis, referral, rows, found))]
    over_time = referral.checked(pieces, str, drift=found.drift, period=column).over_time
    assert over_time is not None
    return over_time


@memoized(1)
def _located(analysis: AnalysisState, referral: Referral, rows: NewRows, found: AssessedFile) -> Assessed:
    """Add the rows' blocks of the scope of use, which the job leaves out so that it serves every policy."""
    return referral.assessor.located(found.assessed, rows.values)


def _queries(
    reliability: Reliability, name: str | None, rows: Rows, read: NewRows, assessed: Assessed, measures: Measures
) -> Queries:
    scores = reliability.score(measures)
    uncertainty = assessed.predictions.uncertainty
    own = {"row": rows} | ({"spread": uncertainty} if reliability.regression else {"confidence": 1 - uncertainty})
    verdicts = _verdicts(reliability.analysis, reliability.referral, assessed).assign(**own)
    chances = probabilities(reliability.referral.assessor, assessed.predictions)
    report = pd.concat([verdicts, scores.assign(ru_mark=reliability.marks(scores)), chances], axis=1)
    return Queries(name, rows, read.cells, read.values, assessed, report)


def unseen_queries(reliability: Reliability) -> Queries:
    """Score the table's validation and test rows, or all its rows if they are cross-validated."""
    analysis = reliability.analysis
    unseen = reliability.referral.calibrated.unseen
    values = analysis.cases.values[unseen.rows]
    read = NewRows(analysis.cells.iloc[unseen.rows], values, np.zeros(values.shape, dtype=bool))
    return _queries(reliability, None, unseen.rows, read, unseen.assessed, reliability.measures.take(unseen.rows))


@dataclass(frozen=True)
class NewData:
    """An uploaded file of new cases, with the jobs that score it under the analysis's model and policy."""

    reliability: Reliability
    table: SideTable

    @classmethod
    def of(cls, reliability: Reliability) -> "NewData | None":
        """Find the analysis's uploaded file, if it has one."""
        table = side_table(reliability.workspace, reliability.analysis, "query")
        return None if table is None else cls(reliability, table)

    @property
    def measuring(self) -> Job[Measures]:
        """The job that measures the new rows' neighbourhoods for their RU scores."""
        own = self.reliability
        spec = MeasureQueries(own.settings.for_search(), self.table, own.trained_on)
        return own.workspace.jobs.ensure(own.analysis, spec)

    @property
    def judging(self) -> Job[AssessedFile]:
        """The job that predicts and assesses the new rows. It raises `InputError` until the model is trained."""
        own = self.reliability
        _ = self.reliability.model_job.result
        return own.workspace.jobs.ensure(own.analysis, self._scoring)

    @property
    def _scoring(self) -> AssessFile:
        own = self.reliability
        return AssessFile(own.analysis.model_key, self.table, own.trained_on, own.model_spec.saved)

    @property
    def settings(self) -> ScoreSettings:
        """The stored settings of the verdicts."""
        return score_settings(self.reliability.workspace, self.reliability.analysis)

    @property
    def can_be_explained(self) -> bool:
        """Whether the model itself is at hand, which reasons need."""
        analysis = self.reliability.analysis
        return not analysis.model(analysis.model_key).only_predictions

    @property
    def explaining(self) -> Job[FileReasons] | None:
        """The job that finds the reasons, if any are asked for. It raises `InputError` until the rows are scored."""
        if not self.settings.reasons or not self.can_be_explained:
            return None
        own = self.reliability
        _ = self.judging.result
        return own.workspace.jobs.ensure(own.analysis, ExplainFile(self._scoring, self.settings.reasons))

    @property
    def rows(self) -> NewRows:
        """The file's rows, read as the table was."""
        return _read(self.reliability.analysis, self.reliability.workspace.store, self.table)

    @property
    def check(self) -> Check:
        """The file's drift, its share in manual review, and its scores."""
        own = self.reliability
        return _check(own.analysis, own.referral, self.rows, self.judging.result, self.table.title)

    @property
    def period(self) -> str | None:
        """The file's column of dates or batches: the chosen one, or else the table's."""
        own = self.reliability
        chosen = kept_periods(own.workspace, own.analysis)
        return period_column(own.analysis, self.rows.cells.columns, chosen.new, chosen.table or None)

    def over_time(self, column: str) -> OverTime:
        """The measures of each period of one of the file's columns."""
        own = self.reliability
        return _over_time(own.analysis, own.referral, self.rows, self.judging.result, column)

    @property
    def queries(self) -> Queries:
        """The file's rows with their verdicts and RU scores."""
        own = self.reliability
        assessed = _located(own.analysis, own.referral, self.rows, self.judging.result)
        found = self.rows, assessed, self.measuring.result
        return _queries(self.reliability, self.table.title, np.arange(self.table.rows), *found)


def add_new_cases(workspace: Workspace, analysis: AnalysisState, path: Path, name: str) -> None:
    """Store a file of new cases with the analysis, in place of any earlier one."""
    add_queries(workspace, analysis, path, name, further_columns(analysis.model(analysis.model_key), analysis.cases))


def scored_queries(reliability: Reliability) -> Queries:
    """Score the uploaded file or, without one, the evaluated rows. Raises `InputError` while a job is running."""
    return new.queries if (new := NewData.of(reliability)) else unseen_queries(reliability)


def exported_queries(reliability: Reliability) -> pd.DataFrame:
    """Join the scored cases' own columns with their verdicts and scores, and with a file's reasons if asked for."""
    queries = scored_queries(reliability)
    new = NewData.of(reliability)
    job = None if new is None else new.explaining
    return with_columns(queries.cells, queries.report if job is None else queries.report.join(job.result.table))


def score_settings(workspace: Workspace, analysis: AnalysisState) -> ScoreSettings:
    """Read the stored settings of the verdicts on new cases."""
    return kept_settings(workspace, analysis, ScoreSettings, _KEY)


@operation(any_revision=True)
def change_scoring(workspace: Workspace, analysis: AnalysisState, name: str, value: Typed) -> None:
    """Change one setting of the verdicts on new cases."""
    change_settings(workspace, analysis, ScoreSettings, _KEY, **{name: typed_value(ScoreSettings(), name, value)})


def selected_queries(workspace: Workspace, analysis: AnalysisState, queries: Queries, steps: Steps) -> Mask | None:
    """Mark the cases within the selection, or return None if no selection applies.

    A file's cases can follow only brushes on features.
    """
    if not steps:
        return None
    if queries.name is None:
        return selected(workspace, analysis, steps)[queries.rows]
    columns = {
        column_key(analysis, name): column
        for name, column in zip(analysis.table.features, queries.values.T, strict=True)
    }
    if any("rows" in step or not step.get("brushes", {}).keys() <= columns.keys() for step in steps):
        return None
    return selected_rows(steps, len(queries.rows), columns.__getitem__)


@operation(redraws=None)
def select_referred(workspace: Workspace, analysis: AnalysisState) -> Outcome:
    """Select the test rows that go to manual review."""
    referral = Reliability(workspace, analysis).referral
    tested = referral.tested
    rows = tested.rows[referral.referred(tested.assessed)]
    return Outcome(select=rows_selection(analysis, rows, f"the {referral.tested_on} that go to manual review"))


@operation()
def open_together(workspace: Workspace, analysis: AnalysisState) -> Outcome | None:
    """Open the training rows and the new rows as one analysis, whose target says which of the two a row is."""
    reliability = Reliability(workspace, analysis)
    schema = analysis.cases.schema
    if (new := NewData.of(reliability)) is None:
        return None
    old = analysis.cases.values[splitter_of(analysis.cases).sample(reliability.training.rows, _ROWS_TOGETHER)]
    rows = new.rows.take(np.sort(np.random.default_rng(0).permutation(new.table.rows)[:_ROWS_TOGETHER]))
    columns = dict[str, Any]()
    for name, levels, column in zip(schema.names, schema.levels, np.vstack([old, rows.values]).T, strict=True):
        columns[name] = column
        if levels is not None:
            written = pd.Series(rows.cells[name].map(label).array, range(len(old), len(column)))
            known = pd.Series(list(map(label, levels))).reindex(column).reset_index(drop=True)
            columns[name] = known.mask(column == UNSEEN, written).astype("str")
    *_, target = unique_names([*schema.names, "old or new"], [])
    cells = pd.DataFrame(columns | {target: np.repeat(["old", "new"], [len(old), len(rows.values)])})
    choices = Choices(target, "classification", {name: analysis.table.kinds[name] for name in schema.names})
    return Outcome(
        open=workspace.store.add(Opening(f"{analysis.name} against {new.table.title}", cells, [], choices)).id
    )
