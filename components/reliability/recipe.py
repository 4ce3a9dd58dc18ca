"""The RU scores, outside the app."""

import msgspec

from ...core import RUScorer
from ...core.workspace.features.reliability.scores import Reliability
from ..widgets.recipe import Recipe, RecipeWriter, call


def recipe(writer: RecipeWriter) -> Recipe:
    reliability = Reliability(writer.workspace, writer.analysis)
    if reliability.trained_on != "pool":
        return writer.whole("These scores rest on your subset.")
    if writer.analysis.has_unfair_split:
        return writer.whole("These scores rest on the split that this analysis keeps.")
    options = writer.options(RUScorer, msgspec.structs.asdict(reliability.settings) | writer.task)
    group = ", group=table.groups[split.pool]" if writer.analysis.table.rule.has_groups else ""
    lines = (
        f"split = table.split(random_state={writer.analysis.choices.seed})",
        f"scorer = {call('RUScorer', [], options)}",
        f"scorer.fit(table.X.iloc[split.pool], table.y.iloc[split.pool]{group})",
        "scores = scorer.score_cases(table.X.iloc[split.unseen])",
        'print(scores.nlargest(10, "weak_ru"))',
    )
    remark = f"{writer.where} This gives the RU scores; “Export scores” adds the verdicts and the model's answers."
    return Recipe(writer.script(["RUScorer"], *lines), None, writer.where if writer.portable else remark.strip())
