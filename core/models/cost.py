"""What a fit of a built-in model costs, as a formula. Methods of many fits choose their default effort by it.

No clock is read, so a result is the same on every machine. The seconds are those of one core of an ordinary laptop.
"""

from dataclasses import dataclass
from math import sqrt

from .sizing import Shape

_MEASURED_ROWS = 7_000
_MEASURED_COLUMNS = 13


@dataclass(frozen=True)
class FitCost:
    """The seconds for a fit to 7,000 rows of 13 columns, with predictions for a third as many."""

    two_classes: float
    fifty_classes: float
    number: float = 0
    power: float = 1
    """The power of the rows with which the cost grows."""
    least: float = 0
    """The share of the cost that even a fit to a few rows has."""

    def seconds(self, shape: Shape) -> float:
        """Estimate the seconds of one fit. It may be off by a factor of two or three."""
        measured = self.number
        if shape.classes:
            measured = self.two_classes + (self.fifty_classes - self.two_classes) * (shape.classes - 2) / 48
        size = (shape.rows / _MEASURED_ROWS) ** self.power * sqrt(shape.columns / _MEASURED_COLUMNS)
        return float(measured * (self.least + (1 - self.least) * size))
