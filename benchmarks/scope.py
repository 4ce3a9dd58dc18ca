"""How much a scope of five blocks covers beside the model's confidence, and how often its guarantee holds.

    .venv/bin/python benchmarks/scope.py coverage FOLDER
    .venv/bin/python benchmarks/scope.py guarantee [RUNS [POPULATION ...]]

FOLDER holds the files of `TABLES`, at any depth. The simulated populations are those of guarantees.py.
"""

import sys
import time

import numpy as np
import pandas as pd
from data import find_table
from guarantees import NEW_ROWS, mean_distances, print_shares
from sizes import sized

from surelens.core import Analysis
from surelens.core.risk.limits import RiskControl

TABLES = sized(
    {"adult.csv.gz": ("income", 5), "WA_Fn-UseC_-Telco-Customer-Churn.csv": ("Churn", 10)},
    {"adult.csv.gz": ("income", 1)},
)
"""Each file's target and number of splits. The search's constants were chosen on the seeds 10 to 12."""


def confidence_coverage(referral, max_error):
    """The share of the test rows that a limit on the model's own uncertainty keeps, by the same learn-then-test."""
    calibrated = referral.calibrated
    validation = calibrated.calibration
    errors = validation.errors(referral.assessor.learner.cases)
    control = RiskControl.on(validation.assessed.predictions.uncertainty, calibrated.prior_risk, errors, tail=None)
    limit = control.limit_for(max_error)
    return 0.0 if limit is None else float(np.mean(calibrated.tested.assessed.predictions.uncertainty <= limit))


def one_split(path, target, model, seed):
    """Yield the figures of one split, under a guarantee of 5% and under one of half the model's error."""
    analysis = Analysis(path, target, model=model, random_state=seed, jobs=1)
    referral = analysis.reliability()
    start = time.process_time()
    analysis.scope()
    seconds = time.process_time() - start
    for name, max_error in {"5%": 0.05, "half": referral.held_out.error / 2}.items():
        scope = analysis.scope(max_error=max_error)
        yield {
            "guarantee": name,
            "max error": max_error,
            "scope": scope.coverage,
            "confidence": confidence_coverage(referral, max_error),
            "error": scope.error,
            "blocks": len(scope.blocks),
            "conditions": sum(len(block.clauses) for block in scope.blocks),
            "seconds": seconds,
        }


def coverage(folder):
    """Print the mean figures over several splits, and the ratio of the two coverages."""
    for name, (target, splits) in TABLES.items():
        path = find_table(folder, name)
        for model in sized(("logistic", "boosting"), ["logistic"]):
            found = pd.DataFrame([row for seed in range(splits) for row in one_split(path, target, model, seed)])
            for guarantee, own in found.groupby("guarantee"):
                means = own.mean(numeric_only=True)
                figures = "; ".join(f"{what} {value:.3g}" for what, value in means.items())
                reached = np.sum(own["scope"] >= 0.75 * own["confidence"])
                ratio = f"ratio {means['scope'] / means['confidence']:.2f}, at least 0.75 in {reached} of {splits}"
                print(f"{name[:12]} {model} {guarantee}: {figures}; {ratio}", flush=True)


def one_run(world, seed):
    """Hold one table's scope against the true errors of further cases. One that was not granted counts as kept."""
    rng = np.random.default_rng(seed)
    analysis = world.analysis(rng)
    new, _, truth = world.draw(rng, NEW_ROWS)
    predicted = analysis.score(new)["prediction"].to_numpy(dtype=float)
    if world.errors:
        error = mean_distances(world.noise(rng, sized(1_000_000, 1_000)), predicted - truth)
    else:
        error = np.where(predicted == 1, 1 - truth, truth)
    weights = new["weight"].to_numpy()
    max_error = (0.9 if world.errors else 0.75) * np.average(error, weights=weights)
    inside = analysis.scope(max_error=max_error).decisions(new).to_numpy() > 0
    held = not inside.any() or np.average(error[inside], weights=weights[inside]) <= max_error
    return {"held": held, "granted": inside.any(), "coverage": inside.mean()}


def guarantee(*runs_and_names):
    """Print how often the guarantee was granted, and how often it held."""
    print_shares(one_run, *runs_and_names)


if __name__ == "__main__":
    for part, *given in sized([sys.argv[1:]], [["coverage", "FOLDER"], ["guarantee", "1", "small", "number"]]):
        {"coverage": coverage, "guarantee": guarantee}[part](*given)
