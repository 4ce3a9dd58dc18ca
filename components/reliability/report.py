"""The report's section on which predictions can be trusted."""

from typing import Any

from dash import html

from ...core.reliability.maps import Grid
from ...core.words import capital, listed, number
from ...core.workspace.analysis import Analysis
from ...core.workspace.features.reliability.maps import grid_canvas, map_features
from ...core.workspace.features.reliability.queries import unseen_queries
from ...core.workspace.features.reliability.scores import VERDICTS, Reliability
from ...core.workspace.workspace import Workspace
from ..widgets import parts
from ..widgets.legends import class_legend
from ..widgets.parts import hint
from ..widgets.sections import Section, captioned, on_subset, row_table, side_by_side
from .figures import set_aside_figure
from .plane import MAX_DOTS, Plane
from .text import found_by_class, model_answer, proof_answer, reliability_answer, warnings_meaning

_RISKIEST = 15


def section(workspace: Workspace, analysis: Analysis, rows: bool) -> Section:
    reliability = Reliability(workspace, analysis)
    unseen = unseen_queries(reliability)
    verdicts, found, settings = unseen.report["verdict"].to_numpy(), reliability.evaluations(), reliability.settings

    def tile(verdict: str) -> tuple[str, str, str]:
        errors = reliability.errors[verdicts == verdict]
        if not len(errors):
            return capital(verdict), "0", ""
        if reliability.regression:
            return capital(verdict), f"{len(errors):,}", f"off by {number(errors.mean())} on average"
        return capital(verdict), f"{len(errors):,}", f"{errors.sum():,.0f} predicted wrongly"

    compared = {"weakRU": found["weak_ru"], "The model's own doubt": found["doubt"]}
    riskiest = unseen.by_risk
    body = [
        html.P(
            f"Each unseen case is set beside the {reliability.vicinities.search.k} training cases most like it. It is "
            "unusual if those lie far away, and ambiguous if they disagree. weakRU is the chance of at least one, and "
            f"brings caution from {settings.caution:g}. strongRU is the chance of both, and from {settings.danger:g} "
            "the prediction should not be relied on. A number far outside the training range also brings caution."
        ),
        on_subset(workspace, analysis),
        parts.tiles(map(tile, VERDICTS)),
        _by_class(reliability),
        *_maps(reliability, rows),
        html.H3("Do the warnings find the errors?"),
        html.P(proof_answer(reliability, "weakRU", found["weak_ru"], found["doubt"])),
        captioned(
            "aside", 220, set_aside_figure(compared, regression=reliability.regression),
            "The error that remains when the riskiest cases go to a person instead; the sooner it falls, the better. "
            "AUROC is the chance that an error scores higher than a good prediction: 0.5 is a coin toss.",
        ),
    ]  # fmt: skip
    if rows:
        said = unseen.report["prediction"].iloc[riskiest[:_RISKIEST]]
        more = {
            "Verdict": list(verdicts[riskiest]),
            "Model says": list(map(number if reliability.regression else str, said)),
        }
        body += row_table("The riskiest unseen cases", analysis, unseen.rows[riskiest], _RISKIEST, **more)
    meaning = warnings_meaning(found["weak_ru"])
    return Section(
        reliability_answer(reliability.warnings(), reliability.regression), body, meaning, model_answer(reliability)
    )


def _by_class(reliability: Reliability) -> html.P | None:
    if reliability.regression:
        return None
    counts = zip(reliability.analysis.class_names, found_by_class(reliability), strict=True)
    said = [f"{found:,} of {total:,} for {name}" for name, (found, total) in counts if total]
    return hint(f"Unseen cases that the model gets right: {listed(said, limit=12)}.")


def _maps(reliability: Reliability, rows: bool) -> list[Any]:
    analysis, features = reliability.analysis, map_features(reliability.analysis)
    if features[0] == features[1]:
        return []
    cases, canvas = analysis.cases, grid_canvas(reliability, features, None)
    assert isinstance(canvas.points, Grid)
    plane = Plane(cases, cases.values[:, list(features)], features, canvas.points)
    dots = cases.splitter.sample(reliability.training.rows, MAX_DOTS)

    def panel(score: str, caption: str) -> html.Figure:
        layer = canvas.layer(score)
        assert layer is not None
        traces = plane.scores(layer, dots, None) if rows else [plane.shading(layer)]
        return captioned(score, 260, plane.figure([*traces, *plane.boundary(canvas.deciding_scores)]), caption)

    words = "The maps know only these two features; the verdicts use all." if len(cases.schema.names) > 2 else ""
    if canvas.class_scores is not None:
        words += " The line is where the model, fitted to these two, changes its answer."
    return [
        side_by_side(
            panel("weak_ru", "weakRU: shaded where a case is unusual or ambiguous."),
            panel("strong_ru", "strongRU: shaded where it is both."),
        ),
        html.Div(["Dots are training cases.", class_legend(analysis)], className="legend") if rows else None,
        hint(words + plane.cropping),
    ]
