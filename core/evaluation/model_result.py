"""One model's part of an evaluation. Each measure is computed when it is first asked for."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..checks.warning import DataWarning
from ..models.metrics import confusion
from .answers import ModelPredictions
from .calibration import CalibrationBin, calibration
from .cutoffs import Tradeoff
from .gaps import Gap, compared_measures, gaps_between, in_performance, largest_real
from .intervals import Score
from .net_benefit import NetBenefit, decision_curve, useful_thresholds
from .scored_rows import ScoredRows
from .scores import TITLES, Outcomes
from .segments import Segment, weak_segments
from .subgroups import Level, Scored
from .warnings import model_warnings


@dataclass(frozen=True, eq=False, repr=False)
class ModelResult:
    """One model's scores, calibration, subgroups and weak segments within an evaluation."""

    model: str
    predictions: ModelPredictions
    _scored: ScoredRows
    _by: dict[str, "pd.Series[Any]"]
    _reviewed: Floats | None
    """For every row of the table, whether this model's review policy sends it to review; NaN if unknown."""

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
        scored = self._scored
        answers = self.predictions.answers
        ranks = None if answers.ranks is None else answers.ranks[scored.rows]
        return scored.outcomes_of(self.predictions.predicted[scored.rows], ranks, answers.are_probabilities)

    @cached_property
    def metrics(self) -> dict[str, Score]:
        """Each score with its 95% interval, by name. Those that no threshold moves come first."""
        scores = self._scored.resampling.scores(self.outcomes)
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

    @cached_property
    def corrected_metrics(self) -> dict[str, Score] | None:
        """The same predictions' scores against the corrected labels. None unless labels were changed."""
        corrected = self._scored.corrected
        return None if corrected is None else replace(self, _scored=corrected).metrics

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
        scored = self._scored
        probabilities = self.outcomes.probabilities
        if probabilities is None:
            return []
        return calibration(
            scored.cases,
            scored.rows,
            self.outcomes,
            probabilities,
            cross_validated=scored.is_cross_validated,
        )

    @cached_property
    def tradeoff(self) -> Tradeoff | None:
        """The scored rows' scores for the positive class. None without two classes, or without scores."""
        scored = self._scored
        positive = scored.positive_code
        scores = None if positive is None else self.predictions.answers.class_scores
        if scores is None:
            return None
        rows = scored.rows
        return Tradeoff(scores[rows, positive], self.outcomes.truth == positive, scored.resampling.weights, rows)

    @cached_property
    def threshold(self) -> float | None:
        """The `cutoff`, or else the threshold that best reproduces the model's own decisions. None if none applies."""
        if self.tradeoff is None or self.cutoff is not None:
            return self.cutoff
        return self.tradeoff.cutoff_behind(self.outcomes.predicted == self.outcomes.positive)

    @cached_property
    def warnings(self) -> list[DataWarning]:
        """The warnings that the model is no better than the baseline, or that it never predicts some class."""
        return list(model_warnings(self._scored, self))

    @cached_property
    def net_benefit(self) -> list[NetBenefit]:
        """The decision curve. Empty without probabilities of two classes."""
        return decision_curve(self.tradeoff) if self.tradeoff and self.outcomes.are_probabilities else []

    @cached_property
    def useful_thresholds(self) -> tuple[float, float] | None:
        """The range of thresholds in which the net benefit is clearly above that of treating all and none, if any."""
        if self.tradeoff is None or not self.net_benefit:
            return None
        return useful_thresholds(self.tradeoff, self._scored.resampling)

    @cached_property
    def losses(self) -> Floats:
        """The loss of every row of the table. It is NaN unless the row was predicted without being trained on."""
        cases = self._scored.cases
        predictions = self.predictions
        losses = np.full(len(cases.y), np.nan)
        if predictions.out_of_fold is not None:
            rows = np.flatnonzero(predictions.out_of_fold.answered)
            folded = predictions.out_of_fold.decided(predictions.model.cutoff)[rows]
            losses[rows] = Outcomes(cases.y[rows], folded, None, self.outcomes.classes, None).losses
        losses[self._scored.rows] = self.outcomes.losses
        return losses

    @cached_property
    def segments(self) -> list[Segment]:
        """The weak segments, on which the model is clearly worse. The strongest finding comes first."""
        return weak_segments(self._scored.cases, np.flatnonzero(~np.isnan(self.losses)), self.losses)

    def levels_of(self, column: "pd.Series[Any]") -> list[Level]:
        """Measure each subgroup of a column that has a value for every row of the table."""
        rows = self._scored.rows
        reviewed = None if self._reviewed is None else self._reviewed[rows]
        return Scored(self._scored.cases, rows, self.outcomes, reviewed).by(column)

    @cached_property
    def levels(self) -> dict[str, list[Level]]:
        """The subgroups' scores for each column that was asked for."""
        return {name: self.levels_of(column) for name, column in self._by.items()}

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
