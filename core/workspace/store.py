"""Keep analyses on disk: settings and state in SQLite, cells in Parquet."""

import hashlib
import json
import secrets
import threading
import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from ..data.table import Table, build_table
from ..errors import InputError, check_choice, check_range
from .analysis import Analysis, Choices, digest
from .database import Database

_ANALYSES_IN_MEMORY = 4


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.database = Database(folder)
        self.own_models: dict[str, Any] = {}
        self._lock = threading.RLock()
        self._cells = lru_cache(_ANALYSES_IN_MEMORY)(self._read_cells)
        self._table = lru_cache(_ANALYSES_IN_MEMORY)(self._build_table)
        self._analysis = lru_cache(_ANALYSES_IN_MEMORY)(self._build_analysis)

    def add(self, name: str, cells: pd.DataFrame, notes: Sequence[str], choices: Choices) -> Analysis:
        """Store a table. The same table with the same options returns to its earlier analysis."""
        content = hashlib.sha256(pd.util.hash_pandas_object(cells, index=False).to_numpy().tobytes()).hexdigest()
        fingerprint = digest(name, list(cells.columns), content, asdict(choices))
        if known := self.database.run("SELECT id FROM analyses WHERE fingerprint = ?", fingerprint):
            self.touch(known[0]["id"])
            return self.get(known[0]["id"])
        reading = _reading(cells, notes, choices)
        analysis_id = secrets.token_hex(5)
        self.files(analysis_id).mkdir()
        cells.to_parquet(self.files(analysis_id) / "cells.parquet", index=False)
        self.database.run(
            "INSERT INTO analyses VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(
                analysis_id,
                name,
                fingerprint,
                time.time(),
                json.dumps(notes),
                json.dumps(asdict(choices)),
                reading,
            ),
        )
        return self.get(analysis_id)

    def get(self, analysis_id: str) -> Analysis:
        found = self.database.run("SELECT name, choices, reading FROM analyses WHERE id = ?", analysis_id)
        if not found:
            raise InputError(f"This workspace has no analysis {analysis_id!r}. Open a table on the Data page.")
        with self._lock:  # a page asks for one analysis from several threads at once; build it once
            return self._analysis(analysis_id, *found[0], tuple(self.own_models))

    def recent(self) -> list[tuple[str, str]]:
        """Ids and names, the last opened first."""
        return [(row["id"], row["name"]) for row in self.database.run("SELECT * FROM analyses ORDER BY opened DESC")]

    def touch(self, analysis_id: str) -> None:
        self.database.run("UPDATE analyses SET opened = ? WHERE id = ?", time.time(), analysis_id)

    def change(self, analysis_id: str, **changes: Any) -> Analysis:
        """Change some of the `Choices`. If the table cannot be read that way, nothing changes."""
        with self._lock:
            before = self.get(analysis_id)
            choices = replace(before.choices, **changes)
            check_range("The seed", choices.seed, 0, 2**32 - 1, whole=True)
            if "model" in changes:
                check_choice("model", choices.model, before.models)
            row = self.database.run("SELECT file_notes, reading FROM analyses WHERE id = ?", analysis_id)[0]
            reading = row["reading"]
            if changes.keys() - {"model", "seed"}:
                if choices.target is None:  # a guess that the user has seen must not shift under them
                    choices = replace(choices, target=before.table.target)
                reading = _reading(before.cells, json.loads(row["file_notes"]), choices)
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
        """Keep a JSON value; None forgets the key."""
        if value is None:
            self.database.run("DELETE FROM state WHERE analysis = ? AND key = ?", analysis_id, key)
        else:
            self.database.run("REPLACE INTO state VALUES (?, ?, ?)", analysis_id, key, json.dumps(value))

    def state_keys(self, analysis_id: str, prefix: str) -> list[str]:
        """The keys that start with `prefix`, without it."""
        keys = (row["key"] for row in self.database.run("SELECT key FROM state WHERE analysis = ?", analysis_id))
        return sorted(key.removeprefix(prefix) for key in keys if key.startswith(prefix))

    def files(self, analysis_id: str) -> Path:
        return self.folder / analysis_id

    def _read_cells(self, analysis_id: str) -> pd.DataFrame:
        return pd.read_parquet(self.files(analysis_id) / "cells.parquet")

    def _build_table(self, analysis_id: str, reading: str) -> Table:
        settings = json.loads(reading)
        notes = tuple(settings.pop("notes"))
        return replace(build_table(self._cells(analysis_id), **settings), notes=notes)

    def _build_analysis(
        self, analysis_id: str, name: str, choices: str, reading: str, model_keys: tuple[str, ...]
    ) -> Analysis:
        own_models = {key: self.own_models[key] for key in model_keys}
        table = self._table(analysis_id, reading)
        return Analysis(analysis_id, name, self._cells(analysis_id), table, Choices(**json.loads(choices)), own_models)


def _reading(cells: pd.DataFrame, notes: Sequence[str], choices: Choices) -> str:
    table = choices.read(cells, notes)
    kinds = {column.name: column.kind for column in table.columns}
    return json.dumps(
        {
            "target": table.target,
            "task": table.task,
            "kinds": kinds,
            "ignore": choices.ignore,
            "notes": table.notes,
        }
    )
