"""The notice of what a report discloses about the rows."""

import numpy as np
from dash import html

from ...core.words import counted
from ..widgets.discretion import FEWEST_SUBJECTS, Discretion


def privacy_notice(discretion: Discretion) -> html.P:
    """Say whether the report holds individual rows, and what it holds if it does not."""
    if discretion.rows:
        words = "This report holds individual rows: on the maps, in lists, in small rules, and on a case's sheet."
        return html.P([html.B(words), " Share it as carefully as the table itself."], className="holds warning")
    rest = (
        " It does hold the names of columns and classes; counts, ranges and scores; categories and rules with at "
        f"least {FEWEST_SUBJECTS} subjects; and any notes, as they were written. Rows with the same id or group "
        "count as one subject, and no id or group is named."
    )
    if small := _small_classes(discretion):
        rest += f" It names {counted(small, 'class', 'classes')} with fewer subjects, which may point to someone."
    return html.P(
        [html.B("This report holds no individual rows."), rest], className="holds warning" if small else "holds"
    )


def _small_classes(discretion: Discretion) -> int:
    """The number of classes with so few subjects that their name may point to someone."""
    if not discretion.analysis.class_names:
        return 0
    y = discretion.analysis.table.y
    classes = y.groupby(y, observed=True).indices.values()
    return sum(not discretion.has_enough(np.asarray(rows)) for rows in classes)
