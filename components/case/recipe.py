"""The Python and the command that explain the page's case outside the app."""

from typing import Any

from ...core.analysis.case.view import Explaining
from ...core.analysis.reliability.cases import current_case
from ...core.errors import InputError
from ...core.settings import as_json
from ..widgets.recipe import Question, Recipe, RecipeWriter


def recipe(writer: RecipeWriter) -> Recipe:
    """Write the code that explains the same case. A typed case is part of the saved analysis."""
    explaining = Explaining(writer.workspace, writer.analysis)
    reliability = explaining.reliability
    case = current_case(reliability)
    if case is None:
        raise InputError(reliability.search_job.words)
    if case.row is None:
        return writer.asking(Question("explain", None, needs_saved="This case is not a row of the table."))

    keywords: dict[str, Any] = {"cases": case.row}
    flags: dict[str, Any] = {"row": case.row}
    if explaining.locked:
        keywords["lock"] = flags["lock"] = list(explaining.locked)
    if explaining.errors:
        keywords["errors"] = explaining.errors
        flags["error"] = [f"{name}={size!r}" for name, size in explaining.errors.items()]
    reason = ""
    if isinstance(reliability.trained_on, int):
        reason = "This answer depends on your subset."
    elif as_json(reliability.policy) or as_json(reliability.settings) or as_json(explaining.rule_sets.settings):
        reason = "This answer depends on your settings on other pages."
    elif explaining.rule_sets.edited or explaining.error_shape != "gaussian":
        reason = "This answer depends on your edits on other pages."
    row = {"row": case.row}
    return writer.asking(
        Question("explain", "explain", keywords, flags, reason, saved_flags=row, saved_keywords={"cases": case.row})
    )
