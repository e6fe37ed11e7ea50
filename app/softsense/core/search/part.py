"""Some rows of a bank to fit on, and the sets of features that those rows alone suggest."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from softsense.core.arrays import Matrix, Rows, Vector
from softsense.core.regressor import Regressor, with_ones
from softsense.core.search.bank import Bank
from softsense.core.search.sketch import Sketch, sketch
from softsense.core.search.stepwise import Stepwise

MAX_FEATURES = 24
ROWS_PER_FEATURE = 4
# The products of this many features are tried as terms.
SHORTLIST = 32
SHORTLIST_CELLS = 8_000_000


class Fit(NamedTuple):
    """A regressor on some of a bank's features."""

    setting: str
    features: list[int]
    regressor: Regressor

    def __call__(self, bank: Bank, rows: Rows) -> Vector:
        return self.regressor(with_ones(bank.at(self.features, rows)))


@dataclass(frozen=True, eq=False)
class Part:
    bank: Bank
    y: Vector
    """The scaled target at all of the bank's rows."""
    rows: Rows
    signs: Vector
    """For each of the bank's features, the sign that its gain must have, or 0."""
    ordered: bool
    seed: int
    checkpoint: Callable[[], None]
    final: bool = False
    """The fit is to be kept, so it is worth more effort."""

    def data(self, features: list[int]) -> tuple[Matrix, Vector]:
        return self.bank.at(features, self.rows), self.y[self.rows]

    def first(self, count: int) -> list[int]:
        """The best set of so many features for a linear model."""
        return self._path[min(count, len(self._path)) - 1]

    def widened(self, count: int) -> list[int]:
        """The best linear set, filled up to this many with one variant of each other input."""
        chosen = self.first(min(count // 2, MAX_FEATURES // 2))
        return (chosen + self._stepwise.best_of_each_group(chosen))[:count]

    @cached_property
    def sketch(self) -> Sketch:
        found = self.sketch_of(self.y, self.widened(SHORTLIST))
        # With the curvature known, the delays have moved, and the products should follow them.
        return self.sketch_of(self.y, found.features) if self.bank.features.history_rows else found

    @cached_property
    def _stepwise(self) -> Stepwise:
        return Stepwise([self.bank.z], self.bank.groups, self.y, self.rows, self.signs)

    @cached_property
    def _path(self) -> list[list[int]]:
        most = max(1, min(MAX_FEATURES, len(self.rows) // ROWS_PER_FEATURE))
        return list(islice(self._stepwise.path(), most)) or [[0]]

    def sketch_of(self, y: Vector, shortlist: list[int], gain: Vector | None = None) -> Sketch:
        self.checkpoint()
        size = min(SHORTLIST, int((2 * SHORTLIST_CELLS / len(y)) ** 0.5))
        return sketch(
            self.bank.z,
            self.bank.groups,
            y,
            self.rows,
            self.signs,
            shortlist[:size],
            ordered=self.ordered,
            gain=gain,
        )
