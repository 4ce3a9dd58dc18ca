"""The form in which the case's values are shown, changed and locked."""

from contextlib import suppress
from typing import Any

import dash_bootstrap_components as dbc
from dash import html

from ...core.analysis.case.locks import lock, locked_features
from ...core.analysis.reliability.cases import case_cells, choose_typical, current_case, set_case_value
from ...core.analysis.reliability.scores import Reliability
from ...core.analysis.shared.axes import view_axes
from ...core.analysis.shared.case import Case
from ...core.errors import InputError
from ...core.reading.values import label
from ...core.storage.state import AnalysisState
from ..widgets import controls, parts, pickers
from ..widgets.cards import Drawn, View, draws
from ..widgets.controls import edit
from ..widgets.parts import card, hint

_IN_VIEW = 9
_LISTED = 40
_CATEGORIES_IN_A_MENU = 30
_FIND = "Find a feature"
_NEW_CATEGORY = "a new category"


def frame(analysis: AnalysisState) -> html.Section:
    """Lay out the card with the case's values. The search box shows only if they do not all fit."""
    prompt = f"Find one of {len(analysis.table.features):,} features"
    search = dbc.Input(id="case-find", type="search", size="sm", value="", debounce=200, placeholder=prompt)
    return card(
        html.Div([html.Div(id="case-row"), controls.press("A typical case", edit(choose_typical))], className="tools"),
        html.Div(parts.hidden_label(_FIND, search), hidden=len(analysis.table.features) <= _IN_VIEW),
        show.status(),
        html.Div(id="case-form", className="scrolling"),
        hint("Change any value, or lock one that cannot change. Rows count from 0."),
        name="case-entry",
    )


@draws("case-form", "case-row", on=("case",), query="case-find.value")
def show(view: View, query: str | None) -> Drawn:
    """Draw the form, and the field for the row number."""
    reliability = Reliability(view.workspace, view.analysis)
    case = None
    with suppress(InputError):  # the headline says why
        if (case := current_case(reliability)) is None:
            view.follows(reliability.search_job)
    return {"case-form": case and _form(view, case, (query or "").strip()), "case-row": pickers.row_picker(case)}


def _form(view: View, case: Case, query: str) -> list[Any]:
    """List the features whose names contain `query`. If they do not all fit, the most predictive come first."""
    analysis = view.analysis
    names = list(analysis.cases.schema.names)
    if len(names) > _IN_VIEW:
        separation = {axis.name: axis.separation for axis in view_axes(analysis).values()}
        names.sort(key=lambda name: -separation.get(name, 0))
    matches = [name for name in names if query.casefold() in analysis.display.with_own_name(name).casefold()]
    cells = case_cells(analysis, case)
    locked = locked_features(view.workspace, analysis)
    lines: list[Any] = [_line(analysis, case, name, cells[name], name in locked) for name in matches[:_LISTED]]
    if not matches:
        lines.append(hint(f"No feature has “{query}” in its name."))
    elif len(matches) > _LISTED:
        lines.append(hint(f"The {_LISTED} most predictive of {len(matches):,} are listed. Search to find any other."))
    return lines


def _line(analysis: AnalysisState, case: Case, name: str, cell: str, is_locked: bool) -> html.Div:
    """Lay out one feature's name, its field and its lock."""
    title = analysis.display.column(name)
    is_changed = case.changed and case.start is not None and name in case.cells
    field = html.Label([html.Span(title, className="name", title=name), _field(analysis, case, name, cell)])
    tick = controls.checkbox(f"Lock {title}", edit(lock, feature=name), is_locked, bare=True)
    padlock = html.Span(tick, className="padlock", title="No suggested change touches a locked feature.")
    return html.Div([field, padlock], className="case-field changed" if is_changed else "case-field")


def _field(analysis: AnalysisState, case: Case, name: str, cell: str) -> html.Slot:
    """Make a menu for a few categories, and a box to type in for any other feature."""
    schema = analysis.cases.schema
    title = analysis.display.column(name)
    levels = schema.levels[schema.names.index(name)] or ()
    asked = edit(set_case_value, feature=name, shown=case.start)
    if not 0 < len(levels) <= _CATEGORIES_IN_A_MENU:
        return controls.text(title, asked, cell, placeholder="missing", suggestions=map(label, levels))
    options = {label(level): analysis.display.value(name, level) for level in levels}
    options |= {"": "(missing)", _NEW_CATEGORY: f"({_NEW_CATEGORY})"}
    options.setdefault(cell, cell)
    return controls.select(title, asked, options, cell)
