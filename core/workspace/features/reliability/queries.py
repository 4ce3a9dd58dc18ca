"""Many cases at once: those of an uploaded file or, without one, the table's own unseen rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ....arrays import Floats, Mask, Rows
from ....data.export import with_columns
from ....data.interpret import read_like
from ....models.column import ColumnModel, ColumnOfAnswers
from ....models.confidence import Confidence
from ....models.model import model_for
from ....reliability.vicinity import Measures
from ...analysis import Analysis
from ...edits import Outcome, operation
from ...jobs.queue import Job
from ...jobs.spec import Work
from ...memo import remembered
from ...storage.store import Store
from ...workspace import Workspace
from ..shared.axes import column_key
from ..shared.selection import selected
from ..shared.side_tables import SideTable, side_cells, side_table
from ..shared.steps import Steps, rows_selection, selected_rows
from .jobs import MeasureQueries
from .scores import VERDICTS, Reliability


@dataclass(frozen=True, eq=False)
class Queries:
    name: str | None
    """The file's; None for the table's own rows."""
    rows: Rows
    """Positions in the file, or in the table."""
    cells: pd.DataFrame
    values: Floats
    report: pd.DataFrame

    @property
    def by_risk(self) -> Rows:
        """Places in this list, the riskiest first."""
        verdicts = self.report["verdict"].map(VERDICTS.index)
        return np.lexsort((-self.report["radius"], -self.report["strong_ru"] - self.report["weak_ru"], -verdicts))

    def with_scores(self) -> pd.DataFrame:
        return with_columns(self.cells, self.report)


@remembered(1)
def _read(analysis: Analysis, store: Store, table: SideTable) -> tuple[pd.DataFrame, Floats]:
    cells = side_cells(Work(analysis, store=store), table)
    return cells, analysis.cases.schema.to_values(read_like(analysis.table, cells, table.name))


@remembered(2)
def _answers(analysis: Analysis, store: Store, table: SideTable, model: Confidence) -> tuple[Floats, Floats]:
    cells, values = _read(analysis, store, table)
    if not isinstance(column := model.model, ColumnModel):
        return model.answer(values)
    if column.name not in cells:  # nobody else knows what that model would say
        return np.full(len(cells), -1 if column.classes else np.nan), np.full(len(cells), np.nan)
    own = replace(analysis.estimator(analysis.model_key), model=ColumnOfAnswers(cells[column.name]))
    return Confidence(model_for(own, analysis.cases, seed=0).as_it_is, []).answer(np.arange(len(cells)))


def query_job(reliability: Reliability) -> Job[Measures] | None:
    workspace, analysis = reliability.workspace, reliability.analysis
    if (table := side_table(workspace, analysis, "query")) is None:
        return None
    spec = MeasureQueries(reliability.settings.for_search(), table, reliability.trained_on)
    return workspace.jobs.ensure(analysis, spec)


def unseen_queries(reliability: Reliability) -> Queries:
    analysis, rows, trained = reliability.analysis, reliability.training.unseen, reliability.model_job.result
    values = analysis.cases.values[rows]
    report = reliability.report(values, reliability.measures.take(rows), trained.predicted[rows], trained.doubt[rows])
    return Queries(None, rows, analysis.cells.iloc[rows], values, report)


def scored_queries(reliability: Reliability) -> Queries:
    """Raises `InputError` while a job is still at work."""
    if (job := query_job(reliability)) is None:
        return unseen_queries(reliability)
    assert isinstance(job.spec, MeasureQueries)
    source = reliability.analysis, reliability.workspace.store, job.spec.table
    cells, values = _read(*source)
    report = reliability.report(values, job.result, *_answers(*source, reliability.confidence))
    return Queries(job.spec.table.name, np.arange(len(cells)), cells, values, report)


def selected_queries(workspace: Workspace, analysis: Analysis, queries: Queries, steps: Steps) -> Mask | None:
    """Those within the selection. A file's cases can follow only brushes on features; else None."""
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
def select_warned(workspace: Workspace, analysis: Analysis) -> Outcome:
    queries = unseen_queries(Reliability(workspace, analysis))
    warned = queries.rows[queries.report["verdict"] != VERDICTS[0]]
    return Outcome(select=rows_selection(analysis, warned, "the unseen cases with a warning"))
