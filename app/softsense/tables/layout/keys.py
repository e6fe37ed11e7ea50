"""Recognising a long layout: which columns name a row's series, and which hold its value."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from softsense.errors import Invalid
from softsense.tables.arrays import Indices, Times, first_distinct
from softsense.tables.layout.body import Body
from softsense.tables.layout.evidence import are_codes, has_numbers, lists_tags, parts_series, takes_turns
from softsense.tables.layout.header import Header
from softsense.tables.names import column_named
from softsense.tables.options import ReadOptions
from softsense.tables.values.quality import speaks_of_quality
from softsense.tables.vocabulary import LAB_ROLES, VALUE_ROLES, Role, is_unit, role_of
from softsense.tables.wording import listed

_KEY_ROLES = (Role.PLACE, Role.NAME, Role.POINT, Role.TAG, Role.ANALYSIS, Role.COMPONENT)


@dataclass(frozen=True)
class Long:
    places: list[int]
    """Where a value was measured. These are part of a series' name if the file has several."""
    qualifiers: list[int]
    """Part of a name only where two series would otherwise share it."""
    names: list[int]
    values: list[int]
    alternatives: bool
    """Whether `values` are spellings of one value, and not different measurements."""
    qualities: list[int]
    unit: int | None
    description: int | None
    lab: bool

    @property
    def keys(self) -> list[int]:
        return [*self.places, *self.qualifiers, *self.names]


@dataclass(frozen=True)
class _Columns:
    """The columns that are not times."""

    roles: dict[int, Role | None]
    texts: list[int]
    spelt: list[int]
    """Those whose header says that they hold the value."""

    def having(self, *roles: Role | None) -> list[int]:
        """Columns of text, but beside a `Value` a tag may also be a number."""
        found = [column for column in self.texts if self.roles[column] in roles]
        coded = set(roles) & {Role.TAG, Role.POINT, Role.COMPONENT} if self.spelt else set()
        return found or [column for column, role in self.roles.items() if role in coded]


def find_long(
    body: Body, header: Header, free: Sequence[int], rows: Indices, times: Times | None, options: ReadOptions
) -> Long | None:
    """`free` are all the columns but the times."""
    given = [column_named(header.names, name, "tag column") for name in options.tag_column]
    columns = _sorted_out(body, header, [column for column in free if column not in given], options)
    asked = options.layout == "long" or bool(given)
    if options.layout == "wide" or not (asked or columns.texts or columns.having(*_KEY_ROLES)):
        return None
    layout = _without_keys(body, header, columns, rows, options)
    if given:
        layout = replace(layout, names=given)
    else:
        layout = _with_named_keys(layout, columns)
        if layout.values and times is not None:
            layout = _with_unnamed_keys(layout, body, header, columns, rows, times, asked)

    several_places = any(body.cells(column, rows).drop_nulls().n_unique() > 1 for column in layout.places)
    if not layout.names and not several_places:
        if asked or (options.value_column and not layout.places):
            raise Invalid("No column seems to name each row's tag. Set `tag_column` to it.")
        return None
    if not layout.values:
        raise Invalid(
            "No column beside the tags holds numbers. Set `value_column` to the one with the values."
        )
    roles = [columns.roles.get(column) for column in columns.spelt]
    _refuse_rival_values(body, header, columns.spelt[: roles.count(roles[0])] if roles else [], rows)
    return layout


def _sorted_out(body: Body, header: Header, free: Sequence[int], options: ReadOptions) -> _Columns:
    roles = {column: role_of(header.labels[column]) for column in free}
    texts = [column for column in free if body.is_text(column)]
    if options.value_column is not None:
        return _Columns(roles, texts, [column_named(header.names, options.value_column, "value column")])
    spelt = [column for role in VALUE_ROLES for column in free if roles[column] == role]
    # `Result` may also be a pass or a fail beside the measurements.
    numeric = [column for column in spelt if has_numbers(body, column)]
    others = any(role is None and column not in texts for column, role in roles.items())
    return _Columns(roles, texts, numeric if numeric or others else spelt)


