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
_PANDAS_NOTE = """# (class, query): pass each to df.query(…). Where several hold a row, the first wins.
# They expect the table as Surelens reads it: df = surelens.core.read_table(FILE).frame"""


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
    return [{name: getattr(b, name) for name in fields} | ({"name": b.name} if b.name else {}) for b in blocks]


def as_sql(blocks: Sequence[Block]) -> str:
    """A CASE expression that gives the class, or NULL for a row in no block."""
    cases = [
        f"  WHEN {sql_condition(blocks[i])} THEN {_sql_value(blocks[i].label)} -- rule {i + 1}"
        for i in precedence(blocks)
    ]
    return "\n".join([_SQL_NOTE, "CASE", *cases, "  ELSE NULL -- in no rule", "END"]) if cases else "NULL"


def as_queries(blocks: Sequence[Block]) -> str:
    """A Python list of each block's class and its expression for `DataFrame.query`."""
    pairs = [f"    {(blocks[i].label, pandas_condition(blocks[i]))!r},  # rule {i + 1}" for i in precedence(blocks)]
    return "\n".join([_PANDAS_NOTE, "[", *pairs, "]"])


FORMATS: dict[str, Callable[[Sequence[Block]], str]] = {
    "txt": as_text,
    "json": lambda blocks: json.dumps({"blocks": as_dicts(blocks)}, indent=1, ensure_ascii=False),
    "sql": as_sql,
    "py": as_queries,
}
"""By the suffix of their files."""
