"""The kernel candidate: a Gaussian process on what a plane leaves, tuned by its marginal likelihood.

With K the kernel matrix plus noise and a = K^-1 y, the cost is n log(y'a) + log det K; the signal's variance has
been solved for. Its derivative by a parameter t is the sum of (K^-1 - n a a' / y'a) * dK/dt.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.linalg import blas, cho_solve, lapack
from scipy.optimize import minimize

from softsense.core.arrays import Matrix, Vector
from softsense.core.kernel import Kernel
from softsense.core.regressor import Regressor, with_ones
from softsense.core.search.linear import Moments
from softsense.core.search.part import Fit, Part

MAX_CENTRES = 7_000
MIN_TUNING_ROWS, MAX_TUNING_ROWS = 600, 1_500
ITERATIONS = 25
PANEL = 512

Tuned = dict[tuple[int, ...], Vector]
"""Parameters by set of features. Folds that chose the same set share them, which spares most of the work."""


def kernel_path(part: Part, features: list[int], tuned: Tuned) -> Iterator[Fit]:
    features = sorted(features)
    z, y = part.data(features)
    moments = Moments(z, y)
    plane = moments.plane(moments.ridge(1e-2))
    order = np.random.default_rng(part.seed).permutation(len(y))[:MAX_CENTRES]
    z, rest = z[:, order], (y - plane @ with_ones(z))[order]

    key, count = tuple(features), min(max(MIN_TUNING_ROWS, len(y) // 4), MAX_TUNING_ROWS)
    if key not in tuned or (part.final and len(y) < 2 * MIN_TUNING_ROWS):
        count = len(y) if key in tuned else count
        tuned[key] = _tune(part, z[:, :count], rest[:count], tuned.get(key))
    kernel, noise = _unpack(tuned[key], z)
    weights = cho_solve((_factor(part, kernel.similarity(z), noise), True), rest, check_finite=False)
    yield Fit(
        f"{len(weights):,} centres", features, Regressor(plane, kernel=replace(kernel, weights=weights))
    )


def _tune(part: Part, z: Matrix, y: Vector, start: Vector | None) -> Vector:
    def cost(logs: Vector) -> tuple[float, Vector]:
        kernel, noise = _unpack(logs, z)
        base = kernel.base(z)
        log_base = np.log(base)
        similarity = np.exp(-kernel.shape * log_base)
        factor = _factor(part, similarity.copy(), noise)
        a = cho_solve((factor, True), y, check_finite=False)
        value = len(y) * np.log(y @ a + 1e-300) + 2 * np.log(factor.diagonal()).sum()

        inverse = np.tril(lapack.dpotri(factor, lower=1, overwrite_c=1)[0])
        weights = inverse + np.tril(inverse, -1).T - np.outer(a, a * len(y) / (y @ a + 1e-300))
        by_noise = noise * weights.trace()
        weights *= similarity
        by_shape = -np.vdot(weights, log_base) + weights.sum()
        weights /= base
        by_factors = -4 * kernel.factors**2 * (z**2 @ weights.sum(axis=0) - np.vecdot(z @ weights, z))
        gradient = np.r_[by_factors, kernel.shape * (by_shape - weights.sum()), by_noise]
        return value / len(y), gradient / len(y)

    if start is None:
        start = np.log(np.r_[np.full(len(z), 0.5 / len(z) ** 0.5), 1.0, 0.1])
    bounds = [(-7.0, 3.0)] * len(z) + [(-4.0, 4.0), (-13.0, 5.0)]
    return np.asarray(
        minimize(
            cost,
            start,
            jac=True,
            method="L-BFGS-B",
            bounds=bounds,
            options={"maxiter": ITERATIONS, "maxfun": 2 * ITERATIONS, "ftol": 1e-5},
        ).x
    )


def _unpack(logs: Vector, centres: Matrix) -> tuple[Kernel, float]:
    *factors, shape, noise = np.exp(logs).tolist()
    return Kernel(np.array(factors), shape, centres, np.empty(0)), noise


def _factor(part: Part, similarity: Matrix, noise: float) -> Matrix:
    """The lower Cholesky factor, in place.

    One LAPACK call would keep the interpreter's lock for seconds, and so stop the worker's heartbeat and a cancel.
    """
    similarity.flat[:: len(similarity) + 1] += noise
    factor = similarity.T
    for start in range(0, len(factor), PANEL):
        part.checkpoint()
        panel, done = factor[start:, start : start + PANEL], factor[start:, :start]
        if start:
            panel -= (done[:PANEL] @ done.T).T
        panel[:PANEL] = corner = lapack.dpotrf(panel[:PANEL], lower=1, clean=0)[0]
        if len(panel) > PANEL:
            panel[PANEL:] = blas.dtrsm(1.0, corner, panel[PANEL:], side=1, lower=1, trans_a=1)
    return factor
