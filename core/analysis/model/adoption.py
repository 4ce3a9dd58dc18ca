"""Add the user's models to an analysis, from Python, the command line or an upload, and set their thresholds."""

import os
import pickle
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...models.describe import library_version, title_of, used_columns
from ...models.files import is_model_file, load_model_file
from ...models.given import Cutoff, ModelSource, ModelSpec, as_given_list, given_as, positive_code, task_of
from ...models.keys import OWN
from ...models.originals import with_inputs
from ...reading.values import label
from ...storage.model_records import ModelRecord
from ...storage.model_shelf import NO_MODELS, LoadedModels
from ...storage.model_versions import behave_alike, version_of
from ...storage.own_models import keep_frames, keep_model
from ...storage.state import COLUMN, AnalysisState, digest
from ...tables.choices import KeptCutoff
from ...tables.user_frames import UserFrames
from ..workspace import Workspace
from .recognition import IfDifferent, is_at_hand, known_as
from .stored_predictions import store_predictions


def given_models(model: Any, *, as_fitted: bool = False) -> list[ModelSpec]:
    """Turn one model, or a list or mapping of them, into a list. A model's file is loaded."""
    models = [_loaded(given) for given in as_given_list(model)]
    if not models:
        raise InputError("Give at least one model.")
    if as_fitted:
        if all(isinstance(given.model, str) for given in models):
            raise InputError("Only a fitted model of your own can be judged as fitted.")
        models = [given if isinstance(given.model, str) else replace(given, frozen=True) for given in models]
    return models


def _loaded(given: ModelSpec) -> ModelSpec:
    """Load a model that was given as a file, and leave any other as it is."""
    is_file = isinstance(given.model, os.PathLike) or (isinstance(given.model, str) and is_model_file(given.model))
    return from_file(Path(given.model), name=given.name) if is_file else given


def from_file(path: Path, *, name: str | None = None, uploaded_as: str | None = None) -> ModelSpec:
    """Load a model's file. An upload is accepted only in a format that cannot run code."""
    loaded = load_model_file(path, name=uploaded_as, plain_only=uploaded_as is not None)
    return given_as(loaded.model, name or loaded.name, file=ModelSource(path, loaded.name, loaded.checksum))


def adopt_models(
    workspace: Workspace,
    analysis: AnalysisState,
    models: list[ModelSpec],
    frames: UserFrames | None = None,
    *,
    if_different: IfDifferent = "add",
) -> list[str]:
    """Make the first the analysis's model, and compare it with the others. Returns their keys.

    Estimators get their columns from the user's own `frames`. A workspace keeps them. `if_different` says what becomes
    of a first model that predicts otherwise than the analysis's own, which is not here.
    """
    own_before = {key: given for key, given in analysis.own_models.items() if is_at_hand(given)}
    keyed = dict(_keyed(analysis, models, frames, if_different))
    analysis = replace(analysis, table=workspace.store.whole_table(analysis.id))
    new = {key: given for key, given in keyed.items() if key.startswith(OWN)}
    others = {key: given for key, given in own_before.items() if key not in new}
    fitting = {key: given for key, given in others.items() if task_of(given) in (None, analysis.table.task)} | new
    described, originals = with_inputs(list(fitting.values()), analysis.table, frames)
    own = others | dict(zip(fitting, described, strict=True))
    trial = replace(analysis, own_models=own, originals=originals)
    for key in keyed:  # so that one which cannot answer for this table is refused at once
        trial.model(key)

    loaded = workspace.store.loaded.get(analysis.id, NO_MODELS)
    records = dict(loaded.records)
    for key in new:
        own[key] = replace(own[key], version=_keep(workspace, trial, key))
        records[key] = _record(trial, key, own[key])
    if new and not workspace.in_memory:
        keep_frames(workspace.store.files(analysis.id), frames)
    absent = {key: why for key, why in loaded.absent.items() if key not in own}
    workspace.store.set_models(analysis.id, LoadedModels(records, own, originals, absent))

    changes: dict[str, Any] = {"model": next(iter(keyed))}
    if len(keyed) > 1 or (new and records.keys() - new.keys() and if_different == "add"):
        changes["compared"] = [*keyed, *(key for key in trial.given_models if key.startswith(COLUMN))]
    replaced = [
        key
        for key in new
        if key in loaded.records and not behave_alike(records[key].version, loaded.records[key].version)
    ]
    if not workspace.in_memory and if_different == "add":
        changes["cutoffs"] = _handed_on(analysis, changes["model"]) | _outdated(analysis, replaced)
    analysis = workspace.store.change(analysis.id, **changes)
    for key in new:
        store_predictions(workspace, analysis, key)
    return list(keyed)


