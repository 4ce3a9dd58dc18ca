"""Controls that know the analysis: its model, its training rows, and its files."""

from dash import html

from ...core.workspace.analysis import Analysis
from ...core.workspace.training import training_choice
from ...core.workspace.workspace import Workspace
from .parts import attributes, inline, select


def download_link(text: str, analysis: Analysis, route: str, name: str) -> html.A:
    file = f"{analysis.name} - {name}.{route.rpartition('.')[2]}"
    return html.A(text, href=f"/_surelens/{analysis.id}/{analysis.basis}/{route}", download=file, className="tool")


def side_upload(analysis: Analysis, role: str, store: str, title: str) -> html.Div:
    """Takes a further table for the analysis, and then sends the action "uploaded" to a store."""
    route = f"{analysis.id}/{analysis.basis}/side/{role}"
    return html.Div(**attributes(data_view="upload", data_route=route, data_store=store, data_title=title))


def model_picker(name: str, analysis: Analysis) -> html.Label:
    return inline("Model", select(name, analysis.models, analysis.model_key))


def training_picker(
    name: str, workspace: Workspace, analysis: Analysis, everything: str = "the whole pool"
) -> html.Label:
    size = len(workspace.subset(analysis).rows())
    options = {"pool": everything, "subset": f"the subset of {size:,}"}
    return inline("Trained on", select(name, options, training_choice(workspace.store, analysis)))
