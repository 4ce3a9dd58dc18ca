"""An analysis's rules: those that were found, and the set that the user has edited."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ..errors import InputError, check_range
from ..hyperblocks.assessment import Assessment
from ..hyperblocks.bands import DEFAULT_BANDS, band_cuts, cut_into_bands
from ..hyperblocks.blocks import Block, envelope
from .analysis import Analysis
from .jobs import Job
from .store import Store
from .training import training_after, training_move
from .workspace import Workspace

_UNDO_DEPTH = 50


@dataclass(frozen=True)
class RuleSettings:
    """None leaves a setting to be chosen so that the rules are few enough to read."""

    max_impurity: float | None = None
    min_size: int | None = None
    minimize: bool = False
    bands: int = DEFAULT_BANDS


def rules_job(workspace: Workspace, analysis: Analysis, settings: RuleSettings, move: int | None, method: str) -> Job:
    """Jobs with different `method`s do not supersede each other."""
    size = len(training_after(workspace.store, analysis, move).rows)
    return workspace.jobs.ensure(analysis, "rules", asdict(settings) | {"move": move, "size": size, "method": method})


@lru_cache(maxsize=2)
def _assess(store: Store, analysis: Analysis, bands: int, move: int | None, blocks: str) -> Assessment:
    training, cases = training_after(store, analysis, move), cut_into_bands(analysis.cases, analysis.split.pool, bands)
    return Assessment(cases, training.rows, training.unseen, [Block(**block) for block in json.loads(blocks)])


class RuleDesk:
    """A view of the stored state at one moment: make a new one after an edit.

    The first edit copies the found rules, so other settings never change what was edited.
    """

    def __init__(self, workspace: Workspace, analysis: Analysis) -> None:
        self._workspace, self._store, self.analysis = workspace, workspace.store, analysis
        self.settings = RuleSettings(**self._store.state(analysis.id, "rules", {}))
        self.move = training_move(self._store, analysis)
        self._key = f"edited rules {analysis.basis}"
        self._edits = self._store.state(analysis.id, self._key, {"versions": [], "shown": False})

    def set_up(self, settings: RuleSettings) -> None:
        check_range("The share of wrong cases, in percent,", 100 * (settings.max_impurity or 0), 0, 50)
        check_range(
            "The size of the smallest rule",
            1 if settings.min_size is None else settings.min_size,
            1,
            math.inf,
            whole=True,
        )
        check_range("The number of bands", settings.bands, 2, 10, whole=True)
        if settings != self.settings:
            self._store.set_state(self.analysis.id, "rules", asdict(settings))
            self.show(edited=False)

    @cached_property
    def job(self) -> Job:
        return rules_job(self._workspace, self.analysis, self.settings, self.move, "page")

    @cached_property
    def found(self) -> Any:
        """The job's summary, once it is done."""
        return self._workspace.jobs.summary(self.job) if self.job.done else None

    @property
    def has_edits(self) -> bool:
        return bool(self._edits["versions"])

    @property
    def edited(self) -> bool:
        """Whether the edited rules are the ones on show."""
        return self.has_edits and bool(self._edits["shown"])

    @property
    def bands(self) -> int:
        return int(self._edits["versions"][-1]["bands"]) if self.edited else self.settings.bands

    @cached_property
    def rules(self) -> Assessment | None:
        source = self._edits["versions"][-1] if self.edited else self.found
        if source is None:
            return None
        return _assess(self._store, self.analysis, self.bands, self.move, json.dumps(source["blocks"]))

    def target_ranges(self) -> list[list[float | None]]:
        """For each class, the closed range of the target's axis that it stands for."""
        cases = self.analysis.cases
        if cases.classes is not None:
            return [[code, code] for code in range(len(cases.classes))]
        cuts = band_cuts(cases.y[self.analysis.split.pool], self.bands)
        return list(map(list, zip([None, *np.nextafter(cuts, np.inf).tolist()], [*cuts.tolist(), None], strict=True)))

    def show(self, *, edited: bool) -> None:
        if self.has_edits:
            self._store.set_state(self.analysis.id, self._key, self._edits | {"shown": edited})

    def undo(self) -> None:
        if not self.edited:
            raise InputError("These rules have not been edited.")
        self._store.set_state(self.analysis.id, self._key, self._edits | {"versions": self._edits["versions"][:-1]})

    def block(self, position: int) -> Block:
        if self.rules is None or not 0 <= position < len(self.rules.blocks):
            raise InputError("That rule is no longer there. Choose one from the list.")
        return self.rules.blocks[position]

    def put(self, position: int | None, block: Block) -> int:
        """Replace a rule or, without a position, add one. Returns its position."""
        blocks = list(self.rules.blocks) if self.rules else []
        position = len(blocks) if position is None else position
        self._keep([*blocks[:position], block, *blocks[position + 1 :]])
        return position

    def set_bound(self, position: int, name: str, end: int, value: float | None) -> None:
        """`end` is 0 for the low one and 1 for the high one; None opens it."""
        block = self.block(position)
        low, high = [value if side == end else old for side, old in enumerate(block.bounds[name])]
        if low is not None and high is not None and low > high:
            raise InputError(f"{name} cannot run from {low:g} down to {high:g}. Change the other end first.")
        if low is None and high is None:
            return self.drop_clause(position, name)
        self.put(position, replace(block, bounds=block.bounds | {name: [low, high]}))
        return None

    def drop_clause(self, position: int, name: str) -> None:
        block = self.block(position)
        bounds = {key: ends for key, ends in block.bounds.items() if key != name}
        self.put(position, replace(block, bounds=bounds, levels={k: v for k, v in block.levels.items() if k != name}))

    def delete(self, positions: Sequence[int]) -> None:
        if not positions or self.rules is None:
            raise InputError("Choose the rules to delete in the list.")
        self._keep([block for position, block in enumerate(self.rules.blocks) if position not in positions])

    def merge(self, positions: Sequence[int]) -> int:
        """Put the envelope of some rules in the place of the first. Returns that place."""
        chosen, first = [self.block(position) for position in sorted(positions)], min(positions, default=0)
        if len(chosen) < 2 or self.rules is None:
            raise InputError("Tick two or more rules to merge them.")
        if any(block.label != chosen[0].label for block in chosen):
            raise InputError("Only rules for the same class can be merged.")
        others = [block for position, block in enumerate(self.rules.blocks) if position not in positions]
        self._keep([*others[:first], envelope(chosen), *others[first:]])
        return first

    def _keep(self, blocks: list[Block]) -> None:
        version = {"bands": self.bands, "blocks": list(map(asdict, blocks))}
        versions = [*self._edits["versions"][-_UNDO_DEPTH:], version]
        self._store.set_state(self.analysis.id, self._key, {"versions": versions, "shown": True})
