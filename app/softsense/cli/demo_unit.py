"""The demo's simulated FCC unit, which runs on the wall clock."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import numpy as np

from softsense.core.simulator import TAGS, TARGET, Records, minute_data

MINUTE = timedelta(minutes=1)
DAY_MINUTES = 24 * 60
# The days that it is trained on, those just before it goes live, and those that it then runs through in a loop.
TRAINING_DAYS, RECENT_DAYS, LIVE_DAYS = 60, 3, 57
LAB_DELAY = timedelta(hours=1)


class Unit:
    """Its readings depend on the time and on the day that it went live alone, so a restart carries on."""

    def __init__(self) -> None:
        self._tags, self._labs = minute_data(TRAINING_DAYS + RECENT_DAYS + LIVE_DAYS)
        minutes = (self._labs.times - self._tags.times[0]) // np.timedelta64(1, "m")
        self._results = dict(zip(minutes.tolist(), self._labs.columns[TARGET].tolist(), strict=True))

    def past(self, live: datetime) -> Iterator[Records]:
        """The tags and then the labs to train on."""
        shift = np.datetime64(_origin(live).replace(tzinfo=None)) - self._tags.times[0]
        for records in (self._tags, self._labs):
            rows = records.times < self._tags.times[TRAINING_DAYS * DAY_MINUTES]
            yield Records(records.times[rows] + shift, {n: v[rows] for n, v in records.columns.items()})

    def reading(self, live: datetime, time: datetime) -> dict[str, float]:
        row = _row(live, time)
        return {tag: float(self._tags.columns[tag][row]) for tag in TAGS}

    def lab(self, live: datetime, time: datetime) -> float | None:
        """The result of the sample that was drawn in this minute, if one was."""
        return self._results.get(_row(live, time))


def _origin(live: datetime) -> datetime:
    midnight = live.astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    return midnight - timedelta(days=TRAINING_DAYS + RECENT_DAYS)


def _row(live: datetime, time: datetime) -> int:
    trained = TRAINING_DAYS * DAY_MINUTES
    return trained + ((time - _origin(live)) // MINUTE - trained) % ((RECENT_DAYS + LIVE_DAYS) * DAY_MINUTES)
