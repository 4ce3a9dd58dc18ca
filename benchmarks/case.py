"""How good the changes and the flip rates of `Analysis.explain` are, against fresh simulations and beside DiCE.

    .venv/bin/python benchmarks/case.py FOLDER [TABLE ...]

FOLDER holds the files of `TABLES`, at any depth. DiCE (`pip install dice-ml`) is run if it is installed.
"""

import contextlib
import io
import time

import numpy as np
import pandas as pd
from data import find_table
from peers import is_installed
from sizes import arguments, sized

from surelens.core import Analysis, read_table
from surelens.core.explanation.domain import Domain
from surelens.core.parallel import one_thread

TABLES = {
    "Adult": ("adult.csv.gz", "income", {"age": 2, "hours-per-week": 5}),
    "Telco": ("WA_Fn-UseC_-Telco-Customer-Churn.csv", "Churn", {"tenure": 3, "MonthlyCharges": 5}),
    "Heart": ("heart.csv", "AHD", {"RestBP": 10, "Chol": 25, "MaxHR": 10, "Oldpeak": 0.3}),
}
"""Each table's file, its target, and the standard deviations of some made-up measurement errors."""
CASES = sized(40, 3)
DICE_CASES = sized(15, 2)
FRESH_REFITS = sized(100, 20)
FRESH_REFITS_IF_LONG = 40
LONG = 10_000
FRESH_DRAWS = sized(10_000, 100)


class Bench:
    """One model on one table, with cases that the table has not seen, and fresh refits by an ordinary bootstrap."""

    def __init__(self, path, target, model):
        table = read_table(path, target)
        frame = table.frame[[*table.features, target]]
        self.new = frame.dropna().sample(CASES, random_state=0)[table.features]
        self.analysis = Analysis(frame.drop(index=self.new.index), target, model=model, jobs=1)
        self.new = self.new.reset_index(drop=True)
        assessor = self.analysis.reliability().assessor
        self.cases = assessor.learner.cases
        self.model = assessor.confidence.model
        self.training = assessor.neighbor_search.training
        self.rng = np.random.default_rng(1)
        count = FRESH_REFITS if len(self.training) < LONG else FRESH_REFITS_IF_LONG
        self.samples = [self.rng.choice(self.training, len(self.training)) for _ in range(count)]
        self.fresh = list(map(assessor.learner.fit, self.samples))
        self.values = self.cases.schema.to_values(self.new)
        self.own = self.model.predict(self.values)
        self.formulas = Domain(self.cases, self.training).formulas

    def votes(self, queries):
        """Each fresh refit's classes."""
        return np.array([refit.predict(queries) for refit in self.fresh])

    def judge_changes(self, changes):
        """Measure the changes of the first cases, given as a list of mappings for each."""
        owners = np.repeat(np.arange(len(changes)), list(map(len, changes)))
        rows = pd.DataFrame([self.new.iloc[at].to_dict() | one for at, some in enumerate(changes) for one in some])
        values = self.cases.schema.to_values(rows)
        following = {self.cases.schema.names[formula.feature] for formula in self.formulas}
        firsts = [min(some, key=len) for some in changes if some]
        holding = (self.votes(values) != self.own[owners]).mean(axis=0)
        broken = np.zeros(len(values), dtype=bool)
        for formula in self.formulas:
            broken |= [formula.are_broken(values[[at]], self.values[owner])[0] for at, owner in enumerate(owners)]
        return {
            "found": len(firsts) / len(changes),
            "changes": len(owners) / len(firsts),
            "columns": np.median(list(map(len, firsts))),
            "free columns": np.median([len(one.keys() - following) for one in firsts]),
            "flip": np.mean(self.model.predict(values) != self.own[owners]),
            "outside": self.analysis.score(rows)["outside"].mean(),
            "broken": broken.mean(),
            "holding": holding.mean(),
            "holding in 90%": np.mean(holding >= 0.9),
        }

    def judge_flips(self, explained, errors):
        """Measure the mean gaps between the flip rates and fresh simulations, and the simulated rates themselves."""
        retraining = (self.votes(self.values) != self.own).mean(axis=0)
        sizes = np.array([errors.get(name, 0) for name in self.cases.schema.names])
        measurement = [
            np.mean(self.model.predict(case + sizes * self.rng.normal(size=(FRESH_DRAWS, len(sizes)))) != own)
            for case, own in zip(self.values, self.own, strict=True)
        ]
        found = {}
        for name, fresh in {"retraining": retraining, "measurement": np.array(measurement)}.items():
            found[name] = fresh.mean()
            found[f"{name} gap"] = np.abs([case.flips[name] for case in explained] - fresh).mean()
        return found

    def training_rows_gap(self):
        """Measure that gap for training rows, against the fresh refits that left each out."""
        rows = self.rng.choice(self.training, CASES, replace=False)
        explained = self.analysis.explain(rows.tolist()).cases
        own = [self.cases.classes.index(case.prediction) for case in explained]
        left_out = np.array([~np.isin(rows, sample) for sample in self.samples])
        fresh = np.average(self.votes(rows) != own, axis=0, weights=left_out)
        return np.abs([case.flips["retraining"] for case in explained] - fresh).mean()

    def predict_proba(self, frame):
        """The model as DiCE calls it."""
        return self.model.class_scores(self.cases.schema.to_values(frame))

    def dice_changes(self):
        """Ask DiCE's default method for three changes of each of the first cases."""
        import dice_ml

        schema = self.cases.schema
        numbers = [name for name, is_number in zip(schema.names, schema.is_numeric, strict=True) if is_number]
        types = {name: float if name in numbers else object for name in schema.names}
        frame = self.analysis.table.X.iloc[self.training].astype(types).assign(outcome=self.cases.y[self.training])
        whole = {name: int for name in numbers if (frame[name].dropna() % 1 == 0).all()}
        data = dice_ml.Data(dataframe=frame.dropna().astype(whole), continuous_features=numbers, outcome_name="outcome")
        dice = dice_ml.Dice(data, dice_ml.Model(model=self, backend="sklearn"), method="random")
        for place in range(DICE_CASES):
            case = self.new.iloc[[place]].astype(types | whole)
            try:
                with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
                    found = dice.generate_counterfactuals(case, total_CFs=3, desired_class="opposite", random_seed=0)
            except dice_ml.explainer_interfaces.explainer_base.UserConfigValidationException:
                yield []
                continue
            rows = found.cf_examples_list[0].final_cfs_df_sparse[list(schema.names)]
            differ = ~np.isclose(schema.to_values(rows), self.values[place])
            yield [rows.iloc[at][is_changed].to_dict() for at, is_changed in enumerate(differ)]


