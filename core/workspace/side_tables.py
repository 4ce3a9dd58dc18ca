"""Further tables with an analysis's columns: a test set, or cases to score."""

import secrets
from pathlib import Path
from typing import Any

import pandas as pd

from ..data.table import read_like
from .analysis import Analysis
from .disk import write_parquet
from .store import Store

SideTable = dict[str, Any]
"""The `name` that the user knows, the number of `rows`, and the `key` under which the cells are kept."""


def _path(store: Store, analysis: Analysis, table: SideTable) -> Path:
    # The key may have come with an imported analysis. Read as hexadecimal, it cannot name another place.
    return store.files(analysis.id) / f"side-{bytes.fromhex(table['key']).hex()}.parquet"


def side_table(store: Store, analysis: Analysis, role: str) -> SideTable | None:
    found: SideTable | None = store.state(analysis.id, f"{role} table")
    return found


def add_side_table(store: Store, analysis: Analysis, role: str, name: str, cells: pd.DataFrame) -> SideTable:
    """Refused unless it has the analysis's features and, as a test set, its target."""
    read_like(analysis.table, cells, name, with_target=role == "test")
    table = {"name": name, "key": secrets.token_hex(8), "rows": len(cells)}
    write_parquet(cells, _path(store, analysis, table))
    drop_side_table(store, analysis, role)
    store.set_state(analysis.id, f"{role} table", table)
    return table


def drop_side_table(store: Store, analysis: Analysis, role: str) -> None:
    if table := side_table(store, analysis, role):
        store.set_state(analysis.id, f"{role} table", None)
        _path(store, analysis, table).unlink(missing_ok=True)


def side_cells(store: Store, analysis: Analysis, table: SideTable) -> pd.DataFrame:
    return pd.read_parquet(_path(store, analysis, table))


def read_side_table(store: Store, analysis: Analysis, table: SideTable, *, with_target: bool = False) -> pd.DataFrame:
    return read_like(analysis.table, side_cells(store, analysis, table), table["name"], with_target=with_target)
