"""Numbers that an export writes in place of a missing value.

A stand-in is a customary number that lies at one end of its column, far from every other value. Repeating is
no sign of one: a shut valve reads 0 for weeks.
"""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from softsense.errors import Invalid
from softsense.tables.arrays import Floats, Mask
from softsense.tables.options import ReadOptions
from softsense.tables.table import Column, Note
from softsense.tables.values.numbers import any_number
from softsense.tables.wording import counted, quoted

GARBAGE = 1e20
"""No instrument reads this much, in any unit."""

_CUSTOMARY = re.compile(
    r"-?9{4,}(\.9+)?|-999(\.9+|\.25)?|-(9998|8888|7777)|-?3276[78]|65535|-?214748364[78]|4294967295|-?10{6,}|"
    r"-?9{3,}0{5,}"
)
# These are also ordinary readings and set points, so they need a column that varies.
_POSSIBLE = re.compile(r"-200|-99(\.9+)?|999(\.9+)?")
_FEWEST_LEVELS = 3
_SAMPLE_VALUES = 2000
# The gap to the nearest other value, as a share of the stand-in; and where another column has proved it one.
_GAP, _GAP_IF_PROVED = 0.5, 0.1
# The smaller gap also does for a customary number, if it is this many times the range of the others.
_RANGES = 3


def remove_stand_ins(columns: Sequence[Column], options: ReadOptions) -> list[Note]:
    """Set them to NaN, in place."""
    notes: list[Note] = []
    declared, kept = _numbers(options.missing), _numbers(options.keep)
    if wrong := [
        text for text, number in zip(options.keep, kept, strict=True) if np.isnan(number) and text != "all"
    ]:
        raise Invalid(f"`keep` takes a number, such as -200, or `all`; not {quoted(wrong[0])}.")

    def remove(column: Column, found: Mask, code: str, why: str) -> None:
        if count := int(found.sum()):
            example = f"{column.values[found][0]:.15g}"
            notes.append(
                Note(code, column.name, f"{counted(count, 'cell')} such as {example} read as missing: {why}.")
            )
            column.values[found] = np.nan

    for column in columns if options.missing else ():
        remove(column, np.isin(column.values, declared), "declared_missing", "it is listed in `missing`")
    if "all" in options.keep:
        return notes

    proved: set[float] = set()
    doubtful = list(columns)
    for _ in range(2):
        pending, doubtful = doubtful, []
        for column in pending:
            values, ends = column.values, _ends(column.values)
            if any(abs(end) >= GARBAGE for end in ends):
                found = (np.abs(values) >= GARBAGE) & ~np.isin(values, kept)
                remove(column, found, "stand_in", "no instrument reads so much. `keep=all` overrules this")
                ends = _ends(values)
            # A column may have several, one behind another.
            while suspects := [end for end in ends if end not in kept and _is_stand_in(end, values, proved)]:
                why = f"it is a usual stand-in, far from the other values. `keep={suspects[0]:.15g}` overrules this"
                remove(column, values == suspects[0], "stand_in", why)
                proved.add(suspects[0])
                ends = _ends(values)
            if any(_POSSIBLE.fullmatch(_spelt(end)) or _CUSTOMARY.fullmatch(_spelt(end)) for end in ends):
                doubtful.append(column)
    return notes


def _is_stand_in(number: float, values: Floats, proved: set[float]) -> bool:
    customary = bool(_CUSTOMARY.fullmatch(_spelt(number)))
    if not customary and not _POSSIBLE.fullmatch(_spelt(number)):
        return False
    # Stand-ins come in families, such as -32768 and -32767.
    near = np.unique(values[np.abs(values - number) < abs(number) / 1000])
    family = near if customary and all(_CUSTOMARY.fullmatch(_spelt(value)) for value in near) else [number]
    others = values[~np.isin(values, family) & ~np.isnan(values)]
    if not len(others):
        return number in proved or (customary and number < 0)
    # The gap is measured on the way to zero: -200 is no stand-in among values near -900.
    gap = float(((number - others) / number).min())
    if number in proved and gap > _GAP_IF_PROVED:
        return True
    if _spelt(abs(number)).startswith("10"):
        return gap > 0.999 and bool(others.any())
    levels = len(np.unique(others[:: len(others) // _SAMPLE_VALUES + 1]))
    if (
        customary
        and levels >= _FEWEST_LEVELS
        and gap > max(_GAP_IF_PROVED, _RANGES * np.ptp(others) / abs(number))
    ):
        return True
    return gap > _GAP and (customary or levels >= _FEWEST_LEVELS)


def _ends(values: Floats) -> list[float]:
    ends = (np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf))
    return [float(end) for end in ends if np.isfinite(end)]


def _spelt(number: float) -> str:
    """Fractions are cut to the digits of single precision, in which historians store them."""
    return f"{number:.0f}" if number.is_integer() else f"{number:.7g}"


def _numbers(texts: Sequence[str]) -> Floats:
    return any_number(pl.Series([text.strip() for text in texts], dtype=pl.String))
