"""The edits that the Subsets page can send."""

from contextlib import suppress
from typing import Any, Literal

import msgspec
import numpy as np

from ...arrays import Rows
from ...errors import InputError, check_choice, check_range
from ...reading.cells import typed_number
from ...storage.state import AnalysisState
from ...sureness.goal import DEFAULT_MARGIN, DEFAULT_THRESHOLD
from ...words import listed
from ..edits import Outcome, operation
from ..shared.history import Standing, Subset
from ..shared.kept import Tick, Typed, change_settings, typed_value
from ..shared.selection import selected
from ..shared.steps import Steps, rows_selection
from ..shared.training import subset_of
from ..workspace import Workspace
from .blocks import PART_WORDS, Part, SubsetBlocks
from .divide import divided
from .runs import Runs, check_runs
from .settings import CriterionSetting, SubsetSettings
from .workbench import Workbench, goal_of, settings_key

CRITERIA = 3
Action = Literal["add", "remove", "pin", "ban", "release"]
_move = operation(redraws="subset")


def _keep(workspace: Workspace, analysis: AnalysisState, **changes: Any) -> None:
    """Store changes to the page's settings."""
    change_settings(workspace, analysis, SubsetSettings, settings_key(analysis), **changes)


@operation()
def change(workspace: Workspace, analysis: AnalysisState, name: str, value: Typed) -> None:
    """Change one setting. Switching to whole groups also completes the groups that the subset has."""
    kept = Workbench(workspace, analysis).settings
    changes = {name: typed_value(kept, name, value)}
    check_runs(analysis, kept.but(**changes))
    _keep(workspace, analysis, **changes)
    if name != "unit":
        return
    bench = Workbench(workspace, analysis)
    if bench.whole_groups:
        with suppress(InputError):  # they are whole already
            _apply(bench, "add", bench.subset.rows(), "to make them whole")


@_move
def set_direction(workspace: Workspace, analysis: AnalysisState, direction: Literal["grow", "shrink"]) -> None:
    """Choose whether the proposals, the steps and Play grow the subset or shrink it."""
    _keep(workspace, analysis, hand_direction=direction)


@operation()
def set_criterion(
    workspace: Workspace,
    analysis: AnalysisState,
    place: int,
    part: Literal["metric", "relative", "value"],
    value: str,
    shown_as_margin: bool | None = None,
) -> None:
    """Change one part of one criterion of the goal. `shown_as_margin` is how the form read beside a typed number."""
    check_range("The criterion", place, 0, CRITERIA - 1)
    criteria = list(Workbench(workspace, analysis).criteria)
    criteria += [CriterionSetting() for _ in range(place + 1 - len(criteria))]
    if part == "metric":
        criteria[place] = msgspec.structs.replace(criteria[place], metric=value or None)
    elif part == "relative":
        criteria[place] = _with_kind(analysis, criteria[place], is_margin=value == "within")
    else:
        criteria[place] = _with_value(analysis, criteria[place], value, shown_as_margin)
    goal_of(analysis, criteria)  # refuses criteria that do not go together
    _keep(workspace, analysis, criteria=criteria)


def _with_kind(analysis: AnalysisState, criterion: CriterionSetting, *, is_margin: bool) -> CriterionSetting:
    """The criterion as a margin, or as a score to reach."""
    if is_margin:
        margin = None if criterion.value == DEFAULT_THRESHOLD else criterion.value
        return CriterionSetting(criterion.metric, True, margin)
    if criterion.value is None:  # left open, the score could give way to a margin again
        return CriterionSetting(criterion.metric, False, DEFAULT_THRESHOLD)
    if analysis.cases.classes is not None and 0 < criterion.value <= 0.01:
        raise InputError("That would make the goal 1% or less. Type the score to reach first, in percent.")
    return CriterionSetting(criterion.metric, False, criterion.value)


def _with_value(
    analysis: AnalysisState, criterion: CriterionSetting, text: str, shown_as_margin: bool | None
) -> CriterionSetting:
    """The criterion with a typed number, or with its default for no text."""
    if not text.strip():
        return msgspec.structs.replace(criterion, value=None)
    if criterion.value is None and not criterion.relative:  # a number means what the form showed beside it
        is_margin = analysis.cases.classes is None if shown_as_margin is None else shown_as_margin
        criterion = msgspec.structs.replace(criterion, relative=is_margin)
    return msgspec.structs.replace(criterion, value=_goal_value(analysis, criterion, text))


def _goal_value(analysis: AnalysisState, criterion: CriterionSetting, text: str) -> float:
    """Read a typed goal, which is in percent for classes, as a share."""
    number = typed_number(text)
    whole = 1 if analysis.cases.classes is None else 100
    check_range("The goal", int(number) if number.is_integer() else number, 0, whole)
    if not criterion.relative and 0 < number <= 1 < whole:
        raise InputError(f"The goal is in percent: for {number:.0%}, type {100 * number:g}.")
    return number / whole


