"""Describe whatever the user gave as a `Model`: a name, an estimator, a fitted model or a column of predictions."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

from ..errors import InputError
from ..reading.cells import column_name
from ..tables.cases import Cases
from ..tables.kinds import Task
from ..tables.pictures import look_like_pictures, square_side
from ..words import counted, quoted
from .adapters import Adapter, adapter_for
from .adapters.onnx import OnnxModel
from .adapters.parts import frozen_part, library_of, parts_of
from .adapters.routes import named_picks
from .catalog import named_estimator
from .column import ColumnOfAnswers
from .column_reading import read_column
from .given import Cutoff, ModelSpec, given_as, task_of
from .guard import FitError, guarded
from .matching import columns_by_name, match_inputs
from .model import Model
from .outputs import class_notes, look_like_probabilities, one_a_row
from .routing import needs_groups
from .stored import StoredModel
from .unfitted import feed_for, names_its_categories

_CHECKED_ROWS = 8
_ROWS_TO_READ_OUTPUT = 2_000
_DISTRIBUTIONS = {"sklearn": "scikit-learn", "imblearn": "imbalanced-learn"}


def title_of(given: ModelSpec) -> str:
    """The title of one of the user's own models."""
    if isinstance(given.model, ColumnOfAnswers):
        return given.model.title(given.name)
    if isinstance(given.model, StoredModel):
        return given.model.title
    if given.name is not None:
        return f"Your model “{given.name}”"
    return f"Your {adapter_for(given.model).name}"


def used_columns(given: ModelSpec, columns: Sequence[str]) -> list[str] | None:
    """The table's columns that a model really uses, in the table's order, or None if it does not say.

    They are a fitted model's named inputs, less any that it drops, or those that an unfitted pipeline picks by name.
    """
    if isinstance(given.model, str | type | ColumnOfAnswers):
        return None
    adapter = adapter_for(given.model)
    inputs = columns_by_name(adapter, columns) if adapter.is_fitted else None
    if inputs is None and (picks := named_picks(given.model)) is not None:
        inputs = {name: name for name in picks}
    if inputs is None:
        return None
    names = list(inputs)
    used = {inputs[names[place]] for place in adapter.used_positions(pd.DataFrame(columns=names))}
    return [column for column in columns if column in used]


def library_version(given: ModelSpec) -> str:
    """The installed libraries that run a model, such as `lightgbm 4.6.0, scikit-learn 1.9.1`. It may be empty."""
    model = given.model
    if isinstance(model, ColumnOfAnswers):
        return ""
    if isinstance(model, OnnxModel):
        _ = model.session  # which imports the runtime
        modules = {"onnxruntime"}
    elif isinstance(model, str):
        modules = {"sklearn"}
    else:
        parts = [model, *parts_of(model)]
        modules = {library_of(part) for part in parts}
        if any(kind.__module__.startswith("sklearn.") for part in parts for kind in type(part).__mro__):
            modules.add("sklearn")
    versions = {
        _DISTRIBUTIONS.get(module, module): getattr(sys.modules.get(module), "__version__", None) for module in modules
    }
    return ", ".join(f"{name} {version}" for name, version in sorted(versions.items()) if version)


def resolve_model(model: Any, task: Task, seed: int) -> Model:
    """Describe a name or an estimator for refitting, whatever the table. Any unset `random_state` takes the seed."""
    given = given_as(model)
    model = given.model
    if isinstance(model, str):
        return _built_in(given, task, seed)
    adapter = adapter_for(model)
    if isinstance(model, type) or not (adapter.is_fitted or _can_be_trained(model)):
        raise InputError(f"The model must be a name or a scikit-learn estimator such as SVC(), not {model!r}.")
    if adapter.task not in (None, task):
        raise InputError(f"{adapter.name} is made for {adapter.task}, but the task is {task}.")
    found = Model(
        given.name or adapter.name,
        title_of(given),
        None,
        encodes_itself=True,
        was_fitted=adapter.is_fitted,
        why_not_refittable=adapter.why_not_refittable,
        transform_output=given.transform_output,
    )
    if found.was_fitted:
        adapter.check(found.title)
        if given.transform_output == "default" and adapter.passes_frames:
            found = replace(found, transform_output="pandas")
    if found.why_not_refittable is None:
        copied = _seeded(adapter.unfitted_copy(), seed)
        has_pipeline = any(isinstance(part, Pipeline) for part in parts_of(copied))
        raw = has_pipeline or given.raw or names_its_categories(copied)
        return replace(found, estimator=copied, encodes_itself=raw, refit_note=adapter.refit_note)
    if not found.was_fitted:
        raise InputError(
            f"{found.title} {found.why_not_refittable}, so it cannot be trained here. Fit it first, and give test "
            "rows that are new to all of it."
        )
    return found


