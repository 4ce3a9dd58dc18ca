"""Lay out each of a case's six answers, for the page and for the report."""

from collections.abc import Callable
from typing import Any

import numpy as np
from dash import html

from ...core.analysis.case import change_text, text
from ...core.analysis.case.subject import feature_title
from ...core.analysis.case.verdict import Tone
from ...core.analysis.case.view import CaseView
from ...core.analysis.shared.axes import most_predictive_axes
from ...core.arrays import AnyArray
from ...core.errors import InputError
from ...core.explanation.changes import Change
from ...core.storage.state import AnalysisState
from ...core.words import counted, listed, number, span
from ..widgets.palette import ACCENT, MODELS, NEUTRAL, RAMP, class_colour
from ..widgets.parts import hint, swatch
from ..widgets.terms import explained
from .drawings import dots, gauge, named_bars, number_line

CHANGE_COLOURS = (MODELS[0], MODELS[3], MODELS[1])
_REASONS = 8
_CLASSES_LISTED = 3
_MEASUREMENTS_LISTED = 3
_STEPS_IN_LINES = 4
_MOST_DOTS = 30
_VALUES_LISTED = 40


def or_why_not(draw: Callable[[CaseView], list[Any]], case: CaseView) -> list[Any]:
    """Lay out an answer, or the line that says why it cannot be had."""
    try:
        return draw(case)
    except InputError as error:
        return [hint(str(error))]


def _lead(words: str, tone: Tone) -> html.P:
    return html.P(explained(words), className=f"verdict {tone}")


def says(case: CaseView) -> list[Any]:
    """The prediction, its probability against the threshold, and the review."""
    verdict = case.verdict
    notes = " ".join([text.truth_words(case.subject), *text.verdict_notes(case.subject, verdict)]).strip()
    return [*_prediction(case), _lead(verdict.words, verdict.tone), hint(notes)]


def _prediction(case: CaseView) -> list[Any]:
    analysis = case.analysis
    verdict = case.verdict
    if verdict.predicted is None:
        return [html.P("No prediction", className="predicted")]
    outcome = text.outcome_words(analysis, verdict.predicted)
    if verdict.about is None:
        within = verdict.interval and html.P(f"The 90% prediction interval is {span(*verdict.interval)}.")
        return [html.P(f"{analysis.target_title} {outcome}", className="predicted"), within]
    shown = html.P(swatch(class_colour(int(verdict.predicted)), outcome), className="predicted")
    if verdict.probabilities is None:
        return [shown, hint("This model gives no probability.")]
    if len(analysis.class_names) > 2:
        likeliest = np.argsort(-verdict.probabilities, kind="stable")[:_CLASSES_LISTED].tolist()
        lines = [
            (_name(analysis.class_names[code]), share, text.chance(share), class_colour(code))
            for code, share in zip(likeliest, verdict.probabilities[likeliest].tolist(), strict=True)
        ]
        return [shown, named_bars(lines, most=1)]
    words: list[Any] = [f"The probability of {analysis.class_names[verdict.about]} is "]
    words += [html.B(text.probability_words(verdict)), "."]
    limit = f"threshold {text.threshold_words(verdict.threshold or 0)}"
    bar = gauge(verdict.probabilities[verdict.about], class_colour(verdict.about), verdict.threshold, limit)
    return [shown, html.P(words), bar]


def _name(name: str, value: str = "") -> html.Span:
    """A bar's name with its value, which a tooltip repeats in case they are cut short."""
    return html.Span([name, html.B(value) if value else None], className="name", title=f"{name} {value}".strip())


def why(case: CaseView) -> list[Any]:
    """The largest contributions, as bars in the colours of the classes that they favour."""
    found = case.contributions
    analysis = case.analysis
    up = RAMP[-1]
    down = RAMP[0]
    sides = "lowers it", "raises it"
    if analysis.class_names:
        code = int(found.explained[0])
        up = class_colour(code)
        down = class_colour(1 - code) if len(analysis.class_names) == 2 else NEUTRAL
    lines = [
        (_name(one.name, one.value), one.amount, one.figure, up if one.amount > 0 else down)
        for one in text.reasons(case.subject, found, _REASONS)
    ]
    unit = html.Small("in percentage points") if found.scale in ("probability", "decision") else None
    return [
        html.P(text.why_words(analysis, found)),
        named_bars(lines),
        html.Div([*map(swatch, (down, up), sides), unit], className="legend"),
        hint(" ".join([text.NOT_CAUSES, *found.notes])),
    ]


