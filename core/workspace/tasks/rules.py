"""Jobs that build hyperblocks."""

from dataclasses import asdict, replace

import numpy as np

from ...data.cases import Cases
from ...errors import check_range
from ...hyperblocks.bands import cut_into_bands
from ...hyperblocks.grower import grow_blocks
from ...hyperblocks.readable import readable_settings
from ...hyperblocks.ruleset import Settings, learn_blocks
from ..analysis import Analysis
from ..training import training_after
from .base import Outcome, Params, Task, Work

MAX_RULE_ROWS = 20_000
_MAX_GROWN = 2_000
_STAGES, _MAX_STAGES = 20, 60


def _classes(work: Work) -> Cases:
    return cut_into_bands(work.analysis.cases, work.analysis.split.pool, work.params["bands"])


def _rules(work: Work) -> Outcome:
    cases, params, notes = _classes(work), work.params, []
    training = training_after(work.store, work.analysis, params["move"]).rows
    if len(used := cases.splitter.sample(training, MAX_RULE_ROWS)) < len(training):
        notes.append(f"The rules were built from a random sample of {len(used):,} of {len(training):,} cases.")
    typed = {name: params[name] for name in ("max_impurity", "min_size") if params[name] is not None}
    settings = Settings() if "max_impurity" in typed else readable_settings(cases, used, lambda at: work.report(at / 2))
    settings = replace(settings, **typed, minimize=params["minimize"])
    start = 0 if "max_impurity" in typed else 0.5
    blocks = learn_blocks(cases, used, settings, lambda share: work.report(start + (1 - start) * share))
    return Outcome({"blocks": list(map(asdict, blocks)), "settings": asdict(settings), "notes": notes})


def _rules_are_quick(analysis: Analysis, params: Params) -> bool:
    return not params["minimize"] and params["size"] <= 700 and params["size"] * len(analysis.table.features) <= 12_000


def _grower(work: Work) -> Outcome:
    training, order = training_after(work.store, work.analysis, work.params["move"]).rows, work.analysis.pool_order
    order, notes = order[np.isin(order, training)][:_MAX_GROWN], []
    if len(order) < len(training):
        notes.append(f"It grows to {len(order):,} of the {len(training):,} cases.")
    step = work.params["step"] or max(2, -(-len(order) // _STAGES))
    check_range("The step", step, 1, np.inf, whole=True)
    if step * _MAX_STAGES < len(order):
        order = order[: step * _MAX_STAGES]
        notes.append(f"It stops after {_MAX_STAGES} steps, at {len(order):,} cases.")
    stages: list[Params] = []
    summary = {"stages": stages, "order": order.tolist(), "notes": notes}
    for stage in grow_blocks(_classes(work), order, step, Settings(**work.params["settings"]), len(training)):
        stages.append(asdict(stage) | {"mean_size": stage.mean_size})
        work.report(stage.size / len(order), lambda: summary)
    return Outcome(summary)


TASKS = {"rules": Task("Building rules", _rules, _rules_are_quick), "grower": Task("Growing the rules", _grower)}