def _keyed(
    analysis: AnalysisState, models: list[ModelSpec], frames: UserFrames | None, if_different: IfDifferent
) -> Iterator[tuple[str, ModelSpec]]:
    """Yield each model with its key: its place in the analysis, to which a threshold belongs.

    The key comes from the model's name or class, unless the analysis was saved with this same model.
    """
    keys: list[str] = []
    for given in models:
        if isinstance(given.model, str) and given.name is None:
            key = given.model
        elif known := known_as(analysis, given, frames, if_different if not keys else "add"):
            key = known
            given = replace(given, frozen=given.frozen or analysis.own_models[key].frozen)
        else:
            key = OWN + digest(title_of(given))
        if key in keys:
            key = OWN + digest(key, len(keys))
        keys.append(key)
        yield key, given


def _keep(workspace: Workspace, analysis: AnalysisState, key: str) -> str:
    """Store a model in the workspace, and return its version."""
    given = analysis.own_models[key]
    if workspace.in_memory:
        return secrets.token_hex(8)
    try:
        stored_as = keep_model(workspace.store.files(analysis.id), key, given)
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(
            f"{title_of(given)} cannot be kept or handed to a job, since it does not pickle: {error}."
        ) from None
    return version_of(analysis, key, stored_as)


def _record(analysis: AnalysisState, key: str, given: ModelSpec) -> ModelRecord:
    """Describe a model for the analysis's stored records."""
    is_built_in = isinstance(given.model, str)
    return ModelRecord(
        title=title_of(given),
        name=given.name,
        task=analysis.table.task,
        frozen=given.frozen,
        trained_here=not analysis.model(key).is_fixed,
        library="" if is_built_in else library_version(given),
        inputs=None if is_built_in else used_columns(given, list(analysis.cells.columns)) or _listed(given.columns),
        columns=given.columns,
        transform_output=given.transform_output,
        file=None if given.file is None else given.file.name,
        checksum=None if given.file is None else given.file.checksum,
        version=given.version,
    )


def _listed(columns: tuple[str, ...] | None) -> list[str] | None:
    return None if columns is None else list(columns)


def _handed_on(analysis: AnalysisState, key: str) -> dict[str, KeptCutoff]:
    """The threshold that a model inherits from the user's model that it replaces, so that none lapses unseen."""
    before = analysis.choices.model or ""
    kept = analysis.cutoff(before) if before.startswith(OWN) and key.startswith(OWN) else None
    return {} if kept is None else {analysis.cutoff_key(key): replace(kept, basis="")}


def _outdated(analysis: AnalysisState, keys: list[str]) -> dict[str, KeptCutoff]:
    """All the thresholds, with those of the models at `keys` marked as chosen for an earlier model."""
    theirs = set(map(analysis.cutoff_key, keys))
    return {key: replace(kept, basis="") if key in theirs else kept for key, kept in analysis.choices.cutoffs.items()}


def set_up_models(
    workspace: Workspace,
    analysis: AnalysisState,
    also: Sequence[str],
    *,
    cutoff: float | None,
    positive: Any,
    raw: bool,
) -> None:
    """Apply these options to the chosen model, to all of the user's own, and to those that are `also` named."""
    changes: dict[str, Any] = {"raw": True} if raw else {}
    if positive is not None:
        positive_code(analysis.cases, positive)
        changes["positive"] = label(positive)
    if cutoff is not None:
        Cutoff.of(ModelSpec(None, cutoff=cutoff), analysis.cases)
        changed = replace(analysis, choices=replace(analysis.choices, **changes))
        keys = [analysis.model_key, *analysis.given_models, *also]
        thresholds = {changed.cutoff_key(key): KeptCutoff(float(cutoff)) for key in keys}
        changes["cutoffs"] = analysis.choices.cutoffs | thresholds
    if changes:
        workspace.store.change(analysis.id, **changes)
