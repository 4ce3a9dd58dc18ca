"""Three maps of the same plane, each of a score that the user picks."""

from typing import Any

import numpy as np
from dash import Dash, Input, Output, State
from dash.exceptions import PreventUpdate

from ...core.arrays import Floats, Rows
from ...core.reliability.maps import Grid
from ...core.words import counted
from ...core.workspace.reliability import Reliability
from ...core.workspace.ru_maps import FLAT_TRAINING_ROWS, cell_edges, error_cells, grid_canvas, rows_canvas
from ...core.workspace.selection import Steps
from ...core.workspace.workspace import Workspace
from ..figures import reliability as draw
from ..figures.base import blank
from ..widgets.jobs import News, register_job_panel
from ..widgets.parts import Reference
from .case import Case, case_values

LAYERS = {
    "weak_ru": ("weakRU", "Shaded where a case is unusual or ambiguous."),
    "strong_ru": ("strongRU", "Shaded where it is both."),
    "p_outlier": ("Unusual (Pₒ)", "Shaded where training cases are few."),
    "p_uncertain": ("Ambiguous (Pᵤ)", "Shaded where nearby cases disagree."),
    "errors": ("The model's errors", "On the unseen cases in each cell."),
    "probability": ("Rival: class probability", "Shaded where the model's top class is weak."),
    "entropy": ("Rival: entropy", "Shaded where its class scores are even."),
    "conformal": ("Rival: conformal sets", "Where the 90% set is not one class."),
    "coverage": ("Rival: data coverage", "Where fewer than k cases are in reach."),
}
RIVALS = ("probability", "entropy", "conformal")
"""Those that need classes."""
PANELS = ("weak_ru", "strong_ru", "errors")
_NO_RING = " The chosen case has no place on this map."
_ONE_FEATURE_TWICE = "Choose two different features."


def register_maps(app: Dash, workspace: Workspace) -> None:
    register_job_panel(app, workspace, "flat")

    @app.callback(Output("flat-jobs", "data"), Input("ru-mode", "value"), State("analysis", "data"))
    def flatten(mode: str, reference: Reference) -> list[str]:
        if mode != "projection":
            return []
        return [workspace.jobs.ensure(workspace.current(**reference), "projection", {"method": "pca"}).id]

    @app.callback(
        *(Output(f"ru-map-{place}", "figure") for place in range(len(PANELS))),
        *(Output(f"ru-meaning-{place}", "children") for place in range(len(PANELS))),
        Output("ru-caption", "children"),
        *(Output(f"ru-{name}", "disabled") for name in "xy"),
        Input("ru-case", "data"),
        Input("ru-selection", "data"),
        Input("flat-news", "data"),
        *(Input(f"ru-{name}", "value") for name in ("x", "y", "mode")),
        *(Input(f"ru-layer-{place}", "value") for place in range(len(PANELS))),
        State("ru-ready", "data"),
        State("analysis", "data"),
    )
    def show(case: Case | None, steps: Steps, _: News, x: str, y: str, mode: str, *rest: Any) -> tuple[Any, ...]:
        *layers, ready, reference = rest
        if not case or not ready:
            raise PreventUpdate
        reliability, features, flattened = (
            Reliability(workspace, workspace.current(**reference)),
            (int(x), int(y)),
            mode == "projection",
        )
        analysis, cases, meanings = (
            reliability.analysis,
            reliability.analysis.cases,
            [LAYERS[name][1] for name in layers],
        )
        values = case_values(cases.schema, case)
        dots = cases.splitter.sample(cases.labelled if flattened else reliability.training.rows, draw.MAX_DOTS)
        if flattened:
            if not (job := workspace.jobs.ensure(analysis, "projection", {"method": "pca"})).done:
                return *[blank(job.words)] * len(layers), *meanings, "", True, True
            places, canvas = workspace.jobs.columns(job).to_numpy(), rows_canvas(reliability, dots)
            spot = None if case["row"] is None else places[case["row"]]
            plane = draw.Plane(cases, places, None)
        elif x == y:
            return *[blank(_ONE_FEATURE_TWICE)] * len(layers), *meanings, "", False, False
        else:
            canvas = grid_canvas(reliability, features, values if mode == "slice" else None)
            places, spot = cases.values[:, list(features)], values[list(features)]
            plane = draw.Plane(cases, places, features, canvas.points if isinstance(canvas.points, Grid) else None)
        marks = plane.vicinity(spot, canvas.neighbours(values, case["row"], features))
        unplaced = spot is None or bool(np.isnan(spot).any() or plane.beyond(spot[None])[0])
        selected = workspace.selected(analysis, steps) if steps else None
        figures = [_panel(name, plane, canvas, dots, selected, marks) for name in layers]
        return (
            *figures,
            *meanings,
            _caption(reliability, mode, places, dots, canvas.fitted is not None) + plane.cropping + _NO_RING * unplaced,
            flattened,
            flattened,
        )


def _panel(name: str, plane: draw.Plane, canvas: Any, dots: Rows, selected: Any, marks: list[Any]) -> Any:
    reliability = canvas.reliability
    boundary = plane.boundary(canvas.class_scores)
    if name == "errors":
        if not reliability.model_job.done:
            return blank(reliability.model_job.words)
        edges = [cell_edges(axis, is_category=is_category) for axis, is_category in plane.extents]
        return plane.figure(
            [
                draw.error_grid(**error_cells(reliability, plane.places, edges), share=not reliability.regression),
                *boundary,
                *marks[-1:],
            ]
        )
    if (layer := canvas.layer(name)) is None:
        return blank("The model cannot be asked here.")
    return plane.figure([*plane.scores(layer, dots, selected), *boundary, *marks])


def _caption(reliability: Reliability, mode: str, places: Floats, dots: Rows, has_model: bool) -> str:
    analysis, training = reliability.analysis, len(reliability.training.rows)
    count = len(analysis.cases.schema.names)
    if mode == "projection":
        own = f"Each is shaded by its own score in all {count:,} features, with itself left out."
        return f"{len(dots):,} cases flattened by PCA, which is lossy. {own}"
    shown = "training cases" if len(dots) == training else f"{len(dots):,} of {training:,} training cases"
    words = [
        f"Dots are {shown}, nudged apart. Click a dot or any spot: the ring is the case, with lines to its neighbours."
    ]
    if mode == "slice":
        words.insert(0, f"True scores in all {count:,} features; the others keep this case's values.")
    elif count > 2:
        words.insert(0, f"The shading knows only these two features; the verdict uses all {count:,}.")
    if reliability.regression:
        words.append(f"Dots run from violet (low {analysis.table.target}) to amber (high).")
    elif has_model and mode == "alone" and (count > 2 or training > FLAT_TRAINING_ROWS):
        words.append(
            f"The line is the model's boundary, refitted to these two on {min(training, FLAT_TRAINING_ROWS):,} cases."
        )
    elif has_model:
        words.append("The line is the model's decision boundary.")
    if lacking := int(np.isnan(places[dots]).any(axis=1).sum()):
        words.append(f"Not drawn: {counted(lacking, 'case')} with a missing value.")
    return " ".join(words)
