"""The report's parts on the model's scores: for the first page, and with their charts for the model's section."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from dash import html

from ...core.analysis.model.benefit_text import DECISION_CURVE_CAPTION, benefit_answer
from ...core.analysis.model.judging import Judging
from ...core.analysis.model.text import (
    CALIBRATION_CAPTION,
    RESIDUALS_CAPTION,
    calibration_answer,
    is_miscalibrated,
    positive_class_words,
    whole_percent,
)
from ...core.analysis.shared.score_words import interval_words, rounded_words
from ...core.evaluation.model_result import ModelResult
from ...core.evaluation.result import Evaluation
from ...core.evaluation.scores import IDEALS, TITLES
from ...core.storage.state import AnalysisState
from ...core.words import listed
from ..widgets import parts
from ..widgets.parts import hint
from ..widgets.sections import captioned, side_by_side
from ..widgets.terms import explained
from .curves import (
    decision_figure,
    distribution_caption,
    distribution_figure,
    distribution_title,
    has_curves,
    roc_caption,
    roc_figure,
)
from .figures import calibration_figure, residuals_figure
from .tables import confusion_table, counts_table, scores_table

_CHART_HEIGHT = 220
_FEWEST_MISSED = 5


def first_page_part(judging: Judging) -> list[Any]:
    """The scores that are signed for, and what their reader must know."""
    evaluation = judging.alone()
    [result] = evaluation.models
    tables = [_short_table(title, result, names) for title, names in _signed_scores(result).items()]
    about = [positive_class_words(evaluation, result), _prevalence_words(evaluation, result)]
    if result.outcomes.classes and not result.calibration:
        about.append(calibration_answer(result))
    if evaluation.cases.weights is not None:
        about.append("The scores are weighted.")
    about += evaluation.thin_class_notes
    return [
        html.Div(list(filter(None, tables)), className="signed-scores"),
        hint(" ".join(filter(None, about))),
        _missed(judging.analysis, result.confusion or []),
        html.P(html.B(calibration_answer(result))) if is_miscalibrated(result) else None,
    ]


def _signed_scores(result: ModelResult) -> dict[str, Sequence[str]]:
    """The names of the first page's scores, under the title of their table."""
    if not result.outcomes.classes:
        return {"Error": ["mean_absolute_error", "root_mean_squared_error", "r2"], "Calibration": list(IDEALS)}
    ranking = "Discrimination and calibration" if result.calibration else "Discrimination"
    has_threshold = result.cutoff is not None or (result.threshold is not None and result.calibration)
    decisions = "At the threshold" if has_threshold else "Decisions"
    rates = ["recall", "specificity", "precision", "npv"]
    if result.outcomes.positive is None:
        rates = ["accuracy", "recall", "precision"]
    return {ranking: ["roc_auc", *IDEALS, "brier_score"], decisions: rates}


def _short_table(title: str, result: ModelResult, names: Sequence[str]) -> html.Div | None:
    """Some scores with their intervals, or None if the model has none of them."""
    rows = []
    for name in names:
        score = result.metrics.get(name)
        if score is None or score.value is None:
            continue
        ideal = html.Small(f" (ideal {IDEALS[name]:g})") if name in IDEALS else None
        rows.append([[explained(TITLES[name]), ideal], html.B(rounded_words(name, score)), interval_words(name, score)])
    return parts.table([title, "", explained("95% CI")], rows) if rows else None


def _prevalence_words(evaluation: Evaluation, result: ModelResult) -> str:
    """Say how common the positive class is, on which precision and NPV depend."""
    outcomes = result.outcomes
    if outcomes.positive is None:
        return ""
    prevalence = np.average(outcomes.truth == outcomes.positive, weights=evaluation.resampling.weights)
    return f"Of these rows, {whole_percent(float(prevalence))} are positive."


def _missed(analysis: AnalysisState, confusion: list[list[int]]) -> html.P | None:
    """Name the classes that the model mostly misses, which a high accuracy can hide."""
    missed = [
        f"{name} ({row[code]:,} of {sum(row):,} detected)"
        for code, (name, row) in enumerate(zip(analysis.class_names, confusion, strict=True))
        if sum(row) >= _FEWEST_MISSED and 2 * row[code] < sum(row)
    ]
    return html.P(html.B(f"The model misses most rows of {listed(missed, limit=3)}.")) if missed else None


def scores_part(judging: Judging, *, dots: bool) -> list[Any]:
    """All the scores, and the charts and counts that apply to this model. With `dots`, a chart may show single rows."""
    evaluation = judging.alone()
    [result] = evaluation.models
    body = [html.Div(scores_table(evaluation), id="report-scores"), parts.notes(evaluation.score_notes)]
    if result.confusion is None:
        return [*body, captioned("residuals", _CHART_HEIGHT, residuals_figure(result, dots=dots), RESIDUALS_CAPTION)]
    charts = _charts(evaluation, result)
    body += [side_by_side(*charts[start : start + 2]) for start in range(0, len(charts), 2)]
    confusion = confusion_table(judging.analysis.class_names, result.confusion)
    if evaluation.positive is None:
        return [*body, html.H3("Confusion matrix"), confusion]
    sentences = [positive_class_words(evaluation, result), _threshold_reason(judging), benefit_answer(result)]
    return [
        *body,
        html.H3("The model's decisions", id="report-threshold"),
        html.P(" ".join(filter(None, sentences)), className="above"),
        counts_table(evaluation, result),
        confusion,
        hint(f"The first table is rounded. The second counts the {len(evaluation.rows):,} {evaluation.judged.words}."),
    ]


def _charts(evaluation: Evaluation, result: ModelResult) -> list[html.Figure]:
    """The ROC curve, the calibration plot, the scores by outcome and the decision curve, as far as they exist."""
    charts = {}
    if has_curves(result):
        charts["roc"] = ("ROC curve", roc_figure, roc_caption(evaluation))
    if result.calibration:
        caption = f"{calibration_answer(result)} {CALIBRATION_CAPTION}"
        charts["calibration"] = ("Calibration plot", calibration_figure, caption)
    if has_curves(result):
        charts["distribution"] = (distribution_title(result), distribution_figure, distribution_caption(result))
    if result.net_benefit:
        charts["decision"] = ("Decision curve", decision_figure, DECISION_CURVE_CAPTION)
    return [
        captioned(name, _CHART_HEIGHT, draw(evaluation, result), [html.B(f"{title}. "), caption])
        for name, (title, draw, caption) in charts.items()
    ]


def _threshold_reason(judging: Judging) -> str:
    """Say why the threshold was chosen, if it has a reason that still holds."""
    kept = judging.analysis.cutoff(judging.key)
    if not kept or not kept.why or judging.analysis.cutoff_is_outdated(judging.key):
        return ""
    rows_used = "other rows" if judging.alone().judged.folds is None else "the cross-validated predictions"
    return f"It was chosen on {rows_used}, where {kept.why}."
