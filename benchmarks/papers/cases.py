"""Stand-ins for the papers' problems, each on a network with logistic units in both layers."""

from dataclasses import dataclass

import numpy as np

from benchmarks import data
from softsense.core import simulator
from softsense.core.arrays import Matrix

TRAINING_ROWS = 200


@dataclass(frozen=True, eq=False)
class Case:
    """Rows are (rows, inputs + 1), with the target last. The last `checking` rows do not train."""

    name: str
    rows: Matrix
    hidden: int
    checking: int = 0

    @property
    def training(self) -> Matrix:
        return self.rows[: len(self.rows) - self.checking]


def _sine(rows: int, periods: int = 1) -> Matrix:
    x = np.random.default_rng(0).uniform(0, 2 * np.pi * periods, rows)
    return np.column_stack([x, 100 + 50 * np.sin(x)])


def _stabiliser(rows: int) -> Matrix:
    columns = simulator.steady_rows(rows).columns
    return np.column_stack([columns[name] for name in (*simulator.TAGS, simulator.TARGET)])


CASE_1 = Case("Case 1", _sine(TRAINING_ROWS + 70), hidden=10, checking=70)
CASE_2 = Case("Case 2", data.eight_inputs(TRAINING_ROWS + 70), hidden=10, checking=70)
FCC = Case("FCC (simulated)", _stabiliser(TRAINING_ROWS + 76), hidden=10, checking=76)
WU_HE = (CASE_1, CASE_2, FCC)

# Too few units for the target, so that Marquardt meets local minima.
CRAMPED = (
    Case("Three sine periods, 1-3-1", _sine(TRAINING_ROWS, periods=3), hidden=3),
    Case("Case 2, 8-2-1", CASE_2.training, hidden=2),
)

# XOR's four rows are repeated, because training needs ten.
THIRTEEN_WEIGHTS = (
    Case("XOR, 2-3-1", np.tile([[0.0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]], (3, 1)), hidden=3),
    Case("Sine, 1-4-1", CASE_1.training, hidden=4),
)
