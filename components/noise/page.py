"""Start and show the DDR curves, and put the Noise page together."""

from typing import Any

from dash import Dash, Input, Output, State
from dash.exceptions import PreventUpdate

from ...core.errors import check_range
from ...core.noise.result import NoiseResult
from ...core.workspace.noise import DESIGN, keep_noise_settings, noise_defaults, noise_question
from ...core.workspace.tasks.noise import sketch_is_quick
from ...core.workspace.training import choose_training
from ...core.workspace.workspace import Workspace
from ..figures.base import blank
from ..figures.noise import areas_figure, curves_figure
from ..widgets import parts, pickers
from ..widgets.jobs import News, jobs_of, register_job_panel, waiting_words
from ..widgets.parts import Page, Reference
from ..wording.noise import noise_answer, noise_floor, noise_ties
from .features import register_features
from .lab import register_lab
from .layout import QUESTION, layout
from .preview import register_preview

_MAX_DRAWS = 200


def _register(app: Dash, workspace: Workspace) -> None:
    register_job_panel(app, workspace, "noise")
    for register in (register_preview, register_features, register_lab):
        register(app, workspace)

    @app.callback(
        Output("noise-jobs", "data"),
        Output("noise-asked", "data"),
        *(Output(f"noise-{name}", "disabled") for name in ("when", "features")),
        *(Input(f"noise-{name}", "value") for name in ("models", "source", *DESIGN)),
        State("analysis", "data"),
    )
    def start(models: list[str], source: str, *rest: Any) -> tuple[Any, ...]:
        analysis, typed = workspace.current(**rest[-1]), dict(zip(DESIGN, rest, strict=False))
        typed |= {
            "draws": noise_defaults(analysis)["draws"] if typed["draws"] is None else typed["draws"],
            "features": typed["features"] or None,
            "models": models,
        }
        check_range("The number of draws", typed["draws"], 1, _MAX_DRAWS, whole=True)
        keep_noise_settings(workspace.store, analysis, typed)
        choose_training(workspace.store, analysis, source)
        asked, on_labels = noise_question(workspace.store, analysis, typed), typed["noise"] == "labels"
        jobs = [workspace.jobs.ensure(analysis, "noise", asked)]
        sketch = asked | {"design": asked["design"] | {"levels": 6, "draws": 1}, "method": "sketch"}
        if jobs[0].active and models and sketch_is_quick(analysis, sketch):
            jobs.append(workspace.jobs.ensure(analysis, "noise", sketch))
        return [job.id for job in jobs], asked, on_labels, on_labels

    @app.callback(
        *(Output(f"noise-{name}", "children") for name in ("answer", "ties", "notes", "export")),
        Output("noise-curves", "figure"),
        Output("noise-areas", "figure"),
        Input("noise-news", "data"),
        Input("noise-training", "value"),
        State("analysis", "data"),
    )
    def show(news: News, training: bool, reference: Reference) -> tuple[Any, ...]:
        if not news:
            raise PreventUpdate
        job, *sketch = jobs_of(workspace, news)
        summary = workspace.jobs.summary(job)
        if sketch and (summary is None or (summary["draws"] < 2 and not job.done)):
            summary = workspace.jobs.summary(sketch[0])
        if summary is None:
            return waiting_words(job), None, None, None, blank(), blank()
        result = NoiseResult._from_dict(summary)
        if not job.done:
            notes = parts.notes(["These curves are still rough.", *result.notes])
            return waiting_words(job), None, notes, None, curves_figure(result, training=training), blank()
        export = pickers.download_link("Export CSV", workspace.current(**reference), f"curves/{job.id}.csv", "curves")
        curves = curves_figure(result, training=training, floor=noise_floor(result))
        answer = noise_answer(result, workspace.jobs.params(job)["design"]["features"])
        return answer, noise_ties(result), parts.notes(result.notes), export, curves, areas_figure(result)


PAGE = Page("Noise", QUESTION, layout, _register)
