"""Columns that give the target away. They make a perfect model that is useless online, where they do not exist."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import scipy

from softsense.core.arrays import Matrix, Vector
from softsense.core.lab_column import last_digit
from softsense.core.search.stepwise import Stepwise

# What is left of the target, as a share of its own spread, once it is given away.
ALONE = 0.015
IN_A_SUM = 1e-3
MAX_TERMS = 6


def find(names: Sequence[str], x: Matrix, y: Vector, target_place: int | None) -> dict[str, str]:
    """From x (columns, rows). Each finding is a phrase that follows the column's name. One column always stays."""
    found: dict[str, str] = {}
    if len(y) < 2 * MAX_TERMS:
        return found
    # Named in full, scipy.stats loads at first use, which spares every server's start a sixth of its time.
    ranks = scipy.stats.rankdata(x, axis=1), scipy.stats.rankdata(y)
    copies = np.maximum(_likeness(x, y), _likeness(*ranks)) > 1 - ALONE**2
    previous = np.mean(np.isclose(x[:, 1:], y[:-1], rtol=1e-6), axis=1) > max(0.9, np.mean(y[1:] == y[:-1]))
    for place in np.flatnonzero(copies | previous).tolist():
        found[names[place]] = (
            "is the target in another form" if copies[place] else "is the target's previous value"
        )

    near = len(names) if target_place is None else target_place - 0.25
    while len(left := [place for place, name in enumerate(names) if name not in found]) > 1:
        if not (terms := next((terms for terms in _sums(x[left], y) if _is_exact(x[left][terms], y)), None)):
            break
        # The numbers cannot tell which term is derived from the target, but files list it close by.
        derived, *others = sorted((left[term] for term in terms), key=lambda place: abs(place - near))
        found[names[derived]] = (
            f"gives the target away, in an exact sum with {', '.join(names[p] for p in others)}"
        )
    return found if len(found) < len(names) else {}


def _likeness(x: Matrix, y: Vector) -> Vector:
    """The squared correlation."""
    x, y = x - x.mean(axis=1, keepdims=True), y - y.mean()
    return np.asarray((x @ y) ** 2 / (np.vecdot(x, x) * (y @ y) + 1e-300))


def _sums(x: Matrix, y: Vector) -> Iterator[list[int]]:
    """Sets of columns whose sum or difference may be the target: the best pairs, then what regression suggests."""
    x, y = x - x.mean(axis=1, keepdims=True), y - y.mean()
    gram, with_y = x @ x.T, x @ y
    for first, second in ((1, 1), (1, -1), (-1, -1)):
        left = (gram.diagonal() - 2 * first * with_y)[:, None] + gram.diagonal() - 2 * second * with_y
        left += 2 * first * second * gram
        np.fill_diagonal(left, np.inf)
        yield list(divmod(int(left.argmin()), len(x)))
    z = (x / (x.std(axis=1, keepdims=True) + 1e-300)).astype(np.float32)
    stepwise = Stepwise([z], np.arange(len(x)), y / y.std(), np.arange(len(y)), np.zeros(len(x)))
    widest = (
        list(range(len(x)))
        if 2 * len(x) < len(y)
        else max(islice(stepwise.path(), min(4 * MAX_TERMS, len(y) // 2)), key=len, default=[])
    )
    slopes = np.linalg.lstsq(x[widest].T, y)[0]
    yield [term for term, slope in zip(widest, slopes, strict=True) if abs(abs(slope) - 1) < 0.1]


def _is_exact(x: Matrix, y: Vector) -> bool:
    """Whether the target is these columns, each added or subtracted, in most rows."""
    if not 2 <= len(x) <= MAX_TERMS:
        return False
    signs = np.sign(np.linalg.lstsq((x - x.mean(axis=1, keepdims=True)).T, y - y.mean())[0])
    rest = y - signs @ x
    # Each value may have been rounded when the file was written.
    allowed = IN_A_SUM * y.std() + min(ALONE * y.std(), sum(map(last_digit, (y, *x))) / 2)
    return bool(np.quantile(np.abs(rest - np.median(rest)), 0.8) <= allowed)
