"""An analysis: a table, how it is read, a model and a split. Every page works on one."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Rows
from ..data.cases import Cases
from ..data.cells import looks_like_number
from ..data.doubts.doubt import Doubt
from ..data.interpret import build_table
from ..data.kinds import Kind, Task
from ..data.schema import label
from ..data.split_rule import SplitRule
from ..data.splits import Split
from ..data.table import Table
from ..errors import InputError
from ..models.catalog import Model, default_model, named_models, resolve_model, task_of
from ..models.learner import Learner
from .memo import remembered
from .originals import Originals


class GoneError(InputError):
    """A workspace has no analysis with that id."""


def digest(*parts: object) -> str:
    """A short, stable name for some JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def checksum(cells: pd.DataFrame) -> str:
    """SHA-256 of the cells, row by row."""
    return hashlib.sha256(pd.util.hash_pandas_object(cells, index=False).to_numpy().tobytes()).hexdigest()


@dataclass(frozen=True)
class Choices:
    """What the user has set. None leaves it to be guessed."""

    target: str | None = None
    task: Task | None = None
    kinds: dict[str, Kind] = field(default_factory=dict)
    ignore: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    merge: list[str] = field(default_factory=list)
    file: dict[str, Any] = field(default_factory=dict)
    """The `name` of the user's file, and the options of `Reading` that were given for it."""
    model: str | None = None
    seed: int = 0
    split: SplitRule = field(default_factory=SplitRule)

    def for_columns(self, names: list[str]) -> "Choices":
        """Without what is about columns that a table lacks."""
        target, task = (self.target, self.task) if self.target in names else (None, None)
        ignore, merge = ([name for name in listed if name in names] for listed in (self.ignore, self.merge))
        kinds = {name: kind for name, kind in self.kinds.items() if name in names}
        split = self.split if set(self.split.columns) <= set(names) else SplitRule()
        return replace(self, target=target, task=task, kinds=kinds, ignore=ignore, merge=merge, split=split)

    def read(self, cells: pd.DataFrame, notes: Sequence[str]) -> Table:
        return build_table(
            cells,
            notes,
            target=self.target,
            task=self.task,
            kinds=self.kinds,
            ignore=self.ignore,
            missing=self.missing,
            merge=self.merge,
            rule=self.split,
        )


@dataclass(frozen=True, eq=False)
class KeptSplit:
    """A split as it is stored, so that no later release can draw it otherwise."""

    name: str
    """The moves that were made on it are stored under this."""
    rows: Split
    unfair: bool
    """Whether Surelens 0.1 drew it, with too many high values of the target in the pool."""


def goal_key(table: Table, seed: int) -> str:
    """Changes with the target and the seed, which the settings for subsets belong to."""
    classes = len(table.y.cat.categories) if table.task == "classification" else 0
    return digest(table.target, table.task, seed, (int(table.y.count()), classes))


def revision_of(table: Table, choices: Choices, split_name: str) -> str:
    columns = [(column.kind, column.feature) for column in table.columns]
    return digest(split_name, columns, choices.missing, choices.merge)


@dataclass(frozen=True, eq=False)
class Analysis:
    id: str
    name: str
    cells: pd.DataFrame
    """The values as they were written, for showing and exporting."""
    table: Table
    choices: Choices
    own_models: dict[str, Any] = field(default_factory=dict)
    """Estimators handed over from Python, by key. They live in memory only."""
    originals: Originals | None = None
    kept_split: KeptSplit | None = None
    """None if the table cannot be split, or if the analysis is a command's and is not stored."""
    memory: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)
    """For `remembered`."""

    @cached_property
    def revision(self) -> str:
        """Changes whenever earlier results no longer describe the analysis."""
        return revision_of(self.table, self.choices, self.split_name)

    @cached_property
    def goal_key(self) -> str:
        return goal_key(self.table, self.choices.seed)

    @property
    def split_name(self) -> str:
        return self.kept_split.name if self.kept_split else self.goal_key

    @property
    def has_unfair_split(self) -> bool:
        return self.kept_split is not None and self.kept_split.unfair

    @property
    def size(self) -> int:
        """Rows times features."""
        return len(self.cells) * len(self.table.features)

    @cached_property
    def cases(self) -> Cases:
        """Raises `InputError` if no model can be trained on the table."""
        cases = self.table.cases()
        return self.originals.attached(cases, self.table, self.choices.ignore) if self.originals else cases

    @cached_property
    def class_names(self) -> list[str]:
        """The classes for use in a sentence, where a bare `1` or `True` would say nothing; none for regression."""
        if self.table.task == "regression":
            return []
        names = [label(level) for level in self.table.y.cat.categories]
        bare = all(looks_like_number(name) or name.lower() in ("true", "false", "yes", "no") for name in names)
        return [f"{self.table.target} = {name}" for name in names] if bare else names

    @cached_property
    def split(self) -> Split:
        """Raises `InputError` as `cases` does, or if the rows are too few."""
        cases = self.cases
        return self.kept_split.rows if self.kept_split else cases.splitter.split(cases.labelled, self.choices.seed)

    @remembered(1)
    def doubts(self) -> list[Doubt]:
        """Those that need no model."""
        return self.table.doubts_on(self.cases, self.split)

    @cached_property
    def pool_order(self) -> Rows:
        """The pool in a fixed random order, of which every prefix has the classes in proportion."""
        return self.cases.splitter.order(self.split.pool, np.random.default_rng([self.choices.seed, 1]))

    @cached_property
    def models(self) -> dict[str, str]:
        """The titles of the models on offer, by key."""
        task = self.table.task
        own = {key: model for key, model in self.own_models.items() if task_of(model) in (None, task)}
        titles = {key: f"Your {resolve_model(model, task, 0).title}" for key, model in own.items()}
        return titles | named_models(task)

    @property
    def model_key(self) -> str:
        chosen = self.choices.model
        return chosen if chosen in self.models else default_model(self.table.task, self.table.own_rows)

    def estimator(self, key: str) -> Any:
        """What the methods take as their `model`: a name, or the user's own estimator."""
        return self.own_models.get(key, key)

    def model(self, key: str) -> Model:
        return resolve_model(self.estimator(key), self.table.task, self.choices.seed)

    @remembered(2)
    def learner(self, key: str) -> Learner:
        """Every subset of the pool that it is fitted on shares the pool's scale."""
        return Learner(self.model(key), self.cases, self.split.pool)

    def position(self, column: str) -> int:
        return list(self.cells.columns).index(column)
