"""A split as it is stored: the part that each row is in."""

import hashlib
import zlib

import numpy as np

from ...data.cases import Cases
from ...data.splits import Split
from ...data.table import Table
from ..analysis import digest, goal_key


def pack_split(split: Split, rows: int) -> bytes:
    parts = np.zeros(rows, dtype=np.uint8)
    parts[split.pool], parts[split.stop], parts[split.held_out] = 1, 2, 3
    return zlib.compress(parts.tobytes())


def unpack_split(packed: bytes) -> Split:
    parts = np.frombuffer(zlib.decompress(packed), dtype=np.uint8)
    return Split(*(np.flatnonzero(parts == part) for part in (1, 2, 3)))


def split_asked(table: Table, seed: int) -> str:
    """Two readings of a table that agree in this share their split."""
    labelled = hashlib.sha256(np.packbits(table.y.notna().to_numpy()).tobytes()).hexdigest()
    return digest(goal_key(table, seed), labelled)


def split_name(table: Table, seed: int) -> str:
    """Moves and edited rules are stored under this name, also for targets that are no longer chosen. It must stay."""
    has_ties = table.task == "regression" and not table.y.dropna().is_unique
    return digest(goal_key(table, seed), "ties together") if has_ties else goal_key(table, seed)


def target_cases(table: Table) -> Cases:
    """All that a split depends on, without the cost of reading every feature."""
    return Cases.from_xy(np.zeros((len(table.frame), 1)), table.y, table.task)
