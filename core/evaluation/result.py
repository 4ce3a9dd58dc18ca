"""The result of `evaluate`. Each part is computed when it is first asked for."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Rows
from ..checks.thin_classes import thin_class_notes
from ..errors import InputError
from ..reading.cells import unique_names
from ..reading.values import label
from ..summary import Summarized
from ..tables.cases import Cases
from ..tables.corrections import LabelChanges
from .answers import Judged, ModelPredictions
from .intervals import Resampling, Score
from .model_result import ModelResult
from .notes import evaluation_notes
from .periods import OverTime
from .scored_rows import ScoredRows


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The paired differences between two models on the same rows."""

    first: str
    second: str
    differences: dict[str, Score]
    """The first's scores minus the second's."""
    disagreements: Rows
    """The rows on which they name different classes; for a number, the tenth on which they differ most."""

    def __repr__(self) -> str:
        return f"<Comparison: {self.first} against {self.second}>"


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Summarized):
    """One or more models, all scored on the same rows."""

    cases: Cases
    predictions: list[ModelPredictions]
    judged: Judged
    positive_code: int | None
    _by: dict[str, "pd.Series[Any]"] = field(default_factory=dict)
    _reviewed: Floats | None = None
    """For every row of the table, whether the first model's review policy sends it to review; NaN if unknown."""
    over_time: OverTime | None = None
    """The first model's measures in each period, if a column of periods was named."""

    @cached_property
    def rows(self) -> Rows:
        """The positions of the scored rows. Those of a test set follow the table's own."""
        rows = self.judged.rows
        for predictions in self.predictions:
            rows = rows[predictions.answers.answered[rows]]
            if not len(rows):
                raise InputError(f"{predictions.model.title} has no prediction for any of the {self.judged.words}.")
        if self.cases.weights is not None and not self.cases.weights[rows].any():
            raise InputError(f"The weight of all {self.judged.words} is 0.")
        return rows

    @cached_property
    def _scored(self) -> ScoredRows:
        return ScoredRows(self.cases, self.judged, self.rows, self.positive_code)

    @cached_property
    def models(self) -> list[ModelResult]:
        """A result for each model, with the analysis's own model first."""
        names = unique_names([entry.model.name for entry in self.predictions], [])
        return [
            ModelResult(name, entry, self._scored, self._by, None if place else self._reviewed)
            for place, (name, entry) in enumerate(zip(names, self.predictions, strict=True))
        ]

    @property
    def positive(self) -> Any:
        """The positive class, or None unless the target has two classes."""
        return None if self.positive_code is None else (self.cases.classes or ())[self.positive_code]

    @property
    def label_changes(self) -> LabelChanges | None:
        """How many rows were corrected, left out and newly labelled, if any were."""
        return self.cases.label_changes

    @cached_property
    def corrected(self) -> "Evaluation | None":
        """The same predictions against the corrected labels, without the rows that were left out."""
        scored = self._scored.corrected
        return None if scored is None else Evaluation(scored.cases, self.predictions, scored.judged, self.positive_code)

    @property
    def is_cross_validated(self) -> bool:
        """Whether the predictions are cross-validated ones."""
        return self._scored.is_cross_validated

    @property
    def resampling(self) -> Resampling:
        """What computes the scores and their intervals."""
        return self._scored.resampling

    @property
    def baseline(self) -> dict[str, float | None]:
        """The scores of always predicting the mean, or the commonest class."""
        return self._scored.baseline

    def compare(self, first: ModelResult, second: ModelResult) -> Comparison:
        """Compare two models: the first's scores minus the second's, and the rows on which they disagree."""
        one = first.outcomes
        other = second.outcomes
        distances = np.abs(one.predicted - other.predicted)
        disagree = distances > (0 if one.classes else np.quantile(distances, 0.9))
        return Comparison(first.model, second.model, self.resampling.differences(one, other), self.rows[disagree])

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """A comparison of each pair of models."""
        return [self.compare(*pair) for pair in combinations(self.models, 2)]

    @property
    def notes(self) -> list[str]:
        """What a reader should know beside the scores: first the warnings about each model."""
        warnings = [warning.text for result in self.models for warning in result.warnings]
        return self._with_table_notes([*warnings, *self.score_notes])

    @cached_property
    def score_notes(self) -> list[str]:
        """The `notes` without the warnings, which the app and the report show in a place of their own."""
        return evaluation_notes(self)

    @property
    def thin_class_notes(self) -> list[str]:
        """The notes on classes that have too few scored rows."""
        return thin_class_notes(self.cases, self.rows, "The scored rows")

    def to_dict(self) -> dict[str, Any]:
        """The JSON of `surelens evaluate`."""
        comparisons = [
            {
                "first": one.first,
                "second": one.second,
                "differences": {name: asdict(score) for name, score in one.differences.items()},
                "disagreements": self._numbered(one.disagreements).tolist(),
            }
            for one in self.comparisons
        ]
        classes = self.cases.classes
        return {
            "rows": len(self.rows),
            "judged_on": self.judged.words,
            "classes": None if classes is None else list(map(label, classes)),
            "positive": None if self.positive is None else label(self.positive),
            "baseline": self.baseline,
            "label_changes": self.label_changes and asdict(self.label_changes),
            "models": [model._as_dict() for model in self.models],
            "comparisons": comparisons,
            "over_time": self.over_time and asdict(self.over_time),
            "notes": self.notes,
        }

    def _numbered(self, rows: Rows) -> Rows:
        """Number rows as the user does: those of a test set by their position in it."""
        return rows - (self.cases.structure.test_start or 0)

    def to_frame(self) -> pd.DataFrame:
        """A table of the scored rows: `row`, `target`, and each model's prediction and positive score."""
        cases = self.cases
        labels = self.cases.labels
        columns = [
            ("row", self._numbered(self.rows)),
            ("target", cases.y[self.rows] if labels is None else labels[cases.y[self.rows]]),
        ]
        for result in self.models:
            predicted = result.outcomes.predicted
            scores = result.predictions.answers.class_scores
            columns.append((f"{result.model} prediction", predicted if labels is None else labels[predicted]))
            if scores is not None and self.positive_code is not None:
                columns.append((f"{result.model} score", scores[self.rows, self.positive_code]))
        return pd.DataFrame(dict(columns))

    def __repr__(self) -> str:
        scores = ", ".join(repr(model)[1:-1] for model in self.models)
        return f"<Evaluation on {len(self.rows):,} {self.judged.words}: {scores}>"
