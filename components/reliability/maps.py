"""Three maps of the same plane, each of a score that the user picks."""

from typing import Any

import numpy as np
from dash import dcc, html

from ...core.analysis.reliability.cases import case_values, current_case
from ...core.analysis.reliability.maps import (
    FLAT_TRAINING_ROWS,
    MapPoints,
    cell_edges,
    error_cells,
    grid_points,
    map_features,
    row_points,
)
from ...core.analysis.reliability.scores import Reliability
from ...core.analysis.shared.projections import projection_job
from ...core.analysis.shared.selection import selected
from ...core.analysis.shared.steps import Steps
from ...core.arrays import Floats, Rows
from ...core.reliability.maps import MapGrid
from ...core.splits.structured import splitter_of
from ...core.storage.state import AnalysisState
from ...core.words import counted
from ..widgets import parts
from ..widgets.cards import Drawn, View, draws
from ..widgets.charts import blank, graph
from ..widgets.legends import class_legend
from ..widgets.parts import card, columns, inline, view_select
from .plane import MAX_DOTS, Plane, error_grid
from .tabs import TAB

_LAYERS = {
    "weak_ru": ("Unusual or ambiguous (weakRU)", "Purple: similar cases are few, or disagree."),
    "strong_ru": ("Unusual and ambiguous (strongRU)", "Purple: similar cases are few, and disagree."),
    "p_outlier": ("Unusual", "Purple: similar training cases are few."),
    "p_uncertain": ("Ambiguous", "Purple: similar training cases disagree."),
    "errors": ("The model's errors", "Purple: it errs on rows it was not trained on."),
    "probability": ("The model's uncertainty", "Purple: even the likeliest class is unlikely."),
    "entropy": ("Entropy of the predictions", "Purple: the classes are about equally likely."),
    "conformal": ("Conformal prediction", "Purple: the 90% set is not a single class."),
    "coverage": ("Data coverage", "Purple: too few training cases are near."),
}
_OF_CLASSES = ("probability", "entropy", "conformal")
_PANELS = ("weak_ru", "strong_ru", "errors")
MAPS = [f"ru-map-{place}" for place in range(len(_PANELS))]
_FIGURES = [f"{name}.figure" for name in MAPS]
_MEANINGS = [f"ru-meaning-{place}" for place in range(len(_PANELS))]
_NO_RING = " The chosen case is not on this map."
_ONE_FEATURE_TWICE = "Choose two different features."


def frame(analysis: AnalysisState) -> html.Section:
    """Lay out the card with the three maps and their controls."""
    names = analysis.cases.schema.names
    regression = analysis.cases.classes is None
    features = {str(position): analysis.display.column(name) for position, name in enumerate(names)}
    x_feature, y_feature = map(str, map_features(analysis))
    modes = {
        "alone": "These two features alone",
        "slice": "A slice through the case",
        "projection": "All features (PCA)",
    }
    layers = {key: title for key, (title, _) in _LAYERS.items() if not (regression and key in _OF_CLASSES)}
    panels = [
        html.Div(
            [
                parts.hidden_label(f"Map {place + 1}", view_select(f"ru-layer-{place}", layers, layer)),
                html.P(id=f"ru-meaning-{place}", className="hint meaning"),
                graph(MAPS[place], 256),
            ],
            className="ru-panel",
        )
        for place, layer in enumerate(_PANELS)
    ]
    legend = html.Div(class_legend(analysis), id="ru-classes")
    return card(
        show.status(),
        dcc.Store(id="ru-plane"),
        columns(*panels, widths="repeat(3, minmax(0, 1fr))"),
        html.Div([legend, html.Span(id="ru-caption", className="hint")], className="view-foot"),
        title="Representation and uncertainty (RU)",
        manual="guide.md#reliability",
        tools=[
            inline("x axis", view_select("ru-x", features, x_feature)),
            inline("y axis", view_select("ru-y", features, y_feature)),
            html.Div(
                inline("Show", view_select("ru-mode", modes, "alone" if len(names) > 1 else "projection")),
                hidden=len(names) <= 2,
            ),
        ],
    )


