"""What it saves, and what it costs, to stop adding splits once the answer has settled.

    .venv/bin/python benchmarks/settling.py TABLE[:TARGET] ... [--models linear tree] [--splits 400]

The many splits stand for the truth. The usual 50 are drawn from them many times over, to be stopped by the product's
own rule.
"""

import argparse
from dataclasses import replace

import numpy as np
from data import table_file
from sizes import arguments, sized

from surelens.core import read_table
from surelens.core.analysis.subsets.runs import USUAL_SPLITS
from surelens.core.sureness.goal import Goal
from surelens.core.sureness.measure import prepare_study, trace_runs, why_enough
from surelens.core.sureness.plan import Plan
from surelens.core.sureness.result import SurenessResult
from surelens.core.sureness.run import Run
from surelens.core.sureness.sufficient import sufficiency_of
from surelens.core.tables.cases import Cases

DRAWS = sized(200, 2)
PLAN = Plan(within=0.02, splits=USUAL_SPLITS)


def with_runs(result: SurenessResult, runs: list[Run], goal: Goal) -> SurenessResult:
    """The result that these runs give."""
    return replace(result, runs=runs, sufficiency=sufficiency_of([run.test_curve for run in runs], goal))


def measured(result: SurenessResult, truth: SurenessResult) -> list[float]:
    """A result's runs and margin, and whether its two intervals hold the truth."""
    sizes = result.sufficiency
    holds_size = (sizes.low or 0) <= (truth.sufficiency.size or np.inf) <= (sizes.high or np.inf)
    holds_sureness = abs(result.sureness - truth.sureness) <= result.margin_of_error
    return [len(result.runs), result.margin_of_error, holds_sureness, holds_size]


def compare(model: str, cases: Cases, splits: int) -> None:
    """Print the means of `measured`, for the runs that settle and for all of them."""
    rng = np.random.default_rng(0)
    study = prepare_study(model, cases, PLAN, 0)
    *_, (_, result) = trace_runs(study, -1)
    runs = result.runs + list(study(range(USUAL_SPLITS, splits)))
    truth = with_runs(result, runs, study.goal)
    found = []
    for _ in range(DRAWS):
        drawn = [replace(runs[at], split=place) for place, at in enumerate(rng.integers(len(runs), size=USUAL_SPLITS))]
        whole = with_runs(truth, drawn, study.goal)
        so_far = (with_runs(truth, drawn[:count], study.goal) for count in range(20, USUAL_SPLITS))
        stopped = next((replace(one, stopped_early=True) for one in so_far if why_enough(one, PLAN)), whole)
        found.append([measured(stopped, truth), measured(whole, truth)])
    print(f"{model}: sureness {truth.sureness:.3f}, sufficient size {truth.sufficiency.size}")
    for means in np.mean(found, axis=0):
        print("  {:.0f} runs, margin {:.3f}; covers the sureness in {:.0%}, the size in {:.0%}".format(*means))


def main() -> None:
    """Compare for each table and model."""
    parser = argparse.ArgumentParser()
    parser.add_argument("tables", nargs="+")
    parser.add_argument("--models", nargs="+", default=["linear", "tree"])
    parser.add_argument("--splits", type=int, default=400)
    args = parser.parse_args(arguments(tiny="adult.csv.gz:income --models lda --splits 52"))
    for path, _, target in (argument.partition(":") for argument in args.tables):
        table = read_table(table_file(path), target or None)
        for model in args.models:
            compare(model, Cases.from_xy(table.X, table.y), args.splits)


if __name__ == "__main__":
    main()
