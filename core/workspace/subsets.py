"""The training subset of an analysis, and the moves that led to it."""

import sqlite3
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ..arrays import Rows
from ..errors import InputError
from ..sureness.plan import default_step
from ..words import counted
from .analysis import Analysis
from .database import Database

Standings = NDArray[np.uint8]
"""A `Standing` for each row of the table."""


class Standing(IntEnum):
    OUT = 0
    IN = 1
    PINNED = 2
    BANNED = 3


_SAID = ("not in the subset", "in the subset", "pinned", "banned")
# Each action's past tense, and the standings that it changes.
_ACTIONS: dict[str, tuple[str, dict[Standing, Standing]]] = {
    "add": ("Added", {Standing.OUT: Standing.IN}),
    "remove": ("Removed", {Standing.IN: Standing.OUT}),
    "pin": ("Pinned", dict.fromkeys((Standing.OUT, Standing.IN, Standing.BANNED), Standing.PINNED)),
    "ban": ("Banned", dict.fromkeys((Standing.OUT, Standing.IN, Standing.PINNED), Standing.BANNED)),
    "release": ("Released", {Standing.PINNED: Standing.IN, Standing.BANNED: Standing.OUT}),
}


def members_of(standings: Standings) -> Rows:
    return np.flatnonzero((standings == Standing.IN) | (standings == Standing.PINNED))


@dataclass(frozen=True)
class Move:
    id: int
    parent: int | None
    words: str
    size: int
    name: str | None
    """A move with a name is a snapshot."""


@dataclass(frozen=True)
class History:
    done: list[Move]
    """From the start to the current move."""
    undone: list[Move]
    """What Redo would bring back, in turn."""
    snapshots: list[Move]

    @property
    def current(self) -> Move:
        return self.done[-1]


