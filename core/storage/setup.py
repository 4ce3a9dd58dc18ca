"""The setup of an analysis: which cells it has, how they are read and split, and its model."""

import json
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import msgspec
import pandas as pd

from ..reading.options import dump_notes, load_notes
from ..tables.choices import Choices
from ..tables.roles import Roles
from ..tables.split_rule import AT_RANDOM, SplitRule
from ..tables.table import Table, value_rules
from ..tables.typed_table import typed_table
from .cells import SOURCE, StoredCells

MODEL_CHOICES = ("model", "positive", "raw", "cutoffs", "compared", "column_names", "value_names")
"""The choices that leave the table and its split as they are. Undo passes over them."""


@dataclass(frozen=True)
class Setup:
    """All that defines an analysis's table, split and models. Each change makes a new one."""

    cells: StoredCells
    choices: Choices
    """All that the user has chosen, also about columns that these cells lack. Its split names no test file."""
    test: StoredCells | None = None
    """The last test file that was added, in use or not."""
    uses_test: bool = False
    reading: dict[str, Any] = field(default_factory=dict)
    """The arguments of `typed_table`: the choices with every guess filled in, so that it never guesses anew."""
    split: str | None = None
    """The name of the stored split; None if the table cannot be split."""

    @classmethod
    def load(cls, stored: str) -> "Setup":
        """Parse the stored JSON."""
        return msgspec.json.decode(stored, type=cls)

    def dump(self) -> str:
        """Return the JSON to store."""
        return json.dumps(asdict(self))

    @property
    def target(self) -> str:
        """The name of the target column."""
        return str(self.reading["target"])

    @property
    def rule(self) -> SplitRule:
        """The rule by which the table is split, with every guess filled in."""
        return rule_in(self.reading)

    @property
    def test_in_use(self) -> StoredCells | None:
        """The test file, unless there is none or it is switched off."""
        return self.test if self.uses_test else None

    @property
    def tables(self) -> list[StoredCells]:
        """The stored tables whose rows make up the analysis's table, in order."""
        return [table for table in (self.cells, self.test_in_use) if table is not None]

    @property
    def table_files(self) -> tuple[str, ...]:
        """The names of the files of `tables`."""
        return tuple(table.file for table in self.tables)

    @property
    def files(self) -> set[str]:
        """The names of all the files that this setup needs."""
        names = {SOURCE, self.cells.file}
        if self.test is not None:
            names |= {self.test.file, self.test.source}
        return names

    def with_models_of(self, other: "Setup") -> "Setup":
        """Return this setup with another's `MODEL_CHOICES`."""
        models = {name: getattr(other.choices, name) for name in MODEL_CHOICES}
        return replace(self, choices=replace(self.choices, **models))

    def with_test(self, test: StoredCells) -> "Setup":
        """Return this setup with a test file in use. Of the split rule, only a group that the user chose stays."""
        chosen = self.choices.split
        rule = SplitRule(group=None if chosen.guessed else chosen.group)
        return replace(self, test=test, uses_test=True, choices=replace(self.choices, split=rule))


def reading_of(table: Table, choices: Choices) -> dict[str, Any]:
    """`Setup.reading` for a table that was read with these choices."""
    rules = value_rules(table)
    reading: dict[str, Any] = {
        "target": table.target,
        "task": table.task,
        "kinds": table.kinds,
        "rule": asdict(table.rule),
        "roles": asdict(table.roles),
        "missing_in": rules.missing_in,
        "order": rules.order,
        "spelled": rules.spelled,
        "notes": dump_notes(table.remarks),
        "ignore": choices.ignore,
        "missing": choices.missing,
        "merge": choices.merge,
    }
    if table.target_is_guessed:
        reading["target_is_guessed"] = True
    return dict(json.loads(json.dumps(reading)))  # as it will be loaded, so that two setups can be compared


def rule_in(reading: dict[str, Any]) -> SplitRule:
    """Return the split rule of a `Setup.reading`."""
    return msgspec.convert(reading["rule"], SplitRule) if "rule" in reading else AT_RANDOM


def table_as_read(cells: pd.DataFrame, reading: dict[str, Any]) -> Table:
    """Build the table from its cells and a `Setup.reading`, without guessing anything anew."""
    typed: dict[str, Any] = {
        "notes": load_notes(reading["notes"]),
        "rule": rule_in(reading),
        "roles": msgspec.convert(reading.get("roles", {}), Roles),
    }
    return typed_table(cells, **reading | typed)
