"""The rule that holds one case, and the case's values beside its conditions."""

from dataclasses import dataclass

import numpy as np

from ...hyperblocks.assessment import Assessment
from ...hyperblocks.blocks import Block, condition
from ...words import listed, number
from ..rules.sets import RuleSets
from ..rules.text import rule_title
from .subject import Subject


@dataclass(frozen=True)
class Clause:
    """One condition of a rule, with the case's value."""

    condition: str
    is_met: bool
    value: str


@dataclass(frozen=True)
class CaseRule:
    """The rule that decides one case, as `Analysis.decisions` gives it."""

    number: int
    answer: str
    """Which rule it is and what it predicts, in a sentence."""
    condition: str
    """The rule's conditions, if the case meets them."""
    clauses: list[Clause]
    """Those of the rule or, if the case falls to the "otherwise", of the rule that it comes nearest to."""
    note: str


def rule_for(sets: RuleSets, subject: Subject, predicted: float | None) -> CaseRule | None:
    """Find the rule that decides a case, and say if it differs from the model. None if there are no rules."""
    rules = sets.rules
    if not rules.blocks:
        return None
    values = subject.values[None]
    [position], [is_covered] = rules.matcher.deciding(rules.blocks, values)
    block = rules.blocks[position]
    code = rules.codes[position]
    analysis = sets.analysis
    if analysis.class_names:
        outcome = analysis.class_names[code] + ("" if predicted in (None, code) else ", unlike the model")
    else:
        outcome = f"{analysis.target_title} {(rules.cases.classes or ())[code]}"
    named = f"{rule_title(rules, position)}, which predicts {outcome}"

    if not is_covered:
        answer = f"It matches no rule. The nearest is {named}."
        return CaseRule(int(position) + 1, answer, "", _clauses(rules, block, subject), "")
    plain = [one for one in rules.blocks if not one.otherwise]
    if block.otherwise:
        answer = f"It meets no rule's conditions, so it falls to {named}."
        if not plain:
            return CaseRule(int(position) + 1, answer, "", [], "")
        [place], _ = rules.matcher.deciding(plain, values)
        note = f"These are the conditions of {rule_title(rules, rules.blocks.index(plain[place]))}, the nearest."
        return CaseRule(int(position) + 1, answer, "", _clauses(rules, plain[place], subject), note)

    matched = np.flatnonzero(rules.matcher.members(rules.blocks, values)[:, 0]).tolist()
    others = [rule_title(rules, other) for other in matched if other != position and not rules.blocks[other].otherwise]
    note = f"It also matches {listed(others)}. The purest rule decides." if others else ""
    clauses = _clauses(rules, block, subject)
    return CaseRule(int(position) + 1, f"It matches {named}.", condition(block, analysis.display), clauses, note)


def _clauses(rules: Assessment, block: Block, subject: Subject) -> list[Clause]:
    clauses = []
    for name, [gap] in rules.matcher.misses(block, subject.values[None]).items():
        feature = rules.cases.schema.names.index(name)
        value = subject.value_words(feature)
        if gap and name in block.bounds and name not in block.flags and not np.isnan(subject.values[feature]):
            value += f": {_shortfall(block, name, subject.values[feature])}"
        clauses.append(Clause(block.clause(name, rules.cases.display), not gap, value))
    return clauses


def _shortfall(block: Block, name: str, value: float) -> str:
    """Say by how much a number misses a rule's bounds."""
    low, high = block.bounds[name]
    is_below = low is not None and value < low
    if name in block.dates:
        return f"too {'early' if is_below else 'late'}"
    bound = low if is_below else high
    return f"{number(abs(value - (bound or 0)))} too {'low' if is_below else 'high'}"
