"""Decides what a report may print. Without rows, that is nothing which names a subject or singles one out."""

import ast
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from dash import html

from ...core.analysis.shared.split_words import split_reason
from ...core.analysis.shared.table_notes import table_warnings
from ...core.arrays import Rows
from ...core.checks.warning import DataWarning
from ...core.hyperblocks.blocks import Block
from ...core.memo import memoized
from ...core.reading.values import ID_NAME, label
from ...core.storage.state import AnalysisState
from ...core.suppressing import suppress_warnings
from ...core.tables.groups import group_codes, names_subjects, repeating_ids
from ...core.tables.table import MODELLED_KINDS
from ...core.tables.typed_table import holds_codes, missing_codes_of

FEWEST_SUBJECTS = 5
"""What fewer subjects than this have in common comes close to naming them."""
WITHHELD = "(withheld)"
_AS_WRITTEN = "as-written"
_ONLY_COUNTS = ("groups", "unknown_groups", "few_groups", "identifier", "lopsided")
# A message quotes a cell as `repr` does, or in curly quotes.
_QUOTATION = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|“(?s:.*?)”)(?!\w)"""


def as_written(text: str) -> html.Span:
    """Mark the user's own words, which are printed as they are."""
    return html.Span(text, className=_AS_WRITTEN)


@dataclass(frozen=True, eq=False)
class Discretion:
    """What one report may print. A section asks before it prints a value, and its text is then `screened`."""

    analysis: AnalysisState
    rows: bool
    """Whether the user asked for individual rows. Then everything may be printed."""

    def has_enough(self, rows: Rows) -> bool:
        """Whether some rows come from enough subjects to be described."""
        return self.rows or _subjects_among(self.analysis, rows) >= FEWEST_SUBJECTS

    def conceals(self, column: str | None) -> bool:
        """Whether no value of a column may be printed, however common: not as a bound or a quartile either."""
        return not self.rows and column in _identifying(self.analysis)

    def may_name(self, column: str, value: object) -> bool:
        """Whether a value of a column may be printed: it is a class, or enough subjects share it."""
        if self.rows or (column == self.analysis.table.target and label(value) in self._classes):
            return True
        if self.conceals(column) or column not in self.analysis.cells:
            return False
        return label(value) in _common_values(self.analysis, column)

    def may_quote(self, text: str, column: str | None = None) -> bool:
        """Whether some text is a name, or a value that may be named: in its column, if that is known."""
        if self.rows or text in self._names:
            return True
        columns = self.analysis.table.kinds if column is None else [column]
        return any(self.may_name(name, self._value_shown_as(name, text)) for name in columns)

    def _value_shown_as(self, column: str, text: str) -> str:
        """The value behind a name that the user gave it for display."""
        names = self.analysis.display.values.get(column, {})
        return next((value for value, name in names.items() if name == text), text)

    def rule(self, block: Block) -> Block:
        """A copy of a rule without what may not be printed. It is for wording only, and matches other rows."""
        concealed = [name for name in (*block.bounds, *block.levels) if self.conceals(name)]
        bounds = {name: ends for name, ends in block.bounds.items() if name not in concealed}
        levels = {name: self._levels(name, some) for name, some in block.levels.items()}
        levels |= {name: [WITHHELD] for name in concealed}
        excluded = {name: self._levels(name, some) for name, some in block.excluded.items() if name not in concealed}
        return replace(block, bounds=bounds, levels=levels, excluded=excluded)

    def _levels(self, column: str, levels: list[Any]) -> list[Any]:
        """The categories that may be named, and a count of the others."""
        named = [level for level in levels if level is None or self.may_name(column, level)]
        if rare := len(levels) - len(named):
            named.append("a rare category" if rare == 1 else f"{rare:,} rare categories")
        return named

    def split_reason(self) -> str:
        """Say how the rows were split, with the values of the test set only if they may be named."""
        rule = self.analysis.table.rule
        may_name = all(self.may_name(str(rule.split_by), value) for value in rule.unseen)
        return split_reason(self.analysis, values=may_name)

    def evidence(self, warning: DataWarning) -> str:
        """A warning's evidence, unless it could single someone out by a feature's values."""
        if warning.column not in self.analysis.table.features or warning.kind in _ONLY_COUNTS:
            return warning.evidence
        if self.conceals(warning.column) or (len(warning.rows) and not self.has_enough(warning.rows)):
            return "The evidence is left out, since it could single someone out."
        return self.sentence(warning.evidence, warning.column)

    def sentence(self, text: str, column: str | None = None) -> str:
        """Withhold every quotation in a text that is not known to be harmless. The text is about `column`."""

        def screen(found: re.Match[str]) -> str:
            is_harmless = self.may_quote(_unquoted(found[0]), column) or self.may_quote(found[0], column)
            return found[0] if is_harmless else WITHHELD

        return text if self.rows else self._quotations.sub(screen, text)

    def code(self, text: str) -> str:
        """Withhold the strings in some code that are cells of the table, and that may not be named."""

        def screen(found: re.Match[str]) -> str:
            value = _unquoted(found[0])
            columns = self.analysis.table.frame.select_dtypes(exclude="number")
            is_cell = any(cells.eq(value).any() for _, cells in columns.items())
            return WITHHELD if is_cell and not self.may_quote(value) else found[0]

        return text if self.rows else re.sub(_QUOTATION, screen, text)

    def screened(self, node: Any) -> Any:
        """Apply `sentence` to a text, or to all the text in some components, which are changed in place."""
        if isinstance(node, str):
            return self.sentence(node)
        if isinstance(node, list | tuple):
            return [self.screened(child) for child in node]
        if hasattr(node, "children") and getattr(node, "className", None) != _AS_WRITTEN:
            node.children = self.screened(node.children)
        return node

    def may_print_note(self, note: str) -> bool:
        """Whether a note on the reading may be printed. It goes whole or not at all, as it may not quote its values."""
        quoted = map(_unquoted, re.findall(_QUOTATION, note))
        about = [name for name in quoted if name in self.analysis.table.kinds]
        if any(map(self.conceals, about)) and re.search(r"\d", re.sub(_QUOTATION, "", note)):
            return False
        return self.sentence(note, about[0] if len(about) == 1 else None) == note

    @cached_property
    def _classes(self) -> set[str]:
        analysis = self.analysis
        if analysis.table.task != "classification":
            return set()
        return {*map(label, analysis.table.y.cat.categories), *analysis.class_names}

    @cached_property
    def _names(self) -> set[str]:
        """The names of the analysis and of its columns, classes and models, none of which is a subject's value."""
        analysis = self.analysis
        model_names = [_unquoted(name) for title in analysis.models.values() for name in re.findall(_QUOTATION, title)]
        return {analysis.name, *analysis.table.kinds, *analysis.display.names.values(), *self._classes, *model_names}

    @cached_property
    def _quotations(self) -> re.Pattern[str]:
        """A name with quotes in it is taken whole."""
        names = sorted((name for name in self._names if re.search(_QUOTATION, name)), key=len, reverse=True)
        return re.compile("|".join([_QUOTATION, *map(re.escape, names)]))


