"""A file's bytes -> a table, with a note for each decision made on the way."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from softsense.errors import Invalid
from softsense.tables.arrays import mostly_matching
from softsense.tables.assemble import assemble
from softsense.tables.formats import open_grid
from softsense.tables.formats.grid import Grid
from softsense.tables.layout.body import Body, read_body
from softsense.tables.layout.header import Header, find_header
from softsense.tables.layout.keys import find_long
from softsense.tables.layout.long import long_groups
from softsense.tables.layout.rows import Part, sample_rows
from softsense.tables.layout.series import Group
from softsense.tables.layout.wide import find_pairs, named_after_time, wide_group
from softsense.tables.layout.zone import clocks_of
from softsense.tables.limits import check_size
from softsense.tables.names import column_named
from softsense.tables.options import ReadOptions
from softsense.tables.table import Note, Table
from softsense.tables.times.choice import choose_source
from softsense.tables.times.forms import Stamps
from softsense.tables.times.sources import Source, find_sources
from softsense.tables.times.stamps import read_stamps
from softsense.tables.times.zones import check_timezone
from softsense.tables.values.marks import decimal_mark
from softsense.tables.values.numbers import LIKE_A_NUMBER
from softsense.tables.vocabulary import VALUE_ROLES, Role, quality_stem, role_of
from softsense.tables.wording import listed, not_a_table, quoted


def read_table(data: bytes, options: ReadOptions) -> Table:
    """Read an export of any known form, or raise `Invalid` or `TooLarge`."""
    timezone = "UTC" if options.timezone is None else options.timezone
    check_timezone(timezone)
    notes: list[Note] = []
    grid = open_grid(data, options, notes)
    header = find_header(grid, options, notes)
    sources = find_sources(header.names, header.labels, header.sample, options)
    pairs = find_pairs(header, sources, options)
    used = list(pairs)
    if sources and not pairs:
        used = [choose_source(sources, header.names, header.labels, header.sample, options, notes)]
    unused = [] if pairs else [source for source in sources if source.date != used[0].date]
    time_columns = {column for source in (*used, *unused) for column in source.columns}

    body = _read_body(grid, header, time_columns, options, notes)
    stamps = read_stamps(used, unused, body.texts, header.labels, options, notes)
    if pairs:
        groups, own_clocks = _paired_groups(grid, body, header, pairs, stamps, options, notes), True
    else:
        columns = [column for column in range(body.width) if column not in time_columns]
        if not columns:
            raise not_a_table("it has only times")
        part = Part(columns, used[0].columns, stamps[0]) if used else Part(columns)
        groups, own_clocks = _groups(grid, body, header, part, options, notes)
    clocks = clocks_of(used, stamps, header, body, timezone, notes)
    tags, times = assemble(body, groups, clocks, own_clocks, options, notes)
    return Table(tags, times, notes, header.names[used[0].date] if used else None)


def _read_body(grid: Grid, header: Header, times: set[int], options: ReadOptions, notes: list[Note]) -> Body:
    width = len(header.headings)
    check_size(grid.lines, width)
    asked = {column_named(header.names, name, "tag column") for name in options.tag_column}
    if options.quality_column is not None:
        asked.add(column_named(header.names, options.quality_column, "quality column"))
    labelled = {
        column
        for column, label in enumerate(header.labels)
        if role_of(label) not in (None, *VALUE_ROLES) or quality_stem(label)
    }
    wordy = set(range(width)) - mostly_matching(header.sample, LIKE_A_NUMBER)
    remarks = {
        column
        for column in labelled
        if role_of(header.labels[column]) in (Role.TAG, Role.SAMPLE_ID, Role.REMARK)
    }
    telling = sorted(set(range(width)) - times - asked - remarks)
    batches = (block.text(telling) for block in grid.blocks(header.first_line, width))
    sample = [header.sample[column] for column in (*telling, *times)]
    mark = options.decimal or decimal_mark(batches, sample, grid.separator, notes)
    return read_body(grid, header.first_line, width, times | asked | labelled | wordy, mark)


def _groups(
    grid: Grid, body: Body, header: Header, part: Part, options: ReadOptions, notes: list[Note]
) -> tuple[list[Group], bool]:
    """The groups of a file with one time or none, and whether each has its own clock."""
    likely = np.flatnonzero(part.stamps.read if part.stamps else body.filled)
    times = part.stamps.times if part.stamps else None
    long = find_long(body, header, part.values, likely, times, options) if len(likely) else None
    if long and times is None:
        if long.alternatives and long.names and role_of(header.labels[long.values[0]]) in VALUE_ROLES:
            raise Invalid(
                f"The file lists its tags down {quoted(header.names[long.names[0]])}, but has no times. "
                "Set `time_column` and `time_format`, or set `layout=wide`."
            )
        long = None
    values = replace(part, values=long.values) if long else part
    [rows] = sample_rows(body, header, [values], grid.separator, bool(long), options, notes)
    if not len(rows):
        raise Invalid("No row of the file is a sample. Check `header_row`, `data_row` and `footer_rows`.")
    if long:
        return long_groups(body, header, long, part.values, rows, options, notes), True
    return [wide_group(body, header, part.values, rows, options, notes)], False


def _paired_groups(
    grid: Grid,
    body: Body,
    header: Header,
    pairs: dict[Source, list[int]],
    stamps: Sequence[Stamps],
    options: ReadOptions,
    notes: list[Note],
) -> list[Group]:
    parts = [
        Part(columns, source.columns, each)
        for (source, columns), each in zip(pairs.items(), stamps, strict=True)
    ]
    found = sample_rows(body, header, parts, grid.separator, False, options, notes)
    groups = []
    for clock, ((source, columns), rows) in enumerate(zip(pairs.items(), found, strict=True)):
        group = wide_group(body, header, columns, rows, options, notes, paired=True)
        groups.append(replace(named_after_time(group, body, header, source), clock=clock))
    names = listed([header.names[source.date] for source in pairs])
    message = (
        f"Each of the times {names} goes with the values beside it. `layout` and `time_column` overrule this."
    )
    notes.append(Note("paired_layout", None, message))
    return [group for group in groups if len(group.rows)]
