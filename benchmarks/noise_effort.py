"""Compare the DDR curves whose levels and draws are left open with 21 levels and many draws.

    .venv/bin/python benchmarks/noise_effort.py [TABLE TARGET] [--runs 10]

Each run has its own seed. The plain baseline has 21 levels and 10 draws.
"""

import argparse

import pandas as pd
from data import sample
from sizes import arguments, sized

from surelens.core import read_table
from surelens.core.analysis.noise.text import first_drop
from surelens.core.noise.curve import trace_curves
from surelens.core.noise.experiment import Design, Experiment
from surelens.core.noise.result import NoiseResult
from surelens.core.tables.cases import Cases

REFERENCE_DRAWS = sized(40, 2)


def curves(model: str, cases: Cases, seed: int, **design: int) -> NoiseResult:
    """Trace one model's curve in this process."""
    *_, (_, result) = trace_curves(Experiment.prepare([model], cases, Design(**design), seed))
    return result()


def tolerance(result: NoiseResult) -> float:
    """The headline's share of noise."""
    return (first_drop(result) or (1, 0))[0]


def compared(result: NoiseResult, reference: NoiseResult) -> dict[str, float]:
    """Measure one run against the reference."""
    [curve] = result.curves
    [true] = reference.curves
    return {
        "fits": curve.draws * len(curve.ddr),
        "area error": abs(curve.auc - true.auc),
        "margin": curve.auc_margin,
        "covered": abs(curve.auc - true.auc) <= curve.auc_margin,
        "tolerance error": abs(tolerance(result) - tolerance(reference)),
    }


def main() -> None:
    """Print the means over the runs for each table and model."""
    parser = argparse.ArgumentParser()
    parser.add_argument("table", nargs="*")
    parser.add_argument("--runs", type=int, default=10)
    args = parser.parse_args(arguments(tiny="--runs 1"))
    if args.table:
        table = read_table(*args.table)
        rows = table.y.dropna().sample(frac=1, random_state=0).index[:2_000]
        tables = {args.table[1]: (table.X.loc[rows], table.y.loc[rows])}
    else:
        tables = {name: sample(name) for name in sized(("iris", "breast_cancer"), ["iris"])}
    for name, (X, y) in tables.items():
        cases = Cases.from_xy(X, y)
        for model in ("linear" if cases.classes is None else "logistic", "tree"):
            reference = curves(model, cases, args.runs, levels=21, draws=REFERENCE_DRAWS)
            means = {
                label: pd.DataFrame(
                    [compared(curves(model, cases, seed, **design), reference) for seed in range(args.runs)]
                ).mean()
                for label, design in {"open": {}, "21 × 10": {"levels": 21, "draws": sized(10, 2)}}.items()
            }
            print(
                f"{name}, {model}: tolerance {tolerance(reference):.0%}\n{pd.DataFrame(means).T.round(3)}", flush=True
            )


if __name__ == "__main__":
    main()
