"""Splitting a long layout, such as a lab system's export, into one series for each tag."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl

from softsense.errors import Invalid
from softsense.tables.arrays import Indices, distinct
from softsense.tables.layout.body import Body
from softsense.tables.layout.header import Header
from softsense.tables.layout.keys import Long
from softsense.tables.layout.series import Group, Tag, apply_quality, note_good_codes, one_unit
from softsense.tables.limits import check_columns
from softsense.tables.options import ReadOptions
from softsense.tables.table import Note
from softsense.tables.values.quality import Quality, judge, unknown_codes
from softsense.tables.vocabulary import VALUE_ROLES, role_of
from softsense.tables.wording import counted, listed, quoted

# WinCC marks the start and end of its run time with rows such as $RT_OFF$.
_SYSTEM_TAG = "$RT_"

Key = dict[int, str]


def long_groups(
    body: Body,
    header: Header,
    layout: Long,
    columns: Sequence[int],
    rows: Indices,
    options: ReadOptions,
    notes: list[Note],
) -> list[Group]:
    series = _without_nameless(_split(body, layout.keys, rows), layout, body, notes)
    check_columns(len(series) * (1 if layout.alternatives else len(layout.values)), "series")
    if not series:
        raise Invalid("No row names its tag. Set `tag_column` to the column that does.")
    qualities = _qualities(body, header, layout, np.concatenate([rows for _, rows in series]), options, notes)
    held = {column: body.holds(column) for column in layout.values}
    groups = []
    for stem, (_, rows) in zip(_names([key for key, _ in series], layout), series, strict=True):
        for column in _value_columns(body, layout, rows):
            heading = header.headings[column]
            headed = not layout.alternatives or (
                not layout.names and role_of(heading.label) not in VALUE_ROLES
            )
            name = f"{stem} {heading.name}".strip() if headed else stem or heading.name
            # A lab lists tests that have no result yet. A historian's empty value ends the one before.
            own = rows[held[column][rows]] if layout.lab or not held[column][rows].any() else rows
            for quality in qualities:
                own = apply_quality(body, quality, name, [column], own, notes)
            if not len(own):
                if layout.alternatives:
                    notes.append(
                        Note("empty_series", None, f"{quoted(name)} has no results, so it is left out.")
                    )
                continue
            unit = heading.unit
            if layout.unit is not None:
                unit, kept = one_unit(name, body.cells(layout.unit, own), options, notes)
                own = own[kept]
            description = None if layout.description is None else body.texts[layout.description][int(own[0])]
            groups.append(Group([Tag(name, column, unit, description)], own, 0, columns))
    _note_layout(header, layout, columns, len(groups), notes)
    return groups


def _split(body: Body, keys: list[int], rows: Indices) -> list[tuple[Key, Indices]]:
    """Each series' key and rows, in order of appearance. Spellings that differ only in case are one."""
    # There are few enough series for 16 bits, which NumPy sorts in linear time.
    combined = np.zeros(len(rows), np.uint16)
    spellings = {}
    for column in keys:
        cells = body.cells(column, rows)
        # Reports print a name only on the first of its rows.
        if cells[0] is not None and 2 * cells.null_count() >= len(cells):
            cells = cells.forward_fill()
        texts, codes = distinct(cells)
        check_columns(len(texts), "series")
        first: dict[str, int] = {}
        plain = (" ".join(unicodedata.normalize("NFKC", text).casefold().split()) for text in texts)
        merged = np.array([first.setdefault(text, at) for at, text in enumerate(plain)], np.uint16)[codes]
        spellings[column] = texts, merged
        if column != keys[0]:
            pairs, places = np.unique(combined.astype(np.int64) * len(texts) + merged, return_inverse=True)
            check_columns(len(pairs), "series")
            merged = places.astype(np.uint16)
        combined = merged
    order, ordered = np.argsort(combined, kind="stable"), np.sort(combined, kind="stable")
    parts = np.split(order, np.flatnonzero(ordered[1:] != ordered[:-1]) + 1)
    return [
        ({column: texts[codes[part[0]]] for column, (texts, codes) in spellings.items()}, rows[part])
        for part in sorted(parts, key=lambda part: part[0])
    ]


def _without_nameless(
    series: list[tuple[Key, Indices]], layout: Long, body: Body, notes: list[Note]
) -> list[tuple[Key, Indices]]:
    def is_tag(key: Key) -> bool:
        name = "".join(key[column] for column in layout.names)
        return not layout.names or (bool(name) and not name.startswith(_SYSTEM_TAG))

    if dropped := [rows for key, rows in series if not is_tag(key)]:
        message = (
            f"{counted(sum(map(len, dropped)), 'row')} with no tag, or with a system's own marker, left out, "
            f"such as line {body.lines[dropped[0][0]]:,}."
        )
        notes.append(Note("untagged_rows", None, message))
    return [(key, rows) for key, rows in series if is_tag(key)]


def _names(keys: list[Key], layout: Long) -> list[str]:
    places = [column for column in layout.places if len({key[column] for key in keys}) > 1]

    def name(key: Key, columns: list[int]) -> str:
        return " ".join(filter(None, (key[column] for column in columns)))

    short = [name(key, places + layout.names) for key in keys]
    counts = Counter(short)
    qualifiers = [column for column in layout.qualifiers if len({key[column] for key in keys}) > 1]
    return [
        text if counts[text] == 1 else name(key, places + qualifiers + layout.names)
        for text, key in zip(short, keys, strict=True)
    ]


def _value_columns(body: Body, layout: Long, rows: Indices) -> list[int]:
    if not layout.alternatives or len(layout.values) == 1:
        return layout.values
    return [min(layout.values, key=lambda column: int(np.isnan(body.numbers(column).values[rows]).sum()))]


def _qualities(
    body: Body, header: Header, layout: Long, rows: Indices, options: ReadOptions, notes: list[Note]
) -> list[Quality]:
    """Every column that can be understood is applied. Codes that were given go with the columns that have them."""
    cells: dict[int, pl.Series] = {
        column: body.cells(column, np.arange(len(body.lines))) for column in layout.qualities
    }
    found = []
    for good in dict.fromkeys([options.good_quality, ()]):
        verdicts = (
            judge(header.names[column], codes, rows, headers=header.labels, good=good, lab=layout.lab)
            for column, codes in cells.items()
        )
        found = [quality for quality in verdicts if quality and (quality.kept or not good or len(cells) == 1)]
        if found:
            break
    unclear = [
        column for column, codes in cells.items() if all(header.names[column] != q.column for q in found)
    ]
    if unclear and not options.good_quality and not any(quality.bad[rows].any() for quality in found):
        raise unknown_codes(header.names[unclear[0]], cells[unclear[0]].gather(rows))
    for quality in found:
        note_good_codes(quality, notes)
    return found


def _note_layout(header: Header, layout: Long, columns: Sequence[int], count: int, notes: list[Note]) -> None:
    def named(chosen: Sequence[int]) -> str:
        return listed([header.names[column] for column in chosen])

    used = {*layout.keys, *layout.values, *layout.qualities, layout.unit, layout.description}
    unused = [column for column in columns if column not in used and len(header.sample[column])]
    message = (
        f"The rows were split into {count:,} series by {named(layout.keys)}, with values from {named(layout.values)}. "
        + (f"Not used: {named(unused)}. " if unused else "")
        + "`layout`, `tag_column` and `value_column` overrule this."
    )
    notes.append(Note("long_layout", None, message))
