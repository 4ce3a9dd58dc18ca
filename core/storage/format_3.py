"""From format 3 to 4: an analysis gets a setup, its rows get ids, and its guesses become choices where they must.

A row's id is its position, so selections, moves and decisions mean the same rows as before. Results are dropped.
"""

import base64
import re
import zlib
from contextlib import suppress
from dataclasses import asdict, replace

import msgspec
import numpy as np
import pandas as pd

from ..errors import InputError
from ..reading.options import Reading, load_notes
from ..tables.choices import Choices
from ..tables.opening import FRAME, TestCells, source_cells
from ..tables.samples import SAMPLES, Sample
from ..tables.split_rule import TestFile
from ..tables.table import Table, value_rules
from .cells import SOURCE, UNREADABLE, CellStore, KnownCells, StoredCells, own_checksum, own_sheet, read_copy
from .files import Files
from .format_3_numbers import with_number_formats
from .format_3_percent import with_percent_notes
from .format_3_work import WorkUpgrade
from .origin import OpenedWith, file_origin, frame_origin
from .records import Record
from .row_ids import pack_ids
from .setup import Setup, rule_in, table_as_read

_CELLS = "cells.parquet"
_RESULT = re.compile(r"[0-9a-f]{16}\.parquet")


def from_format_3(record: Record, files: Files) -> Record:
    """Upgrade a record from format 3 to format 4."""
    choices = msgspec.convert(record["choices"], Choices)
    choices = replace(choices, split=replace(choices.split, test=None))
    record = with_percent_notes(with_number_formats(record), files, choices)
    reading = record["reading"]
    test = rule_in(reading).test
    new: Record = {name: record[name] for name in ("id", "name", "opened") if name in record}
    new["obsolete"] = list(filter(_RESULT.fullmatch, files.names()))
    cells = _stored_cells(record, files, choices)
    if cells is None:
        store, setup = _without_cells(record, files, choices, test)
        work = WorkUpgrade(record, setup, None)
    else:
        table = table_as_read(cells, reading)
        choices = _with_guesses_pinned(choices, table, cells, load_notes(record["file_notes"]))
        choices = _with_model_pinned(choices, table)
        store, setup = _with_cells(record, files, choices, cells, test)
        work = WorkUpgrade(record, setup, (cells, table))
        if test is not None:
            new["obsolete"].append(_CELLS)
    sureness_test = record["state"].get("test table")
    if sureness_test is not None and test is None:
        with suppress(*UNREADABLE):
            side_file = f"side-{bytes.fromhex(sureness_test['key']).hex()}.parquet"
            offered = store.keep_test(TestCells(sureness_test["name"], files.read_table(side_file)), [])
            setup = replace(setup, test=offered)
            new["obsolete"].append(side_file)

    new["setup"] = asdict(replace(setup, choices=replace(setup.choices, cutoffs=work.cutoffs())))
    new["cells"] = [asdict(known) | {"ids": base64.b64encode(known.ids).decode()} for known in store.known]
    own_cells = None if cells is None else cells.iloc[: test.start if test else None]
    return new | work.converted() | _origin(record, files, setup, own_cells, work.targets)


def _stored_cells(record: Record, files: Files, choices: Choices) -> pd.DataFrame | None:
    """Read or rebuild the cells. None if they are damaged, which must not keep other analyses from opening."""
    with suppress(*UNREADABLE):
        return files.read_table(_CELLS)
    source = files.path(SOURCE)
    if source is None or rule_in(record["reading"]).test is not None:
        return None
    with suppress(InputError):
        cells = read_copy(source, choices.file["name"], choices.reading)[0]
        if list(cells.columns) == list(record["reading"]["kinds"]) and _row_count(record) in (0, len(cells)):
            return cells
    return None


def _row_count(record: Record) -> int:
    """Infer the number of rows from the stored splits and moves; 0 if there are none."""
    packed = [split["parts"] for split in record["splits"]] + [move["standings"] for move in record["moves"]]
    return len(zlib.decompressobj().decompress(base64.b64decode(packed[0]), 2**24)) if packed else 0