def _unquoted(quotation: str) -> str:
    with suppress(SyntaxError, ValueError), suppress_warnings():
        return str(ast.literal_eval(quotation))
    return quotation[1:-1]


@memoized(1)
def _subject_columns(analysis: AnalysisState) -> dict[str, Rows]:
    """Each row's subject, by every column that tells subjects apart, whether or not the split goes by it."""
    table = analysis.table
    repeating = repeating_ids(table.frame, table.kinds, table.target)
    found = {name: group_codes(table.frame[name]) for name in filter(names_subjects, table.kinds)}
    found |= {ids.column: ids.codes for ids in repeating if ids.may_be_subject}
    if table.rule.group is not None and table.structure.groups is not None:
        found[table.rule.group] = table.structure.groups
    return found


def _subjects_among(analysis: AnalysisState, rows: Rows) -> int:
    """The fewest subjects that some rows can come from."""
    return min((len(np.unique(codes[rows])) for codes in _subject_columns(analysis).values()), default=len(rows))


@memoized(1)
def _identifying(analysis: AnalysisState) -> frozenset[str]:
    """The columns whose values could identify a subject: ids, groups, text, times and row numbers."""
    table = analysis.table
    names = {name for name, kind in table.kinds.items() if kind not in MODELLED_KINDS or ID_NAME.search(name)}
    names |= {warning.column for warning in table_warnings(analysis) if warning.kind == "row_number" and warning.column}
    names |= {*_subject_columns(analysis), *filter(None, [table.rule.time])}
    return frozenset(names - {table.target})


@memoized(256)
def _common_values(analysis: AnalysisState, column: str) -> frozenset[str]:
    """A column's values that enough subjects share: as they were read, as they were written, and as missing codes."""
    read = analysis.table.frame[column]
    written = analysis.cells[column]
    codes = [  # the code 999 may be written as 999.0, and is not among the values that were read
        code
        for code in missing_codes_of(analysis.table, column)
        if _subjects_among(analysis, np.flatnonzero(holds_codes(written, [code]))) >= FEWEST_SUBJECTS
    ]
    return frozenset([*_shared(analysis, read), *_shared(analysis, written), *codes])


def _shared(analysis: AnalysisState, column: "pd.Series[Any]") -> Iterable[str]:
    """The values of a column that enough subjects share."""
    codes, values = pd.factorize(column)
    is_common = np.bincount(codes + 1, minlength=len(values) + 1)[1:] >= FEWEST_SUBJECTS
    for subjects in _subject_columns(analysis).values():
        counts = pd.Series(subjects).groupby(codes).nunique().drop(-1, errors="ignore")
        is_common &= counts.to_numpy() >= FEWEST_SUBJECTS
    return map(label, values[is_common])