def _without_keys(body: Body, header: Header, columns: _Columns, rows: Indices, options: ReadOptions) -> Long:
    roles = columns.roles
    qualities = [column for column, role in roles.items() if role == Role.QUALITY]
    if options.quality_column is not None:
        qualities = [column_named(header.names, options.quality_column, "quality column")]
    values = columns.spelt or [
        column
        for column, role in roles.items()
        if role is None and column not in qualities and has_numbers(body, column, 0.05)
    ]
    if not columns.spelt and not qualities and len(values) == 2 and are_codes(body, header, values[1], rows):
        qualities = [values.pop()]
    if columns.spelt and not qualities:
        others = (column for column, role in roles.items() if role is None and column not in values)
        qualities = [column for column in others if are_codes(body, header, column, rows)][:1]
    unknown = [column for column in columns.having(None) if column not in values]
    qualities = (
        qualities
        or [column for column in unknown if speaks_of_quality(body.texts[column], labelled=False)][:1]
    )
    units = [column for column, role in roles.items() if role == Role.UNIT]
    units += [column for column in unknown if all(map(is_unit, first_distinct(body.texts[column], 20)))]
    return Long(
        places=[],
        qualifiers=[],
        names=[],
        values=values,
        alternatives=bool(columns.spelt) or len(values) == 1,
        qualities=qualities,
        unit=max(units, key=lambda column: _shows_units(header, column), default=None),
        description=next(iter(columns.having(Role.DESCRIPTION)), None),
        lab=any(role_of(label) in LAB_ROLES for label in header.labels),
    )


def _with_named_keys(layout: Long, columns: _Columns) -> Long:
    def first(role: Role) -> list[int]:
        return columns.having(role)[:1]

    analysis = first(Role.ANALYSIS) if layout.alternatives else []
    # A lab system may call the component just `Name`, beside its analysis.
    plain = first(Role.NAME) if analysis and columns.spelt else []
    names = first(Role.TAG) + (first(Role.COMPONENT) or plain or analysis)
    places = first(Role.POINT) or first(Role.PLACE)
    if not names and Role.VALUE in map(columns.roles.get, columns.spelt):
        names, places = (first(Role.NAME), places) if first(Role.NAME) else (places, [])
    qualifiers = [column for column in first(Role.PLACE) + analysis if column not in places + names]
    return replace(layout, places=places, qualifiers=qualifiers, names=names)


def _with_unnamed_keys(
    layout: Long, body: Body, header: Header, columns: _Columns, rows: Indices, times: Times, asked: bool
) -> Long:
    def unused(*roles: Role | None) -> list[int]:
        used = [*layout.keys, *layout.values, *layout.qualities]
        # A `Unit` may be a part of the plant.
        used += [layout.unit] if layout.unit is not None and _shows_units(header, layout.unit) else []
        return [column for column in columns.having(*roles) if column not in used]

    single = layout.alternatives
    for column in unused(None, Role.NAME, Role.PRODUCT, Role.UNIT):
        # With no sample point, the product is all that says where a lab's sample came from.
        product = columns.roles[column] == Role.PRODUCT and layout.lab and layout.names and not layout.places
        if (product and takes_turns(body.texts[column].gather(rows))) or parts_series(
            body, layout.keys, column, layout.values[0], single, rows, times
        ):
            layout = replace(layout, unit=None if column == layout.unit else layout.unit)
            if layout.names or not single:
                layout = replace(layout, places=[*layout.places, column])
            else:
                layout = replace(layout, names=[column])
    if not layout.names and single and (columns.spelt or not header.rows or asked):
        strictly = bool(header.rows) and not asked
        return replace(
            layout, names=[column for column in unused(None) if lists_tags(body, column, strictly)][:1]
        )
    return layout


def _shows_units(header: Header, column: int) -> bool:
    return any(map(is_unit, header.sample[column].head(50)))


def _refuse_rival_values(body: Body, header: Header, columns: list[int], rows: Indices) -> None:
    """A value may be given twice, once rounded, or in one of several columns by its type."""
    for column in columns[1:]:
        first, other = (body.numbers(place).values[rows] for place in (columns[0], column))
        both = ~np.isnan(first) & ~np.isnan(other)
        if both.any() and np.isclose(first[both], other[both], rtol=0.02, atol=0.051).mean() < 0.8:
            raise Invalid(
                f"The columns {listed([header.names[columns[0]], header.names[column]])} hold different values. "
                "Set `value_column` to the one to read."
            )
