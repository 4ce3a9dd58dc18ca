"""Array types that the whole core shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]
"""Positions in the table as read, from 0."""
AnyArray = NDArray[Any]
