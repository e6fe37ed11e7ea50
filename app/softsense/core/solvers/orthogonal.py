"""Three-level orthogonal arrays, from linear algebra over GF(3).

The trials are all 3^k vectors of k digits. Each factor is a non-zero vector whose first non-zero digit is 1,
and its level in a trial is their dot product modulo 3. No two such vectors are parallel, so any two factors
show all nine pairs of levels equally often.
"""

from itertools import count, product

import numpy as np
from numpy.typing import NDArray


def capacity(digits: int) -> int:
    """How many factors the array of 3^digits trials holds."""
    return (int(3**digits) - 1) // 2


def orthogonal_array(factors: int) -> NDArray[np.int8]:
    """The smallest array (trials, at least `factors` columns), with levels 0, 1 and 2."""
    digits = next(k for k in count(2) if capacity(k) >= factors)
    trials = np.array(list(product(range(3), repeat=digits)), np.int8)
    leading = trials[np.arange(len(trials)), (trials != 0).argmax(axis=1)]
    levels: NDArray[np.int8] = trials @ trials[leading == 1].T % 3
    return levels
