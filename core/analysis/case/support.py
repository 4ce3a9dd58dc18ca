"""Whether the training data has cases like one case, in words that cannot contradict its verdict."""

from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

from ...explanation.formulas import FAR_FROM_A_FORMULA, Formula, find_formulas
from ...memo import memoized
from ...parallel import one_thread
from ...reading.values import label
from ...reliability.evidence import Evidence, gather_evidence
from ...risk.words import outside_words
from ...storage.state import AnalysisState
from ...words import capital, counted, listed, number
from ..reliability.jobs import LARGEST
from ..reliability.scores import Reliability
from .subject import Subject, feature_title
from .verdict import Tone

_RU_SCORES = ("p_outlier", "p_uncertain", "weak_ru", "strong_ru")
_NOTES_LISTED = 3
_LIKELY = 0.5
_TYPICAL_PERCENTILE = 0.85
_LARGE_MAJORITY = 0.8
_SPELLED_ALIKE = 0.75
_ROUNDING = 0.1
"""A gap below this many of the column's standard deviations may come from typing fewer digits."""


@dataclass(frozen=True, eq=False)
class Support:
    """One case's nearest training rows, and what they say of it."""

    evidence: Evidence
    tone: Tone
    answer: str
    """In a few words, whether there are such cases."""
    tally: str
    """A sentence on the neighbours' targets."""
    notes: list[str]
    """What sets the case apart."""
    scores: dict[str, float]
    """Its RU scores. There are none where distances miss what makes it unlike the training data."""


def support_for(reliability: Reliability, subject: Subject, why_outside: str | None) -> Support:
    """Find a case's neighbours, and judge them under its verdict's `why_outside`, which is None without a verdict.

    Distances can miss what makes a case unlike the training data, such as one new category among many features. So
    the verdict comes first, and only a case against which nothing speaks is called typical.
    """
    analysis = reliability.analysis
    with one_thread():
        evidence = gather_evidence(reliability.vicinities, subject.values.clip(-LARGEST, LARGEST), subject.row)
    found = reliability.score(evidence.measures).iloc[0]
    scores = {name: float(found[name]) for name in _RU_SCORES}
    has_gaps = bool(np.isnan(subject.values).any())
    are_mixed, tally = _tally(analysis, evidence, scores["p_uncertain"])
    is_filled_in = np.isnan(subject.values[analysis.cases.schema.is_numeric]).any()
    tally = f"With its missing values filled in, {tally}." if is_filled_in else f"{capital(tally)}."

    are_few = scores["p_outlier"] >= _LIKELY
    is_near = scores["p_outlier"] < _LIKELY / 2 and evidence.percentile < _TYPICAL_PERCENTILE
    misfits = _misfit_notes(subject)
    notes = [*_range_notes(reliability, evidence, subject, why_outside or ""), *misfits]
    if not is_near:
        share = f"{int(100 * evidence.percentile)}%" if evidence.percentile < 1 else "any"
        farther = f"It is farther from its neighbours than {share} of the training cases."
        notes.append(f"{farther} {_differences(evidence, subject)}")

    if why_outside:
        notes.append("Its neighbours are no guide for such a case.")
        return Support(evidence, "danger", outside_words(why_outside), tally, notes, scores if are_few else {})
    tone: Tone = "caution"
    if misfits:
        answer = "Its values do not fit together."
    elif are_few:
        answer = "Few training cases are like it" + (", and they are mixed." if are_mixed else ".")
    elif evidence.beyond or (has_gaps and why_outside is None):
        answer = "Similar cases exist, but not in every value."
    elif are_mixed:
        answer = "Yes, but similar cases are mixed."
    else:
        tone = "fine"
        answer = "Yes, and similar cases are consistent."
    if is_near and why_outside is not None and not (has_gaps or evidence.beyond or misfits):
        notes.append("This case is typical: it is as close to the training data as most cases are.")
    return Support(evidence, tone, answer, tally, notes, scores)


