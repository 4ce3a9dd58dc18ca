"""A model's predictions for the rows of a table, and the choice of the rows on which they are scored."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy.special import softmax

from ..arrays import AnyArray, Floats, Mask, Rows
from ..models.given import Cutoff
from ..models.learner import FitError, Learner
from ..models.model import Model
from ..models.predictor import Predictor
from ..parallel import Workers, map_in_order
from ..splits.folds import is_cross_validated
from ..splits.splitter import Split
from ..splits.structured import splitter_of
from ..tables.cases import Cases

_FOLDS = 3
_FOLDED_ROWS = 12_000
_ENOUGH_SCORED_ROWS = 6_000
_ALL_ROWS = "rows"
_VALIDATION_AND_TEST = "validation and test rows"


@dataclass(frozen=True, eq=False)
class Answers:
    """A model's raw output, with an entry for every row of the table."""

    predicted: AnyArray
    """The model's own decisions, before any threshold of the user's; -1 or NaN where it has none."""
    ranks: Floats | None
    """Probabilities or decision values, with a column for each class. None if the model gives neither."""
    are_probabilities: bool
    instability: float = 0.0
    """How far other training rows would move the log odds of a prediction, as a standard deviation; 0 if unknown."""

    @property
    def answered(self) -> Mask:
        """A mask of the rows that have a prediction."""
        return np.asarray(self.predicted >= 0 if self.predicted.dtype.kind == "i" else ~np.isnan(self.predicted))

    @property
    def class_scores(self) -> Floats | None:
        """Each class's score from 0 to 1: its probability, or the softmax of the decision values."""
        if self.ranks is None or self.are_probabilities:
            return self.ranks
        return np.asarray(softmax(np.nan_to_num(self.ranks, nan=0, neginf=-np.inf), axis=1))

    def decided(self, cutoff: Cutoff | None) -> AnyArray:
        """The predictions at a threshold, or the model's own if there is no threshold or no score."""
        scores = None if cutoff is None else self.class_scores
        if cutoff is None or scores is None:
            return self.predicted
        return np.where(self.answered, cutoff.decide_for_table(scores), -1)


@dataclass(frozen=True, eq=False)
class ModelPredictions:
    """A model together with its predictions."""

    model: Model
    answers: Answers
    out_of_fold: Answers | None = None
    """Predictions for the training rows, each by a refitted copy that did not learn from that row."""

    @cached_property
    def predicted(self) -> AnyArray:
        """The prediction for every row of the table, at the model's threshold."""
        return self.answers.decided(self.model.cutoff)


def _no_answers(cases: Cases, ranked: bool, are_probabilities: bool) -> Answers:
    """Make answers in which no row has a prediction yet."""
    predicted = np.full(len(cases.y), np.nan) if cases.classes is None else np.full(len(cases.y), -1)
    ranks = np.full((len(cases.y), len(cases.classes or ())), np.nan) if ranked else None
    return Answers(predicted, ranks, are_probabilities)


def answers_of(
    model: Model, cases: Cases, pool: Rows, rows: Rows | None = None, shared: Learner | None = None
) -> Answers:
    """Predict some rows, by default all, with the model as fitted or else trained on the training set `pool`.

    `shared` is a learner of the same model, whose fit is reused where possible.
    """
    rows = np.arange(len(cases.y)) if rows is None else rows
    if model.is_stored:
        model = replace(model, as_it_is=replace(model.as_it_is, cutoff=None))
    learner = Learner(model, cases, pool) if shared is None or model.is_stored else shared
    return answers_by(learner.without_threshold().answering(pool), cases, rows)


def answers_by(predictor: Predictor, cases: Cases, rows: Rows) -> Answers:
    """Predict some rows with a fitted model. The other rows are left without a prediction."""
    ranks = None if cases.classes is None else predictor.ranks(rows)
    answers = _no_answers(cases, ranks is not None, predictor.gives_probabilities)
    answers.predicted[rows] = predictor.predict(rows)
    if answers.ranks is not None:
        answers.ranks[rows] = ranks
    return answers


