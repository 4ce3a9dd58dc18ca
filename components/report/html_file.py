"""Wrap the report's body into one HTML file that holds its own styles, fonts and scripts."""

import base64
import re
from html import escape
from pathlib import Path
from typing import Any

from plotly.offline import get_plotlyjs

from .markup import markup

_ASSETS = Path(__file__).resolve().parents[2] / "assets"
_STYLES = ("vendor/bootstrap.min.css", "css/tokens.css", "css/layout.css", "css/case.css", "css/report.css")
# Whatever the file holds, a browser will fetch nothing for it.
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:; font-src data:"
)
_FILE = """<!DOCTYPE html>
<html lang="en" data-bs-theme="light">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{title}</title>
<style>{styles}</style>
</head>
<body class="paper">
<main class="report">{body}</main>
<noscript>The figures need JavaScript, which is turned off here. Open this file in a browser.</noscript>
<script>{plotly}</script>
<script>{drawing}</script>
</body>
</html>
"""


def html_file(title: str, body: list[Any], fingerprint: str) -> str:
    """The text of the file, with the components of `body` as its content.

    The model's `fingerprint` is printed at the foot of every page, which ties each to the one that is signed.
    """
    footer = f'@page {{ @bottom-left {{ content: "Model {fingerprint}"; }} }}' if fingerprint else ""
    return _FILE.format(
        policy=_POLICY,
        title=escape(title),
        styles="\n".join([*map(_style_sheet, _STYLES), footer]),
        body=markup(body),
        plotly=get_plotlyjs(),
        drawing=(_ASSETS / "js" / "report.js").read_text(encoding="utf-8"),
    )


def _style_sheet(name: str) -> str:
    """Read a style sheet, with its fonts embedded."""

    def embedded(font: re.Match[str]) -> str:
        return f'url("data:font/woff2;base64,{base64.b64encode((_ASSETS / font[1]).read_bytes()).decode()}")'

    return re.sub(r'url\("\.\./([^"]+\.woff2)"\)', embedded, (_ASSETS / name).read_text(encoding="utf-8"))
