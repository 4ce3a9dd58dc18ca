"""The page's answer, and its first tab: the leading scores, their charts, the other scores and the confusion matrix."""

from typing import Any

from dash import html

from ...core.analysis.model import operations
from ...core.analysis.model.judging import Judging
from ...core.analysis.model.text import CALIBRATION_CAPTION, RESIDUALS_CAPTION, calibration_answer, model_answer
from ...core.analysis.workspace import Workspace
from ...core.evaluation.model_result import ModelResult
from ...core.evaluation.result import Evaluation
from ...core.models.describe import is_bare
from ...core.reading.values import label
from ...core.storage.state import AnalysisState
from ..widgets import controls, parts, pickers
from ..widgets.cards import Drawn, View, draws, waiting_words
from ..widgets.charts import Figure, graph
from ..widgets.controls import edit, link, press
from ..widgets.parts import card, columns, hint
from ..widgets.terms import explained
from .curves import distribution_caption, distribution_figure, distribution_title, has_curves, roc_caption, roc_figure
from .figures import calibration_figure, residuals_figure
from .tables import confusion_table, leading_scores, score_tiles, scores_table

_CHART_HEIGHT = 240


def frame() -> list[Any]:
    """The tab's empty frame. Which cards it gets depends on what the model gives."""
    return [html.Div(id="model-scores", className="stack")]


@draws("model-pickers")
def show_pickers(view: View) -> Drawn:
    """Draw the choices of the model, of raw columns and of the positive class."""
    analysis = view.analysis
    shown = list[Any]()
    given = analysis.own_models.get(analysis.model_key)
    if given is not None and is_bare(given):
        shown.append(controls.checkbox("Raw columns", edit(operations.set_raw), analysis.choices.raw))
    if analysis.positive is not None:
        names = dict(zip(map(label, analysis.cases.classes or ()), analysis.class_names, strict=True))
        shown.append(
            parts.inline(
                explained("Positive class"),
                controls.select("Positive class", edit(operations.set_positive), names, analysis.positive),
            )
        )
    return {"model-pickers": [pickers.model_picker(analysis), *shown]}


def answer(workspace: Workspace, analysis: AnalysisState) -> str:
    """The page's headline."""
    evaluation = Judging(workspace, analysis).alone()
    return model_answer(evaluation, evaluation.models[0])


@draws("model-answer", "model-scores")
def show(view: View) -> Drawn:
    """Draw the headline and the Scores tab."""
    judging = Judging(view.workspace, view.analysis)
    if not view.needs(judging.job):
        return {"model-answer": waiting_words(judging.job)}
    evaluation = judging.alone()
    [result] = evaluation.models
    leading = [card(score_tiles(result)), _charts(evaluation, result)] if has_curves(result) else []
    in_tiles = leading_scores(result) if leading and result.corrected_metrics is None else []
    scores = card(
        scores_table(evaluation, without=in_tiles),
        html.Div(parts.notes(evaluation.score_notes), id="model-notes"),
        title="Other scores" if in_tiles else "Scores",
        manual="validation.md#scores",
    )
    errors = _residuals(result) if result.confusion is None else _confusion(view.analysis, evaluation, result.confusion)
    return {
        "model-answer": model_answer(evaluation, result),
        "model-scores": [*leading, columns(scores, errors, widths="minmax(0, 3fr) minmax(0, 2fr)")],
    }


def _charts(evaluation: Evaluation, result: ModelResult) -> html.Div:
    """The ROC curve, the calibration if there are probabilities, and the scores by outcome."""

    def chart(name: str, title: str, drawn: Figure, caption: str, section: str) -> html.Section:
        return card(graph(name, _CHART_HEIGHT, drawn), hint(caption), title=title, manual=f"validation.md#{section}")

    charts = [
        chart("model-roc", "ROC curve", roc_figure(evaluation, result), roc_caption(evaluation), "discrimination")
    ]
    if result.calibration:
        caption = f"{calibration_answer(result)} {CALIBRATION_CAPTION}"
        charts.append(chart("model-fit", "Calibration", calibration_figure(evaluation, result), caption, "calibration"))
    spread = distribution_figure(evaluation, result)
    charts.append(
        chart("model-spread", distribution_title(result), spread, distribution_caption(result), "discrimination")
    )
    return columns(*charts, widths=f"repeat({len(charts)}, minmax(0, 1fr))")


def _residuals(result: ModelResult) -> html.Section:
    """The card with a numeric target's residuals."""
    select = press("Select the 10% with the largest errors", edit(operations.select_worst))
    return card(
        graph("model-fit", 300, residuals_figure(result)),
        hint(RESIDUALS_CAPTION),
        html.Div(select, id="model-errors"),
        title="Residuals",
        manual="validation.md#calibration",
    )


def _confusion(analysis: AnalysisState, evaluation: Evaluation, counts: list[list[int]]) -> html.Section:
    """The card with the confusion matrix, whose cells select their rows."""
    names = analysis.class_names

    def cell(text: str, truth: int, predicted: int) -> html.Button:
        title = f"Select the rows that are {names[truth]}, and predicted as {names[predicted]}"
        return link(text, edit(operations.select_cell, truth=truth, predicted=predicted), title=title)

    caption = f"Counts of the {len(evaluation.rows):,} {evaluation.judged.words}. Click a number to select its rows."
    return card(confusion_table(names, counts, cell), hint(caption), title="Confusion matrix", name="model-errors")
