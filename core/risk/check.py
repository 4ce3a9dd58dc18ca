"""Sum up new cases piece by piece, and test the results against the user's bounds."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask, Rows
from ..errors import InputError, check_choice, check_range
from ..evaluation.intervals import Resampling, Score
from ..evaluation.periods import OverTime
from ..evaluation.scores import ERRORS, IDEALS, TITLES, Outcomes
from ..models.neighbors import point_hashes
from ..summary import Summarized
from ..tables.groups import group_codes
from ..tables.new_rows import NewRows, RowReader
from ..tables.structure import SplitKeys
from ..words import counted, numbers, quoted
from .assessor import Assessed
from .drift import COMPARED, FEWEST, Drift, measure_drift
from .performance import error_among
from .predictions import Predictions

WITHOUT_TARGETS = ("outside", "referred", "expected_error", "drift")
_OTHER_NAMES = {"refer": "referred", "sensitivity": "recall", "mae": ERRORS[0], "rmse": ERRORS[1]}
_MOST_UNSCORED = 0.05
"""The largest share of the rows with a target that may lack a prediction, if a bound on a score is to pass."""
_MORE_COPIES = 0.05
"""How much more often than in the table a new row may copy a training row, before a note says so."""
_OF_NUMBERS = (*ERRORS, "r2")


@dataclass(frozen=True)
class Bound:
    """A minimum or a maximum for one metric, with the value that was measured."""

    metric: str
    kind: str
    """`min` or `max`."""
    bound: float
    value: float | None = None

    @property
    def passed(self) -> bool:
        """Whether the value keeps the bound. A value that could not be measured does not."""
        if self.value is None:
            return False
        return round(self.value, 12) >= self.bound if self.kind == "min" else round(self.value, 12) <= self.bound

    def __str__(self) -> str:
        if self.value is None:
            return f"{self.metric} could not be measured on these rows"
        if self.kind == "min":
            relation = "at least" if self.passed else "below the minimum of"
        else:
            relation = "at most" if self.passed else "above the maximum of"
        value, bound = numbers(round(self.value, 12), self.bound)
        return f"{self.metric} is {value}, {relation} {bound}"


def bounds_from(least: Mapping[str, float], most: Mapping[str, float], *, is_number: bool) -> list[Bound]:
    """Check the names and values of the user's minima and maxima, and turn them into bounds."""
    own = [name for name in TITLES if name in IDEALS or (name in _OF_NUMBERS) == is_number]
    found = []
    for kind, given in (("min", least), ("max", most)):
        for name, bound in given.items():
            metric = _OTHER_NAMES.get(name, name)
            check_choice("metric", metric, [*WITHOUT_TARGETS, "kept_error", *own])
            check_range(f"The bound on {name}", bound, *_range_of(metric, is_number=is_number))
            found.append(Bound(metric, kind, float(bound)))
    return found


def _range_of(metric: str, *, is_number: bool) -> tuple[float, float]:
    """The lowest and the highest value that a metric can have."""
    if metric in IDEALS:
        return -np.inf, np.inf
    if metric == "r2":
        return -np.inf, 1
    if metric == "log_loss" or (is_number and metric in (*ERRORS, "expected_error", "kept_error")):
        return 0, np.inf
    return 0, 2 if metric == "brier_score" else 1


