"""Columns that say which rows belong to one subject."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Rows
from .kinds import ID_NAME, Kind, to_numbers

FEWEST_GROUPS = 3
"""One for each part of a split."""

_SUFFIX = r"[\W_]*(id|uuid|guid|no|nr|num|number|code|key|name|#)?\W*"
_SUBJECT = re.compile(
    r"(?i)(patient|subject|participant|person|individual|respondent|customer|client|user|student|household|donor"
    rf"|animal|mouse|speaker|writer|mrn|pid|usubjid|subjid|subj){_SUFFIX}"
)
_STEM = r"[-_./:# ][A-Za-z]{0,8}[0-9]{0,4}$"
_NO_NOUNS = ("id", "pid", "mrn", "usubjid", "subjid", "subj", "uuid", "guid", "name", "code", "key", "file", "filename")
_PLURALS = {"person": "people", "mouse": "mice", "child": "children"}
_FEWEST_GUESSED, _FEWEST_AMONG_FEATURES = 5, 11
_SAMPLED_CELLS = 500


def noun_for(column: object) -> str:
    """What one group is called: `patient` for `patient_id`."""
    found = re.fullmatch(rf"(?i)(?:id[\W_]+)?([a-z]{{3,}}?){_SUFFIX}", str(column or ""))
    return found[1].lower() if found and str(column).lower() not in _NO_NOUNS and found[1] != "column" else "group"


def plural(noun: str) -> str:
    if noun in _PLURALS or noun.endswith("s"):
        return _PLURALS.get(noun, noun)
    if re.search("[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return noun + ("es" if noun.endswith(("x", "ch", "sh")) else "s")


def group_codes(column: "pd.Series[Any]", *, stem: bool = False) -> Rows:
    """Numbered as they first appear. A row without a value is a group of its own."""
    if stem:
        column = column.astype("str").str.replace(_STEM, "", regex=True)
    codes, found = pd.factorize(column)
    if found.dtype.kind not in "biufM":  # a test file may spell 7 as 7.0
        spelled = pd.Series(found).astype("str").str.strip().str.replace(r"^([0-9]+)\.0$", r"\1", regex=True)
        codes = np.append(pd.factorize(spelled)[0], -1)[codes]
    return np.asarray(pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0])


def has_stems(column: "pd.Series[Any]") -> bool:
    """Whether ids hardly repeat, but their first parts do, and the last parts only tell a subject's rows apart."""
    present = column.dropna()
    if column.dtype.kind in "biufM" or present.empty:
        return False
    if present.head(_SAMPLED_CELLS).astype("str").str.contains(f".{_STEM}").mean() < 0.9:
        return False
    text = present.astype("str")
    if text.nunique() < 0.9 * len(text):
        return False
    stems = text.str.replace(_STEM, "", regex=True).nunique()
    endings = text.str.replace(r"^.*[-_./:# ]", "", regex=True).nunique()
    return bool(FEWEST_GROUPS <= stems <= 0.8 * len(text) and endings <= len(text) / 2)


@dataclass(frozen=True, eq=False)
class Repeating:
    """A column in which something like an id repeats."""

    column: str
    codes: Rows
    stem: bool
    is_subject: bool
    """Whether its name or its place says that it tells the table's subjects apart. A ticket or a town may not."""


def repeating_ids(frame: pd.DataFrame, kinds: Mapping[str, Kind], target: str) -> list[Repeating]:
    """The likeliest first."""
    found = list(_repeating(frame, kinds, target))
    return sorted(found, key=lambda one: (not one.is_subject, not _SUBJECT.fullmatch(one.column)))


def _repeating(frame: pd.DataFrame, kinds: Mapping[str, Kind], target: str) -> Iterator[Repeating]:
    first_id = next((name for name, kind in kinds.items() if kind == "id"), None)
    for name, kind in kinds.items():
        named = bool(_SUBJECT.fullmatch(name) or ID_NAME.search(name))
        if name == target or not (kind == "id" or (named and _could_name_rows(frame[name], kind))):
            continue
        column = frame[name]
        codes = group_codes(column, stem=(stem := kind == "id" and has_stems(column)))
        count = len(np.unique(codes[column.notna().to_numpy()]))
        if not _FEWEST_GUESSED <= count < column.count() or _are_the_classes(codes, frame[target]):
            continue
        if kind == "id":
            coded = column.dropna().head(_SAMPLED_CELLS).astype("str").str.contains("[0-9]").all()
            is_subject = named or (name == first_id and bool(coded))
        else:
            is_subject = count >= _FEWEST_AMONG_FEATURES and bool(_SUBJECT.fullmatch(name))
        yield Repeating(name, codes, stem, is_subject and not stem)


def _could_name_rows(column: "pd.Series[Any]", kind: Kind) -> bool:
    return kind == "categorical" or (kind == "numeric" and bool((to_numbers(column).dropna() % 1 == 0).all()))


def _are_the_classes(codes: Rows, target: "pd.Series[Any]") -> bool:
    """As when the task is to tell who is speaking."""
    if not isinstance(target.dtype, pd.CategoricalDtype):
        return False
    return bool(pd.Series(codes).groupby(target.array, observed=True).nunique().median() <= 1)
