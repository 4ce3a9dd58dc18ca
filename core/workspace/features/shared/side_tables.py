"""Further tables with an analysis's columns: cases to score, or a test set that Surelens 0.2 kept for sureness."""

import secrets
import time
from pathlib import Path
from typing import Literal

import msgspec
import pandas as pd

from ....data.interpret import read_like
from ...analysis import Analysis
from ...edits import operation
from ...jobs.spec import Work
from ...settings import as_json
from ...storage.disk import write_parquet
from ...storage.store import Store
from ...workspace import Workspace

Role = Literal["test", "query"]


class SideTable(msgspec.Struct, frozen=True):
    name: str
    """That of its file."""
    key: str
    """Its cells are kept under this."""
    rows: int


def _path(store: Store, analysis: Analysis, table: SideTable) -> Path:
    # The key may have come with an imported analysis. Read as hexadecimal, it cannot name another place.
    return store.files(analysis.id) / f"side-{bytes.fromhex(table.key).hex()}.parquet"


def side_table(workspace: Workspace, analysis: Analysis, role: Role) -> SideTable | None:
    kept = workspace.store.state(analysis.id, f"{role} table")
    return None if kept is None else msgspec.convert(kept, SideTable)


def add_side_table(workspace: Workspace, analysis: Analysis, role: Role, name: str, cells: pd.DataFrame) -> None:
    """Refused unless it has the analysis's features and, as a test set, its target."""
    read_like(analysis.table, cells, name, with_target=role == "test")
    table = SideTable(name, secrets.token_hex(8), len(cells))
    write_parquet(cells, _path(workspace.store, analysis, table))
    drop_side_table(workspace, analysis, role)
    workspace.store.set_state(analysis.id, f"{role} table", as_json(table))
    workspace.changes[analysis.id]["page"] = time.time()


@operation(any_revision=True)
def drop_side_table(workspace: Workspace, analysis: Analysis, role: Role) -> None:
    if table := side_table(workspace, analysis, role):
        workspace.store.set_state(analysis.id, f"{role} table", None)
        _path(workspace.store, analysis, table).unlink(missing_ok=True)


def side_cells(work: Work, table: SideTable) -> pd.DataFrame:
    if table.key in work.side_cells:
        return work.side_cells[table.key]
    return pd.read_parquet(_path(work.stored, work.analysis, table))


def read_side_table(work: Work, table: SideTable, *, with_target: bool = False) -> pd.DataFrame:
    return read_like(work.analysis.table, side_cells(work, table), table.name, with_target=with_target)
