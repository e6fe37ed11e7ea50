"""Looking at a dataset's tags: their trends, and the stretches that look wrong."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np
from pydantic import BaseModel, Field

from softsense.core.profile import profile
from softsense.core.series import SECOND, Ticks
from softsense.core.thinning import thin
from softsense.db import Database
from softsense.errors import Invalid
from softsense.services import columns
from softsense.services.datasets import Dataset
from softsense.services.targets import find_column
from softsense.services.times import moment, ticks

LISTED = 20

Position = datetime | int
"""A time, or in a dataset without times a row number from 0."""


class Stretch(BaseModel):
    start: Position
    end: Position


class Findings(BaseModel):
    count: int
    longest: list[Stretch] = Field(description=f"Up to {LISTED}, in time order.")


class TagProfile(BaseModel):
    name: str
    gaps: Findings = Field(description="No usable value for longer than one may stand.")
    frozen: Findings = Field(description="One value, ten times longer than is usual for the tag.")
    spikes: Findings
    shutdowns: Findings = Field(description="Far below the tag's usual value.")


class Trend(BaseModel):
    name: str
    unit: str | None
    count: int = Field(description="The points in the range, before thinning.")
    times: list[Position]
    values: list[float | None]


def profiles(db: Database, dataset: Dataset, names: Sequence[str]) -> list[TagProfile]:
    def summarise(stretches: Ticks) -> Findings:
        longest = np.sort(np.argsort(stretches[:, 0] - stretches[:, 1], kind="stable")[:LISTED])
        listed = [
            Stretch(start=_position(dataset, a), end=_position(dataset, b)) for a, b in stretches[longest]
        ]
        return Findings(count=len(stretches), longest=listed)

    period = dataset.time
    start, end = (ticks(period.start), ticks(period.end)) if period else (0, (dataset.rows - 1) * SECOND)
    return [
        TagProfile(
            name=name, **{kind: summarise(found) for kind, found in vars(profile(tag, start, end)).items()}
        )
        for name, tag in columns.each_series(db, dataset, _resolve(dataset, names))
    ]


def trends(
    db: Database,
    dataset: Dataset,
    names: Sequence[str],
    start: Position | None,
    end: Position | None,
    points: int,
) -> list[Trend]:
    first, last = _ticks(dataset, start, -(2**62)), _ticks(dataset, end, 2**62)
    if last < first:
        raise Invalid("`end` is before `start`.")
    units, found = {column.name: column.unit for column in dataset.columns}, []
    span = range(*np.searchsorted(columns.row_times(db, dataset), [first, last + 1]))
    for name, tag in columns.each_series(db, dataset, _resolve(dataset, names), span):
        inside = slice(*np.searchsorted(tag.times, [first, last + 1]))
        times, values = tag.times[inside], tag.values[inside]
        kept = thin(times, values, points)
        positions = [_position(dataset, time) for time in times[kept].tolist()]
        found.append(
            Trend(
                name=name, unit=units[name], count=len(times), times=positions, values=values[kept].tolist()
            )
        )
    return found


def _resolve(dataset: Dataset, names: Sequence[str]) -> list[str]:
    return [find_column(dataset, name, "tag").name for name in names] or [c.name for c in dataset.columns]


def _position(dataset: Dataset, time: int) -> Position:
    return moment(time) if dataset.time else int(time) // SECOND


def _ticks(dataset: Dataset, position: Position | None, default: int) -> int:
    if position is None:
        return default
    if isinstance(position, datetime) != bool(dataset.time):
        kind = "times, such as 2026-03-01T08:00Z" if dataset.time else "row numbers, since it has no times"
        raise Invalid(f"For this dataset, `start` and `end` are {kind}.")
    return ticks(position) if isinstance(position, datetime) else min(max(position, 0), dataset.rows) * SECOND
