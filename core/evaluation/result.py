"""The result of `evaluate`. Each part is computed when it is first asked for."""

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import AnyArray, Floats, Rows
from ..checks.thin_classes import thin_class_notes
from ..checks.warning import DataWarning
from ..errors import InputError
from ..models.metrics import confusion
from ..reading.cells import unique_names
from ..reading.values import label
from ..summary import Summarized
from ..tables.cases import Cases
from ..tables.corrections import LabelChanges
from .answers import Judged, ModelPredictions
from .cutoffs import Tradeoff
from .gaps import Gap, compared_measures, gaps_between, in_performance, largest_real
from .intervals import Resampling, Score
from .levels import CalibrationBin, calibration
from .net_benefit import NetBenefit, decision_curve, useful_thresholds
from .notes import evaluation_notes
from .periods import OverTime
from .scores import IDEALS, TITLES, Outcomes
from .segments import Segment, weak_segments
from .subgroups import Level, Scored
from .warnings import model_warnings


@dataclass(frozen=True, eq=False, repr=False)
class ModelResult:
    """One model's scores, calibration, subgroups and weak segments within an evaluation."""

    model: str
    predictions: ModelPredictions
    _evaluation: "Evaluation"

    @property
    def title(self) -> str:
        """The model's name as it is shown, with its threshold and whether it was refitted."""
        return self.predictions.model.words()

    @property
    def refitted(self) -> bool:
        """Whether the model was trained here, and is not the user's own as fitted."""
        return not self.predictions.model.is_as_fitted

    @property
    def cutoff(self) -> float | None:
        """The threshold in force, or None if the model decides by itself."""
        cutoff = self.predictions.model.cutoff
        return None if cutoff is None or self.predictions.answers.ranks is None else cutoff.value

    @cached_property
    def outcomes(self) -> Outcomes:
        """The targets and the predictions of the scored rows."""
        evaluation = self._evaluation
        answers = self.predictions.answers
        ranks = None if answers.ranks is None else answers.ranks[evaluation.rows]
        return evaluation._outcomes_of(self.predictions.predicted[evaluation.rows], ranks, answers.are_probabilities)

    @cached_property
    def metrics(self) -> dict[str, Score]:
        """Each score with its 95% interval, by name. Those that no threshold moves come first."""
        scores = self._evaluation.resampling.scores(self.outcomes)
        return {name: scores[name] for name in TITLES if name in scores}

    @property
    def lead_metric(self) -> str:
        """The score that a headline gives. Where the model has scores, that is the AUC, which no threshold moves."""
        if not self.outcomes.classes:
            return "mean_absolute_error"
        if self.metrics.get("roc_auc", Score(None)).value is not None:
            return "roc_auc"
        has_both = self.outcomes.positive is not None and np.ptp(self.outcomes.truth) > 0
        return "balanced_accuracy" if has_both else "accuracy"

    @property
    def corrected_metrics(self) -> dict[str, Score] | None:
        """The same predictions' scores against the corrected labels. None unless labels were changed."""
        corrected = self._evaluation.corrected
        return None if corrected is None else corrected.models[self._evaluation.models.index(self)].metrics

    @property
    def ranks_backwards(self) -> bool:
        """Whether the AUC is clearly below 0.5, as when the probabilities are of the other class."""
        return "roc_auc" in self.metrics and (self.metrics["roc_auc"].high or 1) < 0.5

    @property
    def target_sensitivity(self) -> float | None:
        """The sensitivity that the threshold was chosen for, if it was chosen for one."""
        cutoff = self.predictions.model.cutoff
        return None if cutoff is None else cutoff.sensitivity

    @property
    def misses_target_sensitivity(self) -> bool:
        """Whether the sensitivity on the scored rows falls short of the target."""
        target = self.target_sensitivity
        sensitivity = self.metrics["recall"].value if target else None
        return target is not None and sensitivity is not None and round(sensitivity, 12) < target

    @property
    def confusion(self) -> list[list[int]] | None:
        """The unweighted confusion matrix, with a row for each actual class. None for a numeric target."""
        outcomes = self.outcomes
        return confusion(outcomes.truth, outcomes.predicted, outcomes.classes).tolist() if outcomes.classes else None

    @cached_property
    def calibration(self) -> list[CalibrationBin]:
        """The bins of the calibration curve. Empty unless the model gives probabilities."""
        evaluation = self._evaluation
        probabilities = self.outcomes.probabilities
        if probabilities is None:
            return []
        return calibration(
            evaluation.cases,
            evaluation.rows,
            self.outcomes,
            probabilities,
            cross_validated=evaluation.is_cross_validated,
        )

    @cached_property
    def tradeoff(self) -> Tradeoff | None:
        """The scored rows' scores for the positive class. None without two classes, or without scores."""
        evaluation = self._evaluation
        positive = evaluation.positive_code
        scores = None if positive is None else self.predictions.answers.class_scores
        if scores is None:
            return None
        rows = evaluation.rows
        return Tradeoff(scores[rows, positive], self.outcomes.truth == positive, evaluation.resampling.weights, rows)

    @cached_property
    def threshold(self) -> float | None:
        """The `cutoff`, or else the threshold that best reproduces the model's own decisions. None if none applies."""
        if self.tradeoff is None or self.cutoff is not None:
            return self.cutoff
        return self.tradeoff.cutoff_behind(self.outcomes.predicted == self.outcomes.positive)

    @cached_property
    def warnings(self) -> list[DataWarning]:
        """The warnings that the model is no better than the baseline, or that it never predicts some class."""
        return list(model_warnings(self._evaluation, self))

    @cached_property
    def net_benefit(self) -> list[NetBenefit]:
        """The decision curve. Empty without probabilities of two classes."""
        return decision_curve(self.tradeoff) if self.tradeoff and self.outcomes.are_probabilities else []

    @cached_property
    def useful_thresholds(self) -> tuple[float, float] | None:
        """The range of thresholds in which the net benefit is clearly above that of treating all and none, if any."""
        if self.tradeoff is None or not self.net_benefit:
            return None
        return useful_thresholds(self.tradeoff, self._evaluation.resampling)

    @cached_property
    def losses(self) -> Floats:
        """The loss of every row of the table. It is NaN unless the row was predicted without being trained on."""
        cases = self._evaluation.cases
        predictions = self.predictions
        losses = np.full(len(cases.y), np.nan)
        if predictions.out_of_fold is not None:
            rows = np.flatnonzero(predictions.out_of_fold.answered)
            folded = predictions.out_of_fold.decided(predictions.model.cutoff)[rows]
            losses[rows] = Outcomes(cases.y[rows], folded, None, self.outcomes.classes, None).losses
        losses[self._evaluation.rows] = self.outcomes.losses
        return losses

    @cached_property
    def segments(self) -> list[Segment]:
        """The weak segments, on which the model is clearly worse. The strongest finding comes first."""
        return weak_segments(self._evaluation.cases, np.flatnonzero(~np.isnan(self.losses)), self.losses)

    def levels_of(self, column: "pd.Series[Any]") -> list[Level]:
        """Measure each subgroup of a column that has a value for every row of the table."""
        evaluation = self._evaluation
        reviewed = evaluation._reviewed if self is evaluation.models[0] else None
        rows = evaluation.rows
        return Scored(evaluation.cases, rows, self.outcomes, None if reviewed is None else reviewed[rows]).by(column)

    @cached_property
    def levels(self) -> dict[str, list[Level]]:
        """The subgroups' scores for each column that was asked for."""
        return {name: self.levels_of(column) for name, column in self._evaluation._by.items()}

    @cached_property
    def gaps(self) -> list[Gap]:
        """The gap and the ratio between the subgroups of each of those columns, in each measure."""
        return gaps_between(self.levels, compared_measures(self.outcomes))

    @property
    def largest_gap(self) -> Gap | None:
        """The largest gap in performance that is more than chance explains, if there is one."""
        return largest_real(in_performance(self.gaps))

    def _as_dict(self) -> dict[str, Any]:
        corrected = self.corrected_metrics
        return {
            "model": self.model,
            "title": self.title,
            "refitted": self.refitted,
            "cutoff": self.cutoff,
            "metrics": {name: asdict(score) for name, score in self.metrics.items()},
            "corrected_metrics": corrected and {name: asdict(score) for name, score in corrected.items()},
            "confusion": self.confusion,
            "calibration": list(map(asdict, self.calibration)),
            "net_benefit": list(map(asdict, self.net_benefit)),
            "useful_thresholds": self.useful_thresholds and list(self.useful_thresholds),
            "segments": [segment.to_dict() for segment in self.segments],
            "levels": {name: list(map(asdict, levels)) for name, levels in self.levels.items()},
            "gaps": list(map(asdict, self.gaps)),
            "largest_gap": self.largest_gap and asdict(self.largest_gap),
        }

    def __repr__(self) -> str:
        return f"<{self.title}: {self.lead_metric} {self.metrics[self.lead_metric].value:.4g}>"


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
    def models(self) -> list[ModelResult]:
        """A result for each model, with the analysis's own model first."""
        names = unique_names([entry.model.name for entry in self.predictions], [])
        return [ModelResult(name, entry, self) for name, entry in zip(names, self.predictions, strict=True)]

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
        cases = self.cases
        rows = cases.learnable(self.rows)
        if cases.corrections is None or not len(rows) or (cases.weights is not None and not cases.weights[rows].any()):
            return None
        corrected = replace(cases, y=cases.y_corrected_in(cases.labelled), corrections=None)
        return Evaluation(corrected, self.predictions, replace(self.judged, rows=rows), self.positive_code)

    @property
    def is_cross_validated(self) -> bool:
        """Whether each scored row also trained the models that predict the others, which widens every interval."""
        return self.judged.folds is not None and not self.judged.ignores_split

    @cached_property
    def resampling(self) -> Resampling:
        """What computes the scores and their intervals on the scored rows."""
        return Resampling(self.cases, self.rows, cross_validated=self.is_cross_validated)

    def _outcomes_of(self, predicted: AnyArray, ranks: Floats | None, are_probabilities: bool = False) -> Outcomes:
        classes = len(self.cases.classes or ())
        return Outcomes(self.cases.y[self.rows], predicted, ranks, classes, self.positive_code, are_probabilities)

    @cached_property
    def baseline_outcomes(self) -> Outcomes:
        """The baseline's predictions: always the mean, or the commonest class with the classes' shares."""
        cases = self.cases
        learned = self.judged.learned
        count = len(self.rows)
        weights = None if cases.weights is None or not cases.weights[learned].any() else cases.weights[learned]
        if cases.classes is None:
            return self._outcomes_of(np.full(count, np.average(cases.y[learned], weights=weights)), None)
        sizes = np.bincount(cases.y[learned], weights, len(cases.classes))
        shares = np.tile(sizes / sizes.sum(), (count, 1))
        return self._outcomes_of(np.full(count, sizes.argmax()), shares, are_probabilities=True)

    @cached_property
    def baseline(self) -> dict[str, float | None]:
        """The scores of the baseline, which has no calibration. For F1, see `Metric.no_skill`."""
        scores = self.resampling.values(self.baseline_outcomes)
        if "f1" in scores:
            by_chance = scores["balanced_accuracy" if self.positive is None else "average_precision"]
            scores["f1"] = by_chance if self.positive is not None else max(scores["f1"], by_chance)
        return {name: None if np.isnan(value) or name in IDEALS else value for name, value in scores.items()}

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
