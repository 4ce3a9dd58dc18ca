"""How often the review guarantees and the intervals of a verdict hold, against a known truth.

    .venv/bin/python benchmarks/guarantees.py [RUNS [POPULATION ...]]

Each run draws a new table, and holds what Surelens states against 4,000 further cases whose true chances are known. The
guarantees ask for three quarters of the model's own error and of its share of misses. For a number they ask for 90% of
the mean error, which no review can give, since the errors do not depend on the features.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit
from sizes import arguments, sized

from surelens.core import Analysis

NEW_ROWS = sized(4_000, 200)
OUTCOMES_A_CASE = 50


@dataclass(frozen=True)
class World:
    """A simulated population, and the size and structure of the tables that are drawn from it."""

    rows: int
    shift: float = 0.0
    visits: int = 1
    is_timed: bool = False
    is_weighted: bool = False
    errors: str | None = None
    """For a number: "normal" or "claims"."""

    def draw(self, rng, rows, visits=1):
        """Draw features, patients, and each row's true probability or mean. A patient's visits are nearly alike."""
        patients = np.arange(rows) // visits
        X = rng.normal(size=(patients.max() + 1, 4))[patients]
        if visits > 1:
            X = X + 0.05 * rng.normal(size=X.shape)
        signal = 1.5 * X[:, 0] - X[:, 1] + self.shift
        frame = pd.DataFrame(X, columns=list("abcd"))
        frame["weight"] = np.exp(0.7 * X[:, 2]) if self.is_weighted else 1.0
        return frame, patients, signal if self.errors else expit(signal)

    def noise(self, rng, shape):
        """Draw the errors of a numeric target: normal ones, or rare and heavy-tailed claims."""
        if self.errors == "normal":
            return rng.normal(size=shape)
        return 10 * (rng.random(shape) < 0.07) * rng.lognormal(0, 1.4, shape)

    def analysis(self, rng):
        """Draw a table, and open it with a linear model."""
        frame, patients, truth = self.draw(rng, self.rows, self.visits)
        if self.errors:
            frame["y"] = truth + self.noise(rng, self.rows)
        else:
            frame["y"] = (rng.random(patients.max() + 1)[patients] < truth).astype(int)
        options = {"sample_weight": "weight"} if self.is_weighted else {"ignore": ["weight"]}
        if self.visits > 1:
            frame["patient"] = patients
            options["group"] = "patient"
        if self.is_timed:
            frame["day"] = np.arange(self.rows) // 40
            options |= {"time": "day", "ignore": ["weight", "day"]}
        return Analysis(frame, "y", model="linear" if self.errors else "logistic", jobs=1, **options)


WORLDS = {
    "small": World(300),
    "large": World(6_000),
    "rare": World(3_000, shift=-4.0),
    "grouped": World(1_500, visits=5),
    "timed": World(2_000, is_timed=True),
    "weighted": World(1_000, is_weighted=True),
    "number": World(1_000, errors="normal"),
    "claims, small": World(300, errors="claims"),
    "claims, large": World(6_000, errors="claims"),
}


def mean_distances(sample, points):
    """The mean absolute distance of a sample from each point."""
    sample = np.sort(sample)
    sums = np.r_[0, np.cumsum(sample)]
    below = np.searchsorted(sample, points)
    return (points * (2 * below - len(sample)) + sums[-1] - 2 * sums[below]) / len(sample)


def one_run(world, seed):
    """Test each guarantee and interval on one table. A guarantee that was not granted counts as kept."""
    rng = np.random.default_rng(seed)
    analysis = world.analysis(rng)
    new, _, truth = world.draw(rng, NEW_ROWS)
    usual = analysis.reliability()
    [(_, assessed)] = usual.assessed(usual.source(new))
    predicted = assessed.predictions.predicted
    weights = new["weight"].to_numpy()
    inside = ~assessed.outside
    found = {}
    if world.errors:
        outcomes = truth + world.noise(rng, (OUTCOMES_A_CASE, NEW_ROWS))
        error = mean_distances(world.noise(rng, sized(1_000_000, 1_000)), predicted - truth)
        low, high = usual.intervals(assessed)
        found["90% interval"] = np.mean(((low <= outcomes) & (outcomes <= high))[:, inside])
    else:
        error = np.where(predicted == 1, 1 - truth, truth)
        missed = weights * truth * (predicted == 0) / (weights @ truth)
        most = 0.75 * missed.sum()
        found["misses"] = missed[~analysis.reliability(max_missed=most).referred(assessed)].sum() <= most
        low, high = assessed.risk_interval
        found["risk's interval"] = np.mean(((low <= error) & (error <= high))[inside])

    most = (0.9 if world.errors else 0.75) * np.average(error, weights=weights)
    kept = ~analysis.reliability(max_error=most).referred(assessed)
    found["error"] = not kept.any() or np.average(error[kept], weights=weights[kept]) <= most
    found["error: granted"] = kept.any()
    return found


def print_shares(trial, runs="50", *names):
    """Repeat a trial in some populations, or in all, and print the mean of each of its figures."""
    for name in names or WORLDS:
        found = pd.DataFrame([trial(WORLDS[name], seed) for seed in range(int(runs))]).astype(float).mean()
        print(f"{name:<14}", "; ".join(f"{what} {share:.0%}" for what, share in found.items()), flush=True)


if __name__ == "__main__":
    print_shares(one_run, *arguments(tiny="1 small grouped timed number"))
