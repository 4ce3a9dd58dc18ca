"""The SQLite file of a workspace."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ...errors import InputError
from . import migrations
from .disk import disk_error
from .records import SCHEMA, read_record, write_record


class Database:
    """Each thread has a connection of its own, so that threads and processes can share the file."""

    def __init__(self, folder: Path) -> None:
        self._path, self._own = folder / "surelens.sqlite", threading.local()
        try:
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            with closing(sqlite3.connect(self._path, timeout=30)) as connection:
                if _format(connection) != migrations.current_format():
                    _upgrade(connection, folder)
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


def _format(connection: sqlite3.Connection) -> int:
    """An empty file has format 0."""
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _upgrade(connection: sqlite3.Connection, folder: Path) -> None:
    """Write every analysis anew into today's tables: all of them, or none."""
    current = migrations.current_format()
    if _format(connection) > current:
        raise InputError(
            f"The workspace {folder} was written by a newer Surelens (format {_format(connection)}). "
            "Upgrade, or choose another folder with --workspace."
        )
    connection.execute("PRAGMA journal_mode = WAL")
    connection.row_factory = sqlite3.Row
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        if (found := _format(connection)) == current:  # another process was quicker
            return
        tables = [row[0] for row in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        ids = [row[0] for row in connection.execute("SELECT id FROM analyses")] if tables else []
        records = [read_record(connection, analysis_id) for analysis_id in ids]
        for statement in (*(f"DROP TABLE {table}" for table in tables), *SCHEMA):
            connection.execute(statement)
        for record in records:
            write_record(connection, migrations.upgraded(record, found, folder / record["id"]))
        connection.execute(f"PRAGMA user_version = {current}")
