"""Forward selection by least squares, which also moves each choice to the best variant in its group."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.linalg import solve_triangular

from softsense.core.arrays import Floats, Matrix, Rows, Vector

# As a share of a term's variance. It keeps near-copies of chosen terms from looking new.
RIDGE = 1e-4


class Stepwise:
    """Terms come in blocks (terms, all rows) that are only read, so that the folds can share one large array."""

    def __init__(self, blocks: Sequence[Floats], groups: Rows, y: Vector, rows: Rows, signs: Vector) -> None:
        self._blocks, self._groups, self._rows, self._signs = blocks, groups, rows, signs
        self._y = y[rows] - y[rows].mean()
        mask = np.zeros(len(y), np.float32)
        mask[rows] = 1
        sums = np.concatenate([block @ mask for block in blocks]).astype(float)
        squares = np.concatenate([np.einsum("ij,ij,j->i", block, block, mask) for block in blocks])
        self._norms = np.maximum(squares - sums**2 / len(rows), 0) + RIDGE * len(rows)
        self._with_y = self._products(self._y)
        self._columns: dict[int, Vector] = {}

    def path(self) -> Iterator[list[int]]:
        """The best set found of one term, of two, and so on."""
        chosen: list[int] = []
        while len(chosen) < len(self._groups):
            gains = self._gains(chosen, np.arange(len(self._groups)))
            if not gains.max() > 0:
                return
            chosen.append(int(gains.argmax()))
            for place in range(len(chosen) - 1):
                variants = np.flatnonzero(self._groups == self._groups[chosen[place]])
                if (
                    len(variants) > 1
                    and (gains := self._gains(chosen[:place] + chosen[place + 1 :], variants)).any()
                ):
                    chosen[place] = int(variants[gains.argmax()])
            yield list(chosen)

    def best_of_each_group(self, chosen: list[int]) -> list[int]:
        """The most useful further term of each group that has none chosen, the best first."""
        order = np.argsort(-self._gains(chosen, np.arange(len(self._groups))), kind="stable")
        firsts = order[np.sort(np.unique(self._groups[order], return_index=True)[1])]
        return [int(term) for term in firsts[~np.isin(self._groups[firsts], self._groups[chosen])]]

    def values(self, terms: Sequence[int]) -> Matrix:
        """(terms, all rows)"""
        first, *rest = self._blocks
        return np.array([first[t] if t < len(first) else rest[0][t - len(first)] for t in terms], float)

    def _gains(self, chosen: list[int], terms: Rows) -> Vector:
        """How much each term would lower the squared error."""
        with_y, norms = self._with_y[terms], self._norms[terms]
        if chosen:
            columns = np.array([self._column(term) for term in chosen])
            square = columns[:, chosen]
            np.fill_diagonal(square, self._norms[chosen])
            inverse = solve_triangular(
                np.linalg.cholesky(square), np.eye(len(chosen)), lower=True, check_finite=False
            )
            shared = inverse @ columns[:, terms]
            with_y = with_y - inverse @ self._with_y[chosen] @ shared
            norms = norms - np.square(shared).sum(axis=0)
        allowed = (with_y * self._signs[terms] >= 0) & ~np.isin(terms, chosen)
        return np.where(allowed, with_y**2 / np.maximum(norms, RIDGE * len(self._rows)), 0.0)

    def _column(self, term: int) -> Vector:
        if term not in self._columns:
            values = self.values([term])[0, self._rows]
            self._columns[term] = self._products(values - values.mean())
        return self._columns[term]

    def _products(self, centred: Vector) -> Vector:
        spread = np.zeros(self._blocks[0].shape[1], np.float32)
        spread[self._rows] = centred
        return np.concatenate([block @ spread for block in self._blocks]).astype(float)