@dataclass(frozen=True, repr=False)
class Check(Summarized):
    """The drift of new cases and the model's scores on them, as `Referral.check` returns them.

    An error is the share of wrong classes or, for regression, the mean absolute error.
    """

    model: str
    name: str
    is_number: bool
    rows: int
    outside: float
    referred: float
    expected_error: float | None
    """The mean chance of error, or expected error, of the cases that are like the training data."""
    usual: dict[str, float | None]
    """The values of `outside`, `referred` and `expected_error` on the table's own evaluated rows."""
    drift: Drift
    labelled: int
    unscored: int
    """The number of further rows that have a target but no prediction."""
    metrics: dict[str, Score]
    """The scores on the rows with a target and a prediction. `kept_error` is among those that are not reviewed."""
    notes: list[str]
    own_notes: list[str]
    """The notes that are about the new rows, and not about the table or the model."""
    bounds: list[Bound]
    over_time: OverTime | None = None
    """The measures of each period, if a column of periods was named."""

    @property
    def passed(self) -> bool:
        """Whether every bound holds."""
        return all(bound.passed for bound in self.bounds)

    def against(self, bounds: list[Bound]) -> "Check":
        """Return a copy with these bounds, each with its measured value."""
        values = {name: score.value for name, score in self.metrics.items()} | {"drift": self.drift.auc}
        if self.unscored > _MOST_UNSCORED * (self.labelled + self.unscored):
            values |= dict.fromkeys(TITLES)
        values |= {"outside": self.outside, "referred": self.referred, "expected_error": self.expected_error}
        for name in (bound.metric for bound in bounds if bound.metric not in values):
            raise InputError(f"{name} cannot be measured: {self._why_lacking(name)}.")
        return replace(self, bounds=[replace(bound, value=values[bound.metric]) for bound in bounds])

    def _why_lacking(self, metric: str) -> str:
        if not self.labelled:
            return f"{self.name} has no targets like the table's"
        if metric in ("specificity", "npv", *IDEALS) and "npv" not in self.metrics:
            return "the target has more than two classes"
        return "the model gives no probabilities" if "roc_auc" in self.metrics else "the model gives only classes"

    def to_dict(self) -> dict[str, Any]:
        """Give the JSON of `surelens check`."""
        found = {name: value for name, value in asdict(self).items() if name not in ("name", "is_number", "own_notes")}
        return {"passed": self.passed, **found, "bounds": [asdict(one) | {"passed": one.passed} for one in self.bounds]}

    def __repr__(self) -> str:
        facts = [f"{self.outside:.1%} unlike the training data", f"{self.referred:.1%} to manual review"]
        facts.append(f"{counted(len(self.drift.moved), 'column')} drifted")
        facts += [f"{name} {score.value:.4g}" for name, score in list(self.metrics.items())[:1]]
        failed = "".join(f"; {bound}" for bound in self.bounds if not bound.passed)
        return f"<Check of {counted(self.rows, 'row')}: {', '.join(facts)}{failed}>"


