"""A hyperblock in the table's own names and units."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..data.schema import label
from ..errors import counted
from .boxes import Box, Space


@dataclass(frozen=True)
class Block:
    """A rule: a case that keeps every bound and has one of the listed levels gets the `label`."""

    label: Any
    size: int
    """The training cases inside, of any class."""
    purity: float
    """The share of them that have the label."""
    bounds: dict[str, list[float | None]]
    """Closed intervals; None is an open end. A feature that does not matter is absent."""
    levels: dict[str, list[Any]]
    """The levels allowed for each category that matters; None stands for missing."""

    @classmethod
    def _from_box(cls, box: Box, space: Space, name: Any, size: int, purity: float) -> Self:
        schema = space.schema
        bounds = {
            schema.names[feature]: [float(end) if np.isfinite(end) else None for end in (low, high)]
            for feature, low, high in zip(space.numeric, box.low, box.high, strict=True)
            if np.isfinite(low) or np.isfinite(high)
        }
        levels = {}
        for category, feature in enumerate(space.categorical):
            allowed = box.allowed[space.slots_of(category)]
            if not allowed.all():
                options = [*(schema.levels[feature] or ()), None]
                levels[schema.names[feature]] = [options[slot] for slot in np.flatnonzero(allowed)]
        return cls(name, size, purity, bounds, levels)

    @property
    def clauses(self) -> list[str]:
        """The rule's conditions in words, one a feature."""
        clauses = [_interval_words(name, *ends) for name, ends in self.bounds.items()]
        for name, levels in self.levels.items():
            words = ["missing" if level is None else label(level) for level in levels]
            clauses.append(f"{name} is {' or '.join(filter(None, [', '.join(words[:-1]), words[-1]]))}")
        return clauses

    @property
    def support(self) -> str:
        """The training cases behind the rule, in words."""
        wrong = round(self.size * (1 - self.purity))
        return f"{counted(self.size, 'case')}, {f'{wrong:,}' if wrong else 'none'} wrong"

    def __str__(self) -> str:
        return f"{' and '.join(self.clauses) or 'every case'} → {label(self.label)}: {self.support}"


def _interval_words(name: str, low: float | None, high: float | None) -> str:
    if low == high:
        return f"{name} = {label(low)}"
    if low is None or high is None:
        return f"{name} ≤ {label(high)}" if low is None else f"{name} ≥ {label(low)}"
    return f"{label(low)} ≤ {name} ≤ {label(high)}"