def _tally(analysis: AnalysisState, evidence: Evidence, p_uncertain: float) -> tuple[bool, str]:
    """Tell whether the neighbours' targets disagree, and write a clause on what they are."""
    targets = analysis.cases.training_y[evidence.neighbors]
    if len(targets) == 1:
        value = analysis.class_names[targets[0]] if analysis.class_names else number(targets[0])
        return False, f"the nearest case has {analysis.target_title} {value}"
    if analysis.cases.classes is None:
        span = analysis.display.span(analysis.table.target, targets.min(), targets.max())
        found = f"{analysis.target_title} is {span}"
        if np.ptp(targets) and analysis.table.target not in analysis.display.dates:
            found += f", with a standard deviation of {number(float(f'{targets.std():.2g}'))}"
        are_mixed = p_uncertain >= _LIKELY
        how = "disagree" if are_mixed else "vary no more than is usual"
    else:
        counts = np.bincount(targets)
        present = [code for code in np.argsort(-counts) if counts[code]]
        found = listed(f"{counted(counts[code], 'is', 'are')} {analysis.class_names[code]}" for code in present)
        # The rank of their entropy says how unusual a tally is, and not whether it is close.
        are_mixed = bool(counts.max() < _LARGE_MAJORITY * len(targets))
        how = "disagree" if are_mixed else "largely agree"
    if np.ptp(targets) == 0:
        are_mixed = False
        how = "agree"
    return are_mixed, f"the {len(targets)} nearest cases {how}: {found}"


def _differences(evidence: Evidence, subject: Subject) -> str:
    """Write a sentence on the features in which the case differs most from its neighbours."""
    analysis = subject.analysis
    schema = analysis.cases.schema
    differences = []
    for feature in evidence.unusual:
        own = subject.values[feature]
        theirs = analysis.cases.values[evidence.neighbors, feature]
        if not schema.is_numeric[feature]:
            shared = np.isclose(theirs, own, equal_nan=True).sum()
            usual = f"shared by {shared or 'none'} of the {len(theirs)}"
        elif np.isnan(theirs).all():
            usual = "theirs missing"
        else:
            usual = f"theirs {analysis.display.span(schema.names[feature], np.nanmin(theirs), np.nanmax(theirs))}"
        differences.append(f"{feature_title(analysis, feature)} ({subject.value_words(feature)}; {usual})")
    if not differences:
        return "No single feature sets it apart."
    return f"It differs from them most in {', '.join(differences)}."


def _range_notes(reliability: Reliability, evidence: Evidence, subject: Subject, why_outside: str) -> list[str]:
    """Name the case's values that the training data lacks, unless the verdict does so already."""
    analysis = reliability.analysis
    schema = analysis.cases.schema
    encoder = reliability.vicinities.encoder
    found = []
    for feature in evidence.beyond:
        name = schema.names[feature]
        title = feature_title(analysis, feature)
        cell = subject.value_words(feature)
        is_missing = np.isnan(subject.values[feature])
        levels = schema.levels[feature]
        known = [label(level) for level in levels or () if label(level) != cell]
        close = [] if is_missing else get_close_matches(cell, known, 1, _SPELLED_ALIKE)
        if close:
            found.append(f"For {title}, did you mean “{close[0]}”?")
        elif name in why_outside:
            continue
        elif levels is not None:
            found.append(f"No training case has {title} {'missing' if is_missing else f'“{cell}”'}.")
        else:
            place = int(schema.is_numeric[:feature].sum())
            span = analysis.display.span(name, encoder.least[place], encoder.most[place])
            found.append(f"{title} is {cell}, beyond the training range of {span}.")
    return found[:_NOTES_LISTED]


@memoized(2)
def _formulas(analysis: AnalysisState) -> list[Formula]:
    """The columns of the table that follow from others."""
    with one_thread():
        return find_formulas(analysis.cases.schema, analysis.cases.values)


def _misfit_notes(subject: Subject) -> list[str]:
    """Name the values of a typed or new case that its others rule out, as a total that was left when a part changed."""
    if subject.row is not None:
        return []
    analysis = subject.analysis
    values = subject.values[None].clip(-LARGEST, LARGEST)
    found = []
    for formula in _formulas(analysis):
        feature = formula.feature
        with np.errstate(over="ignore"):
            [expected] = formula.solved(values)
        is_far = abs(formula.residuals(values)[0]) > FAR_FROM_A_FORMULA * formula.tolerance
        if is_far and abs(expected - values[0, feature]) > _ROUNDING * np.nanstd(analysis.cases.values[:, feature]):
            own = f"{feature_title(analysis, feature)} is {subject.value_words(feature)}"
            about = analysis.display.rounded(analysis.cases.schema.names[feature], expected)
            found.append(f"{own}, but by the other values it would be about {about}.")
    return found[:_NOTES_LISTED]
