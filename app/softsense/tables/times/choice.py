"""Choosing, among a file's times, the one that says when a row was sampled."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from softsense.errors import Invalid
from softsense.tables.names import column_named
from softsense.tables.options import ReadOptions
from softsense.tables.table import Note
from softsense.tables.times.sources import Source, is_later, lacks_clock
from softsense.tables.vocabulary import RESULTED_WORD, SAMPLED_WORD, folded
from softsense.tables.wording import listed, quoted


def choose_source(
    sources: Sequence[Source],
    names: Sequence[str],
    labels: Sequence[str],
    sample: Sequence[pl.Series],
    options: ReadOptions,
    notes: list[Note],
) -> Source:
    if options.time_column is None:
        chosen = _sample_time(sources, names, labels, sample)
    else:
        wanted = column_named(names, options.time_column, "time column")
        chosen = next(source for source in sources if wanted in source.columns)
    if options.clock_column is not None:
        column = column_named(names, options.clock_column, "clock column")
        found = [(unit, place) for unit, place in chosen.added if place == column] or [("clock", column)]
        chosen = replace(chosen, added=() if column == chosen.date else tuple(found))

    others = [names[source.date] for source in sources if source.date != chosen.date]
    if others or chosen.numeric or len(chosen.columns) > 1 or is_later(labels[chosen.date]):
        message = (
            f"The time is from {listed([names[column] for column in chosen.columns])}, such as "
            + quoted(" ".join(sample[column][0] for column in chosen.columns if len(sample[column])))
            + (f", read as `{chosen.count}`" if chosen.count else "")
            + (f". Left out: {listed(others)}" if others else "")
            + ". `time_column`, `clock_column` and `time_format` overrule this."
        )
        notes.append(Note("time_column", None, message))
    return chosen


def _sample_time(
    sources: Sequence[Source], names: Sequence[str], labels: Sequence[str], sample: Sequence[pl.Series]
) -> Source:
    days = [sample[source.date].str.extract(r"^([^ T]+)") for source in sources]
    same_days = all(day.equals(days[0]) for day in days)

    def rank(source: Source) -> tuple[bool, ...]:
        label = labels[source.date]
        return (
            not is_later(label),
            bool(SAMPLED_WORD.search(folded(label))),
            not source.numeric,
            "utc" in folded(label),
            same_days and not lacks_clock(source, sample[source.date]),
        )

    def cells(source: Source) -> list[list[str]]:
        return [sample[column].to_list() for column in source.columns]

    best = max(sources, key=rank)
    if RESULTED_WORD.search(folded(labels[best.date])):
        raise Invalid(
            f"{quoted(names[best.date])} seems to say when a result was ready, not when its sample was taken. "
            "Export the sample time, or set `time_column` to the column to use."
        )
    if rival := next(
        (source for source in sources if rank(source) == rank(best) and cells(source) != cells(best)), None
    ):
        raise Invalid(
            f"Both {quoted(names[best.date])} and {quoted(names[rival.date])} hold times, and their headers do "
            "not say which is the sample time. Set `time_column` to that one."
        )
    return best
