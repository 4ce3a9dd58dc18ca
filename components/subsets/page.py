"""Put the Subsets page together."""

from dash import Dash

from ...core.workspace.workspace import Workspace
from ..widgets.jobs import register_job_panel
from ..widgets.parts import Page
from .divide import register_divide
from .goal import register_goal
from .layout import QUESTION, layout
from .measure import register_measure
from .overlay import register_overlay
from .workbench import register_workbench


def _register(app: Dash, workspace: Workspace) -> None:
    register_job_panel(app, workspace, "pool")
    for register in (register_goal, register_workbench, register_overlay, register_divide, register_measure):
        register(app, workspace)


PAGE = Page("Subsets", QUESTION, layout, _register)
