"""Which rows train, which stop the training, and which only judge it."""

from dataclasses import dataclass
from itertools import count
from typing import Literal

import numpy as np

from softsense.core.arrays import Rows
from softsense.core.errors import Untrainable

MIN_TRAIN_ROWS = 10
Order = Literal["time", "random"]


@dataclass(frozen=True)
class Split:
    train: Rows
    validation: Rows
    test: Rows


@dataclass(frozen=True)
class SplitRule:
    """The last rows are the test, and the last of the rest are the validation, unless dealt at random."""

    test_fraction: float = 0.2
    test_rows: int | None = None
    validation_fraction: float = 0.2
    order: Order = "time"

    def apply(self, rows: Rows, rng: np.random.Generator) -> Split:
        train, validation = self._sizes(len(rows))
        if train < MIN_TRAIN_ROWS:
            raise Untrainable(
                f"There are {len(rows):,} usable rows, and {self._rows_needed():,} are needed to leave "
                f"{MIN_TRAIN_ROWS} for training. Add rows, or hold fewer back for the test and validation."
            )
        if self.order == "random":
            rows = rng.permutation(rows)
        return Split(*map(np.sort, np.split(rows, [train, train + validation])))

    def _sizes(self, rows: int) -> tuple[int, int]:
        rest = rows - (round(self.test_fraction * rows) if self.test_rows is None else self.test_rows)
        validation = round(self.validation_fraction * rest)
        return rest - validation, validation

    def _rows_needed(self) -> int:
        return next(rows for rows in count(self.test_rows or 0) if self._sizes(rows)[0] >= MIN_TRAIN_ROWS)
