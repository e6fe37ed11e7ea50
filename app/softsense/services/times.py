"""Between the datetimes of requests and answers and the core's ticks: microseconds since 1970 in UTC."""

from datetime import UTC, datetime, timedelta, tzinfo
from typing import SupportsInt

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
TICK = timedelta(microseconds=1)


def in_zone(time: datetime, zone: tzinfo) -> datetime:
    """A time without an offset is read in the zone."""
    return time if time.tzinfo else time.replace(tzinfo=zone)


def ticks(time: datetime, zone: tzinfo = UTC) -> int:
    return (in_zone(time, zone) - EPOCH) // TICK


def moment(time: SupportsInt) -> datetime:
    return EPOCH + TICK * int(time)
