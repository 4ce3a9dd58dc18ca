"""An analysis as one file: a zip of `analysis.json` and Parquet tables. Results are computed anew."""

import base64
import json
import re
import shutil
import sqlite3
import time
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import pyarrow

from ..data.limits import check_parquet, check_zip
from ..errors import InputError
from .analysis import Analysis
from .disk import writing
from .store import Store

SUFFIX = ".surelens"
OPTIONS_UNUSED = "An exported analysis has its own target and way of reading, so those that you gave were not used."
_TABLE = re.compile(r"cells\.parquet|side-[0-9a-f]+\.parquet")
_SETTINGS = ("file_notes", "choices", "reading")
_MOVE = ("id", "split", "parent", "visited", "words", "size", "name")
_MAX_JSON = 2**28


def _keep_first_split(old: dict[str, Any]) -> dict[str, Any]:
    moved = any(move["parent"] or move["name"] for move in old["moves"])
    edited = any(key.startswith("edited rules ") for key in old["state"])
    return old | {"choices": old["choices"] | {"first_split": moved or edited}}


UPGRADES: list[Callable[[dict[str, Any]], dict[str, Any]]] = [_keep_first_split]
"""Each takes `analysis.json` from one format to the next, starting from format 1."""


def is_export(name: str) -> bool:
    return name.lower().endswith(SUFFIX)


def _describe(store: Store, analysis_id: str) -> dict[str, Any]:
    with store.database.transaction(write=True) as connection:
        row = connection.execute("SELECT * FROM analyses WHERE id = ?", [analysis_id]).fetchone()
        state, moves = (
            connection.execute(f"SELECT * FROM {table} WHERE analysis = ?", [analysis_id]).fetchall()
            for table in ("state", "moves")
        )
    return {
        "format": len(UPGRADES) + 1,
        "name": row["name"],
        **{part: json.loads(row[part]) for part in _SETTINGS},
        "state": {entry["key"]: json.loads(entry["value"]) for entry in state},
        "moves": [
            {part: move[part] for part in _MOVE} | {"standings": base64.b64encode(move["standings"]).decode()}
            for move in moves
        ],
    }


def _tables(store: Store, analysis_id: str) -> list[Path]:
    return [path for path in store.files(analysis_id).iterdir() if _TABLE.fullmatch(path.name)]


def export_analysis(store: Store, analysis: Analysis, file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("analysis.json", json.dumps(_describe(store, analysis.id), indent=1))
        for path in _tables(store, analysis.id):
            archive.write(path, path.name, zipfile.ZIP_STORED)


def duplicate_analysis(store: Store, analysis: Analysis) -> Analysis:
    with store.new_folder() as new:
        for path in [*_tables(store, analysis.id), *filter(Path.exists, [store.source(analysis.id)])]:
            with writing(store.files(new) / path.name) as draft:
                shutil.copyfile(path, draft)
        return _restore(store, new, _describe(store, analysis.id) | {"name": f"{analysis.name} (copy)"})


def import_analysis(store: Store, path: Path, name: str) -> Analysis:
    """Always a new analysis. Nothing in the file is run, and no name in it becomes a path."""
    try:
        with zipfile.ZipFile(path) as archive, store.new_folder() as new:
            check_zip(archive, name)
            with archive.open("analysis.json") as file:
                described = json.loads(file.read(_MAX_JSON))
            if described["format"] > len(UPGRADES) + 1:
                raise InputError(
                    f"{name} was written by a newer Surelens (format {described['format']}). Upgrade to open it."
                )
            for upgrade in UPGRADES[described["format"] - 1 :]:
                described = upgrade(described)
            for member in filter(_TABLE.fullmatch, archive.namelist()):
                with archive.open(member) as packed, writing(store.files(new) / member) as draft:
                    with draft.open("wb") as file:
                        shutil.copyfileobj(packed, file)
                    check_parquet(draft, name)
            return _restore(store, new, described)
    except InputError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        pyarrow.ArrowException,
        sqlite3.Error,
        OSError,
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
    ) as error:
        raise InputError(f"{name} is no whole Surelens analysis: {error}") from None


def _restore(store: Store, new: str, described: dict[str, Any]) -> Analysis:
    settings = [json.dumps(described[part]) for part in _SETTINGS]
    rows, moves = len(store.build(new, str(described["name"]), *settings[1:]).cells), []
    for move in described["moves"]:
        standings = base64.b64decode(move["standings"])
        if len(zlib.decompressobj().decompress(standings, rows + 1)) != rows or (move["parent"] or 0) >= move["id"]:
            raise ValueError("a move does not fit the table")
        moves.append([new, *(move[part] for part in _MOVE), standings])
    with store.database.transaction(write=True) as connection:
        connection.execute(
            "INSERT INTO analyses VALUES (?, ?, '', ?, ?, ?, ?)", [new, str(described["name"]), time.time(), *settings]
        )
        connection.executemany(
            "INSERT INTO state (analysis, key, value) VALUES (?, ?, ?)",
            [(new, key, json.dumps(value)) for key, value in described["state"].items()],
        )
        connection.executemany(
            f"INSERT INTO moves (analysis, {', '.join(_MOVE)}, standings) VALUES ({', '.join('?' * 9)})", moves
        )
    return store.get(new)
