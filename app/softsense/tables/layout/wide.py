"""Layouts with a column for each tag: on one time column, or each with its own."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from softsense.errors import Invalid
from softsense.tables.arrays import Indices, first_distinct, matching, mostly
from softsense.tables.layout.body import Body
from softsense.tables.layout.header import Header
from softsense.tables.layout.series import Group, Tag, apply_quality, note_good_codes, one_unit
from softsense.tables.names import column_named
from softsense.tables.options import ReadOptions
from softsense.tables.table import Note
from softsense.tables.times.sources import Source, is_later
from softsense.tables.values.numbers import LIKE_A_NUMBER
from softsense.tables.values.quality import (
    OPC_GOOD_CODES,
    are_opc_codes,
    is_flag,
    judge,
    speaks_of_quality,
    unknown_codes,
)
from softsense.tables.vocabulary import (
    TIME_ROLES,
    VALUE_ROLES,
    VALUE_SUFFIX,
    Role,
    folded,
    is_status,
    is_unit,
    quality_stem,
    role_of,
    without_bracket,
)

_TIME_SUFFIX = re.compile(r"(?i)[\s_.:-]{0,9}(time ?stamp|date ?time|time|date|zeit)$")
_SURELY_UNIT = re.compile("(?i)[/%°]|pa|bar|psi|deg|pp[mb]")
_SURELY_QUALITY = re.compile("qualit|calidad|confidence|validity")


def find_pairs(header: Header, sources: Sequence[Source], options: ReadOptions) -> dict[Source, list[int]]:
    """The columns that belong to each time, if every time has values of its own."""
    asked = options.layout == "paired"
    if not asked and (options.layout or options.time_column or options.tag_column or options.value_column):
        return {}
    starts = [min(source.columns) for source in sources]
    taken = {column for source in sources for column in source.columns}
    last = max((column for column, cells in enumerate(header.sample) if len(cells)), default=0)
    edges = (
        [0, *(max(source.columns) + 1 for source in sources)]
        if last in taken
        else [*starts, len(header.sample)]
    )
    edges[0] = 0
    pairs = {
        source: [column for column in range(start, stop) if column not in taken]
        for source, start, stop in zip(sources, edges, edges[1:], strict=False)
    }

    def is_value(column: int) -> bool:
        cells, role = header.sample[column], role_of(header.labels[column])
        readings = matching(cells, LIKE_A_NUMBER).any() or (len(cells) > 0 and is_status(cells[0]))
        return bool(readings) and role not in (Role.SAMPLE_ID, Role.QUALITY)

    own = len(pairs) > 1 and all(any(map(is_value, columns)) for columns in pairs.values())
    if asked and not own:
        raise Invalid(
            "Not every time column has a column of values beside it. Leave out `layout`, or set it to wide."
        )
    labels = [header.labels[source.date] for source in sources]
    one_sample = len({is_later(label) for label in labels}) > 1 and not _same_shape(pairs, header)
    listing = sum(role_of(label) in (Role.TAG, Role.COMPONENT, Role.POINT) for label in header.labels) == 1
    return pairs if own and (asked or not (one_sample or listing)) else {}


def _same_shape(pairs: dict[Source, list[int]], header: Header) -> bool:
    """Whether each time's header starts with its tag's name, as in `Analyser Time, Analyser Value`."""
    return all(
        (stem := folded(_TIME_SUFFIX.sub("", header.labels[source.date])))
        and any(folded(header.labels[column]).startswith(stem) for column in columns)
        and role_of(header.labels[columns[0]]) not in VALUE_ROLES
        for source, columns in pairs.items()
    )


def wide_group(
    body: Body,
    header: Header,
    columns: Sequence[int],
    rows: Indices,
    options: ReadOptions,
    notes: list[Note],
    paired: bool = False,
) -> Group:
    """The tags among these columns, after those that describe them have been applied."""
    # A separator at the end of every line makes a column with nothing in it, not even a name.
    columns = [column for column in columns if header.labels[column] or body.holds(column)[rows].any()]
    tags = {
        column: Tag(heading.name, column, heading.unit, heading.description)
        for column in columns
        for heading in [header.headings[column]]
    }
    owners = _quality_columns(body, header, columns, paired, options)
    if (
        not options.good_quality
        and len(owners) > 1
        and are_opc_codes([body.texts[column] for column in owners])
    ):
        options = options.model_copy(update={"good_quality": OPC_GOOD_CODES})
    for column, owner in owners.items():
        if owner is None or owner in tags:
            targets = [other for other in tags if other != column] if owner is None else [owner]
            left = _with_quality(body, header, column, owner, targets, rows, options, notes)
            if left is not None:
                rows = left
                del tags[column]
    for previous, column in pairwise(list(tags)):
        if previous in tags and _holds_units(body, header.labels[column], column):
            known = rows[~np.isnan(body.numbers(previous).values[rows])]
            unit, kept = one_unit(tags[previous].name, body.cells(column, known), options, notes)
            body.void(previous, known[~kept])
            tags[previous] = replace(tags[previous], unit=unit)
            del tags[column]
    notes += [note for column in tags if (note := header.headings[column].renaming) and not paired]
    return Group(list(tags.values()), rows, 0, columns)


def _quality_columns(
    body: Body, header: Header, columns: Sequence[int], paired: bool, options: ReadOptions
) -> dict[int, int | None]:
    """Each column that looks like a quality, and the tag that it is for. None stands for the whole row."""
    stems = {folded(without_bracket(header.names[column])): column for column in reversed(columns)}
    stems |= {VALUE_SUFFIX.sub("", folded(header.names[column])): column for column in columns}
    stems |= {folded(header.names[column]): column for column in columns}
    counts = Counter(header.labels[column] for column in columns)
    found: dict[int, int | None] = {}
    previous = None
    for column in columns:
        label = header.labels[column]
        if (stem := quality_stem(label)) and stems.get(stem, column) != column:
            found[column] = stems[stem]
        elif not label and body.is_text(column) and speaks_of_quality(body.texts[column], labelled=False):
            found[column] = previous
        elif role_of(label) == Role.QUALITY:
            found[column] = previous if paired or counts[label] > 1 or re.search(r"\d", label) else None
        elif role_of(label) != Role.UNIT:
            previous = column
    if (
        options.quality_column is not None
        and (asked := column_named(header.names, options.quality_column, "quality column")) in columns
    ):
        found.setdefault(asked, None)
    return found


def named_after_time(group: Group, body: Body, header: Header, source: Source) -> Group:
    """A lone `Value` takes its name from a column that repeats the tag, or from the header of its time."""
    values = [tag for tag in group.tags if role_of(header.labels[tag.column]) != Role.TAG]
    if len(values) != 1:
        return group
    [tag] = values
    label, own = header.labels[source.date], header.labels[tag.column]
    if own and role_of(own) not in VALUE_ROLES:
        return group
    for other in group.tags:
        if (
            other is not tag
            and len(names := body.texts[other.column].gather(group.rows).drop_nulls().unique()) == 1
        ):
            return replace(group, tags=[replace(tag, name=names[0])])
    if label and role_of(label) not in TIME_ROLES and tag.name.startswith(own or "column_"):
        return replace(group, tags=[replace(tag, name=_TIME_SUFFIX.sub("", label) or label)])
    return group


def _with_quality(
    body: Body,
    header: Header,
    column: int,
    owner: int | None,
    targets: list[int],
    rows: Indices,
    options: ReadOptions,
    notes: list[Note],
) -> Indices | None:
    """The rows that remain; None if the column is a tag after all, such as a pump's status or a wine's quality."""
    name, cells = header.names[column], body.texts[column]
    roles = [role_of(header.labels[target]) for target in targets[:2]]
    of_one_value = owner is not None or roles in ([Role.VALUE], [Role.RESULT])
    sure = (
        bool(options.good_quality or options.quality_column)
        or is_flag(header.labels[column], cells)
        or (of_one_value and bool(_SURELY_QUALITY.search(folded(header.labels[column]))))
        or (owner is None and body.is_text(column) and Role.SAMPLE_TIME in map(role_of, header.labels))
    )
    if not sure and not speaks_of_quality(cells, labelled=True):
        return None
    quality = judge(name, cells, rows, headers=header.labels, good=options.good_quality, lab=owner is None)
    if quality is None:
        if sure or (owner is None and body.is_text(column)):
            raise unknown_codes(name, cells)
        return None
    if owner is None:
        note_good_codes(quality, notes)
    return apply_quality(body, quality, None if owner is None else header.names[owner], targets, rows, notes)


def _holds_units(body: Body, label: str, column: int) -> bool:
    if not body.is_text(column):
        return False
    texts = first_distinct(body.texts[column], 20)
    if role_of(label) == Role.UNIT or folded(label).endswith(("unit", "units", "uom")):
        return mostly(np.array([is_unit(text) for text in texts]))
    # Under any other header, a letter may be a grade, and `Day` a shift.
    return role_of(label) is None and all(map(is_unit, texts)) and any(map(_SURELY_UNIT.search, texts))
