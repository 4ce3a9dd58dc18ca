"""How few cases each strategy needs, and how seldom a column of noise is among the features that are kept.

.venv/bin/python benchmarks/smaller.py
"""

import numpy as np
import pandas as pd
from sizes import sized
from sklearn.neighbors import KNeighborsClassifier

from surelens.core import measure_sureness, read_table
from surelens.core.tables.samples import SAMPLES

SPLITS = sized(8, 1)
NOISE_COLUMNS = sized(10, 2)


def strategies():
    """Print the subset size and the test accuracy of each strategy on the digits."""
    table = read_table(SAMPLES["digits"].path)
    for strategy in ("random", "margin", "cover"):
        found = measure_sureness(
            KNeighborsClassifier(1),
            table.X,
            table.y,
            strategy=strategy,
            threshold=sized(0.95, 0.6),
            step=1,
            splits=SPLITS,
            random_state=0,
        )
        print(f"digits, 1-NN, {strategy}: {found.mean_size:.1f} cases, {found.mean_held_out_score:.3f} held out")


def noise_columns():
    """Add columns of noise to each sample, and print how often the search for features keeps one."""
    names = [f"noise {number}" for number in range(NOISE_COLUMNS)]
    for sample in sized(SAMPLES.values(), [SAMPLES["iris"]]):
        table = read_table(sample.path, sample.target)
        noise = pd.DataFrame(np.random.default_rng(0).normal(size=(len(table.X), NOISE_COLUMNS)), table.X.index, names)
        for model in ("linear" if table.task == "regression" else "logistic", "tree"):
            found = measure_sureness(
                model, table.X.join(noise), table.y, over="features", splits=SPLITS, random_state=0
            )
            if found.mean_features is None:
                print(f"{sample.path.name}, {model}: no run meets the goal")
                continue
            share = np.mean([found.feature_shares.get(name, 0) for name in names])
            print(
                f"{sample.path.name}, {model}: {found.mean_features:.1f} features; a noise column in "
                f"{share:.1%} of runs"
            )


if __name__ == "__main__":
    strategies()
    noise_columns()