@operation()
def lower_goal(workspace: Workspace, analysis: AnalysisState) -> None:
    """Turn each criterion that the whole training set misses into a margin."""
    bench = Workbench(workspace, analysis)
    if bench.settled is None:
        raise InputError(bench.training_set_fit.words)
    criteria = []
    for place, one in enumerate(bench.criteria):
        metric = bench.goal.metric.name if place == 0 else one.metric
        criteria.append(CriterionSetting(one.metric, True, DEFAULT_MARGIN) if metric in bench.settled.missed else one)
    _keep(workspace, analysis, criteria=criteria)


@_move
def move_selected(workspace: Workspace, analysis: AnalysisState, action: Action, steps: Steps) -> None:
    """Add, remove, pin, ban or release the selected rows."""
    rows = np.flatnonzero(selected(workspace, analysis, steps))
    _apply(Workbench(workspace, analysis), action, rows, "from the selection")


def _apply(bench: Workbench, action: Action, rows: Rows, what: str | None = None) -> None:
    """Apply an action to rows or, if the subset grows by groups, to their whole groups."""
    if bench.whole_groups:
        rows = bench.in_whole_units(rows)
        of_groups = bench.analysis.cases.structure.counted(np.intersect1d(rows, bench.analysis.split.pool))
        what = " ".join(filter(None, [f"of {of_groups}", what]))
    bench.subset.apply(action, rows, what)


@_move
def move_row(workspace: Workspace, analysis: AnalysisState, action: Action, row: int) -> None:
    """Add, remove, pin, ban or release one row."""
    _apply(Workbench(workspace, analysis), action, np.array([row]))


@_move
def move_block_rows(
    workspace: Workspace, analysis: AnalysisState, key: str, part: Part, action: Literal["add", "remove"]
) -> None:
    """Add or remove one part of a hyperblock's rows."""
    bench = Workbench(workspace, analysis)
    rows = SubsetBlocks(bench).rows_of(key, part, members=action == "remove")
    if not len(rows):
        raise InputError(f"There is nothing to {action} among {PART_WORDS[part]}.")
    _apply(bench, action, rows, f"({PART_WORDS[part]})")


@operation(redraws=None)
def select_block_rows(workspace: Workspace, analysis: AnalysisState, key: str, part: Part, members: bool) -> Outcome:
    """Select the rows of a hyperblock's part that are in the subset, or else those that are not."""
    rows = SubsetBlocks(Workbench(workspace, analysis)).rows_of(key, part, members=members)
    where = ", in the subset" if members else ", outside the subset"
    return Outcome(select=rows_selection(analysis, rows, PART_WORDS[part] + ("" if part == "errors" else where)))


@operation(redraws=None)
def select_held(workspace: Workspace, analysis: AnalysisState, pinned: bool) -> Outcome:
    """Select the pinned rows, or the banned ones."""
    kind = Standing.PINNED if pinned else Standing.BANNED
    rows = np.flatnonzero(subset_of(workspace, analysis).standings() == kind)
    return Outcome(select=rows_selection(analysis, rows, f"the {kind.name.lower()} rows"))


@_move
def tick_feature(workspace: Workspace, analysis: AnalysisState, value: Tick) -> None:
    """Drop one feature from the subset, or restore it."""
    check_choice("feature", value.item, analysis.table.features)

    def change(dropped: tuple[str, ...]) -> tuple[tuple[str, ...], str]:
        now = Tick(value.item, not value.on).applied(dropped)
        if len(now) == len(analysis.table.features):
            raise InputError("The model needs at least one feature.")
        return now, f"{'Restored' if value.on else 'Dropped'} {value.item}."

    subset_of(workspace, analysis).drop_features(change)


@_move
def keep_features(workspace: Workspace, analysis: AnalysisState, names: list[str] | None) -> None:
    """Drop every feature but the named ones or, with None, restore them all."""
    kept = set(analysis.table.features if names is None else names)
    dropped = tuple(name for name in analysis.table.features if name not in kept)
    if len(dropped) == len(analysis.table.features):
        raise InputError("The model needs at least one feature.")
    words = "Restored all features." if names is None else f"Kept only {listed(names, limit=5)}."
    subset_of(workspace, analysis).drop_features(lambda before: (dropped, words))


@_move
def empty(workspace: Workspace, analysis: AnalysisState) -> None:
    """Start again with no rows but the pinned ones."""
    subset_of(workspace, analysis).reset(analysis.split.pool[:0], "Emptied the subset.")


@_move
def take_everything(workspace: Workspace, analysis: AnalysisState) -> None:
    """Start again with the whole training set, except the banned rows."""
    subset_of(workspace, analysis).reset(analysis.split.pool, "Took the whole training set.")


@_move
def start_from_run(workspace: Workspace, analysis: AnalysisState, job: str, run: int) -> None:
    """Start again with the subset that one run found."""
    rows = Runs(workspace, analysis).subset(job, run)
    subset_of(workspace, analysis).reset(rows, f"Started from the subset of run {run + 1}.")


