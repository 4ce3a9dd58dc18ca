"""Keep analyses on disk: settings and state in SQLite, cells in Parquet."""

import json
import secrets
import shutil
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from ..data.reading import dump_notes, load_notes
from ..data.table import Table, typed_table
from ..errors import InputError, check_choice, check_seed
from .analysis import Analysis, Choices, checksum, digest
from .database import Database
from .disk import write_parquet, writing
from .originals import Originals

_ANALYSES_IN_MEMORY = 4
STALE = "This analysis was changed in another tab. Reload the page to go on."

page_loaded: ContextVar[float | None] = ContextVar("page_loaded", default=None)
"""When the page that is being served was loaded. It also tells that page from any other."""


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.database = Database(folder)
        self.own_models: dict[str, Any] = {}
        self.originals: dict[str, Originals] = {}
        """For the pipelines among those models, by the checksum of the cells."""
        self._lock = threading.RLock()
        self._cells = lru_cache(_ANALYSES_IN_MEMORY)(self._read_cells)
        self._table = lru_cache(_ANALYSES_IN_MEMORY)(self._build_table)
        self._analysis = lru_cache(_ANALYSES_IN_MEMORY)(self._build_analysis)

    def add(
        self, name: str, cells: pd.DataFrame, notes: Sequence[str], choices: Choices, source: Path | None = None
    ) -> Analysis:
        """Store a table and its file. The same table and options return to their earlier analysis."""
        options = {option: value for option, value in asdict(choices).items() if option != "first_split"}
        fingerprint = digest(name, list(cells.columns), checksum(cells), list(notes), options)
        if known := self.database.run("SELECT id FROM analyses WHERE fingerprint = ?", fingerprint):
            self.touch(known[0]["id"])
            return self.get(known[0]["id"])
        settings = json.dumps(dump_notes(notes)), json.dumps(asdict(choices)), _reading(cells, notes, choices)
        with self.new_folder() as new:
            write_parquet(cells, self.files(new) / "cells.parquet")
            if source is not None:
                with writing(self.source(new)) as draft:
                    shutil.copyfile(source, draft)
            self.database.run(
                "INSERT INTO analyses VALUES (?, ?, ?, ?, ?, ?, ?)", new, name, fingerprint, time.time(), *settings
            )
        return self.get(new)

    @contextmanager
    def new_folder(self) -> Iterator[str]:
        """Yields the id for a new analysis, whose files go again if it does not come about."""
        new = secrets.token_hex(5)
        try:
            yield new
        except BaseException:
            shutil.rmtree(self.files(new), ignore_errors=True)
            raise

    def get(self, analysis_id: str) -> Analysis:
        found = self.database.run("SELECT name, choices, reading FROM analyses WHERE id = ?", analysis_id)
        if not found:
            raise InputError(f"This workspace has no analysis {analysis_id!r}. Open a table on the Data page.")
        return self.build(analysis_id, *found[0])

    def build(self, analysis_id: str, name: str, choices: str, reading: str) -> Analysis:
        with self._lock:  # a page asks for one analysis from several threads at once; build it once
            return self._analysis(analysis_id, name, choices, reading, tuple(self.own_models))

    def recent(self) -> list[tuple[str, str, float]]:
        """Ids, names and when they were last opened, the latest first."""
        return [tuple(row) for row in self.database.run("SELECT id, name, opened FROM analyses ORDER BY opened DESC")]

    def touch(self, analysis_id: str) -> None:
        with suppress(InputError):  # a full disk must not keep anyone from looking
            self.database.run("UPDATE analyses SET opened = ? WHERE id = ?", time.time(), analysis_id)

    def rename(self, analysis_id: str, name: str) -> None:
        if not name.strip():
            raise InputError("Give the analysis a name.")
        self.database.run("UPDATE analyses SET name = ? WHERE id = ?", name.strip(), analysis_id)

    def delete(self, analysis_id: str) -> None:
        if self.database.run("DELETE FROM analyses WHERE id = ? RETURNING id", analysis_id):
            shutil.rmtree(self.files(analysis_id), ignore_errors=True)

    def change(self, analysis_id: str, **changes: Any) -> Analysis:
        """Change some of the `Choices`. If the table cannot be read that way, nothing changes."""
        with self._lock:
            before = self.get(analysis_id)
            choices = replace(before.choices, **changes)
            check_seed(choices.seed)
            if "model" in changes:
                check_choice("model", choices.model, before.models)
                self.set_state(analysis_id, "model", choices.model)  # only so that another tab's choice is noticed
            row = self.database.run("SELECT file_notes, reading FROM analyses WHERE id = ?", analysis_id)[0]
            reading = row["reading"]
            if changes.keys() - {"model", "seed", "first_split"}:
                if choices.target is None:  # a guess that the user has seen must not shift under them
                    choices = replace(choices, target=before.table.target)
                reading = _reading(before.cells, load_notes(json.loads(row["file_notes"])), choices)
            self.database.run(
                "UPDATE analyses SET choices = ?, reading = ? WHERE id = ?",
                *(json.dumps(asdict(choices)), reading, analysis_id),
            )
            return self.get(analysis_id)

    def state(self, analysis_id: str, key: str, default: Any = None) -> Any:
        """Something that a page wants to find again, such as its settings."""
        found = self.database.run("SELECT value FROM state WHERE analysis = ? AND key = ?", analysis_id, key)
        return json.loads(found[0]["value"]) if found else default

    def set_state(self, analysis_id: str, key: str, value: Any) -> None:
        """Keep a JSON value; None forgets the key. A page may not replace what another has written since it loaded."""
        page, text = page_loaded.get(), json.dumps(value)
        with self.database.transaction(write=True) as connection:
            old = connection.execute(
                "SELECT * FROM state WHERE analysis = ? AND key = ?", [analysis_id, key]
            ).fetchone()
            if old and old["value"] == text:
                return
            if old and page and old["page"] not in (None, page) and old["written"] > page:
                raise InputError(STALE)
            if value is None:
                connection.execute("DELETE FROM state WHERE analysis = ? AND key = ?", [analysis_id, key])
            else:
                connection.execute(
                    "REPLACE INTO state VALUES (?, ?, ?, ?, ?)", [analysis_id, key, text, page, time.time()]
                )

    def state_keys(self, analysis_id: str, prefix: str) -> list[str]:
        """The keys that start with `prefix`, without it."""
        keys = (row["key"] for row in self.database.run("SELECT key FROM state WHERE analysis = ?", analysis_id))
        return sorted(key.removeprefix(prefix) for key in keys if key.startswith(prefix))

    def files(self, analysis_id: str) -> Path:
        return self.folder / analysis_id

    def source(self, analysis_id: str) -> Path:
        """Where the copy of the user's own file is, if there was one."""
        return self.files(analysis_id) / "source"

    def _read_cells(self, analysis_id: str) -> pd.DataFrame:
        return pd.read_parquet(self.files(analysis_id) / "cells.parquet")

    def _build_table(self, analysis_id: str, reading: str) -> Table:
        settings = json.loads(reading)
        return typed_table(self._cells(analysis_id), **settings | {"notes": load_notes(settings["notes"])})

    def _build_analysis(
        self, analysis_id: str, name: str, choices: str, reading: str, model_keys: tuple[str, ...]
    ) -> Analysis:
        own_models = {key: self.own_models[key] for key in model_keys}
        cells, table = self._cells(analysis_id), self._table(analysis_id, reading)
        originals = self.originals.get(checksum(cells)) if self.originals else None
        return Analysis(analysis_id, name, cells, table, Choices(**json.loads(choices)), own_models, originals)


def _reading(cells: pd.DataFrame, notes: Sequence[str], choices: Choices) -> str:
    """The arguments of `typed_table`."""
    table = choices.read(cells, notes)
    given = {name: getattr(choices, name) for name in ("ignore", "missing", "merge")}
    kinds = {column.name: column.kind for column in table.columns}
    return json.dumps(
        {"target": table.target, "task": table.task, "kinds": kinds, "notes": dump_notes(table.notes), **given}
    )
