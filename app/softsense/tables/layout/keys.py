"""Recognising a long layout: which columns name a row's series, and which hold its value."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from softsense.errors import Invalid
from softsense.tables.arrays import Indices, Times
from softsense.tables.layout.body import Body
from softsense.tables.layout.header import Header
from softsense.tables.layout.series import column_named
from softsense.tables.options import ReadOptions
from softsense.tables.values.quality import speaks_of_quality
from softsense.tables.vocabulary import VALUE_ROLES, Role, is_tag_like, is_unit, role_of
from softsense.tables.wording import listed

_LAB_ROLES = {Role.POINT, Role.COMPONENT, Role.ANALYSIS, Role.RESULT, Role.SAMPLE_TIME}
_KEY_ROLES = (Role.PLACE, Role.NAME, Role.POINT, Role.TAG, Role.ANALYSIS, Role.COMPONENT)
_MOST_CODES = 8
_SAMPLE_ROWS = 200_000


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


def find_long(
    body: Body,
    header: Header,
    columns: Sequence[int],
    rows: Indices,
    times: Times | None,
    options: ReadOptions,
) -> Long | None:
    """`columns` are all but the times."""
    if options.layout == "wide":
        return None
    roles = {column: role_of(header.labels[column]) for column in columns}
    given = [column_named(header, name, "tag column") for name in options.tag_column]
    texts = [column for column in columns if body.is_text(column) and column not in given]
    spelt = [column for role in VALUE_ROLES for column in columns if roles[column] == role]
    if options.value_column is not None:
        spelt = [column_named(header, options.value_column, "value column")]
    # `Result` may also be a pass or a fail.
    spelt = [
        column for column in spelt if column not in texts or len(spelt) == 1 or _has_numbers(body, column)
    ]

    def having(role: Role) -> list[int]:
        coded = bool(spelt) and role in (Role.TAG, Role.POINT, Role.COMPONENT)
        found = [column for column in columns if roles[column] == role and (coded or column in texts)]
        return sorted(found, key=lambda column: column not in texts)

    if not given and not texts and not any(map(having, _KEY_ROLES)) and options.layout != "long":
        return None
    qualities = [column for column in columns if roles[column] == Role.QUALITY]
    if options.quality_column is not None:
        qualities = [column_named(header, options.quality_column, "quality column")]
    measured = [
        column
        for column in columns
        if column not in (*given, *qualities)
        and roles[column] in (None, *VALUE_ROLES)
        and (column not in texts or _has_numbers(body, column, 0.05))
        and body.holds(column).any()
    ]
    if not spelt and len(measured) == 2 and not qualities and _are_codes(body, header, measured[1], rows):
        qualities = [measured.pop()]
    unknown = [column for column in texts if roles[column] is None and column not in (*measured, *spelt)]
    units = [column for column in columns if roles[column] == Role.UNIT] + [
        column for column in unknown if all(map(is_unit, body.texts[column].drop_nulls().unique().head(20)))
    ]
    unit = max(units, key=lambda column: any(map(is_unit, header.sample[column].head(50))), default=None)
    qualities += [column for column in unknown if not qualities and speaks_of_quality(body.texts[column])][:1]
    values = spelt or measured
    single = len(measured) == 1 or bool(spelt)

    names = given or having(Role.TAG)[:1] + (having(Role.COMPONENT)[:1] or having(Role.ANALYSIS)[:single])
    places = [] if given else having(Role.POINT)[:1] or having(Role.PLACE)[:1]
    if not names and spelt and Role.VALUE in map(roles.get, spelt):
        names, places = (having(Role.NAME)[:1], places) if having(Role.NAME) else (places, [])
    qualifiers = (
        []
        if given
        else [
            c for c in having(Role.PLACE)[:1] + having(Role.ANALYSIS)[:single] if c not in (*places, *names)
        ]
    )
    if not given and values and times is not None:
        suspects = [
            *having(Role.NAME),
            *unknown,
            *(column for column in units if column in texts and column != unit),
        ]
        for column in suspects:
            keys = [*places, *qualifiers, *names]
            if column not in (*keys, *qualities, unit) and _parts_series(
                body, keys, column, values[0], single, rows, times
            ):
                (places if names or not single else names).append(column)
        if not names and single and (spelt or not header.named or options.layout == "long"):
            names = [
                column
                for column in unknown
                if column not in (*places, *qualities, unit)
                and _lists_tags(body, column, header.named and not options.layout)
            ][:1]

    if not names and not any(
        body.texts[column].gather(rows).drop_nulls().n_unique() > 1 for column in places
    ):
        if options.layout == "long" or (options.value_column and not places):
            raise Invalid("No column seems to name each row's tag. Set `tag_column` to it.")
        return None
    if not values:
        raise Invalid(
            "No column beside the tags holds numbers. Set `value_column` to the one with the values."
        )
    _refuse_rival_values(
        body, header, [column for column in spelt if roles.get(column) == roles.get(spelt[0])], rows
    )
    lab = any(role_of(label) in _LAB_ROLES for label in header.labels)
    descriptions = having(Role.DESCRIPTION)
    return Long(
        places,
        qualifiers,
        names,
        values,
        single,
        qualities,
        unit,
        descriptions[0] if descriptions else None,
        lab,
    )


def _has_numbers(body: Body, column: int, share: float = 0) -> bool:
    return bool((~np.isnan(body.numbers(column).values)).sum() > share * body.holds(column).sum())


def _are_codes(body: Body, header: Header, column: int, rows: Indices) -> bool:
    """Whether a second column of numbers, under a header that says nothing, is the first one's quality."""
    codes = body.cells(column, rows[:_SAMPLE_ROWS]).drop_nulls().unique()
    whole = len(codes) <= _MOST_CODES and bool(codes.str.contains(r"^-?\d+(\.0)?$").all())
    return whole and (not header.named or speaks_of_quality(codes))


