"""The Model page: its tabs, and below them the rows that any tab selects."""

from functools import partial
from typing import Any

import pandas as pd
from dash import html

from ...core.analysis.model.judging import Judging
from ...core.analysis.workspace import Workspace
from ...core.storage.state import AnalysisState
from ...core.tables.export import with_columns
from ..widgets import parts, views
from ..widgets.downloads import Download
from ..widgets.page import Page, Tab
from ..widgets.questions import QUESTIONS
from . import comparison, cutoff, over_time, scores, segments, subgroups
from .recipe import recipe


@Download
def predictions_table(workspace: Workspace, analysis: AnalysisState) -> pd.DataFrame:
    """The export of the scored rows with their predictions."""
    evaluation = Judging(workspace, analysis).alone()
    answers = evaluation.to_frame().drop(columns=["row", "target"])
    return with_columns(analysis.cells.iloc[evaluation.rows], answers.assign(row=evaluation.rows))


def _layout(features: Tab, analysis: AnalysisState) -> list[Any]:
    """The page's empty frame. The Threshold tab is there only for two classes."""
    _ = analysis.split
    tabs = {
        "scores": ("Scores", scores.frame()),
        "cutoff": ("Threshold", cutoff.frame()),
        "subgroups": ("Subgroups", [*subgroups.frame(), *segments.frame(), *over_time.frame()]),
        "features": (features.title, features.layout()),
        "compare": ("Compare", comparison.frame()),
    }
    if analysis.positive is None:
        del tabs["cutoff"]
    export = predictions_table.button("Export predictions", analysis, "predictions.csv")
    return [
        parts.page_head(QUESTIONS["model"], name="model", aside=html.Div(id="model-pickers", className="pickers")),
        scores.show_pickers.status(),
        scores.show.status(),
        parts.tabbed("model-tab", tabs, export),
        views.selection_bar(),
        views.parcoords("The rows", height=260, name="model-parcoords"),
    ]


def page(features: Tab) -> Page:
    """Make the page, with the tab that another feature hands to it."""
    return Page(
        "Model",
        QUESTIONS["model"],
        partial(_layout, features),
        recipe,
        cards=(
            scores.show_pickers,
            scores.show,
            cutoff.show,
            segments.show,
            subgroups.show,
            over_time.show,
            comparison.show,
            *features.cards,
        ),
        downloads=(predictions_table,),
        answer=scores.answer,
    )
