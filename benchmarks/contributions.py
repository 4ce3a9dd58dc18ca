"""The contributions beside those of shap's permutation explainer: the error of each, and its time.

    .venv/bin/python benchmarks/contributions.py FOLDER [MODEL ...]

FOLDER holds the files of `TABLES`, at any depth. Both explain the same model against the same background. The reference
is shap's too, with 30 times its usual number of permutations, so that it owes nothing to the code that it judges.
"""

import sys
import time
from pathlib import Path

import numpy as np
import shap

from surelens.core import Analysis
from surelens.core.analysis.public import session_of
from surelens.core.analysis.shared.explainer import explainer_of
from surelens.core.parallel import one_thread

TABLES = {"adult.csv.gz": "income", "WA_Fn-UseC_-Telco-Customer-Churn.csv": "Churn", "heart.csv": None}
CASES = 10
USUAL_EVALUATIONS = 500
REFERENCE_EVALUATIONS = 15_000


def timed(work):
    """Return the result of some work, and its CPU time in milliseconds a case."""
    start = time.process_time()
    return work(), 1000 * (time.process_time() - start) / CASES


def compare(path, target, model):
    """Print the errors in percentage points of probability, and the times."""
    analysis = Analysis(path, target, model=model, jobs=1)
    assessor = analysis.reliability().assessor
    explainer = explainer_of(session_of(analysis).state, assessor)
    cases = assessor.learner.cases
    rows = np.random.default_rng(0).choice(analysis.split.held_out, CASES, replace=False)
    background = cases.values[np.repeat(explainer.background, np.rint(100 * explainer.weights).astype(int))]

    def probability(values):
        return assessor.confidence.model.ranks(values)[:, cases.positive]

    def by_shap(rows, evaluations, seed):
        peer = shap.PermutationExplainer(probability, shap.maskers.Independent(background, 100), seed=seed)
        return peer(cases.values[rows], max_evals=evaluations, silent=True).values

    by_shap(rows[:1], USUAL_EVALUATIONS, 0)  # its compiling is not timed
    ours, our_time = timed(lambda: explainer.of_rows(rows).values)
    theirs, their_time = timed(lambda: by_shap(rows, USUAL_EVALUATIONS, 0))
    reference = by_shap(rows, REFERENCE_EVALUATIONS, 1)
    figures = []
    for name, values, milliseconds in (("Surelens", ours, our_time), ("shap", theirs, their_time)):
        errors = 100 * np.abs(values - reference)
        figures.append(f"{name} mean error {errors.mean():.3f}, largest {errors.max():.2f}, {milliseconds:.0f} ms")
    size = f"{cases.values.shape[1]} columns, mean size {100 * np.abs(reference).mean():.1f}"
    print(f"{path.name[:12]} {model} ({size}):", "; ".join(figures), flush=True)


if __name__ == "__main__":
    with one_thread():
        for name, target in TABLES.items():
            for model in sys.argv[2:] or ("logistic", "boosting"):
                compare(next(Path(sys.argv[1]).rglob(name)), target, model)
