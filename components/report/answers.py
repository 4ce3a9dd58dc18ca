"""The report on each of the four questions. With `rows`, a section may show individual cases."""

from collections.abc import Callable
from typing import Any

from dash import html

from ...core.errors import InputError
from ...core.hyperblocks.blocks import condition
from ...core.hyperblocks.readable import READABLE
from ...core.noise.ranking import Loss
from ...core.reliability.maps import Grid
from ...core.words import capital, counted, listed, number, percent
from ...core.workspace.findings import Findings
from ...core.workspace.queries import unseen_queries
from ...core.workspace.reliability import VERDICTS, Reliability
from ...core.workspace.ru_maps import grid_canvas, map_features
from ...core.workspace.subsets import Move
from ..figures.evaluation import set_aside_figure
from ..figures.noise import areas_figure, curves_figure, losses_figure
from ..figures.reliability import MAX_DOTS, Plane
from ..figures.rules import rules_figure
from ..figures.sureness import runs_figure, sizes_figure
from ..widgets import parts
from ..widgets.jobs import waiting_words
from ..widgets.legends import class_keys, class_legend
from ..widgets.parts import hint
from ..wording.noise import losses_answer, metric_meaning, noise_answer, noise_floor, noise_method, noise_ties
from ..wording.reliability import found_by_class, proof_answer, reliability_answer, warnings_meaning
from ..wording.rules import rules_answer, rules_settings_words
from ..wording.subsets import (
    checks_words,
    cost_sentence,
    settling_words,
    sureness_answer,
    sureness_facts,
    sureness_meaning,
)
from .pieces import FEWEST_CASES, Section, captioned, row_table, side_by_side

_RISKIEST, _SUBSET_ROWS, _LOSSES, _RULES_DRAWN = 15, 100, 10, 15


def question_section(findings: Findings, question: str, rows: bool) -> Section:
    """Or else why there is no answer."""
    try:
        if job := next((job for job in findings.needs(question) if not job.done), None):
            return Section(waiting_words(job) if job.active else f"No answer. {job.words}")
        return _SECTIONS[question](findings, rows)
    except InputError as error:
        return Section(f"No answer. {error}")


def _on_subset(findings: Findings) -> Any:
    size = findings.bench.history.current.size
    trained = f"Trained on the subset of {counted(size, 'case')} that was chosen by hand, and tested on the stop set."
    return None if findings.reliability.move is None else hint(trained)


def _reliability(findings: Findings, rows: bool) -> Section:
    reliability, unseen = findings.reliability, unseen_queries(findings.reliability)
    verdicts, found, settings = unseen.report["verdict"].to_numpy(), reliability.evaluations(), reliability.settings

    def tile(verdict: str) -> tuple[str, str, str]:
        errors = reliability.errors[verdicts == verdict]
        wrong = f"off by {number(errors.mean())} on average" if reliability.regression and len(errors) else ""
        return (
            capital(verdict),
            f"{len(errors):,}",
            wrong or f"{errors.sum():,.0f} predicted wrongly" * bool(len(errors)),
        )

    compared = {"weakRU": found["weak_ru"], "The model's own doubt": found["doubt"]}
    riskiest = unseen.by_risk
    body = [
        html.P(
            f"Each unseen case is set beside the {reliability.vicinities.search.k} training cases most like it. It is "
            "unusual if those lie far away, and ambiguous if they disagree. weakRU is the chance of at least one, and "
            f"brings caution from {settings.caution:g}. strongRU is the chance of both, and from {settings.danger:g} "
            "the prediction should not be relied on. A number far outside the training range also brings caution."
        ),
        _on_subset(findings),
        parts.tiles(map(tile, VERDICTS)),
        _by_class(reliability),
        *_maps(reliability, rows),
        html.H3("Do the warnings find the errors?"),
        html.P(proof_answer(reliability, "weakRU", found["weak_ru"], found["doubt"])),
        captioned(
            "aside", 220, set_aside_figure(compared, regression=reliability.regression),
            "The error that remains when the riskiest cases go to a person instead; the sooner it falls, the better. "
            "AUROC is the chance that an error scores higher than a good prediction: 0.5 is a coin toss.",
        ),
    ]  # fmt: skip
    if rows:
        said = unseen.report["prediction"].iloc[riskiest[:_RISKIEST]]
        more = {
            "Verdict": list(verdicts[riskiest]),
            "Model says": list(map(number if reliability.regression else str, said)),
        }
        body += row_table("The riskiest unseen cases", findings.analysis, unseen.rows[riskiest], _RISKIEST, **more)
    meaning = warnings_meaning(found["weak_ru"])
    return Section(reliability_answer(reliability.warnings(), reliability.regression), body, meaning)


