"""Between the datetimes of requests and answers and the core's ticks, which are microseconds since 1970 in UTC."""

from datetime import UTC, datetime, timedelta, tzinfo

import numpy as np

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
TICK = timedelta(microseconds=1)


def in_zone(time: datetime, zone: tzinfo) -> datetime:
    """A time without an offset is read in the zone."""
    return time if time.tzinfo else time.replace(tzinfo=zone)


def ticks(time: datetime, zone: tzinfo = UTC) -> int:
    return (in_zone(time, zone) - EPOCH) // TICK


def moment(time: int | np.int64 | np.datetime64) -> datetime:
    return EPOCH + TICK * int(
        np.datetime64(time, "us").astype(np.int64) if isinstance(time, np.datetime64) else time
    )
