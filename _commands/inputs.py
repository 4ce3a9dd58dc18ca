"""The table and the model that a command's options name."""

import importlib
import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from ..core.data.interpret import read_like
from ..core.data.opening import source_cells, with_test_source
from ..core.data.reading import Reading
from ..core.data.roles import Roles
from ..core.data.split_rule import SplitRule
from ..core.data.table import Table
from ..core.errors import InputError
from ..core.models.catalog import default_model
from ..core.models.given import several
from ..core.parallel import check_scheduler, resolve_seed
from ..core.workspace.analysis import Analysis, Choices
from ..core.workspace.features.data.library import OPTIONS_UNUSED, is_export, open_file, use_of_models
from ..core.workspace.features.shared.side_tables import SideTable
from ..core.workspace.jobs.spec import Work
from ..core.workspace.originals import with_inputs
from ..core.workspace.workspace import Workspace
from .output import print_notes, status


def choices_of(args: Namespace) -> Choices:
    if odd := [pair for pair in args.kind if "=" not in pair]:
        raise InputError(f"--kind takes COLUMN=KIND, such as ward=categorical, not {odd[0]!r}.")
    kinds = dict(pair.rsplit("=", 1) for pair in args.kind)
    rule = SplitRule(args.split, args.group, args.time, args.split_by, tuple(args.unseen))
    return Choices(
        args.target,
        args.task,
        kinds,
        args.ignore,
        args.missing,
        args.merge,
        split=rule,
        roles=Roles(tuple(dict.fromkeys(args.predictions)), args.sample_weight),
    )


def _reading_of(args: Namespace) -> Reading:
    return Reading(**{field.name: getattr(args, field.name) for field in fields(Reading)})


def work_on(args: Namespace) -> Work:
    """For running the pages' own jobs on FILE, with nothing stored."""
    choices, reading = choices_of(args), _reading_of(args)
    with status(f"Reading {args.file}"):
        cells, notes, rule = with_test_source(
            *source_cells(args.file, reading), choices.split, args.test, reading, choices.roles
        )
        choices = replace(choices, split=rule)
        return Work(Analysis("", args.file, cells, choices.read(cells, notes), choices))


def fitting_work(args: Namespace, names: list[str | None]) -> tuple[Work, list[str]]:
    """As `work_on`, with the seed, the workers, and some models, whose keys it also returns."""
    check_scheduler(args.scheduler)
    analysis, keys = with_models(work_on(args).analysis, args, names)
    return Work(analysis, given_workers=args.scheduler or args.jobs), keys


def with_models(
    analysis: Analysis, args: Namespace, names: list[str | None], also: Sequence[str] = ()
) -> tuple[Analysis, list[str]]:
    """With the seed, and some models as the options set them up; and their keys, followed by those `also` wanted."""
    given, originals = with_inputs(several([model_named(name, analysis.table) for name in names]), analysis.table)
    keys = [one.model if isinstance(one.model, str) else f"own-{place}" for place, one in enumerate(given)]
    own = {key: one for key, one in zip(keys, given, strict=True) if not isinstance(one.model, str)}
    choices = replace(analysis.choices, seed=resolve_seed(args.seed))
    analysis, keys = replace(analysis, choices=choices, own_models=own, originals=originals), [*keys, *also]
    use = use_of_models(analysis, keys, cutoff=args.cutoff, positive=args.positive, raw=args.raw)
    return replace(analysis, choices=replace(choices, **use)), keys


def with_side_table(work: Work, args: Namespace, file: str | None) -> tuple[Work, SideTable | None, list[str]]:
    """With a further file, if there is one, and the notes on it. Only the options about spelling apply to it."""
    if not file:
        return work, None, []
    with status(f"Reading {file}"):
        cells, notes = source_cells(file, _reading_of(args).of_spelling)
    read_like(work.analysis.table, cells, file)  # so that a file which does not fit is refused before the long part
    table = SideTable(file, file, len(cells))
    return replace(work, side_cells={table.key: cells}), table, [f"{file}: {note}" for note in notes]


def model_named(name: str | None, table: Table) -> Any:
    if name is None or ":" not in name:
        return name or default_model(table.task, table.own_rows)
    module, _, factory = name.partition(":")
    sys.path.append(str(Path.cwd()))
    try:
        return getattr(importlib.import_module(module), factory)()
    except Exception as error:
        raise InputError(f"The model {name!r} could not be made: {type(error).__name__}: {error}") from None


def stored_analysis(args: Namespace, workspace: Workspace) -> Analysis:
    path, reading, choices = Path(args.file), _reading_of(args), choices_of(args)
    if is_export(path.name) and (reading, choices, args.test) != (Reading(), Choices(), None):
        print_notes([OPTIONS_UNUSED])
    with status(f"Reading {args.file}"):
        return open_file(workspace, path, path.name, reading, choices, trainable=True, test=args.test)
