"""Gradient descent with a learning rate that adapts."""

from dataclasses import dataclass, replace

from softsense.core.solvers import gdr
from softsense.core.solvers.base import Search, Steps, option
from softsense.core.solvers.guarded_descent import GuardOptions, descend


@dataclass(frozen=True)
class AdaptiveOptions(GuardOptions):
    rate_increase: float = option(1.05, "Multiplies the rate when the cost falls.", ge=1)
    rate_decrease: float = option(0.7, "Multiplies the rate when a step is discarded.", gt=0, lt=1)


def solve(search: Search, options: AdaptiveOptions) -> Steps:
    return descend(search, options, increase=options.rate_increase, decrease=options.rate_decrease)


METHOD = replace(
    gdr.METHOD,
    summary="Gradient descent with an adaptive learning rate",
    solve=solve,
    options=AdaptiveOptions,
)
