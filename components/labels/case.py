"""The buttons and the table that both queues show for their first row."""

from typing import Any

import numpy as np
from dash import html

from ...core.analysis.labels.operations import decide
from ...core.analysis.labels.view import LabelAudit
from ...core.analysis.shared.axes import most_predictive_axes
from ...core.analysis.shared.row_words import ROWS_COUNT_FROM_ZERO
from ...core.analysis.shared.rows import cell_texts
from ...core.reading.values import label
from ...core.storage.decisions import Action
from ...core.storage.state import AnalysisState
from ..widgets import controls, parts, pickers
from ..widgets.cards import View
from ..widgets.controls import Asked, edit, press
from ..widgets.pictures import strip

_FEATURES = 12
_OWN_ROWS = 5


def deciding(analysis: AnalysisState, row: int, action: Action) -> Asked:
    """The edit that makes a decision on a row."""
    return edit(decide, row=row, action=action, revision=analysis.revision)


def labelling(analysis: AnalysisState, row: int, value: str) -> Asked:
    """The edit that gives a row a label."""
    return edit(decide, row=row, action="label", value=value, revision=analysis.revision)


def key_button(words: str, key: str, asked: Asked) -> html.Button:
    """A button with a keyboard shortcut."""
    return press(words, asked, data_key=key, aria_keyshortcuts=key)


def label_box(analysis: AnalysisState, row: int, title: str, card_name: str, key: str) -> html.Span:
    """A box for typing a label, with a key that puts the cursor there."""
    names = list(map(label, analysis.cases.classes or ()))
    box = parts.inline(title, controls.entry(title, deciding(analysis, row, "label"), names))
    to_the_box = parts.button("Go to the box", data_focus=f"#{card_name} input", data_key=key, aria_keyshortcuts=key)
    return html.Span([box, to_the_box], className="tools")


def with_neighbours(view: View, audit: LabelAudit, own: tuple[int, ...]) -> list[Any]:
    """The table of the rows in question and their nearest neighbours, with the original labels."""
    analysis = audit.analysis.uncorrected
    shown = own[:_OWN_ROWS]
    near = audit.nearest(own[0])
    names = [analysis.table.target, *(axis.name for axis in most_predictive_axes(analysis, _FEATURES))]
    ids = [analysis.table.rule.group, *(column.name for column in analysis.table.columns if column.kind == "id")]
    names[1:1] = [name for name in ids if name is not None and name not in names][:1]
    places = list(map(analysis.position, names))
    rows = np.r_[shown, near]
    body = [
        [str(row), *(cells[place] for place in places)]
        for row, cells in zip(rows, cell_texts(analysis, rows), strict=True)
    ]
    pictures = strip(view, rows, [f"{line[0]}: {line[1] or '?'}" for line in body])
    if len(own) == 1:
        words = f"The row in question comes first, and then the {len(near)} rows that are most like it."
    else:
        which = "rows" if shown == own else f"first {len(shown)} rows"
        noun = analysis.cases.structure.noun
        words = f"The {noun}'s {which} come first, and then the {len(near)} others that are most like the first."
    if len(analysis.table.features) > _FEATURES:
        words += f" Only the {_FEATURES} most predictive features are shown."
    marked = [[html.B(cell) for cell in line] for line in body[: len(shown)]]
    return [
        pictures or parts.table(["Row", *map(analysis.display.column, names)], [*marked, *body[len(shown) :]]),
        parts.hint([f"{words} {ROWS_COUNT_FROM_ZERO} ", pickers.explains(f"Explain row {own[0]}", own[0])]),
    ]
