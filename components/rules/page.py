"""Callbacks of the Rules page: build the rules, carry out edits, and draw the chosen ones."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from dash import Dash, Input, Output, State, ctx, no_update, set_props
from dash.exceptions import PreventUpdate

from ...core.data.cells import typed_number
from ...core.errors import InputError, check_range
from ...core.hyperblocks.assessment import Assessment
from ...core.hyperblocks.bands import DEFAULT_BANDS
from ...core.workspace.axes import column_key
from ...core.workspace.block_brushes import block_brushes, brushed_block
from ...core.workspace.rules import RuleDesk, RuleSettings
from ...core.workspace.selection import Steps, rows_selection
from ...core.workspace.training import choose_training
from ...core.workspace.workspace import Workspace
from ..widgets.bands import BANDS_DRAWN
from ..widgets.jobs import News, register_job_panel, waiting_words
from ..widgets.legends import class_keys
from ..widgets.parts import Page, Reference, config, notes, tell
from ..wording.rules import rules_answer, rules_settings_words
from . import details
from .details import act
from .grower import register_grower
from .layout import QUESTION, layout

_INTRUDERS_MARKED = 30


@dataclass
class _Page:
    chosen: list[int]
    selection: Steps
    views: dict[str, Any] = field(default_factory=dict)


def _register(app: Dash, workspace: Workspace) -> None:
    register_job_panel(app, workspace, "rules")
    register_grower(app, workspace)

    @app.callback(
        Output("rules-jobs", "data"),
        Output("rules-setup", "data"),
        *(Input(f"rules-{name}", "value") for name in ("impurity", "size", "minimize", "bands", "training")),
        State("analysis", "data"),
    )
    def start(
        percent: float | None, size: int | None, minimize: bool, bands: int | None, training: str, reference: Reference
    ) -> tuple[Any, ...]:
        analysis = workspace.current(**reference)
        choose_training(workspace.store, analysis, training)
        impurity = None if percent is None else percent / 100
        RuleDesk(workspace, analysis).set_up(
            RuleSettings(impurity, size, minimize, DEFAULT_BANDS if bands is None else bands)
        )
        job = RuleDesk(workspace, analysis).job
        return [job.id], job.id

    @app.callback(
        *(Output(f"rules-{name}", "children") for name in ("answer", "versions", "gaps", "detail", "notes")),
        Output("rules-grid", "rowData"),
        Output("rules-grid", "selectedRows"),
        *(Output(f"rules-{name}", "data") for name in ("chosen", "version", "drawn")),
        Output("rule-meter", "data-config"),
        Output("remote", "data-config", allow_duplicate=True),
        Input("rules-news", "data"),
        Input("rules-action", "data"),
        Input("rules-grid", "selectedRows"),
        Input("rules-only", "value"),
        *(State(name, "data") for name in ("rules-chosen", "rules-version", "selection", "analysis")),
        prevent_initial_call=True,
    )
    def work(
        news: News, action: Any, ticked: Any, only: bool, chosen: Any, version: Any, *rest: Any
    ) -> tuple[Any, ...]:
        if not news:
            raise PreventUpdate
        analysis, page = workspace.current(**rest[1]), _Page(chosen or [], rest[0])
        if ctx.triggered_id == "rules-grid":
            if not isinstance(ticked, list) or sorted(row["number"] - 1 for row in ticked) == page.chosen:
                raise PreventUpdate
            action = {"what": ["choose", *sorted(row["number"] - 1 for row in ticked)], "at": ticked}
        if ctx.triggered_id in ("rules-grid", "rules-action"):
            try:
                _act(workspace, RuleDesk(workspace, analysis), page, *action["what"])
            except InputError as error:
                tell(str(error))
        desk = RuleDesk(workspace, analysis)
        if (rules := desk.rules) is None:
            return (
                waiting_words(desk.job),
                _versions(desk),
                None,
                None,
                None,
                [],
                [],
                [],
                None,
                {},
                config(),
                config(marks=[]),
            )
        page.chosen = [0] if ctx.triggered_id == "rules-news" and not (desk.edited and chosen) else page.chosen
        page.chosen = [position for position in page.chosen if position < len(rules.blocks)]
        rows, now = details.grid_rows(analysis, rules), hash(repr(rules.blocks)) % 2**50
        intruders = [row for position in page.chosen[:BANDS_DRAWN] for row in rules.intruders(position).tolist()]
        found = (
            [] if desk.edited else [*rules_settings_words(desk.found["settings"], desk.settings), *desk.found["notes"]]
        )
        if desk.bands != desk.settings.bands:
            found.append(f"The edited rules keep the {desk.bands} bands that they were made for.")
        if ctx.triggered_id == "rules-action" and page.chosen:
            set_props("rules-grid", {"scrollTo": {"rowId": str(page.chosen[0]), "rowPosition": "middle"}})
        return (
            rules_answer(rules, analysis.table, edited=desk.edited),
            _versions(desk),
            details.gaps(rules),
            details.rule_details(analysis, rules, page.chosen),
            notes([*found, *rules.notes]),
            no_update if now == version else rows,
            no_update if ctx.triggered_id == "rules-grid" else [rows[position] for position in page.chosen],
            page.chosen,
            now,
            _drawing(desk, rules, page.chosen, only=only),
            _meter(desk, rules, page.chosen),
            config(marks=intruders[:_INTRUDERS_MARKED], **page.views, occasion=action and action["at"]),
        )

    @app.callback(
        Output("rules-case", "children"),
        Output("rules-row", "value"),
        Input("rules-row", "value"),
        Input("selection", "data"),
        Input("rules-version", "data"),
        State("analysis", "data"),
    )
    def explain(row: int | None, steps: Steps, version: Any, reference: Reference) -> tuple[Any, ...]:
        analysis = workspace.current(**reference)
        if (
            ctx.triggered_id != "rules-row"
            and len(selected := np.flatnonzero(workspace.selected(analysis, steps))) == 1
        ):
            row = int(selected[0])
        if row is None or version is None or (rules := RuleDesk(workspace, analysis).rules) is None:
            raise PreventUpdate
        check_range("The row", row, 0, len(analysis.cells) - 1, whole=True)
        return details.case_details(analysis, rules, row), row


def _act(workspace: Workspace, desk: RuleDesk, page: _Page, action: str, *given: Any) -> None:
    analysis, rules, one = desk.analysis, desk.rules, page.chosen[0] if len(page.chosen) == 1 else -1
    if action == "show":
        desk.show(edited=given[0])
        page.chosen = [0]
        return
    if rules is None:
        raise InputError(desk.job.words)
    match action, given:
        case "select", (key, words):
            page.views["select"] = rows_selection(analysis, details.rows_meant(rules, page.chosen, key), words)
            return
        case "send", (corners,):
            blocks = [desk.block(position) for position in page.chosen]
            held = np.flatnonzero(rules.members[page.chosen].any(axis=0))
            rows = np.unique(np.concatenate(list(map(rules.matcher.corners, blocks)))) if corners else held
            subset = workspace.subset(analysis)
            subset.apply("add", rows, "at the bounds of a rule" if corners else "from a rule")
            tell(f"{subset.history().current.words} The subset now has {subset.history().current.size:,}.", done=True)
            page.views["layers"] = ["subset"]
            return
        case "choose", positions:
            page.chosen = list(positions)
        case "bound", (name, end, text):
            desk.set_bound(one, name, end, typed_number(text) if text.strip() else None)
        case "drop", (name,):
            desk.drop_clause(one, name)
        case "rename", (name,):
            desk.put(one, replace(desk.block(one), name=name.strip() or None))
        case "rebrush", ():
            old = desk.block(one)
            desk.put(one, replace(brushed_block(analysis, page.selection), label=old.label, name=old.name))
        case "new", ():
            block = brushed_block(analysis, page.selection)
            held = rules.cases.y[rules.training][rules.matcher.holds(block, rules.cases.values[rules.training])]
            if not len(held):
                raise InputError("These brushes hold no training case, so the rule would have no class.")
            page.chosen = [
                desk.put(None, replace(block, label=(rules.cases.classes or ())[np.bincount(held).argmax()]))
            ]
        case "merge", ():
            page.chosen = [desk.merge(page.chosen)]
            tell(f"The merged rule holds {RuleDesk(workspace, analysis).block(page.chosen[0]).support}.", done=True)
        case "delete", ():
            desk.delete(page.chosen)
            page.chosen = []
        case "undo", ():
            desk.undo()
    if after := RuleDesk(workspace, analysis).rules:
        blocks = [after.blocks[position] for position in page.chosen if position < len(after.blocks)]
        page.views["select"] = [{"op": "add", "brushes": block_brushes(analysis, block)} for block in blocks]


def _versions(desk: RuleDesk) -> list[Any]:
    choices = {"As found": False, "As edited": True} if desk.has_edits else {}
    return [act(text, "show", edited, pressed=edited == desk.edited) for text, edited in choices.items()]


def _drawing(desk: RuleDesk, rules: Assessment, chosen: list[int], *, only: bool) -> dict[str, Any]:
    analysis, keys = desk.analysis, class_keys(desk.analysis, rules.cases.classes)
    bands: list[dict[str, Any]] = [
        {"colour": keys[rules.codes[position]][0], "brushes": block_brushes(analysis, rules.blocks[position])}
        for position in chosen[:BANDS_DRAWN]
    ]
    axes = [*(key for band in bands for key in band["brushes"]), column_key(analysis, analysis.table.target)]
    return {"bands": bands} | ({"only": axes} if only and bands else {})


def _meter(desk: RuleDesk, rules: Assessment, chosen: list[int]) -> str:
    names = [name for _, name in class_keys(desk.analysis, rules.cases.classes)]
    classes = [{"name": name, "range": ends} for name, ends in zip(names, desk.target_ranges(), strict=True)]
    code = int(rules.codes[chosen[0]]) if len(chosen) == 1 else None
    return config(meter={"classes": classes, "code": code, "subset": desk.move is not None})


PAGE = Page("Rules", QUESTION, layout, _register)
