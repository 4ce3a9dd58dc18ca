"""The Compare tab: several models on the same rows."""

from functools import partial
from typing import Any

from dash import html

from ...core.analysis.model.comparison_text import comparison_answer, comparison_caption
from ...core.analysis.model.judging import Judging
from ...core.analysis.model.operations import select_disagreements, set_compared, set_robustness
from ...core.analysis.model.robustness import Robustness
from ...core.evaluation.model_result import ModelResult
from ...core.evaluation.result import Comparison, Evaluation
from ...core.words import counted
from ..widgets import controls, parts
from ..widgets.cards import Drawn, View, draws
from ..widgets.controls import edit, link, press
from ..widgets.parts import card, hint, menu
from .tables import models_table
from .tabs import TAB


def frame() -> list[Any]:
    """The tab's empty card."""
    body = (
        show.status(),
        html.Div(id="model-compared", className="stack tight"),
    )
    return [
        card(
            *body,
            title="Comparison with other models",
            manual="models.md#comparing-models",
            tools=[menu("Choose models", html.Div(id="model-others")), html.Div(id="model-robustness")],
        )
    ]


@draws("model-compared", "model-others", "model-robustness", tab=TAB)
def show(view: View, tab: str) -> Drawn:
    """Draw the choice of models and, once they have predicted, the comparison."""
    if tab != "compare":
        return {}
    judging = Judging(view.workspace, view.analysis)
    options = {key: title for key, title in view.analysis.models.items() if key != judging.key}
    asked = judging.settings.robustness
    drawn: Drawn = {
        "model-others": controls.checks("Models to compare", edit(set_compared), options, judging.others),
        "model-robustness": press(
            "Compare only the scores" if asked else "Also compare by noise tolerance and Model Sureness",
            edit(set_robustness, value=not asked),
        ),
    }
    jobs = [job for job in judging.other_jobs.values() if not isinstance(job, str)]
    waiting = [job for job in jobs if not view.needs(job) and job.active]
    if not view.follows(judging.job) or waiting:
        return drawn
    evaluation = judging.together()
    keys = list(judging.answered)
    robustness = Robustness(judging)
    for job in robustness.jobs():
        view.needs(job, partial=job is robustness.sureness)
    first, *others = evaluation.models
    comparisons = [evaluation.compare(first, other) for other in others]
    return drawn | {
        "model-compared": [
            *map(partial(_sentence, evaluation), others, comparisons, keys[1:]),
            models_table(evaluation, robustness, keys) if others or robustness.keys else None,
            hint(_caption(evaluation, comparisons)),
            parts.notes(job for job in judging.other_jobs.values() if isinstance(job, str)),
        ]
    }


def _sentence(evaluation: Evaluation, other: ModelResult, comparison: Comparison, key: str) -> html.P:
    """Say how another model differs from the first, with a link that selects the rows on which they disagree."""
    first = evaluation.models[0]
    rows = comparison.disagreements
    select = link(counted(len(rows), "row"), edit(select_disagreements, other=key), title="Select them")
    differ = " They differ most on " if evaluation.cases.classes is None else " They disagree on "
    return html.P([comparison_answer(evaluation, first, other), differ, select, "."])


def _caption(evaluation: Evaluation, comparisons: list[Comparison]) -> str:
    """Say how to read the table, or how to get one."""
    if not comparisons:
        return "Use “Choose models” to see which model is better, and on which rows they disagree."
    sentences = [comparison_caption(evaluation), "A clear difference is in colour."]
    differences = [score for comparison in comparisons for score in comparison.differences.values()]
    if any(score.low is None and score.value is not None for score in differences):
        sentences += ["A difference without an interval rests on too few rows.", *evaluation.thin_class_notes]
    return " ".join(sentences)
