"""How sure a mean over draws is."""

import numpy as np
from scipy.special import stdtrit

from ..arrays import Floats

_TEST_TO_TRAIN = 1 / 3


def margin_of_error(values: Floats) -> float | None:
    """Half of the 95% interval for a mean over draws.

    Their splits share rows, so they count for less than their number (Nadeau and Bengio, 2003).
    """
    if len(values) < 2:
        return None
    return float(stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) * np.sqrt(1 / len(values) + _TEST_TO_TRAIN))
