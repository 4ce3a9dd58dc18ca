"""How well the chance of error ranks and predicts errors, what is out of distribution, and the cost of scoring.

    .venv/bin/python benchmarks/risk.py FOLDER [ranking | outside | streaming ...]

FOLDER holds the files of `TABLES`, at any depth.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import psutil
from data import find_table
from sizes import arguments, sized
from usage import watch

from surelens.core import calibrate_risk, read_table

TABLES = {
    "adult.csv.gz": "income",
    "WA_Fn-UseC_-Telco-Customer-Churn.csv": "Churn",
    "hypothyroid.arff": "Class",
    "pbc_visits.csv.gz": "died",
    "titanic_train.csv": "Survived",
    "wbc_original_683.csv.gz": "class",
    "breast-cancer-wisconsin.data": "column_11",
    "wdbc_kaggle_data.csv": "diagnosis",
    "mnist_test.parquet": "label",
    "diamonds.csv.gz": "price",
    "house_sales.csv.gz": "price",
    "road_10k.csv.gz": "alt",
    "AirQualityUCI.csv": "C6H6(GT)",
    "winequality-red.csv": "quality",
    "Residential-Building-Data-Set.xlsx": "V-9",
    "azodyn.csv": "Rdt",
    "permeability_qsar.csv": "permeability",
}
MODELS = {"classification": ("logistic", "boosting", "knn"), "regression": ("linear", "boosting", "knn")}
FIRST_SEED = 100
"""The risk's priors were chosen on these tables with the seeds below 20."""
OLD_ROWS = sized(10_000, 100)
NEW_ROWS = sized(25_000, 100)
"""The rows that are repeated to make a large file of new cases."""


def table_in(folder, name):
    """Read the file of that name anywhere below the folder."""
    missing = ["-200"] if name.startswith("Air") else []
    return read_table(find_table(folder, name), TABLES[name], missing=missing)


def seeds_for(table):
    """Return the number of trials, which is smaller for a larger table."""
    if table.X.size > 1e6:
        return 1
    if len(table.y) > 15_000:
        return 2
    if len(table.y) > 3_000:
        return 5
    return 15


@patch("surelens.core.splits.folds.MOST_ROWS", 0)
def ranking(folder):
    """Print the AUROC and the calibration of the chance of error.

    Small tables get one split too, so that each seed is a trial on other rows.
    """
    for name in sized(TABLES, ["adult.csv.gz", "diamonds.csv.gz"]):
        table = table_in(folder, name)
        seeds = sized(seeds_for(table), 1)
        for model in sized(MODELS[table.task], ["knn"]):
            runs = [calibrate_risk(model, table, random_state=FIRST_SEED + seed).held_out for seed in range(seeds)]
            areas = (
                pd.DataFrame([run.auroc for run in runs])
                .reindex(columns=["risk", "confidence", "ru"])
                .fillna({"confidence": 0.5})
            )
            risk, confidence, ru = areas.dropna().mean()
            off = np.array([run.mean_risk - run.error for run in runs])
            off /= np.mean([run.error for run in runs]) if table.task == "regression" else 1
            referred, outside = (
                np.mean([getattr(run, part) / run.cases for run in runs]) for part in ("referred", "outside")
            )
            covered = (
                "" if runs[0].coverage is None else f"; intervals cover {np.mean([run.coverage for run in runs]):.3f}"
            )
            print(
                f"{name[:16]:<16} {model:<8} {seeds:>2} × {runs[0].cases:>6,}: AUROC {risk:.3f}, confidence "
                f"{confidence:.3f} "
                f"({risk - confidence:+.3f}), RU {ru:.3f}; risk − error {off.mean():+.3f}, worst "
                f"{np.abs(off).max():.3f}; "
                f"referred {referred:.3f}, outside {outside:.3f}{covered}",
                flush=True,
            )


def outside(folder):
    """Train on one range of a feature, and print how many rows of other ranges are flagged, and their error."""
    shifts = [
        ("diamonds.csv.gz", "carat <= 1", ["1 < carat <= 1.2", "1.2 < carat <= 1.5", "carat > 1.5"]),
        ("house_sales.csv.gz", "sqft_living <= 2500", ["2500 < sqft_living <= 3500", "sqft_living > 3500"]),
        ("adult.csv.gz", "age <= 40", ["40 < age <= 50", "age > 50"]),
        (
            "WA_Fn-UseC_-Telco-Customer-Churn.csv",
            "InternetService != 'Fiber optic'",
            ["InternetService == 'Fiber optic'"],
        ),
    ]
    for name, seen, others in sized(shifts, shifts[:1]):
        frame = table_in(folder, name).frame
        referral = calibrate_risk(sized("boosting", "linear"), read_table(frame.query(seen), TABLES[name]))
        own = referral.held_out
        print(f"{name[:16]}, trained on {seen}: outside {own.outside / own.cases:.1%}, error {own.error:.3g}")
        for other in others:
            found = referral.check(frame.query(other))
            error = (
                found.metrics["mean_absolute_error"].value if found.is_number else 1 - found.metrics["accuracy"].value
            )
            print(
                f"  {other}: outside {found.outside:.1%}, referred {found.referred:.1%}, error {error:.3g}", flush=True
            )


def measured(words):
    """Run a command, and return its usage."""
    usage = watch(psutil.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
    assert usage.status == 0
    return usage


def streaming(folder):
    """Time `score` and `check` on large files, beside reading and writing the same file with pandas."""
    with tempfile.TemporaryDirectory() as scratch:
        old, new, out = (f"{scratch}/{name}.csv" for name in ("old", "new", "out"))
        frame = pd.read_csv(find_table(folder, "diamonds.csv.gz")).sample(frac=1, random_state=0)
        frame[:OLD_ROWS].to_csv(old, index=False)
        text = frame[OLD_ROWS : OLD_ROWS + NEW_ROWS].to_csv(index=False, header=False)
        for rows in sized((100_000, 1_000_000), [200]):
            with Path(new).open("w") as file:
                file.writelines([",".join(frame.columns) + "\n", *[text] * (rows // NEW_ROWS)])
            bare = measured([sys.executable, "-c", f"import pandas; pandas.read_csv({new!r}).to_csv({out!r})"])
            for words in (["score", old, new, "--out", out], ["check", old, new]):
                seconds, memory, _ = measured([sys.executable, "-m", "surelens.cli", *words])
                ratio = seconds / bare.seconds
                print(f"{words[0]}, {rows:,} rows: {seconds:.0f} s ({ratio:.0f}× the copy), {memory:.0f} MB")


if __name__ == "__main__":
    folder, *parts = arguments(tiny="FOLDER")
    for part in parts or ("ranking", "outside", "streaming"):
        {"ranking": ranking, "outside": outside, "streaming": streaming}[part](folder)
