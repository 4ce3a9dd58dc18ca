"""The report on the table itself, and on what it takes to get the same report again."""

import hashlib
import platform
import re
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from dash import html

from ...core.data.schema import label
from ...core.data.table import Column
from ...core.words import counted, number
from ...core.workspace.analysis import Analysis, checksum
from ...core.workspace.axes import telling_axes
from ...core.workspace.findings import Findings
from ..data import summary
from ..figures.table import target_figure, telling_figure
from ..recipes import Recipes
from ..widgets import parts
from ..widgets.legends import class_legend
from ..widgets.parts import hint
from ..widgets.recipe import code_block
from ..wording.data import column_use
from .pieces import FEWEST_CASES, TITLES, Section, captioned, row_table, side_by_side

_COLUMNS_LISTED, _FEATURES_DRAWN, _LEVELS_LISTED, _FIRST_ROWS = 40, 8, 3, 10
_LIBRARIES = ("surelens", "scikit-learn", "numpy", "scipy", "pandas")


def data_section(findings: Findings, rows: bool) -> Section:
    analysis = findings.analysis
    read, shown = analysis.table, _listed_columns(analysis)
    rest = len(read.columns) - len(shown)
    listed = [
        [
            column.name,
            summary.KIND_WORDS[column.kind],
            column_use(read, column),
            f"{column.missing:,}",
            _values(read.frame[column.name], column),
        ]
        for column in shown
    ]
    notes = [str(note) for note in read.notes if rows or not _quotes_cells(note, analysis)]
    if withheld := len(read.notes) - len(notes):
        notes.append(f"Left out, for quoting cells: {counted(withheld, 'more note')} on how the table was read.")
    body = [
        summary.split_words(analysis),
        side_by_side(
            captioned("target", 210, target_figure(analysis), "The target."),
            captioned(
                "telling", 210, telling_figure(telling_axes(analysis, _FEATURES_DRAWN)), "The most telling features."
            ),
        ),
        parts.table(["Column", "Read as", "Use", "Missing", "Values"], listed, "wrapping"),
        hint(f"The target and the most telling features, without {counted(rest, 'more column')}.") if rest else None,
        parts.notes(notes),
        *_selections(findings, rows),
        *(row_table("The first rows", analysis, np.arange(len(read.frame)), _FIRST_ROWS) if rows else []),
    ]
    return Section(summary.answer(analysis), body)


def _listed_columns(analysis: Analysis) -> list[Column]:
    columns = list(analysis.table.columns)
    if len(columns) <= _COLUMNS_LISTED:
        return columns
    names = {analysis.table.target, *(axis.name for axis in telling_axes(analysis, _COLUMNS_LISTED - 1))}
    return [column for column in columns if column.name in names]


def _values(values: "pd.Series[Any]", column: Column) -> str:
    """In terms that single out no case."""
    if values.count() < FEWEST_CASES:
        return f"fewer than {FEWEST_CASES} values"
    if column.kind == "numeric":
        low, middle, high = map(number, values.quantile([0.25, 0.5, 0.75]))
        return f"median {middle}; the middle half from {low} to {high}"
    sizes = values.value_counts()
    common = sizes[sizes >= FEWEST_CASES].head(_LEVELS_LISTED if column.kind == "categorical" else 0)
    named = [f"{label(level)} ({size:,})" for level, size in common.items()]
    rest = len(sizes) - len(named)
    return ", ".join([*named, *[f"{rest:,} {'more' if named else 'different'}"] * (rest > 0)])


def _quotes_cells(note: str, analysis: Analysis) -> bool:
    classes = list(analysis.table.y.cat.categories) if analysis.class_names else []
    for name in (*analysis.cells.columns, *map(label, classes)):
        note = note.replace(repr(name), "")
    return bool(re.search(r"""(^|[\s(])['"]""", note))


def _selections(findings: Findings, few_too: bool) -> list[Any]:
    workspace, analysis, listed = findings.workspace, findings.analysis, []
    for name in workspace.saved_selections(analysis):
        rows = np.flatnonzero(workspace.selected(analysis, workspace.kept_selection(analysis, name)))
        classes = class_legend(analysis, rows) if few_too or len(rows) >= FEWEST_CASES else ""
        listed.append([name, f"{len(rows):,}", classes])
    return [html.H3("Saved selections"), parts.table(["Name", "Cases", ""], listed, "wrapping")] if listed else []


def origin(findings: Findings, questions: list[str]) -> list[Any]:
    """The data, the seed, the versions, and each method's settings in the form of its call."""
    workspace, analysis = findings.workspace, findings.analysis
    source, model = workspace.store.source(analysis.id), analysis.estimator(analysis.model_key)
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    facts: list[list[Any]] = [
        ["Table", f"{analysis.name}: {len(analysis.cells):,} rows, {analysis.cells.shape[1]:,} columns"],
        *([["SHA-256 of the file", html.Code(_file_checksum(source))]] if source.exists() else []),
        ["Checksum of the cells", html.Code(_cells_checksum(analysis))],
        ["Model", f"{analysis.models[analysis.model_key]}: {' '.join(str(model).split())}"],
        ["Seed", str(analysis.choices.seed)],
        ["Versions", f"{libraries}, Python {platform.python_version()}"],
    ]
    recipes, calls, said = Recipes(workspace, analysis, portable=True), list[Any](), set[str]()
    for question in questions:
        recipe = getattr(recipes, question)()
        remark = None if recipe.remark in said else hint(recipe.remark)
        calls.append(
            html.Div(
                [html.H3(TITLES[question]), remark, code_block(recipe.command or recipe.python)], className="whole"
            )
        )
        said.add(recipe.remark)
    return [parts.table([], facts, "wrapping facts"), *calls]


@lru_cache(maxsize=2)
def _file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@lru_cache(maxsize=2)
def _cells_checksum(analysis: Analysis) -> str:
    return checksum(analysis.cells)
