"""The report's glossary, for a reader on paper who has no tooltips."""

from collections.abc import Iterator
from typing import Any

from dash import html

from ...core.glossary import terms_in


def glossary(content: Any) -> list[Any]:
    """List the terms that some components use, in alphabetical order, each with its meaning."""
    used = {term for text in _texts(content) for term, _, _ in terms_in(text)}
    ordered = sorted(used, key=lambda term: term.name.lower())
    entries = [html.Div([html.Dt(term.name), html.Dd(term.meaning)]) for term in ordered]
    return [html.H2("Appendix C. Glossary"), html.Dl(entries, className="glossary")]


def _texts(node: Any) -> Iterator[str]:
    """Every piece of text in a tree of components."""
    if isinstance(node, str):
        yield node
    elif isinstance(node, list | tuple):
        for child in node:
            yield from _texts(child)
    elif node is not None:
        yield from _texts(getattr(node, "children", None))
