"""A tag's name and the range over which a model can be trusted with it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from softsense.core.arrays import Matrix, Vector

# A steady process keeps setting small records, so the trusted range is wider than the one seen in
# training by this share of its span on each side.
RANGE_MARGIN = 0.2
# A value this many spans beyond the bulk of its tag is a spike, and teaches nothing about the values between.
SPIKE_SPANS = 3
TAIL = 0.01


@dataclass(frozen=True)
class Tag:
    name: str
    unit: str | None
    low: float
    high: float

    @classmethod
    def seen(cls, name: str, unit: str | None, values: Vector) -> "Tag":
        """With the range of these training values, spikes aside."""
        low, high = spike_limits(values)
        values = values[(values >= low) & (values <= high)]
        return cls(name, unit, float(values.min()), float(values.max()))


def spike_limits(values: Vector) -> tuple[float, float]:
    tail = math.ceil(TAIL * (len(values) - 1))
    low, high = np.sort(values)[[tail, -1 - tail]].tolist()
    reach = SPIKE_SPANS * (high - low) if high > low else math.inf
    return low - reach, high + reach


class Ranges:
    def __init__(self, tags: Sequence[Tag]) -> None:
        self._tags = tags
        low, high = np.array([[[tag.low] for tag in tags], [[tag.high] for tag in tags]])
        self.low, self.high = low - RANGE_MARGIN * (high - low), high + RANGE_MARGIN * (high - low)

    def outside(self, values: Matrix) -> Iterator[tuple[int, Tag, float]]:
        """The row, tag and value of each of values (tags, rows) that is missing or beyond its trusted range."""
        inside = (values >= self.low) & (values <= self.high)
        if np.count_nonzero(inside) < inside.size:
            for row, place in np.argwhere(~inside.T).tolist():
                yield row, self._tags[place], float(values[place, row])
