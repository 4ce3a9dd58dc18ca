"""Hyperblocks beside a decision tree: size, 10-fold accuracy, and time to build.

.venv/bin/python benchmarks/rules.py [FILE TARGET ...]
"""

import sys

from data import sample, table_file
from sizes import arguments, sized
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.tree import DecisionTreeClassifier
from timing import timed

from surelens.core import HyperblockClassifier, read_table
from surelens.core.analysis.rules.jobs import MAX_RULE_ROWS
from surelens.core.hyperblocks.bands import cut_into_bands
from surelens.core.hyperblocks.compact import accuracy_curve, choose_compact, usual_limit
from surelens.core.splits.structured import splitter_of
from surelens.core.tables.cases import Cases


def tree_size(tree: DecisionTreeClassifier) -> str:
    """Describe a tree's size. Each leaf is a rule, with a clause for each feature on the way to it."""

    def clauses(node: int, used: frozenset[int]) -> int:
        children = tree.tree_.children_left[node], tree.tree_.children_right[node]
        return len(used) if children[0] < 0 else sum(clauses(c, used | {tree.tree_.feature[node]}) for c in children)

    return f"{tree.get_n_leaves()} rules, {clauses(0, frozenset())} clauses"


def small_tables() -> None:
    """Print each method's size, cross-validated accuracy and time on Iris and breast cancer."""
    iris = sample("iris")
    folds = StratifiedKFold(sized(10, 2), shuffle=True, random_state=0)
    tables = {"Iris": iris, "Versicolor and Virginica": (iris[0][50:], iris[1][50:]), "WBC": sample("breast_cancer")}
    for name, (X, y) in tables.items():
        for model in (
            HyperblockClassifier(),
            HyperblockClassifier(minimize=True),
            DecisionTreeClassifier(random_state=0),
        ):
            seconds, _ = timed(model.fit, X, y)
            blocks = getattr(model, "blocks_", None)
            size = f"{len(blocks)} rules, {sum(len(b.clauses) for b in blocks)} clauses" if blocks else tree_size(model)
            accuracy = cross_val_score(model, X, y, cv=folds, n_jobs=sized(2, 1)).mean()
            print(f"{name}, {model}: {size}, accuracy {accuracy:.3f}, {seconds:.3f} s", flush=True)


def large_table(path: str, target: str) -> None:
    """Print the size, accuracy and time of the Rules page's default set on three splits, beside a tree."""
    table = read_table(table_file(path), target)
    whole = Cases.from_xy(table.X, table.y, table.task)
    for seed in range(sized(3, 1)):
        split = table.split(random_state=seed)
        cases = cut_into_bands(whole, split.pool, 3)
        training = splitter_of(cases).sample(split.pool, MAX_RULE_ROWS)
        seconds, choice = timed(choose_compact, cases, training, usual_limit(cases))
        point = accuracy_curve(cases, training, split.unseen, choice.sets)[choice.enough - 1]
        print(
            f"{path}: {point.rules} rules, {point.clauses} clauses, {point.accuracy:.3f}, {seconds:.1f} s; "
            f"the tree: {point.tree_clauses} clauses, {point.tree_accuracy:.3f}"
        )


if __name__ == "__main__":
    given = arguments(tiny="adult.csv.gz income")
    for file, column in zip(given[::2], given[1::2], strict=True):
        large_table(file, column)
    if not sys.argv[1:]:
        small_tables()
