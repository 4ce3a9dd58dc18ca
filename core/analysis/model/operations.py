"""What the user can do on the Model page."""

from dataclasses import replace

import numpy as np

from ...errors import InputError, check_choice, check_range
from ...evaluation.segments import Segment
from ...reading.cells import typed_number
from ...reading.values import label
from ...storage.state import AnalysisState
from ...tables.choices import KeptCutoff
from ...words import counted, number, percent
from ..edits import Outcome, operation
from ..shared.axes import column_key, view_axes
from ..shared.kept import Tick, change_settings
from ..shared.steps import Steps, rows_selection
from ..workspace import Workspace
from .judging import Judging
from .settings import KEY, ModelSettings

_choice = operation(any_revision=True)


def _keep_cutoff(workspace: Workspace, analysis: AnalysisState, cutoff: KeptCutoff | None) -> None:
    """Store the threshold of the analysis's model, or remove it."""
    key = analysis.cutoff_key(analysis.model_key)
    cutoff = cutoff and replace(cutoff, basis=analysis.cutoff_basis(analysis.model_key))
    others = {one: kept for one, kept in analysis.choices.cutoffs.items() if one != key}
    workspace.store.change(analysis.id, cutoffs=others | ({} if cutoff is None else {key: cutoff}))


@operation()
def set_cutoff(workspace: Workspace, analysis: AnalysisState, value: str, dragged: bool = False) -> None:
    """Set the threshold that was typed or dragged. An empty value restores the model's own.

    A typed threshold counts as chosen elsewhere, and a dragged one as tuned on these rows.
    """
    if not value.strip():
        return _keep_cutoff(workspace, analysis, None)
    cutoff = typed_number(value) / (100 if "%" in value else 1)
    check_range("The threshold", cutoff, 0, 1)
    Judging(workspace, analysis).tradeoff()  # refuses a model that can have no threshold
    before = analysis.cutoff(analysis.model_key)
    # Whoever has seen the errors that it makes there has tuned it to them, however they then enter it.
    tuned = dragged or (before is not None and before.tuned)
    return _keep_cutoff(workspace, analysis, KeptCutoff(cutoff, tuned))


def _tune_cutoff(workspace: Workspace, analysis: AnalysisState, options: dict[str, float], why: str) -> None:
    """Choose and store the threshold for the `sensitivity` or the `miss_cost` in `options`."""
    tradeoff = Judging(workspace, analysis).tradeoff()
    by_fold = tradeoff.out_of_fold_thresholds(options, analysis.folds)
    _keep_cutoff(workspace, analysis, KeptCutoff(tradeoff.chosen_for(options), True, why, options, by_fold=by_fold))


@operation()
def cutoff_for_costs(workspace: Workspace, analysis: AnalysisState, value: str) -> None:
    """Set the threshold that costs least at a cost ratio."""
    if value.strip():
        cost = typed_number(value)
        _tune_cutoff(workspace, analysis, {"miss_cost": cost}, f"it costs least at a cost ratio of {number(cost)}")


@operation()
def cutoff_for_sensitivity(workspace: Workspace, analysis: AnalysisState, value: str) -> None:
    """Set the highest threshold that reaches a target sensitivity, which is given in percent."""
    if not value.strip():
        return
    wanted = typed_number(value)
    if 0 < wanted < 1:
        raise InputError(f"The target sensitivity is in percent: for {wanted:.0%}, type {100 * wanted:g}.")
    check_range("The target sensitivity", int(wanted) if wanted.is_integer() else wanted, 1, 100)
    why = f"it is the highest with a sensitivity of {percent(wanted / 100)}"
    _tune_cutoff(workspace, analysis, {"sensitivity": wanted / 100}, why)


@operation()
def choose_cutoff_again(workspace: Workspace, analysis: AnalysisState) -> None:
    """Choose an outdated threshold anew for the same sensitivity or cost ratio, or confirm one that has neither."""
    kept = analysis.cutoff(analysis.model_key)
    if kept is not None and kept.options:
        _tune_cutoff(workspace, analysis, kept.options, kept.why)
    elif kept is not None:
        _keep_cutoff(workspace, analysis, kept)


