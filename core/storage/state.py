"""An analysis: a table, how it is read, a model and a split. Every page works on one.

The models are imported where they are used, since scikit-learn takes a second and some commands need none.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..arrays import Rows
from ..checks.find import warnings_about
from ..checks.warning import DataWarning
from ..errors import InputError
from ..memo import memoized
from ..reading.cells import looks_like_number, unique_names
from ..reading.values import label
from ..splits.folds import draw_folds, is_cross_validated
from ..splits.splitter import Split
from ..splits.structured import splitter_of
from ..tables.cases import Cases
from ..tables.choices import Choices, KeptCutoff
from ..tables.display import Display
from ..tables.percentages import Percentages
from ..tables.pictures import square_side
from ..tables.roles import ClassColumns
from ..tables.table import Table, value_rules
from .decisions import Decision, with_decisions
from .row_ids import RowIds

if TYPE_CHECKING:
    from ..models.given import ModelSpec
    from ..models.learner import Learner
    from ..models.model import Model
    from ..models.originals import Originals

SUFFIX = ".surelens"
"""The ending of a saved analysis's file."""
COLUMN = "column:"
"""The prefix that turns the name of a column of predictions into its model key."""


class GoneError(InputError):
    """A workspace has no analysis with that id."""


class DamagedError(InputError):
    """An analysis's table cannot be read."""


def digest(*parts: object) -> str:
    """A short, stable name for some JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def checksum(cells: pd.DataFrame) -> str:
    """SHA-256 of the cells, row by row."""
    return hashlib.sha256(pd.util.hash_pandas_object(cells, index=False).to_numpy().tobytes()).hexdigest()


@dataclass(frozen=True, eq=False)
class KeptSplit:
    """A split as it is stored, so that no later release can draw it otherwise."""

    name: str
    rows: Split
    note: str
    """What is wrong with it, if anything."""


def target_key(target: str, task: str) -> str:
    """Return the key under which a target's subset, settings, label decisions and edited rules are stored."""
    return digest(target, task)


def class_columns_key(model: ClassColumns) -> str:
    """The key of a model that has a column of probabilities for each class."""
    return COLUMN + digest(model.name, model.columns, model.classes)


def revision_of(table: Table, files: Sequence[str], split_name: str) -> str:
    """Return a digest of the cells, their reading, the target, the features and the split."""
    columns = [(column.kind, column.feature) for column in table.columns]
    rules = value_rules(table)
    order = {name: levels for name, levels in rules.order.items() if levels}
    values = [rules.missing, rules.missing_in, rules.merged, rules.spelled, order]
    return digest(files, split_name, table.target, columns, values)