def _by_class(reliability: Reliability) -> html.P | None:
    if reliability.regression:
        return None
    counts = zip(reliability.analysis.class_names, found_by_class(reliability), strict=True)
    said = [f"{found:,} of {total:,} for {name}" for name, (found, total) in counts if total]
    return hint(f"Unseen cases that the model gets right: {listed(said, limit=12)}.")


def _maps(reliability: Reliability, rows: bool) -> list[Any]:
    analysis, features = reliability.analysis, map_features(reliability.analysis)
    if features[0] == features[1]:
        return []
    cases, canvas = analysis.cases, grid_canvas(reliability, features, None)
    assert isinstance(canvas.points, Grid)
    plane = Plane(cases, cases.values[:, list(features)], features, canvas.points)
    dots = cases.splitter.sample(reliability.training.rows, MAX_DOTS)

    def panel(score: str, caption: str) -> html.Figure:
        layer = canvas.layer(score)
        assert layer is not None
        traces = plane.scores(layer, dots, None) if rows else [plane.shading(layer)]
        return captioned(score, 260, plane.figure([*traces, *plane.boundary(canvas.class_scores)]), caption)

    words = "The maps know only these two features; the verdicts use all." * (len(cases.schema.names) > 2)
    words += " The line is where the model, fitted to these two, changes its answer." * (
        canvas.class_scores is not None
    )
    return [
        side_by_side(
            panel("weak_ru", "weakRU: shaded where a case is unusual or ambiguous."),
            panel("strong_ru", "strongRU: shaded where it is both."),
        ),
        html.Div(["Dots are training cases.", class_legend(analysis)], className="legend") if rows else None,
        hint(words + plane.cropping),
    ]


def _noise(findings: Findings, rows: bool) -> Section:
    result, ranking = findings.noise, findings.ranking_job
    body = [
        html.P(
            f"{noise_method(result)} DDR is the share of the variance that is still signal. A curve that stays high "
            "belongs to a model that such noise hardly harms."
        ),
        _on_subset(findings),
        captioned(
            "curves", 310, curves_figure(result, floor=noise_floor(result)),
            f"Bands show the spread of {counted(result.draws, 'draw')}. The dashed line is a blind guess.",
        ),
        captioned(
            "areas", 60 + 26 * len(result.curves), areas_figure(result),
            f"The area under each curve. {noise_ties(result)}",
        ),
        parts.notes(result.notes),
    ]  # fmt: skip
    if ranking and ranking.done:
        found = findings.workspace.jobs.summary(ranking)
        losses = [Loss(**loss) for loss in found["losses"]]
        answer = losses_answer(losses, result.curves[0].title, found["metric"])
        drawn = losses_figure(losses[:_LOSSES], found["metric"])
        body += [
            html.H3("Which measurements matter?"),
            captioned("losses", 60 + 19 * len(losses[:_LOSSES]), drawn, answer),
        ]
    meaning = (
        f"{metric_meaning(result.metric)} A perfect score is 1, and a blind guess gets {result.baseline_auc:z.2f}. "
        "The more noise a model takes, the less it matters how carefully things are "
        f"{'labelled' if result.noise == 'labels' else 'measured'}."
    )
    return Section(noise_answer(result, findings.noise_asked["design"]["features"]), body, meaning)


