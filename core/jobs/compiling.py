"""Compile Numba's fast paths, so that the first real run finds them in the cache."""

import numpy as np


def compile_fast_paths() -> None:
    """Run each compiled function once on a tiny table. The imports are here, since only a side process calls this."""
    from ..models.box_tree import BoxTree
    from ..models.projected_search import ProjectedSearch
    from ..sureness.measure import prepare_study, trace_runs
    from ..sureness.plan import Plan
    from ..tables.cases import Cases

    y = np.arange(60) % 2
    X = np.random.default_rng(0).normal(size=(len(y), 3)) + 3 * y[:, None]
    BoxTree(X, 3, 2).nearest(X, 2)
    ProjectedSearch(X).nearest(X, 2)
    for model, target in (("knn", y), ("lda", y), ("knn", X[:, 0])):
        study = prepare_study(model, Cases.from_xy(X, target), Plan(splits=2, within=0.02), seed=0)
        list(trace_runs(study))
