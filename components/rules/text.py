"""What a set of rules says, in plain sentences."""

from ...core.data.table import Table
from ...core.hyperblocks.assessment import Assessment
from ...core.models.metrics import plain_metric
from ...core.words import counted, percent
from ...core.workspace.features.rules.sets import RuleSets

FEW_CASES = 10
"""A rule with fewer may well be chance."""


def rules_answer(rules: Assessment, table: Table, *, edited: bool = False) -> str:
    if not rules.blocks:
        return (
            "No rule is left." if edited else "No rule meets these settings. Allow more wrong cases, or smaller rules."
        )
    covered = float(rules.members[:, rules.training].any(axis=0).mean())
    share = "all" if covered == 1 else f"{percent(covered)} of the"
    count = counted(len(rules.blocks), "edited rule" if edited else "rule")
    answer = f"{count} {'covers' if len(rules.blocks) == 1 else 'cover'} {share} {len(rules.training):,} training cases"
    if table.task == "regression":
        answer = f"With {table.target} cut into {len(rules.cases.classes or ())} bands, {answer}"
    if rules.purity is not None:
        verb = "decides" if len(rules.blocks) == 1 else "decide"
        answer += f" and {verb} {'all' if rules.purity == 1 else percent(rules.purity)} of those rightly"
    if not len(rules.unseen):
        return f"{answer}."
    guessing = plain_metric(rules.cases).of_one_guess(rules.cases.y[rules.training], rules.cases.y[rules.unseen])
    right = f"{percent(rules.unseen_accuracy)} right (the best blind guess: {percent(guessing)})"
    return f"{answer}. Of {len(rules.unseen):,} unseen cases they get {right}."


def rule_title(rules: Assessment, position: int) -> str:
    name = rules.blocks[position].name
    return f"rule {position + 1}" + (f" (“{name}”)" if name else "")


def finding_notes(sets: RuleSets) -> list[str]:
    """What was chosen for the user."""
    if sets.edited:
        if sets.version.bands == sets.settings.bands:
            return []
        return [f"The edited rules keep the {sets.version.bands} bands that they were made for."]
    found = sets.job.result
    if sets.settings.max_impurity is not None or not found.settings.max_impurity:
        return list(found.notes)
    chosen = (
        f"Pure rules would be too many, so each may hold up to {percent(found.settings.max_impurity)} wrong cases, and "
        f"needs {counted(found.settings.min_size, 'case')} of its own. A case in no rule goes by the nearest."
    )
    return [chosen, *found.notes]
