"""The contributions beside those of shap's permutation explainer: the error of each, and its time.

    .venv/bin/python benchmarks/contributions.py FOLDER [MODEL ...]
    .venv/bin/python benchmarks/contributions.py wide

FOLDER holds the files of `TABLES`, at any depth. Both explain the same model against the same background. The reference
is shap's too, with 30 times its usual number of permutations, so that it owes nothing to the code that it judges.
"""

import time
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import shap
from data import find_table
from sizes import arguments, sized
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from surelens.core import Analysis
from surelens.core.analysis.public import session_of
from surelens.core.analysis.shared.explainer import explainer_of
from surelens.core.parallel import one_thread

TABLES = sized(
    {"adult.csv.gz": "income", "WA_Fn-UseC_-Telco-Customer-Churn.csv": "Churn", "heart.csv": "AHD"},
    {"adult.csv.gz": "income"},
)
CASES = sized(10, 2)
USUAL_EVALUATIONS = sized(500, 20)
REFERENCE_EVALUATIONS = sized(15_000, 40)


def cpu_timed(work):
    """Return the result of some work, and its CPU time in milliseconds a case."""
    start = time.process_time()
    return work(), 1000 * (time.process_time() - start) / CASES


def explainer_in(analysis):
    """The explainer that every page and command uses."""
    return explainer_of(session_of(analysis).state, analysis.reliability().assessor)


def pipeline():
    """A user's own model, which reads the table's raw columns."""
    numbers = make_pipeline(SimpleImputer(), StandardScaler()), make_column_selector(dtype_include="number")
    steps = make_column_transformer(numbers, remainder=OneHotEncoder(handle_unknown="ignore"))
    return make_pipeline(steps, LogisticRegression(max_iter=1000))


def wide():
    """Print the time and the memory for one case of a table with many columns, which all differ between rows."""
    rng = np.random.default_rng(0)
    for columns in sized((784, 5_000), [20]):
        X = pd.DataFrame(rng.normal(size=(300, columns))).add_prefix("x")
        analysis = Analysis(X.assign(y=X["x0"] > 0), "y", jobs=1)
        explainer = explainer_in(analysis)
        _, milliseconds = cpu_timed(partial(explainer.of_rows, np.arange(CASES)))
        tracemalloc.start()
        explainer.of_rows(np.arange(1))
        print(f"{columns} columns: {milliseconds:.0f} ms, {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
        tracemalloc.stop()


def compare(path, target, model):
    """Print the errors in percentage points of probability, and the times."""
    analysis = Analysis(path, target, model=model, jobs=1)
    assessor = analysis.reliability().assessor
    explainer = explainer_in(analysis)
    cases = assessor.learner.cases
    rows = np.random.default_rng(0).choice(analysis.split.held_out, CASES, replace=False)
    background = cases.values[np.repeat(explainer.background, np.rint(100 * explainer.weights).astype(int))]

    def probability(values):
        return assessor.confidence.model.ranks(values)[:, cases.positive]

    def by_shap(rows, evaluations, seed):
        peer = shap.PermutationExplainer(probability, shap.maskers.Independent(background, 100), seed=seed)
        return peer(cases.values[rows], max_evals=evaluations, silent=True).values

    by_shap(rows[:1], USUAL_EVALUATIONS, 0)  # its compiling is not timed
    ours, our_time = cpu_timed(lambda: explainer.of_rows(rows).values)
    theirs, their_time = cpu_timed(lambda: by_shap(rows, USUAL_EVALUATIONS, 0))
    reference = by_shap(rows, REFERENCE_EVALUATIONS, 1)
    figures = []
    for name, values, milliseconds in (("Surelens", ours, our_time), ("shap", theirs, their_time)):
        errors = 100 * np.abs(values - reference)
        figures.append(f"{name} mean error {errors.mean():.3f}, largest {errors.max():.2f}, {milliseconds:.0f} ms")
    size = f"{cases.values.shape[1]} columns, mean size {100 * np.abs(reference).mean():.1f}"
    print(f"{path.name[:12]} {model} ({size}):", "; ".join(figures), flush=True)


def compare_all(folder, *models):
    """Compare the two on every table."""
    for name, target in TABLES.items():
        path = find_table(folder, name)
        for model in models or sized(("logistic", "boosting"), ["logistic"]):
            compare(path, target, model)
        explainer = explainer_in(Analysis(path, target, model=pipeline(), jobs=1))
        print(f"{name[:12]} pipeline: {cpu_timed(partial(explainer.of_rows, np.arange(CASES)))[1]:.0f} ms", flush=True)


if __name__ == "__main__":
    with one_thread():
        given = arguments(tiny="FOLDER wide")
        if "wide" in given:
            given.remove("wide")
            wide()
        if given:
            compare_all(*given)
