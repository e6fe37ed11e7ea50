"""Predictions from a stream of readings, in which tags drop out, freeze and stop.

Each is a pure function of the readings within `reach` before it, the `rows` before it, and one more.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from softsense.core import status
from softsense.core.arrays import Matrix, Rows, Vector
from softsense.core.features import History
from softsense.core.model import Model
from softsense.core.sensor.upkeep import MIN_FLAT_ROWS, Upkeep
from softsense.core.series import HOLD_SAMPLES, HOUR, MINUTE, Ticks
from softsense.core.status import Prediction

MIN_PATIENCE, MAX_HOLD = 5 * MINUTE, 15 * MINUTE
# A reading is stale after this many of the usual intervals between readings.
STALE_INTERVALS = 2.5
# Coarse training rows cannot show how long a tag stands still, so each counts for this much at most.
MAX_FLAT_STEP, MIN_FLAT, MAX_FLAT = 6 * MINUTE, 10 * MINUTE, 2 * HOUR
# A tag that ends a flat run by moving this share of its training range had been stuck.
THAW_JUMP = 0.05


@dataclass(frozen=True)
class Reader:
    """Its methods take distinct `times` in order, and `values` (the model's tags, rows) with NaN where missing."""

    model: Model
    upkeep: Upkeep
    hold: int | None = None
    """How long a missing tag's last good value stands in. None leaves it to the model's sample time."""
    stale: int | None = None
    """How long a reading is current. None leaves it to the pace of the readings."""

    @cached_property
    def reach(self) -> int:
        features = self.model.features
        past = (features.depth + HOLD_SAMPLES) * self._step if features.depth > 1 else 0
        return past + self._hold + int(self._flat[1].max())

    @cached_property
    def rows(self) -> int:
        counted = 0 if self._step else self.model.features.depth
        return counted + MIN_FLAT_ROWS + max(self.upkeep.flat_rows.values(), default=0)

    def patience(self, times: Ticks) -> Ticks:
        """For how long each reading is current."""
        if self.stale is not None or len(times) < 2:
            return np.full(len(times), self.stale or MIN_PATIENCE)
        last_three = np.maximum(np.arange(len(times)) - np.array([[3], [2], [1]]), 0)
        usual = np.sort(np.diff(times)[last_three], axis=0)[1]
        longest = HOLD_SAMPLES * self._step or np.inf
        return np.asarray(np.maximum(np.minimum(STALE_INTERVALS * usual, longest), MIN_PATIENCE), np.int64)

    def predict_at(self, times: Ticks, values: Matrix, moment: int) -> Prediction:
        """At any moment, such as a lab's, from readings up to then."""
        if not len(times) or moment - times[-1] > self.patience(times[-4:])[-1]:
            return status.nothing(status.stale(moment - int(times[-1]) if len(times) else None))
        return self.predict(times, values, np.array([len(times) - 1]), np.array([moment]))[0]

    def predict(
        self, times: Ticks, values: Matrix, rows: Rows, moments: Ticks | None = None
    ) -> list[Prediction]:
        """For these rows. Wherever the model alone gives a number, this gives the same."""
        clock = self._clock(times)
        moments = moments if moments is not None and self._step else clock[rows]
        predictions = self._from(clock, values, rows, moments)
        bad = [place for place, prediction in enumerate(predictions) if prediction["status"] == "bad"]
        if bad and np.isnan(values).any():
            self._bridge(predictions, bad, times, clock, values, rows[bad], moments[bad])
        self._mark_frozen(predictions, times, clock, values, rows, moments)
        return predictions

    def _from(self, clock: Ticks, values: Matrix, rows: Rows, moments: Ticks) -> list[Prediction]:
        features = self.model.features
        history = History(moments, features.series(values, clock)) if features.depth > 1 else None
        return self.model.predict(values[:, rows], history)

    def _firsts(self, clock: Ticks, rows: Rows, moments: Ticks) -> Rows:
        """For each row, the oldest reading that the model looks at."""
        features = self.model.features
        oldest = moments - (features.depth - 1) * features.step
        return (np.searchsorted(clock, oldest, "right") - 1).clip(0, rows)

    def _clock(self, times: Ticks) -> Ticks:
        """A model from rows without timestamps counts readings, but not across a pause."""
        features = self.model.features
        if features.timed or features.depth == 1:
            return times
        paused = np.diff(times) > self.patience(times)[:-1]
        return np.cumulative_sum(np.where(paused, 2 * HOLD_SAMPLES, 1) * features.step, include_initial=True)

    def _bridge(
        self,
        predictions: list[Prediction],
        places: list[int],
        times: Ticks,
        clock: Ticks,
        values: Matrix,
        rows: Rows,
        moments: Ticks,
    ) -> None:
        features, missing, columns = self.model.features, np.isnan(values), np.arange(len(times))
        last_good = np.maximum.accumulate(np.where(missing, -1, columns), axis=1)
        age = times - times[last_good]
        recent = age <= self._hold
        if self.hold is None:
            recent |= (last_good == columns - 1) & (age <= 2 * self._step)
        recent &= last_good >= 0
        # With many tags gone at once, their last values would only be the last estimate over again.
        few = missing.sum(axis=0) <= min(max(1, len(values) // 3), len(values) - 1)
        held = missing & recent & few
        bridged = np.where(held, np.take_along_axis(values, last_good, axis=1), values)
        firsts = self._firsts(clock, rows, moments)
        again = self._from(clock, bridged, rows, moments)
        for place, row, first, prediction in zip(places, rows, firsts, again, strict=True):
            if prediction["status"] == "bad":
                lost = np.flatnonzero(
                    missing[:, row] & ~recent[:, row] & (times[row] - times[0] > self._hold)
                )
                reasons = [status.stale_tag(features.tags[tag]) for tag in lost]
            else:
                predictions[place] = prediction
                used = np.flatnonzero(held[:, first : row + 1].any(axis=1))
                reasons = [status.held(features.tags[tag]) for tag in used]
            for reason in reasons:
                status.attach(predictions[place], reason)

    def _mark_frozen(
        self,
        predictions: list[Prediction],
        times: Ticks,
        clock: Ticks,
        values: Matrix,
        rows: Rows,
        moments: Ticks,
    ) -> None:
        """While a tag is frozen, and until its frozen readings have left the model's delays."""
        counts, spans = self._flat
        moved = (values[:, 1:] > values[:, :-1]) | (values[:, 1:] < values[:, :-1])
        # Most tags are cleared by a search of the bytes for so many readings without a move.
        suspects = [
            tag
            for tag, count in enumerate(counts.tolist())
            if count and bytes(count - 1) in moved[tag].tobytes()
        ]
        if not suspects:
            return
        firsts = self._firsts(clock, rows, moments)
        reached = np.searchsorted(times, times[rows] - self.reach, side="right") - 1
        floors = np.minimum(reached, rows - self.rows)
        for tag in suspects:
            # A dropout does not thaw a frozen tag, so only its good readings are looked at.
            good = np.flatnonzero(~np.isnan(values[tag]))
            if len(good) < counts[tag]:
                continue
            newest, levels = np.searchsorted(good, rows, side="right") - 1, values[tag, good]
            ends, long_ends = _last_frozen(
                times[good], levels, newest, np.searchsorted(good, floors), counts[tag], spans[tag]
            )
            # A healthy tag now and then stands just long enough, and then moves on by a little.
            seen = self.model.inputs[tag]
            jump = np.abs(levels[np.minimum(ends + 1, newest)] - levels[ends])
            ends = np.where((ends == newest) | (jump > THAW_JUMP * (seen.high - seen.low)), ends, long_ends)
            felt = (ends >= 0) & ((ends == newest) | (good[ends] >= firsts))
            for place in np.flatnonzero(felt).tolist():
                status.attach(predictions[place], status.frozen(seen.name, float(levels[ends[place]])))

    @cached_property
    def _step(self) -> int:
        """The model's sample time, or 0 if it knows none."""
        return self.model.features.step * self.model.features.timed

    @cached_property
    def _hold(self) -> int:
        return min(max(HOLD_SAMPLES * self._step, MIN_PATIENCE), MAX_HOLD) if self.hold is None else self.hold

    @cached_property
    def _flat(self) -> tuple[Rows, Ticks]:
        """For each tag, the equal readings and the time after which it is frozen; 0 readings if it never is."""
        counts = np.array([self.upkeep.flat_rows.get(tag, 0) for tag in self.model.features.tags])
        return counts, np.clip(counts * min(self._step or MAX_FLAT_STEP, MAX_FLAT_STEP), MIN_FLAT, MAX_FLAT)


def _last_frozen(times: Ticks, values: Vector, rows: Rows, floors: Rows, count: int, span: int) -> list[Rows]:
    """For each row, the last reading until then that had stood for `count` readings and `span`, or else -1.

    Then the same for twice as long. No run counts from before the row's floor, which is where its window starts.
    """
    places = np.arange(len(times))
    starts = np.maximum.accumulate(places * (values != values[places - 1]))

    def stood(first: Rows, last: Rows) -> Vector:
        return np.asarray(np.minimum((last - first + 1) / count, (times[last] - times[first]) / span))

    found, whole = [], stood(starts, places)
    for least in (1, 2):
        ends = np.minimum(np.maximum.accumulate(np.where(whole >= least, places, -1))[rows], rows)
        firsts = np.minimum(np.maximum(starts[ends], floors), ends)
        found.append(np.where(stood(firsts, ends) >= least, ends, -1))
    return found
