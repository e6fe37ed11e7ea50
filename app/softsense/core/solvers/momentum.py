"""Gradient descent with momentum."""

from dataclasses import dataclass, replace

from softsense.core.solvers import gdr
from softsense.core.solvers.base import Search, Steps, option
from softsense.core.solvers.guarded_descent import GuardOptions, descend


@dataclass(frozen=True)
class MomentumOptions(GuardOptions):
    momentum: float = option(0.95, "The share of the last step that is kept.", ge=0, lt=1)


def solve(search: Search, options: MomentumOptions) -> Steps:
    return descend(search, options, momentum=options.momentum)


METHOD = replace(gdr.METHOD, summary="Gradient descent with momentum", solve=solve, options=MomentumOptions)
