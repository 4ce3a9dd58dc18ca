"""Compare KNN-Shapley with the cover strategy as a way to choose the rows of a subset.

    .venv/bin/python benchmarks/shapley.py [FILE:TARGET ...]

Each strategy starts from two rows of each class, and adds four at a time. It is scored on 40% of the table, which it
never sees, in five splits. The figures are the mean accuracy over the first ten steps, and the median number of rows
that come within 2 points of the whole training set's accuracy.
"""

from functools import cached_property

import numpy as np
from data import table_file
from sizes import arguments, sized

from surelens.core import read_table
from surelens.core.arrays import Floats, Rows
from surelens.core.models.describe import resolve_model
from surelens.core.models.learner import Fitted, Learner
from surelens.core.splits.structured import splitter_of
from surelens.core.sureness.choosers import Chooser, ChosenRows
from surelens.core.sureness.cover import CoverChooser
from surelens.core.sureness.shapley import row_values
from surelens.core.tables.cases import Cases
from surelens.core.tables.samples import SAMPLES

SPLITS = sized(5, 1)
STEP = 4
FIRST_STEPS = sized(10, 2)
LARGEST = sized(160, 16)
MARGIN = 0.02
MOST_ROWS = 1_500


class HighestValue(Chooser):
    """Adds the rows with the highest value for the whole training set, with the classes in proportion."""

    @cached_property
    def _ranks(self) -> Floats:
        ranks = np.zeros(len(self._cases.y))
        values = row_values(self._learner, self._order, self._order)
        for code in np.unique(self._cases.y[self._order]):
            own = self._cases.y[self._order] == code
            ranks[self._order[own][np.argsort(-values[own])]] = np.arange(own.sum()) / own.sum()
        return ranks

    def _add(self, members: Rows, candidates: Rows, count: int, fitted: Fitted | None) -> ChosenRows:
        return ChosenRows(candidates[np.argsort(self._ranks[candidates], kind="stable")[:count]], str)


STRATEGIES = {"random": Chooser, "cover": CoverChooser, "shapley": HighestValue}


def grow(strategy: type[Chooser], model: str, cases: Cases, seed: int) -> tuple[float, float]:
    """Grow one subset. Returns its mean accuracy in the first steps, and the size at which it met the goal."""
    rng = np.random.default_rng(seed)
    splitter = splitter_of(cases)
    training, unseen = splitter.parts(splitter.sample(cases.labelled, MOST_ROWS), (0.6, 0.4), rng)
    learner = Learner(resolve_model(model, "classification", seed), cases, training)

    def accuracy(rows: Rows) -> float:
        return float(np.mean(learner.fit(rows).predict(unseen) == cases.y[unseen]))

    goal = accuracy(training) - MARGIN
    order = splitter.order(training, rng)
    chooser = strategy(learner, order)
    members = order[: 2 * len(cases.classes or ())]
    scores: list[float] = []
    needed = np.inf
    while len(scores) < FIRST_STEPS or (needed == np.inf and len(members) < LARGEST):
        members = np.union1d(members, chooser.to_add(members, np.setdiff1d(order, members), STEP).rows)
        scores.append(accuracy(members))
        if scores[-1] >= goal:
            needed = min(needed, len(members))
    return float(np.mean(scores[:FIRST_STEPS])), needed


def figures(strategy: type[Chooser], model: str, cases: Cases) -> str:
    """A strategy's two figures over all the splits."""
    accuracies, sizes = zip(*(grow(strategy, model, cases, seed) for seed in range(SPLITS)), strict=True)
    size = np.median(sizes)
    return f"{np.mean(accuracies):.1%}, " + (f"over {LARGEST}" if size == np.inf else f"{size:.0f}")


def main() -> None:
    """Print a line for each table and model."""
    tables = {name: read_table(SAMPLES[name].path, SAMPLES[name].target) for name in ("breast_cancer", "penguins")}
    for named in arguments(tiny="adult.csv.gz:income"):
        path, _, target = named.rpartition(":")
        tables[path.rpartition("/")[2]] = read_table(table_file(path), target)
    print("table", "model", *STRATEGIES, sep=" | ")
    for name, table in tables.items():
        cases = Cases.from_xy(table.X, table.y, "classification")
        for model in ("logistic", "knn", "svm"):
            print(name, model, *(figures(one, model, cases) for one in STRATEGIES.values()), sep=" | ", flush=True)


if __name__ == "__main__":
    main()
