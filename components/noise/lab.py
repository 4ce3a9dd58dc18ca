"""The paper's experiment, rerun beside its printed results."""

from typing import Any

from dash import html

from ...core.noise.lab import SETUPS
from ...core.workspace.analysis import Analysis
from ...core.workspace.features.noise.curves import lab_job, run_lab
from ..widgets import parts
from ..widgets.cards import Drawn, View, draws
from ..widgets.charts import graph
from ..widgets.controls import edit, press
from ..widgets.page import Page
from ..widgets.parts import card, hint
from .figures import lab_figure

_CLOSE = 0.002


def _layout(analysis: Analysis) -> list[Any]:
    head = parts.page_head(PAGE.question, "Nine models on generated cases. None of your data is used.", marked=False)
    return [head, _frame()]


def _frame() -> html.Section:
    return card(
        hint(
            "The method comes from Anjum et al., who tried nine models on 1,000 generated cases. This reruns them, "
            "with the paper's own regression score, under which guessing the mean already scores about 0.96."
        ),
        show.status(),
        html.Div(id="lab-results", className="stack"),
        title="The experiment",
        tools=[press("Run the paper's experiment", edit(run_lab))],
        name="lab",
    )


@draws("lab-results")
def show(view: View) -> Drawn:
    if (job := lab_job(view.workspace, view.analysis)) is None:
        return {}
    view.needs(job, partial=True)
    if (found := job.so_far) is None:
        return {}
    pairs = list(zip(SETUPS, found.results, strict=False))
    rows = [
        [
            setup.title,
            setup.data,
            *(f"{area:.4f}" for area in (curve.train_auc, setup.printed_train, curve.auc, setup.printed_test)),
            "yes" if abs(curve.auc - setup.printed_test) <= _CLOSE else "no",
        ]
        for setup, result in pairs
        for curve in result.curves
    ]
    groups = {metric: [(s.title, r) for s, r in pairs if r.metric == metric] for metric in ("nmse", "f1")}
    charts = [graph(f"lab-{metric}", 260, lab_figure(group)) for metric, group in groups.items() if group]
    header = ["Model", "Data", "Train area", "Printed", "Test area", "Printed", f"Test within {_CLOSE}"]
    return {"lab-results": [parts.table(header, rows), parts.columns(*charts, widths="1fr 1fr")]}


PAGE = Page(
    "Lab", "Does the noise paper's experiment come out as printed?", _layout, None, cards=(show,), any_revision=True
)
