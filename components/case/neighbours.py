"""The case beside its nearest training cases and its rule, in detail."""

from typing import Any

import numpy as np
from dash import html

from ...core.analysis.case.rule import CaseRule
from ...core.analysis.case.subject import Subject
from ...core.analysis.shared.axes import most_predictive_axes
from ...core.analysis.shared.case import choose_row
from ...core.analysis.shared.row_words import ROWS_COUNT_FROM_ZERO, id_column
from ...core.analysis.shared.rows import cell_texts
from ...core.reliability.evidence import Evidence
from ..widgets import controls
from ..widgets.cards import View
from ..widgets.controls import edit
from ..widgets.parts import hint, table
from ..widgets.pictures import strip
from ..widgets.terms import explained

_NEIGHBOURS_LISTED = 20
_COLUMNS_LISTED = 40
_MEANINGS = {
    "p_outlier": ("Unusual", "few training cases are like it"),
    "p_uncertain": ("Ambiguous", "similar cases disagree"),
    "weak_ru": ("weakRU", "unusual or ambiguous"),
    "strong_ru": ("strongRU", "unusual and ambiguous"),
}


def neighbour_pictures(view: View, evidence: Evidence, subject: Subject) -> html.Div | None:
    """Draw the case and its neighbours as pictures, if the table's rows are images."""
    rows = np.array([*([] if subject.row is None else [subject.row]), *evidence.neighbors[:_NEIGHBOURS_LISTED]])
    place = view.analysis.position(view.analysis.table.target)
    targets = cell_texts(view.analysis, rows, slice(place, place + 1))
    return strip(view, rows, [f"row {row}: {target or '?'}" for row, [target] in zip(rows, targets, strict=True)])


def neighbour_table(evidence: Evidence, subject: Subject) -> list[Any]:
    """Tabulate the case itself, and then its neighbours, each of which can become the case."""
    analysis = subject.analysis
    near = evidence.neighbors[:_NEIGHBOURS_LISTED]
    read = analysis.table
    features = [axis.name for axis in most_predictive_axes(analysis, _COLUMNS_LISTED)]
    id_name = id_column(analysis)
    ids = [id_name] if id_name is not None and id_name in analysis.cells and id_name not in features else []
    names = [*ids, read.target, *features]
    positions = [analysis.position(name) for name in names]

    own: list[Any]
    if subject.row is None:
        typed = {name: subject.value_words(analysis.cases.schema.names.index(name)) for name in features}
        own = ["", "this case", *(typed.get(name, "") for name in names)]
    else:
        [cells] = cell_texts(analysis, np.array([subject.row]))
        own = [str(subject.row), "this case", *(cells[position] for position in positions)]
    others = [
        [controls.link(str(row), edit(choose_row, value=row)), f"{distance:.3f}", *(cells[at] for at in positions)]
        for row, distance, cells in zip(near.tolist(), evidence.distances, cell_texts(analysis, near), strict=False)
    ]
    cut = len(near) < len(evidence.neighbors) or len(read.features) > _COLUMNS_LISTED
    extent = f" The table has {len(near)} neighbours and the {len(features)} most predictive features." if cut else ""
    note = hint(f"Click a row's number to make it the case. {ROWS_COUNT_FROM_ZERO}{extent}")
    return [table(["Row", "Distance", *map(analysis.display.column, names)], [own, *others], "first-marked"), note]


def ru_meters(scores: dict[str, float], high_from: dict[str, float]) -> list[Any]:
    """Draw a bar for each of the case's RU scores."""
    if not scores:
        return [hint("The RU scores rest on distances, which miss what makes this case unlike the training data.")]
    meters = []
    for key, (name, meaning) in _MEANINGS.items():
        mark = ", high" if scores[key] >= high_from.get(key, np.inf) else ""
        title = html.Span([html.B(explained(name)), " ", html.Small(f"({meaning})")])
        bar = html.Div(html.I(style={"width": f"{scores[key]:.1%}"}), className="meter")
        meters.append(html.Div([title, html.B(f"{scores[key]:.2f}{mark}"), bar], className="score"))
    return [*meters, hint("They run from 0 (best) to 1.")]


def rule_table(rule: CaseRule) -> list[Any]:
    """Tabulate a rule's conditions, each with the case's value and whether it is met."""
    rows = [[one.condition, "✓ met" if one.is_met else "✗ not met", one.value] for one in rule.clauses]
    conditions = table(["Condition", "", "Its value"], rows, "wrapping long-names") if rows else None
    return [html.P(rule.answer), conditions, hint(rule.note)]
