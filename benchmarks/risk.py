"""How well the risk finds errors and foretells them, whether promises hold, what is outside, and the cost of scoring.

    .venv/bin/python benchmarks/risk.py FOLDER [ranking | promises | outside | streaming ...]

FOLDER holds the files of `TABLES`, at any depth. To set MAPIE beside the promises, install `mapie`.
"""

import importlib.util
import os
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from surelens.core import calibrate_risk, read_table
from surelens.core.risk.referral import Referral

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


def table_in(folder, name):
    missing = ["-200"] if name.startswith("Air") else []
    return read_table(next(folder.rglob(name)), TABLES[name], missing=missing)


def ranking(folder):
    for name in TABLES:
        table = table_in(folder, name)
        seeds = 1 if table.X.size > 1e6 else 2 if len(table.y) > 15_000 else 5 if len(table.y) > 3_000 else 15
        for model in MODELS[table.task]:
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


def with_promise(referral, error):
    return Referral(referral.assessor, referral.trained, refitted=True, positive=None, max_error=error)


def by_mapie(referral, error):
    """The held-out rows that it keeps, given the same risks and the same rows to choose a limit on."""
    from mapie.risk_control import BinaryClassificationController

    steering, tested = referral.trained.steering, referral.trained.tested
    fair = referral.trained.untouched & ~steering.assessed.outside
    controller = BinaryClassificationController(lambda risk: np.c_[risk, 1 - risk], "precision", 1 - error, 0.9)
    with warnings.catch_warnings(action="ignore"):
        limit = controller.calibrate(
            steering.assessed.risk[fair], (steering.errors[fair] == 0).astype(int)
        ).best_predict_param
    return np.zeros(len(tested.rows), dtype=bool) if limit is None else 1 - tested.assessed.urgency >= limit


def promises(folder):
    """Each promises half of the model's error."""
    trials = [
        ("adult.csv.gz", "logistic", 30),
        ("WA_Fn-UseC_-Telco-Customer-Churn.csv", "logistic", 100),
        ("WA_Fn-UseC_-Telco-Customer-Churn.csv", "boosting", 40),
        ("hypothyroid.arff", "knn", 100),
        ("titanic_train.csv", "svm", 100),
        ("pbc_visits.csv.gz", "logistic", 100),
        ("road_10k.csv.gz", "knn", 100),
    ]
    for name, model, repeats in trials:
        table, kept = table_in(folder, name), {}
        runs = [calibrate_risk(model, table, random_state=FIRST_SEED + seed) for seed in range(repeats)]
        error = float(f"{np.mean([run.held_out.error for run in runs]) / 2:.2g}")
        kept["Surelens"] = [~with_promise(run, error).referred(run.trained.tested.assessed) for run in runs]
        if table.task == "classification" and importlib.util.find_spec("mapie"):
            kept["MAPIE"] = [by_mapie(run, error) for run in runs]
        for who, masks in kept.items():
            held = [
                run.trained.tested.errors[mask].mean() <= error
                for run, mask in zip(runs, masks, strict=True)
                if mask.any()
            ]
            print(
                f"{name[:16]:<16} {model:<8} at most {error:g}, {who}: a limit in {len(held)} of {repeats}, "
                f"broken in {len(held) - sum(held)}; keeps {np.mean([mask.mean() for mask in masks]):.1%}",
                flush=True,
            )


def outside(folder):
    """Trained on one range, and tested on others."""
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
    for name, seen, others in shifts:
        frame = table_in(folder, name).frame
        referral = calibrate_risk("boosting", read_table(frame.query(seen), TABLES[name]))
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
    start, process = time.perf_counter(), subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, used.ru_maxrss / 1024


def streaming(folder):
    """The baseline reads and writes the same file with pandas."""
    with tempfile.TemporaryDirectory() as scratch:
        old, new, out = (f"{scratch}/{name}.csv" for name in ("old", "new", "out"))
        frame = pd.read_csv(next(folder.rglob("diamonds.csv.gz"))).sample(frac=1, random_state=0)
        frame[:10_000].to_csv(old, index=False)
        text = frame[10_000:35_000].to_csv(index=False, header=False)
        for rows in (100_000, 1_000_000):
            with Path(new).open("w") as file:
                file.writelines([",".join(frame.columns) + "\n", *[text] * (rows // 25_000)])
            bare = measured([sys.executable, "-c", f"import pandas; pandas.read_csv({new!r}).to_csv({out!r})"])
            for words in (["score", old, new, "--out", out], ["check", old, new]):
                seconds, memory = measured([sys.executable, "-m", "surelens.cli", *words])
                print(
                    f"{words[0]}, {rows:,} rows: {seconds:.0f} s ({seconds / bare[0]:.0f}× the copy), {memory:.0f} MB"
                )


if __name__ == "__main__":
    for part in sys.argv[2:] or ("ranking", "promises", "outside", "streaming"):
        {"ranking": ranking, "promises": promises, "outside": outside, "streaming": streaming}[part](Path(sys.argv[1]))
