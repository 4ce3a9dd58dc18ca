"""The settings of the RU scores, and the advice on them."""

from dataclasses import asdict
from typing import Any

from dash import Dash, Input, Output, State, dcc, html, set_props
from dash.exceptions import PreventUpdate

from ...core.errors import check_range
from ...core.reliability.calibration import Calibration
from ...core.reliability.tuning import Tuning
from ...core.reliability.vicinity import Search
from ...core.words import percent
from ...core.workspace.analysis import Analysis
from ...core.workspace.reliability import Reliability, RUSettings, ru_settings
from ...core.workspace.training import choose_training
from ...core.workspace.workspace import Workspace
from ..figures.base import graph
from ..figures.evaluation import knee_figure, separation_figure
from ..widgets import parts
from ..widgets.jobs import News, job_panel, jobs_of, register_job_panel
from ..widgets.parts import Reference, card, field, hint, number_input, select

_MAX_NEIGHBORS = 200
_DISTANCES = {
    "euclidean": "Euclidean",
    "manhattan": "Manhattan",
    "chebyshev": "Chebyshev",
}
_SCORES = {"radius": "Distance (radius)", "lof": "Local density (LOF)", "ecod": "Extreme values (ECOD)"}
_UNCERTAINTIES = {"auto": "Rank among training cases", "entropy": "Entropy itself"}
_PERCENTS = {
    "outlier_ratio": ("Outliers expected, %", "More makes a case count as unusual sooner."),
    "outlier_sd": ("± %", "How gradually “unusual” sets in."),
    "uncertain_ratio": ("Ambiguous expected, %", "The same for “ambiguous”."),
    "uncertain_sd": ("± %", "How gradually “ambiguous” sets in."),
}
_CONTROLS = ("model", "training", "k", "metric", "outlier_score", "uncertainty", "caution", "danger", *_PERCENTS)


def settings_card(workspace: Workspace, analysis: Analysis) -> html.Section:
    kept, classes = ru_settings(workspace, analysis), len(analysis.class_names)
    # With two classes the entropy itself is the chance, so there is nothing to calibrate.
    shares = [
        html.Div(
            field(title, number_input(f"ru-{name}", round(100 * getattr(kept.calibration, name), 6)), why),
            hidden=classes == 2 and name.startswith("uncertain"),
        )
        for name, (title, why) in _PERCENTS.items()
    ]
    fields = [
        field("Caution from weakRU", number_input("ru-caution", kept.caution), "Unusual or ambiguous."),
        field("Do not rely from strongRU", number_input("ru-danger", kept.danger), "Both at once."),
        field("Neighbours (k)", number_input("ru-k", kept.search.k), "How many similar cases to look at."),
        *shares,
        field("Distance", select("ru-metric", _DISTANCES, kept.search.metric)),
        field("Unusual by", select("ru-outlier_score", _SCORES, kept.search.outlier_score)),
        html.Div(
            field("Ambiguous by", select("ru-uncertainty", _UNCERTAINTIES, kept.calibration.uncertainty)),
            hidden=classes <= 2,
        ),
    ]
    return card(
        html.Div(fields, className="fields"),
        dcc.Store(id="tuning-action"),
        job_panel("tuning"),
        html.Div(id="tuning-advice", className="stack"),
        title="Settings",
        tools=[parts.action("Suggest settings", "tuning-action", "suggest")],
        name="tuning",
    )


def register_settings(app: Dash, workspace: Workspace) -> None:
    register_job_panel(app, workspace, "tuning")

    @app.callback(
        Output("ru-jobs", "data"),
        Output("ru-setup", "data"),
        *(Input(f"ru-{name}", "value") for name in _CONTROLS),
        State("analysis", "data"),
    )
    def start(*given: Any) -> tuple[Any, ...]:
        typed: dict[str, Any] = dict(zip(_CONTROLS, given, strict=False))
        if None in typed.values():
            raise PreventUpdate
        check_range("The number of neighbours", typed["k"], 1, _MAX_NEIGHBORS, whole=True)
        for name, (title, _) in _PERCENTS.items():
            check_range(f"“{title}”", typed[name], 0.01 if name.endswith("sd") else 0, 100)
        calibration = Calibration(**{name: typed[name] / 100 for name in _PERCENTS}, uncertainty=typed["uncertainty"])
        search = Search(typed["k"], typed["metric"], typed["outlier_score"])
        settings = RUSettings(search, calibration, typed["caution"], typed["danger"])
        analysis = workspace.use_model(workspace.current(**given[-1]), typed["model"])
        workspace.store.set_state(analysis.id, "reliability", asdict(settings))
        choose_training(workspace.store, analysis, typed["training"])
        reliability = Reliability(workspace, analysis)
        return [reliability.search_job.id, reliability.model_job.id], typed

    @app.callback(
        Output("tuning-jobs", "data"),
        Input("tuning-action", "data"),
        State("analysis", "data"),
        prevent_initial_call=True,
    )
    def suggest(action: Any, reference: Reference) -> list[str]:
        if action["what"][0] == "apply":
            for name, value in action["what"][1].items():
                set_props(f"ru-{name}", {"value": value})
            return []
        return [Reliability(workspace, workspace.current(**reference)).job("tuning").id]

    @app.callback(Output("tuning-advice", "children"), Input("tuning-news", "data"), State("analysis", "data"))
    def advise(news: News, reference: Reference) -> Any:
        if not news or not (job := jobs_of(workspace, news)[0]).done:
            return None
        tuning, binary = Tuning(**workspace.jobs.summary(job)), len(workspace.current(**reference).class_names) == 2
        values = {"k": tuning.n_neighbors, "outlier_ratio": round(100 * tuning.outlier_ratio, 6)}
        words = f"Outliers stand out best with {values['k']} neighbours and {values['outlier_ratio']:g}% expected."
        if not binary:
            values["uncertain_ratio"] = round(100 * tuning.uncertain_ratio, 6)
            words += f" Disagreement levels off after {percent(tuning.uncertain_ratio)} of the cases."
        charts = (
            graph("tuning-separation", 230, separation_figure(tuning)),
            graph("tuning-knee", 230, knee_figure(tuning)),
        )
        return [
            html.Div(
                [html.P(words, className="lead-in"), parts.action("Use these", "tuning-action", "apply", values)],
                className="tools",
            ),
            parts.columns(*charts, widths="1fr 1fr"),
            hint("This is advice only: on data without outliers it still names a share of them, often 15% to 30%."),
        ]
