"""Time the DDR curves beside a plain scikit-learn loop.

.venv/bin/python benchmarks/noise.py
"""

import tracemalloc

import numpy as np
from data import sample
from sizes import sized
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from timing import timed

from surelens.core import ddr_curve
from surelens.core.noise.sampling import hit_and_run

DRAWS = sized(10, 1)
LEVELS = sized(21, 3)
ROWS = sized(20_000, 200)


def plain_loop(X: np.ndarray, y: np.ndarray) -> float:
    """Compute the same curves with scikit-learn alone, and return the SVM's area."""
    rng = np.random.default_rng(0)
    standard = (X - X.mean(axis=0)) / X.std(axis=0)
    areas = []
    for draw in range(DRAWS):
        train, test = train_test_split(np.arange(len(y)), stratify=y, random_state=draw)
        curve = []
        for level in np.linspace(0, 1, LEVELS):
            ratios = hit_and_run(level, X.shape[1], rng)[0]
            noisy = np.sqrt(ratios) * standard + np.sqrt(1 - ratios) * rng.standard_normal(X.shape)
            noisy = MinMaxScaler().fit(noisy[train]).transform(noisy)
            for model in (DecisionTreeClassifier(), LogisticRegression(max_iter=1000), SVC()):
                model.fit(noisy[train], y[train])
                scores = [f1_score(y[rows], model.predict(noisy[rows])) for rows in (train, test)]
            curve.append(scores[1])
        areas.append(np.trapezoid(curve, dx=1 / (LEVELS - 1)))
    return float(np.mean(areas))


def speed() -> None:
    """Print the time of both, and the peak memory for few and for many draws."""
    X, y = sample("breast_cancer")
    options = {"levels": LEVELS, "draws": DRAWS, "jobs": sized(2, 1), "random_state": 0}
    first, _ = timed(ddr_curve, ["svm", "logistic", "tree"], X, y, **options)
    ours, result = timed(ddr_curve, ["svm", "logistic", "tree"], X, y, **options)
    plain, area = timed(plain_loop, X, y)
    print(f"{ours:.1f} s (first call {first:.1f} s), plain {plain:.1f} s: {plain / ours:.1f}×; ", end="")
    print(f"first call {plain / first:.1f}×; SVM area {result.curves[0].auc:.3f} and {area:.3f}")
    wide = np.random.default_rng(0).normal(size=(ROWS, 20))
    for draws in (1, 10):
        tracemalloc.start()
        ddr_curve("linear", wide, wide[:, 0], levels=5, draws=draws, max_rows=None, jobs=1)
        print(f"Peak memory with {draws} draws of {ROWS:,} × 20: {tracemalloc.get_traced_memory()[1] / 2**20:.0f} MB")
        tracemalloc.stop()


if __name__ == "__main__":
    speed()
