"""The Python and the command that reproduce the Model page."""

from typing import Any

from ...core.analysis.model.judging import Judging
from ...core.analysis.model.over_time import Periods
from ...core.analysis.model.subgroups import Subgroups
from ..widgets.recipe import Question, Recipe, RecipeWriter


def recipe(writer: RecipeWriter) -> Recipe:
    """Write the code that gives the page's scores."""
    analysis = writer.analysis
    judging = Judging(writer.workspace, analysis)
    threshold = analysis.cutoff(judging.key)
    subgroups = Subgroups(judging)
    by = {"by": list(subgroups.columns)}
    bands = {name: ",".join(texts) for name in subgroups.columns if (texts := subgroups.limit_texts(name))}
    keywords: dict[str, Any] = by | ({"bands": bands} if bands else {})
    periods = Periods(judging)
    if periods.column is not None and periods.column in (periods.chosen, analysis.table.rule.time):
        keywords["period"] = periods.column
    # Beside a model that must be trained, one that is scored as fitted has fewer rows than in the page's headline.
    alone: dict[str, Any] = {"compare": []} if judging.others else {}
    is_tuned = threshold is not None and threshold.tuned
    question = Question(
        "evaluate",
        "evaluate",
        keywords=keywords | (alone if analysis.table.roles.of_models else {}),
        flags=keywords,
        needs_saved="These scores rest on a threshold that was chosen on the validation set." if is_tuned else "",
        saved_flags=keywords,
        saved_keywords=keywords | alone,
    )
    return writer.asking(question)
