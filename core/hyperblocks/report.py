"""Rules for a table, with how they fare on rows they were not built from."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from ..arrays import Rows
from ..data.cases import Cases
from ..data.splits import sample_rows
from ..parallel import Progress, no_progress
from .blocks import Block
from .ruleset import RuleSet, cut_into_bands

DEFAULT_BANDS = 3


@dataclass(frozen=True)
class RulesResult:
    blocks: list[Block]
    classes: list[Any]
    medians: dict[str, float]
    training_size: int
    coverage: float
    """The share of the training cases that lie in a block of their own class."""
    unseen_size: int
    unseen_accuracy: float | None
    unseen_counts: list[list[int]]
    """For each block, the unseen cases in it, and how many of them have its label."""
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        return cls(**{**stored, "blocks": [Block(**block) for block in stored["blocks"]]})


def find_rules(
    cases: Cases,
    training: Rows,
    unseen: Rows,
    *,
    max_impurity: float = 0.0,
    min_size: int = 1,
    bands: int = DEFAULT_BANDS,
    max_rows: int | None = None,
    progress: Progress = no_progress,
) -> RulesResult:
    """Build hyperblocks on `training` and test them on `unseen`. A regression target is cut into `bands`."""
    notes = cases.notes
    if cases.classes is None:
        cases = cut_into_bands(cases, training, bands)
        notes.append("Rules predict classes, so the target was cut into bands of about equally many cases.")
    used = sample_rows(cases, training, max_rows, seed=0)
    if len(used) < len(training):
        notes.append(f"The rules were built from a random sample of {len(used):,} of {len(training):,} cases.")
    rules = RuleSet(cases, used, max_impurity=max_impurity, min_size=min_size, progress=progress)
    classes = list(cases.classes or ())
    codes = [classes.index(block.label) for block in rules.blocks]

    covered = np.zeros(len(used), dtype=bool)
    for code, members in zip(codes, rules.members(cases.values[used]), strict=True):
        covered[members[cases.y[used[members]] == code]] = True
    truth, values = cases.y[unseen], cases.values[unseen]
    counts = [
        [len(members), int((truth[members] == code).sum())]
        for code, members in zip(codes, rules.members(values), strict=True)
    ]
    accuracy = float(np.mean(rules.classify(values)[0] == truth)) if len(unseen) else None
    return RulesResult(
        rules.blocks, classes, rules.medians, len(used), float(covered.mean()), len(unseen), accuracy, counts,
        notes + rules.notes,
    )  # fmt: skip
