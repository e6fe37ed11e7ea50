"""Reading cells as numbers, and recording how each one was written if it was not a plain number."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import polars as pl
from numpy.typing import NDArray

from softsense.tables.arrays import Floats, Indices, first_distinct, mask, matching
from softsense.tables.options import DecimalMark
from softsense.tables.vocabulary import is_status, is_unit

_SPACERS = "' \u00a0\u202f\u2009\u2019"
LIKE_A_NUMBER = (
    rf"^[<>≤≥]?=? ?[+\-\u2212]?(\d+|\d{{1,3}}([.,{_SPACERS}]\d{{3}})+|[.,]\d+)"
    r"([.,]\d*)?([eEdD][+-]?\d+)?(-| ?%|[HL*])?$"
)
"""With either decimal mark. It tells values from names; `read_numbers` decides what they are worth."""

# These are written for a decimal point. Text with decimal commas has its marks swapped first.
GROUPED = rf"^[+-]?[1-9]\d{{0,2}}((,\d\d)*,\d{{3}}|([,{_SPACERS}]\d{{3}})+)(\.\d*)?$"
FRACTION = rf"^[+-]?(\d*|\d{{1,3}}([,{_SPACERS}]\d{{3}})+)\.\d+([eE][+-]?\d+)?$"
EITHER = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
"""1.234 is also how some write 1234."""

_PARTS = rf"^(?<limit>[<>≤≥]=?)? ?(?<number>[+-]?[.,]?\d(?:[\d.,{_SPACERS}]*\d)?(?:[eE][+-]?\d+)?) ?(?<suffix>\D.*)?$"
# K, M and G are left out because they may multiply the number, and C and F because they are units.
_FLAG = r"^(\(?([ABDEHIJLNQRSUX]|HH|LL)\)?|[*!?#]{1,2})$"


class Kind(IntEnum):
    PLAIN = 0
    """A plain number, or an empty cell."""
    GROUPED = 1
    GROUPED_ONCE = 2
    """1,234: a fraction if the decimal mark is the other one."""
    VOID = 3
    """Made missing because of another column, such as its quality."""
    TEXT = 4
    OTHER_MARK = 5
    BELOW = 6
    FLAGGED = 7
    WITH_UNIT = 8


@dataclass(frozen=True)
class Numbers:
    """Values (NaN for empty cells and text), their kinds, and the text of those from `Kind.TEXT` on."""

    values: Floats
    kinds: NDArray[np.uint8]
    places: Indices
    texts: pl.Series

    def written(self, places: Indices) -> pl.Series:
        return self.texts.gather(np.searchsorted(self.places, places))


def read_numbers(cells: pl.Series, mark: DecimalMark) -> Numbers:
    values = _plain(cells, mark)
    kinds = np.zeros(len(values), np.uint8)
    # Most cells are plain numbers, so only the others pay for a closer look.
    odd = np.flatnonzero(~np.isfinite(values))
    if len(odd) and cells.has_nulls():
        odd = odd[mask(cells.is_not_null())[odd]]
    if not len(odd):
        return Numbers(values, kinds, odd, cells.clear())
    texts = cells.gather(odd).str.strip_chars()
    values[odd] = _plain(texts, mark)
    unread = ~np.isfinite(values[odd]) & mask(texts != "")
    odd, texts = odd[unread], texts.filter(unread)
    values[odd], kinds[odd] = np.nan, Kind.TEXT
    if (digits := matching(texts, r"\d")).any():
        values[odd[digits]], kinds[odd[digits]] = _notations(texts.filter(digits), mark)
    shown = kinds[odd] >= Kind.TEXT
    return Numbers(values, kinds, odd[shown], texts.filter(shown))


def any_number(cells: pl.Series) -> Floats:
    """For codes and numeric times, which have no thousands marks. NaN where a cell is no number."""
    values = _cast(cells.str.replace(",", ".", literal=True))
    return np.where(np.isfinite(values), values, np.nan)


def suffixes(texts: pl.Series) -> pl.Series:
    return _tidy(texts).str.extract_groups(_PARTS).struct.field("suffix")


def swapped(cells: pl.Series) -> pl.Series:
    return cells.str.replace_many([",", "."], [".", ","])


def _plain(cells: pl.Series, mark: DecimalMark) -> Floats:
    if mark == ".":
        return _cast(cells)
    values = _cast(cells.str.replace(",", ".", literal=True))
    values[mask(cells.str.contains(".", literal=True))] = np.nan
    return values


def _notations(texts: pl.Series, mark: DecimalMark) -> tuple[Floats, NDArray[np.uint8]]:
    parts = _tidy(texts).str.extract_groups(_PARTS).struct.unnest()
    number = parts["number"] if mark == "." else swapped(parts["number"])
    grouped = matching(number, GROUPED)
    other = ~grouped & matching(swapped(number), FRACTION) & matching(number, ",")
    number = swapped(number).zip_with(pl.Series(other), number)
    values = _cast(number.str.replace_all(f"[,{_SPACERS}]", "").zip_with(pl.Series(grouped | other), number))

    suffix = parts["suffix"]
    flagged, below = matching(suffix, _FLAG), matching(parts["limit"], "[<≤]")
    units = [text for text in first_distinct(suffix, 1000) if _may_be_unit(text)]
    with_unit = mask(suffix.is_in(units)) & ~flagged
    readable = np.isfinite(values) & (mask(suffix.is_null()) | flagged | with_unit)
    tests = {
        Kind.TEXT: ~readable,
        Kind.BELOW: below,
        Kind.FLAGGED: flagged | mask(parts["limit"].is_not_null()),
        Kind.WITH_UNIT: with_unit,
        Kind.OTHER_MARK: other,
        Kind.GROUPED_ONCE: grouped & matching(number, EITHER),
        Kind.GROUPED: grouped,
    }
    kinds = np.select(list(tests.values()), list(tests), Kind.PLAIN).astype(np.uint8)
    return np.where(readable, values, np.nan), kinds


def _may_be_unit(suffix: str) -> bool:
    return is_unit(suffix) or (
        suffix.replace("/", "").isalpha() and 1 < len(suffix) < 12 and not is_status(suffix)
    )


def _tidy(texts: pl.Series) -> pl.Series:
    """Full-width digits, typographic and trailing minus signs, Fortran exponents, and Excel's guards."""
    return (
        texts.str.normalize("NFKC")
        .str.replace(r"^[\u2212\u2013]", "-")
        .str.replace(r"""^(?:'|=")([^"]*)"?$""", "$1")
        .str.replace(r"^([\d.,]+)-$", "-$1")
        .str.replace(r"^([+-]?\d*[.,]\d+)[dD]([+-]\d+)$", "${1}e$2")
    )


def _cast(cells: pl.Series) -> Floats:
    return cells.cast(pl.Float64, strict=False).to_numpy(writable=True)
