"""Put the Reliability page together. Its parts redraw when `ru-ready` changes."""

from typing import Any

from dash import Dash, Input, Output, State, no_update
from dash.exceptions import PreventUpdate

from ...core.words import quoted
from ...core.workspace.analysis import Analysis
from ...core.workspace.reliability import Reliability
from ...core.workspace.workspace import Workspace
from ..widgets.jobs import News, register_job_panel, waiting_words
from ..widgets.parts import Page, Reference, config, notes
from ..wording.reliability import reliability_answer
from .case import register_case
from .layout import QUESTION, layout
from .many import register_many
from .maps import register_maps
from .proof import register_proof
from .settings import register_settings


def _borrowed(analysis: Analysis) -> list[str]:
    cases = analysis.cases
    others = [name for place, name in enumerate(cases.raw.columns) if place not in cases.raw_features]
    if not others or analysis.model_key not in analysis.own_models:
        return []
    return [f"Your pipeline also gets {quoted(others)}. A case that is no row of the table has row 0's values there."]


def _register(app: Dash, workspace: Workspace) -> None:
    register_job_panel(app, workspace, "ru")
    for register in (register_settings, register_case, register_maps, register_many, register_proof):
        register(app, workspace)
    # A callback that both listened to the selection and wrote to a shared view would also fire on other pages.
    app.clientside_callback("steps => steps", Output("ru-selection", "data"), Input("selection", "data"))

    @app.callback(
        Output("ru-answer", "children"),
        Output("ru-notes", "children"),
        Output("ru-ready", "data"),
        Output("remote", "data-config", allow_duplicate=True),
        Input("ru-news", "data"),
        Input("ru-setup", "data"),
        State("analysis", "data"),
        prevent_initial_call=True,
    )
    def answer(news: News, setup: Any, reference: Reference) -> tuple[Any, ...]:
        if not news:
            raise PreventUpdate
        reliability = Reliability(workspace, workspace.current(**reference))
        search, model = reliability.search_job, reliability.model_job
        if not search.done:
            return waiting_words(search), None, None, no_update
        state = [search.id, model.id, model.done, setup]
        sentence = (
            reliability_answer(reliability.warnings(), reliability.regression) if model.done else waiting_words(model)
        )
        stale = config(layers=["weak_ru", "strong_ru", "correct"], occasion=state)
        return (
            sentence,
            notes([*workspace.jobs.summary(search)["notes"], *_borrowed(reliability.analysis)]),
            state,
            stale,
        )


PAGE = Page("Reliability", QUESTION, layout, _register)
