"""Jobs that build hyperblocks."""

from dataclasses import dataclass, fields, replace

import numpy as np

from ....data.cases import Cases
from ....hyperblocks.bands import cut_into_bands
from ....hyperblocks.blocks import Block
from ....hyperblocks.grower import Stage, grow_blocks
from ....hyperblocks.readable import readable_settings
from ....hyperblocks.ruleset import Settings, learn_blocks
from ...analysis import Analysis
from ...jobs.spec import Spec, Work
from ..shared.training import TrainedOn, training_rows
from .settings import RuleSettings

MAX_RULE_ROWS = 20_000
"""On the page. A command takes them all."""
_MAX_GROWN = 2_000
_STAGES, _MAX_STAGES = 20, 60


def as_classes(analysis: Analysis, bands: int, source: TrainedOn = "pool") -> Cases:
    """A numeric target is cut where the pool's is, whatever the subset."""
    return cut_into_bands(analysis.cases, analysis.cases.labelled if source == "all" else analysis.split.pool, bands)


def _given(settings: RuleSettings, base: Settings) -> Settings:
    """Those that the method has too reach it by name."""
    values = {part.name: getattr(settings, part.name, None) for part in fields(Settings)}
    return replace(base, **{name: value for name, value in values.items() if value is not None})


@dataclass(frozen=True)
class FoundRules:
    blocks: list[Block]
    settings: Settings
    """With whatever was chosen for the user."""
    notes: list[str]


class FindRules(Spec[FoundRules], frozen=True):
    title = "Building rules"
    settings: RuleSettings
    training: TrainedOn = "pool"

    def run(self, work: Work) -> FoundRules:
        cases, notes = as_classes(work.analysis, self.settings.bands, self.training), []
        training = training_rows(work, self.training).rows
        used = cases.splitter.sample(training, None if work.store is None else MAX_RULE_ROWS)
        if len(used) < len(training):
            notes.append(f"The rules were built from a random sample of {len(used):,} of {len(training):,} cases.")
        base, start = Settings(), 0.0
        if self.settings.max_impurity is None:
            base, start = readable_settings(cases, used, lambda share: work.report(share / 2)), 0.5
        settings = _given(self.settings, base)
        blocks = learn_blocks(cases, used, settings, lambda share: work.report(start + (1 - start) * share))
        return FoundRules(blocks, settings, notes)

    def is_quick(self, work: Work) -> bool:
        size = len(training_rows(work, self.training).rows)
        return not self.settings.minimize and size <= 700 and size * len(work.analysis.table.features) <= 12_000


class FindSubsetRules(FindRules, frozen=True):
    """For drawing over the subset. As a kind of its own, it does not end the Rules page's job."""


@dataclass(frozen=True)
class Growth:
    stages: list[Stage]
    order: list[int]
    """The rows, as they arrive."""
    notes: list[str]


class GrowRules(Spec[Growth], frozen=True):
    title = "Growing the rules"
    settings: RuleSettings
    training: TrainedOn = "pool"

    def run(self, work: Work) -> Growth:
        training, order = training_rows(work, self.training).rows, work.analysis.pool_order
        order, notes = order[np.isin(order, training)][:_MAX_GROWN], []
        if len(order) < len(training):
            notes.append(f"It grows to {len(order):,} of the {len(training):,} cases.")
        step = self.settings.growth_step or max(2, -(-len(order) // _STAGES))
        if step * _MAX_STAGES < len(order):
            order = order[: step * _MAX_STAGES]
            notes.append(f"It stops after {_MAX_STAGES} steps, at {len(order):,} cases.")
        cases, growth = as_classes(work.analysis, self.settings.bands), Growth([], order.tolist(), notes)
        for stage in grow_blocks(cases, order, step, _given(self.settings, Settings()), len(training)):
            growth.stages.append(stage)
            work.report(stage.size / len(order), lambda: growth)
        return growth
