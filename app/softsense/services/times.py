"""Between the datetimes of requests and answers and the core's ticks: microseconds since 1970 in UTC."""

from datetime import UTC, datetime, timedelta, tzinfo
from time import time_ns
from typing import Annotated, SupportsInt, TypeVar

from pydantic import AfterValidator, BaseModel, Field

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
TICK = timedelta(microseconds=1)
YEARS = range(1900, 2200)
JUST_NOW_SECONDS = 1800

Request = TypeVar("Request", bound=BaseModel)


def _plausible(time: datetime) -> datetime:
    if time.year not in YEARS:
        raise ValueError(f"the year must be from {YEARS[0]} to {YEARS[-1]}")
    return time


Time = Annotated[datetime, Field(strict=False), AfterValidator(_plausible)]


def in_zone(time: datetime, zone: tzinfo) -> datetime:
    """A time without an offset is read in the zone. A repeated hour is its first pass, unless its second is now."""
    if time.tzinfo:
        return time
    second = time.replace(tzinfo=zone, fold=1)
    return (
        second if abs(second.timestamp() - time_ns() / 1e9) < JUST_NOW_SECONDS else time.replace(tzinfo=zone)
    )


def all_in_zone(request: Request, zone: tzinfo) -> Request:
    times = {name: in_zone(value, zone) for name, value in request if isinstance(value, datetime)}
    return request.model_copy(update=times)


def ticks(time: datetime, zone: tzinfo = UTC) -> int:
    return (in_zone(time, zone) - EPOCH) // TICK


def now_ticks() -> int:
    return time_ns() // 1000


def moment(time: SupportsInt) -> datetime:
    return EPOCH + TICK * int(time)