def _with_cells(
    record: Record, files: Files, choices: Choices, cells: pd.DataFrame, test: TestFile | None
) -> tuple[CellStore, Setup]:
    """Store the cells as format 4 does, and return their setup.

    Format 3 kept a test file's rows in the same table as the analysis's own.
    """
    notes = record["file_notes"]
    setup = Setup(StoredCells(_CELLS, notes), choices, reading=record["reading"], split=record["split"])
    if test is None:
        ids = pack_ids(np.arange(len(cells)))
        return CellStore(files, [KnownCells(_CELLS, own_checksum(cells), own_sheet(choices.reading), ids)]), setup
    store = CellStore(files)
    own_notes = [note for note in load_notes(notes) if test.name not in note]
    test_notes = [note.removeprefix(f"In {test.name}: ") for note in load_notes(notes) if test.name in note]
    own = store.keep_own(cells.iloc[: test.start], own_notes, choices.reading)
    test_cells = cells.iloc[test.start :].drop(columns=list(test.lacks)).reset_index(drop=True)
    kept = store.keep_test(TestCells(test.name, test_cells, test_notes), [])
    return store, replace(setup, cells=own, test=kept, uses_test=True)


def _without_cells(record: Record, files: Files, choices: Choices, test: TestFile | None) -> tuple[CellStore, Setup]:
    """Return the setup for damaged cells. It can be opened once its table is restored or its file is reopened."""
    count = _row_count(record)
    own_count = count if test is None else test.start
    known = [KnownCells(_CELLS, "", own_sheet(choices.reading), pack_ids(np.arange(own_count)))]
    setup = Setup(StoredCells(_CELLS, record["file_notes"]), choices, reading=record["reading"], split=record["split"])
    if test is not None:
        lost = StoredCells("cells-0.parquet", source=f"{SOURCE}-0", name=test.name)
        known.append(KnownCells(lost.file, "", lost.source, pack_ids(np.arange(own_count, count))))
        setup = replace(setup, test=lost, uses_test=True)
    return CellStore(files, known), setup


def _with_guesses_pinned(choices: Choices, then: Table, cells: pd.DataFrame, notes: list[str]) -> Choices:
    """Turn the old guesses into choices wherever today's guesses would differ."""
    old_rule = replace(then.rule, test=None)
    try:
        now = replace(choices, split=replace(choices.split, test=then.rule.test)).read(cells, notes)
        if now.target != then.target or now.rule != then.rule:
            choices = replace(choices, target=then.target, split=old_rule)
            now = replace(choices, split=then.rule).read(cells, notes)
    except InputError:
        return replace(choices, target=then.target, task=then.task, split=old_rule, kinds=then.kinds | choices.kinds)
    kinds = {name: kind for name, kind in then.kinds.items() if now.kinds[name] != kind and name != then.target}
    order = {
        name: list[str]() for name in value_rules(now).order if not getattr(then.frame[name].dtype, "ordered", False)
    }
    if now.task != then.task:
        choices = replace(choices, target=then.target, task=then.task)
    return replace(choices, kinds=kinds | choices.kinds, order=order | choices.order)


def _with_model_pinned(choices: Choices, table: Table) -> Choices:
    """Keep format 3's default classifier: the SVM up to 5,000 rows, and logistic regression above."""
    from ..models.catalog import FORMAT_3_SETTINGS

    had_default = choices.model is None and not table.roles.of_models
    if had_default and table.task == "classification":
        choices = replace(choices, model="svm" if table.own_rows <= 5_000 else "logistic")
    in_use = [choices.model, *(choices.compared or [])]
    # A threshold's key does not tell which model it belongs to.
    kept = [name for name in FORMAT_3_SETTINGS if name in in_use or choices.cutoffs]
    return replace(choices, format_3_models=kept)


def _origin(record: Record, files: Files, setup: Setup, cells: pd.DataFrame | None, targets: list[str]) -> Record:
    """Reconstruct how the analysis was opened. Format 3 kept only a digest, so it matches every target it has had."""
    file = setup.choices.file
    source = files.path(SOURCE)
    origin = ""
    if record.get("fingerprint") and file and source is not None:
        origin = file_origin(file["name"], source)
    elif record.get("fingerprint") and cells is not None:
        name = record["name"]
        sample = _sample_in(cells)
        if sample is None:
            name = FRAME
        elif name != FRAME and not name.endswith("(tour)") and "tour" not in record["state"]:
            name = sample.title
            targets = [*targets, sample.target]
        origin = frame_origin(name, cells)
    test = setup.test_in_use
    opened_with = OpenedWith([None, *targets], Choices(file=file), test.name if test else None)
    return {"origin": origin, "opened_with": asdict(opened_with)}


def _sample_in(cells: pd.DataFrame) -> Sample | None:
    """Return the sample data set that has exactly these cells, if any."""
    for sample in SAMPLES.values():
        if sample.target in cells and source_cells(sample.path, Reading())[0].equals(cells):
            return sample
    return None
