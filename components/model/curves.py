"""The charts of discrimination and usefulness: the ROC curve, the scores by outcome, and the decision curve."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from ...core.analysis.model.benefit_text import ACT_ON_ALL, ACT_ON_NONE
from ...core.evaluation.curves import SCORE_EDGES, roc_points, score_distribution
from ...core.evaluation.model_result import ModelResult
from ...core.evaluation.net_benefit import Counts
from ...core.evaluation.result import Evaluation
from ..widgets.charts import Figure, figure, plain
from ..widgets.palette import ACCENT, CLASSES, MODELS, NEUTRAL, class_colour, translucent
from .figures import dashed_line

_RATE = {"tickformat": ".0%", "hoverformat": ".1%", "range": [-0.02, 1.02]}
_MOST_NAMED = 4
_AXIS_ENDS = (0.02, 0.05, 0.1, 0.2, 0.5, 1)


def has_curves(result: ModelResult) -> bool:
    """Whether there are scores, and more than one class among the rows, to draw a ROC curve and a distribution of."""
    auc = result.metrics.get("roc_auc")
    return auc is not None and auc.value is not None


def _class_name(evaluation: Evaluation, code: int) -> str:
    cases = evaluation.cases
    return plain(cases.class_words((cases.classes or ())[code]), 24)


def _axis_end(largest: float) -> float:
    """Where an axis of probabilities ends. It stops short of 1 if all of them are small."""
    return next((end for end in _AXIS_ENDS if largest <= end), 1)


def _threshold_dot(x: float | None, y: float | None, threshold: float, side: str) -> go.Scatter:
    """The labelled dot at the threshold in force."""
    return go.Scatter(
        x=[x],
        y=[y],
        mode="markers+text",
        text=[f" threshold {threshold:g} "],
        textposition=side,
        marker={"color": MODELS[3], "size": 10},
        showlegend=False,
        hoverinfo="x+y",
        cliponaxis=False,
    )


def roc_figure(evaluation: Evaluation, result: ModelResult) -> Figure:
    """Plot the ROC curve with the threshold on it or, for many classes, a curve for each of the commonest."""
    outcomes = result.outcomes
    assert outcomes.ranks is not None
    weights = evaluation.resampling.weights
    sizes = np.bincount(outcomes.truth, weights)
    commonest = np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), len(CLASSES))]
    codes = sorted(commonest) if outcomes.positive is None else [outcomes.positive]
    traces = []
    for code in codes:
        x, y = roc_points(outcomes.truth == code, outcomes.ranks[:, code], weights)
        colour = class_colour(code) if outcomes.positive is None else ACCENT
        traces.append(go.Scatter(x=x, y=y, mode="lines", name=_class_name(evaluation, code), line={"color": colour}))
    if result.threshold is not None:
        false_rate = 1 - (result.metrics["specificity"].value or 0)
        sensitivity = result.metrics["recall"].value or 0
        side = f"{'bottom' if sensitivity > 0.1 else 'top'} {'right' if false_rate < 0.6 else 'left'}"
        traces.append(_threshold_dot(false_rate, sensitivity, result.threshold, side))
    is_named = 1 < len(codes) <= _MOST_NAMED
    return figure(
        traces,
        xaxis={"title": "1 − specificity", **_RATE},
        yaxis={"title": "Sensitivity", **_RATE},
        shapes=[dashed_line(0, 1, 0, 1)],
        showlegend=is_named,
        margin={"t": 26 if is_named else 8},
    )


def roc_caption(evaluation: Evaluation) -> str:
    """Say how to read the ROC curve."""
    if evaluation.positive is not None:
        return "Each point is one threshold. The dashed line is a coin toss."
    is_cut = len(evaluation.cases.classes or ()) > len(CLASSES)
    classes = f"of the {len(CLASSES)} commonest classes" if is_cut else "class"
    return f"Each {classes} is set against the rest. The dashed line is a coin toss."


def distribution_title(result: ModelResult) -> str:
    """The title of the chart of the scores by outcome."""
    return "Probabilities by outcome" if result.outcomes.are_probabilities else "Scores by outcome"


def distribution_figure(evaluation: Evaluation, result: ModelResult) -> Figure:
    """Plot how the scores are spread in each class or, for many classes, among correct and wrong predictions."""
    outcomes = result.outcomes
    class_scores = result.predictions.answers.class_scores
    assert class_scores is not None
    weights = evaluation.resampling.weights
    if outcomes.positive is None:
        scores = class_scores[evaluation.rows].max(axis=1)
        subject = "the likeliest class"
        groups = [("correct", outcomes.losses == 0, ACCENT), ("wrong", outcomes.losses > 0, MODELS[3])]
    else:
        scores = class_scores[evaluation.rows, outcomes.positive]
        subject = _class_name(evaluation, outcomes.positive)
        groups = [(_class_name(evaluation, code), outcomes.truth == code, class_colour(code)) for code in (0, 1)]
    top = _axis_end(scores.max())
    bars = [
        go.Bar(
            x=top * (SCORE_EDGES[:-1] + SCORE_EDGES[1:]) / 2,
            y=score_distribution(scores[members], weights[members], top),
            name=name,
            marker={"color": translucent(colour, 0.65), "line": {"width": 0}},
            hoverinfo="y+name",
        )
        for name, members, colour in groups
    ]
    threshold = result.threshold
    kind = "Predicted probability of" if outcomes.are_probabilities else "Score for"
    return figure(
        bars,
        xaxis={"title": f"{kind} {subject}", "range": [0, top], "tickformat": ".1~%" if result.calibration else ""},
        yaxis={"title": "Share of its rows", "tickformat": ".0%", "hoverformat": ".1%"},
        shapes=[] if threshold is None else [dashed_line(threshold, threshold, 0, 1, yref="paper")],
        barmode="overlay",
        bargap=0.05,
    )


def distribution_caption(result: ModelResult) -> str:
    """Say how to read the chart of the scores by outcome."""
    if result.threshold is None:
        return "The less the two overlap, the better the model knows when it is wrong."
    return "The less the classes overlap, the better. The dashed line is the threshold."


def decision_figure(evaluation: Evaluation, result: ModelResult) -> Figure:
    """Plot the net benefit of the model, of acting on all cases and of acting on none, and mark the threshold."""
    counts = Counts.of(result.outcomes, evaluation.resampling.weights)
    prevalence = counts.detected + counts.missed
    thresholds = np.array([0, *(point.threshold for point in result.net_benefit)])
    model = 1000 * np.array([prevalence, *(point.model for point in result.net_benefit)])
    treat_all = 1000 * np.array([prevalence, *(point.treat_all for point in result.net_benefit)])
    curves: list[tuple[str, Any, dict[str, Any]]] = [
        ("The model", model, {"color": ACCENT, "width": 2.5}),
        (ACT_ON_ALL, treat_all, {"color": MODELS[2], "width": 1.5}),
        (ACT_ON_NONE, 0 * model, {"color": NEUTRAL, "width": 1.5}),
    ]
    traces = [go.Scatter(x=thresholds, y=y, mode="lines", name=name, line=line) for name, y, line in curves]
    top = max(1000 * prevalence, 1e-3)
    bottom = -0.15 * top
    threshold = result.threshold
    if threshold is not None and threshold < 1:
        own = 1000 * counts.net_benefit(threshold)
        bottom = min(bottom, 1.15 * own)
        traces.append(_threshold_dot(threshold, own, threshold, "top right" if threshold < 0.7 else "top left"))
    widest = max(thresholds[model > 0.02 * top].max(initial=0), threshold or 0)
    useful = result.useful_thresholds
    band = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "layer": "below", "line": {"width": 0}}
    shading = {"fillcolor": translucent(ACCENT, 0.08)}
    return figure(
        traces,
        xaxis={"title": "Threshold", "range": [0, _axis_end(1.2 * widest)]},
        yaxis={"title": "Net benefit per 1,000", "range": [bottom, 1.1 * top], "hoverformat": ",.1f"},
        shapes=[] if useful is None else [band | shading | {"x0": useful[0], "x1": useful[1]}],
        hovermode="x unified",
    )
