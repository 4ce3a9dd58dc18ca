"""The report's part on subgroups. Without rows, it names no small subgroup and no value that identifies anyone."""

from functools import partial
from typing import Any

from dash import html

from ...core.analysis.model.judging import Judging
from ...core.analysis.model.subgroup_text import gap_answer, gaps_in_order, subgroups_method
from ...core.analysis.model.subgroups import Subgroups
from ...core.evaluation.gaps import Gap
from ...core.evaluation.subgroups import Level
from ..widgets.discretion import FEWEST_SUBJECTS, Discretion
from ..widgets.parts import hint
from ..widgets.sections import captioned
from .subgroup_parts import charted_column, figure_height, subgroups_figure, subgroups_table

_CONCEALED = "The subgroups are left out, since they could single someone out."
_CAPTION = "Each subgroup with its 95% CI. The dashed line is the score of all rows, or 0. Diamonds mark a real gap."


def largest_gap_sentence(judging: Judging, discretion: Discretion) -> str:
    """The sentence on the largest real gap between subgroups, or on there being none."""
    subgroups = Subgroups(judging)
    result = subgroups.result
    _, gaps = _printable(subgroups, discretion)
    if result.largest_gap is not None and result.largest_gap not in gaps:
        return "There is a real gap between subgroups. It is left out, since they could single someone out."
    if not gaps and result.gaps:
        return _CONCEALED
    return gap_answer(result, judging.analysis.display, gaps)


def subgroups_part(judging: Judging, discretion: Discretion) -> list[Any]:
    """The evidence on subgroups: the chart of the largest gap, and a table for each column."""
    subgroups = Subgroups(judging)
    result = subgroups.result
    display = judging.analysis.display
    levels, gaps = _printable(subgroups, discretion)
    body: list[Any] = []
    if (charted := charted_column(result, gaps)) is not None:
        chart = subgroups_figure(result, display, charted, levels[charted])
        body.append(captioned("subgroups", figure_height(levels[charted]), chart, _CAPTION))
    for column, shown in levels.items():
        title = f"Subgroups by {display.column(column)}"
        if not shown:
            body.append(hint(f"{title} are left out, since they could single someone out."))
            continue
        own = gaps_in_order(result, gaps, column)
        body.append(subgroups_table(result, title, shown, own, partial(display.value, column)))
        if len(shown) < len(result.levels[column]):
            body.append(hint(f"Subgroups with fewer than {FEWEST_SUBJECTS} subjects are left out."))
    method = hint(subgroups_method(judging.alone(), result))
    return [*body, html.Div(method, id="report-levels") if any(levels.values()) else method]


def _printable(subgroups: Subgroups, discretion: Discretion) -> tuple[dict[str, list[Level]], list[Gap]]:
    """The subgroups that the report may name, by column, and the gaps between two of them."""
    levels = {}
    for column, own in subgroups.result.levels.items():
        rows = subgroups.rows_of(column)
        is_concealed = discretion.conceals(column)
        levels[column] = [level for level in own if not is_concealed and discretion.has_enough(rows[level.level])]
    names = {column: {level.level for level in own} for column, own in levels.items()}
    return levels, [gap for gap in subgroups.result.gaps if {gap.higher, gap.lower} <= names[gap.column]]
