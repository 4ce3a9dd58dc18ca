"""Sentences and tables on the subgroups and the gaps between them."""

from collections.abc import Sequence

from ...evaluation.gaps import FALSE_ALARMS, Gap, compared_measures, in_performance, largest_real
from ...evaluation.intervals import Score
from ...evaluation.model_result import ModelResult
from ...evaluation.result import Evaluation
from ...evaluation.subgroups import FEWEST_CASES, FEWEST_OF_A_CLASS, Level
from ...tables.display import Display
from ...words import listed
from ..shared.measure_words import (
    MEASURE_TITLES,
    TOO_SMALL,
    Cell,
    cell_text,
    difference_cell,
    gap_values,
    level_parts,
)
from ..shared.score_words import score_words


def shown_measures(result: ModelResult) -> list[str]:
    """The measures in which this model's subgroups are compared."""
    some = next(iter(result.levels.values()))[0]
    return [name for name in compared_measures(result.outcomes) if name in some.metrics]


def gap_answer(result: ModelResult, display: Display, gaps: Sequence[Gap] | None = None) -> str:
    """Name the largest real gap in performance, or say that there is none. `gaps` are those that may be named."""
    gaps = result.gaps if gaps is None else gaps
    tested = in_performance(gaps)
    if (largest := largest_real(tested)) is not None:
        answer = f"The largest real gap between subgroups is in {_gap_words(result, display, largest)}."
        return " ".join([answer, *_without_skill(result, display, tested)[:1]])
    if not tested:
        columns = listed(map(display.column, result.levels), limit=4)
        return f"By {columns}, no two subgroups have enough cases to be compared."
    compared = [name for name in result.levels if any(gap.column == name for gap in tested)]
    columns = listed(map(display.column, compared), "or", limit=4)
    answer = f"No gap in performance by {columns} is larger than chance explains."
    selection = largest_real(gap for gap in gaps if gap.metric == "selection_rate")
    if selection is None:
        return answer
    return f"{answer} The subgroups do differ in {_gap_words(result, display, selection)}."


def _without_skill(result: ModelResult, display: Display, gaps: Sequence[Gap]) -> list[str]:
    """A sentence on each subgroup whose AUC is really lower than another's, and not clearly above 0.5."""
    sentences = []
    for gap in gaps:
        if gap.metric != "roc_auc" or not gap.real:
            continue
        [auc] = (level.metrics["roc_auc"] for level in result.levels[gap.column] if level.level == gap.lower)
        if (auc.low or 0) <= 0.5:
            where = f"{display.column(gap.column)} is {display.value(gap.column, gap.lower)}"
            sentences.append(f"Where {where}, the model shows no skill: its AUC is {score_words('roc_auc', auc)}.")
    return sentences


def _gap_words(result: ModelResult, display: Display, gap: Gap) -> str:
    """A measure, its value in the two subgroups, and their difference."""
    levels = {level.level: level for level in result.levels[gap.column]}
    measure, high, low = gap_values(gap, levels, is_number=not result.outcomes.classes)
    higher, lower = (display.value(gap.column, name) for name in (gap.higher, gap.lower))
    difference, interval = difference_parts(result, gap)
    return (
        f"{measure}{high} where {display.column(gap.column)} is {higher}, and {low} where it is {lower}, "
        f"a difference of {difference} (95% CI {interval})"
    )


def difference_parts(result: ModelResult, gap: Gap | None) -> Cell:
    """A gap's difference and its interval, as text. A difference between shares is in points."""
    if gap is None:
        return "–", ""
    value, interval = difference_cell(gap.metric, gap.difference, is_number=not result.outcomes.classes)
    return value.replace("%", " point" if value == "1%" else " points"), interval


def ratio_parts(gap: Gap | None) -> Cell:
    """A gap's ratio and its interval, as text."""
    ratio = Score(None) if gap is None else gap.ratio
    if ratio.value is None:
        return "–", ""
    return f"{ratio.value:.2f}", "" if ratio.low is None else f"{ratio.low:.2f}–{ratio.high:.2f}"


def level_cells(result: ModelResult, level: Level) -> list[Cell]:
    """A subgroup's value and interval in each of the shown measures."""
    measures = shown_measures(result)
    if level.too_small:
        return [(TOO_SMALL, ""), *[("", "")] * (len(measures) - 1)]
    return [level_parts(name, level, is_number=not result.outcomes.classes) for name in measures]


def gaps_in_order(result: ModelResult, gaps: Sequence[Gap], column: str) -> list[Gap | None]:
    """A column's gap in each of the shown measures, or None where it has none."""
    own = {gap.metric: gap for gap in gaps if gap.column == column}
    return [own.get(name) for name in shown_measures(result)]


def subgroup_rows(result: ModelResult, display: Display, column: str) -> list[list[str]]:
    """A column's table as plain text: the header, the subgroups, the gaps and the ratios."""
    rows = [[f"By {display.column(column)}", "Rows", *(MEASURE_TITLES[name] for name in shown_measures(result))]]
    for level in result.levels[column]:
        rows.append(
            [display.value(column, level.level), f"{level.size:,}", *map(cell_text, level_cells(result, level))]
        )
    gaps = gaps_in_order(result, result.gaps, column)
    if any(gaps):
        differences = [
            cell_text(difference_parts(result, gap)) + (", real" if gap and gap.real else "") for gap in gaps
        ]
        rows += [["Gap", "", *differences], ["Ratio", "", *(cell_text(ratio_parts(gap)) for gap in gaps)]]
    return rows


def subgroups_method(evaluation: Evaluation, result: ModelResult) -> str:
    """Say which rows the subgroups are of, and when a gap counts as real."""
    sentences = [
        f"Measured on the {len(evaluation.rows):,} {evaluation.judged.words}, with 95% CIs.",
        "A gap is the difference between the two subgroups that differ most clearly, and the ratio is the lower value "
        "over the higher.",
        f"It is marked as real if chance, over all comparisons, gives one under {FALSE_ALARMS:.0%} of the time.",
        f"A subgroup is judged from {FEWEST_CASES} independent cases on"
        + (f", and a score of a class from {FEWEST_OF_A_CLASS} of that class." if result.outcomes.classes else "."),
    ]
    if "selection_rate" in shown_measures(result):
        sentences.append("The share predicted positive also differs where the outcome itself is more common.")
    return " ".join(sentences)
