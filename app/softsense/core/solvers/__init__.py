"""The training methods, by their public names."""

from softsense.core.solvers import (
    adaptive,
    bayesian,
    bfgs,
    conjugate_gradient,
    gdr,
    marquardt,
    momentum,
    momentum_adaptive,
    oss,
    taguchi,
)
from softsense.core.solvers.base import Method

METHODS: dict[str, Method] = {
    "marquardt": marquardt.METHOD,
    "bayesian": bayesian.METHOD,
    "gdr": gdr.METHOD,
    "momentum": momentum.METHOD,
    "adaptive": adaptive.METHOD,
    "momentum_adaptive": momentum_adaptive.METHOD,
    "bfgs": bfgs.METHOD,
    "oss": oss.METHOD,
    "conjugate_gradient": conjugate_gradient.METHOD,
    "taguchi": taguchi.METHOD,
}
