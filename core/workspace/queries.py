"""Many cases at once: those of an uploaded file or, without one, the table's own unseen rows."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask, Rows
from ..data.export import with_columns
from ..data.table import read_like
from ..models.confidence import Confidence
from ..reliability.vicinity import Measures
from .analysis import Analysis
from .axes import column_key
from .jobs import Job
from .reliability import VERDICTS, Reliability
from .selection import Steps, selected_rows
from .side_tables import side_cells, side_table
from .store import Store
from .workspace import Workspace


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


@lru_cache(maxsize=2)
def _read(store: Store, analysis: Analysis, name: str, key: str) -> tuple[pd.DataFrame, Floats]:
    cells = side_cells(store, analysis, {"name": name, "key": key})
    return cells, analysis.cases.schema.to_values(read_like(analysis.table, cells, name))


@lru_cache(maxsize=2)
def _answers(predictor: Confidence, store: Store, analysis: Analysis, name: str, key: str) -> tuple[Floats, Floats]:
    return predictor.answer(_read(store, analysis, name, key)[1])


def query_job(workspace: Workspace, reliability: Reliability) -> Job | None:
    if (table := side_table(workspace.store, reliability.analysis, "query")) is None:
        return None
    return reliability.job("query", table=table, queries=table["rows"])


def unseen_queries(reliability: Reliability) -> Queries:
    analysis, rows = reliability.analysis, reliability.training.unseen
    answers, values = (
        [column.to_numpy()[rows] for _, column in reliability.answers.items()],
        analysis.cases.values[rows],
    )
    report = reliability.report(values, reliability.measures.take(rows), *answers)
    return Queries(None, rows, analysis.cells.iloc[rows], values, report)


def scored_queries(workspace: Workspace, reliability: Reliability) -> Queries | None:
    """None while a job is still at work."""
    analysis, store, job = reliability.analysis, workspace.store, query_job(workspace, reliability)
    if not all(one.done for one in (job, reliability.search_job, reliability.model_job) if one):
        return None
    if job is None or (table := side_table(store, analysis, "query")) is None:
        return unseen_queries(reliability)
    source = store, analysis, table["name"], table["key"]
    cells, values = _read(*source)
    measures = Measures(*(column.to_numpy() for _, column in workspace.jobs.columns(job).items()))
    report = reliability.report(values, measures, *_answers(reliability.predictor, *source))
    return Queries(table["name"], np.arange(len(cells)), cells, values, report)


def selected_queries(workspace: Workspace, analysis: Analysis, queries: Queries, steps: Steps) -> Mask | None:
    """Those within the selection. A file's cases can follow only brushes on features; else None."""
    if not steps:
        return None
    if queries.name is None:
        return workspace.selected(analysis, steps)[queries.rows]
    columns = {
        column_key(analysis, name): column
        for name, column in zip(analysis.table.features, queries.values.T, strict=True)
    }
    if any("rows" in step or not step.get("brushes", {}).keys() <= columns.keys() for step in steps):
        return None
    return selected_rows(steps, len(queries.rows), columns.__getitem__)
