"""A list of cases in the order of review: those of an uploaded file, or the rows that the model is evaluated on."""

from functools import partial
from typing import Any

import dash_ag_grid as dag
import dash_bootstrap_components as dbc
import numpy as np
import pandas as pd
from dash import html

from ...core.analysis.reliability.error_text import rounded_error
from ...core.analysis.reliability.queries import (
    NewData,
    Queries,
    change_scoring,
    exported_queries,
    scored_queries,
    selected_queries,
)
from ...core.analysis.reliability.scores import Reliability
from ...core.analysis.shared.axes import line_of
from ...core.analysis.shared.row_words import ROWS_COUNT_FROM_ZERO, id_column
from ...core.analysis.shared.rows import with_codes_marked
from ...core.analysis.shared.steps import Steps
from ...core.analysis.workspace import Workspace
from ...core.arrays import Rows
from ...core.reading.values import label
from ...core.risk.words import OUTSIDE, risk_name
from ...core.storage.state import AnalysisState
from ...core.words import capital, number
from ..widgets import views
from ..widgets.cards import Drawn, View, draws
from ..widgets.controls import edit, select
from ..widgets.downloads import Download
from ..widgets.parts import card, config, inline
from .tabs import TAB
from .text import SCORE_TITLES, unseen_words

_LISTED = 300
_DRAWN = 100
_COLUMNS = 25
_REASONS = "Reasons in the export"
_REASONS_OFFERED = 5
_UNLIKE = "unlike the training data"
_REVIEW = "manual review"
_WIDTHS = {"row": 84, "verdict": 190, "reason": 420}


@Download
def scores_table(workspace: Workspace, analysis: AnalysisState) -> pd.DataFrame:
    """Build the export of every case with its verdict and RU scores."""
    return exported_queries(Reliability(workspace, analysis))


def frame(analysis: AnalysisState) -> html.Section:
    """Lay out the card with the list."""
    options = {**views.GRID_OPTIONS, "suppressNoRowsOverlay": True, "animateRows": False}
    grid = dag.AgGrid(
        id="ru-many",
        columnDefs=[],
        rowData=[],
        getRowId="'' + params.data.row",
        dashGridOptions=options,
        style={"height": 280},
    )
    drawing = dbc.Checkbox(id="many-drawn", label="Draw them in the chart below", value=True)
    return card(
        views.remote("many-lines"),
        show.status(),
        show_reasons.status(),
        grid,
        html.P(id="many-listing", className="hint"),
        title="Rows in the order of review",
        heading_id="many-title",
        manual="referral.md#new-data",
        tools=[
            html.Div(drawing, id="many-drawing", hidden=True),
            html.Div(id="many-reasons", className="tools"),
            scores_table.button("Export verdicts", analysis, "verdicts.csv"),
        ],
        name="many",
    )


@draws(
    *("many-listing", "many-drawing.hidden", "many-lines.data-config", "ru-many.columnDefs", "ru-many.rowData"),
    "many-title",
    steps="selection.data",
    in_chart="many-drawn.value",
    tab=TAB,
)
def show(view: View, steps: Steps, in_chart: bool, tab: str) -> Drawn:
    """Draw the list of the selected cases and, for a file, their lines in the parallel coordinates."""
    analysis = view.analysis
    reliability = Reliability(view.workspace, view.analysis)
    new = NewData.of(reliability)
    source = "This table's own rows" if new is None else f"The rows of {new.table.title}"
    drawn: Drawn = {"many-drawing.hidden": new is None, "many-title": f"{source}, in the order of review"}
    if tab != "many" or not all(map(view.follows, reliability.needs())):
        return drawn
    if new and not (view.follows(new.judging) and view.needs(new.measuring)):
        return drawn
    queries = scored_queries(reliability)
    ranked = reliability.referral.order(queries.assessed)
    chosen = selected_queries(view.workspace, analysis, queries, steps)
    whose = f"rows of {queries.name}" if new else f"{unseen_words(reliability)} of this table"
    listing = [f"The list has the {whose} ({len(ranked):,}). To narrow it, drag along an axis of the chart below."]
    if chosen is not None:
        ranked = ranked[chosen[ranked]]
        listing = [f"The selection holds {len(ranked):,} of the {whose}."]
    if len(ranked) > _LISTED:
        listing.append(f"Only the first {_LISTED} are listed; the export has all, in the file's order.")
    if in_chart and new:
        some = np.random.default_rng(0).permutation(ranked)[:_DRAWN]
        drawn["many-lines.data-config"] = config(lines=[line_of(analysis, queries.values[place]) for place in some])
        which = f"a random {_DRAWN} of them" if len(ranked) > _DRAWN else "them"
        listing.append(f"The chart shows {which} as dashed lines.")
    definitions, records = _grid(analysis, queries, ranked[:_LISTED])
    drawn |= {"ru-many.columnDefs": definitions, "ru-many.rowData": records}
    listing.append(f"Click a row, or press Enter on it, to see its verdict below. {ROWS_COUNT_FROM_ZERO}")
    return drawn | {"many-listing": " ".join(listing)}