def rule(case: CaseView) -> list[Any]:
    """The rule that holds the case, in brief."""
    found = case.rule
    words = f"{found.answer.removesuffix('.')}: {found.condition}." if found.condition else found.answer
    return [html.P(words, className="case-rule", title=words)]


def changes(case: CaseView, button: Callable[[int, Change], Any] = lambda place, change: None) -> list[Any]:
    """The suggested changes, each in its colour and with its `button`."""
    found = case.changes
    shown: list[Any] = [html.P(change_text.changes_words(case.analysis, found))]
    for place, change in enumerate(found.found):
        words = html.Div([_steps(case, change), hint(change_text.change_notes(case.analysis, found, change))])
        shown.append(
            html.Div([words, button(place, change)], className="change", style={"borderColor": CHANGE_COLOURS[place]})
        )
    notes = change_text.margin_words(case.subject, found)
    if locked := case.explaining.locked:
        notes += f" Locked: {listed(map(case.analysis.display.column, locked), limit=6)}."
    return [*shown, hint(notes.strip())] if notes else shown


def _steps(case: CaseView, change: Change) -> html.Div:
    """List a change's old and new values. Those of many features run on, with the old values in a tooltip."""
    steps = change_text.change_steps(case.subject, change)
    if len(steps) <= _STEPS_IN_LINES:
        return html.Div([html.P([f"{name}: {old} → ", html.B(new)]) for name, old, new in steps])
    return html.Div(
        [html.P([f"{name} → ", html.B(new)], title=f"Now {old}") for name, old, new in steps], className="many"
    )


def support(case: CaseView) -> list[Any]:
    """Whether the training data has such cases, with the nearest ones' targets."""
    found = case.support
    targets = case.analysis.cases.training_y[found.evidence.neighbors]
    picture = _outcomes(case.analysis, targets, None, found.tally)
    return [_lead(found.answer, found.tone), picture, html.P(found.tally), hint(" ".join(found.notes))]


def retraining(case: CaseView) -> list[Any]:
    """How the refits decide the case."""
    flips = case.retraining
    words = text.retraining_words(flips)
    shown = [
        _lead(words, text.flip_tone(flips.share, case.verdict)),
        _outcomes(case.analysis, flips.predictions, case.verdict.predicted, words),
    ]
    if names := case.analysis.class_names:
        codes, counts = np.unique(flips.predictions, return_counts=True)
        tally = (
            f"{counted(counts[at], 'says', 'say')} {names[codes[at]]}" for at in np.argsort(-counts, kind="stable")
        )
        shown.append(html.P(f"{'All ' if len(codes) == 1 else ''}{listed(tally, limit=4)}."))
    job = case.explaining.refit_job
    return [*shown, hint(text.retraining_note(flips, job.result.sampled_rows if job else None, case.verdict))]


def _outcomes(analysis: AnalysisState, outcomes: AnyArray, own: float | None, description: str) -> html.Div:
    """Draw classes as dots in their colours, the commonest first, or numbers along a line."""
    if not analysis.class_names:
        return number_line(outcomes[:_MOST_DOTS], own, ACCENT)
    codes = outcomes[:_MOST_DOTS]
    ordered = codes[np.lexsort((codes, -np.bincount(codes)[codes]))].tolist()
    return dots(((class_colour(code), analysis.class_names[code]) for code in ordered), description)


def measurement(case: CaseView) -> list[Any]:
    """How often the real errors change the prediction, in all and for each measurement."""
    flips = case.measurement
    errors = case.explaining.errors
    lines = [
        (_name(case.analysis.display.column(name), f"± {number(errors[name])}"), share, text.chance(share), ACCENT)
        for name, share in list(flips.by_column.items())[:_MEASUREMENTS_LISTED]
    ]
    return [
        _lead(text.measurement_words(flips), text.flip_tone(flips.share, case.verdict)),
        named_bars(lines, most=max([0.5, *flips.by_column.values()])),
        hint(text.measurement_note(case.analysis, flips)),
    ]


def values(case: CaseView) -> list[Any]:
    """The case's values as a list, which takes the form's place on paper."""
    analysis = case.analysis
    names = analysis.cases.schema.names
    features = [names.index(axis.name) for axis in most_predictive_axes(analysis, _VALUES_LISTED)]
    lines = [html.P([f"{feature_title(analysis, at)}: ", html.B(case.subject.value_words(at))]) for at in features]
    if rest := len(names) - len(features):
        lines.append(hint(f"Not listed: {counted(rest, 'less predictive feature')}."))
    lines.append(hint(f"{case.explaining.reliability.referral.model}, on {analysis.name}."))
    return [html.Div(lines)]
