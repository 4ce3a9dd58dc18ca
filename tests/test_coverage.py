"""A seeded, quick part of `benchmarks/intervals` and `guarantees.py`: each kind holds in at least 90%."""

import importlib
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest


@pytest.fixture
def benchmark(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    return importlib.import_module("intervals.__main__")


@pytest.mark.parametrize(
    ("name", "runs"),
    [
        ("small", 100),
        ("small, four classes", 40),
        ("small, numeric", 150),
        ("rare, small", 60),
        ("few disagreements, numeric", 100),
        ("very skewed", 150),
        ("grouped", 60),
        ("grouped, numeric", 150),
        ("timed", 50),
        ("timed, numeric", 100),
        ("weighted", 60),
    ],
)
def test_the_intervals_of_scores_subgroups_bins_and_differences_cover(benchmark, name, runs):
    tally = benchmark.of_predictions(benchmark.WORLDS[name], runs, population=200_000)
    assert {"scores", "subgroups", "differences"} <= tally.coverage.keys()
    assert ("gaps" in tally.coverage) != name.startswith("grouped")  # there a ward has too few groups to be judged
    assert tally.failures == []


@pytest.mark.parametrize(("name", "rows", "runs"), [("learning curve, closed form", 400, 20), ("noise curve", 200, 20)])
def test_the_intervals_of_curves_cover(benchmark, name, rows, runs):
    simulate, study = benchmark.STUDIES[name]
    tally = simulate(replace(study, rows=rows), runs)
    assert tally.coverage
    assert tally.failures == []


@pytest.mark.parametrize("name", ["small", "weighted", "claims, small"])
def test_the_guarantees_and_the_intervals_of_a_verdict_hold(benchmark, name):
    guarantees = importlib.import_module("guarantees")
    held = pd.DataFrame([guarantees.one_run(guarantees.WORLDS[name], seed) for seed in range(10)]).astype(float)
    assert held.drop(columns="error: granted").mean().min() >= 0.9
