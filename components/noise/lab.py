"""The paper's experiment, rerun beside its printed results."""

from typing import Any

from dash import Dash, Input, Output, State, html

from ...core.noise.lab import SETUPS
from ...core.noise.result import NoiseResult
from ...core.workspace.workspace import Workspace
from ..figures.base import graph
from ..figures.noise import lab_figure
from ..widgets import parts
from ..widgets.jobs import News, job_panel, jobs_of, register_job_panel
from ..widgets.parts import Reference, card, hint

_CLOSE = 0.002


def lab_card() -> html.Section:
    return card(
        hint(
            "The method comes from Anjum et al., who tried nine models on 1,000 generated cases. This reruns them, "
            "with the paper's own regression score, under which guessing the mean already scores about 0.96."
        ),
        job_panel("lab"),
        html.Div(id="lab-results", className="stack"),
        title="The paper's lab",
        tools=[parts.button("Run the paper's experiment", "lab-run")],
        name="lab",
    )


def register_lab(app: Dash, workspace: Workspace) -> None:
    register_job_panel(app, workspace, "lab")

    @app.callback(Output("lab-jobs", "data"), Input("lab-run", "n_clicks"), State("analysis", "data"))
    def start(clicks: int | None, reference: Reference) -> list[str]:
        job = (workspace.jobs.ensure if clicks else workspace.jobs.peek)(workspace.current(**reference), "lab", {})
        return [job.id] if job else []

    @app.callback(Output("lab-results", "children"), Input("lab-news", "data"))
    def show(news: News) -> Any:
        if not news or not (summary := workspace.jobs.summary(jobs_of(workspace, news)[0])):
            return None
        pairs = list(zip(SETUPS, map(NoiseResult._from_dict, summary["results"]), strict=False))
        rows = [
            [
                setup.title,
                setup.data,
                *(f"{area:.4f}" for area in (curve.train_auc, setup.printed_train, curve.auc, setup.printed_test)),
                "yes" if abs(curve.auc - setup.printed_test) <= _CLOSE else "no",
            ]
            for setup, result in pairs
            for curve in result.curves
        ]
        groups = {metric: [(s.title, r) for s, r in pairs if r.metric == metric] for metric in ("nmse", "f1")}
        charts = [graph(f"lab-{metric}", 260, lab_figure(group)) for metric, group in groups.items() if group]
        header = ["Model", "Data", "Train area", "Printed", "Test area", "Printed", f"Test within {_CLOSE}"]
        return [parts.table(header, rows), parts.columns(*charts, widths="1fr 1fr")]
