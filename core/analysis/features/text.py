"""Sentences about the mean contributions, and about the partial dependence on one feature."""

import numpy as np

from ...arrays import Floats
from ...estimates import estimate_words
from ...explanation.contributions import Scale
from ...explanation.overall import Dependence, MeanContribution, MeanContributions
from ...tables.cases import Cases
from ...words import counted, listed, number, numbers

_RUNNERS_UP = 2
_MOST_CLASSES = 6


def in_points(scale: Scale) -> bool:
    """Tell whether an output is a share, whose differences are written in percentage points."""
    return scale in ("probability", "decision")


def output_words(cases: Cases, scale: Scale, code: int | None = None) -> str:
    """Name what is explained, such as `probability of “Yes”`. Without a class's `code` it is the explained class."""
    if cases.classes is None:
        return f"predicted {cases.display.column(cases.target_name or 'value')}"
    code = cases.positive if code is None else code
    whose = "the predicted class" if code is None else cases.class_words(cases.classes[code])
    if scale == "decision":
        return f"share of decisions for {whose}"
    return f"{scale} {'of' if scale == 'probability' else 'for'} {whose}"


def size_words(one: MeanContribution, scale: Scale) -> str:
    """Write a mean contribution with its interval: `12 points (95% CI 11–13)`."""
    factor, unit = (100, " points") if in_points(scale) else (1, "")
    size = factor * one.size
    if not one.margin:
        return f"{number(float(f'{size:.3g}'))}{unit}"
    reach = factor * one.margin
    return estimate_words(size, max(size - reach, 0), size + reach).replace(" (", f"{unit} (")


def contributions_answer(found: MeanContributions, cases: Cases, model: str, *, of_selection: bool) -> str:
    """The headline about the largest mean contribution."""
    start = f"{model}, in the selection," if of_selection else model
    used = [one for one in found.columns if one.size > 0]
    if not used:
        return f"{start} gives the same answer whatever the features are."
    first, *others = (cases.display.column(one.column) for one in used)
    moves = f"moves the {output_words(cases, found.scale)} by {size_words(used[0], found.scale)} on average"
    if others and used[0].size - used[1].size < (used[0].margin or 0):
        return f"{start} relies about equally on {first} and on {others[0]}. The first {moves}."
    answer = f"{start} relies most on {first}, which {moves}."
    if not others:
        return answer
    return f"{answer} Next {'is' if len(others) == 1 else 'are'} {listed(others[:_RUNNERS_UP])}."


def contributions_caption(found: MeanContributions, drawn: int) -> str:
    """The caption that says what the bars are, and how many of them are `drawn`."""
    over = counted(found.explained, "case")
    if found.explained < found.of:
        over = f"a random {found.explained:,} of {found.of:,} cases, with its 95% CI"
    sentences = [f"A bar is the mean size of a column's contribution, up or down, over {over}."]
    if drawn < len(found.columns):
        sentences.append(f"The {drawn} largest of {len(found.columns):,} are shown.")
    return " ".join([*sentences, "These are the model's reasons, not causes."])


def value_words(found: Dependence, cases: Cases) -> list[str]:
    """Write each value at which the partial dependence was measured."""
    display = cases.display
    column = found.column
    levels = cases.schema.levels[cases.schema.names.index(column)]
    if levels is not None:
        return [display.value(column, levels[int(code)]) for code in found.values]
    if column in display.dates:
        return [display.rounded(column, value) for value in found.values]
    if column in display.values:
        return [display.value(column, value) for value in found.values]
    return numbers(*found.values)


def curves(found: Dependence, cases: Cases) -> dict[int | None, Floats]:
    """The curves to show, by class code: the positive class's, or else those that move most, the widest first."""
    outputs = np.reshape(found.outputs, (len(found.values), len(cases.classes or [0])))
    if cases.classes is None:
        return {None: outputs[:, 0]}
    if cases.positive is not None:
        return {cases.positive: outputs[:, cases.positive]}
    codes = np.flatnonzero(np.isfinite(outputs).all(axis=0))
    widest = codes[np.argsort(-np.ptp(outputs[:, codes], axis=0), kind="stable")]
    return {code: outputs[:, code] for code in widest[:_MOST_CLASSES].tolist()}


def output_texts(outputs: Floats, scale: Scale) -> list[str]:
    """Write some mean outputs: shares in percent, and others with three digits, or more if that tells them apart."""
    if not in_points(scale):
        rounded = [float(f"{one:.3g}") for one in outputs]
        return numbers(*(rounded if len(set(rounded)) == len(set(outputs.tolist())) else outputs.tolist()))
    decimals = 0 if np.ptp(outputs) >= 0.1 else 1
    return [f"{one:.{decimals}%}" for one in outputs]


def dependence_answer(found: Dependence, cases: Cases, *, of_selection: bool = False) -> str:
    """The headline about where the mean output is lowest and highest."""
    name = cases.display.column(found.column)
    if len(found.values) < 2:
        return f"{name} has no two values among the training rows, so it cannot be varied."
    code, curve = next(iter(curves(found, cases).items()))
    start = "In the selection, the" if of_selection else "The"
    what = output_words(cases, found.scale, code)
    subject = f"{start} {what}" if found.scale == "decision" else f"{start} mean {what}"
    ends = sorted([int(curve.argmin()), int(curve.argmax())])
    if np.ptp(curve) <= 1e-12 * np.abs(curve).max():
        return f"{subject} does not move with {name}."
    first, last = output_texts(curve[ends], found.scale)
    values = value_words(found, cases)
    return f"{subject} is {first} if {name} is {values[ends[0]]}, and {last} if it is {values[ends[1]]}."


def dependence_caption(found: Dependence, cases: Cases) -> str:
    """The caption that says how the partial dependence was measured."""
    name = cases.display.column(found.column)
    sentences = [
        f"Partial dependence: {name} is set to each value in {counted(found.cases, 'case')}, and all else stays as it "
        "is, even where no real case has that combination."
    ]
    if not found.is_complete:
        is_numeric = cases.schema.is_numeric[cases.schema.names.index(found.column)]
        sentences.append("Extreme values are left out." if is_numeric else "Rare categories are left out.")
    if len(cases.classes or ()) > _MOST_CLASSES:
        sentences.append(f"The {_MOST_CLASSES} classes that move most are shown.")
    return " ".join(sentences)
