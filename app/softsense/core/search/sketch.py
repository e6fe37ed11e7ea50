"""A quick quadratic fit whose terms are selected until they stop paying for themselves.

Squares and products reveal inputs that act only through curvature, which no linear selection would find.
"""

from collections.abc import Iterator
from itertools import combinations_with_replacement, islice
from typing import NamedTuple

import numpy as np

from softsense.core.arrays import Floats, Rows, Vector
from softsense.core.autocorrelation import independent_count
from softsense.core.regressor import with_ones
from softsense.core.search.stepwise import Stepwise

MAX_TERMS = 40
ROWS_PER_TERM = 4
PATIENCE = 3
# An input's many delays are so alike that they count as only this many chances to fit noise.
CHANCES_PER_INPUT = 10
# The best of n useless terms gains 2 log n. A little more is asked, since each input must be kept working.
PENALTY = 2.5


class Sketch(NamedTuple):
    features: list[int]
    in_products: list[int]
    """Those of the features whose input is in a square or a product."""
    estimates: Vector
    """At all rows."""


def sketch(
    z: Floats,
    groups: Rows,
    y: Vector,
    rows: Rows,
    signs: Vector,
    shortlist: list[int],
    *,
    ordered: bool,
    gain: Floats | None = None,
) -> Sketch:
    """Fits these rows, with products of the shortlist. If given, each row's `gain` multiplies all its terms."""
    pairs = np.array(list(combinations_with_replacement(shortlist, 2)))
    blocks = [z, z[pairs[:, 0]] * z[pairs[:, 1]]]
    stepwise = Stepwise(
        blocks if gain is None else [block * gain.astype(z.dtype) for block in blocks],
        np.r_[groups, groups[-1] + 1 + np.arange(len(pairs))],
        y,
        rows,
        np.r_[signs, np.zeros(len(pairs))],
    )
    chances = min(len(z), CHANCES_PER_INPUT * (groups[-1] + 1)) + len(pairs)
    _, terms, estimates = min(_scored(stepwise, y, rows, chances, ordered), key=lambda scored: scored[0])

    features = [term for term in terms if term < len(z)]
    factors = pairs[[term - len(z) for term in terms if term >= len(z)]].ravel().tolist()
    # A product stands for its inputs, at the delays that their own terms have settled on.
    for feature in factors:
        if groups[feature] not in groups[features]:
            features.append(feature)
    return Sketch(
        features, [feature for feature in features if groups[feature] in groups[factors]], estimates
    )


def _scored(
    stepwise: Stepwise, y: Vector, rows: Rows, chances: int, ordered: bool
) -> Iterator[tuple[float, list[int], Vector]]:
    """Each size of fit with its cost. A term must gain what the best of so many useless ones would by chance."""
    yield np.inf, [0], np.full(len(y), y[rows].mean())
    cost, best, stale, previous = 0.0, np.inf, 0, None
    for terms in islice(stepwise.path(), max(1, min(MAX_TERMS, len(rows) // ROWS_PER_TERM))):
        signal = with_ones(stepwise.values(terms))
        own = signal[:, rows]
        estimates = np.linalg.solve(own @ own.T + 1e-3 * np.eye(len(own)), own @ y[rows]) @ signal
        errors = (y - estimates)[rows]
        error = float(errors @ errors) + 1e-9
        count = independent_count(errors) if ordered else len(rows)
        if previous:
            cost += count * np.log(error / previous) + PENALTY * np.log(chances)
        yield cost, terms, estimates
        best, stale, previous = min(best, cost), 0 if cost < best else stale + 1, error
        if stale >= PATIENCE:
            return
