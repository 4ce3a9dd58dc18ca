"""Score the analysis's model on another split, to show how much the choice of split matters."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import AnyArray, Rows
from ...evaluation.answers import answers_of
from ...evaluation.cross_validation import cross_validate
from ...evaluation.scores import Outcomes
from ...jobs.spec import JobContext, Spec
from ...splits.folds import is_cross_validated, rows_fitted
from ...splits.structured import splitter_of
from ...storage.state import AnalysisState
from ...tables.cases import Cases
from ...tables.groups import stem_parts
from ...tables.split_rule import SplitRule
from ...tables.structure import structure_of
from .training import fit_is_quick


@dataclass(frozen=True)
class SplitScore:
    """A model's score on one split, and the number of rows behind it."""

    score: float
    """Accuracy, or R², on the rows that the model is judged on."""
    rows: int


def split_score(cases: Cases, predicted: AnyArray, rows: Rows) -> SplitScore:
    """Compute the accuracy, or R², of the predictions for some rows."""
    weights = None if cases.weights is None else cases.weights[rows]
    outcomes = Outcomes(cases.y[rows], predicted[rows], None, len(cases.classes or ()), None)
    scores = outcomes.scores(np.ones((1, len(rows))) if weights is None else weights[None])
    return SplitScore(float(scores["r2" if cases.classes is None else "accuracy"][0]), len(rows))


class ScoreOtherSplit(Spec[SplitScore], frozen=True):
    """Scores the same model and features on the split that another rule would give."""

    title = "Scoring the other split"
    version = 2
    model: str
    option: str
    value: str
    beside: bool = False

    def run(self, context: JobContext) -> SplitScore:
        analysis = context.analysis
        rule = self.rule(analysis)
        cases = replace(analysis.cases, structure=structure_of(analysis.table.frame, analysis.table.features, rule))
        model = analysis.model(self.model)
        seed = analysis.choices.seed
        if is_cross_validated(cases):
            answers = cross_validate(model, cases, seed, context.workers, context.report)
        else:
            split = splitter_of(cases).split(cases.labelled, seed)
            answers = answers_of(model, cases, split.pool, split.unseen)
        cutoff = model.cutoff and replace(model.cutoff, of_rows=None)
        return split_score(cases, answers.decided(cutoff), np.flatnonzero(answers.answered))

    def is_quick(self, context: JobContext) -> bool:
        return fit_is_quick(context.analysis, self.model, rows_fitted(context.analysis.cases))

    def rule(self, analysis: AnalysisState) -> SplitRule:
        """Return the other rule: the option alone or, with `beside`, added to the current rule."""
        kept = analysis.table.rule if self.beside else SplitRule()
        rule = replace(kept, **{"split": None, self.option: self.value})  # type: ignore[arg-type]
        return replace(rule, stem=stem_parts(analysis.table.frame[self.value])) if self.option == "group" else rule
