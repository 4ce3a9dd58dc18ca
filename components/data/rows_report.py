"""The parts of the report that describe the rows: their flow, and their characteristics."""

from typing import Any

import numpy as np
from dash import html

from ...core.analysis.report.characteristics import Characteristics, Line
from ...core.analysis.report.flow import RowFlow, Step, has_known_groups
from ...core.analysis.shared.split_words import extent_notes, split_sizes
from ...core.arrays import Rows
from ...core.storage.state import AnalysisState
from ...core.words import capital, counted
from ..widgets import parts
from ..widgets.discretion import Discretion
from ..widgets.parts import hint
from ..widgets.terms import explained


def flow_part(discretion: Discretion, flow: RowFlow) -> list[Any]:
    """The table that leads from the rows that were read to those that were tested on."""
    analysis = discretion.analysis
    cases = analysis.cases
    header = ["", "Rows"]
    if has_known_groups(analysis):
        header.append(capital(cases.structure.nouns))
    if cases.positive is not None:
        header.append(f"Rows with {analysis.class_names[cases.positive]}")

    def line(words: Any, rows: Rows) -> list[Any]:
        cells = [words, f"{len(rows):,}"]
        if has_known_groups(analysis):
            cells.append(f"{cases.structure.count(rows):,}")
        if cases.positive is not None:
            may_count = discretion.has_enough(rows) and cases.is_target(cases.y[rows]).any()
            cells.append(f"{np.count_nonzero(cases.y[rows] == cases.positive):,}" if may_count else "–")
        return cells

    def words(step: Step) -> str:
        return f"Left out: {step.words}" if step.use == "left out" else step.words

    test_file = analysis.table.rule.test
    source = analysis.name if test_file is None else f"{analysis.name} and {test_file.name}"
    lines = [line(html.B(f"Read from {source}"), np.arange(len(cases.y)))]
    if not len(flow.rows("left out")):
        lines.append(["Left out", "0", *[""] * (len(header) - 2)])
    lines += [line(words(step), step.rows) for step in flow.steps]
    return [
        html.H3("The flow of rows", id="report-flow"),
        parts.table(header, lines, "flow"),
        hint(" ".join(_about_the_split(discretion, flow))),
    ]


def _about_the_split(discretion: Discretion, flow: RowFlow) -> list[str]:
    """Say how the rows were split, and how large the parts are that other sections name."""
    analysis = discretion.analysis
    if not flow.uses_split:
        return ["The model was trained elsewhere, and all these rows are taken to be new to it."]
    sentences = [discretion.split_reason()]
    if flow.is_trained_elsewhere or not len(flow.rows("threshold")):  # or else the table has all three parts
        sentences.append(split_sizes(analysis))
    if flow.is_trained_elsewhere:
        sentences.insert(0, "The model was trained elsewhere, on rows that this report cannot check.")
    return sentences + extent_notes(analysis, dates=not discretion.conceals(analysis.table.rule.time))


def characteristics_part(discretion: Discretion, flow: RowFlow | None) -> list[Any]:
    """The table of the outcome and the features, for the training rows beside the tested ones."""
    analysis = discretion.analysis
    sets, reason = _compared(analysis, flow)
    is_by_outcome = list(sets) == analysis.class_names
    table = Characteristics(analysis, list(sets.values()), discretion).table(with_outcome=not is_by_outcome)
    header: list[Any] = ["", "", *([title, html.Small(counted(len(rows), "row"))] for title, rows in sets.items())]
    if len(sets) == 2:
        header.append(explained("Standardised difference"))

    def row(name: str, line: Line, is_first: bool) -> html.Tr:
        title = analysis.display.with_own_name(name)
        if name == analysis.table.target:
            title += " (outcome)"
        cells = [title if is_first else "", line.statistic, *line.cells]
        if len(sets) == 2:
            cells.append("–" if line.difference is None else f"{line.difference:z.2f}".replace("-", "−"))
        return html.Tr(list(map(html.Td, cells)))

    head = html.Thead(html.Tr([html.Th(title) if title else html.Td() for title in header]))
    bodies = [
        html.Tbody([row(name, line, place == 0) for place, line in enumerate(lines)]) for name, lines in table.items()
    ]
    caption = [reason, "A category's share is of the rows that have a value."]
    if analysis.table.rule.group is not None or analysis.table.roles.sample_weight is not None:
        caption.append("Every row counts once here, whatever its group or weight.")
    if rest := len(set(analysis.table.features) - set(table)):
        caption.append(f"The most predictive features are listed, without {counted(rest, 'more feature')}.")
    return [
        html.H3("Characteristics of the rows", id="report-characteristics"),
        html.P(" ".join(filter(None, caption)), className="hint above"),
        html.Div(html.Table([head, *bodies], className="characteristics"), className="table-box", tabIndex=0),
    ]


def _compared(analysis: AnalysisState, flow: RowFlow | None) -> tuple[dict[str, Rows], str]:
    """The sets of rows that are described, by their titles, and the reason if they are not training and test rows."""
    if flow is None:
        return {"All rows": np.arange(len(analysis.cells))}, ""
    tested = flow.rows("test")
    if not flow.is_cross_validated and len(flow.rows("training")):
        return {"Trained on": flow.rows("training"), "Tested on": tested}, ""
    if len(flow.rows("reference")):
        return {"Reference": flow.rows("reference"), "Tested on": tested}, ""
    if flow.is_cross_validated:
        reason = "Under cross-validation, the training and the test rows are the same rows"
    else:
        reason = "The model's training rows are not in this table"
    if len(analysis.class_names) != 2:
        return {"Tested on": tested}, f"{reason}."
    by_outcome = {name: tested[analysis.cases.y[tested] == code] for code, name in enumerate(analysis.class_names)}
    if len(by_outcome) != 2:  # both classes are shown under one name
        return {"Tested on": tested}, f"{reason}."
    return by_outcome, f"{reason}, so the two outcomes are compared."
