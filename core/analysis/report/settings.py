"""What the user has written for the report, and chosen to leave out of it."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

import msgspec

from ...settings import About, Settings

QUESTIONS = ("model", "reliability", "noise", "subsets", "rules")
FIELDS = ("intended_use", "population", "outcome", "owner")
"""What only the authors can say about a model. The first page has a line for each."""
_SECTIONS = {name: name.title() for name in QUESTIONS}


class ReportSettings(Settings, frozen=True):
    """The report's title, author, fields, notes and sections. Individual rows must be asked for each time."""

    title: Annotated[str, About("Title", empty="a question about the target", flag="title")] = ""
    author: Annotated[str, About("Written by", flag="author")] = ""
    intended_use: Annotated[
        str, About("Intended use", "Which decision the model supports, and who makes it.", flag="intended-use")
    ] = ""
    population: Annotated[
        str, About("Population", "Whom the rows describe, from where and when.", flag="population")
    ] = ""
    outcome: Annotated[str, About("Outcome", "How the target was defined, and over what period.", flag="outcome")] = ""
    owner: Annotated[str, About("Owner", "Who is responsible for the model.", flag="owner")] = ""
    notes: dict[str, str] = msgspec.field(default_factory=dict)
    """By section, and under "summary" for the first screen."""
    skipped: Annotated[tuple[str, ...], About("Sections to leave out", choices=_SECTIONS, flag="skip")] = ()

    def with_keywords(self, keywords: Mapping[str, Any]) -> Self:
        """Lay a call's keywords over these settings. A `note` is for the first page, and skipped sections stay so."""
        given = dict(keywords)
        note = given.pop("note", None)
        changed = super().with_keywords(given)
        notes = self.notes if note is None else self.notes | {"summary": note}
        return changed.but(notes=notes, skipped=list(dict.fromkeys([*self.skipped, *changed.skipped])))

    @property
    def questions(self) -> list[str]:
        """The sections that are not left out."""
        return [name for name in QUESTIONS if name not in self.skipped]

    def computed(self, *, rows: bool) -> list[str]:
        """List the sections that rest on jobs. Warnings and labels cannot be left out, and the case needs `rows`."""
        with_the_model = ["features"] if "model" in self.questions else []
        return ["doubts", "labels", *self.questions, *with_the_model, *(["case"] if rows else [])]
