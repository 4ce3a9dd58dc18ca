"""Time many fits on a Dask cluster of one and of two worker processes, beside this process alone.

.venv/bin/python benchmarks/cluster.py
"""

from data import make_table
from distributed import LocalCluster
from sizes import sized
from timing import timed

from surelens.core import ddr_curve, measure_sureness

TABLE = make_table(sized(3_000, 100))
X = TABLE.drop(columns="outcome")
y = TABLE["outcome"]
WORK = {
    "noise": lambda **where: ddr_curve("svm", X, y, levels=sized(21, 3), draws=sized(10, 1), random_state=0, **where),
    "sureness": lambda **where: measure_sureness(
        "svm", X, y, within=0.02, splits=sized(30, 2), random_state=0, **where
    ),
}


def main() -> None:
    """Print the speed-up of each workload on each cluster, after checking that the results are equal."""
    alone = {name: timed(WORK[name], jobs=1) for name in WORK}
    print("Alone:", ", ".join(f"{name} {seconds:.1f} s" for name, (seconds, _) in alone.items()))
    for workers in sized((1, 2), [1]):
        options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0", "silence_logs": 100}
        with LocalCluster(n_workers=workers, threads_per_worker=1, **options) as cluster:
            ddr_curve("svm", X, y, draws=1, levels=4, scheduler=cluster.scheduler_address)  # for their imports
            for name, (baseline, expected) in alone.items():
                seconds, result = timed(WORK[name], scheduler=cluster.scheduler_address)
                assert result.to_dict() == expected.to_dict()
                print(f"{workers} worker(s), {name}: {seconds:.1f} s, {baseline / seconds:.2f}× as fast", flush=True)


if __name__ == "__main__":
    main()
