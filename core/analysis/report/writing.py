"""Write the report's title and notes, and choose its sections."""

from typing import Any

from ...errors import check_choice
from ...settings import as_json
from ...storage.state import AnalysisState
from ..edits import Outcome, operation
from ..shared.kept import Tick, Typed, change_settings, kept_settings, typed_value
from ..workspace import Workspace
from .settings import QUESTIONS, ReportSettings

_KEY = "report"
_BETWEEN = "\n\n"


def report_settings(workspace: Workspace, analysis: AnalysisState) -> ReportSettings:
    """The report's settings as the analysis keeps them."""
    return kept_settings(workspace, analysis, ReportSettings, _KEY)


@operation(redraws="writing", any_revision=True)
def change(workspace: Workspace, analysis: AnalysisState, name: str, value: Typed) -> None:
    """Change one of the report's settings."""
    meant = typed_value(report_settings(workspace, analysis), name, value)
    change_settings(workspace, analysis, ReportSettings, _KEY, **{name: meant})


@operation(any_revision=True)
def include(workspace: Workspace, analysis: AnalysisState, value: Tick) -> None:
    """Put a section into the report, or leave it out."""
    change(workspace, analysis, "skipped", Tick(value.item, not value.on))


@operation(redraws="writing", any_revision=True)
def write_note(workspace: Workspace, analysis: AnalysisState, section: str, before: str, value: str) -> Outcome:
    """Store the note on a section. If another tab changed it since the box held `before`, both texts are kept."""
    check_choice("section", section, ("summary", "doubts", "data", "subgroups", "case", *QUESTIONS))
    clashed = False

    def write(old: Any) -> Any:
        nonlocal clashed
        settings = ReportSettings.load(old or {})
        merged, clashed = _merged(settings.notes.get(section, ""), before, value)
        notes = settings.notes | {section: merged}
        return as_json(settings.but(notes={name: text for name, text in notes.items() if text})) or None

    workspace.store.update_state(analysis.id, _KEY, write)
    return Outcome(said="This note was also changed in another tab. Both texts are kept." if clashed else None)


def _merged(stored: str, before: str, value: str) -> tuple[str, bool]:
    """The note after an edit, and whether it now holds another tab's text beside this one."""
    if stored in (before, value, ""):
        return value, False
    paragraphs = stored.split(_BETWEEN)
    own = before.split(_BETWEEN)
    for start in range(len(paragraphs)):
        if before and paragraphs[start : start + len(own)] == own:
            paragraphs[start : start + len(own)] = [value] if value else []
            return _BETWEEN.join(paragraphs), False
    return _BETWEEN.join(filter(None, [stored, value])), True
