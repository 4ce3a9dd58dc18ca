"""The report's section on manual review, the scope of use, new data and the RU maps."""

from typing import Any

import numpy as np
from dash import html

from ...core.analysis.reliability import new_text, scope_text
from ...core.analysis.reliability import referral_text as text
from ...core.analysis.reliability.error_text import rounded_error
from ...core.analysis.reliability.maps import grid_points, map_features
from ...core.analysis.reliability.queries import NewData, unseen_queries
from ...core.analysis.reliability.scores import Reliability
from ...core.analysis.shared.answers import judged_for
from ...core.analysis.workspace import Workspace
from ...core.errors import InputError
from ...core.reliability.maps import MapGrid
from ...core.risk.drift import FEWEST
from ...core.risk.words import risk_name
from ...core.splits.structured import splitter_of
from ...core.storage.state import AnalysisState
from ...core.words import capital
from ..widgets import parts
from ..widgets.discretion import WITHHELD, Discretion
from ..widgets.legends import class_legend
from ..widgets.parts import hint
from ..widgets.sections import Section, captioned, on_subset, row_table, side_by_side
from .figures import referral_figure
from .over_time import over_time_section
from .plane import MAX_DOTS, Plane
from .ranked_rows import prediction_words, verdict_words
from .text import unseen_words

_RISKIEST = 15
_CLASSES_LISTED = 12


def section(workspace: Workspace, analysis: AnalysisState, rows: bool) -> Section:
    """Build the section. Single rows are shown only with `rows`."""
    discretion = Discretion(analysis, rows)
    reliability = Reliability(workspace, analysis)
    referral = reliability.referral
    risk = risk_name(referral.is_number)
    policy = text.policy_and_outcome(referral)
    header, classes = text.class_rows(referral, analysis)
    model = analysis.model(analysis.model_key)
    of_columns = model.notes if model.only_predictions else ()
    body = [
        html.P(f"Each prediction's {risk} is estimated from rows that the model was not trained on. {policy}"),
        on_subset(workspace, analysis),
        parts.notes([*of_columns, *referral.policy_notes, *referral.risk_notes]),
        parts.tiles(text.referral_tiles(referral)),
        captioned(
            "referral",
            230,
            referral_figure(referral),
            text.curves_caption(referral),
        ),
        parts.table(header, classes[:_CLASSES_LISTED]) if classes else None,
        hint(f"The first {_CLASSES_LISTED} of {len(classes)} classes.") if len(classes) > _CLASSES_LISTED else None,
        *_scope(reliability, discretion),
        *_new_data(reliability, discretion),
        *_maps(reliability, discretion),
    ]
    if rows:
        unseen = unseen_queries(reliability)
        listed = unseen.report.iloc[referral.order(unseen.assessed)]
        risks = (
            rounded_error(None if out else one, referral.is_number)
            for one, out in listed[["risk", "outside"]].to_numpy()[:_RISKIEST]
        )
        more = {
            "Verdict": verdict_words(listed),
            "Prediction": prediction_words(analysis, listed[:_RISKIEST]),
            capital(risk): list(risks),
        }
        body += row_table(
            f"The first {unseen_words(reliability)} to review", analysis, listed["row"].to_numpy(), _RISKIEST, **more
        )
    scored = judged_for(analysis, [analysis.model_key])
    if scored.folds is None and len(scored.rows) > len(analysis.split.held_out):
        policy += " Review is measured on fewer rows than the model's scores, since the others served to set it up."
    return Section(text.referral_answer(referral), body, front=[hint(policy)])


def _scope(reliability: Reliability, discretion: Discretion) -> list[Any]:
    """Present the scope of use with its blocks, or say why there is none."""
    own = reliability.scope_of_use
    title = html.H3("Scope of use: where the model may decide alone", id="report-scope")
    try:
        scope = own.scope
    except InputError as error:
        return [title, hint(str(error))]
    answer = html.P(f"{scope_text.scope_answer(own)} {scope_text.evidence_words(own)}")
    if not scope.is_guaranteed:
        return [title, answer]
    unused = "This is an alternative to the review policy above, which does not use it."
    header, blocks = scope_text.block_rows(own, discretion.rule)
    inside = scope.tester.matcher.members(scope.blocks, own.analysis.cases.values)
    for block, matched in zip(blocks, inside, strict=True):
        if not discretion.has_enough(np.flatnonzero(matched)):
            block[1] = WITHHELD
    return [
        title,
        answer,
        None if reliability.policy.scope else html.P(unused, className="hint above"),
        parts.table(header, blocks, "scope-blocks"),
        hint(f"{scope_text.reading_words(own)} {scope_text.testing_words(own)}"),
        None if reliability.policy.scope else parts.notes(scope_text.scope_notes(own)),
    ]


def _new_data(reliability: Reliability, discretion: Discretion) -> list[Any]:
    if (new := NewData.of(reliability)) is None:
        return []
    title = html.H3(f"New cases: {new.table.title}", id="report-new-data")
    if not new.judging.done:
        return [title, hint(new.judging.words)]
    found = new.check
    moves = new_text.move_rows(found) if found.rows >= FEWEST else []
    for move in moves:
        column, values = move[:2]
        move[1] = WITHHELD if discretion.conceals(column) else discretion.sentence(values, column)
    return [
        title,
        html.P(" ".join(say(found) for say in (new_text.check_answer, new_text.drift_answer, new_text.error_answer))),
        parts.notes(found.own_notes),
        parts.table(new_text.MOVE_HEADER, moves) if moves else None,
        *over_time_section(new, discretion),
    ]


def _maps(reliability: Reliability, discretion: Discretion) -> list[Any]:
    analysis = reliability.analysis
    rows = discretion.rows
    concealed = list(filter(discretion.conceals, analysis.table.features))
    if len(analysis.table.features) - len(concealed) < 2:
        return []
    features = map_features(analysis, without=concealed)
    if features[0] == features[1]:
        return []
    cases = analysis.cases
    map_points = grid_points(reliability, features, None)
    assert isinstance(map_points.points, MapGrid)
    plane = Plane(cases, cases.values[:, list(features)], features, map_points.points, discretion)
    dots = splitter_of(cases).sample(reliability.training.rows, MAX_DOTS)

    def panel(score: str, caption: str) -> html.Figure:
        layer = map_points.layer(score)
        assert layer is not None
        traces = plane.scores(layer, dots, None) if rows else [plane.shading(layer)]
        return captioned(score, 225, plane.figure([*traces, *plane.boundary(map_points.deciding_scores)]), caption)

    words = "The maps use only these two features; the verdicts use all." if len(cases.schema.names) > 2 else ""
    if map_points.class_scores is not None:
        words += " The line is the decision boundary of the model, refitted to these two."
    return [
        html.H3("Representation and uncertainty (RU): where the training data is thin or mixed"),
        side_by_side(
            panel("weak_ru", "Shaded where similar cases are few, or disagree (weakRU)."),
            panel("strong_ru", "Shaded where similar cases are few, and disagree (strongRU)."),
        ),
        html.Div(["Dots are training rows.", class_legend(analysis)], className="legend") if rows else None,
        hint(words + plane.cropping),
    ]
