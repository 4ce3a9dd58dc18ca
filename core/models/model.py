"""The one description that any model is turned into."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ..tables.cases import Cases
from .column import ColumnModel
from .cost import Cost
from .feed import Feed
from .given import Cutoff
from .routing import plan_fit
from .sizing import Sizing
from .stored import StoredModel


@dataclass(frozen=True)
class Model:
    """An estimator, with what is needed to feed and to name it."""

    name: str
    title: str
    estimator: Any
    """The unfitted, seeded estimator; None if there is nothing to refit."""
    is_named: bool = False
    encodes_itself: bool = False
    """Whether it gets the raw columns, and not the shared encoding."""
    quick_cells: int = 0
    cost: Cost | None = None
    sizing: Sizing | None = None
    """For a built-in model, the hyperparameters that depend on the training set's size."""
    columns: tuple[int, ...] | None = None
    """The positions of its inputs among the raw columns; None for the features."""
    feed: Feed = field(default_factory=Feed)
    as_it_is: Any = None
    """The user's fitted model, a `ColumnModel` or a `StoredModel`, if that predicts wherever no refit is needed."""
    was_fitted: bool = False
    cutoff: Cutoff | None = None
    keeps_domain: bool = False
    """Whether noisy values must stay valid for their columns."""
    needs_filling: bool = False
    """Whether noise must fill the missing numbers for it."""
    notes: tuple[str, ...] = ()
    why_not_refittable: str | None = None
    """A clause that follows its title, if it is the user's model and has no `estimator`."""
    refit_note: str | None = None
    predicts_probabilities: bool = False
    """Whether the `predict` of `as_it_is` was found to give probabilities, though the model does not say so."""
    transform_output: str = "default"
    """scikit-learn's setting, under which it is fitted and predicts."""

    @property
    def is_fixed(self) -> bool:
        """Whether it can predict without being trained here."""
        return self.as_it_is is not None

    @property
    def is_column(self) -> bool:
        """Whether it is a column of predictions."""
        return isinstance(self.as_it_is, ColumnModel)

    @property
    def is_stored(self) -> bool:
        """Whether only its stored predictions are at hand."""
        return isinstance(self.as_it_is, StoredModel)

    @property
    def only_predictions(self) -> bool:
        """Whether it can predict only for the table's own rows."""
        return self.is_column or self.is_stored

    @property
    def is_as_fitted(self) -> bool:
        """Whether its predictions owe nothing to this table's training set."""
        return self.is_fixed and not (self.is_stored and self.as_it_is.trained_here)

    def words(self, *, refitted: bool = False) -> str:
        """The title with the form that predicts, such as `Your SVC (as fitted, threshold 0.3)`."""
        how = [] if self.cutoff is None else [f"threshold {self.cutoff.value:g}"]
        if self.is_stored:
            how.insert(0, "stored predictions")
        elif self.was_fitted:
            how.insert(0, "as fitted" if self.is_fixed and not refitted else "refitted")
        return f"{self.title} ({', '.join(how)})" if how else self.title

    def inputs(self, raw: pd.DataFrame, cases: Cases) -> Any:
        """Turn some rows of the raw columns into the input that the model takes."""
        columns = cases.raw_features if self.columns is None else self.columns
        if columns != tuple(range(raw.shape[1])):
            raw = raw.iloc[:, list(columns)]
        return self.feed.prepared(raw, is_named=cases.schema.named, library=cases.library)

    def training_notes(self, cases: Cases) -> list[str]:
        """The notes to show wherever the model is trained."""
        notes = list(self.notes)
        if self.refit_note is not None:
            notes.append(self.refit_note)
        if cases.weights is None or self.estimator is None:
            return notes
        plan = plan_fit(self.estimator, weighted=True)
        if not plan.weight_options:
            notes.append(f"{self.title} cannot be given weights, so all rows count equally in its training.")
        elif plan.misses_scorer:
            notes.append(f"{self.title} learns with the weights, but its search scores the candidates without them.")
        return notes
