"""An estimate with its interval, in a table's cell and in a chart."""

from collections.abc import Sequence
from typing import Any

from dash import html

from ...core.analysis.shared.measure_words import Cell
from ...core.evaluation.intervals import Score
from .palette import CLASSES, translucent

REAL_COLOUR = CLASSES[5]
"""The colour of a gap or a shift that is larger than chance explains."""


def estimate_cell(cell: Cell) -> list[Any]:
    """A value with its interval in brackets. One without an interval is muted."""
    value, interval = cell
    if not interval:
        return [html.Small(value)]
    return [html.B(value), " ", html.Small(f"({interval})")]


def whiskers(scores: Sequence[Score], colour: str) -> dict[str, Any]:
    """Plotly's error bars for some scores' intervals."""
    values = [score.value or 0 for score in scores]
    above = [0 if score.high is None else score.high - value for score, value in zip(scores, values, strict=True)]
    below = [0 if score.low is None else value - score.low for score, value in zip(scores, values, strict=True)]
    return {"array": above, "arrayminus": below, "color": translucent(colour, 0.6), "thickness": 1.5, "width": 0}