def _built_in(given: ModelSpec, task: Task, seed: int) -> Model:
    """Describe a built-in model. With given hyperparameters it is not sized, and its cost is not known."""
    named, estimator = named_estimator(given.model, task)
    estimator.set_params(**(given.hyperparameters or {}))
    name = given.name or given.model
    found = Model(name, named.title, _seeded(estimator, seed), is_named=True, quick_cells=named.quick_cells)
    return replace(found, sizing=named.sizing, cost=named.cost) if given.hyperparameters is None else found


def _can_be_trained(model: Any) -> bool:
    """Tell whether a model has `fit` and will have `predict`. A stack may have that only once it is fitted."""
    will_predict = hasattr(model, "predict") or (hasattr(type(model), "predict") and task_of(model) is not None)
    return will_predict and hasattr(model, "fit") and hasattr(model, "get_params")


def is_bare(given: ModelSpec) -> bool:
    """Whether it is an unfitted estimator that gets the shared encoding, unless raw columns are asked for."""
    if isinstance(given.model, StoredModel):
        return False
    model = resolve_model(replace(given, raw=False), task_of(given) or "classification", seed=0)
    return not (model.is_named or model.encodes_itself or model.was_fitted)


def model_for(model: Any, cases: Cases, seed: int, *, for_copies: bool = False) -> Model:
    """Describe any model for a table. A fitted one is tested as fitted if it is frozen or the table has test rows.

    `for_copies` says that it will only be refitted, so it need not be able to predict as fitted.
    """
    if isinstance(model, Model):
        return model
    given = given_as(model)
    cutoff = Cutoff.of(given, cases)
    if isinstance(given.model, ColumnOfAnswers):
        column = read_column(given, cases)
        return Model(column.name, title_of(given), None, as_it_is=column, cutoff=column.cutoff, notes=column.notes)
    if isinstance(given.model, StoredModel):
        stored = given.model
        name = given.name or stored.title.removeprefix("Your ")
        return Model(
            name, stored.title, None, as_it_is=replace(stored, cutoff=cutoff), cutoff=cutoff, notes=(stored.note,)
        )
    found = replace(resolve_model(given, cases.task, seed), cutoff=cutoff)
    if found.is_named and given.model == "cnn":
        found = _for_pictures(found, cases)
    if given.frozen and not found.was_fitted:
        raise InputError(f"{found.title} is frozen, but has not been fitted. Fit it first.")
    if found.was_fitted:
        found = _with_its_own_inputs(found, given, cases, for_copies)
    elif found.encodes_itself:
        found = _with_raw_inputs(found, given, cases)
    if not found.is_fixed and cases.structure.groups is None and needs_groups(found.estimator):
        raise InputError(f"{found.title} cross-validates by groups, but the table has none. Name the group column.")
    if not found.is_named and not found.encodes_itself:
        rescaled = (
            f"{found.title} gets the features scaled from 0 to 1, with categories one-hot. If its settings are meant "
            "for the columns' own units, ask for raw columns."
        )
        found = replace(found, notes=(*found.notes, rescaled))
    return replace(found, keeps_domain=found.encodes_itself)


def _for_pictures(found: Model, cases: Cases) -> Model:
    """Refuse the network for features that are not a square of pixels, and warn if they look like no picture."""
    side = square_side(len(cases.schema.names))
    if side is None or not cases.schema.is_numeric.all():
        raise InputError(
            "The model cnn needs features that are the pixels of a square, at least 5 × 5, and nothing else. "
            f"This table has {counted(len(cases.schema.names), 'feature')}."
        )
    if look_like_pictures(cases.values, side):
        return found
    odd = f"The network reads each row as a picture of {side} × {side} pixels, but the rows do not look like pictures."
    return replace(found, notes=(*found.notes, odd))


def _with_raw_inputs(found: Model, given: ModelSpec, cases: Cases) -> Model:
    """Settle the columns of an unfitted model that does its own encoding."""
    picks = named_picks(given.model)
    places = cases.raw_features
    if picks is not None:
        names = map(column_name, cases.raw.columns)
        places = tuple(place for place, name in enumerate(names) if name in picks or place in cases.raw_features)
    elif given.with_set_aside:
        places = tuple(range(cases.raw.shape[1]))
    columns = None if places == cases.raw_features else places
    return replace(found, columns=columns, feed=feed_for(found.estimator, cases, places))


