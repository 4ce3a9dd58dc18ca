"""The base class of all jobs: their parameters, their computation, and how their result is stored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Generic, Protocol, TypeVar, get_type_hints

import msgspec
import numpy as np
import pandas as pd

from ..parallel import Workers
from ..storage.state import AnalysisState
from ..storage.store import Store

Result = TypeVar("Result")


class Reporter(Protocol):
    """The callback through which a job reports its progress."""

    def __call__(self, share: float, so_far: Callable[[], Any] | None = None, /) -> None:
        """Note the share of the work that is done. `so_far` gives a partial result, and is seldom called."""


@dataclass(frozen=True)
class JobContext:
    """The context that a job runs in: its analysis, the store, and callbacks to whoever runs it."""

    analysis: AnalysisState
    store: Store
    report: Reporter = lambda share, so_far=None: None
    given_workers: Workers | None = None
    """The number of processes or the cluster that the user asked for, if any."""
    also: Callable[["Spec[Any]"], object] = lambda spec: None
    """Runs a quick job at once, and records it as a job of its own."""
    kept_result: Callable[["Spec[Any]"], Any] = lambda spec: None
    """Returns another job's result, or None unless that job is done."""
    shows_partial_results: bool = False
    """Whether it is worth some work to give an early result."""

    def result_of(self, spec: "Spec[Result]") -> Result:
        """Return another job's result, and compute it here unless that job is done."""
        found: Result | None = self.kept_result(spec)
        return spec.run(self) if found is None else found

    @property
    def workers(self) -> Workers:
        """The workers for many fits. Unless the user has said otherwise, they are as many as save time."""
        return -1 if self.given_workers is None else self.given_workers


class Spec(msgspec.Struct, Generic[Result], frozen=True):
    """One kind of job, whose fields are its parameters. With the class's name and `version`, they are its key."""

    title: ClassVar[str]
    """What is being done, for the person waiting."""
    version: ClassVar[int] = 1
    """Raise it whenever the same question would get another answer, also through a changed default."""
    lasting: ClassVar[bool] = True
    """Whether the result is stored. If not, as for a fitted model, it goes to a folder that ends with the server."""

    follows_cutoff: ClassVar[bool] = True
    follows_labels: ClassVar[bool] = True
    """Whether the user's changes to the labels are part of the question."""

    @property
    def model_keys(self) -> Sequence[str]:
        """The keys of the models that the job uses. Their setup is part of the job's key."""
        return [self.model] if hasattr(self, "model") else []

    @property
    def slot(self) -> str:
        """The name of the job's slot. A new job ends an unfinished one in the same slot, since nobody waits for it."""
        return type(self).__name__

    def run(self, context: JobContext) -> Result:
        """Compute the result.

        The return annotation is its type: a dataclass, unless `summary`, `columns` and `restore` are overridden.
        """
        raise NotImplementedError

    def is_quick(self, context: JobContext) -> bool:
        """Whether it takes about a second at most, and so needs no process of its own."""
        return False

    def summary(self, result: Result) -> Any:
        """Return the result as JSON, without its arrays."""
        small = {name: value for name, value in _parts(result).items() if not isinstance(value, np.ndarray)}
        return msgspec.to_builtins(small, enc_hook=lambda number: number.item())

    def columns(self, result: Result) -> pd.DataFrame | None:
        """Return the result's arrays, which are equally long, as a table; None if it has none."""
        arrays = {name: value for name, value in _parts(result).items() if isinstance(value, np.ndarray)}
        return pd.DataFrame(arrays) if arrays else None

    def restore(self, summary: Any, columns: pd.DataFrame | None) -> Result:
        """Rebuild a result from its `summary` and `columns`. A partial result has no columns yet."""
        kind = get_type_hints(self.run)["return"]
        small = {name: msgspec.convert(summary[name], get_type_hints(kind)[name]) for name in summary}
        arrays = {} if columns is None else {str(name): column.to_numpy() for name, column in columns.items()}
        result: Result = kind(**small, **arrays)
        return result


def _parts(result: Any) -> dict[str, Any]:
    return {part.name: getattr(result, part.name) for part in fields(result)}
