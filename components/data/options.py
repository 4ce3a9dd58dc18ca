"""The notes on how a table was read, with their one-click choices, and the options for reading it another way."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import html

from ...core.data.files import file_format, sheet_names
from ...core.data.reading import Doubt
from ...core.words import quoted
from ...core.workspace.analysis import Analysis
from ...core.workspace.workspace import Workspace
from ..widgets import parts
from ..widgets.parts import field
from ..wording.data import SKEWED
from .library import act

DETECT = "(detect)"
_SEPARATORS = {DETECT: "Detect", "comma": "Comma", "semicolon": "Semicolon", "tab": "Tab", "|": "Bar", "space": "Space"}
_DECIMALS = {DETECT: "Detect", ".": "Point: 1,234.5", ",": "Comma: 1.234,5"}


def doubts(analysis: Analysis) -> html.Ul | None:
    items = [
        html.Li(
            [str(note), " ", act(note.offer, "choose", note.change, link=True)] if isinstance(note, Doubt) else note
        )
        for note in analysis.table.notes
    ]
    merged = [
        html.Li(
            [
                f"In {name!r}, values that are spelled almost alike count as one. ",
                act("Keep them apart", "unmerge", name, link=True),
            ]
        )
        for name in analysis.choices.merge
    ]
    if analysis.is_skewed:
        items.insert(0, html.Li([SKEWED, " ", act("Make a copy with a fair split", "split anew", link=True)]))
    if codes := analysis.choices.missing:
        undo = act("Read as values again", "option", "missing", "", link=True)
        items.append(html.Li([f"In every column, cells that say {quoted(codes)} count as missing. ", undo]))
    return html.Ul([*items, *merged], className="notes") if items or merged else None


def reading_options(workspace: Workspace, analysis: Analysis) -> html.Div:
    choices, given = analysis.choices, analysis.choices.file

    def typed(title: str, option: str, value: Any, placeholder: str, why: str) -> Any:
        box = dbc.Input(value="" if value is None else str(value), size="sm", placeholder=placeholder)
        return parts.sends_change(field(title, box, why), "data-action", "option", option)

    def picked(title: str, option: str, options: dict[str, str]) -> Any:
        value = given.get(option) or DETECT
        listed = [{"value": key, "label": text} for key, text in ({value: value} | options).items()]
        return parts.sends_change(
            field(title, dbc.Select(options=listed, value=value, size="sm")), "data-action", "option", option
        )

    fields = [
        typed("Also means missing", "missing", "; ".join(choices.missing), "such as -999; unknown", "In every column."),
        typed("Seed of the split", "seed", choices.seed, "0", "Another seed gives other test cases."),
    ]
    source = workspace.store.source(analysis.id)
    kind = file_format(given["name"]) if source.exists() else None
    if kind == "workbook":
        sheets = {name: name for name in sheet_names(source, given["name"])}
        fields.append(picked("Sheet", "sheet", {DETECT: "The first with a table", **sheets}))
    if kind == "text":
        fields.append(picked("Separator", "separator", _SEPARATORS))
    if kind in ("text", "workbook"):
        fields.append(typed("Header on line", "header_row", given.get("header_row"), "detect", "0 if there is none."))
        fields.append(picked("Decimal mark", "decimal", _DECIMALS))
    if kind in ("text", "arff"):
        fields.append(typed("Encoding", "encoding", given.get("encoding"), "detect", "Such as cp1250 or shift-jis."))
    return html.Div(fields, className="fields", key=repr(choices))
