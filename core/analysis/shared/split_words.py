"""Describe how a table is split, in the words that every page and command uses."""

import numpy as np
import pandas as pd

from ...reading.values import label
from ...splits.folds import FOLDS, repeats_for
from ...storage.state import AnalysisState
from ...tables.groups import noun_for
from ...tables.split_rule import SplitRule
from ...words import counted, listed

_WAYS = {"random": "by row", "blocks": "in blocks of rows", "copies": "with copies together"}


def split_short(rule: SplitRule) -> str:
    """Describe a split rule in a few words, such as `by patient`."""
    group = None
    if rule.group is not None:
        group = rule.group if noun_for(rule.group) == "group" else noun_for(rule.group)
    if rule.test is not None:
        is_checked = group and rule.group not in rule.test.lacks
        return f"on {rule.test.name}" + (f", by {group}" if is_checked else "")
    if rule.split_by is not None:
        return f"on the rows marked in {rule.split_by!r}" + (f", by {group}" if group else "")
    if rule.time is not None:
        return f"by {rule.time}" + (f" and {group}" if group else "")
    return f"by {group}" if group else _WAYS[str(rule.split)]


def tested_on(analysis: AnalysisState, *, values: bool = True) -> str:
    """Describe the test rows, such as `other patients` or `later rows`. Without `values`, no cell is named."""
    rule = analysis.table.rule
    structure = analysis.table.structure
    if rule.kind == "random":
        return "rows drawn at random"
    if rule.kind == "groups":
        if rule.group is None:
            return "other blocks of rows" if rule.split == "blocks" else "rows with no copy in training"
        return f"other groups by {rule.group}" if structure.noun == "group" else f"other {structure.nouns}"
    if rule.test is not None:
        rows = f"the rows of {rule.test.name}"
    elif rule.split_by is not None and not values:
        rows = f"the rows with certain values of {rule.split_by}"
    elif rule.split_by is not None:
        rows = f"the rows where {rule.split_by} is {listed(rule.unseen, 'or', 3)}"
    else:
        rows = f"later rows by {rule.time}"
    if structure.unidentified:
        return f"{rows}, which may be of the same {structure.nouns}"
    return f"{rows}, of other {structure.nouns}" if rule.has_groups else rows


def group_name(analysis: AnalysisState, row: int) -> str:
    """Name a row's group, such as `patient 12`."""
    rule = analysis.table.rule
    noun = analysis.table.structure.noun
    cell = None if rule.group is None or rule.stem else analysis.cells[rule.group].iloc[row]
    if pd.isna(cell):
        return f"the {noun} of row {row}"
    return f"{noun} {label(cell)}"


def split_reason(analysis: AnalysisState, *, values: bool = True) -> str:
    """Say which rows test the models, and why if the user did not choose."""
    rule = analysis.table.rule
    if rule.guessed and not analysis.table.structure.unidentified:
        return f"{rule.group!r} repeats, so models are tested on {tested_on(analysis, values=values)}."
    stem = f" A {analysis.table.structure.noun} is the first part of {rule.group!r}." if rule.stem else ""
    return f"Models are tested on {tested_on(analysis, values=values)}.{stem}"


def split_sizes(analysis: AnalysisState) -> str:
    """Give the sizes of the training, validation and test sets in a sentence."""
    split = analysis.split
    structure = analysis.table.structure
    are_counted = analysis.table.rule.group and not structure.unidentified
    training, validation, test = (
        counted(len(rows), "row") + (f" ({structure.counted(rows)})" if are_counted else "")
        for rows in (split.pool, split.stop, split.held_out)
    )
    if analysis.folds is not None:
        return (
            f"The table is small, so a model is scored on every row, by {FOLDS}-fold cross-validation that is "
            f"repeated {repeats_for(analysis.cases)} times. Rules, and subsets chosen by hand, use one split: "
            f"a training set of {training}, a validation set of {validation} and a test set of {test}."
        )
    return f"The training set has {training}, the validation set {validation}, and the test set {test}."


def split_notes(analysis: AnalysisState) -> list[str]:
    """List the notes on the split: rows that it left out, the periods that it covers, and a test file's rows."""
    table = analysis.table
    split = analysis.split
    labelled = analysis.cases.labelled
    notes = table.structure.notes(labelled)
    times = table.structure.times
    timed = 0 if times is None else int(np.sum(~np.isnan(times[labelled])))
    left_out = timed - len(split.pool) - len(split.unseen)
    if left_out > 0:
        notes[-1] = (
            f"Left out {counted(left_out, 'later row')} of {table.structure.nouns} that already appear in earlier rows."
        )
    return notes + extent_notes(analysis)


def extent_notes(analysis: AnalysisState, *, dates: bool = True) -> list[str]:
    """Say which periods the split's parts cover, if their `dates` may be named, and where a test file's rows are."""
    split = analysis.split
    rule = analysis.table.rule
    times = analysis.table.structure.times
    notes = []
    if times is not None and dates:
        first, last, start, end = (
            label(analysis.cells[str(rule.time)].iloc[rows[place(times[rows])]])
            for rows in (split.pool, split.unseen)
            for place in (np.argmin, np.argmax)
        )
        notes.append(f"The training set runs from {first} to {last}, and the later rows from {start} to {end}.")
    if rule.test is not None:
        notes.append(f"The rows of {rule.test.name} follow the table's own, from row {rule.test.start:,} on.")
    return notes
