"""The main reasons for a decision: the columns that push hardest towards it, each with the case's value."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import AnyArray, Rows
from ..parallel import Progress, Workers, no_progress
from ..reading.values import label
from ..risk.assessor import Assessor
from ..tables.new_rows import NewRows, RowReader
from ..tables.schema import UNSEEN
from .contributions import Contributions, Explainer

_NEGLIGIBLE = 0.02
"""A column is no reason if it pushes by less than this share of the case's largest contribution."""


@dataclass(frozen=True, eq=False)
class Reasons:
    """Finds the reasons for one model's decisions. Its explainer is made when it is first needed."""

    assessor: Assessor
    seed: int

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer.of(self.assessor, self.seed)

    def __call__(
        self, rows: NewRows, predicted: AnyArray, count: int, workers: Workers = 1, progress: Progress = no_progress
    ) -> pd.DataFrame:
        """Tabulate `reason_1` to `reason_N`. A cell is empty if no further column pushes towards the decision."""
        found = self._explainer.of_new(rows, workers, progress)
        reader = self.assessor.neighbor_search.reader
        texts = np.full((len(predicted), count), "", dtype=object)
        for row, columns in enumerate(strongest_columns(found, predicted, count)):
            for rank, column in enumerate(columns.tolist()):
                texts[row, rank] = _reason(reader, rows, row, column, found.columns[column])
        return pd.DataFrame(texts, columns=[f"reason_{rank + 1}" for rank in range(count)], dtype="str")


def strongest_columns(found: Contributions, predicted: AnyArray, count: int) -> list[Rows]:
    """List for each case up to `count` columns that push towards its decision, the strongest first.

    For a number, they push the way in which the prediction departs from the base.
    """
    if found.scale == "number":
        direction = np.sign(predicted - found.base)
    else:
        direction = np.select([predicted < 0, predicted == found.explained], [0, 1], -1)
    pushes = np.nan_to_num(found.values * direction[:, None])
    ranked = np.argsort(-pushes, axis=1, kind="stable")[:, :count]
    is_reason = pushes > _NEGLIGIBLE * np.abs(pushes).max(axis=1, keepdims=True)
    return [columns[marks[columns]] for columns, marks in zip(ranked, is_reason, strict=True)]


def _reason(reader: RowReader, rows: NewRows, row: int, column: int, name: str) -> str:
    """Write one column with a case's value, as `tenure = 2` or `age is missing`."""
    schema = reader.cases.schema
    is_feature = column < len(schema.names)
    value = rows.values[row, column] if is_feature else rows.cells[name].iloc[row]
    if pd.isna(value):
        return f"{name} is missing"
    if is_feature and (schema.is_numeric[column] or value != UNSEEN):
        return f"{name} = {reader.words(column, value)}"
    return f"{name} = {label(rows.cells[name].iloc[row])}"
