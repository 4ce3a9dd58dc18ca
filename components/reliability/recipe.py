"""The Python and the command that reproduce the review policy and the verdicts outside the app."""

from dataclasses import replace
from typing import Any

from ...core.analysis.reliability.queries import NewData
from ...core.analysis.reliability.scores import Reliability
from ...core.analysis.reliability.settings import RUSettings
from ...core.settings import as_json
from ..widgets.recipe import Question, Recipe, RecipeWriter
from ..widgets.recipe_arguments import call


def recipe(writer: RecipeWriter) -> Recipe:
    """Write the code that reproduces this page."""
    reliability = Reliability(writer.workspace, writer.analysis)
    new = NewData.of(reliability)
    policy = _policy_keywords(reliability)
    reasons = as_json(new.settings) if new and new.can_be_explained else {}
    out = {"out": "verdicts.csv"}
    question = Question(
        "reliability",
        "score" if new else None,
        keywords=policy,
        flags=policy | reasons | out,
        needs_saved=_why_saved(reliability),
        files=[new.table.name] if new else [],
        saved_flags=out,
    )
    written = writer.asking(question)
    lines = [str(written.python)]
    remark = written.remark
    if new is not None:
        lines.append(f"verdicts = {call('result.score', [repr(new.table.name)], reasons)}")
        remark = f"{remark} It also reads {new.table.name}.".strip()
    own = reliability.scope_of_use
    if own.edits.current is not None:
        lines.append("scope = analysis.scope()")
    elif scope := as_json(own.settings):
        lines.append(f"scope = {call('analysis.scope', [], scope)}")
    if settings := _ru_settings(reliability.settings, always=writer.portable):
        lines.append(f"support = {call('analysis.ru_scores', [], settings)}")
    return replace(written, python="\n".join(lines), remark=remark)


def _policy_keywords(reliability: Reliability) -> dict[str, Any]:
    """Give the keywords of the review policy. Those of a limit lie dormant while the scope of use is the policy."""
    if not reliability.policy.scope:
        return dict(as_json(reliability.policy))
    return {"scope": True, **as_json(reliability.scope_of_use.settings.without("max_blocks"))}


def _why_saved(reliability: Reliability) -> str:
    """Say why only the saved analysis gives the page's answer, if that is so."""
    if isinstance(reliability.trained_on, int):
        return "These verdicts depend on your subset."
    own = reliability.scope_of_use
    if own.edits.current is not None:
        return "The scope of use depends on your edits."
    if reliability.policy.scope and "max_blocks" in as_json(own.settings):
        return "These verdicts depend on your number of blocks."
    return ""


def _ru_settings(settings: RUSettings, *, always: bool) -> dict[str, Any]:
    """Pick the changed settings that affect a score. A report `always` names the number of neighbours."""
    changed: dict[str, Any] = as_json(settings.without("caution", "danger"))
    return {"n_neighbors": settings.n_neighbors} | changed if always else changed
