"""The rule that decides one case."""

from typing import Any

import numpy as np
from dash import html

from ...core.data.schema import label
from ...core.hyperblocks.assessment import Assessment
from ...core.hyperblocks.blocks import Block, condition
from ...core.words import number
from ...core.workspace.features.rules.operations import choose
from ...core.workspace.features.rules.sets import RuleSets
from ...core.workspace.features.shared.case import kept_case
from ..widgets import controls, parts, pickers
from ..widgets.cards import Drawn, View, draws
from ..widgets.legends import class_keys
from ..widgets.parts import hint
from .chosen import choosing, ready_sets
from .text import rule_title


def frame() -> html.Section:
    body = html.Div(id="rules-case", className="stack tight")
    return parts.card(show.status(), body, title="Which rule holds this case?", tools=[html.Div(id="rules-row")])


@draws("rules-case", "rules-row", on=("case",))
def show(view: View) -> Drawn:
    case, sets = kept_case(view.workspace, view.analysis), ready_sets(view)
    if case is None or case.row is None or sets is None:
        said: Any = hint("Type a row's number, or select one case in the chart.")
    else:
        said = _explained(sets, case.row)
    return {"rules-case": said, "rules-row": pickers.row_picker(case)}


def _explained(sets: RuleSets, row: int) -> list[Any]:
    if not (rules := sets.rules).blocks:
        return [hint("There are no rules.")]
    values, keys = rules.cases.values[[row]], class_keys(sets.analysis, rules.cases.classes)
    position = int(rules.matcher.deciding(rules.blocks, values)[0][0])
    block, holding = rules.blocks[position], np.flatnonzero(rules.members[:, row])
    truth = "has no answer" if rules.cases.y[row] < 0 else f"says {keys[rules.cases.y[row]][1]}"
    link = controls.link(rule_title(rules, position), choosing(choose, chosen=[sets.version.ids[position]]))
    verdict = f", which says {keys[rules.codes[position]][1]}. The table {truth}."
    if len(holding):
        others = ", ".join(str(other + 1) for other in holding if other != position)
        also = hint(f"Also in: {others}. The purest rule decides.") if others else None
        return [html.P([f"Row {row} lies in ", link, verdict]), hint(condition(block)), also]
    missed = [name for name, gap in rules.matcher.misses(block, values).items() if gap[0]]
    return [
        html.P([f"Row {row} lies in no rule. The nearest is ", link, verdict]),
        parts.table(
            ["It asks for", "The case has"],
            [[block.clause(name), _miss(rules, block, name, row)] for name in missed],
            "wrapping",
        ),
    ]


def _miss(rules: Assessment, block: Block, name: str, row: int) -> str:
    feature = rules.cases.schema.names.index(name)
    value, levels = rules.cases.values[row, feature], rules.cases.schema.levels[feature]
    if np.isnan(value) or levels is not None:
        return "no value" if np.isnan(value) else label((levels or ())[int(value)])
    low, high = block.bounds[name]
    below = low is not None and value < low
    return f"{label(value)}: {number(abs(value - ((low if below else high) or 0)))} too {'low' if below else 'high'}"
