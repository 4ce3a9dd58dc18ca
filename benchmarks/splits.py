"""What a split by patient changes, and what the checks for warnings and the groups cost.

.venv/bin/python benchmarks/splits.py [pbc_visits.csv.gz]
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from data import table_file
from sizes import arguments, sized
from timing import timed

from surelens.core import RUScorer, ddr_curve, measure_sureness, read_table
from surelens.core.tables.samples import SAMPLES

ROWS = sized(100_000, 500)


def long_table(features: int) -> pd.DataFrame:
    """Generate five visits a patient, with a date, a category, a leak and copies, so that every check has work."""
    rng = np.random.default_rng(0)
    who = np.arange(ROWS) // 5
    values = rng.normal(size=(ROWS // 5, features))[who] + rng.normal(size=(ROWS, features)) / 3
    y = values[:, 0] + values[:, 1] + rng.normal(size=ROWS) > 0
    frame = pd.DataFrame(values.round(3)).add_prefix("x").assign(ward=rng.choice(list("ABCD"), ROWS), bill=y * 9.5, y=y)
    copies = ROWS // 20
    frame.iloc[-copies:] = frame.iloc[:copies].to_numpy()
    return frame.assign(
        patient_id=[f"P{number}" for number in who], date=pd.Timestamp(2020, 1, 1) + pd.to_timedelta(who // 20, "D")
    )


def both_scores(path: Path, target: str) -> None:
    """Print two models' accuracy under a split by row and under one by patient."""
    table = read_table(path, target)
    options = {"levels": [0, 1], "metric": "accuracy", "random_state": 0, "jobs": sized(-1, 1)}
    by_row, by_patient = (
        ddr_curve([sized("boosting", "tree"), "logistic"], table, split=split, **options) for split in ("random", None)
    )
    for one, other in zip(by_row.curves, by_patient.curves, strict=True):
        print(f"{path.name}, {one.model}: {one.test[-1]:.3f} by row, {other.test[-1]:.3f} by patient")


def checks(features: int) -> None:
    """Print the time that finding the group and the warnings adds to reading a table."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "long.csv"
        long_table(features).to_csv(path, index=False)
        plain = timed(lambda: read_table(path, "y", split="random"))[0]
        reading, table = timed(lambda: read_table(path, "y"))
    checking, warnings = timed(lambda: table.doubts)
    added = checking + reading - plain
    print(f"{features} features: reading {plain:.2f} s; the group and {len(warnings)} warnings", end=" ")
    print(f"add {added:.2f} s, {added / plain:.2f}×")


def with_groups() -> None:
    """Print how much slower RU scores and Model Sureness are with groups."""
    frame = long_table(6)
    visits = read_table(SAMPLES["visits"].path)
    X = frame.filter(like="x")
    y = frame["y"]
    plain = timed(lambda: RUScorer().fit(X, y))[0]
    for name, group in {f"{ROWS // 5:,} patients": frame["patient_id"], "4 wards": frame["ward"]}.items():
        seconds = timed(lambda group=group: RUScorer().fit(X, y, group=group))[0]
        print(f"RU scores among {name}: {seconds:.1f} s, {seconds / plain:.1f}× those without groups")

    def runs(split):
        return measure_sureness("knn", visits, split=split, threshold=1.0, splits=sized(500, 2), jobs=1)

    runs("random")  # compiles
    (plain, by_row) = timed(lambda: runs("random"))
    (seconds, grouped) = timed(lambda: runs(None))
    print(
        f"k-NN sureness by patient: {seconds / grouped.fits / (plain / by_row.fits):.1f}× the time a fit by row takes"
    )


if __name__ == "__main__":
    both_scores(SAMPLES["visits"].path, "relapse")
    for given in arguments(tiny="pbc_visits.csv.gz"):
        both_scores(table_file(given), "died")
    for features in sized((10, 50), [10]):
        checks(features)
    with_groups()
