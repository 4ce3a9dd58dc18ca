"""Answer `Analysis.explain`."""

from collections.abc import Callable, Iterable, Mapping
from numbers import Integral, Number
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ...errors import InputError, check_choice, check_range
from ...explanation.changes import Change, Changes
from ...explanation.contributions import Contributions
from ...noise.real_errors import checked_errors
from ...parallel import Progress, no_progress
from ...reading.cells import column_name, looks_like_number
from ...reading.values import label
from ...storage.state import AnalysisState
from ...summary import Summary, with_summary
from ...tables.display import date_text
from ...words import counted, listed
from ..reliability.questions import check_new_cases
from ..shared.case import Case
from ..shared.table_notes import table_notes
from ..workspace import Workspace
from . import change_text, text
from .result import ExplainedCase, Explanation
from .subject import Subject
from .view import CaseView, Explaining

_REASONS_IN_WORDS = 6
_CASES_SHOWN = 30
_Part = TypeVar("_Part")


def explain_cases(
    workspace: Workspace,
    analysis: AnalysisState,
    cases: Any,
    *,
    lock: Any = None,
    errors: Mapping[Any, float] | None = None,
    wanted: object = None,
    progress: Progress = no_progress,
) -> Explanation:
    """Explain rows of the table or new cases. `Analysis.explain` explains the arguments."""
    explaining = Explaining(workspace, analysis)
    if lock is not None:
        explaining.locked = tuple(map(column_name, lock if pd.api.types.is_list_like(lock) else [lock]))
        for name in explaining.locked:
            check_choice("feature", name, analysis.cases.schema.names)
    if errors is not None:
        explaining.errors = checked_errors(analysis.cases, errors)
    check_wanted(analysis, wanted)
    explaining.wanted = wanted

    notes: list[str] = []
    views = _views(explaining, cases, notes)
    found = []
    for view in views:
        found.append(_explained(view, notes))
        progress(len(found) / len(views))
    notes += [*explaining.reliability.referral.model_notes, *table_notes(analysis)]
    return with_summary(Explanation(found, list(dict.fromkeys(notes))), _summary(found))


def check_wanted(analysis: AnalysisState, wanted: object) -> None:
    """Refuse a wanted prediction that the target cannot have, before any model is trained."""
    if wanted is None:
        return
    if analysis.cases.classes is not None:
        check_choice("class", label(wanted), list(map(label, analysis.cases.classes)))
    elif wanted not in ("higher", "lower") and not looks_like_number(label(wanted)):
        raise InputError(f"The wanted prediction must be a number, 'higher' or 'lower', not {wanted!r}.")


def _views(explaining: Explaining, cases: Any, notes: list[str]) -> list[CaseView]:
    """Read whatever was given as cases. The notes on reading a file are added to `notes`."""
    analysis = explaining.analysis
    if cases is None:
        explaining.reliability.search_job.check()
        return list(filter(None, [explaining.chosen()]))
    rows = _row_numbers(cases, len(analysis.cases.schema.names))
    if rows is not None:
        if not rows:
            raise InputError("Give at least one row to explain.")
        for row in rows:
            check_range("The row", row, 0, len(analysis.cells) - 1, whole=True)
        return [CaseView(explaining, Subject.of(analysis, Case(int(row)))) for row in rows]

    if isinstance(cases, Mapping | pd.Series):
        cases = pd.DataFrame([dict(cases)])
    elif isinstance(cases, list) and isinstance(cases[0], Mapping):
        cases = pd.DataFrame(cases)
    check_new_cases(analysis, cases)
    source = explaining.reliability.referral.source(cases)
    views: list[CaseView] = []
    for piece in source.pieces():
        for place in range(len(piece.values)):
            title = f"Row {len(views)} of {source.name}" if source.frame is None else f"New case {len(views)}"
            views.append(CaseView(explaining, Subject(analysis, title, piece.take(np.array([place])))))
    notes += source.notes
    return views


def _row_numbers(cases: Any, features: int) -> list[Any] | None:
    """Give the cases as a list of rows' numbers, or None if they are new cases."""
    if isinstance(cases, Number):
        cases = [cases]
    if not isinstance(cases, list | tuple | range | np.ndarray | pd.Index) or np.ndim(cases) != 1:
        return None
    if any(isinstance(row, Mapping) for row in cases):
        return None
    could_be_a_case = isinstance(cases, np.ndarray) and len(cases) == features
    if could_be_a_case or not all(isinstance(row, Integral) and not isinstance(row, bool) for row in cases):
        raise InputError(
            "Give rows as a list of whole numbers, such as [3, 12], and a new case as a DataFrame, a mapping from "
            "columns to values, or an array of one row, such as X[[3]]."
        )
    return list(cases)


