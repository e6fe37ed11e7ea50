"""Dividing the training rows so that each is estimated by a model that never saw it."""

import numpy as np

from softsense.core.arrays import Floats, Rows
from softsense.core.autocorrelation import autocorrelation

SMALL = 500
MAX_GAP = 30


def looks_ordered(z: Floats) -> bool:
    """Whether neighbouring rows of (features, rows) resemble each other more than chance allows."""
    return bool(np.median(autocorrelation(z)) > 3 / z.shape[1] ** 0.5)


def make_folds(rows: Rows, ordered: bool, rng: np.random.Generator) -> list[tuple[Rows, Rows]]:
    """Rows to fit and rows to judge by. In time, these are blocks, with a gap that keeps neighbours out."""
    count, gap = 10 if len(rows) < SMALL else 5, min(len(rows) // 50, MAX_GAP) if ordered else 0
    order = rows if ordered else rng.permutation(rows)
    blocks = [block for block in np.array_split(np.arange(len(rows)), count) if len(block)]
    return [
        (np.sort(np.r_[order[: max(0, block[0] - gap)], order[block[-1] + 1 + gap :]]), order[block])
        for block in blocks
    ]
