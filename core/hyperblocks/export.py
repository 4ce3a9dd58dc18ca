"""Write rules for other tools. Each form selects the same rows as the blocks, from the table as read."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ..data.export import query_name
from ..data.schema import label
from .blocks import Block
from .matcher import precedence

_SQL_NOTE = "-- The purest rule comes first. Numbers must be stored as numbers, and missing values as NULL."
_PANDAS_NOTE = "# (class, query): pass each to df.query(…). Where several hold a row, the first wins."
_APPLYING = """
# Each row's class, by the first rule that holds it.
predicted = pd.Series(None, df.index, dtype=object, name="predicted")
for label, query in reversed(rules):
    predicted[df.eval(query, engine="python")] = label
print(predicted.value_counts(dropna=False))"""


@dataclass(frozen=True)
class _Language:
    name: Callable[[str], str]
    value: Callable[[Any], str]
    is_missing: str
    is_present: str
    among: str
    always: str
    never: str
    conjunction: str
    disjunction: str

    def condition(self, block: Block) -> str:
        clauses = []
        for name in (*block.bounds, *block.levels):
            column = self.name(name)
            if name in block.bounds:
                ends = zip((">=", "<="), block.bounds[name], strict=True)
                limits = [f"{column} {sign} {self.value(end)}" for sign, end in ends if end is not None]
                options = [self.conjunction.join(limits) or self.is_present.format(column)]
            else:
                levels = [self.value(level) for level in block.levels[name] if level is not None]
                options = [self.among.format(column, ", ".join(levels))] if levels else []
            if name in block.missing or None in block.levels.get(name, ()):
                options.append(self.is_missing.format(column))
            clauses.append(
                f"({self.disjunction.join(options)})" if len(options) > 1 else "".join(options) or self.never
            )
        return self.conjunction.join(clauses) or self.always


def _number(value: float) -> str:
    return label(value) if abs(value) < 1e15 else repr(value)


def _sql_value(value: Any) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return str(value).upper() if isinstance(value, bool) else _number(value)


_SQL = _Language(
    lambda name: '"' + name.replace('"', '""') + '"', _sql_value, "{} IS NULL", "{} IS NOT NULL", "{} IN ({})",
    "1 = 1", "1 = 0", " AND ", " OR ",
)  # fmt: skip
_PANDAS = _Language(
    query_name, lambda value: _number(value) if isinstance(value, float) else repr(value), "{}.isna()", "{}.notna()",
    "{} in [{}]", "index.isna() or index.notna()", "index.isna() and index.notna()", " and ", " or ",
)  # fmt: skip

sql_condition, pandas_condition = _SQL.condition, _PANDAS.condition


def as_text(blocks: Sequence[Block]) -> str:
    return "\n".join(map(str, blocks))


def as_dicts(blocks: Sequence[Block]) -> list[dict[str, Any]]:
    """The `blocks` of `surelens rules --json`."""
    fields = ("label", "size", "purity", "bounds", "levels", "missing")
    return [
        {
            name: getattr(block, name)
            for name in (*fields, "name", "otherwise")
            if name in fields or getattr(block, name)
        }
        for block in blocks
    ]


def as_json(blocks: Sequence[Block]) -> str:
    return json.dumps({"blocks": as_dicts(blocks)}, indent=1, ensure_ascii=False)


def as_sql(blocks: Sequence[Block]) -> str:
    """A CASE expression that gives the class, or NULL for a row in no block."""
    cases, last, why = [], "NULL", "in no rule"
    for i in precedence(blocks):
        if blocks[i].otherwise:
            last, why = _sql_value(blocks[i].label), f"rule {i + 1}"
        else:
            cases.append(f"  WHEN {sql_condition(blocks[i])} THEN {_sql_value(blocks[i].label)} -- rule {i + 1}")
    return "\n".join([_SQL_NOTE, "CASE", *cases, f"  ELSE {last} -- {why}", "END"]) if cases else last


def _pairs(blocks: Sequence[Block]) -> str:
    """An "otherwise" selects what the others leave."""
    queries = list(map(pandas_condition, blocks))
    if others := [f"({query})" for query, block in zip(queries, blocks, strict=True) if not block.otherwise]:
        queries = [f"not ({' or '.join(others)})" if b.otherwise else q for q, b in zip(queries, blocks, strict=True)]
    return "\n".join(
        ["[", *(f"    {(blocks[i].label, queries[i])!r},  # rule {i + 1}" for i in precedence(blocks)), "]"]
    )


def comment(text: str) -> str:
    return "".join(f"# {line}\n" for line in text.splitlines())


def as_queries(blocks: Sequence[Block], reading: str) -> str:
    """A Python list of each block's class and its expression for `DataFrame.query`.

    `reading` is the call of `read_table` that gives the table.
    """
    header = f"They expect the table as Surelens reads it:\ndf = surelens.core.{reading}.frame"
    return f"{_PANDAS_NOTE}\n{comment(header)}{_pairs(blocks)}"


def as_script(blocks: Sequence[Block], reading: str) -> str:
    """A program that reads the table and applies the rules."""
    imports = "import pandas as pd\nfrom surelens.core import read_table"
    return f"{imports}\n\ndf = {reading}.frame\n\n{_PANDAS_NOTE}\nrules = {_pairs(blocks)}\n{_APPLYING}"
