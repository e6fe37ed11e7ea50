"""Linear candidates: ridge regression and partial least squares on selected features, and the lasso."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import lsq_linear

from softsense.core.arrays import Matrix, Vector
from softsense.core.regressor import Regressor
from softsense.core.search.part import Fit, Part

# Per row, so that one suits a fold and the whole.
RIDGES = (1.0, 0.3, 0.1, 0.03, 0.01, 1e-3, 1e-4, 1e-6)
PENALTIES = np.geomspace(0.5, 1e-4, 26)
MAX_COMPONENTS = 10
LASSO_FEATURES = 400


class Moments:
    """The covariances of some features and the target."""

    def __init__(self, z: Matrix, y: Vector, signs: Vector | None = None) -> None:
        self._z_mean, self._y_mean = z.mean(axis=1), float(y.mean())
        centred = z - self._z_mean[:, None]
        self.zz, self.zy = centred @ centred.T / len(y), centred @ y / len(y)
        self.signs = np.zeros(len(z)) if signs is None else signs

    @classmethod
    def of(cls, part: Part, features: list[int]) -> "Moments":
        return cls(*part.data(features), part.signs[features])

    def plane(self, slopes: Vector) -> Vector:
        return np.append(slopes, self._y_mean - slopes @ self._z_mean)

    def fit(self, setting: str, features: list[int], slopes: Vector) -> Fit:
        """Features without a slope are dropped, but for one."""
        used = np.flatnonzero(slopes) if slopes.any() else np.zeros(1, np.intp)
        return Fit(setting, [features[place] for place in used], Regressor(self.plane(slopes)[[*used, -1]]))

    def ridge(self, strength: float) -> Vector:
        matrix = self.zz + strength * np.eye(len(self.zy))
        slopes: Vector = np.linalg.solve(matrix, self.zy)
        if (slopes * self.signs >= 0).all():
            return slopes
        factor = np.linalg.cholesky(matrix)
        bounds = np.where(self.signs > 0, 0, -np.inf), np.where(self.signs < 0, 0, np.inf)
        return np.clip(
            lsq_linear(factor.T, solve_triangular(factor, self.zy, lower=True), bounds, "bvls").x, *bounds
        )

    def pls(self, components: int) -> Vector:
        """For one target, PLS is least squares within the span of zy, zz zy, zz zz zy and so on."""
        kept = np.ones(len(self.zy), bool)
        while True:
            zz, zy = self.zz * np.outer(kept, kept), self.zy * kept
            basis, slopes, rest = np.empty((0, len(zy))), np.zeros(len(zy)), zy
            while len(basis) < min(components, kept.sum()) and (length := np.linalg.norm(rest)) > 1e-9:
                basis = np.vstack([basis, rest / length])
                slopes = np.linalg.lstsq(basis @ zz @ basis.T, basis @ zy)[0] @ basis
                rest = zy - zz @ slopes
            if (slopes * self.signs >= 0).all():
                return slopes
            kept[(slopes * self.signs).argmin()] = False

    def lasso(self, penalty: float, start: Vector) -> Vector:
        """By an active set: solve for the slopes in use, drop any that would cross zero, add the most wanted."""
        slopes, sides = start.copy(), np.sign(start)
        for _ in range(4 * len(slopes) + 10):
            if len(active := np.flatnonzero(sides)):
                matrix = self.zz[np.ix_(active, active)] + 1e-6 * np.eye(len(active))
                aim = np.linalg.solve(matrix, self.zy[active] - penalty * sides[active])
                if len(crossing := np.flatnonzero(aim * sides[active] <= 0)):
                    now = np.abs(slopes[active[crossing]])
                    shares = now / (now + np.abs(aim[crossing]) + 1e-300)
                    slopes[active] += shares.min() * (aim - slopes[active])
                    first = active[crossing[shares.argmin()]]
                    slopes[first] = sides[first] = 0
                    continue
                slopes[active] = aim
            pull = self.zy - self.zz[:, active] @ slopes[active]
            wanted = np.where((sides == 0) & (pull * self.signs >= 0), np.abs(pull), 0)
            if wanted.max() <= penalty * (1 + 1e-6):
                break
            sides[wanted.argmax()] = np.sign(pull[wanted.argmax()])
        return slopes


def ridge_fit(part: Part, features: list[int], strength: float) -> Fit:
    """Keeps every feature, even without a slope."""
    moments = Moments.of(part, features)
    return Fit(f"ridge {strength:g}", features, Regressor(moments.plane(moments.ridge(strength))))


def ridge_path(part: Part, features: list[int]) -> Iterator[Fit]:
    moments = Moments.of(part, features)
    for strength in RIDGES:
        yield moments.fit(f"ridge {strength:g}", features, moments.ridge(strength))


def pls_path(part: Part, features: list[int]) -> Iterator[Fit]:
    moments = Moments.of(part, features)
    for components in range(1, MAX_COMPONENTS + 1):
        yield moments.fit(f"components: {min(components, len(features))}", features, moments.pls(components))


def lasso_path(part: Part, features: list[int]) -> Iterator[Fit]:
    moments, slopes = Moments.of(part, features), np.zeros(len(features))
    for penalty in PENALTIES:
        slopes = moments.lasso(penalty, slopes)
        yield moments.fit(f"penalty {penalty:.2g}", features, slopes)
