"""Hyperblocks beside a decision tree: size, 10-fold accuracy, and time to build.

.venv/bin/python benchmarks/rules.py [adult.csv]
"""

import sys
import time

from data import sample
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.tree import DecisionTreeClassifier

from surelens.core import HyperblockClassifier, read_table
from surelens.core.data.cases import Cases
from surelens.core.data.encoder import Encoder
from surelens.core.hyperblocks.assessment import Assessment
from surelens.core.hyperblocks.readable import readable_settings
from surelens.core.hyperblocks.ruleset import Settings, learn_blocks


def tree_size(tree: DecisionTreeClassifier) -> str:
    """Each leaf is a rule, with a clause for each feature on the way to it."""

    def clauses(node: int, used: frozenset[int]) -> int:
        children = tree.tree_.children_left[node], tree.tree_.children_right[node]
        return len(used) if children[0] < 0 else sum(clauses(c, used | {tree.tree_.feature[node]}) for c in children)

    return f"{tree.get_n_leaves()} rules, {clauses(0, frozenset())} clauses"


def small_tables() -> None:
    iris, folds = sample("iris"), StratifiedKFold(10, shuffle=True, random_state=0)
    tables = {"Iris": iris, "Versicolor and Virginica": (iris[0][50:], iris[1][50:]), "WBC": sample("breast_cancer")}
    for name, (X, y) in tables.items():
        for model in (
            HyperblockClassifier(),
            HyperblockClassifier(minimize=True),
            DecisionTreeClassifier(random_state=0),
        ):
            start = time.perf_counter()
            model.fit(X, y)
            seconds = time.perf_counter() - start
            blocks = getattr(model, "blocks_", None)
            size = f"{len(blocks)} rules, {sum(len(b.clauses) for b in blocks)} clauses" if blocks else tree_size(model)
            accuracy = cross_val_score(model, X, y, cv=folds, n_jobs=2).mean()
            print(f"{name}, {model}: {size}, accuracy {accuracy:.3f}, {seconds:.3f} s", flush=True)


def adult(path: str) -> None:
    table = read_table(path, "income")
    cases = Cases.from_xy(table.X, table.y)
    split = cases.splitter.split(cases.labelled, 0)
    for name, choose in {"the page's defaults": readable_settings, "pure": lambda *_: Settings()}.items():
        start = time.perf_counter()
        blocks = learn_blocks(cases, split.pool, choose(cases, split.pool))
        seconds, rules = time.perf_counter() - start, Assessment(cases, split.pool, split.unseen, blocks)
        print(
            f"Adult, {name}: {len(blocks)} rules, {sum(len(b.clauses) for b in blocks)} clauses, coverage "
            f"{rules.coverage:.3f}, purity {rules.purity:.3f}, unseen {rules.unseen_accuracy:.3f}, {seconds:.1f} s"
        )
    X = Encoder(cases.schema, cases.values[split.pool]).transform(cases.values)
    for leaves in (20, None):
        start = time.perf_counter()
        tree = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=0).fit(X[split.pool], cases.y[split.pool])
        seconds, accuracy = time.perf_counter() - start, tree.score(X[split.unseen], cases.y[split.unseen])
        print(f"Adult, tree: {tree_size(tree)}, unseen accuracy {accuracy:.3f}, {seconds:.2f} s")


if __name__ == "__main__":
    adult(sys.argv[1]) if sys.argv[1:] else small_tables()