def folds_within(cases: Cases, rows: Rows) -> list[tuple[Rows, Rows]]:
    """The pairs of training and test rows by which a model is cross-validated within its training rows."""
    pairs = splitter_of(cases).cross(rows, _FOLDS, np.random.default_rng(0), _FOLDED_ROWS)
    return [(np.sort(train), test) for train, test in pairs]


def out_of_fold(learner: Learner, rows: Rows, workers: Workers = 1) -> Answers | None:
    """Predict some training rows by cross-validation. A fold whose fit fails is left out; None if all fail."""
    pairs = folds_within(learner.cases, rows)
    folds = list(filter(None, map_in_order(partial(_fold, learner.without_threshold()), pairs, workers)))
    return joined_answers(folds) if folds else None


def _fold(learner: Learner, pair: tuple[Rows, Rows]) -> Answers | None:
    """Train on the first rows of a pair and predict the second. None if the model cannot be fitted on them."""
    train, test = pair
    try:
        return answers_by(learner.fit(train), learner.cases, test)
    except FitError:
        return None


def joined_answers(parts: list[Answers]) -> Answers:
    """Merge the answers for different rows into the first of them."""
    whole = parts[0]
    for part in parts[1:]:
        rows = part.answered
        whole.predicted[rows] = part.predicted[rows]
        if whole.ranks is not None and part.ranks is not None:
            whole.ranks[rows] = part.ranks[rows]
    return whole


def wants_folds(model: Model, cases: Cases, split: Split) -> bool:
    """Whether the search for weak segments should also use cross-validated predictions of the training rows.

    It should not with a given test set or a split by time, where the scored rows may differ from the training rows.
    """
    same_kind = cases.structure.given is None and cases.structure.times is None
    has_few = len(split.unseen) < _ENOUGH_SCORED_ROWS and not is_cross_validated(cases)
    return not model.is_fixed and same_kind and has_few


@dataclass(frozen=True, eq=False)
class Judged:
    """The rows on which some models are scored."""

    rows: Rows
    words: str
    """Their name in a sentence, such as "test rows"."""
    tuning: Rows
    """The rows on which a threshold may be chosen."""
    learned: Rows
    """The rows from which the baseline takes its commonest class, or its mean."""
    folds: Rows | None = None
    """Each row's fold, if the table is cross-validated. A fold is scored at a threshold that the other folds chose."""

    @property
    def ignores_split(self) -> bool:
        """Whether all rows are scored, because the models were trained elsewhere."""
        return self.words == _ALL_ROWS

    @property
    def headline_words(self) -> str:
        """The rows' name in a headline, whose reader may not know the parts of a split."""
        return "rows that it was not trained on" if self.words == _VALIDATION_AND_TEST else self.words


def judged_rows(
    models: list[Model], cases: Cases, split: Split | None, folds: Rows | None, *, tuned: bool = False
) -> Judged:
    """Choose the rows on which some models are scored.

    `tuned` says that a threshold was chosen on their own predictions. The rows that it was chosen on are then left out.
    """
    structure = cases.structure
    labelled = cases.labelled
    are_as_fitted = all(model.is_as_fitted for model in models)
    if folds is not None:
        words = _ALL_ROWS if are_as_fitted else "cross-validated rows"
        return Judged(labelled, words, tuning=labelled, learned=labelled, folds=folds)
    if are_as_fitted and structure.given is None and structure.times is None:
        if split is None:
            return Judged(labelled, _ALL_ROWS, tuning=labelled[:0], learned=labelled)
        if tuned:
            return Judged(split.unseen, _VALIDATION_AND_TEST, tuning=split.pool, learned=split.unseen)
        return Judged(labelled, _ALL_ROWS, tuning=split.pool, learned=labelled)
    assert split is not None
    if tuned:
        return Judged(split.held_out, "test rows", tuning=split.stop, learned=split.pool)
    words = _VALIDATION_AND_TEST if structure.given is None else "test rows"
    return Judged(split.unseen, words, tuning=split.stop, learned=split.pool)
