"""How often random subgroups show a real gap, rows without drift a shift, and a calibrated model a miscalibration.

cd benchmarks && ../.venv/bin/python false_alarms.py [--runs N]
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd
from intervals.worlds import WORLDS, World
from scipy.special import expit
from sizes import arguments, sized

from surelens.core import Analysis
from surelens.core.analysis.model.text import is_miscalibrated
from surelens.core.evaluation.gaps import compared_measures, gaps_between, in_performance
from surelens.core.evaluation.scores import Outcomes
from surelens.core.evaluation.subgroups import Scored
from surelens.core.risk.stability import Predicted, Stability
from surelens.core.tables.cases import Cases

_SUBGROUPS = (2, 3, 8)
_PERIODS = 12
_FEATURES = 10


def random_gaps(world: World, runs: int) -> float:
    """The share of samples in which three random columns show a real gap in performance."""
    rng = np.random.default_rng(0)
    alarms = 0
    for _ in range(runs):
        sample = world.draw(rng)
        groups = np.arange(world.rows) // world.group_size
        outcomes = replace(sample.first, are_probabilities=bool(world.classes))
        scored = Scored(sample.cases, np.arange(world.rows), outcomes)
        columns = {str(count): pd.Series(rng.integers(count, size=world.rows)[groups]) for count in _SUBGROUPS}
        gaps = gaps_between({name: scored.by(column) for name, column in columns.items()}, compared_measures(outcomes))
        alarms += any(gap.real for gap in in_performance(gaps))
    return alarms / runs


def random_shifts(size: int, runs: int) -> tuple[float, float, float]:
    """For periods of one size without drift: the share with a PSI over 0.1, and the shares of runs with an alarm.

    The alarms are a shift of the prediction, and a column that moved.
    """
    rng = np.random.default_rng(0)

    def draw(rows: int) -> tuple[np.ndarray, Outcomes]:
        values = rng.normal(size=(rows, _FEATURES))
        return values, Outcomes(values[:, 0] + rng.normal(size=rows), values[:, 0], None, 0, None)

    found = []
    for _ in range(runs):
        values, outcomes = draw(2_000)
        training = Predicted(np.arange(2_000), outcomes)
        stability = Stability(Cases.from_xy(values, outcomes.truth, "regression"), training, training, [])
        shifts = [stability.shifts(stability.binned(*draw(size)), size, _PERIODS) for _ in range(_PERIODS)]
        over = np.mean([own.psi > 0.1 for own, _ in shifts])
        found.append((over, any(own.moved for own, _ in shifts), any(column for _, column in shifts)))
    return tuple(np.mean(found, axis=0))


def false_miscalibration(size: int, centre: float, runs: int) -> float:
    """The share of samples in which true probabilities, with log odds around `centre`, are said to be off."""
    rng = np.random.default_rng(0)
    alarms = 0
    for _ in range(runs):
        odds = rng.normal(centre, 1.5, size)
        frame = pd.DataFrame({"x": odds, "p": expit(odds), "y": rng.binomial(1, expit(odds))})
        alarms += is_miscalibrated(Analysis(frame, "y", predictions="p").evaluate().models[0])
    return alarms / runs


def main() -> None:
    """Print the rates of false alarms."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--runs", type=int, default=200)
    runs = parser.parse_args(arguments(tiny="--runs 1")).runs
    for size in sized((30, 60, 100, 200), [30]):
        over, predictions, columns = random_shifts(size, 5 * runs)
        print(
            f"periods of {size}: PSI over 0.1 {over:.1%}, a shift {predictions:.1%}, a column {columns:.1%}", flush=True
        )
    for size, centre in ((300, -1), (1_400, -1), (1_400, -4)):
        share = false_miscalibration(size, centre, runs)
        print(f"{size} rows, log odds around {centre}: called miscalibrated in {share:.1%}", flush=True)
    for name in (
        "small",
        "small, four classes",
        "rare, small",
        "skewed",
        "grouped",
        "weighted",
        "grouped, larger",
        "very skewed",
    ):
        print(f"{name}: a real gap in {random_gaps(WORLDS[name], runs):.1%}", flush=True)


if __name__ == "__main__":
    main()