def _subsets(findings: Findings, rows: bool) -> Section:
    result = findings.sureness
    body = [
        html.P(
            "The model is trained on ever more or ever fewer cases, to see how many it takes to meet the goal, and "
            "this is repeated on many splits of the table. Its sureness is the share of the training cases that it "
            "can do without."
        ),
        parts.tiles(sureness_facts(result)),
        side_by_side(
            captioned("runs", 240, runs_figure(result), "A line for each run, and a dot where it met the goal."),
            captioned("sizes", 240, sizes_figure(result), settling_words(result)),
        ),
        parts.notes(result.notes),
        *_by_hand(findings, rows),
    ]
    meaning = sureness_meaning(result)
    return Section(sureness_answer(result), body, meaning)


def _by_hand(findings: Findings, rows: bool) -> list[Any]:
    bench, analysis = findings.bench, findings.analysis
    current, moves = bench.history.current, list(bench.history.snapshots)
    moves += [current] * (len(bench.history.done) > 1 and current not in moves)
    if not moves:
        return []
    bench.score_snapshots()
    metric = bench.goal.metric

    def row(move: Move, scores: Any) -> list[Any]:
        counts = class_legend(analysis, bench.subset.rows(move.id)) if rows or move.size >= FEWEST_CASES else ""
        score = "–" if scores is None else metric.format(scores[0])
        return [move.name or "As it now stands", f"{move.size:,}", score, counts]

    header = ["Snapshot", "Cases", f"{capital(metric.title)} on the stop set", ""]
    shown = [html.H3("Subsets chosen by hand"), parts.table(header, map(row, moves, bench.scores(moves)), "wrapping")]
    if bench.cost and bench.cost.done:
        checked = cost_sentence(bench, findings.workspace.jobs.summary(bench.cost))
        shown += [html.P(checked), hint(f"That is the held-out check. {checks_words(bench)}")]
    for move in moves if rows else []:
        title = f"The cases of “{move.name}”" if move.name else "The subset's cases"
        shown += row_table(title, analysis, bench.subset.rows(move.id), _SUBSET_ROWS)
    return shown


def _rules(findings: Findings, rows: bool) -> Section:
    desk, rules = findings.desk, findings.desk.rules
    assert rules is not None
    keys = dict(zip(rules.cases.classes or (), class_keys(findings.analysis, rules.cases.classes), strict=True))
    large = [place for place, block in enumerate(rules.blocks) if rows or block.size >= FEWEST_CASES]

    def row(place: int) -> list[Any]:
        block, (held, right, _) = rules.blocks[place], rules.unseen_counts[place]
        words = [block.name and html.B(f"{block.name}: "), condition(block)]
        training = f"{block.size:,}" + f" ({percent(block.purity)} right)" * bool(block.size)
        unseen = f"{held:,} ({percent(right / held)} right)" if held else "none"
        return [str(place + 1), words, parts.swatch(*keys[block.label]), training, unseen]

    notes = [] if desk.edited else [*rules_settings_words(desk.found["settings"], desk.settings), *desk.found["notes"]]
    if small := len(rules.blocks) - len(large):
        notes.append(
            f"Left out, as too close to single rows: {counted(small, 'rule')} with under {FEWEST_CASES} cases."
        )
    if len(large) > READABLE:
        notes.append(f"Listed are the first {READABLE} of {len(large):,} rules.")
    drawn = [(f"Rule {place + 1}", rules.blocks[place]) for place in large[:_RULES_DRAWN]]
    body = [
        html.P(
            "A case that meets all of a rule's conditions gets its class. Where rules overlap the purest decides, and "
            "a case in none goes by the nearest. The rules are learned from the table, not from the model."
        ),
        _on_subset(findings),
        captioned(
            "rules",
            90 + 18 * len(drawn),
            rules_figure(drawn, keys),
            f"The first {len(drawn)} rules." * (len(drawn) < len(large)),
        )
        if drawn
        else None,
        parts.table(["#", "If", "Then", "Training cases", "Unseen cases"], map(row, large[:READABLE]), "rule-list"),
        parts.notes(notes),
    ]
    meaning = "An expert can check such rules by eye, and apply them without a computer."
    return Section(rules_answer(rules, findings.analysis.table, edited=desk.edited), body, meaning)


_SECTIONS: dict[str, Callable[[Findings, bool], Section]] = {
    "reliability": _reliability,
    "noise": _noise,
    "subsets": _subsets,
    "rules": _rules,
}
