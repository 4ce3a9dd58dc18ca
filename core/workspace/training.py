"""The rows that an analysis's models learn from: the whole pool, or the subset that the user made."""

from dataclasses import dataclass

from ..arrays import Rows
from ..errors import InputError
from .analysis import Analysis
from .store import Store
from .subsets import Subset


@dataclass(frozen=True, eq=False)
class Training:
    rows: Rows
    unseen: Rows
    """The rows to test on. A subset's held-out score stays behind its check, so it is tested on the stop set alone."""


def training_choice(store: Store, analysis: Analysis) -> str:
    """`pool` or `subset`."""
    return str(store.state(analysis.id, "training", "pool"))


def choose_training(store: Store, analysis: Analysis, choice: str) -> None:
    store.set_state(analysis.id, "training", choice)


def training_move(store: Store, analysis: Analysis) -> int | None:
    """The move whose subset the user has chosen to train on; None for the pool."""
    if training_choice(store, analysis) != "subset":
        return None
    return Subset(store.database, analysis).history().current.id


def training_after(store: Store, analysis: Analysis, move: int | None) -> Training:
    if move is None:
        return Training(analysis.split.pool, analysis.split.unseen)
    rows = Subset(store.database, analysis).rows(move)
    if len(set(analysis.cases.y[rows].tolist())) < 2:
        raise InputError("The subset is too small to learn from. Grow it on the Subsets page, or use the whole pool.")
    return Training(rows, analysis.split.stop)
