"""Between engineering units and the numbers that a network works with."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from softsense.core.arrays import Matrix, Vector
from softsense.core.network import Output

# A logistic output reaches 0 and 1 only with infinite weights, so the targets keep clear of both.
LOGISTIC_MARGIN = 0.1


@dataclass(frozen=True)
class Scale:
    """value = offset + spread * scaled. A spread of 0 marks a tag that never moved: it has no effect."""

    offset: float
    spread: float

    @classmethod
    def standard(cls, values: Vector) -> "Scale":
        return cls(float(values.mean()), float(values.std()) if np.ptp(values) else 0.0)

    @classmethod
    def for_target(cls, values: Vector, output: Output) -> "Scale":
        if output == "linear":
            return cls.standard(values)
        spread = float(np.ptp(values)) / (1 - 2 * LOGISTIC_MARGIN)
        return cls(float(values.min()) - LOGISTIC_MARGIN * spread, spread)

    def apply(self, values: Vector) -> Vector:
        return (values - self.offset) / (self.spread or np.inf)

    def restore(self, scaled: Vector) -> Vector:
        return self.offset + self.spread * scaled


def bounded_exp(logs: Vector, top: float) -> Vector:
    """The exponential up to the highest logarithm that training saw, and its tangent beyond, so it cannot explode."""
    return np.asarray(np.exp(np.minimum(logs, top)) * (1 + np.maximum(logs - top, 0)))


def input_signal(scales: Sequence[Scale], columns: Iterable[Vector], rows: int) -> Matrix:
    """The first layer's signal (inputs + 1, rows), built a column at a time to spare memory."""
    signal = np.ones((len(scales) + 1, rows))
    for place, (scale, column) in enumerate(zip(scales, columns, strict=True)):
        signal[place] = scale.apply(column)
    return signal
