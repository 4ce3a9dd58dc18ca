"""DDR curves and what can be read off them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..summary import Summarized

LEAST_LEAD = 0.01
_ALLOWED_LOSS = 0.1


def place_of_drop(scores: Sequence[float], baseline: float) -> int | None:
    """Find the least noisy of a curve's scores that has lost a tenth of the last one's lead over the baseline.

    It is None if there is no lead, or no such loss.
    """
    lead = scores[-1] - baseline
    if lead <= LEAST_LEAD:
        return None
    return max((place for place, score in enumerate(scores) if score < scores[-1] - _ALLOWED_LOSS * lead), default=None)


@dataclass(frozen=True, repr=False)
class Curve:
    """One model's mean scores at each level of DDR: 0 is pure noise, 1 the data as measured."""

    model: str
    title: str
    auc: float
    """The area under the test curve: the trustworthiness portfolio of Anjum et al."""
    auc_margin: float | None
    """Half of its 95% interval; None with a single draw."""
    share_of_room: float | None
    """How far the area is along the way from the baseline to a perfect score."""
    ties_best: bool
    """Whether the draws cannot tell its area from the largest."""
    train_auc: float
    ddr: list[float]
    train: list[float]
    test: list[float]
    test_sd: list[float]
    draws: int = 1
    """The number of draws that each score is the mean of."""

    def noise_tolerated(self, floor: float) -> float:
        """The largest share of noise up to which the test score stays at or above `floor`."""
        below = [level for level, score in zip(self.ddr, self.test, strict=True) if score < floor]
        return 1 - min((level for level in self.ddr if level > max(below, default=-np.inf)), default=1)

    def __repr__(self) -> str:
        ends = f"{self.test[-1]:.3f} at DDR {self.ddr[-1]:g} to {self.test[0]:.3f} at {self.ddr[0]:g}"
        return f"<Curve: {self.model}, area {self.auc:.3f}, from {ends}>"


@dataclass(frozen=True)
class ErrorCost:
    """One model's mean test scores without the real errors, with them, and with twice them."""

    model: str
    as_measured: float
    with_errors: float
    with_twice: float
    margin: float | None
    """Half of the 95% interval of the difference between the first two."""


@dataclass(frozen=True)
class ErrorCosts:
    """What some real errors, given in `sizes` by feature, cost each model."""

    sizes: dict[str, float]
    metric: str
    metric_title: str
    models: list[ErrorCost]


@dataclass(frozen=True, repr=False)
class NoiseResult(Summarized):
    """The DDR curves of some models, as `ddr_curve` returns them."""

    metric: str
    metric_title: str
    baseline_auc: float
    """The baseline's score. It is the same at every level, so it is also its own area."""
    curves: list[Curve]
    draws: int
    """The most that any curve has."""
    noise: str
    when: str
    notes: list[str]
    errors: ErrorCosts | None = None
    tested_rows: int = 0
    """The mean number of test rows in a draw."""

    def to_dict(self) -> dict[str, Any]:
        """The JSON of `surelens noise`."""
        return asdict(self)

    def to_frame(self) -> pd.DataFrame:
        """The curves as a table with a row for each model and level. `portfolio` is the test score times the DDR."""
        columns = ("model", "ddr", "train", "test", "test_sd")
        frame = pd.concat([pd.DataFrame({name: getattr(curve, name) for name in columns}) for curve in self.curves])
        return frame.assign(portfolio=frame["test"] * frame["ddr"], no_skill=self.baseline_auc).reset_index(drop=True)

    def __repr__(self) -> str:
        areas = ", ".join(f"{curve.model} {curve.auc:.3f}" for curve in self.curves)
        return f"<NoiseResult: area under {self.metric_title}: {areas}; baseline {self.baseline_auc:z.3f}>"
