"""How far the seed moves a small table's accuracy and its cases' chances of error.

    .venv/bin/python benchmarks/small_tables.py heart.csv pbc_visits.csv.gz:died

The baseline in the same run is one split, as a large table gets.
"""

import numpy as np
import pandas as pd
from data import table_file
from sizes import arguments, sized

from surelens.core import Analysis
from surelens.core.splits import folds

SEEDS = range(sized(10, 2))


def over_seeds(file, target, model):
    """Describe how the accuracy and each case's chance of error vary over the seeds."""
    analyses = [Analysis(table_file(file), target or None, model=model, random_state=seed) for seed in SEEDS]
    scores = [analysis.evaluate().models[0].metrics["accuracy"].value for analysis in analyses]
    risks = pd.concat([analysis.reliability().to_frame().set_index("row")["risk"] for analysis in analyses], axis=1)
    spread = risks.std(axis=1).dropna()
    return f"{min(scores):.1%} to {max(scores):.1%}; a case's risk varies by {np.mean(spread):.3f} (mean SD)"


if __name__ == "__main__":
    usual = folds.MOST_ROWS
    for argument in arguments(tiny="adult.csv.gz:income"):
        file, _, target = argument.partition(":")
        for model in sized(("logistic", "svm"), ["logistic"]):
            for how, most_rows in (("cross-validated", usual), ("one split", 0)):
                folds.MOST_ROWS = most_rows
                print(f"{file.rpartition('/')[2]}, {model}, {how}: {over_seeds(file, target, model)}", flush=True)
