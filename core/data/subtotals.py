"""Rows between the cases that sum up a group of them, as in a report or a pivot table."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..arrays import Floats, Rows
from ..words import counted, quoted
from .kinds import to_numbers
from .margins import KEEP_LINES
from .reading import Offer

_SUM_WORDS = "(?:sub-?)?tota(?:l|ls|le|al)|sum|somme|(?:zwischen|gesamt)?summe|(?:teil|gesamt)?ergebnis|gesamt"
_OTHER_WORDS = "average|avg|mean|count|moyenne|promedio|mittelwert|anzahl"
_SUM, _SUMMARY = rf"(?i)\b(?:{_SUM_WORDS})\b", rf"(?i)\b(?:{_SUM_WORDS}|{_OTHER_WORDS})\b"
_LABELLING_COLUMNS, _ROWS_SNIFFED, _MOST_CHECKED, _COLUMNS_CHECKED = 4, 20_000, 50, 50
_ROUNDING, _FEWEST_SUMMED, _FEW_GAPS = 0.005, 4, 0.05


def without_subtotals(cells: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """The word alone does not make one, since a total hip replacement is a case."""
    suspects = [labels for labels in _labelled_rows(cells) if 0 < len(labels) <= len(cells) / 2]
    for labels in suspects:
        if _name_their_groups(cells, labels) or _add_up(cells, labels):
            text = f"Skipped {counted(len(labels), 'subtotal')} between the cases: {quoted(labels.unique(), 3)}."
            notes.append(Offer(text, *KEEP_LINES))
            return cells.drop(index=labels.index).reset_index(drop=True)
    for labels in suspects:
        if _lack_what_cases_have(cells, labels):
            notes.append(
                f"{counted(len(labels), 'row')} may sum up others: {quoted(labels.unique(), 3)}. The numbers do not "
                "confirm it, so none was skipped. Delete any such row from the file, or the scores will be wrong."
            )
            break
    return cells


def _labelled_rows(cells: pd.DataFrame) -> Iterator["pd.Series[str]"]:
    """Labels by row: those of all columns together, as levels of subtotals have one each, and then those of each."""
    first = [column for _, column in cells.iloc[:, :_LABELLING_COLUMNS].items()]
    columns = [column for column in first if column[:_ROWS_SNIFFED].str.contains(_SUMMARY).any()]
    found = [column[column.str.contains(_SUMMARY)] for column in columns]
    if len(found) > 1:
        found.insert(0, pd.concat(found).groupby(level=0).first())
    for labels in found:
        yield labels
        if not (is_sum := labels.str.contains(_SUM)).all():
            yield labels[is_sum]


def _name_their_groups(cells: pd.DataFrame, labels: "pd.Series[str]") -> bool:
    """As "East Average" does, once, in a column that says "East" of several cases."""
    if not labels.is_unique or len(labels) > _ROWS_SNIFFED:
        return False
    groups = {re.sub(_SUMMARY, "", label).strip(" :-") for label in labels} - {"", "Grand"}
    named = cells.iloc[:, :_LABELLING_COLUMNS].drop(index=labels.index).ffill()
    counts = pd.concat([column[column.isin(groups)] for _, column in named.items()]).value_counts()
    return len(groups) > 1 and groups == set(counts.index[counts > 1])


def _add_up(cells: pd.DataFrame, labels: "pd.Series[str]") -> bool:
    rows, sums = labels.index.to_numpy(), labels.index[labels.str.contains(_SUM)].to_numpy()[:_MOST_CHECKED]
    has_neighbour = np.isin(rows - 1, rows) | np.isin(rows + 1, rows)
    # A mean or a count goes on the word of the sum beside it. Alone, it may be a platelet count.
    if not len(sums) or not (has_neighbour | labels.str.contains(_SUM).to_numpy()).all():
        return False
    columns = (to_numbers(column).to_numpy() for _, column in cells.iloc[:, :_COLUMNS_CHECKED].items())
    verdicts = [_are_sums(values, sums, rows) for values in columns]
    return verdicts.count(True) > verdicts.count(False) / 2  # a column may hold a mean, or a rate


def _are_sums(values: Floats, sums: Rows, rows: Rows) -> bool | None:
    """Whether each of `sums` adds up the cases from it to one of `rows`, or to an end. None if they say nothing."""
    cases = np.nan_to_num(values)
    cases[rows] = 0
    stops = np.concatenate([[0], rows, [len(cases)]])
    so_far, terms = (np.concatenate([[0], np.cumsum(part)]) for part in (cases, cases != 0))
    summed = 0
    for row in sums[np.nan_to_num(values[sums]) != 0]:
        between = np.sign(row - stops) * (so_far[row] - so_far[stops])
        if not (fits := np.isclose(values[row], between, rtol=_ROUNDING)).any():
            return False
        summed += max(np.abs(terms[row] - terms[stops[fits]]).min() - 1, 0)  # a sum of one term is no evidence
    return True if summed >= _FEWEST_SUMMED else None


def _lack_what_cases_have(cells: pd.DataFrame, labels: "pd.Series[str]") -> bool:
    gaps = cells.iloc[:, :_COLUMNS_CHECKED].isna()
    return bool((gaps.loc[labels.index].all() & (gaps.drop(index=labels.index).mean() < _FEW_GAPS)).any())
