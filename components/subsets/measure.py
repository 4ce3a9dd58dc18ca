"""The cards of the Sureness tab, which show the sufficient size and Model Sureness over many splits."""

from typing import Any

from dash import html
from scipy.special import pdtrc

from ...core.analysis.shared.row_words import ROWS_COUNT_FROM_ZERO, row_words
from ...core.analysis.subsets.runs import Runs
from ...core.analysis.subsets.text import preliminary, runs_answer, settling_words, sureness_facts, sureness_table
from ...core.analysis.workspace import Workspace
from ...core.storage.state import AnalysisState
from ...core.sureness.result import SurenessResult
from ...core.words import capital
from ..widgets import parts, pickers
from ..widgets.cards import Drawn, View, draws, waiting_words
from ..widgets.charts import blank, graph
from ..widgets.legends import target_of
from ..widgets.parts import card, columns, hint
from ..widgets.terms import explained
from .figures import (
    ABOUT_RUNS,
    CURVE_CAPTION,
    RUNS_CAPTION,
    curve_figure,
    running_mean_figure,
    runs_figure,
    sizes_figure,
)

_TIPPING_LISTED = 8
_WIDTHS = "minmax(0, 3fr) minmax(0, 2fr)"


def frame() -> html.Section:
    """The card with the sufficient size and Model Sureness."""
    curve = html.Div([graph("sureness-curve", 270), hint(CURVE_CAPTION)])
    runs = html.Div([graph("sureness-runs", 270), hint(RUNS_CAPTION)])
    return card(
        hint(ABOUT_RUNS),
        html.Div(id="sureness-tiles"),
        columns(curve, runs, widths="minmax(0, 1fr) minmax(0, 1fr)"),
        html.Div(id="sureness-notes"),
        parts.settings("sureness-settings"),
        title="Sufficient size and Model Sureness",
        tools=[html.Div(id="sureness-how", className="tools")],
        name="runs",
        manual="methods.md#model-sureness",
    )


def tipping_frame() -> html.Section:
    """The card with the rows that most often decided a run."""
    return card(html.Div(id="sureness-tipping", className="stack tight"), title="Rows that often decide a run")


def details_frame() -> html.Section:
    """The card with the spread of the runs, and the remaining figures of Model Sureness."""
    settling = html.Div([graph("sureness-mean", 210), html.P(id="sureness-settling", className="hint")])
    return card(
        columns(graph("sureness-sizes", 210), settling, widths=_WIDTHS),
        html.Div(id="sureness-table"),
        title="Further figures",
        manual="methods.md#model-sureness",
    )


def answer(workspace: Workspace, analysis: AnalysisState) -> str:
    """The page's headline, for the summary on the Data page."""
    runs = Runs(workspace, analysis)
    return runs_answer(runs, runs.result)


@draws(
    *("sureness-answer", "sureness-tiles", "sureness-table", "sureness-notes", "sureness-tipping", "sureness-settling"),
    *("sureness-curve.figure", "sureness-runs.figure", "sureness-sizes.figure", "sureness-mean.figure"),
)
def show(view: View) -> Drawn:
    """Draw the headline, the tiles and the charts from the runs that have ended so far."""
    runs = Runs(view.workspace, view.analysis)
    [job] = runs.needs()
    done = view.needs(job, partial=True)
    if runs.job is None or (result := runs.job.so_far) is None:
        return {"sureness-answer": waiting_words(job)}
    headline = runs_answer(runs, result)
    drawn: Drawn = {
        "sureness-answer": headline if done else preliminary(headline, result),
        "sureness-curve.figure": curve_figure(result),
    }
    if result.is_preview:
        return drawn | {"sureness-runs.figure": blank("No run has ended yet.")}
    rows = [[explained(name), html.B(value), html.Small(why)] for name, value, why in sureness_table(result)]
    return drawn | {
        "sureness-tiles": parts.tiles(sureness_facts(result)),
        "sureness-table": parts.table([], rows, "wrapping"),
        "sureness-notes": parts.notes(result.notes),
        "sureness-tipping": _tipping(view.analysis, result),
        "sureness-settling": settling_words(result),
        "sureness-runs.figure": runs_figure(result),
        "sureness-sizes.figure": sizes_figure(result),
        "sureness-mean.figure": running_mean_figure(result),
    }


def _tipping(analysis: AnalysisState, result: SurenessResult) -> list[Any]:
    """A table of the rows that were most often in the step at which a run met, or lost, the goal."""
    if result.unit != "case":
        return [hint(f"These runs add whole {result.nouns}. Set Count to rows to see which rows decide a run.")]
    counts = result.tipping_counts(_TIPPING_LISTED)
    if not counts:
        return [hint("No row decided more than one run. A smaller step, or more splits, may show some.")]
    lines = []
    for row, times in counts:
        name = pickers.selects(capital(row_words(analysis, row)), [row], f"row {row}")
        lines.append([name, target_of(analysis, row), f"{times:,} of {len(result.runs):,}"])
    if _could_be_chance(counts[0][1], result, len(analysis.cases.labelled)):
        meaning = "Chance alone could give these counts."
    else:
        meaning = "The first count is higher than chance would give."
    return [
        parts.table(["Row", analysis.target_title, "Runs decided"], lines),
        hint(
            f"A row decides a run if the goal is met when it joins, or missed when it leaves. "
            f"{meaning} {ROWS_COUNT_FROM_ZERO}"
        ),
        html.Div(
            pickers.selects("Select them all", dict(counts), "the rows that most often decide a run", kind="tool")
        ),
    ]


def _could_be_chance(highest_count: int, result: SurenessResult, row_count: int) -> bool:
    """A Poisson test of the highest count, with Bonferroni's correction for the number of rows."""
    rate = sum(len(run.tipping_rows) for run in result.runs) / row_count
    return bool(row_count * pdtrc(highest_count - 1, rate) > 0.05)
