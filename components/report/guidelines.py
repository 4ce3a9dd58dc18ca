"""The appendix that says where this report answers what reviewers ask for, and what is left to its authors."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from dash import html

from ...core.analysis.report.guidelines import BANKING, CLINICAL, INTRODUCTION, PLACES, TIME_TO_EVENT, Topic
from ...core.analysis.report.settings import FIELDS, ReportSettings
from ...core.words import capital, listed
from ..widgets import parts
from ..widgets.sections import Section

_FIRST_PAGE = "First page"


def guidelines(sections: Mapping[str, Section], settings: ReportSettings) -> list[Any]:
    """Tabulate the topics of a clinical guideline and of a bank's validation. The sections are in their order."""
    found = _places(sections, settings)

    def table(topics: Sequence[Topic]) -> html.Div:
        rows = [[topic.asked, _answered(topic, found), _left(topic, found)] for topic in topics]
        return parts.table(["Topic", "In this report", "Left to the authors"], rows, "checklist")

    return [
        html.P(INTRODUCTION, className="above"),
        html.P(html.B(TIME_TO_EVENT)),
        html.H3("A clinical prediction model (TRIPOD+AI)"),
        table(CLINICAL),
        html.H3("A bank's model validation"),
        table(BANKING),
    ]


def _places(sections: Mapping[str, Section], settings: ReportSettings) -> dict[str, str]:
    """Where each of the `PLACES` is, for those that this report has."""
    found = {name: _FIRST_PAGE for name in FIELDS if getattr(settings, name).strip()}
    found |= {"signatures": _FIRST_PAGE}
    for number, (name, section) in enumerate(sections.items(), start=1):
        if section.body:
            found |= dict.fromkeys([name, *_ids(section.body)], f"Section {number}")
    return found | {"origin": "Appendix B"}


def _ids(node: Any) -> Iterator[str]:
    """The ids in a tree of components, without their prefix."""
    if isinstance(node, list | tuple):
        for child in node:
            yield from _ids(child)
    elif hasattr(node, "to_plotly_json"):
        yield getattr(node, "id", "").removeprefix("report-")
        yield from _ids(getattr(node, "children", None))


def _answered(topic: Topic, found: Mapping[str, str]) -> Any:
    """Cite the parts that answer a topic, with a line for each section."""
    by_section: dict[str, list[str]] = {}
    for place, section in found.items():
        if place in topic.places:
            by_section.setdefault(section, []).append(PLACES[place])
    return [html.Div(f"{section}: {', '.join(names)}") for section, names in by_section.items()] or "Not covered"


def _left(topic: Topic, found: Mapping[str, str]) -> str:
    """Say what the authors must add, beginning with any empty field."""
    empty = [PLACES[place] for place in topic.places if place in FIELDS and place not in found]
    fill_in = f"Fill in the {listed(empty)} on the first page" if empty else ""
    rest = topic.left or ("" if found.keys() & set(topic.places) else "all of it")
    return ". ".join(map(capital, filter(None, [fill_in, rest]))) or "–"
