"""The wait for the Model page, and weak segments against sliceline.

    .venv/bin/python benchmarks/model.py [TABLE=TARGET ...]

The wait's baseline is scikit-learn's own fit and prediction. For the comparison, install `sliceline`.
"""

import re
import time
from pathlib import Path

import numpy as np
import pandas as pd
from chromium import new_page, open_browser, served
from data import table_file
from peers import is_installed
from playwright.sync_api import Page, expect
from sizes import arguments, sized
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder

from surelens.core import evaluate, read_table
from surelens.core.tables.cases import Cases

ROWS = sized(6_000, 600)
SEEDS = sized(10, 1)
POCKETS = {
    "a corner": lambda X: (X["a"] > 70) & (X["b"] < 30),
    "the middle": lambda X: X["a"].between(35, 65) & X["b"].between(40, 70),
    "with a category": lambda X: X["ward"].isin(["N", "E"]) & (X["a"] > 80),
    "none": lambda X: np.zeros(len(X), dtype=bool),
}


def plain_fit(path: Path, target: str) -> float:
    """Return the seconds that scikit-learn takes to fit a logistic regression and predict every row."""
    table = read_table(path, target)
    numbers = make_pipeline(SimpleImputer(strategy="median"), MinMaxScaler())
    columns = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")), remainder=OneHotEncoder(handle_unknown="ignore")
    )
    pool = table.split(random_state=0).pool
    start = time.perf_counter()
    model = make_pipeline(columns, LogisticRegression(max_iter=1000)).fit(table.X.iloc[pool], table.y.iloc[pool])
    model.predict_proba(table.X)
    return time.perf_counter() - start


def wait(page: Page, path: Path, target: str) -> None:
    """Print the time to the Model page's answer, and to its weak segments."""
    baseline = plain_fit(path, target)
    with served(path, target) as app:
        start = time.perf_counter()
        page.goto(app.url.replace("/?", "/model?"))
        expect(page.get_by_test_id("answer")).to_contain_text(re.compile(r"\d"), timeout=120_000)
        answered = time.perf_counter()
        page.get_by_role("radio", name="Subgroups").click()
        page.locator("#model-segments .lead-in").wait_for()
        seconds = answered - start
        print(f"{path.name}: the answer in {seconds:.1f} s, {seconds / baseline:.0f}× a plain fit ({baseline:.2f} s); ")
        print(f"  weak segments in {time.perf_counter() - answered:.1f} s more")


def ours(X: pd.DataFrame, wrong: np.ndarray) -> np.ndarray | None:
    """Mark the rows of the first weak segment that Surelens finds; None without one."""
    y = np.arange(len(X)) % 2 == 0
    segments = evaluate(None, X, y, predictions={"it": y ^ wrong}).models[0].segments
    return segments[0].holds(Cases.from_xy(X, y)) if segments else None


def sliceline(X: pd.DataFrame, wrong: np.ndarray) -> np.ndarray | None:
    """Mark the rows of sliceline's first slice. It takes categories only, so numbers are cut into fifths."""
    from sliceline import Slicefinder

    binned = X.apply(lambda column: pd.qcut(column, 5, labels=False) if column.dtype.kind == "f" else column)
    binned = binned.astype(str).to_numpy(dtype=object)
    finder = Slicefinder(alpha=0.95, k=1, max_l=3, min_sup=30, verbose=False).fit(binned, wrong.astype(float))
    return finder.transform(binned)[:, 0].astype(bool) if len(finder.top_slices_) else None


def pockets(finder) -> None:
    """Plant regions of high error, and print how often and how exactly a finder recovers them."""
    for name, pocket in POCKETS.items():
        overlaps = []
        start = time.perf_counter()
        for rng in map(np.random.default_rng, range(SEEDS)):
            X = pd.DataFrame(rng.uniform(0, 100, (ROWS, 7)), columns=list("abcdefg"))
            X["ward"] = rng.choice(list("NESW"), ROWS)
            planted = np.asarray(pocket(X))
            found = finder(X, rng.random(ROWS) < np.where(planted, 0.6, 0.05))
            overlaps.append(np.nan if found is None else (found & planted).sum() / (found | planted).sum())
        print(
            f"{finder.__name__}, {name}: a segment in {np.isfinite(overlaps).sum()} of {SEEDS}, overlap "
            f"{np.nan_to_num(overlaps).mean():.2f}, {(time.perf_counter() - start) / SEEDS:.2f} s each"
        )


if __name__ == "__main__":
    with open_browser() as browser:
        for given in arguments(tiny="adult.csv.gz=income"):
            file, _, column = given.rpartition("=")
            wait(new_page(browser), table_file(file), column)
    pockets(ours)
    if is_installed("sliceline"):
        pockets(sliceline)