@draws("many-reasons", tab=TAB)
def show_reasons(view: View, tab: str) -> Drawn:
    """Draw the field for the number of reasons in a file's export, and show the progress of finding them."""
    new = NewData.of(Reliability(view.workspace, view.analysis))
    if tab != "many" or new is None or not new.can_be_explained:
        return {}
    if new.settings.reasons and view.follows(new.reliability.model_job) and view.follows(new.judging):
        job = new.explaining
        assert job is not None
        view.needs(job)
    counts = sorted({*range(_REASONS_OFFERED + 1), new.settings.reasons})
    options = {str(count): str(count or "none") for count in counts}
    field = select(_REASONS, edit(change_scoring, name="reasons"), options, str(new.settings.reasons))
    return {"many-reasons": inline(_REASONS, field)}


def _grid(analysis: AnalysisState, queries: Queries, places: Rows) -> tuple[list[Any], list[Any]]:
    """Build the grid's column definitions, and a record for the case at each of these positions."""
    regression = analysis.cases.classes is None
    id_name = id_column(analysis)
    report = queries.report.iloc[places]
    cells = with_codes_marked(analysis, queries.cells.iloc[places])
    display = analysis.display

    def text(column: "pd.Series[Any]", words: Any = label) -> "pd.Series[Any]":
        return column.astype(object).map(lambda cell: "" if pd.isna(cell) else words(cell))

    own_id = {"own_id": (id_name, text(cells[id_name]))} if id_name is not None and id_name in cells else {}
    others = [
        (display.column(str(name)), text(column, partial(display.value, str(name))))
        for name, column in cells.iloc[:, :_COLUMNS].items()
        if name != id_name
    ]
    risk = text(report["risk"].mask(report["outside"]), lambda value: rounded_error(value, regression))
    columns = {
        "row": ("Row", queries.rows[places]),
        **own_id,
        "verdict": ("Verdict", verdict_words(report)),
        "prediction": ("Prediction", prediction_words(analysis, report)),
        "risk": (capital(risk_name(regression)), risk),
        "reason": ("Reason", report["reason"].str.removeprefix(f"{OUTSIDE}: ")),
        **{f"c{place}": column for place, column in enumerate(others)},
        **{name: (title, report[name].round(2)) for name, title in SCORE_TITLES.items()},
    }
    definitions: dict[str, dict[str, Any]] = {
        key: {"field": key, "headerName": title, "width": _WIDTHS.get(key, min(200, 62 + 6 * len(title)))}
        for key, (title, _) in columns.items()
    }
    definitions["verdict"]["cellClassRules"] = {
        "caution-text": f"params.value == '{_REVIEW}'",
        "danger-text": f"params.value == '{_UNLIKE}'",
    }
    definitions["reason"]["tooltipField"] = "reason"
    for formatted in ("prediction", "risk"):  # as text they would sort wrongly
        definitions[formatted]["sortable"] = False
    listed = pd.DataFrame({key: np.asarray(values) for key, (_, values) in columns.items()})
    return list(definitions.values()), listed.to_dict("records")


def verdict_words(verdicts: pd.DataFrame) -> list[str]:
    """Name each case's verdict in a few words."""
    return list(np.select([verdicts["outside"], verdicts["refer"]], [_UNLIKE, _REVIEW], "no review").tolist())


def prediction_words(analysis: AnalysisState, verdicts: pd.DataFrame) -> list[str]:
    """Write each case's predicted number, or its class under the name that the user gave it."""

    def write(prediction: Any) -> str:
        if pd.isna(prediction):
            return ""
        if analysis.cases.classes is None:
            return number(prediction)
        return analysis.cases.class_name(prediction)

    return list(map(write, verdicts["prediction"]))
