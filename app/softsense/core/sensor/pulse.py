"""What a sensor remembers of its readings beyond any window: its last long stop, and how its inputs drift."""

from dataclasses import dataclass

from softsense.core.series import HOUR
from softsense.core.status import Prediction

STRANGE_CODES = {"out_of_range", "unusual_combination"}
# The share of strange readings looks back about this long, and over ten readings at least.
DRIFT_MEMORY, MAX_WEIGHT = 6 * HOUR, 0.1


@dataclass
class Pulse:
    last_reading: int | None = None
    last_usable: int | None = None
    restarted: int | None = None
    """The first usable reading after the last long stop."""
    stopped: int | None = None
    """The last one before it."""
    strange_share: float = 0.0

    def advance(self, time: int, prediction: Prediction, long_stop: int) -> None:
        if prediction["status"] == "bad":
            return
        if self.last_usable is None or time > self.last_usable:
            gap = 0 if self.last_usable is None else time - self.last_usable
            strange = any(reason["code"] in STRANGE_CODES for reason in prediction["reasons"])
            self.strange_share += min(gap / DRIFT_MEMORY, MAX_WEIGHT) * (strange - self.strange_share)
            if gap > long_stop:
                self.stopped, self.restarted = self.last_usable, time
            self.last_usable = time
        elif self.stopped is not None and self.restarted is not None and self.stopped < time < self.restarted:
            # Late readings shorten the stop. If they close it, only the link to the plant was down.
            if self.restarted - time <= long_stop:
                self.restarted = time
            else:
                self.stopped = time
            if self.restarted - self.stopped <= long_stop:
                self.stopped = self.restarted = None
