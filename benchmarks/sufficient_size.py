"""How often the 95% intervals of the Subsets page hold a known truth, and how often random labels get a claim.

    .venv/bin/python benchmarks/sufficient_size.py [TABLES]

Each table is drawn from a known population. The truth comes from plain scikit-learn on fresh draws from it.
"""

from dataclasses import dataclass, replace

import numpy as np
from sizes import arguments, sized
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression

from surelens.core.analysis.subsets.confirmation import confirm
from surelens.core.analysis.subsets.intervals import Scoring
from surelens.core.splits.structured import splitter_of
from surelens.core.sureness.goal import Goal
from surelens.core.sureness.measure import prepare_study, trace_runs
from surelens.core.sureness.plan import Plan
from surelens.core.tables.cases import Cases

FEATURES = 5
SPLITS = sized(50, 3)
DRAWS = sized(150, 2)
FRESH_ROWS = sized(20_000, 500)


@dataclass(frozen=True)
class Population:
    """A simulated population, with the size of its tables and the goal that is set on them."""

    rows: int = 300
    metric: str = "accuracy"
    threshold: float | None = None
    within: float | None = 0.02
    signal: float = 0.9
    positives: float = 0.5
    rows_a_group: int = 1
    is_timed: bool = False

    def draw(self, rows, rng):
        """Draw features, targets and groups. The rows of a group share their class and half of their noise."""
        groups = np.arange(rows) // self.rows_a_group
        X = (rng.normal(size=(rows, FEATURES))[groups] + rng.normal(size=(rows, FEATURES))) / np.sqrt(2)
        if self.metric == "r2":
            return X, self.signal * X.sum(axis=1) + rng.normal(size=rows), groups
        y = (rng.random(rows) < self.positives)[groups].astype(int)
        return X + self.signal * y[:, None], y, groups

    def table(self, rng):
        """Draw one table, with its groups or times."""
        X, y, groups = self.draw(self.rows, rng)
        cases = Cases.from_xy(X, y, "regression" if self.metric == "r2" else "classification")
        if self.rows_a_group > 1:
            cases = replace(cases, structure=replace(cases.structure, groups=groups))
        if self.is_timed:
            cases = replace(cases, structure=replace(cases.structure, times=np.arange(self.rows, dtype=float)))
        return cases

    def fit(self, X, y):
        """Fit scikit-learn's counterpart of the measured model."""
        return (LinearRegression() if self.metric == "r2" else LinearDiscriminantAnalysis()).fit(X, y)

    def goal(self, cases):
        """Return the goal for a table."""
        return Goal.of(cases, self.metric, self.threshold, self.within)

    def measure(self, cases, splits, max_steps=1):
        """Measure a table's sufficient size. That does not depend on the runs' own search, which is cut short."""
        unit = "groups" if self.rows_a_group > 1 else "cases"
        step = 0.1 if max_steps else None
        goal = {"metric": self.metric, "threshold": self.threshold, "within": self.within}
        plan = Plan(splits=splits, step=step, max_steps=max_steps, unit=unit, **goal)
        study = prepare_study("linear" if self.metric == "r2" else "lda", cases, plan, seed=0)
        return list(trace_runs(study))[-1][1]


POPULATIONS = {
    "300 rows, within 2 points": Population(),
    "300 rows, 80% accuracy": Population(threshold=0.8, within=None),
    "3,000 rows": Population(rows=3000),
    "10% positives, recall": Population(rows=600, metric="recall:1", within=0.05, signal=1.1, positives=0.1),
    "100 groups of 5": Population(rows=500, rows_a_group=5),
    "1,000 rows by time": Population(rows=1000, is_timed=True),
    "A number, R²": Population(metric="r2"),
}


