"""The workbench, where a subset is grown by hand, and below it the measure over many splits."""

from typing import Any

from dash import html

from ...core.sureness.measure import default_step
from ...core.workspace.analysis import Analysis
from ...core.workspace.workspace import Workspace
from ..figures.base import graph
from ..widgets import parts, views
from ..widgets.jobs import job_panel
from ..widgets.parts import button, card, columns, hint, inline, number_input, select

QUESTION = "Which cases does the model really need?"
DEFAULTS: dict[str, Any] = {"splits": 50, "direction": "grow", "preset": "default", "goal": None}
_PRESETS = {"default": "With held-out cases", "paper": "As in the paper (70:30)"}


def layout(workspace: Workspace, analysis: Analysis) -> list[Any]:
    kept: dict[str, Any] = DEFAULTS | {"step": default_step(len(analysis.split.pool))}
    kept |= workspace.store.state(analysis.id, f"subsets {analysis.split_key}", {})
    regression = analysis.cases.classes is None
    goal = inline("Goal, R²" if regression else "Goal, %", number_input("subset-goal", kept["goal"], "auto"))
    workbench = card(
        html.Div(id="subset-tiles"),
        html.P(id="subset-words", className="hint", role="status"),
        job_panel("subset"),
        title="Try it by hand",
        tools=[
            inline("Step", number_input("subset-step", kept["step"])),
            button(
                "Add a step", "subset-add", primary=True, title="Add random cases, keeping the classes in proportion"
            ),
            button("Remove a step", "subset-remove"),
            button("Add selected", "subset-add-selected"),
            button("Remove selected", "subset-remove-selected"),
            button("Empty", "subset-empty", title="Start again with no cases"),
            button("Everything", "subset-all", title="Start again with the whole pool"),
            button("Undo move", "subset-undo"),
        ],
    )
    measure = card(
        hint("The same search, done at random many times over, each time on a new split of the table."),
        html.Div(id="sureness-tiles"),
        columns(graph("sureness-runs", 280), graph("sureness-sizes", 280), widths="minmax(0, 3fr) minmax(0, 2fr)"),
        html.Div(id="sureness-notes"),
        title="Model Sureness",
        tools=[
            inline("Splits", number_input("sureness-splits", kept["splits"])),
            inline("Direction", select("sureness-direction", {"grow": "Grow", "shrink": "Shrink"}, kept["direction"])),
            inline("Protocol", select("sureness-preset", _PRESETS, kept["preset"])),
        ],
    )
    return [
        parts.page_head(
            QUESTION,
            name="sureness",
            aside=html.Div([parts.model_picker("subset-model", analysis), goal], className="tools"),
        ),
        job_panel("pool"),
        job_panel("sureness"),
        views.remote(),
        workbench,
        views.selection_bar(),
        views.parcoords("The subset among all cases", height=230, subset=True),
        columns(
            card(graph("subset-history", 250), html.Div(id="subset-confusion"), title="Your moves"),
            views.scatter("Map", height=300, subset=True),
            widths="minmax(0, 2fr) minmax(0, 3fr)",
        ),
        measure,
    ]
