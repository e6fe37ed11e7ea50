"""Gradient descent that discards a step which raises the cost too far (Sun, Bi and Xu, ISME 2015, 452-456).

    step = momentum * last step - (1 - momentum) * rate * gradient

Their three variants are this rule with momentum, with a rate that adapts, or with both.
"""

from dataclasses import dataclass

import numpy as np

from softsense.core.solvers.base import Search, Steps, Stop, option
from softsense.core.solvers.gdr import RateOptions, first_rate


@dataclass(frozen=True)
class GuardOptions(RateOptions):
    max_growth: float = option(1.04, "Discard a step that multiplies the cost by more than this.", ge=1)


def descend(
    search: Search,
    options: GuardOptions,
    *,
    momentum: float = 0.0,
    increase: float = 1.0,
    decrease: float = 1.0,
) -> Steps:
    point, rate, share = search.start, first_rate(search, options), momentum
    if own_rate := options.learning_rate is None and not search.published:
        # Momentum gains nothing unless the rate is raised to make up for the factor 1 - momentum.
        rate /= 1 - momentum
    step = np.zeros_like(point.weights)
    while point.gradient.any():
        from_rest = not (share and step.any())
        step = share * step - (1 - share) * rate * point.gradient
        trial = search.objective.at(point.weights + step)
        if trial.cost <= options.max_growth * point.cost:
            if trial.cost < point.cost:
                rate, share = rate * increase, momentum
            point = trial
        else:
            if from_rest and decrease == 1:
                # The same step would fail again. A rate that was only an estimate can be corrected.
                if not own_rate:
                    return Stop.DIVERGED
                rate /= 2
            # The paper turns momentum off, which makes the next step 1 / (1 - momentum) times longer.
            # By default the descent starts again from rest.
            rate, share = rate * decrease, 0.0 if search.published else momentum
            step = np.zeros_like(step)
        yield point
    return Stop.CONVERGED
