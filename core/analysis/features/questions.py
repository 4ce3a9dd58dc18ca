"""Answer `Analysis.features`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Mask
from ...errors import InputError, check_choice, check_range
from ...explanation.overall import Dependence, MeanContributions
from ...reading.values import label
from ...storage.state import AnalysisState
from ...summary import Summarized, Summary, with_summary
from ...tables.cases import Cases
from ..shared.selection import kept_selection, selected
from ..shared.table_notes import LazyTableNotes
from ..workspace import Workspace
from . import text
from .view import Features

_LISTED = 20


@dataclass(frozen=True, eq=False, repr=False)
class FeatureContributions(Summarized):
    """What a model relies on: each column's mean contribution, and the partial dependence on one feature."""

    model: str
    _means: MeanContributions
    _dependence: Dependence
    _cases: Cases
    _of_selection: bool

    @property
    def scale(self) -> str:
        """What is explained: a `probability`, a `decision score`, a `decision` or a `number`."""
        return self._means.scale

    @property
    def column(self) -> str:
        """The feature that `dependence` is about."""
        return self._dependence.column

    @property
    def contributions(self) -> pd.DataFrame:
        """Each column's `mean` size of contribution, the largest first, with the 95% CI if the cases were sampled."""
        columns = self._means.columns
        means = np.array([one.size for one in columns])
        margins = np.array([one.margin for one in columns], dtype=float)
        found = {"mean": means, "low": np.maximum(means - margins, 0), "high": means + margins}
        return pd.DataFrame(found, pd.Index([one.column for one in columns], name="column"))

    @property
    def dependence(self) -> pd.DataFrame:
        """The mean output at each value of `column`: for each class, or as the `prediction` of a number."""
        cases = self._cases
        levels = cases.schema.levels[cases.schema.names.index(self.column)]
        values: list[Any] = self._dependence.values
        if levels is not None:
            values = [label(levels[int(code)]) for code in values]
        elif self.column in cases.display.dates:
            values = [cases.display.exact(self.column, days) for days in values]
        names = ["prediction"] if cases.classes is None else list(map(label, cases.classes))
        return pd.DataFrame(self._dependence.outputs, pd.Index(values, name=self.column), names)

    @property
    def notes(self) -> list[str]:
        """The notes on the contributions and on the table."""
        return self._with_table_notes(self._means.notes)

    def to_dict(self) -> dict[str, Any]:
        """Give the JSON of `surelens features`."""
        dependence = self.dependence
        outputs = {name: [one if np.isfinite(one) else None for one in own] for name, own in dependence.items()}
        return {
            "model": self.model,
            "scale": self.scale,
            "rows": self._means.of,
            "explained": self._means.explained,
            "contributions": self.contributions.reset_index().replace(np.nan, None).to_dict("records"),
            "dependence": {"column": self.column, "values": dependence.index.tolist(), "outputs": outputs},
            "notes": self.notes,
        }

    def to_text(self) -> str:
        """Write both headlines, and the largest mean contributions."""
        rows = self._summary.rows
        width = max(len(name) for name, _ in rows)
        lines = [self.headline, "", *(f"  {name:<{width}}  {size}" for name, size in rows), ""]
        lines.append(text.contributions_caption(self._means, len(rows)))
        return "\n".join(
            [*lines, text.dependence_answer(self._dependence, self._cases, of_selection=self._of_selection)]
        )

    def __repr__(self) -> str:
        return f"<FeatureContributions: {self.headline}>"


def measure_features(
    workspace: Workspace, analysis: AnalysisState, settings: Mapping[str, Any], rows: Any
) -> FeatureContributions:
    """Measure the mean contributions and one partial dependence, for all rows, for some, or for the selection."""
    features = Features(workspace, analysis)
    if features.why_not_explained:
        raise InputError(features.why_not_explained)
    features.settings = features.settings.with_keywords(settings)
    if settings.get("column") is not None:
        check_choice("feature", settings["column"], analysis.table.features)
    chosen = None if rows is None else _marked(workspace, analysis, rows)
    means = features.contributions(chosen).result
    dependence = features.dependence(features.column(means), chosen).result
    cases = analysis.cases
    headline = text.contributions_answer(means, cases, features.model_title, of_selection=chosen is not None)
    listed = [[cases.display.column(one.column), text.size_words(one, means.scale)] for one in means.columns[:_LISTED]]
    summary = Summary(headline, ["Column", "Mean contribution"], listed, LazyTableNotes(analysis))
    return with_summary(
        FeatureContributions(features.model_title, means, dependence, cases, chosen is not None), summary
    )


def _marked(workspace: Workspace, analysis: AnalysisState, rows: Any) -> Mask:
    """Mark the rows that were asked for: by their positions, by a mask, or as the selection."""
    count = len(analysis.cells)
    if isinstance(rows, str):
        check_choice("value for rows", rows, ["selection"])
        marked = selected(workspace, analysis, kept_selection(workspace, analysis))
    elif (given := np.ravel(rows)).dtype == bool:
        if len(given) != count:
            raise InputError(f"rows marks {len(given):,} rows, but the table has {count:,}.")
        marked = given
    else:
        for row in given.tolist():
            check_range("A row", row, 0, count - 1, whole=True)
        marked = np.isin(np.arange(count), given)
    if not marked.any():
        raise InputError("No rows are selected.")
    return marked