@_move
def keep_divided(workspace: Workspace, analysis: AnalysisState, axis: str, cuts: list[float]) -> None:
    """Start again with the overlap along an axis, and a sample of each pure area."""
    rows = divided(workspace, analysis, axis, cuts).kept
    subset_of(workspace, analysis).reset(rows, "Kept the overlap, and some rows of each pure area.")


@operation(redraws=None)
def select_divided(workspace: Workspace, analysis: AnalysisState, axis: str, cuts: list[float]) -> Outcome:
    """Select the rows that `keep_divided` would keep."""
    rows = divided(workspace, analysis, axis, cuts).kept
    return Outcome(select=rows_selection(analysis, rows, "the overlap, and some rows of each pure area"))


@_move
def undo(workspace: Workspace, analysis: AnalysisState) -> Outcome:
    """Take back the last move."""
    return _undo(subset_of(workspace, analysis), "Undid a move.")


def _undo(subset: Subset, words: str) -> Outcome:
    """Take back the last move, and name the one before it, whose effect the page now shows."""
    subset.undo()
    return Outcome(remark=f"{words} The one before: {subset.history().current.words}")


@_move
def redo(workspace: Workspace, analysis: AnalysisState) -> Outcome:
    """Make the move that was taken back again."""
    subset_of(workspace, analysis).redo()
    return Outcome(remark="Redid a move.")


@_move
def go_to(workspace: Workspace, analysis: AnalysisState, move: int) -> Outcome:
    """Return to any move of the history."""
    subset = subset_of(workspace, analysis)
    subset.go_to(move)
    return Outcome(remark=f"Went back to this move: {subset.history().current.words}")


@_move
def name_snapshot(workspace: Workspace, analysis: AnalysisState, name: str | None) -> Outcome:
    """Keep the current subset as a snapshot with this name."""
    subset = subset_of(workspace, analysis)
    subset.name(subset.history().current.id, name or "")
    return Outcome(value="")


@_move
def forget_snapshot(workspace: Workspace, analysis: AnalysisState, move: int) -> Outcome:
    """Drop a snapshot's name, and say where its move can still be found."""
    subset = subset_of(workspace, analysis)
    subset.name(move, None)
    history = subset.history()
    if any(one.id == move for one in (*history.done, *history.undone)):
        return Outcome(said="The name is gone. Its move is still on the chart.")
    return Outcome(said="The name is gone. Its move is still there, under “Other branches”.")


@_move
def check(workspace: Workspace, analysis: AnalysisState) -> Outcome | None:
    """Ask for the final check on the test set, once the subset's model is trained."""
    bench = Workbench(workspace, analysis)
    if bench.fit.active or bench.training_set_fit.active:
        return Outcome(again={})
    if bench.settled is None:
        raise InputError(bench.training_set_fit.words)
    if not bench.fit.done:
        raise InputError(f"There is no model to check yet. {bench.fit.words}")
    bench.count_check()
    return None


@_move
def take_step(workspace: Workspace, analysis: AnalysisState) -> Outcome | None:
    """Add or remove one step of the proposed rows, once they are ready."""
    return None if _take_step(Workbench(workspace, analysis)) else Outcome(again={})


def _take_step(bench: Workbench) -> bool:
    """Take a step, and tell whether it was taken. It is not while the proposal is still being computed."""
    if bench.proposal.active:
        return False
    action = "add" if bench.growing else "remove"
    units = bench.proposal.result.units(bench.step)
    if not units:
        raise InputError(f"There are no more rows to {action}.")
    rows = np.concatenate(units)
    of_groups = f"of {bench.analysis.cases.structure.counted(rows)} " if bench.whole_groups else ""
    bench.subset.apply(action, rows, f"{of_groups}as proposed")
    return True


@_move
def play(workspace: Workspace, analysis: AnalysisState, steps_taken: int = 0) -> Outcome:
    """Take a step and ask to be called again: until the goal is met or, when shrinking, for as long as it is met."""
    bench = Workbench(workspace, analysis)
    if bench.fit.active or bench.training_set_fit.active:
        return Outcome(again={}, endless=True)
    if bench.settled is None:
        raise InputError(bench.training_set_fit.words)
    if bench.fit.stopped:
        raise InputError(bench.fit.words)
    if bench.met != bench.growing:
        if _take_step(bench):
            return Outcome(again={"steps_taken": steps_taken + 1}, endless=True)
        return Outcome(again={}, endless=True)
    if bench.growing and not steps_taken:
        raise InputError("The subset already meets the goal. Raise the goal, or shrink the subset.")
    if bench.growing:
        return Outcome(
            remark="The goal is met on the validation set. The final check, below, tests that on the test set."
        )
    if not steps_taken:
        raise InputError("Shrinking starts from a subset that meets the goal. Grow it, or start from everything.")
    return _undo(bench.subset, "The next step missed the goal, so it was undone.")


@_move
def pause(workspace: Workspace, analysis: AnalysisState) -> Outcome:
    """End `play` and change nothing. Any other edit ends it too."""
    return Outcome(remark="Paused.")
