"""The cards of the six answers. Each waits only for its own jobs, so a slow one holds up no other."""

from typing import Any

import numpy as np
from dash import html

from ...core.analysis.case import text
from ...core.analysis.case.view import CaseView, Explaining
from ...core.analysis.noise.curves import set_error
from ...core.analysis.reliability.cases import try_change
from ...core.analysis.shared.axes import column_key, line_of
from ...core.errors import InputError
from ...core.explanation.changes import Change
from ...core.reading.values import label
from ..widgets import controls, parts, pickers
from ..widgets.cards import Drawn, View, draws, waiting_words
from ..widgets.controls import edit
from ..widgets.parts import config, hint
from . import answers
from .answers import or_why_not
from .neighbours import neighbour_pictures, neighbour_table, ru_meters, rule_table

USUAL_AIM = "(the usual aim)"
_ON = ("case",)
_GIVE_AN_ERROR = "Type how far a measurement is usually off, in its own units (a standard deviation)."


def _chosen(view: View) -> CaseView | None:
    """The chosen case, or None until the neighbours have been found."""
    explaining = Explaining(view.workspace, view.analysis)
    return explaining.chosen() if view.follows(explaining.reliability.search_job) else None


def _decided(view: View, *, shows_progress: bool = False) -> CaseView | None:
    """The chosen case, or None until it has a verdict and the model behind that is at hand."""
    case = _chosen(view)
    if case is None or not view.follows(case.explaining.reliability.policy_job):
        return None
    return case if all(map(view.needs if shows_progress else view.follows, case.model_jobs)) else None


def _not_yet(view: View, name: str) -> Drawn:
    """Draw a card whose jobs are not done: nothing while they run, and else the reason."""
    if any(job["active"] for job in view.jobs):
        return {}
    return {name: hint(next((job["words"] for job in view.jobs), ""))}


@draws("case-answer", "case-says", "case-support", "case-model", on=_ON)
def show_verdict(view: View) -> Drawn:
    """Draw the headline, the verdict and its evidence, which all come from one assessment."""
    explaining = Explaining(view.workspace, view.analysis)
    drawn: Drawn = {"case-model": pickers.model_picker(view.analysis)}
    waiting = [job for job in explaining.needs() if not view.needs(job)]
    if waiting:
        drawn["case-answer"] = waiting_words(waiting[0])
    case = explaining.chosen() if explaining.reliability.search_job.done else None
    if case is None:
        return drawn
    drawn["case-support"] = answers.support(case)
    if waiting:
        return drawn | {"case-says": hint(f"{case.subject.title}. {waiting[0].words}")}
    return drawn | {"case-answer": text.case_answer(case.subject, case.verdict), "case-says": answers.says(case)}


@draws("case-why", on=_ON)
def show_why(view: View) -> Drawn:
    """Draw the contributions."""
    case = _decided(view, shows_progress=True)
    if case is None:
        return _not_yet(view, "case-why")
    return {"case-why": or_why_not(answers.why, case)}


@draws("case-rule", "case-conditions", on=_ON)
def show_rule(view: View) -> Drawn:
    """Draw the rule that holds the case: in brief, and condition by condition."""
    case = _chosen(view)
    if case is None:
        return {}
    view.follows(case.explaining.reliability.policy_job)
    if not all(map(view.needs, case.explaining.rule_sets.needs())):
        return {"case-rule": None}
    return {
        "case-rule": or_why_not(answers.rule, case),
        "case-conditions": or_why_not(lambda one: rule_table(one.rule), case),
    }


@draws("case-retraining", on=_ON)
def show_retraining(view: View) -> Drawn:
    """Draw how the refits decide the case."""
    case = _decided(view)
    if case is None:
        return _not_yet(view, "case-retraining")
    job = case.explaining.refit_job
    if job is not None and not view.needs(job):
        return {"case-retraining": None}
    return {"case-retraining": or_why_not(answers.retraining, case)}