def _with_its_own_inputs(found: Model, given: ModelSpec, cases: Cases, for_copies: bool) -> Model:
    """Match a fitted model with the table's columns, and decide whether it is used as fitted or refitted."""
    adapter = adapter_for(given.model)
    rows_are_new = given.frozen or cases.structure.given is not None
    if not rows_are_new and frozen_part(given.model) is not None:
        raise InputError(
            f"{found.title} {found.why_not_refittable}, and which rows it has seen is not known. Give test rows, or "
            "if all rows are new to it, give as_fitted=True or --as-fitted."
        )
    as_it_is = rows_are_new or found.estimator is None
    only_copies = found.estimator is not None and (for_copies or not as_it_is)
    try:
        match = match_inputs(adapter, found.title, cases, given.columns)
        own = replace(found, encodes_itself=True, columns=match.places, feed=match.feed, notes=match.notes)
        if only_copies:
            _check_missing_values(own, adapter, cases)
        if as_it_is:
            own = _as_fitted(own, adapter, cases)
    except InputError as error:
        if not only_copies:
            raise
        found = _with_raw_inputs(found, given, cases) if found.encodes_itself else found
        return replace(found, notes=(f"{error} A copy is refitted on this table's features instead.",))

    if not as_it_is and not found.encodes_itself:
        features = tuple(place for place in match.places if place in cases.raw_features)
        own = replace(own, columns=features or None)
    notes = list(own.notes)
    others = [cases.raw.columns[place] for place in own.columns or () if place not in cases.raw_features]
    if others:
        notes.append(
            f"{found.title} also gets {quoted(others)}, which it was fitted on, though that is not a feature here."
        )
    if not as_it_is:
        notes.insert(
            0,
            f"{found.title} was fitted already, but which rows it has seen is not known, so a copy is refitted. To "
            "test it as fitted, give test rows. If all rows are new to it, give as_fitted=True or --as-fitted.",
        )
    elif not rows_are_new:
        notes.append(
            f"{found.title} cannot be refitted, so all rows are taken to be new to it. If it was trained on any of "
            "them, its scores are optimistic: give test rows."
        )
    if own.cutoff is not None and not _gives_scores(own, adapter):
        own = replace(own, cutoff=None)
        notes.append(f"{found.title} gives no scores, so no threshold applies to it.")
    return replace(own, notes=tuple(notes))


def _check_missing_values(model: Model, adapter: Adapter, cases: Cases) -> None:
    """Refuse columns with missing values for a model that takes none, since its refits see every row."""
    if adapter.takes_gaps:
        return
    given = cases.raw.iloc[cases.labelled, list(model.columns or ())]
    if with_missing := [name for name, column in given.items() if column.hasnans]:
        raise InputError(f"{model.title} takes no empty cells, but the table has some in {quoted(with_missing)}.")


def _as_fitted(model: Model, adapter: Adapter, cases: Cases) -> Model:
    """Set a model up to predict without refitting. It is tried on some rows, so that a fault is refused at once."""
    notes = class_notes(model.title, adapter.classes, cases)
    is_open = adapter.output == "unstated" and cases.classes is not None
    rows = cases.labelled[-(_ROWS_TO_READ_OUTPUT if is_open else _CHECKED_ROWS) :]
    failure = f"{model.title} cannot predict from the table's columns"
    try:
        with guarded(failure, transform_output=model.transform_output):
            predicted = adapter.predict(model.inputs(cases.raw.iloc[rows], cases))
    except FitError as error:
        if adapter.signature.names is None and not adapter.signature.counts:
            error.args = (f"{error} If it needs other columns than the features, list them in `feature_names_in_`.",)
        raise
    predicts_probabilities = is_open and look_like_probabilities(predicted, cases)
    if predicts_probabilities and adapter.classes is None:
        order = quoted((cases.classes or ())[code] for code in cases.sorted_codes[-_width(predicted) :])
        notes.append(f"{model.title} predicts numbers from 0 to 1, which are taken as the probability of {order}.")
    elif not predicts_probabilities and adapter.output != "probabilities":
        with guarded(f"{model.title} cannot be evaluated"):
            one_a_row(predicted, len(rows))
    notes = [*model.notes, *notes]
    return replace(model, as_it_is=adapter.model, predicts_probabilities=predicts_probabilities, notes=tuple(notes))


def _width(predicted: Any) -> int:
    return int(pd.DataFrame(predicted).shape[1])


def _gives_scores(model: Model, adapter: Adapter) -> bool:
    has_own = adapter.has_probabilities or adapter.has_decisions
    return has_own or model.predicts_probabilities or adapter.output == "probabilities"


def _seeded(estimator: Any, seed: int) -> Any:
    """Give the seed to each `random_state` of an estimator that is unset."""
    if type(estimator) is SVC and getattr(estimator, "probability", False) is not True:
        return estimator  # it draws nothing, and making a generator from a seed is a tenth of a small fit
    unset = [key for key, value in estimator.get_params().items() if key.endswith("random_state") and value is None]
    return estimator.set_params(**dict.fromkeys(unset, seed))
