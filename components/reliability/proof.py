"""Whether the RU scores find this model's errors on this table, beside the model's own confidence."""

from typing import Any

from dash import Dash, Input, Output, State, html
from dash.exceptions import PreventUpdate

from ...core.workspace.analysis import Analysis
from ...core.workspace.reliability import Reliability
from ...core.workspace.workspace import Workspace
from ..figures.base import blank, graph
from ..figures.evaluation import PERFORMANCES, buckets_figure, set_aside_figure
from ..widgets import parts
from ..widgets.parts import Reference, card, columns, hint, inline, select
from ..wording.reliability import SCORE_TITLES, proof_answer

_OWN = "The model's own doubt"


def proof_card(analysis: Analysis) -> html.Section:
    kinds = ["mse"] if analysis.cases.classes is None else ["accuracy", "f1", "fpr", "fnr"]
    return card(
        html.P(id="proof-words", className="lead-in"),
        columns(*(graph(f"proof-{name}", 260) for name in ("ru", "own", "aside")), widths="repeat(3, minmax(0, 1fr))"),
        html.Div(id="proof-table"),
        hint(
            "The number on a bar is its count of cases. AUROC is the chance that an error scores higher than a good "
            "prediction: 0.5 is a coin toss. The correlation is over the bars, which flatters every score. These cases "
            "come from the same table; RU is at its best where new cases differ from the training data."
        ),
        title="Does it work on my data?",
        tools=[
            inline("Score", select("proof-score", SCORE_TITLES, "weak_ru")),
            inline("Against", select("proof-kind", {kind: PERFORMANCES[kind] for kind in kinds}, kinds[0])),
        ],
        name="proof",
    )


def register_proof(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("proof-words", "children"),
        *(Output(f"proof-{name}", "figure") for name in ("ru", "own", "aside")),
        Output("proof-table", "children"),
        Input("ru-ready", "data"),
        Input("proof-score", "value"),
        Input("proof-kind", "value"),
        State("analysis", "data"),
    )
    def show(ready: Any, score: str, kind: str, reference: Reference) -> tuple[Any, ...]:
        if not ready:
            raise PreventUpdate
        reliability = Reliability(workspace, workspace.current(**reference))
        if not reliability.model_job.done:
            return reliability.model_job.words, blank(), blank(), blank(), None
        found, titles = reliability.evaluations(), SCORE_TITLES | {"doubt": _OWN}
        ranked = reliability.regression or not reliability.predictor.model.gives_probabilities
        rows = [
            [
                titles[name],
                *("–" if value is None else f"{value:z.2f}" for value in (one.auroc, one.correlations[kind])),
            ]
            for name, one in found.items()
        ]
        return (
            proof_answer(reliability, SCORE_TITLES[score], found[score], found["doubt"]),
            buckets_figure(found[score], kind, SCORE_TITLES[score], 0),
            buckets_figure(found["doubt"], kind, _OWN + ", by rank" * ranked, 1),
            set_aside_figure(
                {SCORE_TITLES[score]: found[score], "Own doubt": found["doubt"]}, regression=reliability.regression
            ),
            parts.table(["", "Finds errors (AUROC)", f"Correlation with {PERFORMANCES[kind]}"], rows),
        )
