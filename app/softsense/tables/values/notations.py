"""Deciding, for one series, what the cells that are not plain numbers are worth."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from softsense.errors import Invalid
from softsense.tables.arrays import Floats, Indices, Mask, distinct, mask
from softsense.tables.options import ReadOptions
from softsense.tables.table import Note
from softsense.tables.values.numbers import Kind, Numbers, suffixes
from softsense.tables.vocabulary import STATES, unit_key
from softsense.tables.wording import counted, quoted

# Fewer cells than this with the other decimal mark are slips of the hand, which could mean anything.
_HABIT = 3
_LAB_READINGS = {
    "number": "read as the number written",
    "half": "read as the number written, or half of it after <",
    "missing": "read as missing",
}


def settle_notations(
    name: str,
    unit: str | None,
    numbers: Numbers,
    rows: Indices,
    values: Floats,
    kinds: NDArray[np.uint8],
    options: ReadOptions,
    notes: list[Note],
) -> str | None:
    """Mend `values` and `kinds`, which are those of `rows`. Gives the series' unit, which its cells may have shown."""

    def written(found: Mask) -> pl.Series:
        return numbers.written(rows[found])

    def note(code: str, found: Mask, what: str, outcome: str) -> None:
        if count := int(found.sum()):
            example = quoted(numbers.written(rows[found][:1])[0])
            notes.append(
                Note(code, name, f"{counted(count, 'cell')} with {what}, such as {example}, {outcome}.")
            )

    def demote(found: Mask) -> None:
        values[found], kinds[found] = np.nan, Kind.TEXT

    empty = int(np.count_nonzero(np.isnan(values) & (kinds == Kind.PLAIN)))
    if kinds.any():
        declared = kinds >= Kind.TEXT
        declared[declared] = mask(written(declared).is_in(options.missing))
        demote(declared)
        plain = int((~np.isnan(values) & (kinds < Kind.TEXT)).sum())

        other = kinds == Kind.OTHER_MARK
        if options.decimal or other.sum() < min(_HABIT, plain):
            demote(other)
        elif other.any():
            _follow_other_mark(name, values, kinds == Kind.GROUPED_ONCE, kinds == Kind.PLAIN)
            kinds[kinds == Kind.GROUPED_ONCE] = Kind.PLAIN
            note("mixed_decimals", other, "the other decimal mark", "read with it. `decimal` overrules this")

        if not options.decimal and (slips := _slips(values, kinds)).any():
            message = (
                f"{counted(int(slips.sum()), 'cell')} read as missing, such as one that could be "
                f"{values[slips][0]:.0f} or {values[slips][0] / 1000:g}. `decimal` overrules this."
            )
            notes.append(Note("mixed_decimals", name, message))
            values[slips], kinds[slips] = np.nan, Kind.VOID

        if (with_unit := kinds == Kind.WITH_UNIT).any():
            unit, agreeing = _shared_unit(suffixes(written(with_unit)), unit, plain)
            with_unit[with_unit] = ~agreeing
            demote(with_unit)
            note("unit_in_cells", kinds == Kind.WITH_UNIT, "a unit", "read as the number written")

        lab = (kinds == Kind.BELOW) | (kinds == Kind.FLAGGED)
        if options.lab_notation == "missing":
            values[lab] = np.nan
        elif options.lab_notation == "half":
            values[kinds == Kind.BELOW] /= 2
        note(
            "lab_notation",
            lab,
            "a limit or a flag",
            f"{_LAB_READINGS[options.lab_notation or 'number']}. See `lab_notation`",
        )

        text = kinds == Kind.TEXT
        if (states := text & ~declared).any() and np.isnan(values).all():
            values[states] = _states(written(states))
            states &= ~np.isnan(values)
            note("two_states", states, "a state", "read as 1 for on and 0 for off. `missing` overrules this")
            text &= ~states
        if np.isnan(values).all() and not lab.any():
            outcome = "and no numbers, so all its values are missing"
            note("text_column", text, "text", f"{outcome}. If it names each row's tag, set `tag_column`")
            return unit
        note("status_text", text, "text", "read as missing")

        if (grouped := (kinds == Kind.GROUPED) | (kinds == Kind.GROUPED_ONCE)).any():
            message = (
                f"{counted(int(grouped.sum()), 'cell')} with thousands marks, such as the one read as "
                f"{values[grouped][0]:.15g}. `decimal` overrules this."
            )
            notes.append(Note("thousands", name, message))
    if empty:
        notes.append(Note("empty_cells", name, f"{counted(empty, 'empty cell')} read as missing."))
    return unit


def _slips(values: Floats, kinds: NDArray[np.uint8]) -> Mask:
    """A stray 1,234 among 0.9 and 1.5 has the wrong decimal mark, and is not a thousand times the rest."""
    once: Mask = kinds == Kind.GROUPED_ONCE
    if 0 < once.sum() < _HABIT:
        plain = values[(kinds == Kind.PLAIN) & ~np.isnan(values)]
        if len(plain) >= _HABIT and np.abs(plain).max() < 100:
            once &= np.abs(values) / 1000 < 2 * np.abs(plain).max()
            return once
    return np.zeros_like(once)


def _follow_other_mark(name: str, values: Floats, either: Mask, plain: Mask) -> None:
    """In a column that writes 0,5 in a file of decimal points, 1,234 is a fraction too."""
    if either.any() and (values[plain] % 1 > 0).any():
        raise Invalid(
            f"{quoted(name)} has both decimal points and decimal commas, so {values[either][0]:.0f} could be "
            f"{values[either][0] / 1000:g}. Use one mark throughout the file, or set `decimal`."
        )
    values[either] /= 1000


def _shared_unit(found: pl.Series, unit: str | None, plain: int) -> tuple[str | None, Mask]:
    """The series' unit, and which cells have it. A unit on a few cells may be there because it differs."""
    texts, codes = distinct(found)
    commonest = np.bincount(codes).argmax()
    if unit is None and (codes == commonest).sum() > plain:
        unit = texts[commonest]
    return unit, np.array([unit is not None and unit_key(text) == unit_key(unit) for text in texts])[codes]


def _states(cells: pl.Series) -> Floats:
    """1 and 0 for a column of on and off. In any other column, `Off` is status text."""
    texts, codes = distinct(cells)
    states: Floats = np.array([STATES.get(text.casefold(), np.nan) for text in texts])[codes]
    return states if np.isnan(states).mean() < 0.2 else np.full(len(cells), np.nan)
