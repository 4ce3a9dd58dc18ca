"""One case's scores, the reason for them, and the neighbours behind them."""

from typing import Any

import numpy as np
from dash import html

from ...core.arrays import AnyArray
from ...core.data.schema import label
from ...core.workspace.analysis import Analysis
from ...core.workspace.reliability import WARNING_LEVEL, Evidence
from ...core.workspace.rows import cell_texts
from ..widgets.parts import hint, table
from ..wording import number

_SCORES = {
    "weak_ru": ("weakRU", "unusual or ambiguous"),
    "strong_ru": ("strongRU", "both at once"),
    "p_outlier": ("Unusual", "few training cases are like it"),
    "p_uncertain": ("Ambiguous", "those like it disagree"),
}
_NEIGHBOURS_LISTED, _COLUMNS_LISTED = 20, 40


def row_words(analysis: Analysis, row: int, predicted: AnyArray | None) -> str:
    cases = analysis.cases

    def shown(value: Any) -> str:
        return number(value) if cases.classes is None else label(cases.classes[int(value)])

    role = "a training case, here left out of its own neighbours" if row in analysis.split.pool else "new to the model"
    truth = f"the table says {shown(cases.y[row])}" if row in cases.labelled else "the table has no answer"
    model = "has not answered yet" if predicted is None else f"says {shown(predicted[row])}"
    return f"Row {row} is {role}. The model {model}; {truth}."


def point_words(analysis: Analysis, features: tuple[int, int], point: list[float], through: int | None) -> str:
    schema, values = analysis.cases.schema, []
    for feature, value in zip(features, point, strict=True):
        levels = schema.levels[feature]
        values.append(f"{schema.names[feature]} {label(levels[int(value)]) if levels else number(value)}")
    others = "judged on these two features" if through is None else f"otherwise like row {through}"
    return f"An imagined case with {' and '.join(values)}, {others}."


def verdict(analysis: Analysis, evidence: Evidence, about: str) -> list[Any]:
    scores = evidence.scores
    if scores["strong_ru"] >= WARNING_LEVEL:
        level, words = "danger", "Do not rely on a prediction here"
    elif scores["weak_ru"] >= WARNING_LEVEL:
        level, words = "caution", "Treat a prediction here with caution"
    else:
        level, words = "fine", "No warning"
    meters = [
        html.Div(
            [
                html.Span([html.B(name), " ", html.Small(meaning)]),
                html.B(f"{scores[key]:.2f}"),
                html.Div(html.I(style={"width": f"{scores[key]:.1%}"}), className="meter"),
            ],
            className="score",
        )
        for key, (name, meaning) in _SCORES.items()
    ]
    return [html.P(words, className=f"verdict {level}"), html.P(about), *meters, hint(_reason(analysis, evidence))]


def _reason(analysis: Analysis, evidence: Evidence) -> str:
    cases = analysis.cases
    targets = cases.y[evidence.neighbors]
    if cases.classes is None:
        found = f"have a {analysis.table.target} from {number(targets.min())} to {number(targets.max())}"
    else:
        counts = np.bincount(targets)
        found = ", ".join(f"{counts[c]} {label(cases.classes[c])}" for c in np.argsort(-counts) if counts[c])
        found = f"are {found}"
    multiple = (
        "" if evidence.radius_multiple is None else f", {evidence.radius_multiple:.1f} times the typical distance"
    )
    return (
        f"Its {len(targets)} nearest training cases {found}. "
        f"They lie farther away than for {evidence.percentile:.0%} of training cases{multiple}."
    )


def neighbour_table(analysis: Analysis, evidence: Evidence, row: int | None) -> list[Any]:
    """The case itself, if it is a row, and then its neighbours."""
    near = evidence.neighbors[:_NEIGHBOURS_LISTED]
    rows = near if row is None else np.array([row, *near])
    distances = ["this case"] * (row is not None) + [f"{distance:.3f}" for distance in evidence.distances]
    read = analysis.table
    names = [read.target, *read.features[:_COLUMNS_LISTED]]
    positions = [analysis.position(name) for name in names]
    body = [
        [str(shown), distance, *(cells[position] for position in positions)]
        for shown, distance, cells in zip(rows, distances, cell_texts(analysis, rows), strict=False)
    ]
    cut = len(near) < len(evidence.neighbors) or len(read.features) > _COLUMNS_LISTED
    note = hint(f"Shows {len(near)} neighbours and the first {len(names) - 1} features.") if cut else None
    return [table(["Row", "Distance", *names], body, "" if row is None else "first-marked"), note]