class Subset:
    """Only pool rows can enter it. Moves form a tree, so that undoing and moving on loses nothing."""

    def __init__(self, database: Database, analysis: Analysis) -> None:
        self._database, self._analysis = database, analysis
        self._pool, self._key = analysis.split.pool, [analysis.id, analysis.split_key]

    def history(self) -> History:
        with self._database.transaction(write=True) as connection:
            return self._history(connection)

    def standings(self, move: int | None = None) -> Standings:
        """After a move; by default the current one."""
        with self._database.transaction(write=move is None) as connection:
            return _unpack(self._current(connection) if move is None else self._row(connection, move))

    def rows(self, move: int | None = None) -> Rows:
        return members_of(self.standings(move))

    def apply(self, action: str, rows: Rows, what: str | None = None) -> None:
        """Add, remove, pin, ban or release rows, and say which of them that could not apply to."""
        verb, changes = _ACTIONS[action]

        def change(standings: Standings) -> str:
            if not len(rows):
                raise InputError("No cases are selected. Drag along an axis of the chart to select some.")
            in_pool = np.intersect1d(rows, self._pool)
            before = standings[in_pool]
            reasons = {"kept aside for testing or without a target": len(rows) - len(in_pool)}
            reasons |= {_SAID[kind]: int((before == kind).sum()) for kind in Standing if kind not in changes}
            skipped = " and ".join(f"{count:,} {reason}" for reason, count in reasons.items() if count)
            if not (changed := in_pool[np.isin(before, list(changes))]).size:
                raise InputError(f"Nothing changed. Of these cases: {skipped}.")
            for old, new in changes.items():
                standings[in_pool[before == old]] = new
            cases = f"row {changed[0]}" if len(changed) == 1 else counted(len(changed), "case")
            return " ".join(filter(None, [verb, cases, what])) + (f"; skipped {skipped}." if skipped else ".")

        self._move(change)

    def reset(self, rows: Rows, words: str) -> None:
        """Start again from some rows. Pins and bans stay."""

        def change(standings: Standings) -> str:
            free = self._pool[standings[self._pool] <= Standing.IN]
            standings[free] = np.isin(free, rows)
            aside = len(np.setdiff1d(rows, self._pool))
            remarks = [
                f"Left out {counted(aside, 'case')} kept aside for testing here." * (aside > 0),
                "Pins and bans stay." * (len(free) < len(self._pool)),
            ]
            return " ".join(filter(None, [words, *remarks]))

        self._move(change)

    def undo(self) -> None:
        self._visit(lambda history: history.done[-2:-1], "There is no earlier move to go back to.")

    def redo(self) -> None:
        self._visit(lambda history: history.undone[:1], "There is no later move to bring back.")

    def go_to(self, move: int) -> None:
        self._visit(
            lambda history: [m for m in (*history.done, *history.undone, *history.snapshots) if m.id == move],
            "That move is no longer in the history. Reload the page.",
        )

    def name(self, move: int, name: str | None) -> None:
        """Make a move a snapshot or, with None, an ordinary move again."""
        with self._database.transaction(write=True) as connection:
            if name is not None and not (name := name.strip()):
                raise InputError("Give the snapshot a name.")
            if any(other.name == name and other.id != move for other in self._history(connection).snapshots):
                raise InputError(f"There already is a snapshot called {name!r}. Choose another name.")
            connection.execute(
                "UPDATE moves SET name = ? WHERE id = ? AND analysis = ? AND split = ?", [name, move, *self._key]
            )

    def _history(self, connection: sqlite3.Connection) -> History:
        done = [self._current(connection)["id"]]
        query = "SELECT id, parent, words, size, name FROM moves WHERE analysis = ? AND split = ? ORDER BY visited"
        moves = {row["id"]: Move(*row) for row in connection.execute(query, self._key)}
        last_child = {move.parent: move.id for move in moves.values()}
        undone = done[:]
        while (parent := moves[done[-1]].parent) is not None:
            done.append(parent)
        while undone[-1] in last_child:
            undone.append(last_child[undone[-1]])
        snapshots = [moves[move] for move in sorted(moves) if moves[move].name]
        return History([moves[move] for move in done[::-1]], [moves[move] for move in undone[1:]], snapshots)

    def _visit(self, pick: Callable[[History], list[Move]], refusal: str) -> None:
        with self._database.transaction(write=True) as connection:
            if not (found := pick(self._history(connection))):
                raise InputError(refusal)
            visited = self._current(connection)["visited"] + 1
            connection.execute(
                "UPDATE moves SET visited = ? WHERE id = ? AND analysis = ?", [visited, found[0].id, self._key[0]]
            )

    def _move(self, change: Callable[[Standings], str]) -> None:
        with self._database.transaction(write=True) as connection:
            current = self._current(connection)
            words = change(standings := _unpack(current))
            self._insert(connection, current, standings, words)

    def _row(self, connection: sqlite3.Connection, move: int) -> sqlite3.Row:
        query = "SELECT * FROM moves WHERE id = ? AND analysis = ? AND split = ?"
        row: sqlite3.Row | None = connection.execute(query, [move, *self._key]).fetchone()
        if row is None:
            raise InputError("That move belongs to another split of the table. Reload the page.")
        return row

    def _current(self, connection: sqlite3.Connection) -> sqlite3.Row:
        query = "SELECT * FROM moves WHERE analysis = ? AND split = ? ORDER BY visited DESC LIMIT 1"
        current: sqlite3.Row | None = connection.execute(query, self._key).fetchone()
        if current is not None:
            return current
        # Two cases a class are the fewest that every named model can be trained on.
        size = max(default_step(len(self._pool)), 2 * len(self._analysis.cases.classes or (0, 1)))
        standings = np.zeros(len(self._analysis.cells), dtype=np.uint8)
        standings[self._analysis.pool_order[:size]] = Standing.IN
        self._insert(connection, None, standings, f"Started with {counted(int(standings.sum()), 'random case')}.")
        return self._current(connection)

    def _insert(
        self, connection: sqlite3.Connection, parent: sqlite3.Row | None, standings: Standings, words: str
    ) -> None:
        place = (None, 0) if parent is None else (parent["id"], parent["visited"] + 1)
        size, packed = len(members_of(standings)), zlib.compress(standings.tobytes())
        connection.execute(
            "INSERT INTO moves SELECT coalesce(max(id), 0) + 1, ?1, ?2, ?3, ?4, ?5, ?6, ?7, NULL "
            "FROM moves WHERE analysis = ?1",
            [*self._key, *place, words, size, packed],
        )


def _unpack(move: sqlite3.Row) -> Standings:
    return np.frombuffer(zlib.decompress(move["standings"]), dtype=np.uint8).copy()
