"""The accuracy and the CPU time of the built-in models that are sized to the table, beside the libraries' defaults.

    .venv/bin/python benchmarks/built_in_models.py heart.csv:AHD adult.csv.gz:income [--models boosting] [--rows 1500]

Each model learns from the training set, and is scored on the validation and test sets. The table `fifty` is invented.
"""

import argparse
import time

import numpy as np
import pandas as pd
from data import table_file
from lightgbm import LGBMClassifier, LGBMRegressor
from sizes import arguments, sized
from sklearn import metrics
from sklearn.datasets import make_classification

from surelens.core import Analysis
from surelens.core.analysis.public import session_of
from surelens.core.models.describe import model_for
from surelens.core.models.given import given_as
from surelens.core.models.learner import Learner
from surelens.core.parallel import one_thread


def opened(argument):
    """Open a table that is given as `file:target`, and return its cases and its split."""
    file, _, target = argument.partition(":")
    if file == "fifty":
        X, y = make_classification(
            sized(10_000, 300),
            13,
            n_informative=10,
            n_redundant=0,
            n_classes=sized(50, 3),
            n_clusters_per_class=1,
            class_sep=1.5,
            random_state=0,
        )
        file = pd.DataFrame(X).add_prefix("x").assign(y=[f"class {code}" for code in y])
        target = "y"
    else:
        file = table_file(file)
    state = session_of(Analysis(file, target or None)).state
    return state.cases, state.split


def rivals(name, task):
    """The built-in model, and the defaults to which it is compared."""
    found = {"Surelens": name, "scikit-learn": given_as(name, hyperparameters={})}
    if name == "boosting":
        found["LightGBM"] = (LGBMRegressor if task == "regression" else LGBMClassifier)(n_jobs=1, verbose=-1)
    return found


def measured(model, cases, train, test):
    """Describe one fit's scores and CPU time."""
    learner = Learner(model_for(model, cases, 0), cases, train)
    learner.inputs(train)
    start = time.process_time()
    fitted = learner.fit(train)
    seconds = f"{time.process_time() - start:.3f} s"
    truth = cases.y[test]
    if cases.classes is None:
        return f"R² {metrics.r2_score(truth, fitted.predict(test)):.3f}, {seconds}"
    scores = fitted.class_scores(test)
    loss = -np.log(np.maximum(scores[np.arange(len(test)), truth], 1e-6)).mean()
    accuracy = np.mean(scores.argmax(axis=1) == truth)
    first = (
        f"AUC {metrics.roc_auc_score(truth, scores[:, 1]):.3f}" if scores.shape[1] == 2 else f"accuracy {accuracy:.3f}"
    )
    return f"{first}, log loss {loss:.3f}, overconfidence {scores.max(axis=1).mean() - accuracy:+.3f}, {seconds}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("tables", nargs="+")
    parser.add_argument("--models", nargs="+", default=["boosting", "forest", "mlp"])
    parser.add_argument("--rows", type=int, help="the most training rows")
    asked = parser.parse_args(arguments(tiny="adult.csv.gz:income diamonds.csv.gz:price fifty --rows 100"))
    for argument in asked.tables:
        cases, split = opened(argument)
        train = np.sort(np.random.default_rng(0).permutation(split.pool)[: asked.rows])
        print(f"{argument.rpartition('/')[2]}, {len(train):,} rows")
        for name in asked.models:
            for who, model in rivals(name, cases.task).items():
                with one_thread():
                    print(f"  {name}, {who}: {measured(model, cases, train, split.unseen)}", flush=True)
