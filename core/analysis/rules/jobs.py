"""Jobs that build hyperblocks."""

from dataclasses import dataclass, fields, replace

import numpy as np

from ...errors import InputError
from ...evaluation.answers import Answers
from ...hyperblocks.bands import band_codes, band_cuts
from ...hyperblocks.blocks import Block
from ...hyperblocks.compact import CompactSets, CurvePoint, accuracy_curve, choose_compact, usual_limit
from ...hyperblocks.grower import GrowthStage, grow_blocks
from ...hyperblocks.readable import few_pure_blocks, readable_settings
from ...hyperblocks.ruleset import HyperblockSettings, learn_blocks
from ...jobs.spec import JobContext, Spec
from ...splits.structured import splitter_of
from ...storage.state import AnalysisState
from ...tables.cases import Cases
from ..shared.answers import final_spec
from ..shared.classes import as_classes
from ..shared.training import TrainedOn, Training, answer_is_quick, training_rows
from .settings import RuleSettings

MAX_RULE_ROWS = 20_000
_MAX_GROWN = 2_000
_STAGES = 20
_MAX_STAGES = 60


def as_predicted(analysis: AnalysisState, bands: int, model: str, answers: Answers) -> Cases:
    """The cases with a model's predicted classes, or bands, in the place of the target."""
    predicted = answers.decided(analysis.model(model).cutoff)
    cases = as_classes(analysis, bands)
    if analysis.cases.classes is None:
        predicted = band_codes(band_cuts(analysis.cases.y[analysis.split.pool], bands), predicted)
    return replace(cases, y=predicted)


def with_a_class(cases: Cases, training: Training) -> Training:
    """Keep only the rows that have a class. Predictions may be missing, and the user may have left rows out."""
    rows, unseen = (part[cases.y[part] >= 0] for part in (training.rows, training.unseen))
    if not len(rows):
        raise InputError("The model has no prediction for any training case, so rules cannot describe it.")
    return Training(rows, unseen)


def _method_settings(settings: RuleSettings, base: HyperblockSettings) -> HyperblockSettings:
    """Override the method's `base` settings with those that the user has set, apart from the method itself."""
    values = {
        part.name: getattr(settings, part.name, None) for part in fields(HyperblockSettings) if part.name != "method"
    }
    return replace(base, **{name: value for name, value in values.items() if value is not None})


@dataclass(frozen=True)
class FoundRules:
    """The result of `FindRules`."""

    blocks: list[Block]
    settings: HyperblockSettings
    """The settings that were used, including those chosen automatically."""
    notes: list[str]
    choice: CompactSets | None
    """The compact sets of every size, whichever method gave the `blocks`."""
    curve: list[CurvePoint]


class FindRules(Spec[FoundRules], frozen=True):
    """The job that learns rules, for the labels or for a model's predictions."""

    title = "Building rules"
    version = 4
    settings: RuleSettings
    training: TrainedOn = "pool"
    model: str | None = None
    """The model whose predictions the rules describe; None for the labels."""
    with_curve: bool = False
    most_rows: int | None = MAX_RULE_ROWS
    """More training rows than this are sampled."""

    @property
    def model_keys(self) -> list[str]:
        return [self.model] if self.model else []

    def cases(self, context: JobContext) -> Cases:
        """The cases, with the classes that the rules are to predict."""
        if self.model is None:
            return as_classes(context.analysis, self.settings.bands, self.training)
        return as_predicted(
            context.analysis,
            self.settings.bands,
            self.model,
            context.result_of(final_spec(context.analysis, self.model)),
        )

    def run(self, context: JobContext) -> FoundRules:
        cases = self.cases(context)
        notes = []
        requested = self.settings
        training = with_a_class(cases, training_rows(context, self.training))
        used = splitter_of(cases).sample(training.rows, self.most_rows)
        if len(used) < len(training.rows):
            notes.append(f"The rules were built from a random sample of {len(used):,} of {len(training.rows):,} rows.")
        method = requested.meant_method
        blocks = None
        choice = None
        if method == "auto" and (requested.min_size or 1) == 1:
            blocks = few_pure_blocks(cases, used)
        settings = HyperblockSettings()
        if method == "imhyper":
            if requested.max_impurity is None:
                settings = readable_settings(cases, used, lambda share: context.report(0.3 * share))
            settings = _method_settings(requested, settings)
            blocks = learn_blocks(cases, used, settings, lambda share: context.report(0.3 + 0.5 * share))
        elif blocks is None:
            settings = _method_settings(requested, HyperblockSettings(method="compact"))
        if blocks is None or self.with_curve:
            max_rules = max(usual_limit(cases), requested.n_rules or 0)
            start = 0.8 if method == "imhyper" else 0.1
            choice = choose_compact(
                cases,
                used,
                max_rules,
                requested.min_size or 1,
                lambda done: context.report(start + (1 - start) * done),
                context.workers,
            )
            blocks = choice.of(requested.n_rules) if blocks is None else blocks
        curve = accuracy_curve(cases, used, training.unseen, choice.sets) if choice else []
        return FoundRules(blocks, settings, notes, choice, curve)

    def is_quick(self, context: JobContext) -> bool:
        analysis = context.analysis
        size = len(training_rows(context, self.training).rows)
        if self.settings.minimize or (
            self.model and not answer_is_quick(analysis, self.model, len(analysis.split.pool))
        ):
            return False
        return size <= 700 and size * len(analysis.table.features) <= 12_000


@dataclass(frozen=True)
class Growth:
    """The result of `GrowRules`."""

    stages: list[GrowthStage]
    order: list[int]
    """The rows in the order in which they are added."""
    notes: list[str]


class GrowRules(Spec[Growth], frozen=True):
    """The job that rebuilds the rules on more and more training cases."""

    title = "Growing the rules"
    version = 3
    settings: RuleSettings
    training: TrainedOn = "pool"
    model: str | None = None

    @property
    def model_keys(self) -> list[str]:
        return [self.model] if self.model else []

    def run(self, context: JobContext) -> Growth:
        cases = FindRules(self.settings, self.training, self.model).cases(context)
        training = with_a_class(cases, training_rows(context, self.training)).rows
        order = context.analysis.training_order
        order = order[np.isin(order, training)][:_MAX_GROWN]
        notes = []
        if len(order) < len(training):
            notes.append(f"Only {len(order):,} of the {len(training):,} training cases are used.")
        step = self.settings.growth_step or max(2, -(-len(order) // _STAGES))
        if step * _MAX_STAGES < len(order):
            order = order[: step * _MAX_STAGES]
            notes.append(f"The growth stops after {_MAX_STAGES} steps, at {len(order):,} cases.")
        growth = Growth([], order.tolist(), notes)
        settings = _method_settings(self.settings, HyperblockSettings(method=self.settings.method))
        for stage in grow_blocks(cases, order, step, settings, len(training)):
            growth.stages.append(stage)
            context.report(stage.size / len(order), lambda: growth)
        return growth
