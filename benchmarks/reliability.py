"""Time the RU scores beside scikit-learn's bare neighbour search, and rerun the paper's Table 1.

    .venv/bin/python benchmarks/reliability.py [FOLDER]

FOLDER holds adult.csv.gz, diamonds.csv.gz, house_sales.csv.gz and road_10k.csv.gz.
"""

import statistics
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.neighbors import NearestNeighbors

from surelens.core import RUScorer, read_table
from surelens.core.analysis.case.subject import Subject
from surelens.core.analysis.case.verdict import verdict_on
from surelens.core.analysis.reliability.scores import Reliability
from surelens.core.analysis.shared.case import Case
from surelens.core.analysis.workspace import Workspace
from surelens.core.models.learner import Learner
from surelens.core.models.metrics import Metric
from surelens.core.models.model import model_for
from surelens.core.reliability.calibration import Calibration
from surelens.core.reliability.evaluation import evaluate
from surelens.core.reliability.evidence import gather_evidence
from surelens.core.reliability.maps import measure_grid
from surelens.core.reliability.vicinity import NeighborSettings, Vicinities
from surelens.core.tables.cases import Cases
from surelens.core.tables.choices import Choices
from surelens.core.tables.opening import Opening, source_cells

TABLES = {"adult": "income", "diamonds": "price", "house_sales": "price", "road_10k": "alt"}
SPLITS = 5


def seconds(work: Callable[[], Any], repeats: int) -> float:
    """Return the median time of a call."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def gaussian(rows: int, width: int) -> tuple[Any, Any]:
    """Generate normal features, and a class that depends on the first."""
    X = np.random.default_rng(0).normal(size=(rows, width))
    return X, X[:, 0] > 0


def fitting(rows: int, width: int) -> None:
    """Print the time of `RUScorer.fit`, beside a bare neighbour search."""
    X, y = gaussian(rows, width)
    ours = seconds(lambda: RUScorer().fit(X, y), 3)
    bare = seconds(lambda: NearestNeighbors(n_neighbors=10).fit(X).kneighbors(), 3)
    print(f"Fit {rows:,} × {width}: {ours:.2f} s, bare search {bare:.2f} s: {ours / bare:.2f}×", flush=True)


def memory(rows: int) -> float:
    """Return the peak megabytes of `RUScorer.fit` on that many rows."""
    X, y = gaussian(rows, 2)
    tracemalloc.start()
    RUScorer().fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def grid() -> None:
    """Print the time to compute one RU map, beside a bare neighbour search."""
    cases = Cases.from_xy(*gaussian(10_000, 2))

    def draw() -> None:
        vicinities = Vicinities(cases, cases.labelled, NeighborSettings())
        Calibration().scores(measure_grid(vicinities, (0, 1), np.zeros(2)).measures, vicinities.own, 2)

    ours = seconds(draw, 5)
    bare = seconds(lambda: NearestNeighbors(n_neighbors=10).fit(cases.values).kneighbors(), 5)
    print(f"An 80 × 80 map on 10,000 rows, with fitting: {1000 * ours:.0f} ms, {ours / bare:.2f}× the bare search")


def table_1(path: Path, target: str) -> None:
    """Print the correlation of RU with error over several splits, since the last buckets hold only a dozen cases."""
    table = read_table(path, target, split="random")
    found = {}
    cases = table.cases()
    f1 = None if cases.classes is None else Metric.for_cases("f1", cases)
    for seed in range(SPLITS):
        split = table.split(random_state=seed)
        predicted = Learner(model_for("boosting", cases, seed), cases, split.pool).fit(split.pool).predict(split.unseen)
        for k in (10, 50):
            scorer = RUScorer(k, task=table.task).fit(table.X.iloc[split.pool], table.y.iloc[split.pool])
            scores = scorer.score_cases(table.X.iloc[split.unseen])
            for name in ("strong_ru", "weak_ru"):
                judged = evaluate(scores[name].to_numpy(), cases.y[split.unseen], predicted, f1)
                for kind in ("mse",) if f1 is None else ("accuracy", "fpr"):
                    found.setdefault((k, name, kind), []).append((judged.correlations[kind], *judged.intervals[kind]))
    for (k, name, kind), runs in found.items():
        own, low, high = np.array(runs).T
        spread = f"{own.min():.2f} to {own.max():.2f}; intervals {np.mean(high - low):.2f} wide"
        print(f"{path.name}, k = {k}, {name}, {kind}: mean {own.mean():.2f}, {spread}", flush=True)


def on_the_page(path: Path, target: str, workspace: Workspace) -> None:
    """Print the time to assess one case on Adult, or the last step of distilling an estimator on the roads."""
    analysis = workspace.store.add(Opening(path.name, *source_cells(path), Choices(target=target, model="boosting")))
    while any(job.active for job in Reliability(workspace, analysis).needs()):
        time.sleep(0.2)
    scored = Reliability(workspace, analysis)
    if target == "income":
        values = analysis.cases.values[0]
        made_up = Subject.of(analysis, Case(0, changed=True))
        ours = seconds(
            lambda: (
                scored.score(gather_evidence(scored.vicinities, values).measures),
                verdict_on(analysis, scored.referral, replace(made_up)),
            ),
            20,
        )
        points = analysis.learner("boosting").encoded[analysis.split.pool]
        search = NearestNeighbors(n_neighbors=10).fit(points)
        bare = seconds(lambda: search.kneighbors(points[:1]), 20)
        print(f"One case on Adult, with its verdict: {1000 * ours:.0f} ms, {ours / bare:.1f}× one bare query")
    if target == "alt":
        table = read_table(path, target)
        print(f"{path.name} estimator: {RUScorer().fit(table.X, table.y).distill(random_state=0).history[-1]}")


if __name__ == "__main__":
    fitting(300_000, 2)
    fitting(40_000, 20)
    small = memory(100_000)
    large = memory(1_000_000)
    print(f"Peak memory: {small:.0f} MB at 100,000 rows, {large:.0f} MB at 1,000,000: {large / small:.1f}×")
    grid()
    with tempfile.TemporaryDirectory() as folder:
        for name, target in TABLES.items() if sys.argv[1:] else ():
            table_1(Path(sys.argv[1]) / f"{name}.csv.gz", target)
            if name in ("adult", "road_10k"):
                on_the_page(Path(sys.argv[1]) / f"{name}.csv.gz", target, Workspace(folder))