def _explained(view: CaseView, notes: list[str]) -> ExplainedCase:
    """Gather one case's answers. The reasons why some cannot be had are added to `notes`."""
    analysis = view.analysis
    subject = view.subject
    verdict = view.verdict
    answers = dict.fromkeys(text.QUESTIONS, "")

    def part(name: str, find: Callable[[], _Part], words: Callable[[_Part], Iterable[str]]) -> _Part | None:
        try:
            found = find()
        except InputError as error:
            answers[name] = f"{answers[name]} {error}".strip()
            notes.append(f"{text.QUESTIONS[name]} {error}")
            return None
        answers[name] = " ".join(filter(None, [answers[name], *words(found)]))
        return found

    answers["says"] = " ".join(
        filter(None, [verdict.words, text.truth_words(subject), *text.verdict_notes(subject, verdict)])
    )
    answers["support"] = " ".join([view.support.answer, view.support.tally, *view.support.notes])
    why = part("why", lambda: view.contributions, lambda found: _why(subject, found))
    rule = part("why", lambda: view.rule, lambda found: [found.answer])
    changes = part("changes", lambda: view.changes, lambda found: _changes(subject, found))
    retraining = part("retraining", lambda: view.retraining, lambda found: [text.retraining_words(found)])
    measurement = part(
        "measurement",
        lambda: view.measurement,
        lambda found: [text.measurement_words(found), text.measurement_note(analysis, found)],
    )
    notes += why.notes if why else ()
    if changes and changes.reason:
        notes.append(f"{subject.title}: {change_text.changes_words(analysis, changes)}")

    labels = analysis.cases.labels
    prediction = verdict.predicted
    if labels is not None and prediction is not None:
        prediction = _plain(labels[int(prediction)])
    return ExplainedCase(
        prediction,
        verdict.probability,
        verdict.risk,
        None if why is None else float(why.base[0]),
        {} if why is None else dict(zip(why.columns, why.values[0].tolist(), strict=True)),
        [] if changes is None else [_new_values(analysis, change) for change in changes.found],
        {
            "retraining": retraining.share if retraining else None,
            "measurement": measurement.share if measurement else None,
        },
        verdict.refer,
        bool(verdict.why_outside),
        view.support.evidence.neighbors.tolist(),
        rule.number if rule else None,
        text.case_answer(subject, verdict),
        {text.QUESTIONS[name]: answer for name, answer in answers.items()},
    )


def _why(subject: Subject, found: Contributions) -> list[str]:
    parts = [
        f"{one.name}{one.value and ' = '}{one.value}: {one.figure}"
        for one in text.reasons(subject, found, _REASONS_IN_WORDS)
    ]
    unit = "In percentage points, " if found.scale in ("probability", "decision") else ""
    return [text.why_words(subject.analysis, found), f"{unit}{'; '.join(parts)}." if parts else ""]


def _changes(subject: Subject, changes: Changes) -> list[str]:
    words = [change_text.changes_words(subject.analysis, changes)]
    for place, change in enumerate(changes.found, 1):
        steps = [f"{name} from {old} to {new}" for name, old, new in change_text.change_steps(subject, change)]
        words.append(f"({place}) {listed(steps)}. {change_text.change_notes(subject.analysis, changes, change)}")
    return [*words, change_text.margin_words(subject, changes)]


def _new_values(analysis: AnalysisState, change: Change) -> dict[str, Any]:
    """Give a change's values as they would be written in a new row."""
    dates = analysis.display.dates
    return {
        name: date_text(value) if name in dates and value is not None else _plain(value)
        for name, value in change.columns.items()
    }


def _plain(value: Any) -> Any:
    """Turn a cell into a value that JSON can hold."""
    value = value.item() if isinstance(value, np.number | np.bool) else value
    return value if value is None or isinstance(value, str | int | float) else label(value)


def _summary(cases: list[ExplainedCase]) -> Summary:
    if len(cases) == 1:
        return Summary(cases[0].headline, (), list(cases[0].answers.items()))
    reviewed = sum(case.refer for case in cases)
    headline = f"Of {counted(len(cases), 'case')}, {counted(reviewed, 'goes', 'go')} to manual review."
    why = text.QUESTIONS["why"]
    return Summary(headline, ["Case", why], [[case.headline, case.answers[why]] for case in cases[:_CASES_SHOWN]])