@draws(
    *("ru-caption", *_FIGURES, *_MEANINGS, "ru-x.disabled", "ru-y.disabled", "ru-classes.hidden", "ru-plane.data"),
    on=("case",),
    steps="selection.data",
    x="ru-x.value",
    y="ru-y.value",
    mode="ru-mode.value",
    left="ru-layer-0.value",
    middle="ru-layer-1.value",
    right="ru-layer-2.value",
    tab=TAB,
)
def show(view: View, steps: Steps, x: str, y: str, mode: str, left: str, middle: str, right: str, tab: str) -> Drawn:
    """Draw the three maps and their caption."""
    analysis = view.analysis
    cases = view.analysis.cases
    reliability = Reliability(view.workspace, view.analysis)
    layers = (left, middle, right)
    features = (int(x), int(y))
    flattened = mode == "projection"
    drawn: Drawn = {name: _LAYERS[layer][1] for name, layer in zip(_MEANINGS, layers, strict=True)}
    drawn |= {
        "ru-x.disabled": flattened,
        "ru-y.disabled": flattened,
        "ru-classes.hidden": flattened,
        "ru-plane.data": None,
    }
    if tab != "case":
        return drawn
    view.follows(reliability.model_job)
    if not view.follows(reliability.search_job) or (case := current_case(reliability)) is None:
        return drawn
    values = case_values(analysis, case)
    dots = splitter_of(cases).sample(cases.labelled if flattened else reliability.training.rows, MAX_DOTS)
    if flattened:
        if not view.needs(job := projection_job(view.workspace, analysis, "pca")):
            return drawn | dict.fromkeys(_FIGURES, blank(job.words))
        places = np.column_stack([job.result.x, job.result.y])
        map_points = row_points(reliability, dots)
        plane = Plane(cases, places, None)
        spot = None if case.row is None else places[case.row]
    elif x == y:
        return drawn | dict.fromkeys(_FIGURES, blank(_ONE_FEATURE_TWICE))
    else:
        map_points = grid_points(reliability, features, values if mode == "slice" else None)
        places = cases.values[:, list(features)]
        spot = values[list(features)]
        plane = Plane(cases, places, features, map_points.points if isinstance(map_points.points, MapGrid) else None)
        drawn["ru-plane.data"] = {"features": features, "shown": case.start}
    marks = plane.vicinity(spot, map_points.neighbours(values, case.row, features))
    chosen = selected(view.workspace, analysis, steps) if steps else None
    for name, layer in zip(_FIGURES, layers, strict=True):
        drawn[name] = _panel(layer, plane, map_points, dots, chosen, marks)
    caption = _caption(reliability, mode, places, dots, map_points.fitted is not None) + plane.cropping
    if spot is None or np.isnan(spot).any() or plane.beyond(spot[None])[0]:
        caption += _NO_RING
    return drawn | {"ru-caption": caption}


def _panel(name: str, plane: Plane, map_points: MapPoints, dots: Rows, chosen: Any, marks: list[Any]) -> Any:
    """Draw the map of one layer. `marks` are the traces of the chosen case, with its ring last."""
    reliability = map_points.reliability
    boundary = plane.boundary(map_points.deciding_scores)
    if name == "errors":
        if not reliability.model_job.done:
            return blank(reliability.model_job.words)
        edges = [cell_edges(axis, is_category=is_category) for axis, is_category in plane.extents]
        return plane.figure(
            [
                error_grid(**error_cells(reliability, plane.places, edges), share=not reliability.regression),
                *boundary,
                *marks[-1:],
            ]
        )
    if (layer := map_points.layer(name)) is None:
        return blank("The model cannot predict for these points.")
    return plane.figure([*plane.scores(layer, dots, chosen), *boundary, *marks])


def _caption(reliability: Reliability, mode: str, places: Floats, dots: Rows, has_model: bool) -> str:
    """Say which features, rows and model the maps show."""
    analysis = reliability.analysis
    training = len(reliability.training.rows)
    count = len(analysis.cases.schema.names)
    if mode == "projection":
        own = f"Each is shaded by its own score in all {count:,} features."
        return f"{len(dots):,} rows are projected by PCA, which distorts distances. {own}"
    shown = "training rows" if len(dots) == training else f"{len(dots):,} of {training:,} training rows"
    words = [f"Dots are {shown}, and the ring is the chosen case. Click a dot or any spot to choose another."]
    if mode == "slice":
        words.insert(0, f"The scores use all {count:,} features; the others keep this case's values.")
    elif count > 2:
        words.insert(0, f"The shading uses only these two features; the verdict uses all {count:,}.")
    is_refitted = count > 2 or training > FLAT_TRAINING_ROWS or analysis.model(analysis.model_key).is_fixed
    if reliability.regression:
        words.append(f"Dots run from violet (low {analysis.target_title}) to amber (high).")
    elif has_model and mode == "alone" and is_refitted:
        fitted_rows = min(training, FLAT_TRAINING_ROWS)
        words.append(f"The line is the boundary of the model, refitted to these two on {fitted_rows:,} rows.")
    elif has_model:
        words.append("The line is the model's decision boundary.")
    if lacking := int(np.isnan(places[dots]).any(axis=1).sum()):
        words.append(f"Not drawn: {counted(lacking, 'row')} with a missing value.")
    return " ".join(words)
