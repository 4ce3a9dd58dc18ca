"""The table and the model that a command's options name."""

import importlib
import sys
from argparse import Namespace
from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd

from ..core.data.cases import Cases
from ..core.data.reading import Reading
from ..core.data.table import Table, read_table, source_cells
from ..core.errors import InputError
from ..core.models.catalog import default_model
from ..core.workspace.analysis import Analysis, Choices
from ..core.workspace.archive import OPTIONS_UNUSED, is_export
from ..core.workspace.workspace import Workspace
from .output import print_notes, status


def reading_options(args: Namespace) -> dict[str, Any]:
    if odd := [pair for pair in args.kind if "=" not in pair]:
        raise InputError(f"--kind takes COLUMN=KIND, such as ward=categorical, not {odd[0]!r}.")
    kinds = dict(pair.rsplit("=", 1) for pair in args.kind)
    return {
        "target": args.target,
        "task": args.task,
        "kinds": kinds,
        "ignore": args.ignore,
        "missing": args.missing,
        "merge": args.merge,
    }


def file_options(args: Namespace) -> dict[str, Any]:
    return {field.name: getattr(args, field.name) for field in fields(Reading)}


def cells_of(args: Namespace, other: str | None = None) -> tuple[pd.DataFrame, list[str]]:
    """Of FILE or of another file, to which only the options about spelling apply."""
    reading = Reading(encoding=args.encoding, decimal=args.decimal) if other else Reading(**file_options(args))
    with status(f"Reading {other or args.file}"):
        return source_cells(other or args.file, reading)


def table_of(args: Namespace) -> Table:
    with status(f"Reading {args.file}"):
        return read_table(args.file, **file_options(args), **reading_options(args))


def table_and_cases(args: Namespace) -> tuple[Table, Cases]:
    table = table_of(args)
    return table, Cases.from_xy(table.X, table.y, table.task)


def model_named(name: str | None, table: Table) -> Any:
    if name is None or ":" not in name:
        return name or default_model(table.task, len(table.frame))
    module, _, factory = name.partition(":")
    sys.path.append(str(Path.cwd()))
    try:
        return getattr(importlib.import_module(module), factory)()
    except Exception as error:
        raise InputError(f"The model {name!r} could not be made: {type(error).__name__}: {error}") from None


def analysis_of(args: Namespace, workspace: Workspace) -> Analysis:
    path, reading, choices = Path(args.file), Reading(**file_options(args)), Choices(**reading_options(args))
    if is_export(path.name) and (reading, choices) != (Reading(), Choices()):
        print_notes([OPTIONS_UNUSED])
    with status(f"Reading {args.file}"):
        return workspace.open_file(path, path.name, reading, choices, trainable=True)
