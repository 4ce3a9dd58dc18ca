"""The report's section on which rows the model needs."""

from typing import Any

from dash import html

from ...core.analysis.shared.history import SubsetMove
from ...core.analysis.subsets import bench_text
from ...core.analysis.subsets.growth_jobs import growth_job_if_asked
from ...core.analysis.subsets.runs import Runs
from ...core.analysis.subsets.text import (
    runs_answer,
    settling_words,
    sureness_facts,
    sureness_meaning,
)
from ...core.analysis.subsets.workbench import Workbench
from ...core.analysis.workspace import Workspace
from ...core.storage.state import AnalysisState
from ...core.sureness.result import SurenessResult
from ...core.words import capital, listed
from ..widgets import parts
from ..widgets.discretion import Discretion
from ..widgets.legends import class_legend
from ..widgets.parts import hint
from ..widgets.sections import Section, captioned, row_table, side_by_side
from . import growth
from .figures import ABOUT_RUNS, CURVE_CAPTION, RUNS_CAPTION, curve_figure, runs_figure, sizes_figure

_SUBSET_ROWS = 100


def section(workspace: Workspace, analysis: AnalysisState, rows: bool) -> Section:
    """Write the section from the runs and, where the user has made them, the moves and the learning curve."""
    runs = Runs(workspace, analysis)
    result = runs.result
    body = [
        *([] if result.shows_nothing else _runs(result)),
        parts.notes(result.notes),
        *_by_hand(runs.bench, rows),
        *_growth(workspace, analysis),
    ]
    return Section(runs_answer(runs, result), body, sureness_meaning(result))


def _runs(result: SurenessResult) -> list[Any]:
    """The method, the figures and the charts of the runs."""
    return [
        html.P(
            "The model is trained on subsets of the training set, on many splits of the table. The sufficient size is "
            "where the mean test score of random subsets reaches the goal. Model Sureness is the share of the training "
            "set that is unused when a run first meets the goal on its validation set. It is not an accuracy."
        ),
        parts.tiles(sureness_facts(result)),
        hint(ABOUT_RUNS),
        captioned("sufficient", 220, curve_figure(result), CURVE_CAPTION),
        side_by_side(
            captioned("runs", 210, runs_figure(result), RUNS_CAPTION),
            captioned("sizes", 210, sizes_figure(result), settling_words(result)),
        ),
    ]


def _growth(workspace: Workspace, analysis: AnalysisState) -> list[Any]:
    """The part on the learning curves, if the user has looked at them."""
    job = growth_job_if_asked(workspace, analysis)
    return growth.report_part(job.result, analysis) if job and job.done else []


def _by_hand(bench: Workbench, rows: bool) -> list[Any]:
    """The part on the snapshots and the current subset, if the user has made any move."""
    analysis = bench.analysis
    current = bench.history.current
    moves = list(bench.history.snapshots)
    if current.parent is not None and current not in moves:
        moves.append(current)
    if not moves:
        return []
    metric = bench.goal.metric
    discretion = Discretion(analysis, rows)

    def row(move: SubsetMove, score: str) -> list[Any]:
        members = bench.subset.rows(move.id)
        counts = class_legend(analysis, members) if discretion.has_enough(members) else ""
        fewer = f", without {listed(dropped, limit=3)}" if (dropped := bench.subset.dropped(move.id)) else ""
        if move.size >= len(analysis.split.pool) and not dropped:
            score += ", with the whole training set"
        return [move.name or "The present subset", f"{move.size:,}{fewer}", score, counts]

    header = ["Snapshot", "Rows", f"{capital(metric.title)} on the validation set", ""]
    shown = [
        html.H3("Subsets chosen by hand"),
        parts.table(header, map(row, moves, bench.score_words(moves)), "wrapping"),
    ]
    if (job := bench.against_chance) and job.done and bench.scoring.done:
        own = bench_text.score_words(metric, bench.scoring.result.scores[0])
        chance = bench_text.chance_words(metric, job.result)
        shown.append(html.P(f"The present subset scores {own} on the validation set. {chance}"))
    if bench.cost and bench.cost.done:
        checked = bench_text.check_sentence(bench, bench.cost.result.confirmation)
        shown += [html.P(checked), hint(f"That is the final check. {bench_text.checks_words(bench)}")]
    else:
        unchecked = "The validation set guided the moves, so these scores are optimistic."
        shown.append(hint(f"{unchecked} The present subset has not been checked on the test set."))
    for move in moves if rows else []:
        title = f"The rows of “{move.name}”" if move.name else "The subset's rows"
        shown += row_table(title, analysis, bench.subset.rows(move.id), _SUBSET_ROWS)
    return shown
