"""Choosing features for a curved model.

Curvature that a selection does not know of acts as noise, and hides weak inputs and blurs delays. So a small
network is fitted, the problem is linearised around it, and the choice is made again. Near the network f, a change
in the weighted sum u that it mostly depends on changes y by gain * change, where each row has its own gain.
Hence y - f + gain * u is linear in gain * features, which is one Gauss-Newton step over the whole bank.
"""

from dataclasses import replace

import numpy as np

from softsense.core.regressor import with_ones
from softsense.core.search.networks import NetworkChoices, network_path, repeats
from softsense.core.search.part import Part

ROUNDS = 3
UNITS, DECAY, ITERATIONS = 3, 0.03, 50
NUDGE = 1e-3


def curved_features(part: Part) -> list[int]:
    found, groups = part.sketch, part.bank.groups
    features, choices = found.features, NetworkChoices(decay=DECAY * repeats(part), iterations=ITERATIONS)
    for _ in range(ROUNDS):
        network = next(network_path(replace(part, final=False), features, UNITS, False, choices)).regressor
        signal = with_ones(part.bank.z[features])
        estimates = network(signal)
        slopes = (
            np.array(
                [network(signal + step[:, None]) - estimates for step in NUDGE * np.eye(len(signal))[:-1]]
            )
            / NUDGE
        )
        strengths, directions = np.linalg.eigh(slopes[:, part.rows] @ slopes[:, part.rows].T / len(part.rows))
        if not strengths[-1] > 1e-6:
            break
        gain = directions[:, -1] @ slopes
        straight = part.y - estimates + gain * (directions[:, -1] @ signal[:-1])
        gain *= np.copysign(strengths[-1] ** -0.5, gain[part.rows].mean())
        before, features = features, part.sketch_of(straight, features, gain).features
        # What acts only through the curvature has just been taken out with it.
        features += [feature for feature in found.in_products if groups[feature] not in groups[features]]
        if set(features) == set(before):
            break
    return sorted(features)
