"""What the many runs found, laid out for reading."""

from collections.abc import Callable
from typing import Any

import numpy as np
from dash import html
from scipy.special import pdtrc

from ...core.arrays import Rows
from ...core.models.metrics import format_score
from ...core.sureness.result import SurenessResult
from ...core.words import counted, number, percent
from ...core.workspace.analysis import Analysis
from ...core.workspace.axes import telling_axes
from ..figures.base import blank, graph
from ..figures.miniatures import miniatures_figure
from ..figures.sureness import running_mean_figure, runs_figure, sizes_figure
from ..palette import class_colour
from ..widgets import parts, pickers
from ..widgets.parts import hint
from ..wording.subsets import settling_words, sureness_facts, sureness_table
from .status import act

_TIPPING_LISTED = 8
_STAGES = 6
_AXES = 10
_RUNS_LISTED = 500


def summary(analysis: Analysis, result: SurenessResult) -> list[Any]:
    rows = [[name, html.B(value), html.Small(why)] for name, value, why in sureness_table(result)]
    return [
        parts.tiles(sureness_facts(result)),
        parts.table([], rows, "wrapping"),
        parts.notes(result.notes),
        _tipping(analysis, result),
        settling_words(result),
    ]


def figures(result: SurenessResult | None) -> list[Any]:
    return [blank() if result is None else draw(result) for draw in (runs_figure, sizes_figure, running_mean_figure)]


def _tipping(analysis: Analysis, result: SurenessResult) -> list[Any]:
    tips = result._tipping(_TIPPING_LISTED)
    if not tips:
        return [
            hint("No case was in the deciding step of more than one run. A smaller step, or more splits, shows them.")
        ]

    def target(row: int) -> Any:
        value = analysis.cases.y[row]
        return (
            number(value)
            if analysis.cases.classes is None
            else parts.swatch(class_colour(value), analysis.class_names[value])
        )

    rows = [
        [act(f"Row {row}", "select", [row], f"row {row}", link=True), target(row), f"{times:,} of {len(result.runs):,}"]
        for row, times in tips
    ]
    rate, cases = (
        sum(len(run.tipping_rows) for run in result.runs) / len(analysis.cases.labelled),
        len(analysis.cases.labelled),
    )
    by_chance = cases * pdtrc(tips[0][1] - 1, rate) > 0.05
    meaning = (
        "Chance alone could give these counts; more splits would tell." if by_chance else "The first is beyond chance."
    )
    return [
        parts.table(["Case", analysis.table.target, "Runs tipped"], rows),
        hint(f"Those most often in the step that met the goal or, when shrinking, missed it. {meaning}"),
        html.Div(act("Select them all", "select", [row for row, _ in tips], "the cases that most often tip a run")),
    ]


def _ranked(result: SurenessResult) -> list[int]:
    return sorted((n for n, run in enumerate(result.runs) if run.converged), key=lambda n: result.runs[n].size)


def run_options(result: SurenessResult) -> list[dict[str, str]]:
    """The runs that met the goal, smallest first."""
    ranked = _ranked(result)
    listed = ranked if len(ranked) <= _RUNS_LISTED else [*ranked[: _RUNS_LISTED - 1], ranked[-1]]
    return [{"value": str(n), "label": f"{n + 1}: {result.runs[n].size:,} cases"} for n in listed]


def run_tools(analysis: Analysis, job: str, run: int) -> list[Any]:
    return [
        act("Start from it by hand", "run", job, run, then="by-hand"),
        pickers.download_link("Export run", analysis, f"runs/{job}/{run}.csv", f"run {run + 1}"),
    ]


def subsets(analysis: Analysis, result: SurenessResult, chosen: int, rows_of: Callable[[int], Rows]) -> list[Any]:
    axes, ranked = telling_axes(analysis, _AXES), _ranked(result)

    def title(start: str, size: int, score: float | None) -> str:
        return f"{start}{counted(size, 'case')}" + ("" if score is None else f", {format_score(result.metric, score)}")

    ends = {"Smallest": ranked[0], "Largest": ranked[-1]}
    extremes = [
        (title(f"{name} (run {n + 1}): ", result.runs[n].size, result.runs[n].score), rows_of(n), 0)
        for name, n in ends.items()
    ]
    run, order = result.runs[chosen], rows_of(chosen)
    scores = dict(run.curve) if "pruning" not in result.strategy else {}
    sizes = [*(size for size in scores if size < run.size), run.size]
    if len(sizes) == 1:
        sizes = np.linspace(0, run.size, _STAGES + 1)[1:].round().astype(int).clip(min=1).tolist()
    sizes = sorted({sorted(sizes)[round(place)] for place in np.linspace(0, len(sizes) - 1, _STAGES)})
    stages = [
        (title("", size, run.score if size == run.size else scores.get(size)), order[:size], before)
        for before, size in zip([0, *sizes], sizes, strict=False)
    ]
    cut = f" On the {len(axes)} most telling features." * (len(axes) < len(analysis.table.features))
    aside = len(np.setdiff1d(order, analysis.split.pool))
    other_split = (
        f"Run {chosen + 1} used another split. {aside:,} of its {run.size:,} cases are kept for testing here, so "
        "starting from it by hand leaves them out. With the default protocol, run 1 has this page's split."
    )
    return [
        hint(other_split) if aside else None,
        graph("sureness-extremes", 250, miniatures_figure(analysis, axes, extremes, named_axes=True)),
        html.B(f"How run {chosen + 1} grew"),
        graph("sureness-growth", 150, miniatures_figure(analysis, axes, stages, named_axes=False)),
        hint(f"A line for each case, up to 150 a panel; those of earlier stages are faint.{cut}"),
    ]


def comparison(analysis: Analysis, found: dict[str, Any]) -> list[Any]:
    """`found` has each model's stored result, or the message with which it failed."""
    results = {key: SurenessResult._restored(one) for key, one in found.items() if not isinstance(one, str)}

    def row(key: str, result: SurenessResult) -> list[Any]:
        sure, error, held_out = result.sureness, result.margin_of_error, result.mean_held_out_score
        return [
            analysis.models.get(key, key),
            html.B("–" if sure is None else percent(sure) + ("" if error is None else f" ± {100 * error:.1f}")),
            "–" if result.mean_size is None else f"{result.mean_size:,.1f}",
            percent(result.convergence_rate),
            "–" if held_out is None else format_score(result.metric, held_out),
            f"{result.seconds:.1f} s",
        ]

    ranked = sorted(results.items(), key=lambda pair: -(pair[1].sureness or -1))
    return [
        parts.table(["Model", "Sureness", "Cases", "Got there", "Held-out", "Time"], [row(*pair) for pair in ranked]),
        hint("± is the 95% margin. A model that seldom gets there is judged on its lucky splits alone."),
        parts.notes(one for one in found.values() if isinstance(one, str)),
    ]
