"""Putting a group's rows in time order, and deciding about those that share a time."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from softsense.tables.arrays import Indices, Mask, Times
from softsense.tables.layout.body import Body
from softsense.tables.layout.series import Group
from softsense.tables.options import ReadOptions
from softsense.tables.table import Note
from softsense.tables.times.zones import Instants
from softsense.tables.values.numbers import Kind
from softsense.tables.wording import counted

# Past this share, times repeat because they are coarse, and not because a value was corrected.
_COMMON, _COMMON_FOR_DATES = 0.3, 0.05
_ZONE_ADVICE = "`repeated_times` overrules this. If the clock goes back in autumn, set `timezone`."
_OUTCOMES = {
    "reordered": ("reordered", "out of time order", "The rows were sorted."),
    "repeated_rows": (
        "repeated_rows",
        "repeating an earlier row in full",
        f"They were left out. {_ZONE_ADVICE}",
    ),
    "first": ("repeated_times", "sharing a time with another", f"The first of each was kept. {_ZONE_ADVICE}"),
    "last": ("repeated_times", "sharing a time with another", f"The last of each was kept. {_ZONE_ADVICE}"),
    "all": ("repeated_times", "sharing a time with another", f"All were kept, in file order. {_ZONE_ADVICE}"),
    "twice": (
        "repeated_hour",
        "in an hour that the clock repeats",
        "Their order in the file told the two apart.",
    ),
    "skipped": (
        "skipped_hour",
        "in an hour that the clock skips",
        "They were read as if it had not yet been put forward. If it never is, set `timezone` to a fixed one, "
        "such as Etc/GMT-1 for UTC+1.",
    ),
}


@dataclass(frozen=True)
class Tally:
    """Counts over all groups, so that 2,000 tags give one note and not 2,000."""

    counts: Counter[str] = field(default_factory=Counter)
    lines: dict[str, int] = field(default_factory=dict)

    def add(self, outcome: str, lines: NDArray[np.int32]) -> None:
        if len(lines):
            self.counts[outcome] += len(lines)
            self.lines.setdefault(outcome, int(lines[0]))

    def notes(self) -> list[Note]:
        return [
            Note(
                code,
                None,
                f"{counted(self.counts[key], 'row')} {what}, such as line {self.lines[key]:,}. {result}",
            )
            for key, (code, what, result) in _OUTCOMES.items()
            if key in self.counts
        ]


def in_time_order(
    body: Body, group: Group, instants: Instants, options: ReadOptions, tally: Tally
) -> tuple[Indices, Times]:
    rows = group.rows
    times, twice = instants.of(rows)
    tally.add("twice", body.lines[rows[twice]])
    tally.add("skipped", body.lines[rows[instants.skipped[rows]]])
    if (back := times[1:] < times[:-1]).any():
        tally.add("reordered", body.lines[rows[1:][back]])
        order = np.argsort(times, kind="stable")
        rows, times = rows[order], times[order]
    if not (repeats := _repeats(times)).any():
        return rows, times

    if options.repeated_times != "all":
        shared = np.flatnonzero(repeats | np.roll(repeats, -1))
        whole = pl.DataFrame(
            {"time": times[shared], "cells": body.fingerprints(group.compared, rows[shared])}
        )
        copies = shared[~whole.to_struct().is_first_distinct().to_numpy()]
        tally.add("repeated_rows", body.lines[rows[copies]])
        rows, times = np.delete(rows, copies), np.delete(times, copies)
        repeats = _repeats(times)
    common = repeats.sum() >= 2 and repeats.mean() > (_COMMON_FOR_DATES if instants.dates_only else _COMMON)
    choice = options.repeated_times or ("all" if common else "last")
    tally.add(choice, body.lines[rows[repeats]])
    if choice == "all":
        return rows, times
    _fill_empty_cells(body, group, rows, repeats, choice)
    kept = ~repeats if choice == "first" else ~np.roll(repeats, -1)
    return rows[kept], times[kept]


def _fill_empty_cells(body: Body, group: Group, rows: Indices, repeats: Mask, choice: str) -> None:
    """Rows that share a time may each hold other tags, so the one that is kept takes what it lacks."""
    places = np.flatnonzero(repeats | np.roll(repeats, -1))[:: 1 if choice == "last" else -1]
    moments, shared = np.cumsum(~repeats)[places], rows[places]
    for tag in group.tags:
        numbers = body.numbers(tag.column)
        values, kinds = numbers.values[shared], numbers.kinds[shared]
        empty = np.isnan(values) & (kinds == Kind.PLAIN)
        sources = np.maximum.accumulate(np.where(empty, 0, np.arange(len(shared))))
        filled = empty & (moments[sources] == moments) & (kinds[sources] == Kind.PLAIN)
        numbers.values[shared[filled]] = values[sources[filled]]


def _repeats(times: Times) -> Mask:
    return np.concatenate([[False], times[1:] == times[:-1]])
