"""All the linked views on one selection. They need no callbacks."""

from typing import Any

from ...core.workspace.analysis import Analysis
from ...core.workspace.axes import view_axes
from ...core.workspace.workspace import Workspace
from ..widgets import views
from ..widgets.parts import Page, columns, page_head


def _answer(analysis: Analysis) -> str:
    *features, target = view_axes(analysis).values()
    telling = [axis.name for axis in sorted(features, key=lambda axis: -axis.separation) if axis.separation > 0.01][:2]
    cases = f"Across {len(analysis.cells):,} cases"
    if not telling:
        return f"{cases}, no single feature says much about {target.name}."
    return f"{cases}, {' and '.join(telling)} {'says' if len(telling) == 1 else 'say'} the most about {target.name}."


def _layout(workspace: Workspace, analysis: Analysis) -> list[Any]:
    return [
        page_head(PAGE.question, _answer(analysis)),
        views.selection_bar(),
        views.parcoords("Every case, feature by feature", height=370),
        columns(views.heatmap("Heatmap"), views.scatter("Map of the cases"), widths="1fr 1fr"),
        views.row_grid(analysis),
    ]


PAGE = Page("Explore", "What do the cases look like?", _layout)
