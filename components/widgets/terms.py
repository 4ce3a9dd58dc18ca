"""Explain the glossary's terms where they stand, and link to the manual."""

import re
from typing import Any

from dash import html

from ...core.glossary import terms_in

_RANGE = re.compile(r"(\d[\d.,]*–\d[\d.,]*)")


def explained(text: Any) -> Any:
    """The same text, in which each term of the glossary has its meaning as a tooltip. A component stays as it is."""
    if not isinstance(text, str):
        return text
    pieces: list[Any] = []
    position = 0
    for term, start, end in terms_in(text):
        pieces += [*_unbroken(text[position:start]), html.Abbr(text[start:end], title=term.meaning, className="term")]
        position = end
    # One element, so that a flex or grid container does not set the pieces apart.
    return html.Span([*pieces, *_unbroken(text[position:])]) if pieces else text


def _unbroken(text: str) -> list[Any]:
    """Cut a text into pieces so that no line breaks at the dash of an interval."""
    pieces = enumerate(_RANGE.split(text))
    return [html.Span(piece, style={"whiteSpace": "nowrap"}) if at % 2 else piece for at, piece in pieces]


def manual_link(section: str, about: str) -> html.A:
    """A small link that opens a section of the manual, such as "referral.md#the-policy", in a new tab."""
    words = f"Read in the manual: {about}"
    label: dict[str, Any] = {"aria-label": words}
    return html.A("?", href=f"manual/{section}", target="_blank", title=words, className="manual-link", **label)
