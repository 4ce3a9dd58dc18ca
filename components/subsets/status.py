"""The workbench's state, laid out for reading: the score, the proposals, the errors and the snapshots."""

from typing import Any

import numpy as np
from dash import html

from ...core.arrays import Rows
from ...core.sureness.goal import DEFAULT_MARGIN, guessing_note, meets
from ...core.words import capital, counted, number, percent
from ...core.workspace.analysis import Analysis
from ...core.workspace.subsets import Move, Standing, members_of
from ...core.workspace.workbench import PROPOSALS_SHOWN, Workbench
from ..palette import class_colour
from ..widgets import parts
from ..widgets.legends import class_legend
from ..widgets.parts import hint

_CLASSES_LISTED = 12
_ROWS_LISTED = 6
_WEAK_R2 = 0.4


def act(text: str, *what: Any, **options: Any) -> html.Button:
    """A button whose click reaches the workbench's callback."""
    return parts.action(text, "subset-action", *what, **options)


def strategies(analysis: Analysis) -> dict[str, str]:
    if analysis.cases.classes is None:
        return {"margin": "largest error", "k-center": "spread (k-center)", "random": "chance"}
    return {"margin": "doubt (margin)", "k-center": "spread (k-center)", "border": "class border", "random": "chance"}


def tiles(bench: Workbench) -> html.Div:
    analysis, move, aim = bench.analysis, bench.history.current, bench.aim
    pool, standings = len(analysis.split.pool), bench.subset.standings(move.id)
    held = [f"{np.sum(standings == kind):,} {kind.name.lower()}" for kind in Standing if kind > 1 and kind in standings]
    size = html.Span(f"{move.size:,}", **parts.attributes(data_testid="subset-size"))
    facts: list[tuple[str, Any, Any]] = [
        ("In the subset", size, "; ".join([f"of {pool:,} in the training pool", *held]))
    ]
    [scores] = bench.scores([move])
    for place, criterion in enumerate(bench.goal.criteria):
        metric, title = criterion.metric, capital(criterion.metric.title)
        if scores is None or aim is None:
            facts.append((title, "–", "no model yet"))
            continue
        met, wanted = meets(scores[[place]], aim.thresholds[[place]]), metric.format(aim.thresholds[place])
        value = html.Span(metric.format(scores[place]), className="met" if met else "")
        where = f" on {len(analysis.split.stop):,} other cases, the stop set" if place == 0 else ""
        facts.append((title + where, value, f"{'meets' if met else 'below'} the goal of {wanted}"))
    why = "of the pool was not needed" if bench.met else "the share left out, once the goal is met"
    facts.append(("Sureness of this subset", percent(1 - move.size / pool) if bench.met else "–", why))
    if analysis.cases.classes is not None:
        rows = members_of(standings)
        absent = len(analysis.class_names) - len(np.unique(analysis.cases.y[rows]))
        lack = f"{counted(absent, 'class', 'classes')} absent, and so never predicted" if absent and move.size else ""
        facts.append(("By class", class_legend(analysis, rows), lack))
    return parts.tiles(facts)


def words(bench: Workbench, remark: str | None) -> list[Any]:
    """The last move, and whatever stands in the way of the goal."""
    said: list[Any] = [remark or bench.history.current.words, " "]
    if bench.fit.status == "failed":
        said.append(html.B(f"{bench.fit.words} "))
    if (aim := bench.aim) is None:
        return said
    margin = f"{DEFAULT_MARGIN:g}" if bench.analysis.cases.classes is None else f"{100 * DEFAULT_MARGIN:g} points"
    if bench.analysis.cases.classes is None and aim.full_scores[0] < _WEAK_R2:
        said.append(f"Even the whole pool gives an R² of only {aim.full_scores[0]:z.2f}: matching it says little. ")
    if aim.lowered:
        said.append(f"{bench.goal.out_of_reach(aim.full_scores)} So the goal is to come within {margin} of that.")
    if meets(aim.goal.blind_scores(bench.analysis.cases, bench.analysis.split), aim.thresholds):
        said.append(html.B(f" {guessing_note(aim.goal.metric.name)}"))
    if missed := aim.goal.out_of_reach(aim.full_scores):
        said += [html.B(f"{missed} "), act(f"Aim within {margin} of it", "lower")]
    return said


def controls(bench: Workbench, playing: bool) -> list[html.Button]:
    growing = bench.setup.direction == "grow"
    until = "Take steps until the goal is met" if growing else "Take steps for as long as the goal is met"
    return [
        act("Add a step" if growing else "Remove a step", "step", primary=True),
        act("Pause", "pause") if playing else act("Play", "play", title=until),
    ]