class Tally:
    """Running totals over pieces of new rows.

    It keeps a sample of the rows for the drift and, of each row that has a target, the few numbers that the scores
    need.
    """

    def __init__(self, reader: RowReader, training: Rows) -> None:
        self._reader = reader
        self._rng = np.random.default_rng(0)
        self.rows = self.outside = self.referred = self.unanswered = self.unscored = 0
        self.risked = 0.0
        """The weight of the rows that have a risk and are not outside."""
        self._is_weighted = False
        self.risk = 0.0
        self._training = training
        self._training_copies = 0
        self._hashes = point_hashes(reader.cases.values[training]).unique()
        self._keys = np.zeros(0)
        self._sample = reader.cases.values[:0]
        self._subjects = pd.Series(dtype="str")
        self._labelled: list[tuple[Floats, Predictions, Mask, pd.Series[Any], Floats]] = []
        self._odd_targets = dict[str, None]()
        self._odd_rows = 0

    def _subjects_of(self, rows: NewRows) -> "pd.Series[Any]":
        group = self._reader.group
        return rows.cells[group].astype("str") if group in rows.cells else pd.Series(dtype="str")

    def sample(self, rows: NewRows) -> None:
        """Add rows to the reservoir sample, in which every row so far has the same chance to be."""
        keys = np.r_[self._keys, self._rng.random(len(rows.values))]
        kept = np.sort(np.argsort(keys)[:COMPARED])
        self._keys = keys[kept]
        self._sample = np.vstack([self._sample, rows.values])[kept]
        if len(subjects := self._subjects_of(rows)):
            self._subjects = pd.concat([self._subjects, subjects]).iloc[kept]

    def add(self, rows: NewRows, assessed: Assessed, referred: Mask, targets: "pd.Series[Any] | None") -> None:
        """Count one piece of assessed rows, and keep what the scores need of those with a target."""
        answered = ~np.isnan(assessed.risk)
        inside = np.isfinite(assessed.priority)
        self.rows += len(referred)
        self.unanswered += int(np.sum(~answered))
        self.outside += int(assessed.outside.sum())
        self.referred += int(referred.sum())
        weights = self._reader.weights(rows)
        self._is_weighted = weights is not None
        if weights is None:
            weights = np.ones(len(referred))
        self.risked += float(weights[inside].sum())
        self.risk += float(weights[inside] @ assessed.risk[inside])
        self._training_copies += self._among_training(rows.values)
        if targets is None:
            return
        truth, odd = self._reader.answers(targets, rows.marks)
        self._odd_rows += int(odd.sum())
        if len(self._odd_targets) < COMPARED:
            self._odd_targets |= dict.fromkeys(map(str, targets[odd].unique()))
        if classes := self._reader.cases.classes:
            truth = np.where(odd, len(classes), truth)
        self.unscored += int(np.sum(~np.isnan(truth) & ~answered))
        if (used := ~np.isnan(truth) & answered).any():
            predictions = replace(assessed.predictions.take(used), failures=np.zeros(used.sum(), dtype=bool))
            self._labelled.append(
                (truth[used], predictions, referred[used], self._subjects_of(rows.take(used)), weights[used])
            )

    def _among_training(self, values: Floats) -> int:
        return int(point_hashes(values).isin(self._hashes).sum())

    def drift(self) -> Drift:
        """Measure the drift of the sampled rows from the training rows."""
        return measure_drift(self._reader, self._training, self._sample, self._groups(self._subjects))

    def _groups(self, subjects: "pd.Series[Any]") -> Rows | None:
        return group_codes(subjects, stem=self._reader.stem) if len(subjects) else None

    @property
    def labelled(self) -> int:
        """The number of rows with a target and a prediction.

        It is 0 if no target is a class of the table, since the classes are then spelled otherwise.
        """
        classes = self._reader.cases.classes
        if classes and all((truth == len(classes)).all() for truth, *_ in self._labelled):
            return 0
        return sum(len(truth) for truth, *_ in self._labelled)

    def metrics(self, positive: int | None, *, are_probabilities: bool) -> dict[str, Score]:
        """Score the rows that have a target, with a 95% CI for each score."""
        if not self.labelled:
            return {}
        cases = self._reader.cases
        truths, predictions, referred, subjects, weight_parts = zip(*self._labelled, strict=True)
        weights = np.concatenate(weight_parts) if self._is_weighted else None
        truth = np.concatenate(truths)
        predicted = np.concatenate([one.predicted for one in predictions])
        ranks = None if predictions[0].ranks is None else np.vstack([one.ranks for one in predictions])
        groups = self._groups(pd.concat(subjects))
        count = len(cases.classes or ())
        new = replace(cases, y=truth.astype(np.intp) if count else truth, weights=weights, structure=SplitKeys(groups))
        known = np.flatnonzero(truth < count) if count else np.arange(len(truth))
        outcomes = Outcomes(new.y, predicted, ranks, count, positive, are_probabilities)
        scores = Resampling(new, known).scores(outcomes.take(known))
        if count and not np.ptp(truth[known]):
            scores["balanced_accuracy"] = Score(None)
        if len(known) < len(truth):  # a class that the table lacks is an error, but has no score of its own
            new = replace(new, classes=(*(cases.classes or ()), None))
            everything = Outcomes(new.y, predicted, None, count + 1, None)
            scores |= Resampling(new, np.arange(len(truth))).scores(everything, ("accuracy",))
        kept = np.flatnonzero(~np.concatenate(referred))
        return scores | {"kept_error": error_among(new, kept, predicted[kept])}

    def notes(self) -> list[str]:
        """List what limits the trust in these rows' scores."""
        cases = self._reader.cases
        notes = []
        others = np.delete(cases.values, self._training, axis=0)
        if len(others) >= len(self._training) / 10:
            usual = self._among_training(others) / len(others)
        else:  # the model has learned from nearly all, so their own copies tell how often a new row is one
            usual = float(point_hashes(cases.values[self._training]).duplicated(keep=False).mean())
        if self._training_copies > (usual + _MORE_COPIES) * self.rows + 3 * np.sqrt(usual * self.rows):
            notes.append(
                f"{self._training_copies:,} of these {counted(self.rows, 'row')} equal a training row in every "
                "feature, so the results on them are optimistic. Check rows that the model was not trained on."
            )
        if self.unanswered:
            notes.append(
                f"The model has no prediction for {counted(self.unanswered, 'row')}, which the scores leave out."
            )
        if self._odd_rows:
            what = "not a number" if cases.classes is None else "not a class of the table"
            what += ", and counts as an error" if cases.classes and self.labelled else ", and is left out"
            notes.append(f"The target of {counted(self._odd_rows, 'row')} is {what}: {quoted(self._odd_targets, 3)}.")
        if cases.structure.groups is not None and not len(self._subjects) and self.rows >= FEWEST:
            notes.append(
                f"The new rows' {cases.structure.nouns} are not known. If they repeat, drift may be overstated and the "
                "intervals are too narrow."
            )
        if self._is_weighted:
            notes.append("The scores and errors are weighted. The shares of rows are not.")
        elif cases.weights is not None:
            notes.append("The new rows lack the table's column of weights, so each of them counts once.")
        return notes
