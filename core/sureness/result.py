"""The runs of a sureness measurement, and their summary."""

from dataclasses import dataclass, fields, replace
from statistics import fmean
from typing import Any, Self


@dataclass(frozen=True)
class Run:
    """One search. If it never met the threshold, it reports the whole pool."""

    converged: bool
    size: int
    score: float
    held_out_score: float | None
    threshold: float
    curve: list[tuple[int, float]]
    """Each size that was tried, with its score on the stop set."""
    rows: list[int]
    stop_rows: list[int]
    held_out_rows: list[int]


@dataclass(frozen=True, repr=False)
class SurenessResult:
    """What `measure_sureness` returns. Means are over the runs that converged, and None if none did."""

    model: str
    metric: str
    pool_size: int
    step: int
    runs: list[Run]
    notes: list[str]

    @property
    def _converged(self) -> list[Run]:
        return [run for run in self.runs if run.converged]

    @property
    def convergence_rate(self) -> float:
        return len(self._converged) / len(self.runs)

    @property
    def mean_size(self) -> float | None:
        return fmean(run.size for run in self._converged) if self._converged else None

    @property
    def sureness(self) -> float | None:
        """The share of the training pool that the model can do without."""
        return None if self.mean_size is None else 1 - self.mean_size / self.pool_size

    @property
    def mean_held_out_score(self) -> float | None:
        scores = [run.held_out_score for run in self._converged if run.held_out_score is not None]
        return fmean(scores) if scores else None

    def to_dict(self) -> dict[str, Any]:
        """The JSON of `surelens sureness`."""
        summary = ("sureness", "convergence_rate", "mean_size", "mean_held_out_score")
        values = {name: getattr(self, name) for name in (*summary, *(field.name for field in fields(self)))}
        return {**values, "runs": [{**vars(run), "curve": list(map(list, run.curve))} for run in self.runs]}

    def _without_rows(self) -> Self:
        return replace(self, runs=[replace(run, rows=[], stop_rows=[], held_out_rows=[]) for run in self.runs])

    @classmethod
    def _from_dict(cls, stored: dict[str, Any]) -> Self:
        values = {field.name: stored[field.name] for field in fields(cls)}
        return cls(**{**values, "runs": [Run(**run) for run in stored["runs"]]})

    def __repr__(self) -> str:
        reached = f"{len(self._converged)} of {len(self.runs)} runs converged"
        if self.sureness is None:
            return f"<SurenessResult: {reached}>"
        return (
            f"<SurenessResult: sureness {self.sureness:.3f}, {self.mean_size:.1f} of {self.pool_size} cases, {reached}>"
        )
