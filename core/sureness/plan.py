"""The checked settings of one measurement of Model Sureness."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..errors import InputError, check_choice, check_range

STRATEGIES = ("random", "margin", "k-center", "border", "cover")
_MAX_RUNS = 1_000_000


def default_step(pool_size: int) -> int:
    """About 1% of the training set, as Williams and Kovalerchuk advise."""
    return max(round(pool_size / 100), 1)


@dataclass(frozen=True)
class Plan:
    """How subsets are grown or shrunk, towards which goal, and on how many splits.

    `Analysis.sureness` explains each setting.
    """

    preset: str = "default"
    direction: str = "grow"
    strategy: str = "random"
    metric: Any = None
    threshold: Any = None
    within: Any = None
    step: float | None = None
    max_steps: int | None = None
    splits: int = 1
    repeats: int = 1
    ratios: Sequence[float] | None = None
    keep_going: bool = False
    prune: bool = False
    unit: str = "cases"
    over: str = "rows"
    until_settled: bool = False
    """Whether the runs may stop before `splits`, once their mean has settled."""

    def __post_init__(self) -> None:
        check_choice("preset", self.preset, ("default", "paper"))
        check_choice("direction", self.direction, ("grow", "shrink"))
        check_choice("strategy", self.strategy, STRATEGIES)
        check_choice("unit", self.unit, ("cases", "groups"))
        check_choice("value for over called", self.over, ("rows", "features", "both"))
        if self.over != "rows" and (self.is_guided or (self.over == "features" and self.direction != "grow")):
            raise InputError(
                "A search over features ranks them by importance. Leave out strategy, prune and direction."
            )
        if self.step is not None and not (isinstance(self.step, float) and 0 < self.step < 1):
            check_range("The step, unless it is a share below 1,", self.step, 1, np.inf, whole=True)
        if self.max_steps is not None:
            check_range("max_steps", self.max_steps, 1, np.inf, whole=True)
        check_range("splits", self.splits, 1, _MAX_RUNS, whole=True)
        check_range("repeats", self.repeats, 1, _MAX_RUNS, whole=True)
        if self.ratios is not None and np.ndim(self.ratios) != 1:
            raise InputError(f"ratios must be a list such as [0.6, 0.8], not {self.ratios!r}.")
        for ratio in self.ratios or ():
            check_range("Each of the ratios", ratio, 0.05, 0.95)
        if self.runs > _MAX_RUNS:
            raise InputError(f"That makes {self.runs:,} runs; the limit is {_MAX_RUNS:,}. Ask for fewer splits.")

    @property
    def runs(self) -> int:
        """The number of runs over all splits, repeats and ratios."""
        return self.splits * self.repeats * len(self.ratios or [None])

    @property
    def is_guided(self) -> bool:
        """Whether rows are chosen or pruned, and not only drawn at random."""
        return self.strategy != "random" or self.prune

    def step_for(self, pool_size: int) -> int:
        """The step as a count, for a training set of this size."""
        if self.step is None:
            return default_step(pool_size)
        return max(round(self.step * pool_size), 1) if self.step < 1 else int(self.step)

    def is_usual(self, pool_size: int) -> bool:
        """Whether shortcuts may leave out fits. The published protocol and a step of the user's own stay exact."""
        return self.preset != "paper" and self.step_for(pool_size) == default_step(pool_size)

    def sizes(self, pool_size: int) -> list[int]:
        """The sizes that a search tries, in turn, unless it stops before."""
        step = self.step_for(pool_size)
        if self.direction == "grow":
            return [*range(step, pool_size, step), pool_size][: self.max_steps]
        return list(range(pool_size, 0, -step))[: self.max_steps and self.max_steps + 1]

    def cap(self, pool_size: int) -> int | None:
        """The size at which `max_steps` cuts a search short, if it does."""
        last = self.sizes(pool_size)[-1]
        return None if last == replace(self, max_steps=None).sizes(pool_size)[-1] else last
