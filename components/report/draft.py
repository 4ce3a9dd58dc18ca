"""What the user has written for the report, and chosen to leave out of it."""

from dataclasses import asdict, dataclass, field
from typing import Self

from ...core.workspace.analysis import Analysis
from ...core.workspace.findings import QUESTIONS
from ...core.workspace.store import Store


@dataclass(frozen=True)
class Draft:
    """Whether rows go along is not kept: it must be asked for each time."""

    title: str = ""
    author: str = ""
    notes: dict[str, str] = field(default_factory=dict)
    """By section, and under "summary" for the first screen."""
    skipped: list[str] = field(default_factory=list)

    @classmethod
    def kept(cls, store: Store, analysis: Analysis) -> Self:
        return cls(**store.state(analysis.id, "report", {}))

    def keep(self, store: Store, analysis: Analysis) -> None:
        store.set_state(analysis.id, "report", asdict(self))

    @property
    def questions(self) -> list[str]:
        return [name for name in QUESTIONS if name not in self.skipped]


def default_title(analysis: Analysis) -> str:
    return f"How far can a model of {analysis.table.target} be trusted?"