@draws("case-measurement", "case-error", "case-error-entry.hidden", on=_ON, feature="case-measured.value")
def show_measurement(view: View, feature: str) -> Drawn:
    """Draw what the real errors do to the case, and the field for one measurement's error."""
    if not feature:
        return {"case-measurement": hint("No feature is a measurement: each is a category, or holds only 0 and 1.")}
    errors = Explaining(view.workspace, view.analysis).errors
    typed = label(errors[feature]) if feature in errors else ""
    title = f"Error of {view.analysis.display.column(feature)}"
    field = controls.text(title, edit(set_error, feature=feature), typed, placeholder="none")
    only_predictions = view.analysis.model(view.analysis.model_key).only_predictions
    drawn: Drawn = {"case-error": parts.inline("±", field), "case-error-entry.hidden": only_predictions}
    case = _decided(view)
    if case is None:
        return drawn | _not_yet(view, "case-measurement")
    shown = or_why_not(answers.measurement, case)
    if not errors and not only_predictions:
        shown.append(html.P(_GIVE_AN_ERROR, className="on-screen"))
    return drawn | {"case-measurement": shown}


@draws("case-changes", "case-parcoords.data-config", on=_ON, wanted="case-wanted.value")
def show_changes(view: View, wanted: str) -> Drawn:
    """Draw the changes, and their lines in the chart beside those of the case and its neighbours."""
    case = _chosen(view)
    if case is None:
        return _not_yet(view, "case-changes")
    explaining = case.explaining
    explaining.wanted = None if wanted == USUAL_AIM else wanted
    analysis = view.analysis
    subject = case.subject
    neighbours = case.support.evidence.neighbors.tolist()
    # By its values and not as a row, so that it runs through the same points as its changes.
    lines = {"values": line_of(analysis, subject.values), "row": None, "neighbours": neighbours}
    drawn: Drawn = {"case-parcoords.data-config": config(highlight=lines)}
    if not view.follows(explaining.reliability.policy_job):
        return drawn | _not_yet(view, "case-changes")
    unfinished = [job for job in explaining.extras() if job is not None and not view.follows(job)]
    if any(job.active for job in unfinished):
        return drawn | {"case-changes": html.Span("Waiting for the refits and the rules…", className="waiting")}
    try:
        found = case.changes.found
    except InputError as error:
        return drawn | {"case-changes": hint(str(error))}

    def button(place: int, change: Change) -> Any:
        values = {name: change.values[analysis.cases.schema.names.index(name)] for name in change.columns}
        new = {name: None if np.isnan(value) else float(value) for name, value in values.items()}
        asked = edit(try_change, shown=subject.start, values=new)
        return controls.press("Try it", asked, aria_label=f"Try it: change {place + 1}")

    lines["changes"] = [
        {"values": line_of(analysis, change.values), "colour": colour}
        for change, colour in zip(found, answers.CHANGE_COLOURS, strict=False)
    ]
    axes = list(dict.fromkeys(column_key(analysis, name) for change in found for name in change.columns))
    return {
        "case-changes": answers.changes(case, button),
        "case-parcoords.data-config": config(highlight=lines, axes=axes),
    }


@draws("case-neighbours", "case-scores", "case-values", on=_ON)
def show_neighbours(view: View) -> Drawn:
    """Draw the table of the nearest training cases, the RU scores, and the values for printing."""
    case = _chosen(view)
    if case is None:
        return {}
    reliability = case.explaining.reliability
    is_trained = view.follows(reliability.policy_job)
    evidence = case.support.evidence
    high_from = {"weak_ru": reliability.settings.caution, "strong_ru": reliability.settings.danger}
    return {
        "case-neighbours": [neighbour_pictures(view, evidence, case.subject), *neighbour_table(evidence, case.subject)],
        "case-scores": ru_meters(case.support.scores, high_from),
        "case-values": answers.values(case) if is_trained else None,
    }