def measure(path, target, errors, model):
    """Yield the figures of Surelens on all cases, and then of both on DiCE's."""
    bench = Bench(path, target, model)
    bench.analysis.explain(bench.new.iloc[:1], errors=errors)  # makes the refits
    start = time.process_time()
    explained = bench.analysis.explain(bench.new, errors=errors).cases
    seconds = (time.process_time() - start) / CASES
    changes = [case.changes for case in explained]
    flips = bench.judge_flips(explained, errors) | {"training rows gap": bench.training_rows_gap()}
    yield {"by": "Surelens", "CPU s": seconds} | bench.judge_changes(changes) | flips
    if is_installed("dice_ml"):
        yield {"by": f"Surelens, {DICE_CASES} cases"} | bench.judge_changes(changes[:DICE_CASES])
        start = time.process_time()
        changes = list(bench.dice_changes())
        seconds = (time.process_time() - start) / DICE_CASES
        yield {"by": f"DiCE, {DICE_CASES} cases", "CPU s": seconds} | bench.judge_changes(changes)


def main(folder, *names):
    """Print the figures of each table and model."""
    for name in names or TABLES:
        file, target, errors = TABLES[name]
        for model in sized(("logistic", "boosting"), ["logistic"]):
            with one_thread():
                figures = pd.DataFrame(measure(find_table(folder, file), target, errors, model))
            print(f"{name}, {model}", figures.set_index("by").T.round(3).to_string(), "", sep="\n", flush=True)


if __name__ == "__main__":
    main(*arguments(tiny="FOLDER Adult"))
