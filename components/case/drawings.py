"""The small pictures of a case's answers. They are plain HTML, so they draw at once and print as they are."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from dash import html

from ...core.arrays import Floats
from ...core.words import numbers
from ..widgets.parts import attributes

_DOT_ROWS = 3
_DOT_ROW_PIXELS = 9


def _at(share: float) -> str:
    return f"{share:.2%}"


def _tick(words: str, share: float) -> html.Small:
    """A label below a scale, which stays within the scale's width."""
    return html.Small(words, style={"left": _at(share), "transform": f"translateX(-{_at(share)})"})


def gauge(probability: float, colour: str, threshold: float | None, threshold_words: str) -> html.Div:
    """A probability as a bar from 0 to 100%, with a line at the threshold."""
    marks: list[Any] = [html.I(style={"width": _at(probability), "background": colour})]
    if threshold is not None:
        marks += [html.Span(className="limit", style={"left": _at(threshold)}), _tick(threshold_words, threshold)]
    return html.Div(marks, className="scale")


def named_bars(lines: Sequence[tuple[Any, float, str, str]], *, most: float | None = None) -> html.Div:
    """Bars to either side of zero. Each line has a name, an amount, its figure and its colour."""
    amounts = [0, *(amount for _, amount, _, _ in lines)]
    low = min(amounts)
    width = ((most or max(amounts)) - low) or 1
    cells: list[Any] = []
    for name, amount, figure, colour in lines:
        place = {"left": _at((min(amount, 0) - low) / width), "width": _at(abs(amount) / width), "background": colour}
        zero = html.Span(className="limit", style={"left": _at(-low / width)})
        cells += [name, html.Div([html.I(style=place), zero]), html.B(figure)]
    return html.Div(cells, className="named-bars")


def dots(marks: Iterable[tuple[str, str]], description: str) -> html.Div:
    """A row of dots, each with a colour and a tooltip."""
    shown = [html.I(title=words, style={"background": colour}) for colour, words in marks]
    return html.Div(shown, className="dots", role="img", **attributes(aria_label=description))


def number_line(values: Floats, own: float | None, colour: str) -> html.Div:
    """Some numbers as dots along a scale, with a line at the case's `own` prediction."""
    ends = np.append(values, [] if own is None else [own])
    low = float(ends.min())
    high = float(ends.max())
    width = (high - low) or 1
    marks: list[Any] = [
        html.I(
            style={"left": _at((value - low) / width), "top": _DOT_ROW_PIXELS * (at % _DOT_ROWS), "background": colour}
        )
        for at, value in enumerate(np.sort(values).tolist())
    ]
    if own is not None:
        marks.append(html.Span(className="limit", title="The prediction", style={"left": _at((own - low) / width)}))
    marks += map(_tick, numbers(low, high), (0, 1))
    return html.Div(marks, className="scale of-dots")
