"""The report's first page, which a committee can sign."""

from collections.abc import Mapping
from typing import Any

from dash import html

from ...core.analysis.report.settings import FIELDS, ReportSettings
from ..widgets.sections import Section
from ..widgets.terms import explained

_SIGNED = {"data": "Evaluated", "model": "Performance", "doubts": "Warnings", "reliability": "Manual review"}
_CONTENTS = _SIGNED | {"data": "Data", "noise": "Noise", "subsets": "Sample size", "rules": "Rules"}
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


def findings(sections: Mapping[str, Section]) -> html.Ol:
    """The findings that are signed for. The other sections are only named, since they score on rows of their own."""

    def entry(title: Any, content: list[Any]) -> html.Li:
        return html.Li([title, html.Div(content)])

    entries = []
    for name, title in _SIGNED.items():
        if name not in sections:
            continue
        section = sections[name]
        entries.append(entry(_link(title, name), [html.P(explained(section.answer)), *section.front]))
        if section.subgroups:
            entries.append(entry(_link("Subgroups", name), section.subgroups))
    contents = [_link(f"{number}. {_CONTENTS[name]}", name) for number, name in enumerate(sections, start=1)]
    contents += [_link(title, name) for name, title in _APPENDICES.items()]
    return html.Ol(
        [*entries, entry(html.B("Contents"), [html.P(contents, className="contents")])], className="findings"
    )


def _link(text: str, section: str) -> html.A:
    return html.A(text, href=f"#report-{section}")


def signatures() -> html.Div:
    """The decision to tick, and the lines to sign on."""
    decisions = ("Accepted", "Accepted with conditions", "Not accepted")
    lines = [html.Span(words) for signer in _SIGNERS for words in (signer, "Date", "Signature")]
    return html.Div([html.P([html.B("Decision"), *map(html.Span, decisions)]), *lines], className="signature")
