"""Time the RU scores beside scikit-learn's bare neighbour search, and rerun the paper's Table 1.

    .venv/bin/python benchmarks/reliability.py [FOLDER]

FOLDER holds adult.csv.gz, diamonds.csv.gz, house_sales.csv.gz and road_10k.csv.gz.
"""

import tempfile
import time
import tracemalloc
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from data import find_table
from sizes import arguments, sized
from sklearn.neighbors import NearestNeighbors
from timing import median_seconds

from surelens.core import RUScorer, read_table
from surelens.core.analysis.case.subject import Subject
from surelens.core.analysis.case.verdict import verdict_on
from surelens.core.analysis.reliability.scores import Reliability
from surelens.core.analysis.shared.case import Case
from surelens.core.analysis.workspace import Workspace
from surelens.core.models.describe import model_for
from surelens.core.models.learner import Learner
from surelens.core.models.metrics import Metric
from surelens.core.reliability.calibration import Calibration
from surelens.core.reliability.evaluation import evaluate
from surelens.core.reliability.evidence import gather_evidence
from surelens.core.reliability.maps import measure_grid
from surelens.core.reliability.vicinity import NeighborSettings, Vicinities
from surelens.core.tables.cases import Cases
from surelens.core.tables.choices import Choices
from surelens.core.tables.opening import Opening, source_cells

TABLES = sized(
    {"adult": "income", "diamonds": "price", "house_sales": "price", "road_10k": "alt"},
    {"adult": "income", "road_10k": "alt"},
)
MODEL = sized("boosting", "tree")
SPLITS = sized(5, 1)


def gaussian(rows: int, width: int) -> tuple[Any, Any]:
    """Generate normal features, and a class that depends on the first."""
    X = np.random.default_rng(0).normal(size=(rows, width))
    return X, X[:, 0] > 0


def fitting(rows: int, width: int) -> None:
    """Print the time of `RUScorer.fit`, beside a bare neighbour search."""
    X, y = gaussian(rows, width)
    ours = median_seconds(lambda: RUScorer().fit(X, y), 3)
    bare = median_seconds(lambda: NearestNeighbors(n_neighbors=10).fit(X).kneighbors(), 3)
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
    rows = sized(10_000, 200)
    cases = Cases.from_xy(*gaussian(rows, 2))

    def draw() -> None:
        vicinities = Vicinities(cases, cases.labelled, NeighborSettings())
        Calibration().scores(measure_grid(vicinities, (0, 1), np.zeros(2)).measures, vicinities.own, 2)

    ours = median_seconds(draw, 5)
    bare = median_seconds(lambda: NearestNeighbors(n_neighbors=10).fit(cases.values).kneighbors(), 5)
    print(f"An 80 × 80 map on {rows:,} rows, with fitting: {1000 * ours:.0f} ms, {ours / bare:.2f}× the bare search")


def table_1(path: Path, target: str) -> None:
    """Print the correlation of RU with error over several splits, since the last buckets hold only a dozen cases."""
    table = read_table(path, target, split="random")
    found = {}
    cases = table.cases()
    f1 = None if cases.classes is None else Metric.for_cases("f1", cases)
    for seed in range(SPLITS):
        split = table.split(random_state=seed)
        predicted = Learner(model_for(MODEL, cases, seed), cases, split.pool).fit(split.pool).predict(split.unseen)
        for k in (10, 50):
            scorer = RUScorer(k, task=table.task).fit(table.X.iloc[split.pool], table.y.iloc[split.pool])
            scores = scorer.score_cases(table.X.iloc[split.unseen])
            for name in ("strong_ru", "weak_ru"):
                judged = evaluate(scores[name].to_numpy(), cases.y[split.unseen], predicted, f1)
                for kind in ("mse",) if f1 is None else ("accuracy", "fpr"):
                    low, high = judged.intervals[kind] or (None, None)
                    found.setdefault((k, name, kind), []).append((judged.correlations[kind], low, high))
    for (k, name, kind), runs in found.items():
        own, low, high = np.array(runs, dtype=float).T  # what is not defined becomes NaN
        spread = f"{own.min():.2f} to {own.max():.2f}; intervals {np.mean(high - low):.2f} wide"
        print(f"{path.name}, k = {k}, {name}, {kind}: mean {own.mean():.2f}, {spread}", flush=True)


def on_the_page(path: Path, target: str, workspace: Workspace) -> None:
    """Print the time to assess one case on Adult, or the last step of distilling an estimator on the roads."""
    analysis = workspace.store.add(Opening(path.name, *source_cells(path), Choices(target=target, model=MODEL)))
    while any(job.active for job in Reliability(workspace, analysis).needs()):
        time.sleep(0.2)
    scored = Reliability(workspace, analysis)
    if target == "income":
        values = analysis.cases.values[0]
        made_up = Subject.of(analysis, Case(0, changed=True))
        ours = median_seconds(
            lambda: (
                scored.score(gather_evidence(scored.vicinities, values).measures),
                verdict_on(analysis, scored.referral, replace(made_up)),
            ),
            20,
        )
        points = analysis.learner(MODEL).encoded[analysis.split.pool]
        search = NearestNeighbors(n_neighbors=10).fit(points)
        bare = median_seconds(lambda: search.kneighbors(points[:1]), 20)
        print(f"One case on Adult, with its verdict: {1000 * ours:.0f} ms, {ours / bare:.1f}× one bare query")
    if target == "alt":
        table = read_table(path, target)
        print(f"{path.name} estimator: {RUScorer().fit(table.X, table.y).distill(random_state=0).history[-1]}")


def main(folder: str | None = None) -> None:
    """Print the figures on generated tables, and on the public ones if their folder is given."""
    fitting(sized(300_000, 300), 2)
    fitting(sized(40_000, 200), 20)
    few = sized(100_000, 100)
    small = memory(few)
    large = memory(10 * few)
    print(f"Peak memory: {small:.0f} MB at {few:,} rows, {large:.0f} MB at {10 * few:,}: {large / small:.1f}×")
    grid()
    for name, target in TABLES.items() if folder else ():
        path = find_table(folder, f"{name}.csv.gz")
        table_1(path, target)
        if name in ("adult", "road_10k"):
            with tempfile.TemporaryDirectory() as scratch, closing(Workspace(scratch)) as workspace:
                on_the_page(path, target, workspace)


if __name__ == "__main__":
    main(*arguments(tiny="FOLDER"))