def _lists_tags(body: Body, column: int, strictly: bool) -> bool:
    cells = body.texts[column].drop_nulls()
    names = cells.unique()
    return 2 * len(names) <= len(cells) and (not strictly or all(map(is_tag_like, names.head(20))))


def _parts_series(
    body: Body, keys: list[int], column: int, value: int, single: bool, rows: Indices, times: Times
) -> bool:
    """Whether a column under an unknown header tells series apart, going by its cells.

    It does if it explains why times repeat, or if its labels take turns and each has a level of its own.
    """
    rows = rows[np.argsort(times[rows], kind="stable")[:_SAMPLE_ROWS]]
    frame = pl.DataFrame(
        {
            "series": body.fingerprints(keys, rows) if keys else np.zeros(len(rows)),
            "label": body.texts[column].gather(rows),
            "time": times[rows],
            "value": pl.Series(body.numbers(value).values[rows], nan_to_null=True),
        }
    ).drop_nulls("label")
    count, before, after = len(frame), frame.n_unique(["series"]), frame.n_unique(["series", "label"])
    if 2 * count < len(rows) or after == before or 2 * after > count:
        return False
    repeats = count - frame.n_unique(["series", "time"])
    left = count - frame.n_unique(["series", "label", "time"])
    if repeats >= max(2, count / 10) and left <= repeats / 5:
        return True
    label, number = pl.col("label"), pl.col("value")
    shares = (
        frame.with_columns(within=number - number.mean().over("series", "label"))
        .group_by("series")
        .agg(
            turns=(label != label.shift()).mean(),
            unexplained=pl.col("within").var() / number.var(),
            labels=label.n_unique(),
        )
        .filter(pl.col("labels") > 1)
    )
    apart = ((shares["turns"] > 0.1) & (shares["unexplained"] < 0.2)).fill_null(False)
    return single and 3 * after <= count and 2 * int(apart.sum()) > len(apart)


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
