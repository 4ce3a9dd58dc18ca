"""Print the coverage of every interval, and exit with 1 if any is under 90%.

cd benchmarks && ../.venv/bin/python -m intervals [--runs N] [SIMULATION ...]
"""

import argparse
import sys

from sizes import IS_TINY, arguments, sized

from .predictions import of_predictions
from .training import STUDIES as TRAINED
from .worlds import WORLDS
from .worth import CURVES

STUDIES = TRAINED | CURVES
ONE_OF_EACH_KIND = ["small", "cross-validated", "noise curve", "learning curve, closed form", "learning curve, tree"]


def main() -> int:
    """Run the simulations that were asked for, and return the exit status."""
    parser = argparse.ArgumentParser()
    parser.add_argument("simulations", nargs="*", default=sized([*WORLDS, *STUDIES], ONE_OF_EACH_KIND))
    parser.add_argument("--runs", type=int, help="by default 200, or 60 for a large table or where models are trained")
    args = parser.parse_args(arguments(tiny="--runs 1"))
    failures = []
    for name in args.simulations:
        if name in WORLDS:
            tally = of_predictions(WORLDS[name], args.runs or (200 if WORLDS[name].rows < 10_000 else 60))
        else:
            simulate, study = STUDIES[name]
            tally = simulate(study, args.runs or 60)
        print(f"{name}: {tally}", flush=True)
        failures += [f"{name}, {failure}" for failure in tally.failures]
    for failure in failures:
        print(f"Under 90%: {failure}")
    return 1 if failures and not IS_TINY else 0


if __name__ == "__main__":
    sys.exit(main())
