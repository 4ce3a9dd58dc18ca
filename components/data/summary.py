"""How a table was read, laid out for reading and correcting."""

from typing import Any

import dash_bootstrap_components as dbc
import numpy as np
import pandas as pd
from dash import html

from ...core.data.kinds import KINDS
from ...core.data.schema import label
from ...core.data.table import MODELLED_KINDS, Column
from ...core.errors import InputError
from ...core.words import counted, number
from ...core.workspace.analysis import Analysis
from ...core.workspace.rows import cell_texts
from ..widgets.legends import class_legend
from ..widgets.parts import field, hidden_label, hint, select, table

COLUMNS_A_PAGE = 15
KIND_WORDS: dict[str, str] = dict(zip(KINDS, ("number", "category", "date", "id", "free text"), strict=True))
_BARS = 16
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 6, 40


def answer(analysis: Analysis) -> str:
    read = analysis.table
    try:
        _ = analysis.split
    except InputError as error:
        return str(error)
    if read.task == "classification":
        goal = f"one of {len(read.y.cat.categories):,} classes"
    else:
        goal = f"a number from {number(read.y.min())} to {number(read.y.max())}"
    sizes = f"{counted(len(read.frame), 'case')} and {counted(len(read.features), 'feature')}"
    return f"{analysis.name} has {sizes} to predict {read.target}, {goal}."


def setup(analysis: Analysis) -> list[Any]:
    read = analysis.table
    targets = {str(position): column.name for position, column in enumerate(read.columns)}
    tasks = {"classification": "A class", "regression": "A number"}
    fields = [
        field("Predict", select({"choice": "target", "column": -1}, targets, str(analysis.position(read.target)))),
        field("Which is", select({"choice": "task", "column": -1}, tasks, read.task)),
        field("With the model", select({"choice": "model", "column": -1}, analysis.models, analysis.model_key)),
    ]
    return [
        html.Div(fields, className="fields"),
        class_legend(analysis, np.arange(len(read.frame))),
        split_words(analysis),
    ]


def split_words(analysis: Analysis) -> Any:
    try:
        split = analysis.split
    except InputError:
        return None
    return hint(
        f"The cases are split at random: models learn from a pool of {len(split.pool):,}, a stop set of "
        f"{len(split.stop):,} scores them along the way, and {len(split.held_out):,} are held out for a final check."
    )


def column_table(analysis: Analysis, page: int) -> html.Div:
    read, start = analysis.table, (page - 1) * COLUMNS_A_PAGE
    rows = [
        [
            html.Span(column.name, className="name", title=column.name),
            *_controls(column, position, is_target=column.name == read.target),
            f"{column.missing:,}" if column.missing else "",
            *_contents(read.frame[column.name], column),
        ]
        for position, column in enumerate(read.columns[start : start + COLUMNS_A_PAGE], start)
    ]
    return table(["Column", "Read as", "Feature", "Missing", "Spread", "Values"], rows, "column-table")


def _controls(column: Column, position: int, *, is_target: bool) -> list[Any]:
    kind = select({"choice": "kind", "column": position}, KIND_WORDS, column.kind, disabled=is_target)
    use = dbc.Checkbox(
        id={"choice": "feature", "column": position}, value=column.feature, disabled=column.kind not in MODELLED_KINDS
    )
    return [
        hidden_label(f"Kind of {column.name}", kind),
        html.Span("target", className="tag") if is_target else hidden_label(f"Use {column.name} as a feature", use),
    ]


def _contents(values: "pd.Series[Any]", column: Column) -> list[Any]:
    """A small histogram, and the values in a few words."""
    present = values.dropna()
    if present.empty:
        return ["", "none"]
    if column.kind == "numeric":
        low, high = present.min(), present.max()
        bins = min(_BARS, int(high - low) + 1) if (present % 1 == 0).all() else _BARS
        counts = np.bincount(((present - low) / (high - low or 1) * bins).clip(upper=bins - 1).astype(int))
        return [_bars(counts), f"always {number(low)}" if low == high else f"{number(low)} to {number(high)}"]
    sizes = present.value_counts()
    words = ", ".join(map(label, sizes.index[:4]))
    if len(sizes) > 4:
        words = f"{len(sizes):,} different: {words}, …"
    bars = _bars(sizes.to_numpy()[:_BARS]) if column.kind == "categorical" else ""
    return [bars, html.Span(words, className="name", title=words)]


def _bars(counts: Any) -> html.Span:
    # One gradient a bar, in one element: as components, a page of histograms would be hundreds.
    width = 100 / len(counts)
    layers = [
        f"linear-gradient(currentColor 0 0) {100 * i / max(len(counts) - 1, 1):.1f}% 100% / "
        f"calc({width:.1f}% - 1px) {max(100 * count / max(counts), 6):.0f}% no-repeat"
        for i, count in enumerate(counts)
        if count
    ]
    return html.Span(className="bars", style={"background": ", ".join(layers)})


def preview(analysis: Analysis) -> list[Any]:
    names = list(analysis.cells.columns)
    rows = cell_texts(analysis, np.arange(min(_PREVIEW_ROWS, len(analysis.cells))), slice(_PREVIEW_COLUMNS))
    cut = len(names) > _PREVIEW_COLUMNS
    return [
        table(names[:_PREVIEW_COLUMNS], rows),
        hint(f"The first {_PREVIEW_COLUMNS} of {len(names):,} columns.") if cut else None,
    ]