@dataclass(frozen=True, eq=False)
class AnalysisState:
    """An analysis at one moment: its table, choices, split and models. It never changes."""

    id: str
    name: str
    cells: pd.DataFrame
    """The values as they were written, for showing and exporting."""
    table: Table
    choices: Choices
    """The choices in force, with the target and the split settled."""
    own_models: dict[str, ModelSpec] = field(default_factory=dict)
    """The user's own models, by key. One that is not at hand has a `StoredModel` in its place."""
    originals: Originals | None = None
    kept_split: KeptSplit | None = None
    """The stored split; None if the table cannot be split."""
    files: tuple[str, ...] = ()
    """The stored tables that its cells come from."""
    ids: Rows | None = None
    """The permanent id of each row; by default its position."""
    decisions: tuple[Decision, ...] = ()
    """The decisions that may change a label. Only `deciding` sets them."""
    _uncorrected: AnalysisState | None = field(default=None, repr=False)
    memory: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)
    """The cache of `memoized`."""

    @cached_property
    def revision(self) -> str:
        """A digest that changes whenever earlier results no longer describe the analysis."""
        return revision_of(self.table, self.files, self.split_name)

    def deciding(self, decisions: tuple[Decision, ...]) -> AnalysisState:
        """Return the analysis with these label decisions. Its revision, split and folds stay the same."""
        return replace(self, decisions=decisions, _uncorrected=self.uncorrected)

    @property
    def uncorrected(self) -> AnalysisState:
        """The same analysis without label decisions, whose cached results outlast them."""
        return self._uncorrected or self

    @cached_property
    def labels_key(self) -> str:
        """A digest of the changes to the training labels; empty if there are none."""
        corrections = self.cases.corrections if self.decisions else None
        if corrections is None:
            return ""
        changed = np.flatnonzero(self.cases.is_target(corrections.y) & (corrections.y != self.cases.y))
        return digest(changed.tolist(), corrections.y[changed].tolist(), np.flatnonzero(corrections.left_out).tolist())

    @cached_property
    def row_ids(self) -> RowIds:
        """The map between the rows' positions and their permanent ids."""
        return RowIds(np.arange(len(self.cells)) if self.ids is None else self.ids)

    @property
    def target_key(self) -> str:
        """The key under which the work on the current target is stored."""
        return target_key(self.table.target, self.table.task)

    @property
    def split_name(self) -> str:
        """The name that identifies the current split."""
        return self.kept_split.name if self.kept_split else digest(self.target_key, self.choices.seed)

    @property
    def split_note(self) -> str:
        """What is wrong with the stored split, if anything."""
        return self.kept_split.note if self.kept_split else ""

    @property
    def size(self) -> int:
        """The number of rows times the number of features."""
        return len(self.cells) * len(self.table.features)

    @cached_property
    def cases(self) -> Cases:
        """The table as arrays, for the methods. Raises `InputError` if no model can be trained on it."""
        if self._uncorrected is not None:
            return with_decisions(self._uncorrected.cases, self.decisions, self.row_ids)
        cases = self.table.cases().with_positive(self.choices.positive)
        if cases.display != self.display:
            cases = replace(cases, display=self.display)
        return self.originals.attached(cases, self.table, self.choices.ignore) if self.originals else cases

    @cached_property
    def display(self) -> Display:
        """The user's names for columns and values. They change no result, and so no revision."""
        return Display(self.choices.column_names, self.choices.value_names, self.table.dates)

    @property
    def target_title(self) -> str:
        """The target as it is shown."""
        return self.display.column(self.table.target)

    @cached_property
    def class_names(self) -> list[str]:
        """The classes for use in a sentence, where a bare `1` or `True` would say nothing; none for regression."""
        if self.table.task == "regression":
            return []
        names = [self.display.value(self.table.target, level) for level in self.table.y.cat.categories]
        bare = all(looks_like_number(name) or name.lower() in ("true", "false", "yes", "no") for name in names)
        return [f"{self.target_title} = {name}" for name in names] if bare else names

    @cached_property
    def split(self) -> Split:
        """The training, validation and test rows. Raises `InputError` as `cases` does, or if the rows are too few."""
        cases = self.cases
        return self.kept_split.rows if self.kept_split else splitter_of(cases).split(cases.labelled, self.choices.seed)

    @cached_property
    def folds(self) -> Rows | None:
        """Each row's fold if the table is cross-validated, and else None."""
        return draw_folds(self.cases, self.choices.seed) if is_cross_validated(self.cases) else None

    @memoized(1)
    def warnings(self) -> list[DataWarning]:
        """Return the warnings about the table and its split, which need no model."""
        if self._uncorrected is not None:
            return self._uncorrected.warnings()
        return warnings_about(self.table, self.cases, self.split)

    @cached_property
    def training_order(self) -> Rows:
        """The training set in a fixed random order, of which every prefix is stratified."""
        return splitter_of(self.cases).order(self.split.pool, np.random.default_rng([self.choices.seed, 1]))

    @cached_property
    def given_models(self) -> dict[str, ModelSpec]:
        """The user's own models that suit the task, and the columns of predictions, by key."""
        from ..models.column import ColumnOfAnswers
        from ..models.given import ModelSpec, task_of

        own = {key: model for key, model in self.own_models.items() if task_of(model) in (None, self.table.task)}
        for name in self.table.roles.predictions:
            own[COLUMN + name] = ModelSpec(ColumnOfAnswers.of(self.table, name), name)
        for columns in self.table.roles.probabilities:
            own[class_columns_key(columns)] = ModelSpec(ColumnOfAnswers.of(self.table, columns), columns.name)
        return own

    @cached_property
    def models(self) -> dict[str, str]:
        """The titles of the models on offer, by key."""
        from ..models.catalog import named_models
        from ..models.describe import title_of

        titles = unique_names(list(map(title_of, self.given_models.values())), [])
        return dict(zip(self.given_models, titles, strict=True)) | named_models(
            self.table.task, for_pictures=self.square_side is not None
        )

    @cached_property
    def square_side(self) -> int | None:
        """The side of the square image that the features could be the pixels of, or None."""
        kinds = {column.kind for column in self.table.columns if column.feature}
        return square_side(len(self.table.features)) if kinds == {"numeric"} else None

    @property
    def trainable_models(self) -> dict[str, str]:
        """The titles of the models on offer, without the columns of predictions."""
        return {key: title for key, title in self.models.items() if not key.startswith(COLUMN)}

    @property
    def model_key(self) -> str:
        """The key of the analysis's model: the chosen one, else a column of predictions, else the default."""
        from ..models.catalog import default_model

        chosen = self.choices.model
        if chosen in self.models:
            return chosen
        columns = (key for key in self.models if key.startswith(COLUMN) and chosen is None)
        return next(columns, default_model(self.table.task, self.table.own_rows))

    @cached_property
    def positive(self) -> str | None:
        """The class that sensitivity, F1 and a threshold are about; None unless there are two."""
        if len(self.class_names) != 2:
            return None
        return label(self.table.y.cat.categories[self.cases.positive or 0])

    def cutoff_key(self, key: str) -> str:
        """Return the key under which a model's threshold is stored, for this target and positive class."""
        return digest(self.table.target, self.positive, key)

    def cutoff_basis(self, key: str) -> str:
        """Return a digest of all that changes a model's scores on the rows on which its threshold is chosen."""
        setup = self.variant(key, with_cutoff=False)
        setup.pop("version", None)
        if self.folds is not None:
            setup["folds"] = self.choices.seed
        if self.labels_key and not self._described(key).is_fixed:
            setup["labels"] = self.labels_key
        return digest(self.split_name if self._described(key).is_as_fitted else self.revision, setup)

    def cutoff(self, key: str) -> KeptCutoff | None:
        """Return a model's stored threshold, if any. It holds until the user changes it."""
        return self.choices.cutoffs.get(self.cutoff_key(key)) if self.choices.cutoffs else None

    def cutoff_is_outdated(self, key: str) -> bool:
        """Whether a model's threshold was tuned on its scores, and those have changed since."""
        kept = self.cutoff(key)
        return kept is not None and kept.tuned and kept.basis != self.cutoff_basis(key)

    def estimator(self, key: str) -> ModelSpec:
        """Return a model with its threshold and options, as the methods take it for their `model`."""
        from ..models.given import given_as

        cutoff = self.cutoff(key)
        how: dict[str, Any] = {"raw": self.choices.raw, "positive": self.positive, "cutoff": cutoff and cutoff.value}
        how["hyperparameters"] = self.kept_hyperparameters(key)
        return given_as(self.given_models.get(key, key), **how)

    def kept_hyperparameters(self, key: str) -> dict[str, Any] | None:
        """Return the hyperparameters that a built-in model had in format 3, if this analysis keeps them."""
        from ..models.catalog import FORMAT_3_SETTINGS

        return FORMAT_3_SETTINGS.get(key) if key in self.choices.format_3_models else None

    def variant(self, key: str, *, with_cutoff: bool = True) -> dict[str, Any]:
        """Return all that changes a model's predictions besides its key and the revision.

        It goes into job ids, and is empty for a built-in model with its defaults.
        """
        found = dict[str, Any]()
        cutoff = self.cutoff(key) if with_cutoff else None
        if cutoff is not None:
            found["cutoff"] = [cutoff.value, self.positive]
            if cutoff.options:
                found["chosen for"] = [cutoff.options, cutoff.by_fold, cutoff.basis]
        if with_cutoff and self.choices.positive is not None:
            found["positive"] = self.positive
        if key in self.given_models:
            found["inputs"] = self.positive if key.startswith(COLUMN) else self.choices.raw
        if key.startswith(COLUMN):
            percent = Percentages.of(self.table).notes
            if percent:
                found["percent"] = [vars(note) for note in percent]
        if key in self.own_models:
            found["version"] = self.own_models[key].version
        if self.table.roles.sample_weight is not None:
            found["weight"] = self.table.roles.sample_weight
        return found

    @memoized(16)
    def _described(self, key: str) -> Model:
        from ..models.describe import model_for

        return model_for(self.estimator(key), self.cases, self.choices.seed)

    @memoized(16)
    def model(self, key: str) -> Model:
        """Return a model, matched to this table and with its threshold."""
        from ..models.given import tuned_cutoff

        model = self._described(key)
        kept = self.cutoff(key)
        if model.cutoff is None or kept is None:
            return model
        if not self.cutoff_is_outdated(key):
            cutoff = tuned_cutoff(kept.value, model.cutoff.positive, kept.options, kept.by_fold, self.folds)
            return replace(model, cutoff=cutoff)
        note = (
            f"The threshold of {model.cutoff.value:g} is still in use, but it was chosen before the model, its "
            "features, the weights, the labels or the split changed. Choose it again, since it may now miss its aim."
        )
        return replace(model, notes=(*model.notes, note))

    @memoized(2)
    def learner(self, key: str) -> Learner:
        """Return the learner that fits a model to any subset of the training set, all on that set's scale."""
        from ..models.learner import Learner

        return Learner(self.model(key), self.cases, self.split.pool)

    @property
    def final_rows(self) -> Rows:
        """The rows that the model for new cases is trained on: all under cross-validation, else the training set."""
        return self.split.pool if self.folds is None else self.cases.labelled

    @memoized(2)
    def final_learner(self, key: str) -> Learner:
        """Return the learner of the model for new cases, which is scaled on `final_rows`."""
        from ..models.learner import Learner

        return self.learner(key) if self.folds is None else Learner(self.model(key), self.cases, self.final_rows)

    def position(self, column: str) -> int:
        """Return a column's position in the table."""
        return list(self.cells.columns).index(column)


def is_export(name: str) -> bool:
    """Whether a file's name is that of a saved analysis."""
    return name.lower().endswith(SUFFIX)
