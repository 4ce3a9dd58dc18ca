"""Intervals that depend on training too: cross-validated scores, and the noise curves' margins."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit

from surelens.core import ddr_curve
from surelens.core.evaluation.answers import Answers, answers_of
from surelens.core.evaluation.cross_validation import cross_validate
from surelens.core.evaluation.intervals import Score
from surelens.core.evaluation.scores import Outcomes
from surelens.core.models.describe import model_for
from surelens.core.tables.cases import Cases
from surelens.core.tables.structure import SplitKeys

from .predictions import Truth, intervals
from .tally import Tally
from .worlds import Sample

_FRESH_ROWS = 6_000


@dataclass(frozen=True)
class Study:
    """A model, and a generator of tables with six features, three of which predict the target."""

    model: str
    rows: int = 300
    strength: float = 1.0
    offset: float = 0.0
    """Of the log odds; below 0 the positive class is the rarer."""
    metric: str | None = None
    is_numeric: bool = False
    group_size: int = 1
    day_size: int = 0

    def draw(self, rng: np.random.Generator, fresh: int = 0) -> Cases:
        """Draw a table, followed by `fresh` further rows, each of a group and a day of its own."""
        size = self.group_size if self.group_size > 1 else self.day_size or 1
        clusters = np.r_[np.arange(self.rows) // size, self.rows + np.arange(fresh)]
        shared = rng.normal(size=(clusters[-1] + 1, 7))[clusters]
        values = 0.7 * shared + 0.7 * rng.normal(size=shared.shape)
        X = values[:, :6]
        lean = self.strength * X[:, :3].sum(axis=1) + values[:, 6] + self.offset
        y = lean if self.is_numeric else (rng.random(len(X)) < expit(lean)) * 1
        structure = SplitKeys(clusters if self.group_size > 1 else None, clusters * 1.0 if self.day_size else None)
        return Cases.from_xy(X, y, structure=structure)


def _sample(cases: Cases, rows: np.ndarray, answers: list[Answers]) -> Sample:
    part = replace(cases, y=cases.y[rows], structure=cases.structure.take(rows))
    classes = len(cases.classes or ())
    outcomes = [
        Outcomes(
            part.y,
            one.predicted[rows],
            one.ranks[rows] if classes else None,
            classes,
            1 if classes else None,
            one.are_probabilities,
        )
        for one in answers
    ]
    return Sample(part, *outcomes, pd.Series((cases.values[rows, 5] > 0.5) * 1))


def of_cross_validation(study: Study, runs: int) -> Tally:
    """Tally cross-validated intervals against the score, on fresh rows, of the model fitted to the whole table."""
    rng = np.random.default_rng(0)
    tally = Tally()
    own = np.arange(study.rows)
    fresh = study.rows + np.arange(_FRESH_ROWS)
    for run in range(runs):
        cases = study.draw(rng, _FRESH_ROWS)
        table = replace(cases.with_values(own, cases.values[own]), structure=cases.structure.take(own))
        models = [model_for(name, table, run) for name in (study.model, "knn")]
        truth = Truth(_sample(cases, fresh, [answers_of(model, cases, own, fresh) for model in models]))
        sample = _sample(table, own, [cross_validate(model, table, run) for model in models])
        for interval in intervals(sample, truth, cross_validated=True):
            tally.add(*interval)
    return tally


def of_noise_curves(study: Study, runs: int) -> Tally:
    """Tally the intervals of a noise curve's area against its mean over all tables."""
    rng = np.random.default_rng(0)
    found = []
    for run in range(runs):
        cases = study.draw(rng)
        options = {"group": cases.structure.groups, "time": cases.structure.times, "metric": study.metric}
        options = {name: values for name, values in options.items() if values is not None}
        curve = ddr_curve(study.model, cases.values, cases.y, random_state=run, jobs=1, **options).curves[0]
        found.append({"area": Score(curve.auc, curve.auc - curve.auc_margin, curve.auc + curve.auc_margin)})
    return _against_their_mean("noise curve", found)


def _against_their_mean(kind: str, runs: list[dict[str, Score]]) -> Tally:
    tally = Tally()
    for name in runs[0]:
        scores = [run[name] for run in runs if name in run]
        true = np.mean([score.value for score in scores])
        for score in scores:
            tally.add(kind, name, score, true)
    return tally


STUDIES = {
    "cross-validated": (of_cross_validation, Study("lda")),
    "cross-validated, random labels": (of_cross_validation, Study("lda", strength=0)),
    "cross-validated, grouped": (of_cross_validation, Study("lda", group_size=5)),
    "cross-validated, numeric": (of_cross_validation, Study("linear", is_numeric=True)),
    "noise curve": (of_noise_curves, Study("lda")),
    "noise curve, large": (of_noise_curves, Study("lda", rows=2_000, metric="accuracy")),
    "noise curve, rare": (of_noise_curves, Study("lda", offset=-2)),
    "noise curve, rare, accuracy": (of_noise_curves, Study("lda", offset=-2, metric="accuracy")),
    "noise curve, numeric": (of_noise_curves, Study("linear", is_numeric=True)),
    "noise curve, grouped": (of_noise_curves, Study("lda", group_size=5)),
    "noise curve, timed": (of_noise_curves, Study("lda", rows=800, day_size=10)),
}
