"""The card that grows or shrinks the subset: its direction, its next step, and the rows that are proposed."""

from typing import Any

import numpy as np
from dash import html

from ...core.analysis.edits import name_of
from ...core.analysis.shared.row_words import ROWS_COUNT_FROM_ZERO, row_words
from ...core.analysis.shared.split_words import group_name
from ...core.analysis.shared.training_set_fit import ValidationScore
from ...core.analysis.subsets import operations
from ...core.analysis.subsets.bench_text import gain_words
from ...core.analysis.subsets.jobs import PROPOSALS_SHOWN
from ...core.analysis.subsets.settings import DIRECTIONS
from ...core.analysis.subsets.workbench import Workbench
from ...core.words import capital, counted
from ..widgets import parts, pickers
from ..widgets.cards import Drawn, View, draws
from ..widgets.controls import edit, press
from ..widgets.legends import target_of
from ..widgets.parts import config, hint
from ..widgets.pictures import thumbnail


def frame() -> html.Section:
    """Lay out the card, with a place for the fields that choose the strategy and the step."""
    direction = html.Div(
        id="subset-direction", className="choice", role="group", **parts.attributes(aria_label="Direction")
    )
    return parts.card(
        html.H2("The next move", className="visually-hidden"),
        show.status(),
        html.Div(id="subset-marks", hidden=True, **parts.attributes(data_view="pointer")),
        html.Div([direction, html.Div(id="subset-stepping", className="tools compact")], className="tools nowrap"),
        html.Div(id="subset-controls", className="tools nowrap"),
        html.Div(id="subset-proposals", className="proposals"),
        name="next-move",
    )


@draws("subset-proposals", "subset-direction", "subset-controls", "subset-marks.data-config", on=("subset",))
def show(view: View) -> Drawn:
    """Draw the proposals with their gains, mark the first in the views, and draw the buttons that take a step."""
    bench = Workbench(view.workspace, view.analysis)
    drawn: Drawn = {"subset-direction": _directions(bench), "subset-controls": _controls(view, bench)}
    if bench.proposal.status == "failed" or not view.needs(bench.proposal):
        return drawn | {"subset-proposals": hint(bench.proposal.words)}
    if bench.preview is None:
        return drawn | {"subset-proposals": hint(f"There are no more rows to {_action(bench)}.")}
    view.follows(bench.fit)
    units = bench.proposal.result.units(PROPOSALS_SHOWN)
    gains: list[html.Span | None] = [None] * len(units)
    if view.follows(bench.preview):
        gains = [_gain(bench, after) for after in bench.preview.result.singles]
        drawn["subset-controls"].append(_step_words(bench, bench.preview.result.step))
    entries = zip(units, bench.proposal.result.reasons, gains, strict=False)
    return drawn | {
        "subset-proposals": [_entry(view, bench, *entry) for entry in entries],
        "subset-marks.data-config": config(marks=units[0][:1]),
    }


def _action(bench: Workbench) -> str:
    return "add" if bench.growing else "remove"


def _directions(bench: Workbench) -> list[html.Button]:
    """The buttons that choose between growing and shrinking."""
    chosen = bench.settings.hand_direction
    return [
        press(title, edit(operations.set_direction, direction=key), kind=f"tool {key}", pressed=key == chosen)
        for key, title in DIRECTIONS.items()
    ]


def _controls(view: View, bench: Workbench) -> list[Any]:
    """The buttons that take one step, and many."""
    step = press(f"{capital(_action(bench))} a step", edit(operations.take_step), kind="tool primary", repeatable=True)
    if view.repeating == name_of(operations.play):
        return [step, press("Pause", edit(operations.pause))]
    until = "Take steps until the goal is met" if bench.growing else "Take steps for as long as the goal is met"
    return [step, press("Play", edit(operations.play), title=until)]


def _step_words(bench: Workbench, after: ValidationScore | None) -> html.Span:
    """What the next step would do to the score."""
    count = len(bench.proposal.result.units(bench.step))
    rows = np.concatenate(bench.proposal.result.units(bench.step))
    moved = bench.analysis.cases.structure.counted(rows) if bench.whole_groups else counted(count, "row")
    gain = _gain(bench, after)
    words = f"{'Adding' if bench.growing else 'Removing'} {moved}"
    return html.Span([f"{words}: ", gain] if gain else words, className="step-gain")


def _gain(bench: Workbench, after: ValidationScore | None) -> html.Span | None:
    """The change in the validation score that a proposal would bring, or None while the subset has no model."""
    if after is None:
        return html.Span("no model", className="gain", title="The rows would be too few to train the model on")
    gain = bench.gain(after)
    if gain is None:
        return None
    words = gain_words(bench.goal.metric, gain)
    tone = {"+": "right", "−": "wrong"}.get(words[0], "")
    title = f"The change in {bench.goal.metric.title} on the validation set, if you take this proposal"
    return html.Span(words, className=f"gain {tone}", title=title)


def _entry(view: View, bench: Workbench, rows: list[int], reason: str, gain: html.Span | None) -> html.Div:
    """One proposed row or group, with its gain, its reason, and buttons to accept or reject it."""
    analysis = bench.analysis
    row = rows[0]
    named = row_words(analysis, row)
    if bench.whole_groups:
        named = f"{group_name(analysis, row)}, {counted(len(rows), 'row')}"
    target = target_of(analysis, row)
    if analysis.cases.classes is None:
        target = html.Span(f"{analysis.target_title} {target}", className="key")
    accept = _action(bench)
    reject = "ban" if bench.growing else "pin"
    titles = {
        accept: f"{capital(accept)} {named}",
        reject: f"{capital(reject)} {named}, so that it is not proposed again",
    }
    buttons = [
        press(capital(action), edit(operations.move_row, action=action, row=row), title=title)
        for action, title in titles.items()
    ]
    about = f"Select {named}, which the chart shows dashed. {ROWS_COUNT_FROM_ZERO}"
    name = pickers.selects(capital(named), rows, named, title=about)
    reason = analysis.cases.with_class_names(reason)
    head = html.Div([thumbnail(view, row), name, gain, *buttons], className="proposal-head")
    return html.Div(
        [head, html.Small([target, reason], title=reason)], className="proposal", **parts.attributes(data_row=str(row))
    )
