"""Finding flipped labels, beside cleanlab.

    .venv/bin/python benchmarks/labels.py FOLDER

FOLDER holds the files of `TABLES`, at any depth. For the comparison, install `cleanlab`.
"""

import numpy as np
import pandas as pd
from data import find_table
from peers import is_installed
from sizes import arguments, sized
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from timing import timed

from surelens.core import read_table
from surelens.core.labels.mixture import predict_out_of_fold
from surelens.core.labels.suspects import judge_labels
from surelens.core.tables.cases import Cases
from surelens.core.tables.encoder import Encoder
from surelens.core.tables.samples import SAMPLES

TABLES = sized(
    {
        "adult.csv.gz": "income",
        "WA_Fn-UseC_-Telco-Customer-Churn.csv": "Churn",
        "titanic_train.csv": "Survived",
        "wbc_original_683.csv.gz": "class",
        "wdbc_kaggle_data.csv": "diagnosis",
        "digits": "digit",
    },
    {"adult.csv.gz": "income"},
)
SINGLE = {
    "logistic": make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
    "boosting": HistGradientBoostingClassifier(random_state=0),
    "extra trees": ExtraTreesClassifier(random_state=0),
    "k-NN": KNeighborsClassifier(15),
}
FLIPPED = 0.05
MOST_ROWS = 6_000
SEEDS = sized(3, 1)


def table_in(folder, name, target):
    """Read a sample, or the file of that name anywhere below the folder."""
    return read_table(SAMPLES[name].path if name in SAMPLES else find_table(folder, name), target)


def ours(X, y, wrong, task):
    """Return the average precision of Surelens's label scores, and the precision and recall of its suspects."""
    cases = Cases.from_xy(X, y, task)
    points = Encoder(cases.schema, cases.values).transform(cases.values)
    verdicts = judge_labels(predict_out_of_fold(cases, points, 0), cases)
    return {
        "Surelens": average_precision_score(wrong, verdicts.scores),
        "precision": wrong[verdicts.is_suspect].mean(),
        "recall": verdicts.is_suspect[wrong].mean(),
    }


def by_cleanlab(points, y, wrong):
    """Return cleanlab's average precision with each single model's out-of-fold probabilities."""
    from cleanlab.rank import get_label_quality_scores

    folds = KFold(5, shuffle=True, random_state=0)
    said = {
        name: cross_val_predict(model, points, y, cv=folds, method="predict_proba") for name, model in SINGLE.items()
    }
    return {name: average_precision_score(wrong, -get_label_quality_scores(y, one)) for name, one in said.items()}


def suspects(folder):
    """Flip some labels of each table, and print how well each method finds them."""
    has_cleanlab = is_installed("cleanlab")
    for name, target in TABLES.items():
        table = table_in(folder, name, target)
        runs = []
        cases = table.cases()
        for rng in map(np.random.default_rng, range(SEEDS)):
            rows = rng.permutation(len(cases.y))[:MOST_ROWS]
            wrong = rng.random(len(rows)) < FLIPPED
            count = len(cases.classes)
            y = (cases.y[rows] + wrong * rng.integers(1, count, len(rows))) % count
            seconds, found = timed(ours, table.X.iloc[rows], y, wrong, "classification")
            runs.append(found)
            if has_cleanlab:
                points = Encoder(cases.schema, cases.values[rows]).transform(cases.values[rows])
                runs[-1] |= by_cleanlab(points, y, wrong)
        print(f"{name[:16]:<16} {pd.DataFrame(runs).mean().round(3).to_dict()}; {seconds:.0f} s", flush=True)
    table = table_in(folder, "diamonds.csv.gz", "price")
    rng = np.random.default_rng(0)
    rows = rng.permutation(len(table.y))[:MOST_ROWS]
    wrong = rng.random(len(rows)) < FLIPPED
    y = table.y.to_numpy()[rows]
    found = ours(table.X.iloc[rows], np.where(wrong, rng.permutation(y), y), wrong, "regression")
    print(f"diamonds, with swapped prices: {pd.Series(found).round(3).to_dict()}")


if __name__ == "__main__":
    suspects(*arguments(tiny="FOLDER"))
