"""The Threshold tab: the threshold is dragged, typed, or set from a cost ratio or a target sensitivity."""

from typing import Any

import numpy as np
from dash import html

from ...core.analysis.model.benefit_text import DECISION_CURVE_CAPTION, benefit_answer
from ...core.analysis.model.judging import Judging
from ...core.analysis.model.operations import choose_cutoff_again, cutoff_for_costs, cutoff_for_sensitivity, set_cutoff
from ...core.analysis.model.text import errors_per_thousand, per_thousand
from ...core.errors import InputError
from ...core.evaluation.cutoffs import Tradeoff
from ...core.evaluation.result import Evaluation
from ...core.tables.choices import KeptCutoff
from ..widgets import controls, parts
from ..widgets.cards import Drawn, View, draws
from ..widgets.charts import graph
from ..widgets.controls import edit, press
from ..widgets.parts import card, columns, field, hint
from .curves import decision_figure
from .figures import tradeoff_figure
from .tables import counts_table
from .tabs import TAB

_STEPS = np.arange(101) / 100
_CHART_HEIGHT = 210
_HALVES = "repeat(2, minmax(0, 1fr))"


def frame() -> list[Any]:
    """The tab's empty frame. Which charts it gets depends on what the model gives."""
    return [show.status(), html.Div(id="model-tradeoffs"), html.Div(id="model-cutoff")]


@draws("model-cutoff", "model-tradeoffs", tab=TAB)
def show(view: View, tab: str) -> Drawn:
    """Draw the decision curve, the errors at every threshold, the counts, and the ways to set the threshold."""
    judging = Judging(view.workspace, view.analysis)
    if tab != "cutoff" or not view.follows(judging.job):
        return {}
    evaluation = judging.alone()
    [result] = evaluation.models
    measured = "These counts and the decision curve are" if result.net_benefit else "These counts are"
    counts = [
        html.P(f"{errors_per_thousand(evaluation, result)}.", className="lead-in"),
        counts_table(evaluation, result),
        hint(f"{measured} measured on the {len(evaluation.rows):,} {evaluation.judged.words}."),
    ]
    try:
        tradeoff = judging.tradeoff()
    except InputError as error:
        return {"model-cutoff": card(*counts, hint(str(error)))}
    threshold = result.threshold
    assert threshold is not None
    kept = view.analysis.cutoff(judging.key)
    setting = card(
        _fields(kept),
        hint(f"{_threshold_words(judging, threshold)} It applies on every page and in every export."),
        _buttons(kept, is_outdated=view.analysis.cutoff_is_outdated(judging.key)),
        parts.notes(note for note in evaluation.score_notes if "threshold" in note),
    )
    errors = card(
        graph("model-tradeoff", _CHART_HEIGHT, tradeoff_figure(tradeoff, threshold)),
        html.Div(_slider(judging, tradeoff, threshold), id="model-slider"),
        title="Missed positives and false alarms",
        manual="validation.md#the-threshold",
    )
    return {
        "model-tradeoffs": columns(_decision_curve(evaluation), errors, widths=_HALVES)
        if result.net_benefit
        else errors,
        "model-cutoff": columns(card(*counts), setting, widths=_HALVES),
    }


def _decision_curve(evaluation: Evaluation) -> html.Section:
    """The card that says and shows over which thresholds the model is useful."""
    [result] = evaluation.models
    return card(
        html.P(benefit_answer(result), className="lead-in"),
        graph("model-benefit", _CHART_HEIGHT, decision_figure(evaluation, result)),
        hint(DECISION_CURVE_CAPTION),
        title="Decision curve",
        manual="validation.md#the-decision-curve",
    )


def _slider(judging: Judging, tradeoff: Tradeoff, threshold: float) -> list[Any]:
    """The slider, each of whose steps states its errors, and the caption that names the rows behind them."""
    evaluation = judging.alone()
    positive_share = float(np.average(tradeoff.actual, weights=tradeoff.weights))
    steps = {
        f"{step:g}": f"Threshold {step:.2f}. {per_thousand(missed, false_alarms, positive_share)}"
        for step, missed, false_alarms in zip(_STEPS, *tradeoff.errors(_STEPS), strict=True)
    }
    current_step = f"{round(threshold, 2):g}"
    rows = len(tradeoff.scores)
    if evaluation.judged.folds is None:
        part = "training set" if evaluation.judged.tuning is judging.analysis.split.pool else "validation set"
        caption = (
            f"The chart and the slider use the {rows:,} rows of the {part}. Once you choose a threshold with them, "
            "the model is scored on other rows."
        )
    else:
        steps[current_step] = f"Threshold {threshold:.2f}. {errors_per_thousand(evaluation, evaluation.models[0])}"
        caption = f"The chart and the slider use all {rows:,} {evaluation.judged.words}."
        if (kept := judging.analysis.cutoff(judging.key)) and kept.why:
            caption += (
                " The counts at the chosen threshold can lie off the curves, since each fold is scored at the "
                "threshold that the other folds give."
            )
    return [controls.slider("Drag the threshold", edit(set_cutoff, dragged=True), steps, current_step), hint(caption)]


def _threshold_words(judging: Judging, threshold: float) -> str:
    """Say which threshold is in force, and why it was chosen."""
    evaluation = judging.alone()
    kept = judging.analysis.cutoff(judging.key)
    if kept is None and evaluation.models[0].cutoff is None:
        return f"The model uses its own threshold, which is about {threshold:.2g}."
    positive = evaluation.cases.class_words(evaluation.positive)
    words = f"A row is predicted as {positive} if its score is {threshold:g} or more."
    if kept and kept.why and not judging.analysis.cutoff_is_outdated(judging.key):
        words += f" That threshold was chosen because {kept.why} on the chart's rows."
    return words


def _fields(kept: KeptCutoff | None) -> html.Div:
    """The three ways to set a threshold by typing."""

    def asked(option: str, scale: int) -> str:
        return f"{scale * kept.options[option]:g}" if kept and option in kept.options else ""

    def typed(title: str, operation: Any, shown: str, placeholder: str) -> html.Label:
        return field(title, controls.text(title, edit(operation), shown, placeholder=placeholder, eager=False))

    fields = [
        typed("Your own threshold", set_cutoff, "" if kept is None else f"{kept.value:g}", "from 0 to 1"),
        typed("Or a target sensitivity, %", cutoff_for_sensitivity, asked("sensitivity", 100), "such as 90"),
        typed("Or a cost ratio", cutoff_for_costs, asked("miss_cost", 1), "such as 5"),
    ]
    return html.Div(fields, className="fields")


def _buttons(kept: KeptCutoff | None, *, is_outdated: bool) -> html.Div:
    """The buttons that renew an outdated threshold, and that restore the model's own."""
    buttons = []
    if is_outdated:
        buttons.append(press("Choose it again" if kept and kept.options else "Keep it", edit(choose_cutoff_again)))
    if kept:
        buttons.append(press("Use the model's own threshold", edit(set_cutoff, value="")))
    return html.Div(buttons, className="tools")
