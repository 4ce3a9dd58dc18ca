"""The training subset of an analysis, and the moves that led to it."""

import sqlite3
import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Mask, Rows
from ..data.splits import stratified_order
from ..errors import InputError, check_range, counted
from ..sureness.measure import default_step
from .analysis import Analysis
from .database import Database

_Change = Callable[[Mask], tuple[Mask, str]]


@dataclass(frozen=True)
class Move:
    id: int
    words: str
    size: int


class Subset:
    """Only pool rows can enter it. Moves form a tree, so that undoing and moving on loses nothing."""

    def __init__(self, database: Database, analysis: Analysis) -> None:
        self._database, self._analysis = database, analysis
        self._pool = analysis.split.pool

    def path(self) -> list[Move]:
        """The moves from the start to the current one."""
        with self._database.transaction(write=True) as connection:
            at = self._current(connection)["id"]
            query = "SELECT id, parent, words, size FROM moves WHERE split = ?"
            moves = {row["id"]: row for row in connection.execute(query, [self._analysis.split_key])}
        path = []
        while at is not None:
            path.append(Move(at, moves[at]["words"], moves[at]["size"]))
            at = moves[at]["parent"]
        return path[::-1]

    def rows(self, move: int | None = None) -> Rows:
        """The subset after a move; by default the current one."""
        move = self.path()[-1].id if move is None else move
        return np.flatnonzero(self._members(self._database.run("SELECT members FROM moves WHERE id = ?", move)[0]))

    def step(self, count: int, *, add: bool) -> None:
        """Add the next cases of a fixed random order that keeps the classes in proportion, or remove the last."""
        check_range("The step", count, 1, np.inf, whole=True)

        def change(members: Mask) -> tuple[Mask, str]:
            order = self._order()
            rows = (order[~members[order]] if add else order[members[order]][::-1])[:count]
            if not len(rows):
                raise InputError("The subset already holds the whole pool." if add else "The subset is empty.")
            members[rows] = add
            return members, f"{'Added' if add else 'Removed'} {counted(len(rows), 'random case')}."

        self._move(change)

    def apply(self, selected: Mask, *, add: bool) -> None:
        """Add or remove the selected rows, and say which of them that could not apply to."""

        def change(members: Mask) -> tuple[Mask, str]:
            if not selected.any():
                raise InputError("No cases are selected. Drag along an axis of the chart to select some.")
            in_pool = self._pool[selected[self._pool]]
            rows = in_pool[members[in_pool] != add]
            reasons = {
                "kept aside for testing or without a target": int(selected.sum()) - len(in_pool),
                "already in the subset" if add else "not in the subset": len(in_pool) - len(rows),
            }
            skipped = " and ".join(f"{count:,} {reason}" for reason, count in reasons.items() if count)
            if not len(rows):
                raise InputError(f"Nothing changed. Of the selected cases: {skipped}.")
            members[rows] = add
            words = f"{'Added' if add else 'Removed'} {counted(len(rows), 'selected case')}"
            return members, f"{words}; skipped {skipped}." if skipped else f"{words}."

        self._move(change)

    def reset(self, rows: Rows, words: str) -> None:
        """Start again from some pool rows."""
        members = np.zeros(len(self._analysis.cells), dtype=bool)
        members[np.intersect1d(rows, self._pool)] = True
        self._move(lambda _: (members, words))

    def undo(self) -> None:
        with self._database.transaction(write=True) as connection:
            current = self._current(connection)
            if current["parent"] is None:
                raise InputError("There is no earlier move to go back to.")
            connection.execute("UPDATE moves SET visited = ? WHERE id = ?", [current["visited"] + 1, current["parent"]])

    def _order(self) -> Rows:
        rng = np.random.default_rng([self._analysis.choices.seed, 1])
        return stratified_order(self._analysis.cases, self._pool, rng)

    def _move(self, change: _Change) -> None:
        with self._database.transaction(write=True) as connection:
            current = self._current(connection)
            self._insert(connection, current, *change(self._members(current)))

    def _current(self, connection: sqlite3.Connection) -> sqlite3.Row:
        query = "SELECT * FROM moves WHERE split = ? ORDER BY visited DESC LIMIT 1"
        current: sqlite3.Row | None = connection.execute(query, [self._analysis.split_key]).fetchone()
        if current is not None:
            return current
        # Two cases a class are the fewest that every named model can be trained on.
        size = max(default_step(len(self._pool)), 2 * len(self._analysis.cases.classes or (0, 1)))
        members = np.zeros(len(self._analysis.cells), dtype=bool)
        members[self._order()[:size]] = True
        self._insert(connection, None, members, f"Started with {counted(int(members.sum()), 'random case')}.")
        return self._current(connection)

    def _insert(self, connection: sqlite3.Connection, parent: sqlite3.Row | None, members: Mask, words: str) -> None:
        place = (None, 0) if parent is None else (parent["id"], parent["visited"] + 1)
        packed = zlib.compress(np.packbits(members).tobytes())
        connection.execute(
            "INSERT INTO moves VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            [self._analysis.id, self._analysis.split_key, *place, words, int(members.sum()), packed],
        )

    def _members(self, move: sqlite3.Row) -> Mask:
        bits = np.frombuffer(zlib.decompress(move["members"]), dtype=np.uint8)
        return np.unpackbits(bits, count=len(self._analysis.cells)).astype(bool)