@_choice
def set_positive(workspace: Workspace, analysis: AnalysisState, value: str) -> None:
    """Choose the positive class."""
    check_choice("class", value, map(label, analysis.cases.classes or ()))
    workspace.store.change(analysis.id, positive=value)


@_choice
def set_raw(workspace: Workspace, analysis: AnalysisState, value: bool) -> None:
    """Choose whether a bare estimator gets the raw columns or the encoded features."""
    workspace.store.change(analysis.id, raw=value)


@_choice
def set_compared(workspace: Workspace, analysis: AnalysisState, value: Tick) -> None:
    """Add a model to the comparison, or remove it."""
    check_choice("model", value.item, analysis.models)
    compared = (analysis.model_key, *Judging(workspace, analysis).others)
    workspace.store.change(analysis.id, compared=list(value.applied(compared)))


@_choice
def set_robustness(workspace: Workspace, analysis: AnalysisState, value: bool) -> None:
    """Choose whether the comparison includes noise and Model Sureness."""
    change_settings(workspace, analysis, ModelSettings, KEY, robustness=value)


@operation(redraws=None)
def select_cell(workspace: Workspace, analysis: AnalysisState, truth: int, predicted: int) -> Outcome:
    """Select the rows of one cell of the confusion matrix."""
    evaluation = Judging(workspace, analysis).alone()
    names = analysis.class_names
    outcomes = evaluation.models[0].outcomes
    rows = evaluation.rows[(outcomes.truth == truth) & (outcomes.predicted == predicted)]
    words = f"the {evaluation.judged.words} that are {names[truth]}, and predicted as {names[predicted]}"
    return Outcome(select=rows_selection(analysis, rows, words))


@operation(redraws=None)
def select_worst(workspace: Workspace, analysis: AnalysisState) -> Outcome:
    """Select the tenth of the scored rows with the largest errors."""
    evaluation = Judging(workspace, analysis).alone()
    worst = np.argsort(-evaluation.models[0].outcomes.losses, kind="stable")[: max(len(evaluation.rows) // 10, 1)]
    return Outcome(
        select=rows_selection(analysis, evaluation.rows[worst], f"the {counted(len(worst), 'largest error')}")
    )


@operation(redraws=None)
def select_disagreements(workspace: Workspace, analysis: AnalysisState, other: str) -> Outcome:
    """Select the rows on which the analysis's model and another disagree."""
    judging = Judging(workspace, analysis)
    keys = list(judging.answered)
    check_choice("compared model", other, keys)
    models = judging.together().models
    rows = judging.together().compare(models[0], models[keys.index(other)]).disagreements
    return Outcome(select=rows_selection(analysis, rows, "the rows on which the two models disagree"))


@operation(redraws=None)
def select_segment(workspace: Workspace, analysis: AnalysisState, place: int) -> Outcome:
    """Select the rows of the weak segment at a place in the list."""
    segments = Judging(workspace, analysis).with_segments().models[0].segments
    if not 0 <= place < len(segments):
        raise InputError("The weak segments have changed since this list was drawn. Choose one from the new list.")
    return Outcome(select=segment_steps(analysis, segments[place]), value=segments[place].words)


def segment_steps(analysis: AnalysisState, segment: Segment) -> Steps:
    """Express a segment as a selection: as brushes if the views have its features, and otherwise as rows."""
    axes = view_axes(analysis)
    brushes = {}
    inside = segment.holds(analysis.cases)
    for name in (*segment.bounds, *segment.levels):
        axis = axes.get(column_key(analysis, name))
        if axis is None:
            return rows_selection(analysis, np.flatnonzero(inside), segment.words)
        known = axis.values[~np.isnan(axis.values)]
        if name in segment.bounds:
            low, high = segment.bounds[name]
            ranges = [[float(known.min()) if low is None else low, float(known.max()) if high is None else high]]
        else:
            allowed = [label(level) for level in segment.levels[name] if level is not None]
            ranges = [[code, code] for code, level in enumerate(axis.levels or ()) if label(level) in allowed]
        brushes[axis.key] = {"ranges": ranges, "missing": None in segment.levels.get(name, ())}
    return [{"op": "add", "brushes": brushes}]
