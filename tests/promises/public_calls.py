"""Seeded calls of the public interface, which must give the same results in every release.

They use only what docs/reference.md lists, so they also run against an earlier release. As a script, this prints their
results; `fixtures/results-0.2.json` is what it printed with release 0.2.
"""

import contextlib
import io
import json
from pathlib import Path

import pandas as pd

from surelens.cli import main
from surelens.core import HyperblockClassifier, RUEstimator, RUScorer, ddr_curve, measure_sureness, read_table

ROOT = Path(__file__).parents[2]
FILES = {name.upper(): str(ROOT / "sample_data" / f"{name}.csv") for name in ("iris", "penguins")}


def printed(line):
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()):
        assert main([FILES.get(word, word) for word in line.split()]) == 0
    return out.getvalue()


def as_json(line):
    return json.loads(printed(f"{line} --json"))


def scores(line):
    return pd.read_csv(io.StringIO(printed(line))).iloc[::9, -5:].to_dict("list")


def penguins(target):
    table = read_table(FILES["PENGUINS"], target)
    return table.X, table.y


def split(target, seed):
    found = read_table(FILES["PENGUINS"], target).split(random_state=seed)
    return [part.tolist() for part in (found.pool, found.stop, found.held_out)]


def with_a_test_set():
    X, y = penguins("species")
    test = X.iloc[::5], y.iloc[::5]
    return measure_sureness("lda", X.iloc[1::2], y.iloc[1::2], test=test, splits=2, step=5, random_state=1).to_dict()


def ru_scores():
    X, y = penguins("body_mass_g")
    scorer = RUScorer(6, outlier_score="lof").fit(X.iloc[4:200], y.iloc[4:200])
    return [scorer.score_cases(X.iloc[200::10]).to_dict("list"), scorer.tune().n_neighbors]


def stored_estimator():
    estimator = RUEstimator.load(ROOT / "tests" / "fixtures" / "estimator-1.npz")
    return estimator.score_cases(read_table(FILES["IRIS"]).X.iloc[::10] * 1.1).to_dict("list")


CALLS = {
    "split of classes": lambda: split("species", 0),
    "split with gaps in the target": lambda: split("sex", 7),
    "split of a number with ties": lambda: split("body_mass_g", 3),
    "ddr_curve": lambda: ddr_curve(
        ["lda", "knn"], *penguins("species"), levels=3, draws=2, max_rows=200, random_state=2
    ).to_dict(),
    "measure_sureness with a test set": with_a_test_set,
    "RUScorer": ru_scores,
    "RUEstimator": stored_estimator,
    "HyperblockClassifier": lambda: HyperblockClassifier(0.1, min_size=4).fit(*penguins("species")).to_sql(),
    "inspect": lambda: as_json("inspect PENGUINS --kind year=categorical --ignore island"),
    "reliability": lambda: scores("reliability PENGUINS --target sex --outlier-ratio 0.2 --metric manhattan"),
    "reliability of a query": lambda: scores(
        "reliability PENGUINS --query PENGUINS --neighbors 250 --outlier-score lof --uncertain-ratio 0.3"
    ),
    "noise by default": lambda: as_json("noise IRIS --model lda --jobs 1"),
    "noise of a number": lambda: as_json(
        "noise PENGUINS --target body_mass_g --model linear --model knn --levels 3 --draws 2 --when in-use --seed 5 "
        "--feature sex --feature bill_depth_mm --constraint squares --max-rows 150 --rank --estimate --jobs 1"
    ),
    "noise on the labels": lambda: as_json(
        "noise IRIS --model lda --noise labels --metric accuracy --levels 3 --draws 2 --jobs 1"
    ),
    "sureness by default": lambda: [run["size"] for run in as_json("sureness IRIS --model lda --jobs 1")["runs"]],
    "sureness as in the paper": lambda: as_json(
        "sureness IRIS --model knn --preset paper --step 10 --splits 2 --repeats 2 --seed 4 --jobs 1"
    ),
    "sureness with two criteria": lambda: as_json(
        "sureness IRIS --model lda --metric accuracy --metric recall:virginica --within 0.05 --direction shrink "
        "--keep-going --step 10% --ratio 0.5 --ratio 0.7 --splits 1 --jobs 1"
    ),
    "sureness with a test file": lambda: as_json(
        "sureness IRIS --test IRIS --model knn --strategy k-center --prune --threshold 0.9 --max-steps 30 --splits 1 "
        "--jobs 1"
    ),
    "rules by default": lambda: as_json("rules IRIS"),
    "rules that are readable": lambda: as_json("rules PENGUINS --target body_mass_g --bands 4 --readable --min-size 9"),
    "rules that are impure": lambda: printed("rules PENGUINS --target sex --max-impurity 0.1 --format sql"),
}

if __name__ == "__main__":
    lines = (f" {json.dumps(name)}: {json.dumps(call(), separators=(',', ':'))}" for name, call in CALLS.items())
    print("{\n" + ",\n".join(lines) + "\n}")
