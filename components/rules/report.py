"""The report's section on rules."""

from typing import Any

from dash import html

from ...core.analysis.rules.sets import RuleSets
from ...core.analysis.rules.text import (
    WHAT_A_RULE_IS,
    coverage_words,
    finding_notes,
    model_words,
    sets_answer,
    tree_words,
    unseen_name,
)
from ...core.analysis.workspace import Workspace
from ...core.hyperblocks.assessment import Decisions
from ...core.hyperblocks.blocks import condition
from ...core.hyperblocks.readable import READABLE
from ...core.storage.state import AnalysisState
from ...core.words import capital, counted, percent
from ..widgets import parts
from ..widgets.discretion import FEWEST_SUBJECTS, Discretion
from ..widgets.legends import class_keys
from ..widgets.sections import Section, captioned, on_subset
from .figures import rules_figure, sizes_figure

_RULES_DRAWN = 15
_BARS = (
    "A bar has all the training rows that a rule matches. The table counts a row once, for the rule that decides it."
)
_THRESHOLD = "The model decides at a threshold that need not aim at accuracy, so accuracy alone does not rank the two."


def section(workspace: Workspace, analysis: AnalysisState, rows: bool) -> Section:
    """Build the section. Unless `rows` is set, it leaves out rules so small that they could identify someone."""
    sets = RuleSets(workspace, analysis)
    rules = sets.rules
    keys = dict(zip(rules.cases.classes or (), class_keys(analysis, rules.cases.classes), strict=True))
    discretion = Discretion(analysis, rows)
    inside = rules.members[:, rules.training]
    large = [place for place, matched in enumerate(inside) if discretion.has_enough(rules.training[matched])]
    blocks = list(map(discretion.rule, rules.blocks))

    def row(place: int) -> list[Any]:
        block = blocks[place]
        words = [block.name and html.B(f"{block.name}: "), condition(block, analysis.display)]
        training = _decided(rules.training_decisions[place])
        unseen = _decided(rules.unseen_decisions[place])
        return [str(place + 1), words, parts.swatch(*keys[block.label]), training, unseen]

    notes = finding_notes(sets)
    if small := len(rules.blocks) - len(large):
        notes.append(
            f"To identify nobody, this list leaves out {counted(small, 'rule')} with under {FEWEST_SUBJECTS} subjects."
        )
    if len(large) > READABLE:
        notes.append(f"Only the first {READABLE} of {len(large):,} rules are listed.")
    drawn = [(f"Rule {place + 1}", blocks[place]) for place in large[:_RULES_DRAWN] if not blocks[place].otherwise]
    source = "the model's predictions" if sets.describes == "model" else "the table's labels, not from the model"
    compared = not sets.edited and sets.found.curve
    header = [
        "#",
        "If",
        "Then",
        "Training rows decided (precision)",
        f"{capital(unseen_name(sets))} rows decided (precision)",
    ]
    body = [
        html.P(
            f"{WHAT_A_RULE_IS} A case that meets all of a rule's conditions gets its class. {coverage_words(rules)} "
            f"The rules were learned from {source}."
        ),
        on_subset(workspace, analysis),
        parts.table(header, map(row, large[:READABLE]), "rule-list"),
        captioned(
            "rules",
            max(90 + 18 * len(drawn), 150),  # in less, Plotly leaves the axis title no room
            rules_figure(drawn, keys, analysis.display),
            _BARS + (f" The first {len(drawn)} rules are drawn." if len(large) > _RULES_DRAWN else ""),
        )
        if drawn
        else None,
        captioned("rule-sizes", 220, sizes_figure(sets), tree_words(sets)) if compared else None,
        parts.notes(notes),
    ]
    meaning = "An expert can check such rules by eye, and apply them without a computer."
    if model_words(sets) and analysis.cutoff(analysis.model_key) is not None:
        meaning = f"{_THRESHOLD} {meaning}"
    return Section(" ".join(filter(None, [sets_answer(sets), model_words(sets)])), body, meaning)


def _decided(decided: Decisions) -> str:
    return "0" if decided.precision is None else f"{decided.count:,} ({percent(decided.precision)})"
