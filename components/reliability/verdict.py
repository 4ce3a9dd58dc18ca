"""The chosen case's verdict in brief, with the way to the Case page."""

from dash import dcc, html

from ...core.analysis.case.subject import Subject
from ...core.analysis.case.support import support_for
from ...core.analysis.case.text import prediction_words
from ...core.analysis.case.verdict import verdict_on
from ...core.analysis.reliability.cases import current_case
from ...core.analysis.reliability.scores import Reliability
from ...core.analysis.shared.axes import line_of
from ...core.storage.state import AnalysisState
from ..widgets import pickers
from ..widgets.cards import Drawn, View, draws
from ..widgets.parts import card, config
from ..widgets.terms import explained
from .tabs import TAB


def frame(analysis: AnalysisState) -> html.Section:
    """Lay out the card with the chosen case's verdict."""
    to_the_page = dcc.Link("Explain this case", href=f"./case?analysis={analysis.id}", className="tool primary")
    body = html.Div(id="ru-verdict", role="status")
    return card(show.status(), body, title="The chosen case", tools=[html.Div(id="ru-row"), to_the_page])


@draws("ru-verdict", "ru-row", "ru-parcoords.data-config", on=("case",), tab=TAB)
def show(view: View, tab: str) -> Drawn:
    """Draw the verdict, and the lines of the case and its neighbours in the chart."""
    analysis = view.analysis
    reliability = Reliability(view.workspace, analysis)
    is_trained = view.follows(reliability.policy_job)
    if not view.follows(reliability.search_job) or (case := current_case(reliability)) is None:
        return {}
    subject = Subject.of(analysis, case)
    verdict = verdict_on(analysis, reliability.referral, subject) if is_trained else None
    support = support_for(reliability, subject, None if verdict is None else verdict.why_outside)
    if verdict is None:
        words = [html.P(f"{subject.title}. {support.tally} {reliability.policy_job.words}")]
    else:
        words = [
            html.P(explained(verdict.words), className=f"verdict {verdict.tone}"),
            html.P(f"{prediction_words(subject, verdict)} {'' if verdict.why_outside else support.tally}"),
        ]

    chart = config()
    if tab == "case" or "case" in view.changed:
        neighbours = support.evidence.neighbors.tolist()
        chart = config(
            highlight={"values": line_of(analysis, subject.values), "row": case.row, "neighbours": neighbours}
        )
    return {"ru-verdict": words, "ru-row": pickers.row_picker(case), "ru-parcoords.data-config": chart}
