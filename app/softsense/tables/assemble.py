"""Groups of tags -> the table's columns."""

from collections.abc import Sequence

import numpy as np

from softsense.tables.arrays import Times, as_slice
from softsense.tables.layout.body import Body
from softsense.tables.layout.sequence import Tally, in_time_order
from softsense.tables.layout.series import Group
from softsense.tables.names import distinct_names
from softsense.tables.options import ReadOptions
from softsense.tables.table import Column, Note
from softsense.tables.times.zones import Instants
from softsense.tables.values.notations import settle_notations
from softsense.tables.values.stand_ins import remove_stand_ins
from softsense.tables.wording import not_a_table


def assemble(
    body: Body,
    groups: Sequence[Group],
    clocks: Sequence[Instants],
    own_clocks: bool,
    options: ReadOptions,
    notes: list[Note],
) -> tuple[list[Column], Times | None]:
    """This uses up the body: a column of a wide file is put in order where it lies."""
    names, renamings = distinct_names([tag.name for group in groups for tag in group.tags])
    notes += renamings
    columns: list[Column] = []
    tally, times = Tally(), None
    for group in groups:
        rows = group.rows
        if clocks:
            rows, times = in_time_order(body, group, clocks[group.clock], options, tally)
        chosen = as_slice(rows)
        for tag in group.tags:
            name, numbers = names[len(columns)], body.numbers(tag.column)
            values = numbers.values[chosen]
            if chosen is rows and not own_clocks:
                numbers.values[: len(rows)] = values
                values = numbers.values[: len(rows)]
            unit = settle_notations(
                name, tag.unit, numbers, rows, values, numbers.kinds[chosen], options, notes
            )
            columns.append(Column(name, values, unit, tag.description, times if own_clocks else None))
    if all(np.isnan(column.values).all() for column in columns):
        raise not_a_table("no column holds numbers")
    notes += remove_stand_ins(columns, options) + tally.notes()
    return columns, _all_times(columns) if own_clocks else times


def _all_times(columns: Sequence[Column]) -> Times:
    clocks = {id(column.times): column.times for column in columns if column.times is not None}
    ticks = np.concatenate(list(clocks.values())).view(np.int64)
    ticks.sort()
    times: Times = ticks[np.concatenate([[True], ticks[1:] != ticks[:-1]])].view("M8[us]")
    return times
