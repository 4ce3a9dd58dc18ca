"""The page's answer, and all the rules in a list."""

from typing import Any

import dash_ag_grid as dag
from dash import dcc, html

from ...core.errors import check_choice
from ...core.hyperblocks.assessment import Assessment
from ...core.hyperblocks.blocks import condition
from ...core.hyperblocks.export import FORMATS
from ...core.workspace.analysis import Analysis
from ...core.workspace.features.rules import operations
from ...core.workspace.features.rules.sets import RuleSets
from ...core.workspace.workspace import Workspace
from ..widgets import parts, views
from ..widgets.cards import Drawn, View, draws, waiting_words
from ..widgets.controls import edit, link, press
from ..widgets.downloads import Download
from ..widgets.legends import class_keys
from .chosen import CHOSEN, choosing
from .text import FEW_CASES, finding_notes, rules_answer

_ELSEWHERE = (
    " The rules that you edited before a change on the Data page are kept, and return when that is changed back."
)
_RULES_IN_SIGHT = 4
_PERCENT = {"function": "params.value == null ? '–' : d3.format('.1~%')(params.value)"}
_SIZE = {"function": "(params.data.few ? 'too few: ' : '') + d3.format(',')(params.value)"}
_EXPORTS = {"Text": "txt", "JSON": "json", "SQL": "sql", "pandas": "py"}


@Download
def rules_text(workspace: Workspace, analysis: Analysis, suffix: str) -> str:
    check_choice("format", suffix, FORMATS)
    return FORMATS[suffix](RuleSets(workspace, analysis).rules.blocks) + "\n"


def frame(analysis: Analysis, *below: Any) -> html.Section:
    ticked, merging = {"chosen": CHOSEN}, "Replace the ticked rules with the smallest one that holds them all"
    return parts.card(
        dcc.Store(id="rules-chosen"),
        _grid(),
        html.P(id="rules-gaps", className="hint"),
        *below,
        title="Rules",
        tools=[
            html.Div(id="rules-versions", className="choice"),
            press("Merge", choosing(operations.merge, live=ticked), title=merging),
            press("Delete", choosing(operations.delete, live=ticked)),
            press("Undo edit", edit(operations.undo, live=ticked), repeatable=True),
            html.Span(className="divider"),
            html.Span("Export", className="hint"),
            *(rules_text.button(text, analysis, f"rules.{suffix}", suffix=suffix) for text, suffix in _EXPORTS.items()),
        ],
    )


def _grid() -> dag.AgGrid:
    def figure(name: str, title: str, meaning: str, width: int, **more: Any) -> dict[str, Any]:
        return {
            "field": name,
            "headerName": title,
            "headerTooltip": meaning,
            "width": width,
            "type": "rightAligned",
        } | more

    colour = {"function": "({borderLeft: '4px solid ' + params.data.colour})"}
    definitions = [
        figure("number", "#", "The rule's number", 56),
        {
            "field": "text",
            "headerName": "If",
            "flex": 1,
            "minWidth": 340,
            "wrapText": True,
            "autoHeight": True,
            "cellClass": "wrapped",
        },
        {
            "field": "label",
            "headerName": "Then",
            "width": 190,
            "wrapText": True,
            "autoHeight": True,
            "cellClass": "wrapped",
            "cellStyle": colour,
        },
        figure(
            "size",
            "Cases",
            "Training cases in the rule",
            104,
            valueFormatter=_SIZE,
            cellClassRules={"caution-text": "params.data.few"},
        ),
        figure("purity", "Purity", "The share of them that it gets right", 80, valueFormatter=_PERCENT),
        figure("clauses", "Conditions", "How many features it uses", 106),
        figure("precision", "Unseen: right", "Of the unseen cases in it", 118, valueFormatter=_PERCENT),
        figure(
            "coverage",
            "Unseen: of its class",
            "The share of its class's unseen cases that it holds",
            148,
            valueFormatter=_PERCENT,
        ),
    ]
    options = {
        **views.GRID_OPTIONS,
        "rowSelection": {"mode": "multiRow", "enableClickSelection": True},
        "tooltipShowDelay": 400,
        "animateRows": False,
        "suppressNoRowsOverlay": True,
    }
    return dag.AgGrid(
        id="rules-grid", columnDefs=definitions, rowData=[], getRowId="params.data.id", dashGridOptions=options,
        style={"height": 212},
    )  # fmt: skip


@draws("rules-answer", "rules-gaps", "rules-notes", "rules-grid.rowData")
def show(view: View) -> Drawn:
    sets = RuleSets(view.workspace, view.analysis)
    if not all(map(view.needs, sets.needs())):
        return {"rules-answer": waiting_words(sets.job)}
    return {
        "rules-answer": rules_answer(sets.rules, view.analysis.table, edited=sets.edited),
        "rules-gaps": [*_gaps(sets.rules), _ELSEWHERE if sets.edited_elsewhere and not sets.edited_sets else None],
        "rules-notes": parts.notes([*finding_notes(sets), *sets.rules.notes]),
        "rules-grid.rowData": _rows(sets),
    }


def _rows(sets: RuleSets) -> list[dict[str, Any]]:
    rules = sets.rules
    keys = class_keys(sets.analysis, rules.cases.classes)
    return [
        {
            "id": sets.version.ids[position],
            "number": position + 1,
            "text": f"{block.name}: {condition(block)}" if block.name else condition(block),
            "label": keys[code][1],
            "colour": keys[code][0],
            "size": block.size,
            "purity": block.purity if block.size else None,
            "clauses": len(block.clauses),
            "precision": right / held if held else None,
            "coverage": right / of_class if of_class else None,
            "few": block.size < FEW_CASES,
        }
        for position, (block, code, (held, right, of_class)) in enumerate(
            zip(rules.blocks, rules.codes, rules.unseen_counts.tolist(), strict=True)
        )
    ]


def _gaps(rules: Assessment) -> list[Any]:
    """What the rules leave open, each part a link that selects its cases."""
    places = {
        "uncovered": "in no rule",
        "contested": "in rules for different classes",
        "conflicts": "identical to a training case of another class",
    }
    said: list[Any] = [f"Of all {len(rules.cases.y):,} cases: "]
    if len(rules.blocks) > _RULES_IN_SIGHT:
        said.insert(0, f"Scroll the list for all {len(rules.blocks):,} rules. ")
    for gap, where in places.items():
        count, selecting = len(getattr(rules, gap)), edit(operations.select_gap, gap=gap, words=f"the cases {where}")
        said += [link(f"{count:,}", selecting) if count else "none", f" {where}; "]
    return [*said[:-1], said[-1].replace("; ", ".")]
