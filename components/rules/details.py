"""Rules laid out for reading: as rows of the list, one in full, and the one that decides a case."""

from typing import Any

import dash_bootstrap_components as dbc
import numpy as np
from dash import html

from ...core.arrays import Rows
from ...core.data.schema import label
from ...core.hyperblocks.assessment import Assessment
from ...core.hyperblocks.blocks import Block, condition
from ...core.words import counted, number, percent
from ...core.workspace.analysis import Analysis
from ..widgets import parts
from ..widgets.legends import class_keys
from ..widgets.parts import hint

_FEW_CASES = 10
_RULES_IN_SIGHT = 4
_OVERLAPS_LISTED = 4


def act(text: str, *what: Any, **options: Any) -> html.Button:
    """A button whose click reaches the page's callback."""
    return parts.action(text, "rules-action", *what, **options)


def _title(rules: Assessment, position: int) -> str:
    name = rules.blocks[position].name
    return f"rule {position + 1}" + (f" (“{name}”)" if name else "")


def grid_rows(analysis: Analysis, rules: Assessment) -> list[dict[str, Any]]:
    keys = class_keys(analysis, rules.cases.classes)
    return [
        {
            "id": str(position),
            "number": position + 1,
            "text": f"{block.name}: " * bool(block.name) + condition(block),
            "label": keys[code][1],
            "colour": keys[code][0],
            "size": block.size,
            "purity": block.purity if block.size else None,
            "clauses": len(block.clauses),
            "precision": right / held if held else None,
            "coverage": right / of_class if of_class else None,
            "few": block.size < _FEW_CASES,
        }
        for position, (block, code, (held, right, of_class)) in enumerate(
            zip(rules.blocks, rules.codes, rules.unseen_counts.tolist(), strict=True)
        )
    ]


def gaps(rules: Assessment) -> list[Any]:
    """What the rules leave open, each part a link that selects its cases."""
    found = {
        "uncovered": (rules.uncovered, "in no rule"),
        "contested": (rules.contested, "in rules for different classes"),
        "conflicts": (rules.conflicts, "identical to a training case of another class"),
    }
    said: list[Any] = [
        f"Scroll the list for all {len(rules.blocks):,} rules. " * (len(rules.blocks) > _RULES_IN_SIGHT),
        f"Of all {len(rules.cases.y):,} cases: ",
    ]
    for key, (rows, where) in found.items():
        said += [
            act(f"{len(rows):,}", "select", key, f"the cases {where}", link=True) if len(rows) else "none",
            f" {where}; ",
        ]
    return [*said[:-1], said[-1].replace("; ", ".")]


def _typed(label_text: str, control: Any, *what: Any) -> html.Span:
    return parts.sends_change(parts.hidden_label(label_text, control), "rules-action", *what)


def _clause(block: Block, name: str) -> html.Div:
    drop = act("×", "drop", name, title=f"Drop the condition on {name}")
    if name not in block.bounds:
        return html.Div([html.Span(block.clause(name), className="wide"), drop], className="clause")
    low, high = (
        _typed(
            f"{side} {name}",
            dbc.Input(value=None if end is None else label(end), size="sm", placeholder="any"),
            "bound",
            name,
            place,
        )
        for place, (side, end) in enumerate(zip(("Lowest", "Highest"), block.bounds[name], strict=True))
    )
    text = f"≤ {name}{' (or missing)' * (name in block.missing)} ≤"
    return html.Div([low, html.Span(text, className="name", title=text), high, drop], className="clause")


def rule_details(analysis: Analysis, rules: Assessment, chosen: list[int]) -> list[Any]:
    if not chosen:
        return [hint("Choose a rule in the list, or brush the axes and save that as a new rule.")]
    held = np.asarray(rules.members[chosen].any(axis=0))
    sending = html.Div(
        [
            html.Span("To the subset:", className="hint"),
            act("All cases", "send", False),
            act("Those at the bounds", "send", True),
        ],
        className="tools",
    )
    if len(chosen) > 1:
        wrong = np.sum((held & ~rules.right[chosen].any(axis=0))[rules.training])
        together = f"These {len(chosen):,} rules hold {counted(int(held[rules.training].sum()), 'training case')}"
        return [html.P(f"{together}, {f'{wrong:,}' if wrong else 'none'} of them wrong.", className="lead-in"), sending]

    [position] = chosen
    block, (unseen, right, _) = rules.blocks[position], rules.unseen_counts[position]
    name = class_keys(analysis, rules.cases.classes)[rules.codes[position]][1]
    covers = rules.right[position, rules.training].sum() / max(
        np.sum(rules.cases.y[rules.training] == rules.codes[position]), 1
    )
    sentence = f"{condition(block)} → {name}: {block.support}."
    tested = (
        f"It holds {counted(unseen, 'unseen case')}, and gets {right:,} right."
        if unseen
        else "No unseen case falls in it."
    )
    caution = f"With {counted(block.size, 'case')} behind it, it may well be chance."
    naming = _typed("Name of the rule", dbc.Input(value=block.name, size="sm", placeholder="Name this rule"), "rename")
    return [
        html.P(sentence, className="lead-in", **parts.attributes(data_testid="rule")),
        hint(f"It covers {percent(covers)} of its class in training. {tested}"),
        html.P(caution, className="verdict caution") if block.size < _FEW_CASES else None,
        # A new key for new values, or else the fields would keep what was typed into them.
        html.Div(
            [naming, *(_clause(block, name) for name in (*block.bounds, *block.levels))],
            className="clauses",
            key=repr(block),
        ),
        html.Div(
            act(
                "Drag its bounds in the chart",
                "choose",
                position,
                title="Select its cases, with a handle on each bound",
            )
        ),
        hint(_neighbours(rules, position)),
        sending,
    ]


def _neighbours(rules: Assessment, position: int) -> list[Any]:
    said: list[Any] = ["In the whole table, not only in training: "]
    if len(intruders := rules.intruders(position)):
        link = act(counted(len(intruders), "intruder"), "select", "intruders", "the intruders in the rule", link=True)
        said += [link, " of another class (dashed in the chart). "]
    overlaps = rules.overlaps(position)
    for other, rows in overlaps[:_OVERLAPS_LISTED]:
        link = act(
            counted(len(rows), "case"), "select", other, f"the cases in rules {position + 1} and {other + 1}", link=True
        )
        clash = ", which gives another class" * bool(rules.codes[other] != rules.codes[position])
        said += ["Shares ", link, f" with {_title(rules, other)}{clash}. "]
    rest = len(overlaps) - _OVERLAPS_LISTED
    return [
        *said,
        f"It overlaps {counted(rest, 'more rule')}." if rest > 0 else "It overlaps no other rule." * (not overlaps),
    ]


def rows_meant(rules: Assessment, chosen: list[int], key: str | int) -> Rows:
    """The cases behind one of the links above."""
    if key == "intruders":
        return rules.intruders(chosen[0])
    return dict(rules.overlaps(chosen[0]))[key] if isinstance(key, int) else np.asarray(getattr(rules, key))


def case_details(analysis: Analysis, rules: Assessment, row: int) -> list[Any]:
    if not rules.blocks:
        return [hint("There are no rules.")]
    values, keys = rules.cases.values[[row]], class_keys(analysis, rules.cases.classes)
    position = int(rules.matcher.deciding(rules.blocks, values)[0][0])
    block, holding = rules.blocks[position], np.flatnonzero(rules.members[:, row])
    truth = "has no answer" if rules.cases.y[row] < 0 else f"says {keys[rules.cases.y[row]][1]}"
    link = act(_title(rules, position), "choose", position, link=True)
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
