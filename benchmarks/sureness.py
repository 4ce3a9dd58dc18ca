"""Rerun the Model Sureness paper's tables, and time them beside a plain early-stopping scikit-learn loop.

    .venv/bin/python benchmarks/sureness.py [tables] [speed] [cold] [guided] [mnist=FOLDER]

FOLDER holds mnist_train.parquet and mnist_test.parquet: a `label` and 784 pixel columns.
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from data import find_table, pooled_mnist, sample
from sizes import arguments, sized
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from timing import timed

from surelens.core import measure_sureness

RUNS = sized(2_000, 4)
JOBS = sized(2, 1)
PLAIN = {"knn": lambda: KNeighborsClassifier(3), "lda": LinearDiscriminantAnalysis, "svm": SVC}
STEPS = {"iris": 10, "breast_cancer": 20}


def plain_run(model: str, X: Any, y: Any, order: Any, X_test: Any, y_test: Any, step: int) -> int | None:
    """Grow one subset with scikit-learn alone, and return the first size with 95% accuracy, if any."""
    for size in [*range(step, len(order), step), len(order)]:
        rows = order[:size]
        if len(set(y[rows])) > 1 and np.mean(PLAIN[model]().fit(X[rows], y[rows]).predict(X_test) == y_test) >= 0.95:
            return size
    return None


def plain_loop(model: str, X: Any, y: Any, step: int) -> list[int | None]:
    """Return the sizes of many plain runs, each on a new 70:30 split."""
    X = MinMaxScaler().fit_transform(X)
    rng = np.random.default_rng(0)
    pool = round(0.7 * len(y))
    orders = (rng.permutation(len(y)) for _ in range(RUNS))
    return [plain_run(model, X, y, order[:pool], X[order[pool:]], y[order[pool:]], step) for order in orders]


def tables() -> None:
    """Print the figures of the published Tables 1, 2 and 4."""
    for title, name, model in (("1", "iris", "svm"), ("2", "iris", "lda"), ("4", "breast_cancer", "svm")):
        result = measure_sureness(
            model, *sample(name), preset="paper", step=STEPS[name], splits=sized(1000, 4), random_state=0
        )
        print(
            f"Table {title}, {name} {model}: {result.mean_size:.1f} ± {result.sd_size:.1f} cases "
            f"({result.min_size} to {result.max_size}), "
            f"convergence {result.convergence_rate:.3f}, score {result.mean_score:.3f}, sureness {result.sureness:.3f}"
        )


def speed() -> None:
    """Print the time of many runs, beside the plain loop."""
    for model in PLAIN:
        for name, step in STEPS.items():
            X, y = sample(name)
            options = {"preset": "paper", "step": step, "splits": RUNS, "jobs": JOBS, "random_state": 0}
            first, _ = timed(measure_sureness, model, X, y, **options)
            ours, result = timed(measure_sureness, model, X, y, **options)
            theirs, sizes = timed(plain_loop, model, X, y, step)
            print(
                f"{model} {name}: {ours:.3f} s (first call {first:.2f} s), plain {theirs:.2f} s: {theirs / ours:.1f}×; "
                f"mean size {result.mean_size:.1f} and {np.mean([size for size in sizes if size]):.1f}",
                flush=True,
            )


def cold() -> None:
    """Print the time in a new process: first with nothing compiled, then with the compiled code on disk."""
    for model in sized(("knn", "lda"), ["lda"]):
        with tempfile.TemporaryDirectory() as cache:
            script = (
                f"import sureness as s; print(round(s.timed(s.measure_sureness, {model!r}, *s.sample('iris'), "
                f"preset='paper', step=10, splits={RUNS})[0], 1), end=' s  ')"
            )
            print(f"\n{model}, compiling and compiled: ", end="", flush=True)
            for _ in range(sized(2, 1)):
                environment = os.environ | {"NUMBA_CACHE_DIR": cache}
                subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parent, env=environment, check=True)
    print()


def guided() -> None:
    """Print the subset size and the test accuracy of each strategy on the digits."""
    X, y = sample(sized("digits", "iris"))
    for model in sized(("knn", KNeighborsClassifier(1), "svm", "logistic"), ["knn"]):
        for strategy in ("random", "margin", "k-center", "border"):
            result = measure_sureness(model, X, y, strategy=strategy, splits=sized(20, 1), jobs=JOBS, random_state=0)
            print(
                f"digits {model} {strategy}: {result.mean_size:.0f} cases, held-out {result.mean_held_out_score:.3f}, "
                f"convergence {result.convergence_rate:.2f}",
                flush=True,
            )


def mnist(folder: str) -> None:
    """Print the sureness of k-NN on MNIST, and the time of one run beside the plain loop."""
    (X, y), test = (pooled_mnist(find_table(folder, f"mnist_{part}.parquet")) for part in ("train", "test"))
    options = {"preset": "paper", "step": 100, "splits": 1, "test": test, "jobs": 1}
    first, _ = timed(measure_sureness, "knn", X, y, **options)
    ours, result = timed(measure_sureness, "knn", X, y, **options)
    many = measure_sureness("knn", X, y, repeats=10, **options)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"10 runs: {many.mean_size:.0f} ± {many.sd_size:.0f} cases ({many.min_size} to {many.max_size}), ", end="")
    print(f"score {many.mean_score:.3f}, sureness {many.sureness:.3f}, {many.seconds:.1f} s, peak {memory:.2f} GB")
    scaler = MinMaxScaler().fit(np.vstack([X, test[0]]))
    order = result.runs[0].order
    theirs, size = timed(plain_run, "knn", scaler.transform(X), y, order, scaler.transform(test[0]), test[1], 100)
    print(f"One run: {ours:.2f} s (first call {first:.2f} s) to {len(order)} cases; ", end="")
    print(f"plain {theirs:.1f} s to {size}: {theirs / ours:.1f}×")


if __name__ == "__main__":
    for asked in arguments(tiny="tables speed cold guided mnist=FOLDER") or ["tables", "speed", "cold", "guided"]:
        name, *arguments = asked.split("=", 1)
        {part.__name__: part for part in (tables, speed, cold, guided, mnist)}[name](*arguments)
