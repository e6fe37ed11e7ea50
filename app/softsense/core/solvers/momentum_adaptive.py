"""Gradient descent with both momentum and a learning rate that adapts."""

from dataclasses import dataclass, replace

from softsense.core.solvers import gdr
from softsense.core.solvers.adaptive import AdaptiveOptions
from softsense.core.solvers.base import Search, Steps
from softsense.core.solvers.guarded_descent import descend
from softsense.core.solvers.momentum import MomentumOptions


@dataclass(frozen=True)
class MomentumAdaptiveOptions(AdaptiveOptions, MomentumOptions):
    pass


def solve(search: Search, options: MomentumAdaptiveOptions) -> Steps:
    return descend(
        search,
        options,
        momentum=options.momentum,
        increase=options.rate_increase,
        decrease=options.rate_decrease,
    )


METHOD = replace(
    gdr.METHOD,
    summary="Gradient descent with momentum and an adaptive learning rate",
    solve=solve,
    options=MomentumAdaptiveOptions,
)
