"""Names for the arrays that the core passes around. Rows of data always run along the last axis."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
Matrix = NDArray[np.float64]
Floats = NDArray[np.floating[Any]]
Rows = NDArray[np.intp]

FEW_COLUMNS = 64


def product(weights: Floats, signal: Floats) -> Any:
    """weights @ signal. A few columns are each multiplied alone, so that no last digit depends on the others."""
    if signal.ndim == 1 or signal.shape[1] > FEW_COLUMNS:
        return weights.dot(signal)
    columns = np.ascontiguousarray(signal.T)
    return np.vecdot(columns, weights) if weights.ndim == 1 else np.matvec(weights, columns).T
