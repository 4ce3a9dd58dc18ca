"""The sentences about the changes that would alter a case's prediction."""

from collections import defaultdict

from ...explanation.changes import MOST_COLUMNS, Change, Changes, NoChange
from ...storage.state import AnalysisState
from ...words import listed
from .subject import Subject, feature_title, value_words
from .text import outcome_words

_NO_CHANGE: dict[NoChange, str] = {
    "already": "The model predicts that already.",
    "all_locked": "Every feature is locked.",
    "no_example": "The model predicts that for no training case.",
    "locked": "No change was found that leaves the locked features alone.",
    "too_large": f"No possible change of at most {MOST_COLUMNS} features was found.",
    "outside": "Each change that was found is unlike the training data.",
    "unstable": "No change was found that most refits agree with.",
}


def changes_words(analysis: AnalysisState, changes: Changes) -> str:
    """Say what the changes bring about, or why there are none."""
    goal = outcome_words(analysis, changes.goal.value)
    if changes.goal.direction is not None:
        goal += " or more" if changes.goal.direction == "higher" else " or less"
    if changes.reason is not None:
        return f"Nothing can be suggested for a prediction of {goal}. {_NO_CHANGE[changes.reason]}"
    return f"The model would predict {goal} with {'this change' if len(changes.found) == 1 else 'any of these'}:"


def change_steps(subject: Subject, change: Change) -> list[tuple[str, str, str]]:
    """List each feature that is to be changed with its old and its new value, but not those that only follow."""
    analysis = subject.analysis
    features = [analysis.cases.schema.names.index(name) for name in change.columns if name not in change.following]
    return [
        (feature_title(analysis, at), subject.value_words(at), value_words(analysis, at, change.values[at]))
        for at in features
    ]


def change_notes(analysis: AnalysisState, changes: Changes, change: Change) -> str:
    """Say what follows from a change, how many refits agree, and which of its features are not the model's reasons."""
    words = [_following_words(analysis, change)] if change.following else []
    if change.agreeing is None:
        words.append("It was not tested on refits.")
    elif change.agreeing == changes.refits:
        words.append("Every refit agrees.")
    else:
        words.append(f"It holds in {change.agreeing} of all {changes.refits} refits.")
    if change.for_refits:
        names = listed(map(analysis.display.column, change.for_refits))
        words.append(f"The model itself needs no change of {names}.")
    if change.unneeded:
        names = listed(map(analysis.display.column, change.unneeded))
        words.append(f"Changing {names} only keeps the case like the training data.")
    return " ".join(words)


def _following_words(analysis: AnalysisState, change: Change) -> str:
    """Give the new values of the features that only follow, with those that get the same value together."""
    by_value = defaultdict(list)
    for feature in map(analysis.cases.schema.names.index, change.following):
        by_value[value_words(analysis, feature, change.values[feature])].append(feature_title(analysis, feature))
    parts = [
        f"{listed(names)} {'becomes' if len(names) == 1 else 'become'} {value}" for value, names in by_value.items()
    ]
    return f"With it, {'; '.join(parts)}."


def margin_words(subject: Subject, changes: Changes) -> str:
    """Warn that a changed number is not the point at which the prediction turns, if it goes further for the refits."""
    schema = subject.analysis.cases.schema
    names = {name for change in changes.found for name in change.columns if name not in change.following}
    if changes.refits and any(schema.is_numeric[schema.names.index(name)] for name in names):
        return "These numbers convince the refits too. For this model alone, a smaller step may be enough."
    return ""