def true_size(population, pool_size, rng, draws=DRAWS):
    """Find the true sufficient size, by bisection on the mean score of models that are trained on fresh rows."""
    cases = population.table(rng)
    goal = population.goal(cases)
    X, y, _ = population.draw(FRESH_ROWS, rng)
    pools = [population.draw(pool_size * population.rows_a_group, rng) for _ in range(draws)]

    def mean_score(size):
        rows = size * population.rows_a_group
        scores = []
        for features, target, _ in pools:
            is_trainable = len(set(target[:rows])) > 1
            predicted = population.fit(features[:rows], target[:rows]).predict(X) if is_trainable else 0 * y
            scores.append(goal.metric(y, predicted))
        return np.mean(scores)

    [wanted] = goal.thresholds(np.array([mean_score(pool_size)]))
    low = FEATURES
    high = pool_size
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if mean_score(middle) >= wanted else (middle, high)
    return high


def size_coverage(population, tables, splits=SPLITS, draws=DRAWS):
    """The true size, the median estimate, and the share of intervals that hold the truth. No claim counts as a miss."""
    rng = np.random.default_rng(0)
    results = [population.measure(population.table(rng), splits) for _ in range(tables)]
    truth = true_size(population, results[0].pool_size, rng, draws)
    held = [
        not one.shows_nothing
        and (one.sufficient_size_low or 0) <= truth <= (one.sufficient_size_high or np.inf)
        and (one.sufficient_size or one.sufficient_size_low) is not None
        for one in results
    ]
    return truth, np.median([one.sufficient_size or np.inf for one in results]), np.mean(held)


def workbench_coverage(population, tables, size=40):
    """Return the coverage for a subset's score and for its gap to the whole set, and the false confirmation rate."""
    rng = np.random.default_rng(1)
    X, y, _ = population.draw(FRESH_ROWS, rng)
    found = []
    for seed in range(tables):
        cases = population.table(rng)
        goal = population.goal(cases)
        split = splitter_of(cases).split(cases.labelled, seed)
        subset = splitter_of(cases).order(split.pool, rng)[:size]
        models = [population.fit(cases.values[rows], cases.y[rows]) for rows in (subset, split.pool)]
        own, whole = (goal.metric(y, model.predict(X)) for model in models)
        score = Scoring(cases, split.stop).score(goal.metric, models[0].predict(cases.values[split.stop]))
        checked = confirm(cases, split, goal, *(model.predict(cases.values[split.held_out]) for model in models))
        is_false = checked.verdict == "confirmed" and own < goal.thresholds(np.array([whole]))[0]
        found.append([_holds(score, own), _holds(checked.differences[0], own - whole), is_false])
    return np.mean(found, axis=0)


def _holds(score, truth):
    """Whether an interval covers the truth. Where the rows are too few, none is shown, so none is wrong."""
    return score.low is None or score.low <= truth <= score.high


def margin_coverage(batches, splits=SPLITS):
    """Return how often Model Sureness's margin of error covers its mean over very many splits of one table."""
    population = Population()
    every = population.measure(population.table(np.random.default_rng(2)), batches * splits, max_steps=None)
    parts = [replace(every, runs=every.runs[start : start + splits]) for start in range(0, len(every.runs), splits)]
    return np.mean([abs(one.sureness - every.sureness) <= one.margin_of_error for one in parts])


def claims_on_random_labels(metric, tables, splits=SPLITS):
    """Return the share of tables without signal for which a result is claimed."""
    population = Population(metric=metric, signal=0)
    rng = np.random.default_rng(3)
    return np.mean([not population.measure(population.table(rng), splits).shows_nothing for _ in range(tables)])


def main(tables=100):
    """Print every coverage."""
    for name, population in POPULATIONS.items():
        truth, median, covered = size_coverage(population, tables)
        score, difference, false = workbench_coverage(population, 2 * tables)
        print(
            f"{name}: true size {truth}, median {median:.0f}, covered {covered:.0%}; a subset's score {score:.1%}, "
            f"its difference {difference:.1%}, falsely confirmed {false:.1%}"
        )
    print(f"Model Sureness's margin of error: {margin_coverage(tables):.0%}")
    for metric in ("accuracy", "recall:1"):
        print(f"Random labels with a claim, under {metric}: {claims_on_random_labels(metric, tables):.0%}")


if __name__ == "__main__":
    main(*map(int, arguments(tiny="1")))
