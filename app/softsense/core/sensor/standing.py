"""What a sensor adds to its model's prediction: the bias, an interval from recent labs, and its own doubts."""

import statistics
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from softsense.core import status
from softsense.core.sensor.bias import Tracker, Tuning
from softsense.core.sensor.health import Health, assess
from softsense.core.sensor.pulse import Pulse
from softsense.core.sensor.upkeep import Upkeep
from softsense.core.series import DAY, HOUR, SECOND
from softsense.core.status import Columns, Prediction, Reason
from softsense.core.verdict import Grade

OVERDUE_INTERVALS, MIN_OVERDUE = 3, 12 * HOUR
LABS_AFTER_STOP = 2


@dataclass(frozen=True)
class Standing:
    tracker: Tracker
    tuning: Tuning
    pulse: Pulse
    upkeep: Upkeep
    grade: Grade
    lab_interval: int | None = None
    """0 says that no labs are expected. None leaves it to the labs so far, so none is expected before the first."""
    created: int = 0
    cut_off: bool = False
    """The state could not be refreshed, so the bias or the model may be out of date."""

    @cached_property
    def bias(self) -> float:
        return self.tracker.bias

    @cached_property
    def at_limit(self) -> bool:
        return abs(self.bias) >= self.tuning.limit

    @cached_property
    def health(self) -> Health:
        return assess(self.tracker, self.at_limit, self.pulse.strange_share, self.grade)

    def serve(self, prediction: Prediction, time: int) -> None:
        """Turn the model's prediction for this time into the sensor's."""
        raw = prediction["raw"] = prediction["value"]
        if raw is not None:
            shifted = self._shifted(raw, prediction["lower"], prediction["upper"])
            prediction["value"], prediction["lower"], prediction["upper"] = shifted
        self.doubt(prediction, time)

    def serve_columns(self, columns: Columns, time: int) -> Columns:
        """The numbers gain a fourth row: the raw values."""
        reasons = columns.reasons
        if doubts := self._doubts(time):
            rows = range(columns.numbers.shape[1])
            reasons = {
                row: [*reasons[row], *_new(doubts, reasons[row])] if row in reasons else doubts
                for row in rows
            }
        with np.errstate(all="ignore"):
            return Columns(np.array([*self._shifted(*columns.numbers), columns.numbers[0]]), reasons)

    def doubt(self, prediction: Prediction, time: int) -> None:
        if doubts := self._doubts(time):
            for reason in _new(doubts, prediction["reasons"]):
                status.attach(prediction, reason)

    def _shifted(self, raw: Any, lower: Any, upper: Any) -> tuple[Any, Any, Any]:
        bias, more = self.bias, self._more_width
        return raw + bias, lower + bias - more * (raw - lower), upper + bias + more * (upper - raw)

    def _doubts(self, time: int) -> list[Reason]:
        if self._lab_due is None:
            return self._lasting
        doubts, restarted = [*self._lasting], self.pulse.restarted
        if time > self._lab_due:
            doubts.append(status.lab_overdue(time - self._last_lab))
        if restarted is not None and time >= restarted:
            arrived = sum(sampled >= restarted for sampled in self.tracker.times)
            if arrived < LABS_AFTER_STOP:
                doubts.append(status.awaiting_labs(LABS_AFTER_STOP - arrived))
        return doubts

    @cached_property
    def _more_width(self) -> float:
        return self.tracker.stretch - 1

    @cached_property
    def _lasting(self) -> list[Reason]:
        doubts = [status.NOT_USABLE] if self.grade == "not_usable" else []
        if self.at_limit:
            doubts.append(status.bias_at_limit(self.bias))
        if self.health.state == "retrain" and not doubts:
            doubts.append(status.retrain(self.health.reasons[0].message))
        return doubts + [status.CUT_OFF] * self.cut_off

    @cached_property
    def _last_lab(self) -> int:
        return self.tracker.times[-1] if self.tracker.times else self.created

    @cached_property
    def _lab_due(self) -> int | None:
        times, interval = self.tracker.times, self.lab_interval
        if interval == 0 or not (interval or times):
            return None
        if interval:
            wait = OVERDUE_INTERVALS * interval
        else:
            gaps = [later - earlier for earlier, later in pairwise(times)]
            usual: float = (self.upkeep.lab_seconds or 0) * SECOND or DAY
            if len(gaps) > 1:
                # Labs in pairs, or by day only, have a short median gap. The mean holds their nights, but no stop.
                usual = max(statistics.median(gaps), statistics.fmean(min(gap, DAY) for gap in gaps))
            wait = max(round(OVERDUE_INTERVALS * usual), MIN_OVERDUE)
        return self._last_lab + wait + round(self.upkeep.lab_delay_seconds * SECOND)


def _new(doubts: list[Reason], given: list[Reason]) -> list[Reason]:
    return [doubt for doubt in doubts if all(doubt["code"] != reason["code"] for reason in given)]
