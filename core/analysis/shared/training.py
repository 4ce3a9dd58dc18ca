"""The analysis's model and the rows that it is trained on: the whole training set, or the user's subset."""

from dataclasses import dataclass
from typing import Literal

from ...arrays import Rows
from ...errors import InputError
from ...jobs.spec import JobContext
from ...storage.state import AnalysisState
from ..edits import operation
from ..workspace import Workspace
from .history import Subset

TrainedOn = Literal["pool", "all"] | int
"""The training set (`pool`); every row that has a target; or the subset after a move."""


@dataclass(frozen=True, eq=False)
class Training:
    """The rows to train a model on, and those to test it on."""

    rows: Rows
    unseen: Rows
    """The rows to test on. A subset's test score stays behind its check, so it gets the validation set alone."""


def all_rows_of(analysis: AnalysisState) -> TrainedOn:
    """Return `all`, or the training set if a time or a test set fixes which rows are for testing."""
    return "pool" if analysis.table.rule.kind in ("time", "given") else "all"


def subset_of(workspace: Workspace, analysis: AnalysisState) -> Subset:
    """Return the training subset for the current target."""
    return Subset(workspace.store, analysis)


def trained_on(workspace: Workspace, analysis: AnalysisState) -> TrainedOn:
    """Return what the user has chosen to train on: the whole training set, or the subset's current move."""
    if workspace.store.state(analysis.id, "training") != "subset":
        return "pool"
    return subset_of(workspace, analysis).history().current.id


def final_training(workspace: Workspace, analysis: AnalysisState) -> TrainedOn:
    """What the model for new cases learns from, which under cross-validation is every row."""
    chosen = trained_on(workspace, analysis)
    return "all" if chosen == "pool" and analysis.folds is not None else chosen


@operation(any_revision=True)
def choose_training(workspace: Workspace, analysis: AnalysisState, value: Literal["pool", "subset"]) -> None:
    """Choose between training on the whole training set and on the subset."""
    workspace.store.set_state(analysis.id, "training", value)


@operation(any_revision=True)
def choose_model(workspace: Workspace, analysis: AnalysisState, value: str) -> None:
    """Choose the analysis's model by its key."""
    workspace.store.change(analysis.id, model=value)


def training_rows(context: JobContext, source: TrainedOn) -> Training:
    """Resolve a `TrainedOn` to its rows. Raises `InputError` if a subset has fewer than two target values."""
    analysis = context.analysis
    if source == "all":
        return Training(analysis.cases.labelled, analysis.cases.labelled[:0])
    if source == "pool":
        return Training(analysis.split.pool, analysis.split.unseen)
    rows = Subset(context.store, analysis).rows(source)
    if len(set(analysis.cases.y[rows].tolist())) < 2:
        raise InputError(
            "The subset is too small to learn from. Grow it on the Subsets page, or use the whole training set."
        )
    return Training(rows, analysis.split.stop)


def answer_is_quick(analysis: AnalysisState, model: str, rows: int) -> bool:
    """Whether predicting takes about a second at most, including the fit if the model needs one."""
    return analysis.size <= 1_000_000 if analysis.model(model).is_fixed else fit_is_quick(analysis, model, rows)


def fit_is_quick(analysis: AnalysisState, model: str, rows: int) -> bool:
    """Whether fitting a model to that many rows takes about a second at most."""
    if analysis.model(model).estimator is None:  # it is refused at once
        return True
    return rows * len(analysis.table.features) <= analysis.model(model).quick_cells and analysis.size <= 1_000_000
