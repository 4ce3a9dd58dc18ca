"""From format 2 to 3: splits become rows, and settings take their classes' form.

The names and defaults here are those of format 3, written out. They must not follow the features when those change.
"""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow

from ..arrays import AnyArray
from ..errors import InputError
from ..splits.splitter import REGRESSION_STRATA, StratifiedSplitter
from ..splits.structured import splitter_of
from ..tables.table import Table
from ..tables.typed_table import typed_table
from .files import Files
from .format_3_keys import SEEDS_TRIED, goal_key, split_asked, split_name
from .records import Record
from .splits import pack_split

Json = dict[str, Any]

_NOW_A_DOUBT = re.compile("away\\. If it is known only afterwards|rows cannot be learned or tested well")
_NOISE = {"noise": "gaussian", "when": "always", "constraint": "mean", "max_rows": 2000, "features": None, "levels": 21}
_SEARCH = {"n_neighbors": 10, "metric": "euclidean", "outlier_score": "radius"}
_CALIBRATION = {"outlier_ratio": 0.1, "outlier_sd": 0.1, "uncertain_ratio": 0.1, "uncertain_sd": 0.1}
_RUNS = {
    "preset": "default",
    "direction": "grow",
    "strategy": "random",
    "repeats": 1,
    "prune": False,
    "keep_going": False,
}


def from_format_2(record: Record, files: Files) -> Record:
    """Upgrade a record from format 2 to format 3."""
    choices = {name: value for name, value in record["choices"].items() if name != "first_split"}
    notes = [note for note in record["reading"]["notes"] if not _NOW_A_DOUBT.search(str(note))]
    record = record | {"reading": record["reading"] | {"notes": notes}}
    new: Record = record | {"choices": choices, "state": _state(record), "splits": [], "split": None}
    # An analysis whose table is damaged, or cannot be split, must not keep the others from opening.
    with suppress(InputError, OSError, pyarrow.ArrowException):
        cells = files.read_table("cells.parquet")
        seed = choices["seed"]
        table = typed_table(cells, **record["reading"])
        if record["choices"].get("first_split"):
            new["splits"] = list(_unfair_splits(record, cells, table))
        current = next((split for split in new["splits"] if split["asked"] == split_asked(table, seed)), None)
        if current is None:
            current = _split(table, seed, unfair=False)
            new["splits"].append(current)
        new["split"] = current["name"]
    return new


class _UnfairSplitter(StratifiedSplitter):
    """Format 1's splitter, which broke ties by their place in the shuffle, so that high values came first."""

    def _strata(self, y: AnyArray) -> AnyArray:
        return np.asarray(np.argsort(np.argsort(y, kind="stable")) * REGRESSION_STRATA // len(y))


def _split(table: Table, seed: int, *, unfair: bool) -> Json:
    """Draw a split, and return it as format 3 stores it."""
    cases = table.target_cases()
    splitter = _UnfairSplitter(cases.y, is_quantity=True) if unfair else splitter_of(cases)
    parts = base64.b64encode(pack_split(splitter.split(cases.labelled, seed), len(cases.y))).decode()
    name = goal_key(table, seed) if unfair else split_name(table, seed)
    return {"name": name, "asked": split_asked(table, seed), "parts": parts, "unfair": unfair}


def _unfair_splits(record: Record, cells: pd.DataFrame, table: Table) -> Iterator[Json]:
    """Redraw format 1's splits: the one in use, and those that have moves.

    Only a digest names the others, so each target and seed is tried.
    """
    seed = record["choices"]["seed"]
    worked_on = {move["split"] for move in record["moves"]}
    for column in table.columns:
        if column.kind not in ("numeric", "categorical"):
            continue
        reading = record["reading"] | {"target": column.name, "task": "regression", "kinds": {column.name: "numeric"}}
        other = typed_table(cells[[column.name]], **reading)
        if other.y.dropna().is_unique:
            continue
        for tried in {seed, *range(SEEDS_TRIED)}:
            if goal_key(other, tried) in (*worked_on, goal_key(table, seed)):
                with suppress(InputError):
                    yield _split(other, tried, unfair=True)


def _unusual(values: Json, usual: Json) -> Json:
    """Drop the settings that are at their defaults."""
    return {name: value for name, value in values.items() if value != usual.get(name) and value != []}


def _search(old: Json) -> Json:
    return _unusual({"n_neighbors": old["k"], "metric": old["metric"], "outlier_score": old["outlier_score"]}, _SEARCH)


def _criteria(old: Json) -> list[Json]:
    criteria = []
    for metric, threshold, within in zip(old["metric"], old["threshold"], old["within"], strict=True):
        if within is not None:
            criteria.append(_unusual({"metric": metric, "relative": True, "value": within}, {}))
        elif threshold is not None:
            criteria.append(_unusual({"metric": metric, "relative": False, "value": threshold}, {}))
        else:
            criteria.append(_unusual({"metric": metric}, {}))
    return criteria


def _starts(record: Record) -> set[int]:
    """Return the ids of each split's first move, which is now called move 0."""
    return {move["id"] for move in record["moves"] if move["parent"] is None}


def _state(record: Record) -> Json:
    """Convert the features' state to format 3's keys and settings."""
    state: Json = {}
    for key, old in record["state"].items():
        what, _, belongs_to = key.rpartition(" ")
        if key == "selection" or key.startswith("saved selection: "):
            state[key] = {"revision": old["basis"], "steps": old["steps"], "rows": old["rows"]}
        elif key == "noise":
            kept = {name: value for name, value in old.items() if name != "model"}
            state[key] = _unusual(kept | {"chosen_with": old.get("model")}, _NOISE)
        elif key == "reliability":
            cutoffs = {"caution": old["caution"], "danger": old["danger"]}
            usual = _CALIBRATION | {"uncertainty": "auto", "caution": 0.5, "danger": 0.5}
            state[key] = _search(old["search"]) | _unusual(old["calibration"] | cutoffs, usual)
        elif what == "workbench":
            by_hand = {"hand_direction": old["direction"], "hand_strategy": old["strategy"], "step": old["step"]}
            state.setdefault(f"subsets {belongs_to}", {}).update(by_hand, criteria=_criteria(old))
        elif what == "sureness":
            ratios = [float(word) / 100 for word in re.split(r"[\s,;%]+", old.get("ratios") or "") if word]
            typed = {name: value for name, value in old.items() if value is not None} | {"ratios": ratios}
            state.setdefault(f"subsets {belongs_to}", {}).update(_unusual(typed, _RUNS))
        elif what == "checks":
            state[key] = [[0 if move in _starts(record) else move, *rest] for move, *rest in old]
        elif what == "edited rules":
            versions = [one | {"ids": [f"old-{n}" for n in range(len(one["blocks"]))]} for one in old["versions"]]
            if versions:
                state[key] = {"sets": [{"versions": versions}], "shown": 0 if old["shown"] else None}
        elif key == "tour":
            state[key] = old if isinstance(old, str) else ""
        elif key != "model":
            state[key] = old
    return state
