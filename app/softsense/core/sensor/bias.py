"""Following the lab: bias += gain * (lab - raw - bias), one lab after another in the order of sampling.

Every candidate gain keeps a bias of its own, and its recent error on labs that it had not yet seen. That is a
running back-test, and the bias in use is the leader's. Errors are counted in deviations: the standard error that
the model's own interval gave at the lab's time.
"""

import math
from dataclasses import dataclass, field

GAINS = (0.0, 0.1, 0.2, 0.3, 0.5, 0.7)
DEVIATIONS_IN_INTERVAL = 2 * 1.96
DEFAULT_LIMIT = 2
"""In standard deviations of the target."""
# No lab is more exact than this share of the target's standard deviation, however exact the model.
LEAST_DEVIATION = 0.01
WILD = 4
# The back-test remembers about 50 labs, and the gain from training starts with this lead.
MEMORY, HEAD_START = 0.98, 3.0
VARIANCE_WEIGHT, CHART_WEIGHT, LEVEL_WEIGHT = 0.05, 0.2, 0.1
# A variance from some 40 labs needs this much more width than a known one to cover as often.
ROUGHNESS = 1.03
LEAST_STRETCH = 0.6
RECENT_LABS, RECENT_TIMES = 20, 6


@dataclass(frozen=True)
class Tuning:
    gains: tuple[float, ...]
    limit: float
    target_deviation: float


@dataclass
class Tracker:
    """All that earlier labs have left behind. It is plain data, so that it can be stored after each lab."""

    biases: list[float]
    losses: list[float]
    frozen: bool = False
    wild: float = 0.0
    """The last lab's residual, if it was wild."""
    variance: float = 1.0
    """Of recent residuals, in squared deviations."""
    chart: float = 0.0
    """The moving average of residuals, in standard errors."""
    level: float = 0.0
    """The moving average of lab minus raw, in deviations."""
    misses: int = 0
    """One bit for each recent lab, set if it fell outside the interval."""
    labs: int = 0
    moved_at: int | None = None
    """The count of labs when two wild ones were last followed."""
    times: list[int] = field(default_factory=list)

    @classmethod
    def start(cls, tuning: Tuning, first_gain: float) -> "Tracker":
        return cls([0.0] * len(tuning.gains), [HEAD_START * (gain != first_gain) for gain in tuning.gains])

    @property
    def leader(self) -> int:
        return self.losses.index(min(self.losses))

    @property
    def bias(self) -> float:
        return self.biases[self.leader]

    @property
    def stretch(self) -> float:
        """The width that recent residuals call for, over that of the model's own interval."""
        return max(math.sqrt(self.variance), LEAST_STRETCH)

    def set(self, bias: float, tuning: Tuning) -> None:
        self.biases, self.wild = [_within(bias, tuning.limit)] * len(self.biases), 0.0

    def observe(self, time: int, error: float, deviation: float, tuning: Tuning) -> bool:
        """Take in a lab, with `error` as lab minus raw. False if it is held back as wild."""
        deviation = max(deviation, LEAST_DEVIATION * tuning.target_deviation)
        bias, standard = self.bias, self.stretch * deviation
        residual, earlier = error - bias, self.wild
        self.wild = residual if abs(residual) > WILD * standard else 0.0
        self._record(time, _within(residual / standard, WILD - 1))
        if self.wild and self.wild * earlier <= 0:
            return False
        self.level += LEVEL_WEIGHT * (error / deviation - self.level)
        if self.wild:
            self.moved_at = self.labs
        if self.frozen or not any(tuning.gains):
            return True
        if self.wild:
            # Two on one side: the process has moved, at least as far as the nearer of them.
            self.set(bias + min(residual, earlier, key=abs), tuning)
            # At the limit the gap stays open, and the next lab on this side must not be held.
            self.wild = residual * (abs(self.bias) >= tuning.limit)
            return True
        for place, gain in enumerate(tuning.gains):
            own = error - self.biases[place]
            self.losses[place] = MEMORY * self.losses[place] + (own / standard) ** 2
            self.biases[place] = _within(self.biases[place] + gain * own, tuning.limit)
        return True

    def _record(self, time: int, residual: float) -> None:
        self.variance += VARIANCE_WEIGHT * ((ROUGHNESS * residual * self.stretch) ** 2 - self.variance)
        self.chart += CHART_WEIGHT * (residual - self.chart)
        self.misses = (self.misses << 1 | (abs(residual) > DEVIATIONS_IN_INTERVAL / 2)) % (1 << RECENT_LABS)
        self.labs += 1
        self.times = [*self.times[1 - RECENT_TIMES :], time]


def _within(value: float, limit: float) -> float:
    return max(-limit, min(value, limit))
