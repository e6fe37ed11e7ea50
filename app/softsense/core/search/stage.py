"""A bank and a form of the target, divided into folds: the ground on which candidates are compared."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from softsense.core.arrays import Rows, Vector
from softsense.core.features import Mask
from softsense.core.scaling import Scale, bounded_exp
from softsense.core.search.bank import Bank
from softsense.core.search.folds import make_folds
from softsense.core.search.linear import ridge_fit
from softsense.core.search.part import Part

SKETCH_SIZES, SKETCH_RIDGE = (2, 4, 8), 0.01


@dataclass(frozen=True)
class Stage:
    bank: Bank
    actual: Vector
    """At the bank's rows, as are `trusted` and all estimates."""
    trusted: Mask
    log: bool
    gain_signs: Mapping[str, int]
    ordered: bool
    seed: int
    checkpoint: Callable[[], None]

    @cached_property
    def target_scale(self) -> Scale:
        return Scale.standard(self._linked[self.trusted])

    @cached_property
    def log_top(self) -> float | None:
        return float(self._linked[self.trusted].max()) if self.log else None

    @cached_property
    def folds(self) -> list[tuple[Part, Rows]]:
        """Distrusted rows are estimated too, so that a better model can clear them."""
        folds = make_folds(np.arange(len(self.actual)), self.ordered, np.random.default_rng(self.seed))
        return [(self.part(fitted), judged) for fitted, judged in folds]

    @cached_property
    def sketch(self) -> Vector:
        """Held-out estimates by the best of a few quick fits, which stand in for the candidates in early choices."""
        quadratic = self.gather([part.sketch.estimates[rows] for part, rows in self.folds])
        planes = [
            self.gather(
                [
                    ridge_fit(part, part.first(size), SKETCH_RIDGE)(self.bank, rows)
                    for part, rows in self.folds
                ]
            )
            for size in SKETCH_SIZES
        ]
        plane = min(planes, key=self.rmse)
        return self.restore(min(quadratic, plane, (quadratic + plane) / 2, key=self.rmse))

    def part(self, rows: Rows, final: bool = False) -> Part:
        signs = np.array([self.gain_signs.get(f.source, 0) for f in self.bank.features.features], float)
        y = self.target_scale.apply(self._linked)
        return Part(
            self.bank, y, rows[self.trusted[rows]], signs, self.ordered, self.seed, self.checkpoint, final
        )

    def gather(self, pieces: list[Vector]) -> Vector:
        """One array from each fold's values for the rows that it judges."""
        values = np.empty(len(self.actual))
        for (_, judged), piece in zip(self.folds, pieces, strict=True):
            values[judged] = piece
        return values

    def restore(self, scaled: Vector) -> Vector:
        values = self.target_scale.restore(scaled)
        return values if self.log_top is None else bounded_exp(values, self.log_top)

    def errors(self, estimates: Vector) -> Vector:
        """In the form that is fitted."""
        return np.log(estimates / self.actual) if self.log else estimates - self.actual

    def doubt(self, first: Vector, second: Vector) -> float:
        """The standard error of the difference between two candidates' RMSE, judged by the folds' disagreement."""
        squares = [
            np.where(self.trusted, self.restore(scaled) - self.actual, 0) ** 2 for scaled in (first, second)
        ]
        by_fold = [np.mean(squares[0][rows] - squares[1][rows]) for _, rows in self.folds]
        return float(
            np.std(by_fold, ddof=1) / len(by_fold) ** 0.5 / (self.rmse(first) + self.rmse(second) + 1e-300)
        )

    def rmse(self, scaled: Vector) -> float:
        return float(np.mean((self.restore(scaled) - self.actual)[self.trusted] ** 2) ** 0.5)

    @property
    def _linked(self) -> Vector:
        return np.log(self.actual) if self.log else self.actual
