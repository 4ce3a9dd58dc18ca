"""The SQLite file of a workspace."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..errors import InputError
from .disk import disk_error

_SCHEMA = """
CREATE TABLE IF NOT EXISTS analyses (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    fingerprint TEXT NOT NULL,  -- of the name, cells and options it was first opened with
    opened REAL NOT NULL,
    file_notes TEXT NOT NULL,   -- JSON, as are the next two
    choices TEXT NOT NULL,      -- what the user set
    reading TEXT NOT NULL       -- those choices with every guess filled in, so that it never guesses anew
);
CREATE TABLE IF NOT EXISTS state (
    analysis TEXT NOT NULL REFERENCES analyses ON DELETE CASCADE,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    page REAL,                  -- when the page that wrote it was loaded
    written REAL,
    PRIMARY KEY (analysis, key)
);
CREATE TABLE IF NOT EXISTS moves (
    id INTEGER NOT NULL,
    analysis TEXT NOT NULL REFERENCES analyses ON DELETE CASCADE,
    split TEXT NOT NULL,
    parent INTEGER,
    visited INTEGER NOT NULL,   -- the highest marks the current move
    words TEXT NOT NULL,
    size INTEGER NOT NULL,
    standings BLOB NOT NULL,    -- a byte for each row of the table, zlib-compressed: out, in, pinned or banned
    name TEXT,                  -- of a snapshot
    PRIMARY KEY (analysis, id)
);
CREATE TABLE IF NOT EXISTS jobs (
    id TEXT PRIMARY KEY,
    analysis TEXT NOT NULL REFERENCES analyses ON DELETE CASCADE,
    kind TEXT NOT NULL,
    params TEXT NOT NULL,
    owner TEXT NOT NULL,        -- the server process that queued it
    status TEXT NOT NULL,
    progress REAL,
    message TEXT NOT NULL DEFAULT '',
    version INTEGER NOT NULL DEFAULT 0,
    summary TEXT
);
"""
_KEEP_FIRST_SPLIT = """
UPDATE analyses SET choices = json_set(choices, '$.first_split', json('true')) WHERE id IN (
    SELECT analysis FROM moves WHERE parent IS NOT NULL OR name IS NOT NULL
    UNION SELECT analysis FROM state WHERE key LIKE 'edited rules %'
);
-- These make splits of their own, which were skewed too.
DELETE FROM jobs WHERE kind IN ('noise', 'ranking', 'sureness')
    AND analysis IN (SELECT id FROM analyses WHERE json_extract(reading, '$.task') = 'regression');
"""
UPGRADES = [_SCHEMA, _KEEP_FIRST_SPLIT]
"""Each script takes the file from one format to the next. An empty file has format 0."""


class Database:
    """Each thread has a connection of its own, so that threads and processes can share the file."""

    def __init__(self, folder: Path) -> None:
        self._path, self._own = folder / "surelens.sqlite", threading.local()
        try:
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            with closing(sqlite3.connect(self._path, timeout=30)) as connection:
                version = connection.execute("PRAGMA user_version").fetchone()[0]
                if version > len(UPGRADES):
                    raise InputError(
                        f"The workspace {folder} was written by a newer Surelens (format {version}). "
                        "Upgrade, or choose another folder with --workspace."
                    )
                if version == 0:
                    connection.execute("PRAGMA journal_mode = WAL")
                for reached, script in enumerate(UPGRADES[version:], start=version + 1):
                    connection.executescript(f"BEGIN; {script} PRAGMA user_version = {reached}; COMMIT;")
        except (OSError, sqlite3.Error) as error:
            raise InputError(
                f"The workspace {folder} cannot be used: {error}. Choose another folder with --workspace."
            ) from None

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """Commits on leaving. With `write`, what is read inside cannot change before it is acted on."""
        if not hasattr(self._own, "connection"):
            self._own.connection = sqlite3.connect(self._path, timeout=30)
            self._own.connection.row_factory = sqlite3.Row
            self._own.connection.execute("PRAGMA foreign_keys = ON")
        try:
            with self._own.connection as connection:
                if write:
                    connection.execute("BEGIN IMMEDIATE")
                yield connection
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise
            raise disk_error(error) from None

    def run(self, sql: str, *values: object) -> list[sqlite3.Row]:
        """One statement in a transaction of its own."""
        with self.transaction() as connection:
            return connection.execute(sql, values).fetchall()
