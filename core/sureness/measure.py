"""Repeat the search for a sufficient subset over many splits."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from time import perf_counter
from typing import Any

import numpy as np

from ..errors import InputError
from ..models.describe import model_for
from ..models.learner import FitError, check_refittable
from ..parallel import Workers, map_in_order
from ..splits.structured import splitter_of
from ..tables.cases import Cases
from ..tables.stand_ins import stand_ins
from ..words import counted
from .budget import affordable_plan, budget_notes, has_budget, share_spent, spent_note
from .goal import Goal
from .paths import can_update
from .plan import Plan
from .result import SurenessResult
from .run import Run
from .search import RunSetup
from .study import Study
from .sufficient import sufficiency_of

ROWS_WORTH_SETTLING = 3_000
_FEWEST_SETTLED_RUNS = 20
_SETTLED_MARGIN = 0.007
_FAILURES_AT_FIRST = 8
_FEATURES_GROUPED = 1_200
_CELLS_A_BATCH = 2_000_000


def prepare_study(model: Any, cases: Cases, plan: Plan, seed: int, notes: Sequence[str] = ()) -> Study:
    """Check that the model, the table and the plan go together, and bundle them for the workers."""
    if len(splitter_of(cases).sides(cases.labelled)[1]) and plan.preset == "paper" and plan.ratios:
        raise InputError("With the preset 'paper' and a test set nothing is split, so ratios cannot apply.")
    if plan.unit == "groups" and cases.structure.groups is None:
        raise InputError("The unit can be the group only if the split has groups. Name the column that holds them.")
    resolved = model_for(model, cases, seed, for_copies=True)
    goal = Goal.of(cases, plan.metric, plan.threshold, plan.within)
    check_refittable(resolved)
    notes = [*notes, *resolved.training_notes(cases)]
    if resolved.is_fixed:
        notes.append(f"These runs use refitted copies. {resolved.title} itself is not changed.")
    if cases.weights is not None:
        notes.append("The weights are used in training, but these scores count every row alike.")
    return Study(resolved, cases, goal, plan, seed, can_update(resolved) and cases.weights is None, notes)


def trace_runs(study: Study, workers: Workers = 1) -> Iterator[tuple[float, SurenessResult]]:
    """After each batch of runs, yield the share of the work done and the result so far."""
    started = perf_counter()
    asked = study.plan
    [first] = study.setups(range(1))
    is_limited = has_budget(asked, first)
    plan = affordable_plan(asked, first) if is_limited else asked
    study = replace(study, plan=plan)
    pool_size = first.pool_size
    first_notes = [*_setup_notes(study, first), *budget_notes(asked, plan)]
    about = _result_fields(study, first)
    batches = _batches(study, first)
    runs: list[Run] = []
    failures: list[FitError] = []
    for finished in map_in_order(study, batches, workers):
        runs = runs + [one for one in finished if isinstance(one, Run)]
        failures += [one for one in finished if isinstance(one, FitError)]
        if not runs and len(failures) >= min(plan.runs, _FAILURES_AT_FIRST):
            raise failures[0]
        notes = list(first_notes)
        if failures:
            notes.append(f"Left out {counted(len(failures), 'run')} in which no subset could be scored. {failures[0]}")
        if not runs:
            continue
        if any(isinstance(one, Run) and one.test_curve for one in finished):
            curves = [run.test_curve for run in runs if run.test_curve]
            about["sufficiency"] = sufficiency_of(curves, study.goal)
        result = SurenessResult(runs, perf_counter() - started, setup_notes=notes, **about)
        if not failures and _may_settle(study, pool_size) and (why := why_enough(result, plan)):
            yield 1, replace(result, setup_notes=[*notes, why], stopped_early=True)
            return
        spent = share_spent(first, runs) if is_limited else 0
        if spent >= 1 and len(runs) < plan.runs:
            yield 1, replace(result, setup_notes=[*notes, spent_note(plan, runs)])
            return
        yield min(max(spent, (len(runs) + len(failures)) / plan.runs), 1), result


def _setup_notes(study: Study, first: RunSetup) -> list[str]:
    """The notes that are known before any run ends."""
    plan = study.plan
    cases = study.cases
    pool_size = first.pool_size
    notes = [*cases.notes, *study.notes]
    units = cases.structure.nouns if plan.unit == "groups" else "rows"
    step = plan.step_for(pool_size)
    if step > pool_size:
        notes.append(
            f"The step of {step:,} is larger than the training set, so only all {pool_size:,} {units} were tried."
        )
    if plan.is_guided:
        notes.append("The rows were chosen and not drawn at random, so these runs need fewer than new data would.")
    return notes + study.goal.thin_notes(cases, first.split)


def _result_fields(study: Study, first: RunSetup) -> dict[str, Any]:
    """The fields of the result that do not depend on the runs."""
    plan = study.plan
    cases = study.cases
    baseline = study.goal.baseline_scores(cases, first.split)
    return {
        "model": study.model.name,
        "strategy": f"{plan.strategy} and pruning" if plan.prune else plan.strategy,
        "metrics": {criterion.metric.name: criterion.metric.title for criterion in study.goal.criteria},
        "step": plan.step_for(first.pool_size),
        "features": len(cases.schema.names),
        "fewest_possible": 1 if plan.unit == "groups" else len(cases.classes or (0, 1)),
        "unit": cases.structure.noun if plan.unit == "groups" else "case",
        "pools_vary": cases.structure.groups is not None or cases.structure.times is not None,
        "over": plan.over,
        "stand_ins": [] if plan.over == "rows" else _stand_ins(cases),
        "margins": [one.value if one.relative else None for one in study.goal.criteria],
        "counterpart_title": study.goal.counterpart and study.goal.counterpart.title,
        "baseline_scores": None if np.isnan(baseline).any() else baseline.tolist(),
        "stop_lacks_a_class": cases.classes is not None and len(set(cases.y[first.split.stop])) < len(cases.classes),
    }


def _batches(study: Study, first: RunSetup) -> list[range]:
    """Cut the runs into batches of one split ratio each."""
    plan = study.plan
    cases = study.cases
    if study.update and not plan.is_guided and plan.over == "rows":
        width = first.learner.encoder.width
        cells = width * (len(cases.y) + width)
        batch = max(1, min(250, _CELLS_A_BATCH // cells))
    else:
        batch = max(1, min(plan.runs // 50, 25, _CELLS_A_BATCH // cases.values.size))
    each_ratio = plan.splits * plan.repeats
    return [
        range(start, min(start + batch, begin + each_ratio))
        for begin in range(0, plan.runs, each_ratio)
        for start in range(begin, begin + each_ratio, batch)
    ]


def _may_settle(study: Study, pool_size: int) -> bool:
    """Whether the runs may stop early: only where fits are slow, and the first splits are like the rest.

    Splits by time are not alike, since each goes further back.
    """
    plan = study.plan
    cases = study.cases
    is_slow = not study.update and len(cases.labelled) >= ROWS_WORTH_SETTLING
    are_alike = plan.runs == plan.splits and cases.structure.times is None
    return plan.until_settled and plan.is_usual(pool_size) and plan.over == "rows" and is_slow and are_alike


def why_enough(result: SurenessResult, plan: Plan) -> str | None:
    """A note on why the runs so far are enough, or None if they are not.

    They are enough only if all of them met the goal, or none did.
    """
    if not _FEWEST_SETTLED_RUNS <= len(result.runs) < plan.runs:
        return None
    start = f"It stopped after {len(result.runs)} of {plan.splits} splits"
    end = "For more, set the number of splits."
    if result.convergence_rate == 0:
        return f"{start}, since none met the goal. {end}"
    if result.convergence_rate == 1 and (result.margin_of_error or 0) <= _SETTLED_MARGIN:
        return f"{start}, since Model Sureness had settled to within a point. {end}"
    if result.convergence_rate == 1 and result.sufficiency is not None and result.sufficiency.is_settled:
        return f"{start}, since further ones would hardly narrow the interval of the sufficient size. {end}"
    return None


def _stand_ins(cases: Cases) -> list[list[str]]:
    """The groups of strongly correlated features, by name."""
    names = cases.schema.names
    groups = stand_ins(cases, range(len(names))) if len(names) <= _FEATURES_GROUPED else []
    return [[names[feature] for feature in group] for group in groups]
