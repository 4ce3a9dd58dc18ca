"""The models that gave a small table's rows their cross-validated predictions.

The final model was trained on those rows, so its reasons would be those of another prediction than the pages show.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...arrays import Rows
from ...evaluation.answers import Answers
from ...jobs.spec import JobContext, Spec
from ...models.guard import FitError
from ...models.learner import Fitted, Learner
from ...splits.folds import draw_folds, fold_pairs, repeats_for, rows_fitted
from ...storage.state import AnalysisState
from ..shared.answers import Predict
from ..shared.training import fit_is_quick


@dataclass(frozen=True, eq=False)
class FoldModels:
    """Each row's fold, and for each fold the estimator that was trained without it."""

    folds: Rows
    estimators: list[Any]

    def training(self, fold: int) -> Rows:
        """The rows that a fold's estimator was trained on."""
        return fold_pairs(self.folds)[fold][0]


class FitFolds(Spec[FoldModels], frozen=True):
    """The job that fits the folds' models again, for the repeat of the cross-validation that the pages report."""

    title = "Training the model without this row"
    lasting = False
    follows_cutoff = False
    model: str

    def run(self, context: JobContext) -> FoldModels:
        analysis = context.analysis
        reported = context.result_of(Predict(self.model))
        repeats = [draw_folds(analysis.cases, analysis.choices.seed, one) for one in range(repeats_for(analysis.cases))]
        gaps = []
        for folds in repeats:
            train, test = fold_pairs(folds)[0]
            gaps.append(_gap(self._fitted(analysis, train), reported, test))
            context.report(len(gaps) / len(repeats) / 2)
            if gaps[-1] == 0:
                break
        folds = repeats[int(np.argmin(gaps))]
        return FoldModels(folds, [self._fitted(analysis, train).estimator for train, _ in fold_pairs(folds)])

    def _fitted(self, analysis: AnalysisState, train: Rows) -> Fitted:
        return Learner(replace(analysis.model(self.model), cutoff=None), analysis.cases, train).fit_for_use(train)

    def is_quick(self, context: JobContext) -> bool:
        return fit_is_quick(context.analysis, self.model, rows_fitted(context.analysis.cases))


def _gap(fitted: Fitted, reported: Answers, test: Rows) -> float:
    """Measure how far a fold's predictions are from those that the pages report."""
    rows = test[reported.answered[test]]
    try:
        own = fitted.predict(rows) if reported.ranks is None else fitted.ranks(rows)
    except FitError:
        return np.inf
    theirs = reported.predicted[rows] if reported.ranks is None else reported.ranks[rows]
    return float(np.mean(~np.isclose(np.asarray(own), theirs, rtol=1e-9, atol=1e-12)))
