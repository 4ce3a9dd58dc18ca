"""The report's first page, which a committee can sign."""

from collections.abc import Iterable, Mapping
from typing import Any

from dash import html

from ...core.analysis.report.settings import FIELDS, ReportSettings
from ..widgets.sections import Section
from ..widgets.terms import explained

_SIGNED = {
    "data": "Evaluated",
    "model": "Performance",
    "subgroups": "Subgroups",
    "doubts": "Warnings",
    "reliability": "Manual review",
}
_CONTENTS = _SIGNED | {"data": "Data", "noise": "Noise", "subsets": "Sample size", "rules": "Rules", "case": "One case"}
_APPENDICES = {
    "guidelines": "A. What reviewers ask for",
    "origin": "B. How to get this again",
    "glossary": "C. Glossary",
}
_SIGNERS = ("Validated by", "Approved by")


def fields(settings: ReportSettings) -> html.Dl:
    """What the model is for, in the user's words. An empty field is a line to fill in by hand."""
    described = settings.described()

    def entry(name: str) -> html.Div:
        text = getattr(settings, name).strip()
        return html.Div([html.Dt(described[name].about.label), html.Dd(text, className=None if text else "blank")])

    return html.Dl(list(map(entry, FIELDS)), className="purpose")


def findings(sections: Mapping[str, Section], *more: html.Li) -> html.Ol:
    """The findings that are signed for. Noise, subsets and rules are scored on other rows, so they stay out."""
    entries = []
    for name, title in _SIGNED.items():
        if name not in sections:
            continue
        section = sections[name]
        entries.append(_entry(title, [html.P(explained(section.answer)), *section.front]))
        if section.over_time:
            entries.append(_entry("Over time", section.over_time))
    return html.Ol([*entries, *more], className="findings")


def contents(sections: Iterable[str]) -> html.Li:
    """Links to the sections and the appendices of a file."""
    titles = {name: f"{number}. {_CONTENTS[name]}" for number, name in enumerate(sections, start=1)}
    links = [html.A(title, href=f"#report-{name}") for name, title in (titles | _APPENDICES).items()]
    return _entry("Contents", [html.P(links, className="contents")])


def _entry(title: str, content: list[Any]) -> html.Li:
    return html.Li([html.B(title), html.Div(content)])


def signatures() -> html.Div:
    """The decision to tick, and the lines to sign on."""
    decisions = ("Accepted", "Accepted with conditions", "Not accepted")
    lines = [html.Span(words) for signer in _SIGNERS for words in (signer, "Date", "Signature")]
    return html.Div([html.P([html.B("Decision"), *map(html.Span, decisions)]), *lines], className="signature")
