"""Living through past rows again with lab feedback, to choose a gain and to show what it is worth."""

from dataclasses import dataclass, replace

import numpy as np

from softsense.core.arrays import Vector
from softsense.core.sensor.bias import Tracker, Tuning
from softsense.core.series import Ticks

# Feedback passes lab noise into the estimate, so it must win the back-test by this share.
MIN_BENEFIT = 0.01


@dataclass(frozen=True)
class Stretch:
    """Rows in order, with the actual value minus the raw estimate at each."""

    moments: Ticks
    errors: Vector
    deviations: Vector
    lab_every: int
    delay: int

    def rmse(self, gain: float, tuning: Tuning) -> float:
        """A lab counts from its reporting delay on, and never for its own row."""
        tuning = replace(tuning, gains=(gain,))
        tracker, labs = Tracker.start(tuning, gain), np.arange(0, len(self.errors), self.lab_every)
        biases = [0.0]
        if gain:
            for error, deviation in zip(
                self.errors[labs].tolist(), self.deviations[labs].tolist(), strict=True
            ):
                tracker.observe(0, error, deviation, tuning)
                biases.append(tracker.bias)
        reported = np.searchsorted(self.moments[labs] + self.delay, self.moments, side="right")
        known = np.minimum(reported, np.searchsorted(labs, np.arange(len(self.errors))))
        return float(np.mean((self.errors - np.take(biases, known, mode="clip")) ** 2) ** 0.5)


def choose_gain(stretch: Stretch, tuning: Tuning) -> float:
    return min(tuning.gains, key=lambda gain: stretch.rmse(gain, tuning) * (1 + MIN_BENEFIT * (gain > 0)))
