"""Serve the manual's pages as HTML, so that the app can link to them offline."""

import re
from html import escape
from itertools import pairwise
from pathlib import Path

from flask import Blueprint, abort
from markdown_it import MarkdownIt

DOCS = Path(__file__).resolve().parents[2] / "docs"
_READING_ORDER = (
    *("getting-started", "guide", "models", "validation", "keeping-a-model", "case", "referral", "labels", "splits"),
    *("glossary", "methods", "reference", "files"),
)
"""Any further pages follow these, by name."""
_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · Surelens</title>
<link rel="icon" href="../assets/logo.svg">
<script src="../assets/js/theme.js"></script>
<link rel="stylesheet" href="../assets/vendor/bootstrap.min.css">
<link rel="stylesheet" href="../assets/css/tokens.css">
<link rel="stylesheet" href="../assets/css/layout.css">
<link rel="stylesheet" href="../assets/css/manual.css">
</head>
<body class="manual-page"><nav aria-label="Manual">{contents}</nav><main class="manual">{body}</main></body>
</html>
"""


def manual_routes() -> Blueprint:
    """Make the manual's route. A page is served under its file's name, so the links between pages work as written."""
    routes = Blueprint("manual", __name__)

    @routes.get("/<name>.md")
    def page(name: str) -> str:
        paths = {path.stem: path for path in DOCS.glob("*.md")}
        if name not in paths:
            abort(404)
        text = paths[name].read_text(encoding="utf-8")
        return _PAGE.format(title=_title(paths[name]), contents=_contents(paths, name), body=_as_html(text))

    return routes


def _title(path: Path) -> str:
    """A page's first heading, as HTML."""
    with path.open(encoding="utf-8") as file:
        return escape(file.readline().removeprefix("# ").strip())


def _contents(paths: dict[str, Path], current: str) -> str:
    """The links to all pages, in the order of reading."""
    links = []
    for name in dict.fromkeys([*_READING_ORDER, *sorted(paths)]):
        mark = ' aria-current="page"' if name == current else ""
        links.append(f'<a href="{name}.md"{mark}>{_title(paths[name])}</a>')
    return "".join(links)


def _as_html(text: str) -> str:
    """Render Markdown, with the anchors that GitHub gives to headings."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = parser.parse(text)
    for token, following in pairwise(tokens):
        if token.type == "heading_open":
            token.attrSet("id", re.sub(r"[^\w -]", "", following.content.lower()).replace(" ", "-"))
    return str(parser.renderer.render(tokens, parser.options, {}))