def proposals(bench: Workbench, proposed: Any) -> list[Any]:
    if proposed is None:
        return [hint(bench.proposal.words)]
    analysis, growing = bench.analysis, bench.setup.direction == "grow"
    if not proposed["rows"]:
        return [hint(f"There are no more cases to {'add' if growing else 'remove'}.")]
    accept, reject = ("add", "ban") if growing else ("remove", "pin")

    def entry(row: int, reason: str) -> html.Div:
        target = analysis.cases.y[row]
        if analysis.cases.classes is None:
            what: Any = f"{analysis.table.target} {number(target)}"
        else:
            what = parts.swatch(class_colour(target), analysis.class_names[target])
        show = act(f"Row {row}", "select", [row], f"row {row}", title="Select it in the views", link=True)
        buttons = [
            act(capital(accept), accept, row, title=f"Accept: {accept} row {row}"),
            act(
                reject.title(),
                reject,
                row,
                title=f"Reject: {reject} row {row}, so that it is not proposed again",
            ),
        ]
        text = html.Div([html.Div([show, what], className="proposal-head"), html.Small(reason)])
        return html.Div([text, *buttons], className="proposal")

    shown = list(map(entry, proposed["rows"][:PROPOSALS_SHOWN], proposed["reasons"]))
    return [*shown, hint("They are dashed in the chart, and ringed on the map.")]


def errors(bench: Workbench) -> list[Any]:
    analysis, [result] = bench.analysis, bench.results([bench.history.current])
    split = analysis.split
    about = hint(
        f"The table is split into a pool of {len(split.pool):,} to train on, this stop set of {len(split.stop):,} "
        f"that scores each move, and {len(split.held_out):,} held out for the final check below."
    )
    if not result:
        return [about]
    if result["confusion"] is None:
        spread = float(np.std(analysis.cases.y[split.stop]))
        error = spread * max(1 - result["stop_score"], 0) ** 0.5
        return [
            html.P(f"The model is typically off by {number(error)}; always guessing the mean, by {number(spread)}."),
            about,
        ]
    shown: list[Any] = [_confusion(analysis.class_names, result["confusion"])]
    if flips := bench.flips():
        lines = [_flipped(rows, how) for rows, how in zip(flips, ("right", "wrong"), strict=True) if len(rows)]
        shown += lines or [html.P("The last move changed no case from right to wrong, or back.")]
    return [*shown, about]


def _flipped(rows: Rows, how: str) -> html.P:
    listed = ", ".join(map(str, rows[:_ROWS_LISTED])) + (" and more" if len(rows) > _ROWS_LISTED else "")
    show = act(counted(len(rows), "case"), "select", rows.tolist(), f"the cases that turned {how}", link=True)
    return html.P([show, f" turned {how} with the last move: {'row' if len(rows) == 1 else 'rows'} {listed}."])


def _confusion(names: list[str], counts: list[list[int]]) -> Any:
    if len(names) > _CLASSES_LISTED:
        return hint(f"With {len(names):,} classes the confusion matrix is too large to show.")

    def cell(count: int, right: bool) -> html.Span:
        return html.Span(f"{count:,}", className="right" if right else "wrong" if count else "none")

    rows = [[names[i], *(cell(count, i == j) for j, count in enumerate(row))] for i, row in enumerate(counts)]
    short = [name.rpartition(" = ")[2] for name in names] if len(names) > 3 else names
    return parts.table(["Is ↓  Predicted →", *short], rows, "confusion")


def snapshots(bench: Workbench, compared: list[int]) -> list[Any]:
    named = bench.history.snapshots
    if not named:
        return []
    bench.score_snapshots()
    metric, regression = bench.goal.metric, bench.analysis.cases.classes is None

    def row(move: Move, scores: Any) -> list[Any]:
        tools = [
            act("Go to", "go", move.id),
            act("Compare", "compare", move.id, pressed=move.id in compared),
            act("Forget", "forget", move.id, title="Drop the name; the move stays in the history"),
        ]
        counts = "" if regression else class_legend(bench.analysis, bench.subset.rows(move.id))
        score = "–" if scores is None else metric.format(scores[0])
        return [html.B(move.name), f"{move.size:,}", score, counts, html.Div(tools, className="tools nowrap")]

    listed = parts.table(["Snapshot", "Cases", capital(metric.title), "", ""], map(row, named, bench.scores(named)))
    pair = [move for move in named if move.id in compared]
    return [listed, _comparison(bench, *pair) if len(pair) == 2 else hint("Press Compare on two snapshots.")]


def _comparison(bench: Workbench, first: Move, second: Move) -> html.P:
    ours, theirs = (bench.subset.rows(move.id) for move in (first, second))
    parts_of = {
        "in both": np.intersect1d(ours, theirs),
        f"only in “{first.name}”": np.setdiff1d(ours, theirs),
        f"only in “{second.name}”": np.setdiff1d(theirs, ours),
    }
    said: list[Any] = []
    for where, rows in parts_of.items():
        text = counted(len(rows), "case")
        said += [
            act(text, "select", rows.tolist(), f"the cases {where}", link=True) if len(rows) else text,
            f" {where}; ",
        ]
    before, after = bench.scores([first, second])
    if before is None or after is None:
        return html.P([*said, "go to each to have it scored."])
    metric = bench.goal.metric
    return html.P([*said, f"{metric.title} {metric.format(before[0])} against {metric.format(after[0])}."])
