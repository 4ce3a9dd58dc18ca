"""The page's answer: how many unseen cases get a warning, and whether the model errs on those."""

from ...core.words import quoted
from ...core.workspace.analysis import Analysis
from ...core.workspace.features.reliability.scores import Reliability
from ..widgets.cards import Drawn, View, draws, waiting_words
from ..widgets.parts import notes
from .text import reliability_answer


@draws("ru-answer", "ru-notes")
def show(view: View) -> Drawn:
    reliability = Reliability(view.workspace, view.analysis)
    if unfinished := [job for job in reliability.needs() if not view.needs(job)]:
        return {"ru-answer": waiting_words(unfinished[0])}
    return {
        "ru-answer": reliability_answer(reliability.warnings(), reliability.regression),
        "ru-notes": notes([*reliability.search_job.result.notes, *_borrowed(view.analysis)]),
    }


def _borrowed(analysis: Analysis) -> list[str]:
    cases = analysis.cases
    others = [
        cases.raw.columns[place]
        for place in analysis.model(analysis.model_key).columns or ()
        if place not in cases.raw_features
    ]
    if not others:
        return []
    return [f"Your pipeline also gets {quoted(others)}. A case that is no row of the table has row 0's values there."]
