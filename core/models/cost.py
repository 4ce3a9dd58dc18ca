"""What a built-in model costs to fit and to ask, as a formula. Methods of many fits choose their default effort by it.

No clock is read, so a result is the same on every machine. The seconds are those of one core of an ordinary laptop.
"""

from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

from .sizing import Shape

_MEASURED_ROWS = 7_000
_MEASURED_COLUMNS = 13


class Timing(NamedTuple):
    """A time for each kind of target."""

    two_classes: float
    fifty_classes: float
    number: float = 0

    def at(self, classes: int) -> float:
        """Interpolate the time for this many classes, which is 0 for a number."""
        if not classes:
            return self.number
        return self.two_classes + (self.fifty_classes - self.two_classes) * (classes - 2) / 48


_NO_TIME = Timing(0, 0)


@dataclass(frozen=True)
class Cost:
    """A model's times with 7,000 training rows of 13 columns. Estimates from them may be off by a factor of three."""

    fit: Timing
    """The seconds for a fit, with predictions for a third as many rows."""
    prediction: Timing = _NO_TIME
    """The microseconds to predict one row."""
    power: float = 1
    """The power of the rows with which a fit's cost grows. That of a prediction is one less."""
    least: float = 0
    """The share of the cost that even a fit to a few rows has."""

    def seconds(self, shape: Shape) -> float:
        """Estimate the seconds of one fit."""
        size = (shape.rows / _MEASURED_ROWS) ** self.power * sqrt(shape.columns / _MEASURED_COLUMNS)
        return float(self.fit.at(shape.classes) * (self.least + (1 - self.least) * size))

    def seconds_a_prediction(self, shape: Shape) -> float:
        """Estimate the seconds to predict one row."""
        return float(1e-6 * self.prediction.at(shape.classes) * (shape.rows / _MEASURED_ROWS) ** (self.power - 1))
